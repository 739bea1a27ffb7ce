"""A window on a table: the rows and columns around the cells that matter."""

import re
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from tieout.evidence.facts import shorten

MAX_HITS = 60
STEP = " › "  # between the keys of a nested field

_WHOLE = 15  # a table of up to this many rows, or columns, is shown whole
_FIRST = 3  # of more, these are kept, since they hold the headers and names
_AROUND = 2
_LONGEST_CELL = 240
_FIGURE = re.compile(r"[-+−($€£ ]*\d[\d.,' ]*[%) €]*")


class Cell(NamedTuple):
    text: str
    is_hit: bool = False

    @property
    def is_figure(self) -> bool:
        return _FIGURE.fullmatch(self.text) is not None

    def marking(self, values: Collection[str]) -> "Cell":
        return Cell(self.text, True) if self.text.rpartition(STEP)[2].strip() in values else self


class Line(NamedTuple):
    name: Cell
    cells: list[Cell]
    skipped: int  # rows left out above it

    @property
    def is_hit(self) -> bool:
        return any(cell.is_hit for cell in (self.name, *self.cells))


class Grid(NamedTuple):
    corner: str  # heads the names of the rows
    headers: list[Cell]
    lines: list[Line]
    rows: int
    columns: int

    @property
    def hits(self) -> list[str]:
        cells = [*self.headers, *(c for line in self.lines for c in (line.name, *line.cells))]
        return [cell.text for cell in cells if cell.is_hit]

    @property
    def is_numbered(self) -> bool:
        return self.corner in ("Row", "Line")

    def marking(self, values: Collection[str]) -> "Grid":
        """No pointer leads to a key or a header, so a value that stands in one is found by text."""
        lines = [
            Line(
                line.name if self.is_numbered else line.name.marking(values),
                [c.marking(values) for c in line.cells] if n < _FIRST else line.cells,
                line.skipped,
            )
            for n, line in enumerate(self.lines)
        ]
        return self._replace(headers=[cell.marking(values) for cell in self.headers], lines=lines)

    def holds_figures(self, column: int) -> bool:
        cells = [line.cells[column] for line in self.lines]
        return 2 * sum(cell.is_figure for cell in cells) > len(cells)


def window(length: int, hits: Collection[int]) -> list[int]:
    """All of a few. Of many, the first and those near a hit."""
    if length <= _WHOLE or not hits:
        return list(range(min(length, _WHOLE)))
    hits = sorted(hits)[:MAX_HITS]
    around = _AROUND if len(hits) <= _WHOLE else 0
    near = {n for hit in hits for n in range(max(hit - around, 0), min(hit + around + 1, length))}
    return sorted({*range(_FIRST), *near})


def make_grid(
    corner: str,
    headers: Sequence[str],
    length: int,
    shown: Sequence[int],
    row: Callable[[int], tuple[str, Sequence[Any]]],
    hits: Collection[tuple[int, int]],
) -> Grid:
    """`shown` is a `window` on the rows, and `row` gives the name and cells of each of those."""
    columns = window(len(headers), {column for _, column in hits})
    lines, above = [], -1
    for number in shown:
        name, values = row(number)
        cells = [
            Cell(cell_text(values[c]) if c < len(values) else "", (number, c) in hits)
            for c in columns
        ]
        lines.append(Line(Cell(shorten(name, _LONGEST_CELL)), cells, number - above - 1))
        above = number
    heads = [Cell(shorten(headers[c], _LONGEST_CELL)) for c in columns]
    return Grid(corner, heads, lines, length, len(headers))


def cell_text(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, dict | list):
        return f"({len(value):,} items)" if value else "(empty)"
    return shorten(f"{value:f}" if isinstance(value, Decimal) else str(value), _LONGEST_CELL)
