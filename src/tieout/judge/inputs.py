"""The runs to grade: with their labels, or matched up in pairs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from tieout.errors import InputError
from tieout.formats import to_run
from tieout.formats.fields import own_id, with_plain_keys
from tieout.formats.files import Entry
from tieout.formats.json_text import parsed_or_same
from tieout.formats.labels import read_label


def as_entry(transcript: Any) -> Entry:
    """A transcript that cannot be read gives an entry that says why."""
    if isinstance(transcript, Entry):
        return transcript
    record = with_plain_keys(transcript) if isinstance(transcript, dict) else None
    try:
        run = to_run(transcript)
    except InputError as error:
        return Entry("", error=str(error), id=own_id(record or {}))
    return Entry("", run=run, id=run.id, record=record)


def identity_of(entry: Entry) -> dict[str, Any]:
    has_origin = entry.id is None and entry.file
    return {"id": entry.id, **({"origin": entry.origin} if has_origin else {})}


def problem_of(entry: Entry) -> str:
    return entry.problem if entry.file else entry.error


def label_of(entry: Entry) -> dict[str, Any]:
    """The fields of a grade that its label gives. A run with a bad label is graded all the same."""
    record = entry.record or {}
    label = parsed_or_same(record.get("label"))
    if entry.run is None or {"grounded", "label"}.isdisjoint(
        label if isinstance(label, dict) else record
    ):
        return {}
    try:
        return {"grounded": read_label(record, entry.run.answer).grounded}
    except InputError as error:
        return {"label_error": str(error)}


def paired(a: Sequence[Entry], b: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
    """By id where every run has one and the sides share any, else by place. Raises `InputError`."""
    of_a, of_b = ({str(entry.id) for entry in side if entry.run} for side in (a, b))
    if of_a & of_b and all(entry.id is not None for entry in (*a, *b) if entry.run):
        return list(_by_id(a, b))
    if len(a) != len(b):
        raise InputError(
            f"{len(a):,} runs cannot be paired with {len(b):,}; give each run the id of its pair, "
            "or give both sides the same runs in the same order"
        )
    return list(zip(a, b, strict=True))


def _by_id(a: Sequence[Entry], b: Sequence[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Ids are compared as text, which is all that a CSV file has."""
    for side in (a, b):
        counts = Counter(str(entry.id) for entry in side if entry.id is not None)
        if twice := next((entry for entry in side if counts[str(entry.id)] > 1), None):
            raise InputError(f"{twice.file}: the id {twice.id!r} is used twice, so it has no pair")
    rivals = {str(entry.id): entry for entry in b if entry.id is not None}
    for entry in a:
        yield entry, rivals.pop(str(entry.id), _no_rival(entry))
    for entry in (*rivals.values(), *(entry for entry in b if entry.id is None)):
        yield entry, _no_rival(entry)


def _no_rival(entry: Entry) -> Entry:
    return Entry(
        entry.file, entry.line, error=f"the other side has no run with the id {entry.id!r}"
    )
