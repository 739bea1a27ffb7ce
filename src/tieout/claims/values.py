"""The figures, dates and identifiers of an answer, each with the words that it is about."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from tieout import lexicon
from tieout.claims.sentences import mood_of, read_answer
from tieout.text.context import Context, clause_of, context_of, surroundings
from tieout.text.passage import Sentence, read_passage
from tieout.text.tokens import Token
from tieout.values import Code, Moment, Quantity, Value, detect_locale
from tieout.values.units import DIMENSION_OF

Kind = Literal["figure", "date", "identifier"]

_MOODS = lexicon.load("moods")
_DEFINITE = lexicon.entry_set(_MOODS["definite"])
_IDENTIFIER_WORDS = lexicon.entry_set(_MOODS["identifier"])
_ENUMERATORS = lexicon.entry_set(_MOODS["enumerator"])
_DIVISIONS = lexicon.entry_set(_MOODS["division"])
_STRETCH = lexicon.entry_set(_MOODS["stretch"])
_EXAMPLE = lexicon.finder(_MOODS["example"])
_HYPOTHETICAL = lexicon.finder(_MOODS["hypothetical"])
_DENIAL = re.compile(
    rf"(?:{lexicon.any_of(lexicon.entries(_MOODS['denial']))})(?: (?:the|a|on|at|in))?[ *_\"]*$"
)
CITATION = re.compile(
    r"\[\^?(?:[^\[\]\n]{0,60}:[0-9a-f]{10}|[a-z]{0,9}[ _:]?\d{1,2}(?:, ?\d{1,2})*)\]"
    r"|【[^】]{1,60}】"
)
_STOCK = lexicon.any_of(lexicon.entries(_MOODS["stock"]))
_ATTEMPTS = lexicon.any_of(lexicon.entries(_MOODS["attempts"]))
_NO_CLAIM = re.compile(rf"{CITATION.pattern}|\b(?:{_STOCK}|after \d (?:{_ATTEMPTS}))\b")
_SIDE_OF = {"above": "over", "over": "over", "past": "over", "below": "under", "under": "under"}
_SMALL = 20
_VICINITY = 500  # characters
_QUESTION_LENGTH = 2000
_EARLIER_LENGTH = 8000


@dataclass(slots=True, eq=False)
class Claim:
    kind: Kind
    value: Value
    sentence: Sentence
    index: int  # among the sentence's tokens
    around: Context
    asserted: bool = True  # otherwise it is reported only where the evidence backs it
    premise: bool = False  # supposed, not stated: other figures may be worked out from it
    _context: Context | None = field(default=None, repr=False)
    token: Token = field(init=False, repr=False)
    span: tuple[int, int] = field(init=False)
    text: str = field(init=False)

    def __post_init__(self) -> None:
        token, offset = self.sentence.tokens[self.index], self.sentence.start
        self.token, self.span = token, (token.start, token.end)
        self.text = self.sentence.text[token.start - offset : token.end - offset]

    @property
    def quantity(self) -> Quantity:
        assert isinstance(self.value, Quantity)
        return self.value

    @property
    def context(self) -> Context:
        if self._context is None:
            self._context = context_of(self.sentence, self.index, self.around)
        return self._context

    @property
    def before(self) -> str:
        """The sentence up to the value, in lower case."""
        end = self.token.start - self.sentence.start
        return self.sentence.lower[max(0, end - 200) : end]

    @property
    def vicinity(self) -> str:
        """The sentence in lower case; of an endless one, the part around the value."""
        at = self.token.start - self.sentence.start
        return self.sentence.lower[max(0, at - _VICINITY) : at + _VICINITY]

    @property
    def clause(self) -> str:
        """The words next to the value, in lower case."""
        tokens, offset = self.sentence.tokens, self.sentence.start
        low, high = clause_of(tokens, self.index, self.index)
        return self.sentence.lower[tokens[low].start - offset : tokens[high - 1].end - offset]


@lru_cache(maxsize=256)
def _terms_in(text: str) -> frozenset[str]:
    return frozenset(t for s in read_passage(text, detect_locale(text)) for t in s.terms)


def terms_in(question: str) -> frozenset[str]:
    return _terms_in(question[-_QUESTION_LENGTH:])


def earlier_claims(answer: str) -> list[Claim]:
    return read_claims(read_answer(answer[:_EARLIER_LENGTH]), frozenset())


def read_claims(sentences: Iterable[Sentence], question: frozenset[str]) -> list[Claim]:
    claims = []
    for sentence in sentences:
        indexes = [index for index, token in enumerate(sentence.tokens) if token.value]
        if not indexes:
            continue
        around = surroundings(sentence, question)
        is_statement = mood_of(sentence) in ("statement", "hypothetical")
        cited = [m.span() for m in _NO_CLAIM.finditer(sentence.lower)]
        for index in indexes:
            at = sentence.tokens[index].start - sentence.start
            if cited and any(start <= at < end for start, end in cited):
                continue
            claim = _claim(sentence, index, around)
            if claim and not _is_mere_mention(claim):
                claim.premise = _is_supposed(claim, is_statement)
                claim.asserted = not claim.premise and _is_definite(claim)
                claims.append(claim)
                _hedge_threshold(claim)
                _carry_hedge(claims[-2:])
    return claims


def _hedge_threshold(claim: Claim) -> None:
    """ "Above the 4,000 mark" says as much as "over 4,000"."""
    tokens, at = claim.sentence.tokens, claim.index
    if (
        isinstance(claim.value, Quantity)
        and 1 < at < len(tokens) - 1
        and tokens[at + 1].word == "mark"
    ):
        claim.value.hedge = _SIDE_OF.get(tokens[at - 2].word, "about")


def _carry_hedge(pair: list[Claim]) -> None:
    """In "about $15,600 and $5,200" the second round figure is as rough as the first."""
    first, second = pair[0].value, pair[-1].value
    if (
        pair[0].sentence is pair[-1].sentence
        and isinstance(first, Quantity)
        and isinstance(second, Quantity)
        and (first.hedge, second.hedge) == ("about", None)
        and first.unit == second.unit
        and pair[-1].text.endswith("00")
        and second.step == 1
    ):
        second.hedge = "about"


def _claim(sentence: Sentence, index: int, around: Context) -> Claim | None:
    token = sentence.tokens[index]
    value = token.value
    assert value
    word_before = sentence.tokens[index - 1].word if index else ""
    if isinstance(value, Code):
        return Claim("identifier", value, sentence, index, around)
    if _is_designation(sentence, index):
        return Claim("identifier", Code(token.word, "short"), sentence, index, around)
    if token.word.isdigit():
        following = sentence.words[index + 1 : index + 2]
        heads_line = index == 1 and following in ([], [":"], ["("]) and word_before.isalpha()
        if len(token.word) < 3 and (word_before in _ENUMERATORS or heads_line):
            return None
        if _names_something(sentence, index) and not (
            isinstance(value, Moment) and word_before in ("policy", "claim")
        ):
            code = Code(token.word, "code" if len(token.word) > 2 else "short")
            return Claim("identifier", code, sentence, index, around)
    return Claim("date" if isinstance(value, Moment) else "figure", value, sentence, index, around)


def _names_something(sentence: Sentence, index: int) -> bool:
    """Whether plain digits are a name, as in #12, 00731 and "order 1042", and not an amount."""
    token = sentence.tokens[index]
    if sentence.text.endswith("#", 0, token.start - sentence.start):
        return True
    return len(token.word) > 2 and (token.word[0] == "0" or _follows_naming_word(sentence, index))


