"""A text as statements: the words, values and denials that two texts are compared by."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from tieout import lexicon
from tieout.audit.triage.words import LISTS, listed
from tieout.claims.sentences import mood_of
from tieout.text.passage import Sentence, read_own_passage, unlink
from tieout.text.terms import terms_of, word_terms
from tieout.text.tokens import Token
from tieout.values import Code, Moment, Quantity, Value, detect_locale
from tieout.values.units import DIMENSION_OF, convert

FILLER = terms_of(LISTS["answers"]["filler"])
EVERYDAY = terms_of(lexicon.load("everyday")["words"])

_NEGATING = frozenset(listed("answers", "negating"))
_FREE = lexicon.finder(LISTS["answers"]["free"])
_BREAKS = frozenset([";", ":", "—", *lexicon.entries(lexicon.load("clauses")["breaks"])])
_CITATION = re.compile(r"\[[^\]\n]{1,60}\]")


class Stated(NamedTuple):
    """A value as it was written. Offsets point into the whole text."""

    text: str
    value: Value
    start: int
    end: int


class Clause(NamedTuple):
    terms: frozenset[str]
    denies: bool


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    lower: str
    start: int
    words: tuple[tuple[str, ...], ...]  # the terms of each telling word, its own stem first
    terms: frozenset[str]  # the stems alone
    values: tuple[Stated, ...]
    clauses: tuple[Clause, ...]
    asserts: bool  # it is no question, offer or pleasantry


def read_statements(text: str) -> tuple[Statement, ...]:
    sentences = read_own_passage(text, detect_locale(text))
    statements = tuple(map(_statement, sentences))
    unlink(sentences)
    return statements


def without_citations(answer: str) -> str:
    """With spaces in their place, so that offsets hold."""
    return _CITATION.sub(lambda found: " " * len(found[0]), answer)


def _statement(sentence: Sentence) -> Statement:
    lower = sentence.lower.replace("’", "'")
    tokens = _with_free_as_one_word(sentence, lower)
    words = tuple(filter(None, map(_word_of, tokens)))
    values = tuple(
        Stated(sentence.text[t.start - sentence.start : t.end - sentence.start], v, t.start, t.end)
        for t in tokens
        if (v := t.value) is not None and _is_telling(v)
    )
    mood = mood_of(sentence)
    is_long = len(words) > 4  # "Good news, ..." and "If you ..." go on to state something
    return Statement(
        text=sentence.text,
        lower=lower,
        start=sentence.start,
        words=words,
        terms=frozenset(word[0] for word in words),
        values=values,
        clauses=_clauses(tokens),
        asserts=mood == "statement" or (mood in ("pleasantry", "hypothetical") and is_long),
    )


def _with_free_as_one_word(sentence: Sentence, lower: str) -> list[Token]:
    tokens = sentence.tokens
    for found in _FREE.finditer(lower):
        start, end = sentence.start + found.start(), sentence.start + found.end()
        free = Token(start, end, "free", ("free",))
        tokens = [
            *(t for t in tokens if t.end <= start),
            free,
            *(t for t in tokens if t.start >= end),
        ]
    return tokens


def _word_of(token: Token) -> tuple[str, ...]:
    """A measure says what a text is about, as money and time do not."""
    if isinstance(token.value, Quantity) and token.value.unit:
        is_telling = kind_of(token.value) not in ("money", "ratio", "time")
        return word_terms(token.value.unit.lower()) if is_telling else ()
    return token.terms if _is_word(token) else ()


def _is_word(token: Token) -> bool:
    is_name = isinstance(token.value, Code) and token.value.kind == "letters"
    return bool(token.terms) and (token.value is None or is_name) and not _denies(token)


def _is_telling(value: Value) -> bool:
    """An acronym is a word here, and "one" and "first" are too common to trace."""
    if isinstance(value, Quantity):
        is_one = value.form == "words" and value.value == 1 and value.unit is None
        return not is_one and not (value.form == "ordinal" and value.value <= 2)
    return not (isinstance(value, Code) and value.kind == "letters")


def _clauses(tokens: list[Token]) -> tuple[Clause, ...]:
    parts: list[list[Token]] = [[]]
    for at, token in enumerate(tokens):
        if _opens_clause(tokens, at):
            parts.append([])
        is_bound = [t.word for t in tokens[at + 2 : at + 3]] == ["than"]  # "no more than"
        if token.word not in _BREAKS and not (is_bound and _denies(token)):
            parts[-1].append(token)
    clauses = (
        Clause(frozenset(t.terms[0] for t in part if _is_word(t)), any(map(_denies, part)))
        for part in parts
    )
    return tuple(clause for clause in clauses if clause.terms)


def _opens_clause(tokens: list[Token], at: int) -> bool:
    word, before = tokens[at].word, tokens[at - 1].word if at else ""
    if word == "and":
        return before == "," or any(map(_denies, tokens[at + 1 : at + 3]))
    if word == ",":  # after an opening "No", or before "not"
        return (at == 1 and _denies(tokens[0])) or any(map(_denies, tokens[at + 1 : at + 2]))
    return word in _BREAKS or word == "no"  # which denies only what follows it


def _denies(token: Token) -> bool:
    return token.word in _NEGATING or token.word.endswith(("n't", "n’t"))


def kind_of(value: Value) -> str:
    """Values of one kind can be taken for one another."""
    if isinstance(value, Quantity):
        return DIMENSION_OF.get(value.unit) or "count"
    if isinstance(value, Moment):
        return "date" if value.minutes is None else "clock"
    return value.kind


def is_same(first: Value, second: Value) -> bool:
    if isinstance(first, Quantity) and isinstance(second, Quantity):
        if first.unit and second.unit:
            return second.value in convert(first.value, first.unit, second.unit)
        is_marked = {kind_of(first), kind_of(second)} & {"money", "ratio"}
        return first.value == second.value and not is_marked
    if isinstance(first, Moment) and isinstance(second, Moment):
        written = [(a, b) for a, b in zip(first[:5], second[:5], strict=True) if None not in (a, b)]
        return bool(written) and all(a == b for a, b in written)
    return isinstance(first, Code) and isinstance(second, Code) and first.key == second.key
