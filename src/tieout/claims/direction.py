"""What a figure's words say about its sign, its operation, and what it is measured against."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from tieout import lexicon
from tieout.claims.values import Claim
from tieout.evidence.facts import Fact
from tieout.text.context import clause_of, header_of, segment_of
from tieout.text.terms import YEARS, terms_of
from tieout.text.tokens import Token
from tieout.values import Moment, Quantity
from tieout.values.units import DIMENSION_OF

_OPERATIONS = lexicon.load("operations")
_ROLES = {role: lexicon.entry_set(words) for role, words in _OPERATIONS["roles"].items()}
SIGN_OF = {
    word: 1 if way == "up" else -1
    for word, way in lexicon.inverted(_OPERATIONS["directions"]).items()
}
_CUES = {name: lexicon.finder(listed) for name, listed in _OPERATIONS["cues"].items()}
_IDIOMS = lexicon.finder(_OPERATIONS["roles"]["idioms"])
_OF_A_CHANGE = lexicon.finder(_OPERATIONS["roles"]["change_nouns"])
_CHANGES = terms_of(_OPERATIONS["roles"]["change_nouns"]) | terms_of(_OPERATIONS["roles"]["signed"])
_BY_THE_PIECE = re.compile(r"[*_]* an? [a-z]")  # "$40 a head"
_NEGATIONS = ("not", "no", "never")
_AFTER_REACH = _VERB_REACH = 3
_MAX_TOKENS = 200
_REFERENCE_REACH = 7


class Direction(NamedTuple):
    sign: int  # 0 where the words do not say
    span: tuple[int, int]  # the figure, and the word that gave the sign
    is_bare: bool = False  # no word of its sentence tells any direction


def direction_of(claim: Claim, facts: Iterable[Fact] = ()) -> Direction:
    """The sign of a change: written, or told as in "fell by 3%" and "$5 more".

    A word that is part of the facts' own names, as in "net operating loss", tells nothing.
    """
    start, end = claim.span
    if claim.quantity.signed:
        return Direction(-1 if claim.quantity.value < 0 else 1, claim.span)
    tokens, index = claim.sentence.tokens, claim.index
    if index > 1 and (tokens[index - 2].word, tokens[index - 1].word) == ("profit", "of"):
        return Direction(1, (tokens[index - 2].start, end))
    names = {
        term for f in facts if not f.record.sentence for term in f.field.label.terms | f.record.own
    }
    idioms = [found.span() for found in _IDIOMS.finditer(claim.sentence.lower)]
    telling = [
        at
        for at, token in enumerate(tokens)
        if token.word in SIGN_OF
        and not any(a <= token.start - claim.sentence.start < b for a, b in idioms)
        and not _is_part_of_name(tokens, at, names)
        and not _is_time_span(tokens, at)
        and [t.word for t in tokens[max(0, at - 1) : at + 2 : 2]] != ["(", ")"]  # "income (loss)"
        and (token.word not in _ROLES["timing"] or DIMENSION_OF[claim.quantity.unit] == "time")
    ]
    low, high = clause_of(tokens, index, index)
    is_level = index and tokens[index - 1].word in _ROLES["level"]
    after = [at for at in telling if index < at < min(high, index + 1 + _AFTER_REACH)]
    is_apart = after and after[0] > index + 1
    is_place = after and after[0] > index + 2 and tokens[after[0]].word in ("over", "under")
    if after and not (is_apart and is_level) and not is_place:
        return Direction(SIGN_OF[tokens[after[0]].word], (start, tokens[after[0]].end))
    hedge_reach = 2 if claim.quantity.hedge in ("over", "under") else 0
    before = [tokens[at] for at in telling if low <= at < index - hedge_reach]
    if (
        before
        and tokens[max(0, index - _VERB_REACH)].start <= before[-1].start
        and tokens[index - 1 - bool(claim.quantity.hedge)].word == "by"
    ):
        before = before[-1:]  # "the under-18s shrank by 8%"
    signs = {SIGN_OF[token.word] for token in before}
    negated = any(t.word in _NEGATIONS or t.word.endswith("n't") for t in tokens[low:index])
    if len(signs) != 1 or (is_level and not hedge_reach) or negated:
        return Direction(0, claim.span, len({SIGN_OF[tokens[at].word] for at in telling}) != 1)
    return Direction(signs.pop(), (before[-1].start, end))


def _is_part_of_name(tokens: list[Token], at: int, names: Collection[str]) -> bool:
    neighbours = [token for token in tokens[max(0, at - 1) : at + 2] if token.terms]
    return (
        len(neighbours) > 1
        and sum(token.terms[0] in names for token in neighbours) > 1
        and bool(tokens[at].terms)
        and tokens[at].terms[0] in names
    )


def _is_time_span(tokens: list[Token], at: int) -> bool:
    """In "over the year" and "under your plan" the word tells no direction."""
    following = tokens[at + 1 : at + 5]
    is_preposition = tokens[at].word in ("over", "under")
    return is_preposition and any(
        isinstance(t.value, Moment)
        or t.word in _ROLES["span"]
        or t.word.split()[-1] in _ROLES["span"]
        for t in following
    )


def reference_terms(claim: Claim) -> frozenset[str]:
    """The terms of what the figure is measured against: "than AMZN", "from 2018"."""
    tokens = claim.sentence.tokens
    low, high = segment_of(tokens, claim.index, claim.index)
    terms: set[str] = set()
    reach = 0
    for token in tokens[low : high + _REFERENCE_REACH]:
        if token.word in _ROLES["reference"]:
            reach = _REFERENCE_REACH
        elif token.word in (";", "was", "is") or (token.word in ("to", "in", ",") and terms):
            reach = 0
        elif reach and token is not claim.token:
            reach -= 1
            terms.update(token.terms)
    return frozenset(terms)


def operation_words(claim: Claim) -> frozenset[str]:
    """In "the change from 2018 to 2019 was 5", the words that a cell which says so would carry."""
    sentence = claim.sentence
    if len(YEARS & sentence.terms) < 2 or not _OF_A_CHANGE.search(claim.before):
        return frozenset()
    follows_verb = claim.index and sentence.tokens[claim.index - 1].word in _ROLES["copula"]
    return _CHANGES if follows_verb else frozenset()


def cues_of(
    claim: Claim, apart_from: Collection[str] = ()
) -> tuple[frozenset[str], frozenset[str]]:
    """The operations named right beside the figure, and those named anywhere around it."""
    sentence = claim.sentence
    near = claim.clause
    if sentence.header:
        first_cell = sentence.lower.strip("| ").partition("|")[0]
        near += f" | {first_cell} | " + " ".join(t.word for t in header_of(sentence, claim.index))
    far = " | ".join(s.lower[:400] for s in (sentence, sentence.parent) if s)
    near, far = _IDIOMS.sub(" ", near), _IDIOMS.sub(" ", far)
    for token in sentence.tokens[:_MAX_TOKENS]:
        # A capital inside a sentence makes a name of a word: the Growth plan.
        is_name = (
            token.word in SIGN_OF
            and sentence.text[token.start - sentence.start].isupper()
            and token is not sentence.tokens[0]
            and not (sentence.is_pair or sentence.header)
        )
        if is_name or (token.terms and token.terms[0] in apart_from):
            near, far = near.replace(token.word, " "), far.replace(token.word, " ")
    close = frozenset(name for name, cue in _CUES.items() if cue.search(near))
    beside = sentence.tokens[max(0, claim.index - 3) : claim.index]
    if claim.quantity.unit == "%" and not close and beside and beside[-1].word == "(":
        close |= {"share"} if any(isinstance(t.value, Quantity) for t in beside) else set()
    if claim.text[0] == "+":
        close |= {"change"}
    if claim.index and sentence.tokens[claim.index - 1].word in _ROLES["ends"]:
        close -= {"change"}  # "rose from $40 to $45" gives the ends of a change, not its size
    if (
        _BY_THE_PIECE.match(sentence.lower, claim.span[1] - sentence.start)
        or claim.text[-1] in "x×"
    ):
        close |= {"quotient"}
    return close, close | {name for name, cue in _CUES.items() if cue.search(far)}