def _is_designation(sentence: Sentence, index: int) -> bool:
    """The number of a section or a version, or one after a prefix in capitals: RX 614."""
    token = sentence.tokens[index]
    if not token.word.replace(".", "").isdigit() or isinstance(token.value, Moment):
        return False
    if sentence.text.endswith(("§", "§ ", "¶"), 0, token.start - sentence.start):
        return True
    if not index:
        return False
    before = sentence.tokens[index - 1]
    written = sentence.text[before.start - sentence.start : token.start - sentence.start]
    is_prefix = (
        2 < len(written) < 6 and written.isupper() and written[-1] == " " and written[:-1].isalpha()
    )
    return before.word in _DIVISIONS or (is_prefix and len(token.word) > 2 and token.word.isdigit())


def _follows_naming_word(sentence: Sentence, index: int) -> bool:
    before = [
        t.word for t in sentence.tokens[max(0, index - 2) : index] if t.word not in (":", "is", "(")
    ]
    return bool(before) and before[-1] in _IDENTIFIER_WORDS


def is_introduced(claim: Claim) -> bool:
    """Whether a word such as "reference" or "code" says that the value is an identifier."""
    return claim.before.endswith("#") or _follows_naming_word(claim.sentence, claim.index)


def _is_mere_mention(claim: Claim) -> bool:
    """A denied value, or a number that only counts the answer's rows."""
    before = claim.before
    if _DENIAL.search(before[-30:]):
        return True
    rows = claim.sentence.group
    return (
        claim.sentence.kind == "row"
        and claim.index <= 1
        and claim.text == str(len(rows) and rows.index(claim.sentence) + 1)
    )


def _is_supposed(claim: Claim, is_statement: bool) -> bool:
    before = claim.before
    if claim.kind == "identifier":
        return bool(_EXAMPLE.search(before[-30:]))
    opened = max(before.rfind(", "), before.rfind("; "), before.rfind(": "), before.rfind(" then "))
    if is_statement and not _HYPOTHETICAL.search(before, opened + 1):
        return False
    if isinstance(claim.value, Moment) and not _HYPOTHETICAL.search(before, opened + 1):
        return not claim.value.day and claim.value.minutes is None  # a period to look up next
    near = [token.word for token in claim.sentence.tokens[max(0, claim.index - 6) : claim.index]]
    is_price = isinstance(claim.value, Quantity) and DIMENSION_OF[claim.value.unit] == "money"
    if is_price and not is_statement and near[-1:] in (["for"], ["at"], ["of"], ["("], [":"]):
        return False
    if not is_statement and near[-1:] == ["to"]:  # the level that is on offer
        return True
    return not _DEFINITE.intersection(near if not is_statement else near[-1:])


def _is_definite(claim: Claim) -> bool:
    """Whether the value must be in the evidence. "Two things" and "COVID-19" need not."""
    value = claim.value
    if isinstance(value, Code):
        return value.kind not in ("short", "letters")
    if isinstance(value, Quantity):
        if value.form == "words" and DIMENSION_OF[value.unit] == "time":
            tokens = claim.sentence.tokens[max(0, claim.index - 1) : claim.index + 2]
            return _STRETCH.isdisjoint(token.word for token in tokens)
        return not (value.form in ("words", "ordinal") and not value.unit and value.value <= _SMALL)
    return True
