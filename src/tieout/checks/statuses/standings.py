"""What the evidence says about states: its enumerations, booleans, lists and sentences."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from string import digits
from typing import NamedTuple

from tieout import lexicon
from tieout.checks.per_sheet import per_sheet
from tieout.claims import clauses
from tieout.claims.states import State, Wording, wordings_in, words_of
from tieout.claims.statuses import read_statuses
from tieout.evidence.facts import Amount, Fact, Record, is_in_list
from tieout.evidence.sheet import SMALL, Sheet
from tieout.text.terms import GENERIC, Terms, terms_of, word_terms
from tieout.values import Code

_WORDS = lexicon.load("statuses")
_STATUS_KEYS = terms_of(_WORDS["keys"])
_EVENTS = lexicon.entry_set(_WORDS["events"])
_STOCK = lexicon.entry_set(_WORDS["stock"])
_SIGNS: dict[str, str] = _WORDS["signs"]
_SIGN_OF = lexicon.inverted(_SIGNS)
_DIGIT = re.compile(r"[\d@/]")
# "$336.00 - UNDER REVIEW 2026-05-11", where "3 failed" would be a count.
_AFTER_A_FIGURE = re.compile(r"\S{0,4}\d\S*(?: \w+)?(?: [-–—] |, | \()([^\d()]+)")
_MARKED = {mark: State(name) for mark, name in lexicon.inverted(_WORDS["marks"]).items()}
_LEVELS = {word: State(name) for word, name in lexicon.inverted(_WORDS["levels"]).items()}
_TRUTHS = {word: (True, truth) for word, truth in clauses.ANSWERS.items()}
_SILENT = clauses.NEGATORS | {*digits}  # a lone digit is a term only with its noun
_UNNAMED = State("")
_MAX_STATUS_WORDS = 8
_MAX_STATUS_LENGTH = 200

_Reading = tuple[State, tuple[Terms, ...], tuple[Terms, ...]]


@dataclass(slots=True, eq=False)
class Standing:
    """One thing's state, as one fact gives it."""

    fact: Fact
    state: State
    topic: tuple[Terms, ...] = ()  # what it is the state of, beyond its record: `autopay_enabled`
    limits: tuple[Terms, ...] = ()  # what narrows it: "not covered abroad"
    is_known: bool = True  # a null names its state, and says nothing of it
    is_item: bool = False  # the topic is all that names it, as in prose and in lists
    is_conditional: bool = False


class _Key(NamedTuple):
    state: State | None
    topic: tuple[Terms, ...]
    thing: tuple[Terms, ...]  # the topic where the value gives the state: all of `online_payments`
    announces_status: bool
    is_event: bool
    may_be_stock: bool


def truth_of(fact: Fact) -> tuple[bool, bool | None]:
    """Whether the fact is a yes, a no or an unknown, and which."""
    raw = fact.raw
    if type(raw) is not str:
        return (True, raw) if raw is None or type(raw) is bool else (False, None)
    return _TRUTHS.get(raw.lower() if len(raw) < 15 else "", (False, None))


def is_text(fact: Fact) -> bool:
    """Whether it is a short text in words. `APPROVED` is, although it could be a code."""
    is_worded = fact.value is None or (
        isinstance(fact.value, Code) and not _DIGIT.search(fact.text)
    )
    return is_worded and fact.label is not None


def own_key(fact: Fact) -> str:
    """The innermost key above a value, or its column header."""
    last = fact.place.rpartition("/")[2]
    return last if last and fact.field.name.endswith(last) else fact.field.name


def _content(words: list[str], ignored: Collection[str] = ()) -> tuple[Terms, ...]:
    terms = (word_terms(word) for word in words if word.isalnum() and word not in _SILENT)
    return tuple(t for t in terms if t and t[0] not in GENERIC and t[0] not in ignored)


def _signed(words: list[str], wording: Wording) -> State:
    is_denied = not clauses.NEGATORS.isdisjoint(words[max(0, wording.start - 2) : wording.start])
    return wording.state.negated() if is_denied else wording.state


@lru_cache(maxsize=10_000)
def read_key(name: str) -> _Key:
    words = words_of(name)
    wording = max(wordings_in(words), default=None)
    rest = words[: wording.start] + words[wording.end :] if wording else words
    party = tuple((word,) for word in rest[-1:] if rest[-2:-1] == ["by"])  # `signed_by_us`
    topic = _content(rest, _STATUS_KEYS) or party
    return _Key(
        _signed(words, wording) if wording else None,
        topic,
        _content(words, _STATUS_KEYS) if topic and wording and wording.start == 0 else topic,
        any(term in _STATUS_KEYS for word in words[-1:] for term in word_terms(word)),
        not _EVENTS.isdisjoint(words[-1:]),
        name.lower().endswith(tuple(_STOCK)),
    )


@lru_cache(maxsize=20_000)
def _read_value(text: str, is_announced: bool) -> tuple[_Reading, ...]:
    """Each state in a short text, with the words before it and after it."""
    if remark := _AFTER_A_FIGURE.match(text):
        text = remark[1]
    words = words_of(text) if len(text) <= _MAX_STATUS_LENGTH else []
    if not (is_announced or any(wordings_in(words))):
        return ()
    if not 0 < len(words) <= _MAX_STATUS_WORDS or words[0].isdigit():
        return ()
    found: list[_Reading] = []
    free = 0
    wordings = [wording for wording in wordings_in(words) if wording.form == "word"]
    for wording, end in zip(wordings, [*(w.start for w in wordings[1:]), len(words)], strict=False):
        before = _content([w for w in words[free : wording.start] if w not in clauses.ADVERBS])
        after = words[wording.end : end]
        is_remark = not after or after[0] in ",;("
        # "Open Road Ltd" is a name, unless its field says that a status follows.
        if is_announced or (not before and (is_remark or after[0] in clauses.PREPOSITIONS)):
            found.append((_signed(words, wording), before, () if is_remark else _content(after)))
        free = end
    if is_announced and (overall := _overall(words, found)):
        found.append((overall, (), ()))
    return tuple(found)


