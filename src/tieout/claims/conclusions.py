"""The conclusions that a sentence draws: comparisons, superlatives, trends and counts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from tieout import lexicon
from tieout.claims.cues import PHRASES, TERMS, WORDS, Cue
from tieout.claims.sentences import mood_of
from tieout.evidence.verbs import KINDS_OF_VERB
from tieout.text.passage import Sentence
from tieout.text.tokens import Token
from tieout.values import Moment, Quantity
from tieout.values.types import is_whole

_LEXICON = lexicon.load("conclusions")
_EXCEPTION = lexicon.finder(_LEXICON["words"]["exceptions"])
_VERBS = (WORDS["copulas"] | WORDS["verbs"]) - {":", "("}
_PLACE_OF = lexicon.inverted(_LEXICON["places"])
_IDIOMS = frozenset(tuple(idiom.split()) for idiom in WORDS["idioms"])
_OPENINGS = frozenset(tuple(words[:2]) for listed in PHRASES.values() for words, _ in listed)
_MAX_TOKENS = 120
_MAX_LIST_ITEM = 4  # tokens


@dataclass(slots=True)
class Conclusion:
    """A cue and its clause. Positions count the sentence's tokens, and ends are exclusive."""

    sentence: Sentence
    cue: Cue
    at: int
    after: int  # the cue's end
    low: int
    high: int
    rival: int | None = None  # where the words begin for what the subject is set against
    rank: int = 1

    @property
    def tokens(self) -> list[Token]:
        return self.sentence.tokens

    @property
    def own(self) -> list[int]:
        """The words of the clause about its subject and its measure."""
        return [*range(self.low, self.at), *range(self.after, self.rival or self.high)]

    @property
    def negated(self) -> bool:
        return any(map(is_negation, self.tokens[max(self.low, self.at - 4) : self.at]))

    @property
    def has_exception(self) -> bool:
        cue = range(self.tokens[self.at].start, self.tokens[self.after - 1].end)
        found = _EXCEPTION.finditer(self.sentence.lower)
        sides = {self.tokens[at - 1].start for at in self.deadlines if self.cue.kind == "count"}
        for at, token in enumerate(self.tokens):
            is_cause = token.word == "since" and self.word(at + 1) in WORDS["pronouns"]
            # "The slowest first reply" and "the dearest, so pay it first" leave nothing out.
            is_apart = self.cue.kind == "superlative" and (at == self.after or at >= self.high)
            if is_cause or (is_apart and token.word in WORDS["ordering"]):
                sides.add(token.start)
        if self.is_next:
            sides.add(self.tokens[self.at - 1].start)
        starts = (self.sentence.start + match.start() for match in found)
        return any(start not in cue and start not in sides for start in starts)

    @property
    def is_next(self) -> bool:
        """ "The next best" is the best of those not yet named."""
        return self.cue.kind == "superlative" and self.word(self.at - 1) == "next"

    @property
    def is_supposed(self) -> bool:
        """ "A would cost more" is mostly about the prices as they stand, but not for certain."""
        clause = self.tokens[self.low : self.high]
        is_modal = any(token.word in ("will", "would") for token in clause)
        return is_modal and sum(isinstance(t.value, Quantity) for t in clause) < 2

    @property
    def deadlines(self) -> dict[int, Moment]:
        """The times of day that bound the clause, as in "after 4 pm", by position."""
        return {
            at: value
            for at in self.own
            if isinstance(value := self.tokens[at].value, Moment)
            and self.word(at - 1) in ("before", "after")
            and value.minutes is not None
            and not value.day
        }

    def word(self, position: int) -> str:
        return self.tokens[position].word if 0 <= position < len(self.tokens) else ""

    def written(self, position: int) -> str:
        token, offset = self.tokens[position], self.sentence.start
        return self.sentence.text[token.start - offset : token.end - offset]

    def lead_in(self, position: int) -> str:
        """The word before a position, passing over determiners."""
        while self.word(position - 1) in WORDS["determiners"]:
            position -= 1
        return self.word(position - 1)


def is_negation(token: Token) -> bool:
    return token.word in WORDS["negations"] or token.word.endswith("n't")


def is_filler(token: Token) -> bool:
    return not token.terms or token.terms[0] in TERMS["light"]


def whole_number(token: Token) -> int | None:
    value = token.value
    if isinstance(value, Quantity) and value.form in ("words", "bare") and not value.unit:
        return int(value.value) if 0 <= value.value < 10**9 and is_whole(value.value) else None
    return None


