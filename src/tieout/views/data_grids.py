"""Decoded data as a table, whichever way its rows are nested."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from tieout.evidence.fields import KEYS
from tieout.evidence.grids import is_grid
from tieout.evidence.series import all_columns, parallel_lists
from tieout.views.grids import STEP, Grid, make_grid, window

Path = tuple[str, ...]

_LONGEST_SPELLED_OUT = 4  # a longer list inside a row is only counted
_MAX_FIELDS = 200  # an object with more keys is a table of them
_SAMPLE = 20


class _Table(NamedTuple):
    """Rows that share their columns."""

    names: Sequence[str | int]  # of the rows, as a pointer writes them
    row: Callable[[int], Any]
    headers: Sequence[str] = ()  # for rows that are lists
    is_keyed: bool = False


def follow(data: Any, path: Path) -> Any:
    """What a pointer leads to. Raises `LookupError` where it leads nowhere."""
    for step in path:
        if isinstance(data, list) and step.isdecimal():
            data = data[int(step)]
        elif isinstance(data, dict):
            data = data[step]
        else:
            raise LookupError(step)
    return data


def data_grids(data: Any, paths: Sequence[Path]) -> Iterator[Grid]:
    """Each path in the innermost table that holds it, and the others in a list of fields."""
    tables: dict[Path, _Table] = {}
    cells: dict[Path, list[Path]] = defaultdict(list)
    loose = []
    for path in paths:
        if found := _innermost(data, path):
            where, table, cell = found
            tables.setdefault(where, table)
            cells[where] += [cell] if cell else []
        else:
            loose.append(path)
    yield from (_rows_grid(table, cells[where]) for where, table in tables.items())
    if loose:
        yield _fields_grid(data, [path for path in loose if path])


def overview(data: Any) -> Iterator[Grid]:
    """The fields of a result, and the first rows of its tables."""
    tabled = list(data.items()) if isinstance(data, dict) and not _table_at(data, ()) else []
    paths: list[Path] = [(key,) for key, value in tabled if _is_rows(value)]
    return data_grids(data, [*paths[:_LONGEST_SPELLED_OUT], ()])


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 1 and isinstance(value[0], dict | list)


def _innermost(data: Any, path: Path) -> tuple[Path, _Table, Path] | None:
    """Where the table is, the table, and the path from it to the cell, with the row first."""
    for depth in range(len(path), -1, -1):
        where, rest = path[:depth], path[depth:]
        if rest and (by_column := _columns_at(data, where, path)):
            return by_column
        if table := _table_at(data, where):
            return where, table, rest
    return None


def _table_at(data: Any, where: Path) -> _Table | None:
    node = follow(data, where)
    if isinstance(node, dict):
        if len(node) <= _MAX_FIELDS and not _are_alike(list(islice(node.values(), _SAMPLE))):
            return None
        return _Table(list(node), list(node.values()).__getitem__, is_keyed=True)
    if not isinstance(node, list) or not node:
        return None
    if is_grid(node[:_SAMPLE]):
        numbers = [f"Column {n + 1}" for n in range(max(map(len, node[:_SAMPLE])))]
        headers = _headers_beside(data, where, len(node[0])) or numbers
        return _Table(range(len(node)), node.__getitem__, headers)
    is_table = _is_rows(node) or len(node) > _SAMPLE
    return _Table(range(len(node)), node.__getitem__) if is_table else None


def _are_alike(items: list[Any]) -> bool:
    are_records = len(items) > 1 and all(isinstance(item, dict) and item for item in items)
    return are_records and all(item.keys() == items[0].keys() for item in items)


def _headers_beside(data: Any, where: Path, width: int) -> list[str]:
    parent = follow(data, where[:-1]) if where else None
    for key, names in parent.items() if isinstance(parent, dict) else ():
        if key.lower() in KEYS["columns"] and isinstance(names, list) and len(names) == width:
            return [str(next((v for _, v in _leaves(name, ())), "")) for name in names]
    return []


def _columns_at(data: Any, where: Path, path: Path) -> tuple[Path, _Table, Path] | None:
    """A table that is stored column by column, as a data frame or a chart's series is."""
    node = follow(data, where)
    if not isinstance(node, dict) or len(node) > _MAX_FIELDS:
        return None
    columns = all_columns(node) or parallel_lists(node)
    lists = [(*where, *column.path) for column in columns]
    if path[:-1] not in lists:
        return None
    values, first = [list(column.values()) for column in columns], columns[0].cells
    table = _Table(
        list(first) if isinstance(first, dict) else range(len(first)),
        lambda number: [cells[number] for cells in values],
        [" ".join(column.headers) for column in columns],
    )
    return where, table, (path[-1], str(lists.index(path[:-1])))