def _overall(words: list[str], found: list[_Reading]) -> State | None:
    """The state of the whole record, where its status names none, or only that of a step."""
    if not found:
        return next((State(_SIGN_OF[word]) for word in words if word in _SIGN_OF), None)
    state, step, _ = found[0]
    if len(found) > 1 or not step or not state.holds:
        return None
    if state.name in ("scheduled", "required"):
        return State("waiting")
    return state if state.name in _SIGNS else None


def _may_be_boolean(fact: Fact, key: _Key) -> bool:
    """A null `covered` is unknown; a null `failed_step` or `shipped_at` means there is none."""
    words = words_of(fact.field.name)
    ends_in_state = any(wording.end == len(words) for wording in wordings_in(words))
    return not key.is_event and (ends_in_state or bool(key.state and key.state.is_term))


def _may_be_state(fact: Fact) -> bool:
    """A quick first look, which most cells fail."""
    key = read_key(fact.field.name)
    if key.state or key.announces_status or key.may_be_stock:
        return True
    raw = fact.raw
    is_worded = isinstance(raw, str) and (fact.value is None or raw.isalpha() or "_" in raw)
    return is_worded and bool(_read_value(raw.strip(), False))


def _of_cell(fact: Fact) -> Iterator[Standing]:
    key = read_key(fact.field.name)
    is_truth, truth = truth_of(fact)
    if not is_truth and key.state and fact.raw in (0, 1, "0", "1") and not key.topic:
        is_truth, truth = key.state.is_term or fact.field.name.startswith("is"), bool(int(fact.raw))
    if isinstance(fact.value, Amount) and own_key(fact).lower() in _STOCK:
        yield Standing(fact, State("available", fact.value.number > 0))
    elif is_truth:
        if key.state and (truth is not None or _may_be_boolean(fact, key)):
            state = key.state.negated() if truth is False else key.state
            yield Standing(fact, state, key.topic, is_known=truth is not None)
    elif is_text(fact):
        values = _read_value(fact.text, key.announces_status)
        for state, before, after in values:
            is_conditional = not clauses.CONDITIONS.isdisjoint(words_of(fact.text))
            yield Standing(fact, state, key.thing + before, after, is_conditional=is_conditional)
        if not values and key.announces_status:
            # It says nothing, and keeps a claim about this record from binding to another.
            yield Standing(fact, _UNNAMED, key.topic, is_known=False)
        elif not values and key.state and is_in_list(fact):
            yield Standing(fact, key.state, _content(words_of(fact.text)), is_item=True)


def _of_sentence(record: Record) -> Iterator[Standing]:
    sentence = record.sentence
    assert sentence
    if sentence.lower.endswith("?") or "=" in sentence.text:
        return
    if state := _MARKED.get(sentence.text[0]):
        name = [token.word for token in takewhile(lambda token: not token.value, sentence.tokens)]
        yield Standing(record.facts[0], state, _content(name), is_item=True)
    elif level := next(filter(None, map(_LEVELS.get, sentence.text.split())), None):
        yield Standing(record.facts[0], level, is_item=True)
    for status in read_statuses(sentence):
        if topic := tuple(status.content(status.subject)):
            yield Standing(
                record.facts[0],
                status.state,
                topic,
                tuple(status.content(status.rest)),
                is_item=True,
                is_conditional=status.is_conditional,
            )


def _of_record(record: Record) -> list[Standing]:
    if record.sentence:
        return list(_of_sentence(record))
    cells = [fact for fact in record.facts[:SMALL] if not fact.embedded and _may_be_state(fact)]
    found = [standing for fact in cells for standing in _of_cell(fact)]
    if len(found) == 1 and not found[0].is_item and found[0].fact.label:
        # The one status of a record is the record's, under whichever wrapper it stands.
        only = found[0]
        wrapped = set(read_key(only.fact.field.name).topic) - set(
            read_key(own_key(only.fact)).topic
        )
        only.topic = tuple(word for word in only.topic if word not in wrapped)
    return found


@per_sheet
def _all_of(sheet: Sheet) -> list[Standing]:
    found = [standing for record in sheet.records for standing in _of_record(record)]
    return [*found, *_rest_of_columns(sheet, found)]


def _rest_of_columns(sheet: Sheet, found: list[Standing]) -> Iterator[Standing]:
    """A column that is mostly states is one of statuses, whatever its key."""
    read = {s.fact: s for s in found if not s.is_item and s.fact.label}
    for key, count in Counter(fact.field.key for fact in read).items():
        column = sheet.columns.get(key, ())
        if count < len(column) <= 2 * count:
            topic = next(read[fact].topic for fact in column if fact in read)
            for fact in (fact for fact in column if fact not in read and is_text(fact)):
                for state, before, after in _read_value(fact.text, True):
                    yield Standing(fact, state, topic + before, after)


@per_sheet
def _read_so_far(sheet: Sheet) -> dict[Record, list[Standing]]:
    return {}


def standings_in(sheet: Sheet, terms: Callable[[], Collection[str]]) -> list[Standing]:
    """All of a small sheet, else those of the records that the terms could mean."""
    if len(sheet.records) <= SMALL:
        return _all_of(sheet)
    read, records = _read_so_far(sheet), sheet.records_named(terms())
    read.update({record: _of_record(record) for record in records if record not in read})
    return [standing for record in records for standing in read[record]]
