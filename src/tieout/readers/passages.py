"""The evidence as passages: sentences of prose, and structured facts written as sentences.

They come from the sheets that the rules use. So failed calls, planted instructions, the agent's
reasoning and its earlier answers are not among them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from tieout.checks.case import Case
from tieout.checks.per_sheet import per_sheet
from tieout.claims.clauses import AUXILIARIES, COPULAS, HAVING
from tieout.evidence.facts import Fact, Record
from tieout.evidence.sheet import Sheet
from tieout.readers.wording import listed
from tieout.report import Source
from tieout.text.tokens import read_label, split_key

_WRAPPERS = listed("wrappers")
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
    def is_blank(self) -> bool:
        """Whether it is a field that holds no value."""
        return self.fact is not None and _is_blank(self.fact)

    @property
    def owner(self) -> str:
        """What it belongs to: a field's record, or the lead, heading or key above a sentence."""
        if sentence := self.record.sentence:
            above = (sentence.parent if sentence.kind == "item" else None) or sentence.heading
            name = above.text.strip("*:# ") if above else _key(_steps(self.record.pointer)[-1:])
        else:
            name = self.record.describe()
        return name if len(name) <= _LONGEST_OWNER else ""


def passages_of(case: Case) -> list[Passage]:
    """All of the evidence, in the order of the run."""
    origins = reversed(case.evidence.sources)
    return [p for origin in origins if origin.role != "error" for p in _passages_on(origin.sheet)]


def written(passages: Iterable[Passage]) -> str:
    """The passages as one text, in which each follows what it belongs to."""
    parts = []
    for owner, group in groupby(passages, lambda passage: passage.owner):
        text = " ".join(passage.text for passage in group)
        parts.append(f"{owner}: {text}" if owner and owner not in text else text)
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
        first, *others = group
        keys = ([] if "#" in first.place else _steps(first.place)) or [name]
        keys = keys if " ".join(keys) == name else [name]
        is_list = bool(others) and "#" not in first.place
        pointer = record.pointer + (first.place.rpartition("/")[0] if is_list else first.place)
        if not others and (type(first.raw) is bool or _is_blank(first)):
            yield Passage(_flag(keys, first), first.field.label.terms, record, pointer, first)
            continue
        for values in _windows(", ".join(fact.text for fact in (first, *others)).split()):
            text = f"{key}: {values}" if (key := _key(keys)) else values
            text += "" if text.endswith((".", "!", "?")) else "."
            terms = first.field.label.terms | read_label(values).terms
            yield Passage(text, terms, record, pointer, first)


def _flag(keys: list[str], fact: Fact) -> str:
    """Entailment models overlook the "no" of "Pool: no", and read "No pool" well."""
    if fact.raw is not False:
        return f"{_key(keys) or 'Value'}: {'yes' if fact.raw is True else 'unknown'}."
    outer, (verb, _, rest) = _key(keys[:-1]), split_key(keys[-1]).lower().partition(" ")
    if rest and verb in COPULAS | AUXILIARIES:
        denial = f"{'no' if verb in HAVING else 'not'} {rest}"
    else:
        denial = f"{'not' if verb.endswith(('ed', 'ble')) and not rest else 'no'} {verb} {rest}"
    return f"{outer}: {denial.strip()}." if outer else f"{denial.strip().capitalize()}."


def _is_blank(fact: Fact) -> bool:
    return fact.raw is None or not fact.text


def _steps(pointer: str) -> list[str]:
    """The keys of a JSON pointer, without the positions in lists."""
    return [step for step in pointer.split("/") if step and not step.isdigit()]


def _key(keys: list[str]) -> str:
    telling = [key for key in keys if key.lower() not in _WRAPPERS]
    return " ".join(map(split_key, " ".join(telling).split())).capitalize()


def _windows(words: list[str]) -> Iterator[str]:
    """They overlap, so that every few words are somewhere seen together."""
    for start in range(0, max(len(words) - _OVERLAP, 1), _LONGEST - _OVERLAP):
        yield " ".join(words[start : start + _LONGEST])
