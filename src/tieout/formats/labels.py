"""What a labelled record says about its answer."""

from typing import Any, NamedTuple

from tieout.errors import InputError
from tieout.formats.fields import names
from tieout.formats.json_text import parsed_or_same

NO_KIND = "unspecified"


class Label(NamedTuple):
    grounded: bool | None  # None where nobody knows
    kind: str
    spans: tuple[tuple[int, int], ...]  # the faulty words


def read_label(record: dict[str, Any], answer: str) -> Label:
    """From `label: {grounded, kind, spans}`, or from a plain `label` or `grounded` field."""
    label = parsed_or_same(record.get("label"))
    fields = label if isinstance(label, dict) else record
    key = next((key for key in ("grounded", "label") if key in fields), None)
    if key is None:
        raise InputError("no label; add `label`: true if the answer is grounded, false if not")
    spans = parsed_or_same(fields.get("spans")) or []
    if not isinstance(spans, list):
        raise InputError("the label's `spans` must be a list of {start, end}")
    kind = str(fields.get("kind") or "").strip() or NO_KIND
    return Label(_grounded(fields[key]), kind, tuple(_span(span, answer) for span in spans))


def _grounded(value: Any) -> bool | None:
    word = str(value).strip().lower().removesuffix(".0")  # a data frame writes 1 as 1.0
    if not word or word in names("unknown", "label"):
        return None
    if word not in names("grounded", "label") + names("faulty", "label"):
        raise InputError(f"unknown label {word[:40]!r}; use true (grounded), false or null")
    return word in names("grounded", "label")


def _span(span: Any, answer: str) -> tuple[int, int]:
    start, end = (span.get("start"), span.get("end")) if isinstance(span, dict) else (None, None)
    if not (isinstance(start, int) and isinstance(end, int) and 0 <= start <= end <= len(answer)):
        raise InputError("a span of the label needs a `start` and an `end` inside the answer")
    return start, end
