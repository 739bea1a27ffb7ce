"""A window on a table: the rows and columns around the cells that matter."""

import re
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from tieout.evidence.facts import shorten

_WHOLE = 12  # a table of up to this many rows, or columns, is shown whole
_AROUND = 2
_MAX_HITS = 40
_LONGEST_CELL = 240
_FIGURE = re.compile(r"[-+−($€£ ]*\d[\d.,' ]*[%) €]*")


class Cell(NamedTuple):
    text: str
    is_hit: bool = False

    @property
    def is_figure(self) -> bool:
        return _FIGURE.fullmatch(self.text) is not None


class Line(NamedTuple):
    name: str
    cells: list[Cell]
    skipped: int  # rows left out above it

    @property
    def is_hit(self) -> bool:
        return any(cell.is_hit for cell in self.cells)


class Grid(NamedTuple):
    corner: str  # heads the names of the rows
    headers: list[str]
    lines: list[Line]
    rows: int
    columns: int

    @property
    def hits(self) -> list[str]:
        return [cell.text for line in self.lines for cell in line.cells if cell.is_hit]

    def holds_figures(self, column: int) -> bool:
        cells = [line.cells[column] for line in self.lines]
        return 2 * sum(cell.is_figure for cell in cells) > len(cells)


def window(length: int, hits: Collection[int]) -> list[int]:
    """All of a few. Of many, the first and those near a hit."""
    if length <= _WHOLE or not hits:
        return list(range(min(length, _WHOLE)))
    kept = sorted(hits)[:_MAX_HITS]
    around = _AROUND if len(kept) <= _WHOLE else 0
    near = {n for hit in kept for n in range(max(hit - around, 0), min(hit + around + 1, length))}
    return sorted({0, *near})


def make_grid(
    corner: str,
    headers: Sequence[str],
    length: int,
    row: Callable[[int], tuple[str, Sequence[Any]]],
    hits: Collection[tuple[int, int]],
) -> Grid:
    """`row` gives a row's name and cells, and is asked only for the rows that are shown."""
    columns = window(len(headers), {column for _, column in hits})
    lines, above = [], -1
    for number in window(length, {number for number, _ in hits}):
        name, values = row(number)
        cells = [
            Cell(cell_text(values[c]) if c < len(values) else "", (number, c) in hits)
            for c in columns
        ]
        lines.append(Line(shorten(name), cells, number - above - 1))
        above = number
    return Grid(corner, [shorten(headers[c]) for c in columns], lines, length, len(headers))


def cell_text(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, dict | list):
        return f"({len(value):,} items)" if value else "(empty)"
    return shorten(f"{value:f}" if isinstance(value, Decimal) else str(value), _LONGEST_CELL)
