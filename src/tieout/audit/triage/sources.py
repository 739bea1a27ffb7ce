"""Failure logs from files, from a SQL query and from the ledger."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tieout.audit.triage.logs import UNANSWERED, is_blank
from tieout.audit.triage.words import listed
from tieout.errors import InputError
from tieout.formats import rag
from tieout.formats.csv_files import RUN_COLUMNS, Columns
from tieout.formats.fields import field as field_of
from tieout.formats.fields import names, own_id, snake_case, with_plain_keys
from tieout.formats.files import Entry, Found, entry_of, find_runs
from tieout.formats.json_files import Item
from tieout.formats.json_text import parsed_or_same

MAX_ROWS = 100_000
_QUERY_SECONDS = 300
_NOT_MESSAGES = "its messages are not JSON; put the question and the answer in columns of their own"
_SHOWN_COLUMNS, _LONGEST_NAME = 40, 60
# Each field that a column can fill, with all the names under which it is otherwise looked for.
FIELDS = {
    "id": names("id"),
    "question": names("question"),
    "retrieved": names("contexts"),
    "answer": names("answer"),
    "expected_answer": (),
    "complaint": (),
    "system_prompt": names("system"),
    "messages": names("messages"),
    "tool_error": (),
    "label": (),
}


@dataclass(frozen=True)
class ColumnMap:
    """Which column of a ticket export holds which field of a log."""

    columns: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, pairs: Iterable[str]) -> "ColumnMap":
        columns = {}
        for pair in pairs:
            name, _, column = pair.partition("=")
            if snake_case(name) not in FIELDS or not column.strip():
                raise InputError(
                    f"--column {pair}: write it as FIELD=COLUMN, "
                    f"where FIELD is one of {', '.join(FIELDS)}"
                )
            columns[snake_case(name)] = column.strip()
        return cls(columns)

    def reshape(self, item: Item) -> Item:
        if item.error or not isinstance(item.value, dict):
            return item
        record = with_plain_keys(item.value)
        if self.columns:
            if self._absent(record) == list(self.columns.values()):
                return item._replace(error=f"it has no column {self._absent(record)[0]!r}")
            record = self._renamed(record)
            if isinstance(parsed_or_same(record.get("messages")), str):
                return item._replace(error=_NOT_MESSAGES)
        lacking = _lacking(record)
        return item._replace(value=record | lacking) if self.columns or lacking else item

    def as_columns(self) -> Columns:
        def fit(header: list[str]) -> bool:
            record = self._renamed(dict.fromkeys(header, ""))
            is_log = RUN_COLUMNS.fit(list(record)) or _is_bare(record)
            return is_log and not self._absent(header)

        return Columns(fit, "neither JSON nor CSV with a question and an answer")

    def misfit(self, header: list[str]) -> str:
        """Why a table with these columns holds no logs."""
        own = f"its columns are {', '.join(map(repr, header[:_SHOWN_COLUMNS]))}"
        if absent := self._absent(header):
            return f"it has no column {' or '.join(map(repr, absent))}; {own}"
        return (
            f"{own}; say which hold the question and the answer, with --column question=NAME "
            "--column answer=NAME"
        )

    def _absent(self, keys: Iterable[str]) -> list[str]:
        return [column for column in self.columns.values() if snake_case(column) not in keys]

    def _renamed(self, record: dict[str, Any]) -> dict[str, Any]:
        """A mapped field wins over a column that only happens to have one of its names."""
        mapped = {name: record.get(snake_case(column)) for name, column in self.columns.items()}
        hidden = {other for name in mapped for other in FIELDS[name]}
        hidden |= set(map(snake_case, self.columns.values()))
        return {key: value for key, value in record.items() if key not in hidden} | mapped


_AS_NAMED = ColumnMap()


def _lacking(record: dict[str, Any]) -> dict[str, Any]:
    """What a ticket needs beside its own fields, to be read as a run."""
    lacking: dict[str, Any] = {"retrieved": None} if _is_bare(record) else {}
    lacking |= {
        key: None for key in rag.context_keys(record) if record[key] and is_blank(record[key])
    }
    is_unanswered = all(is_blank(record.get(name)) for name in names("answer"))
    if is_unanswered and rag.recognises(record | lacking) and not _holds_more(record):
        lacking |= {name: UNANSWERED for name in names("answer") if name in record}
    ticket = next((record[name] for name in listed("fields", "id") if record.get(name)), None)
    if isinstance(ticket, str | int) and own_id(record) is None:
        lacking["id"] = ticket
    return lacking


def _holds_more(record: dict[str, Any]) -> bool:
    return any(key in record for key in ("messages", "steps", "spans", "request"))


def _is_bare(record: dict[str, Any]) -> bool:
    """A question and its answer, with no word of what was retrieved."""
    question, answer = (field_of(record, part, str) for part in ("question", "answer"))
    if question is None or answer is None or rag.context_keys(record):
        return False
    return not _holds_more(record) and not isinstance(parsed_or_same(question), dict | list)


def find_logs(
    path: Path, on_read: Callable[[int], None] = lambda _: None, columns: ColumnMap = _AS_NAMED
) -> Iterator[Found]:
    wanted = columns.as_columns()
    rows: list[list[str]] = []  # that were tried as the header

    def fit(header: list[str]) -> bool:
        rows.append(header)
        return wanted.fit(header)

    for found in find_runs(path, on_read, wanted._replace(fit=fit), columns.reshape):
        header = _likeliest_header(rows) if found.item.error == wanted.missing else []
        if header:
            yield Found(found.file, found.item._replace(error=columns.misfit(header)))
        else:
            yield found


def _likeliest_header(rows: list[list[str]]) -> list[str]:
    """The first row with several names, since a title above it has one."""
    filled = ([cell for cell in row if cell] for row in rows)
    return next((row for row in filled if len(row) > 1 and max(map(len, row)) <= _LONGEST_NAME), [])


def read_logs(path: Path) -> Iterator[Entry]:
    return (entry_of(*found) for found in find_logs(path))


def is_database(path: str) -> bool:
    return Path(path).suffix.lower() in listed("files", "databases") and Path(path).is_file()


def query_logs(database: str, query: str, columns: ColumnMap) -> Iterator[Found]:
    """The rows of one read-only query. Raises `InputError`."""
    from tieout.guard.sql import sql_tool

    run_sql = sql_tool(database, max_rows=MAX_ROWS, timeout=_QUERY_SECONDS)
    try:
        result = run_sql(query)
    except Exception as error:  # each driver has errors of its own
        raise InputError(f"the query failed: {str(error).strip().splitlines()[0]}") from None
    if result.error:
        raise InputError(f"the query was refused: {result.error}")
    rows = result.data["rows"]
    if result.data.get("truncated"):
        raise InputError(f"the query gives over {MAX_ROWS:,} rows; narrow it, or export it")
    if not rows:
        raise InputError("the query gave no rows")
    wanted = columns.as_columns()
    if not wanted.fit(list(with_plain_keys(rows[0]))):
        raise InputError(
            f"the query gives the columns {', '.join(rows[0])}; a log needs a question and an "
            "answer, so rename them with AS, or name them with --column FIELD=COLUMN"
        )
    for number, row in enumerate(rows, start=1):
        yield Found("query", columns.reshape(Item(number, row)))


def ledger_logs(database: str) -> Iterator[Found]:
    """Every run that has not been erased, with the complaints about it."""
    from tieout.ledger import Ledger

    with Ledger(database, create=False) as ledger:
        is_empty = True
        for stored in ledger.runs():
            if stored.run is not None:
                is_empty = False
                said = " ".join(note.reason for note in stored.notes if note.kind == "complaint")
                # A turn that was stopped has no draft, only what the guard said in its place.
                answer = stored.run.answer.strip() or stored.delivered.strip() or UNANSWERED
                record = stored.run.model_dump(mode="json")
                record |= {"id": stored.name, "answer": answer, "complaint": said}
                yield Found("ledger", Item(stored.seq, record))
        if is_empty:
            raise InputError(f"{ledger.name}: no runs in the ledger")
