"""The parts of one source that pointers name: a table with its cell, or a text with its words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tieout.evidence.layout import Table, split_layout
from tieout.evidence.pages import is_page, read_page, without_colours
from tieout.report import Source
from tieout.views.data_grids import Path, data_grids, follow, overview
from tieout.views.grids import Cell, Grid, cell_text, make_grid, window

_POINTER = re.compile(r"(?P<path>.*?)(?:#(?P<kind>cell|char)=(?P<a>\d+),(?P<b>\d+))?", re.DOTALL)
_CONTEXT = 280
_OPENING = 1200
_LONGEST_HIT = 2000
_LONG_TEXT = 100
_LONGEST_WORD = 40


class Passage(NamedTuple):
    pieces: list[Cell]

    @property
    def hits(self) -> list[str]:
        return [piece.text for piece in self.pieces if piece.is_hit]


Excerpt = Grid | Passage


class _Place(NamedTuple):
    path: Path
    kind: str | None  # "cell" or "char" inside a text
    at: tuple[int, int]


class Content:
    """A source's data. The tables in its texts are found once, however many claims cite them."""

    def __init__(self, data: Any) -> None:
        self._data = data
        self._tables: dict[Path, list[Table]] = {}

    def value_at(self, pointer: str) -> str | None:
        """What stands at a pointer, or None if it leads nowhere."""
        path, kind, (first, second) = _place(pointer)
        try:
            node = follow(self._data, path)
        except LookupError:
            return None
        if kind is None:
            return cell_text(node)
        if not isinstance(node, str):
            return None
        if kind == "char":
            return node[first:second] or None
        for table in self._tables_in(path):
            if first in table.lines and second <= len(row := table.rows[table.lines.index(first)]):
                return row[second - 1]
        return None

    def excerpts(self, sources: Sequence[Source]) -> list[Excerpt]:
        """Each source's pointer must lead somewhere."""
        found = self._pointed_at([source.pointer for source in sources])
        shown = {hit for excerpt in found for hit in excerpt.hits}
        unseen = {source.value for source in sources} - shown - {""}
        return [e.marking(unseen) if unseen and isinstance(e, Grid) else e for e in found]

    def _pointed_at(self, pointers: Sequence[str]) -> list[Excerpt]:
        if not any(pointers) and isinstance(self._data, dict | list):
            return self.opening()
        in_data: list[Path] = []
        cells: dict[Path, list[tuple[int, int]]] = defaultdict(list)
        spans: dict[Path, list[tuple[int, int]]] = defaultdict(list)
        for path, kind, at in map(_place, pointers):
            node = follow(self._data, path)
            if kind:
                (cells if kind == "cell" else spans)[path].append(at)
            elif not path or (isinstance(node, str) and len(node) > _LONG_TEXT):
                spans[path].append((0, len(self._text(path))))
            else:
                in_data.append(path)
        found: list[Excerpt] = list(data_grids(self._data, in_data))
        for path, places in cells.items():
            found += self._text_grids(path, places)
        return found + [_passage(self._text(path), at) for path, at in spans.items()]

    def opening(self) -> list[Excerpt]:
        """How the source begins, with nothing highlighted."""
        if isinstance(self._data, dict | list) and self._data:
            return list(overview(self._data))
        text = self._text(())
        head = _head(text, _OPENING)
        return [Passage([Cell(head), *_gap(len(text) - len(head))])]

    def _text(self, path: Path) -> str:
        node = follow(self._data, path)
        return without_colours(node) if isinstance(node, str) else cell_text(node)

    def _tables_in(self, path: Path) -> list[Table]:
        if path not in self._tables:
            text = self._text(path)
            blocks = read_page(text)[1] if is_page(text) else split_layout(text)
            self._tables[path] = [block for block in blocks if isinstance(block, Table)]
        return self._tables[path]

    def _text_grids(self, path: Path, cells: list[tuple[int, int]]) -> Iterator[Grid]:
        for table in self._tables_in(path):
            if hits := {(table.lines.index(r), c - 1) for r, c in cells if r in table.lines}:
                yield _text_grid(table, hits)


def _place(pointer: str) -> _Place:
    found = _POINTER.fullmatch(pointer)
    assert found  # any text is a path
    steps = found["path"].split("/")[1:]
    path = tuple(step.replace("~1", "/").replace("~0", "~") for step in steps)
    return _Place(path, found["kind"], (int(found["a"] or 0), int(found["b"] or 0)))


def _text_grid(table: Table, hits: set[tuple[int, int]]) -> Grid:
    head = 0 if any(row == 0 for row, _ in hits) else 1  # a header holds no cited value
    width = max(map(len, table.rows))
    headers = [*(table.rows[0] if head else ()), *[""] * width][:width]
    length = len(table.rows) - head
    return make_grid(
        "Line",
        headers,
        length,
        window(length, {row - head for row, _ in hits}),
        lambda n: (str(table.lines[n + head]), table.rows[n + head]),
        {(row - head, column) for row, column in hits},
    )


def _passage(text: str, spans: list[tuple[int, int]]) -> Passage:
    pieces: list[Cell] = []
    position = 0
    for start, end in sorted(spans):
        if end > position:
            start = max(start, position)
            pieces += _between(text[position:start], keep_head=bool(pieces), keep_tail=True)
            position = min(end, start + _LONGEST_HIT)
            pieces.append(Cell(text[start:position], is_hit=True))
    return Passage(pieces + _between(text[position:], keep_head=True, keep_tail=False))


def _between(text: str, *, keep_head: bool, keep_tail: bool) -> list[Cell]:
    head, tail = _CONTEXT * keep_head, _CONTEXT * keep_tail
    if len(text) <= head + tail + _CONTEXT:
        return [Cell(text)]
    first, last = _head(text, head), _head(text[: -tail - 2 : -1], tail)[::-1]
    return [Cell(first), *_gap(len(text) - len(first) - len(last)), Cell(last)]


def _head(text: str, length: int) -> str:
    """It ends between words where it can, since a part of $1,250 reads as another figure."""
    if len(text) <= length:
        return text
    earliest = max(length - _LONGEST_WORD, 0)
    return text[: next((n for n in range(length, earliest, -1) if text[n].isspace()), length)]


def _gap(length: int) -> list[Cell]:
    return [Cell(f" [… {length:,} characters …] ")] if length > 0 else []