def read_conclusions(sentence: Sentence) -> list[Conclusion]:
    tokens = sentence.tokens
    starts = [
        at
        for at, token in enumerate(tokens)
        if token.word in PHRASES or (type(token.value) is Quantity and not token.value.unit)
    ]
    if not starts or len(tokens) > _MAX_TOKENS or sentence.kind in ("header", "row"):
        return []
    if sentence.lower.endswith("?"):
        return []
    found: list[Conclusion] = []
    for at in starts:
        if (found and at < found[-1].after) or not _may_open(tokens, at):
            continue
        for after, cue in _cues_at(tokens, at):
            conclusion = Conclusion(sentence, cue, at, after, *clause_around(tokens, at))
            if _completed(conclusion):
                found.append(conclusion)
                break
    found = list(filter(_is_asserted, found))
    return found if found and mood_of(sentence) != "question" else []


def _may_open(tokens: list[Token], at: int) -> bool:
    """A quick first look. Many phrases open with a word as common as "the" or "is"."""
    following = tokens[at + 1].word if at + 1 < len(tokens) else ""
    if tokens[at].value:
        return following[:1].isalpha() or tokens[at].word in PHRASES
    return (tokens[at].word,) in _OPENINGS or (tokens[at].word, following) in _OPENINGS


def _cues_at(tokens: list[Token], at: int) -> Iterator[tuple[int, Cue]]:
    for words, cue in PHRASES.get(tokens[at].word, ()):
        if len(words) == 1 or [token.word for token in tokens[at : at + len(words)]] == words:
            yield at + len(words), cue
    value = tokens[at].value
    if isinstance(value, Quantity) and at + 1 < len(tokens):
        if tokens[at + 1].word == "times":
            yield at + 2, Cue("comparison", form="multiple", number=value.value)
        if whole_number(tokens[at]) is not None:
            yield at + 1, Cue("count", form="number", number=value.value)


def _is_asserted(conclusion: Conclusion) -> bool:
    """Two figures compare the same way whatever the mood; a clause of words may only suppose."""
    clause = conclusion.tokens[conclusion.low : conclusion.high]
    # A month is no modal verb.
    unreal = {t.word for t in clause if t.word in WORDS["unreal"]} - {"may"}
    if conclusion.cue.form == "adjective" and conclusion.rival:
        unreal -= {"will", "would"}
    if conclusion.cue.kind == "superlative":
        unreal -= {"can"}  # "can deliver soonest"
    if sum(isinstance(t.value, Quantity) for t in clause) > 1:
        unreal -= {"will", "would", "expected"}
    return not unreal and not any(
        t.word == "may" and conclusion.word(n + 1) in _VERBS
        for n, t in enumerate(clause, conclusion.low)
    )


def _completed(found: Conclusion) -> bool:
    """Fill in what the words beside the cue say, and tell whether it is a cue here at all."""
    cue, before, following = found.cue, found.word(found.at - 1), found.word(found.after)
    word = found.word(found.at)
    if _opens_idiom(found.tokens, found.at - 1) or _opens_idiom(found.tokens, found.at):
        return False
    if cue.form == "place":
        found.rank, found.after = _ordinal(found, found.after), found.after + 1
        return found.rank > 0
    if cue.kind == "superlative":
        is_heading = found.word(found.after + 1) == ":"
        _take_in_subject(found)
        if rank := _ordinal(found, found.at - 1):
            found.at, found.rank = found.at - 1, rank
        elif (
            found.word(found.at) == "most" and before not in WORDS["determiners"] and not is_heading
        ):
            found.cue = Cue("count", form="most")
        return before != "at"
    if cue.kind == "count":
        return _is_count(found)
    if cue.kind == "trend":
        return following not in WORDS["start"] or found.after + 1 < found.high
    if cue.form == "adjective":
        ahead = range(found.after, found.high)
        found.rival = next((n + 1 for n in ahead if found.word(n) in WORDS["than"]), None)
        shares_rival = following in ("and", "but") and found.rival is None
        return found.rival != found.high and not shares_rival
    found.rival = found.after
    if cue.form == "multiple":
        ases = [n for n in range(found.after, found.high) if found.word(n) == "as"]
        if len(ases) == 2:
            found.rival = ases[1] + 1
            return found.word(ases[0] + 1) in ("many", "much", "high", "large", "big", "long")
        return following not in ("", ",", "in", "a", "per") and is_predicate(found)
    rival = {term for token in found.tokens[found.after : found.high] for term in token.terms}
    if cue.form in ("met", "missed") and rival.isdisjoint(TERMS["limits"]):
        return False
    is_verb = word not in WORDS["placing"] or before in ("fell", "falls", "stayed")
    return found.after < found.high and (is_verb or is_predicate(found))


def _take_in_subject(found: Conclusion) -> None:
    """In "start with the highest rate, which is X" the claim is that X has it."""
    end = found.high
    is_named = found.word(end + 1) == "which" and found.word(end + 2) in WORDS["copulas"]
    if found.word(end) == "," and is_named and found.word(found.at - 1) in WORDS["determiners"]:
        named = found.tokens[end + 3 : clause_around(found.tokens, end + 2)[1]]
        is_plain = not any(is_negation(t) or t.word in WORDS["than"] for t in named)
        if 0 < len(named) <= _MAX_LIST_ITEM + 1 and is_plain:
            found.low, found.high = found.at - 1, end + 3 + len(named)


