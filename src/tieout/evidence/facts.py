"""One shape for JSON, tables and prose alike: facts, in records, on a sheet."""

import dataclasses
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from tieout import lexicon
from tieout.report import Source
from tieout.text.passage import Sentence
from tieout.text.tokens import Label
from tieout.values import Code, Moment
from tieout.values.types import ONE

_MAX_CHILDREN_AS_LABELS = 40
_SHOWN = 80
_CHILDLESS: list["Record"] = []  # shared by most records, so never appended to
_STATES = frozenset(
    word
    for state in lexicon.load("states").values()
    for word in lexicon.entries(f"{state.get('words', '')}, {state.get('opposites', '')}")
)
_KEYWORDS = {None: "null", True: "true", False: "false"}


class Amount(NamedTuple):
    """A number as the evidence holds it. It stands for `number * scale`."""

    number: Decimal
    unit: str | None = None
    scale: Decimal = ONE
    scale_noted: bool = False  # the scale comes from a header or note, not from the value
    currency: str | None = None  # of its record: it holds if the number is money

    @property
    def full(self) -> Decimal:
        return self.number * self.scale


@dataclass(slots=True, eq=False)
class Field:
    """What a value is: the keys above it, its column headers, or in prose the words around it."""

    name: str
    key: str  # equal for the same field of other records; empty in prose
    label: Label
    unit: str | None = None
    scale: Decimal | None = None
    nature: str | None = None  # money, ratio, count or technical
    inherits: bool = True  # a unit that its record states holds for it too
    is_scaled: bool = True  # and so does a scale that its table states


@dataclass(slots=True, eq=False)
class Record:
    """Whose a value is: an object, a row or a sentence, with the names that tell it from others."""

    source_ref: str
    pointer: str
    kind: str  # shared with the records beside it
    parent: "Record | None" = None
    title: str = ""
    sentence: Sentence | None = None
    names: list[Label] = field(default_factory=list)
    own: set[str] = field(default_factory=set)
    hints: frozenset[str] = frozenset()  # these speak for a fact, never against another
    facts: list["Fact"] = field(default_factory=list)
    children: list["Record"] = field(default_factory=lambda: _CHILDLESS)
    _labels: frozenset[str] | None = None
    _reach: frozenset[str] | None = None
    _description: str | None = None
    _parts: list["Record"] | None = None

    def name_with(self, label: Label) -> None:
        self.names.append(label)
        self.own |= label.terms

    @property
    def labels(self) -> frozenset[str]:
        """Its own terms, and those of the records above it."""
        if self._labels is None:
            above = self.parent.labels if self.parent else frozenset()
            self._labels = above if self.own <= above else above | self.own
        return self._labels

    @property
    def reach(self) -> frozenset[str]:
        """Every term that may refer to it: also its hints and the names of its parts."""
        if self._reach is None:
            terms = [record.hints for record in self.lineage() if record.hints]
            parts = [part.own for part in self.parts()]
            self._reach = self.labels.union(*terms, *parts) if terms or parts else self.labels
        return self._reach

    def lineage(self) -> list["Record"]:
        records, above = [self], self.parent
        while above:
            records.append(above)
            above = above.parent
        return records

    def parts(self) -> list["Record"]:
        if self._parts is None:
            if not self.children or len(self.children) > _MAX_CHILDREN_AS_LABELS:
                return []
            self._parts = [child for child in self.children if child.sentence is None]
        return self._parts

    def describe(self) -> str:
        if self._description is None:
            texts = [f for f in self.facts if isinstance(f.raw, str) and f.names_record]
            names = [fact.raw for fact in texts[:2] if _is_name(fact)]
            own = shorten(self.title or ", ".join(dict.fromkeys(names)))
            self._description = own or (self.parent.describe() if self.parent else "")
        return self._description


@dataclass(slots=True, eq=False, init=False)
class Fact:
    """One value, with its address and its labels. Text, booleans and nulls have no `value`."""

    record: Record
    field: Field
    place: str  # its pointer, from the record's on
    raw: Any
    value: Amount | Moment | Code | None
    label: Label | None  # the words of a short text
    embedded: bool  # it stands inside a longer text
    text: str  # `raw`, as a report shows it
    amount: Amount = dataclasses.field(repr=False)  # `value`; unset unless it is one

    def __init__(
        self,
        record: Record,
        field: Field,
        place: str,
        raw: Any,
        value: Amount | Moment | Code | None = None,
        label: Label | None = None,
        embedded: bool = False,
    ) -> None:
        self.record = record
        self.field = field
        self.place = place
        self.raw = raw
        self.value = value
        self.label = label
        self.embedded = embedded
        self.text = _KEYWORDS[raw] if raw is None or type(raw) is bool else str(raw).strip()
        if type(value) is Amount:
            self.amount = value

    @property
    def names_record(self) -> bool:
        return bool(self.label and self.label.words) and not isinstance(self.value, Amount)

    def describe(self) -> str:
        """What it is, in the evidence's words: "close of META"."""
        if self.record.sentence:
            return f"value in “{shorten(self.field.name)}”"
        owner = self.record.describe()
        if self.text in owner:
            owner = ", ".join([name for name in owner.split(", ") if name != self.text])
        name = self.field.name or "value"
        return f"{name} of {owner}" if owner else name

    def source(self) -> Source:
        return Source(
            source_ref=self.record.source_ref,
            pointer=self.record.pointer + self.place,
            value=shorten(self.text, 200),
            label=self.describe(),
        )


def is_in_list(fact: Fact) -> bool:
    """Whether it is a member of a plain list, such as `exclusions: ["flood", "war"]`."""
    return fact.place.rpartition("/")[2].isdigit() and not fact.record.kind.endswith("/row")


def _is_name(fact: Fact) -> bool:
    """Whether a reader would know its record by it. Nobody calls an order "shipped"."""
    return not is_in_list(fact) and fact.raw.lower().replace("_", " ") not in _STATES


def shorten(text: str, limit: int = _SHOWN) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
