"""Walks decoded data, and writes what it holds onto a sheet."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain
from typing import Any

from tieout.evidence.cells import add_cell, add_mentions
from tieout.evidence.compounds import add_compounds
from tieout.evidence.facts import Field, Record
from tieout.evidence.fields import KEYS, field_of, scales_noted
from tieout.evidence.grids import Row, is_grid, read_grid, rows_under
from tieout.evidence.layout import Outline, Prose, Table, split_layout
from tieout.evidence.measures import (
    NO_MEASURE,
    Measure,
    declared,
    outranking,
    under_key,
)
from tieout.evidence.outlines import Located
from tieout.evidence.pages import is_page, read_page, without_colours
from tieout.evidence.prose import add_prose
from tieout.evidence.rows import KEY_FIELD, RowWriter
from tieout.evidence.series import Column, all_columns, parallel_lists
from tieout.evidence.shapes import escaped, shape_of
from tieout.evidence.sheet import Sheet
from tieout.text.tokens import key_label, read_label
from tieout.values import Locale, detect_locale
from tieout.values.locale import ENGLISH, only_groups
from tieout.values.units import MINOR_WORDS

_LONG_TEXT = 100
_LOCALE_SAMPLE = 200
_NOTE_LENGTH = 2000
_LONGEST_TITLE = 5
_PRICE = re.compile(r"-?[$€£]?[1-9]\d{1,9}\.\d\d")  # no column is headed so
_NESTED = (dict, list)


def build_sheet(source_ref: str, data: Any, name: str = "", arguments: Any = None) -> Sheet:
    """The facts of one source. The name and arguments of its call label them all."""
    sheet = Sheet(source_ref)
    sheet.root.hints = key_label(name).terms
    for key, value in _leaves(arguments) if arguments else ():
        _label_with_argument(sheet.root, key, value)
    strings = _first_strings([data], [])
    notes = set(scales_noted("\n".join([text[:_NOTE_LENGTH] for text in strings])))
    sheet.scales |= notes
    is_text = type(data) is str and " " in data  # which finds its own locale
    locale = ENGLISH if is_text else detect_locale(" \n".join([s[:_LONG_TEXT] for s in strings]))
    builder = _Builder(sheet, locale, notes.pop() if len(notes) == 1 else None)
    builder.value(sheet.root, () if type(data) in _NESTED else (name,), "", data, NO_MEASURE)
    return sheet


def _leaves(data: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(data, dict):
        for name, value in data.items():
            yield from _leaves(value, name)
    elif isinstance(data, list):
        for value in data:
            yield from _leaves(value, key)
    elif data is not None:
        yield key, data


def _first_strings(values: Iterable[Any], strings: list[str]) -> list[str]:
    for value in values:
        kind = type(value)
        if kind is str and (" " in value or "," in value or "/" in value):
            strings.append(value)
        elif kind is dict or kind is list:
            _first_strings(value.values() if kind is dict else value, strings)
        else:
            continue
        if len(strings) >= _LOCALE_SAMPLE:
            break
    return strings


def _label_with_argument(root: Record, key: str, value: Any) -> None:
    if isinstance(value, bool):
        return
    label = read_label(str(value)[:_NOTE_LENGTH])
    if len(label.words) > 4:  # a query names much that its result is not about
        root.hints |= label.terms
    elif isinstance(value, str) or len(str(value)) > 2:
        root.name_with(label)
        root.title = root.title or str(value)
    elif words := key_label(key).words:
        root.own.add(f"{words[-1][0]} {value}")


def _are_cells(values: Iterable[Any]) -> bool:
    """Whether each is one short value, which says nothing of the others."""
    for value in values:
        kind = type(value)
        if kind is str:
            if len(value) > _LONG_TEXT or "\n" in value or value in MINOR_WORDS:
                return False
        elif kind is dict or kind is list:
            return False
    return True


def _records_among(objects: dict[str, dict[str, Any]]) -> set[str]:
    """The keys whose objects share most of their own keys with others: rows, keyed by name."""
    seen = Counter(chain.from_iterable(objects.values()))
    return {key for key, own in objects.items() if 2 * sum([seen[k] > 1 for k in own]) > len(own)}


def _column_names(data: dict[str, Any], width: int) -> tuple[str, list[str]] | None:
    for key, value in data.items():
        if key.lower() in KEYS["columns"] and isinstance(value, list) and len(value) == width:
            return key, [str(next((v for _, v in _leaves(column)), "")) for column in value]
    return None


def _row_names(data: dict[str, Any], length: int) -> tuple[str, list[str]]:
    """What a data frame keeps apart from its rows, as their index."""
    for key, value in data.items():
        is_index = key.lower() in KEYS["index"] and type(value) is list and len(value) == length
        if is_index and all(type(name) is str for name in value):
            return key, value
    return "", []


class _Builder(RowWriter):
    def __init__(
        self, sheet: Sheet, locale: Locale, noted_scale: Decimal | None, *, in_text: bool = False
    ) -> None:
        super().__init__(sheet, locale, noted_scale)
        self.in_text = in_text  # the data was spelled out in a text, so keys are no addresses
        self.tabled: set[int] = set()  # the lists that were read as columns

    def value(
        self, record: Record, keys: tuple[str, ...], place: str, data: Any, measure: Measure
    ) -> None:
        """`keys` lead from the record to the data, and `place` is the same as a pointer."""
        if type(data) is dict:
            self._object(record, keys, place, data, measure)
        elif type(data) is list:
            self._list(record, keys, place, data, measure)
        else:
            self._leaf(record, field_of(*keys), place, data, measure)

    def _leaf(self, record: Record, field: Field, place: str, data: Any, measure: Measure) -> None:
        if type(data) is Located:
            place, data = data.place, str(data)
        elif type(data) is str and (
            len(data) > _LONG_TEXT or "\n" in data or (not place and (" " in data or is_page(data)))
        ):
            record.hints |= field.label.terms
            self._text(record, record.pointer + place, data, measure)
            return
        add_cell(self.sheet, record, field, place, data, measure, self.locale)

    def _object(
        self,
        record: Record,
        keys: tuple[str, ...],
        place: str,
        data: dict[str, Any],
        outer: Measure,
    ) -> None:
        measure, shape = outer, shape_of(keys, tuple(data))
        if shape.is_plain and not (outer.by_key or self.in_text) and _are_cells(data.values()):
            for key, value in zip(shape.keys, data.values(), strict=True):
                add_cell(self.sheet, record, key.field, place + key.step, value, outer, self.locale)
            return
        objects, headed, used = {}, {}, set[str]()
        has_lists = False
        for name, value in data.items():
            kind = type(value)
            if name in shape.stating:
                measure = declared(measure, name, value, data)
            if kind is dict:
                objects[name] = value
            elif kind is str and value in MINOR_WORDS:  # "cents" says so under any key
                measure = declared(measure, "unit", value, ())
            elif kind is list:
                has_lists = True
                if is_grid(value) and (found := _column_names(data, len(value[0]))):
                    index, names = _row_names(data, len(value))
                    used.update(filter(None, (found[0], index)))
                    headed[name] = rows_under(found[1], value, names)
        if (has_lists or objects) and not (self.in_text or headed):
            columns = all_columns(data) or (parallel_lists(data) if shape.has_axis else [])
            self._columns(record, keys, place, columns, measure)
        keyed = _records_among(objects) if len(objects) > 1 else ()
        for (name, path, step, field, label), value in zip(shape.keys, data.values(), strict=True):
            at = "" if self.in_text else place + step
            if type(value) not in _NESTED:
                if measure.by_key:
                    field = measure.fitted(field, name)
                if field.unit and measure is not outer:
                    field = outranking(field, name, measure, outer)
                self._leaf(record, field, at, value, measure)
            elif name in headed:
                holder = self._holder(record, path, at)
                self.rows(holder, headed[name], _grid_place, under_key(measure, field), self.locale)
                continue
            elif id(value) in self.tabled:
                continue
            elif name in keyed:
                child = self._child(record, keys, at, "*")
                child.title = name
                self.name(child, name)
                self._object(child, (), "", value, under_key(measure, field))
                continue
            elif name not in used:
                self.value(record, path, at, value, measure)
            if label.mentions:
                add_mentions(self.sheet, record, KEY_FIELD, at, name, label, measure)
        if shape.compounds:
            add_compounds(self.sheet, record, shape.compounds)
        if not keys and shape.may_have_alias:
            self.note_alias(record)

    def _columns(
        self,
        record: Record,
        keys: tuple[str, ...],
        place: str,
        columns: list[Column],
        measure: Measure,
    ) -> None:
        """Read equally long lists as the columns of a table."""
        if not columns or any(id(column.cells) in self.tabled for column in columns):
            return
        self.tabled.update(id(column.cells) for column in columns)
        headers = [column.headers for column in columns]
        steps = ["".join(f"/{escaped(key)}" for key in column.path) for column in columns]
        grid = zip(*(column.values() for column in columns), strict=True)
        numbers = list(first) if isinstance(first := columns[0].cells, dict) else range(len(first))
        rows = (Row(number, cells, headers, "", ()) for number, cells in enumerate(grid))
        holder, measure = self._holder(record, keys, place), under_key(measure, field_of(*keys))
        self.rows(holder, rows, lambda r, c: f"{steps[c]}/{numbers[r]}", measure, self.locale)

    def _list(
        self, record: Record, keys: tuple[str, ...], place: str, data: list[Any], measure: Measure
    ) -> None:
        inner = under_key(measure, field_of(*keys)) if keys else measure
        if is_grid(data) and not self.in_text:
            rows = read_grid(data, self.locale, has_header=False)
            self.rows(self._holder(record, keys, place), rows, _grid_place, inner, self.locale)
            return
        for number, item in enumerate(data):
            at = "" if self.in_text else f"{place}/{number}"
            if type(item) in _NESTED:
                self.value(self._child(record, keys, at, "[]"), (), "", item, inner)
            else:
                self.value(record, keys, at, item, measure)

    def _child(self, parent: Record, keys: tuple[str, ...], place: str, mark: str) -> Record:
        kind = sys.intern("/".join((parent.kind, *keys, mark)))
        child = self.sheet.new_record(parent, parent.pointer + place, kind)
        if keys:
            child.name_with(field_of(*keys).label)
        return child

    def _holder(self, parent: Record, keys: tuple[str, ...], place: str) -> Record:
        return self._child(parent, keys, place, f"table{len(self.sheet.records)}")

    def _text(self, record: Record, pointer: str, text: str, measure: Measure) -> None:
        text = without_colours(text)
        blocks: Iterable[Table | Outline | Prose]
        if is_page(text):
            text, tables = read_page(text)
            blocks = [Prose(0, len(text)), *tables]
        else:
            blocks = split_layout(text)
        locale = detect_locale(text)
        lead = ""
        for block in blocks:
            if isinstance(block, Prose):
                add_prose(self.sheet, record, pointer, text, block, locale)
                lead = text[block.start : block.end]
                continue
            if noted := scales_noted(lead.rstrip()[-_LONG_TEXT:]):
                measure = measure._replace(scale=noted[-1])
            holder = self.sheet.new_record(record, pointer, f"{record.kind}/{type(block).__name__}")
            title = self.sheet.records[-2].sentence
            if title and len(title.tokens) < 25:
                holder.hints |= title.terms
                if isinstance(block, Outline) and len(title.tokens) <= _LONGEST_TITLE:
                    holder.title = title.text.strip("*: ")
                    holder.name_with(read_label(holder.title))
            if isinstance(block, Outline):
                scaled = measure._replace(scale=measure.scale or self.noted_scale)
                inner = _Builder(self.sheet, locale, self.noted_scale, in_text=True)
                inner._list(holder, (), "", _as_list(block.data), scaled)
            else:
                self._table(holder, block, measure, locale)

    def _table(self, holder: Record, table: Table, measure: Measure, locale: Locale) -> None:
        holder.kind += str(len(self.sheet.records))
        cells = " ".join(
            cell for row in table.rows[:_LOCALE_SAMPLE] for cell in row if cell[-1:].isdigit()
        )
        if any(mark in cells for mark in ",."):
            written = detect_locale(cells.replace(" ", " \n") if table.delimiter else cells)
            comma = written.decimal_comma or (locale.decimal_comma and table.delimiter != ",")
            # Semicolons come with decimal commas, so there a point that only groups is no decimal.
            comma = comma or (table.delimiter == ";" and only_groups(cells))
            locale = locale._replace(decimal_comma=comma)
        elif table.delimiter == ",":
            locale = Locale(day_first=locale.day_first)
        has_header = not any(map(_PRICE.fullmatch, table.rows[0]))
        rows = read_grid(table.rows, locale, has_header=has_header)
        self.rows(holder, rows, lambda r, c: f"#cell={table.lines[r]},{c + 1}", measure, locale)


def _as_list(data: Any) -> list[Any]:
    return data if isinstance(data, list) else [data]


def _grid_place(row: int, column: int) -> str:
    return f"/{row}/{column}"
