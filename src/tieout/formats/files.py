"""Finds the transcripts in files, folders and standard input, one at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from tieout.errors import InputError
from tieout.formats import to_run
from tieout.formats.csv_files import RUN_COLUMNS, Columns, csv_records
from tieout.formats.fields import own_id, with_plain_keys
from tieout.formats.json_files import Item, json_document, json_lines
from tieout.formats.json_text import parsed_or_same
from tieout.formats.messages import is_message
from tieout.formats.parts import Json
from tieout.formats.plain import Copier
from tieout.formats.spans import holds_spans, saved_spans, trace_id
from tieout.formats.text_files import STDIN, name_of, read_pieces, read_text
from tieout.formats.traces import is_about_a_model
from tieout.limits import MAX_ERRORS_IN_A_ROW, MAX_HELD_PARTS
from tieout.run import Document, Run

_LINE_SUFFIXES = (".jsonl", ".ndjson")
_SUFFIXES = (".json", *_LINE_SUFFIXES, ".csv", ".tsv")
_HEAD_LINES = 64
_OWNER_KEYS = ("conversation_id", "session_id", "thread_id")


@dataclass(frozen=True, slots=True)
class Entry:
    """One run of the input, or the reason why a part of the input gave none."""

    file: str
    line: int | None = None  # None where it is the whole file
    run: Run | None = None
    error: str = ""
    id: str | int | None = None
    record: Json | None = None  # the fields saved beside the conversation, such as a label

    @property
    def origin(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"

    @property
    def problem(self) -> str:
        return f"{self.file}{f', line {self.line}' if self.line else ''}: {self.error}"


class Found(NamedTuple):
    """What a file holds for one run, before it is read as one. It can be sent to a worker."""

    file: str
    item: Item


class Patience:
    """Gives up on a file after so many unreadable runs that it must be of another kind."""

    def __init__(self) -> None:
        self.abandoned: set[str] = set()
        self._file, self._errors_in_a_row = "", 0

    def after(self, file: str, *, failed: bool) -> Entry | None:
        """The entry that says so, when the time has come."""
        earlier = self._errors_in_a_row if file == self._file else 0
        self._file, self._errors_in_a_row = file, earlier + 1 if failed else 0
        if self._errors_in_a_row < MAX_ERRORS_IN_A_ROW:
            return None
        self.abandoned.add(file)
        return Entry(file, error=f"gave up after {MAX_ERRORS_IN_A_ROW:,} unreadable runs in a row")


def find_files(paths: Iterable[Path]) -> list[Path]:
    """The paths, with each folder replaced by the files of runs in it and below it."""
    found = []
    for path in paths:
        inside = sorted(path.rglob("*")) if path != STDIN and path.is_dir() else []
        listed = [
            file
            for file in inside
            if _suffix(file) in _SUFFIXES
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
            and file.is_file()
        ]
        found += listed or [path]
    return found


def read_items(
    path: Path, on_read: Callable[[int], None] = lambda _: None, columns: Columns = RUN_COLUMNS
) -> Iterator[Item]:
    """The values of a file of JSON or JSON Lines, or the rows of a CSV file."""
    return _items(read_pieces(path, on_read), _suffix(path), columns)


def find_runs(
    path: Path,
    on_read: Callable[[int], None] = lambda _: None,
    columns: Columns = RUN_COLUMNS,
    reshape: Callable[[Item], Item] = lambda item: item,
) -> Iterator[Found]:
    """Every run of a file. A file with none gives an error that says so."""
    name, empty = name_of(path), True
    try:
        if path != STDIN and path.is_dir():
            raise InputError(f"the folder has no {', '.join(_SUFFIXES)} files")
        for item in _grouped(read_items(path, on_read, columns)):
            yield Found(name, reshape(item))
            empty = False
        if empty:
            raise InputError("no runs in it")
    except InputError as error:
        yield Found(name, Item(None, None, str(error)))


def read_entries(path: Path, on_read: Callable[[int], None] = lambda _: None) -> Iterator[Entry]:
    patience = Patience()
    for found in find_runs(path, on_read):
        yield (entry := entry_of(*found))
        if notice := patience.after(found.file, failed=entry.run is None):
            yield notice
            return


def read_answer_and_evidence(answer: Path, evidence: Iterable[Path]) -> Found:
    """A text and the data files behind it, as a run. Raises `InputError`."""
    text = read_text(answer)
    documents = []
    for path in evidence:
        if path.resolve() == answer.resolve():
            raise InputError(f"{name_of(path)}: an answer cannot be its own evidence")
        if not (content := read_text(path)).strip():
            raise InputError(f"{name_of(path)}: the evidence file is empty")
        documents.append(Document(name=name_of(Path(path.name)), content=content))
    run = Run(id=name_of(Path(answer.name)), steps=tuple(documents), answer=text)
    return Found(name_of(answer), Item(None, run))


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def entry_of(file: str, item: Item) -> Entry:
    record = with_plain_keys(item.value) if isinstance(item.value, dict) else None
    try:
        if item.error:
            raise InputError(item.error)
        run = to_run(item.value)
    except InputError as error:
        run_id = own_id(record or {})
        readable_id = Copier().copy(run_id[:200]) if isinstance(run_id, str) else run_id
        return Entry(file, item.line, error=str(error), id=readable_id)
    return Entry(file, item.line, run, id=run.id, record=record)


def _items(pieces: Iterator[str], suffix: str, columns: Columns) -> Iterator[Item]:
    """Tells JSON Lines, JSON and CSV apart by how the text begins."""
    head = list(islice(pieces, _HEAD_LINES))
    lines = [line for piece in head if (line := piece.strip())]
    pieces = chain(head, pieces)
    if not lines:
        return json_document(pieces)
    if suffix in _LINE_SUFFIXES and lines[0] not in ("{", "["):
        return json_lines(pieces)
    if suffix not in (".csv", ".tsv") and _is_json_lines(lines, len(head) < _HEAD_LINES):
        return json_lines(pieces)
    if lines[0].startswith(("{", "[")) and suffix not in (".csv", ".tsv"):
        return json_document(pieces)
    return csv_records(pieces, columns)


def _is_json_lines(lines: list[str], whole_file: bool) -> bool:
    """Inside one JSON value, a whole line is never followed by the start of another value."""
    if len(lines) == 1:
        return False
    following = [*lines[1:], "{" if whole_file else ","]
    return any(
        not after.startswith((",", "]", "}")) and parsed_or_same(line) is not line
        for line, after in zip(lines[:5], following, strict=False)
    )


def _grouped(items: Iterator[Item]) -> Iterator[Item]:
    """One item for each run: messages on lines of their own are joined, and spans by trace."""
    messages: list[Item] = []
    traces: dict[str, Item] = {}
    spans = 0
    for item in chain.from_iterable(map(_elements, items)):
        if len(messages) + spans > MAX_HELD_PARTS:
            raise InputError(f"over {MAX_HELD_PARTS:,} spans or single messages; split the file")
        if is_message(item.value) or (messages and item.error):
            messages.append(item)
            continue
        yield from _conversations(messages)
        messages = []
        if not holds_spans(item.value):
            yield item
            continue
        try:
            for span in saved_spans(item.value):
                traces.setdefault(trace_id(span), Item(item.line, [])).value.append(span)
                spans += 1
        except (AttributeError, TypeError):
            yield Item(item.line, None, "a span has a field of the wrong type")
    yield from _conversations(messages)
    # No span says that it is the last of its trace, so traces wait for the end of the file.
    wanted = {key: t for key, t in traces.items() if any(map(is_about_a_model, t.value))}
    for key, trace in (wanted or dict(islice(traces.items(), 1))).items():
        yield Item(trace.line if len(wanted) > 1 else None, {"id": key, "spans": trace.value})


def _elements(item: Item) -> list[Item]:
    """A line may hold an array of runs or of spans."""
    value: Any = item.value
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, dict | list) and not is_message(first):
        return [Item(item.line, element) for element in value]
    return [item]


def _conversations(messages: list[Item]) -> list[Item]:
    """With a broken line among them, none is checked: the line may be the one that matters."""
    if broken := [item for item in messages if item.error]:
        return broken
    conversations: dict[str, Item] = {}
    for line, message, _ in messages:
        owners = (message.get(key) for key in _OWNER_KEYS) if isinstance(message, dict) else ()
        owner = next(filter(None, owners), None)
        record = Item(line, {"id": owner, "messages": []})
        conversations.setdefault(str(owner), record).value["messages"].append(message)
    return list(conversations.values())
