"""Decoded data as a table, whichever way its rows are nested."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from tieout.evidence.fields import KEYS
from tieout.evidence.series import all_columns, parallel_lists
from tieout.views.grids import Grid, make_grid, window

Path = tuple[str, ...]

_LONGEST_SPELLED_OUT = 4  # a longer list inside a row is only counted
_MAX_FIELDS = 2000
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
    paths: list[Path] = [(key,) for key, value in tabled if _is_rows(value)][:_LONGEST_SPELLED_OUT]
    return data_grids(data, [*paths, ()])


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
        sample = list(islice(node.values(), _SAMPLE))
        if len(sample) < 2 or not all(isinstance(item, dict) and item for item in sample):
            return None
        if any(item.keys() != sample[0].keys() for item in sample):
            return None
        return _Table(list(node), list(node.values()).__getitem__, is_keyed=True)
    if not isinstance(node, list) or not node:
        return None
    headers = _headers_beside(data, where, len(node[0])) if isinstance(node[0], list) else []
    if _is_rows(node) or headers or len(node) > _SAMPLE:
        return _Table(range(len(node)), node.__getitem__, headers)
    return None


def _headers_beside(data: Any, where: Path, width: int) -> list[str]:
    parent = follow(data, where[:-1]) if where else None
    for key, names in parent.items() if isinstance(parent, dict) else ():
        if key.lower() in KEYS["columns"] and isinstance(names, list) and len(names) == width:
            return [str(next((v for _, v in _leaves(name, ())), "")) for name in names]
    return []


def _columns_at(data: Any, where: Path, path: Path) -> tuple[Path, _Table, Path] | None:
    """A table that is stored column by column, as a data frame or a chart's series is."""
    node = follow(data, where)
    columns = (all_columns(node) or parallel_lists(node)) if isinstance(node, dict) else []
    for number, column in enumerate(columns):
        if (*where, *column.path) == path[:-1]:
            values = [list(each.values()) for each in columns]
            names = list(column.cells) if isinstance(column.cells, dict) else range(len(values[0]))
            headers = [" ".join(each.headers) for each in columns]
            table = _Table(names, lambda n: [cells[n] for cells in values], headers)  # noqa: B023
            return where, table, (path[-1], str(number))
    return None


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
    hits |= {(number, 0) for number in wanted if number not in rows}

    def row(number: int) -> tuple[str, list[Any]]:
        name = str(table.names[number] if table.is_keyed else number + 1)
        return name, [rows.get(number, {}).get(column, "") for column in columns]

    headers = [_header(column, table.headers) for column in columns]
    return make_grid("" if table.is_keyed else "Row", headers, len(table.names), row, hits)


def _header(column: Path, headers: Sequence[str]) -> str:
    if len(column) != 1 or not column[0].isdecimal():
        return _named(column)
    number = int(column[0])
    return headers[number] if number < len(headers) else _named(column)


def _fields_grid(data: Any, wanted: Sequence[Path]) -> Grid:
    fields = list(_leaves(data, (), wanted))
    hits = {(n, 0) for n, (path, _) in enumerate(fields) if _is_within(path, wanted)}
    return make_grid(
        "Field", ["Value"], len(fields), lambda n: (_named(fields[n][0]), [fields[n][1]]), hits
    )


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


def _named(path: Path) -> str:
    return " › ".join(path) or "value"