def _rows_grid(table: _Table, cells: Sequence[Path]) -> Grid:
    wanted: dict[int, list[Path]] = defaultdict(list)
    for name, *inside in cells:
        is_numbered = isinstance(table.names, range)
        wanted[int(name) if is_numbered else table.names.index(name)].append(tuple(inside))
    rows = {
        number: dict(_leaves(table.row(number), (), wanted.get(number, ())))
        for number in window(len(table.names), wanted)
    }
    columns = list(dict.fromkeys(path for row in rows.values() for path in row))
    hits = {
        (number, position)
        for number, row in rows.items()
        for position, column in enumerate(columns)
        if column in row and _is_within(column, wanted.get(number, ()))
    }

    def row(number: int) -> tuple[str, list[Any]]:
        name = str(table.names[number] if table.is_keyed else number + 1)
        return name, [rows[number].get(column, "") for column in columns]

    headers = [_header(column, table.headers) for column in columns]
    corner = "" if table.is_keyed else "Row"
    return make_grid(corner, headers, len(table.names), list(rows), row, hits)


def _header(column: Path, headers: Sequence[str]) -> str:
    if len(column) != 1 or not headers or not column[0].isdecimal():
        return STEP.join(column) or "value"
    return headers[int(column[0])] if int(column[0]) < len(headers) else ""


def _fields_grid(data: Any, wanted: Sequence[Path]) -> Grid:
    fields = list(_leaves(data, (), wanted))
    hits = {(n, 0) for n, (path, _) in enumerate(fields) if _is_within(path, wanted)}

    def row(number: int) -> tuple[str, list[Any]]:
        path, value = fields[number]
        return STEP.join(_names_along(data, path)) or "value", [value]

    shown = window(len(fields), {number for number, _ in hits})
    return make_grid("Field", ["Value"], len(fields), shown, row, hits)


def _names_along(data: Any, path: Path) -> Iterator[str]:
    """Items count from 1, and the only item of a list needs no number."""
    for step in path:
        if isinstance(data, dict):
            yield step
        elif len(data) > 1:
            yield f"#{int(step) + 1}"
        data = follow(data, (step,))


def _leaves(data: Any, at: Path, wanted: Sequence[Path] = ()) -> Iterator[tuple[Path, Any]]:
    """Each single value. A big part stays closed, unless a wanted path leads into it."""
    is_open = not at or any(path[: len(at)] == at for path in wanted)
    if isinstance(data, dict) and data and (is_open or len(data) <= _MAX_FIELDS):
        for key, value in data.items():
            yield from _leaves(value, (*at, key), wanted)
    elif isinstance(data, list) and data and (is_open or _is_short(data)):
        for number, value in enumerate(data):
            yield from _leaves(value, (*at, str(number)), wanted)
    else:
        yield at, data


def _is_short(items: list[Any]) -> bool:
    return len(items) <= _LONGEST_SPELLED_OUT and not _is_rows(items)


def _is_within(path: Path, wanted: Sequence[Path]) -> bool:
    return any(path[: len(above)] == above for above in wanted)