def _ordinal(found: Conclusion, position: int) -> int:
    """The place that a token names, or 0."""
    if not found.low <= position < found.high:
        return 0
    value = found.tokens[position].value
    if isinstance(value, Quantity) and value.form == "ordinal" and value.value.is_finite():
        return int(value.value)
    return int(_PLACE_OF.get(found.word(position), 0))


def is_predicate(found: Conclusion) -> bool:
    """Whether a verb or a comma leads to the cue: "is well under", and not "booked under"."""
    position = found.at - 1
    while position >= 0 and found.word(position) not in (*WORDS["copulas"], ",", "but", "and"):
        if not is_filler(found.tokens[position]) and found.word(position) not in ("more", "less"):
            return False
        position -= 1
    return position >= 0


def _is_count(found: Conclusion) -> bool:
    form, lead = found.cue.form, found.lead_in(found.at)
    if form == "times":
        return found.at > found.low and lead != ":"  # "Once you confirm" counts nothing
    if found.after == found.high:
        return False
    if form != "number":
        if form == "only":
            return found.at == found.low or found.word(found.at - 1) in WORDS["determiners"]
        subject = [token.word for token in found.tokens[: found.at]]
        if lead in ("with", "and") and "with" in subject[1:] and _VERBS.isdisjoint(subject):
            return False  # "the room with no view is free" describes one, and counts none
        is_object = lead in KINDS_OF_VERB or lead.endswith("ing")  # "cancel both"
        return form == "none" or not (is_object or lead in WORDS["prepositions"])
    # In "three of the five" only the first number is the count, and "the three" is a given.
    before = found.word(found.at - 1)
    if before in ("all", "but", *WORDS["determiners"]) or (
        before == ":" and found.sentence.is_pair
    ):
        return False
    if before == "of" and found.word(found.at - 2) != "total":
        return False
    if found.word(found.after) in WORDS["further"] or before in WORDS["numbered"]:
        return False
    if found.word(found.after) in ("of", "out", *_VERBS):
        return True
    nouns = takewhile(lambda token: token.terms, found.tokens[found.after : found.high][:4])
    if found.cue.number == 1:
        return found.word(found.at - 1) == "only" and any(nouns)
    return any(token.word[-1] == "s" or token.word in WORDS["plurals"] for token in nouns)


def clause_around(tokens: list[Token], at: int) -> tuple[int, int]:
    """The clause of a token, with the phrases that open it: "In May, of the three, …"."""
    low, high = at, at + 1
    while low and not _parts(tokens, low - 1):
        low -= 1
    while high < len(tokens) and not _parts(tokens, high):
        high += 1
    rest = [token.word for token in tokens[high:]]
    if rest[:1] == [","] and "or" in rest[: 2 * _MAX_LIST_ITEM] and _VERBS.isdisjoint(rest):
        high = len(tokens)  # "is open, closed or held"
    while low and tokens[low - 1].word == ",":
        start = low - 1
        while start and not _parts(tokens, start - 1):
            start -= 1
        phrase = [token.word for token in tokens[start : low - 1]]
        is_opening = phrase and phrase[0] in WORDS["prepositions"]
        is_listed = len(phrase) <= _MAX_LIST_ITEM and any(
            token.word == "and" for token in tokens[low:at]
        )
        if _VERBS.intersection(phrase) or not (is_opening or is_listed):
            break
        low = start
    return low, high


def _opens_idiom(tokens: list[Token], at: int) -> bool:
    return 0 <= at < len(tokens) - 1 and (tokens[at].word, tokens[at + 1].word) in _IDIOMS


def _parts(tokens: list[Token], position: int) -> bool:
    word = tokens[position].word
    if word != "and":
        return word == "," or (word in WORDS["breaks"] and not _opens_idiom(tokens, position))
    if position and tokens[position - 1].word == ",":  # unless it closes a list: "A, B, and C"
        item = [
            token.word for token in tokens[max(0, position - 2 - _MAX_LIST_ITEM) : position - 1]
        ]
        return "," not in item or bool(_VERBS.intersection(t.word for t in tokens[:position]))
    # "And" joins two clauses, and not two names, when the first has had its say.
    for token in reversed(tokens[:position]):
        if token.word in (",", "both", "between") or token.word in WORDS["breaks"]:
            return False
        if token.word in _VERBS or (token.word in PHRASES and token.word not in ("only", "all")):
            return any(t.word in _VERBS or t.word in PHRASES for t in tokens[position:][:7])
    return False
