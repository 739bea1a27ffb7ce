"""The evidence as passages: sentences of prose, and structured facts written as sentences.

They come from the sheets that the rules use. So failed calls, planted instructions, the agent's
reasoning and its earlier answers are not among them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from tieout.checks.case import Case
from tieout.checks.per_sheet import per_sheet
from tieout.evidence.facts import Fact, Record
from tieout.evidence.sheet import Sheet
from tieout.report import Source
from tieout.text.tokens import read_label, split_key

_LONGEST = 60  # words; a longer sentence or list becomes several passages
_OVERLAP = 15
_LONGEST_OWNER = 60  # characters


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    """A sentence as its source has it, or a field as "Key: value."."""

    text: str
    terms: frozenset[str]
    record: Record
    pointer: str
    fact: Fact | None = None  # the first value of a field; None in prose

    @property
    def source(self) -> Source:
        """Its address, and its words as the value."""
        label = self.fact.describe() if self.fact else ""
        ref = self.record.source_ref
        return Source(source_ref=ref, pointer=self.pointer, value=self.text, label=label)

    @property
    def owner(self) -> str:
        """Whose field it is, in the evidence's words. Prose speaks for itself."""
        name = self.record.describe() if self.fact else ""
        return name if len(name) <= _LONGEST_OWNER else ""


def passages_of(case: Case) -> list[Passage]:
    """All of the evidence, in the order of the run."""
    origins = reversed(case.evidence.sources)
    return [p for origin in origins if origin.role != "error" for p in _passages_on(origin.sheet)]


def written(passages: Iterable[Passage]) -> str:
    """The passages as one text, in which the fields of a record follow its name."""
    parts = []
    for owner, group in groupby(passages, lambda passage: passage.owner):
        text = " ".join(passage.text for passage in group)
        parts.append(f"{owner}. {text}" if owner and owner not in text else text)
    return " ".join(parts)


@per_sheet
def _passages_on(sheet: Sheet) -> list[Passage]:
    return [
        passage
        for record in sheet.records
        for passage in (_of_prose(record) if record.sentence else _of_fields(record))
    ]


def _of_prose(record: Record) -> Iterator[Passage]:
    assert record.sentence
    pointer = record.pointer + record.facts[0].place
    words = record.sentence.text.split()
    if len(words) <= _LONGEST:
        yield Passage(record.sentence.text, record.sentence.terms, record, pointer)
        return
    for text in _windows(words):
        yield Passage(text, read_label(text).terms, record, pointer)


def _of_fields(record: Record) -> Iterator[Passage]:
    whole = (fact for fact in record.facts if not fact.embedded)
    for name, group in groupby(whole, lambda fact: fact.field.name):
        facts = list(group)
        first = facts[0]
        key = " ".join(map(split_key, name.split())).capitalize()
        place = first.place if len(facts) == 1 or "#" in first.place else _above(first.place)
        for values in _windows(", ".join(map(_value, facts)).split()):
            text = f"{key}: {values}" if key else values
            terms = first.field.label.terms
            if type(first.raw) is not bool and first.raw is not None:
                terms |= read_label(values).terms
            stop = "" if text.endswith((".", "!", "?")) else "."
            yield Passage(text + stop, terms, record, record.pointer + place, first)


def _value(fact: Fact) -> str:
    if fact.raw is None or not fact.text:
        return "unknown"
    return ("yes" if fact.raw else "no") if type(fact.raw) is bool else fact.text


def _above(place: str) -> str:
    return place.rpartition("/")[0]


def _windows(words: list[str]) -> Iterator[str]:
    """They overlap, so that every few words are somewhere seen together."""
    for start in range(0, max(len(words) - _OVERLAP, 1), _LONGEST - _OVERLAP):
        yield " ".join(words[start : start + _LONGEST])
