"""RAG records in a CSV file, as a spreadsheet or a data frame saves them."""

import csv
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from tieout.errors import InputError
from tieout.formats import rag
from tieout.formats.fields import snake_case
from tieout.formats.json_files import Item
from tieout.formats.records import unknown_format
from tieout.formats.text_files import whole_lines
from tieout.limits import MAX_RUN_CHARS

_DELIMITERS = ",;\t|"
_MAX_TITLE_ROWS = 50


class Columns(NamedTuple):
    """How a reader knows its header row, and the error for a file that has none."""

    fit: Callable[[list[str]], bool]
    missing: str


def _names_a_run(header: list[str]) -> bool:
    return rag.recognises(dict.fromkeys(header)) or (len(header) > 1 and "messages" in header)


RUN_COLUMNS = Columns(
    _names_a_run,
    str(unknown_format("neither JSON nor CSV with columns for the contexts and the answer")),
)


def csv_records(pieces: Iterator[str], columns: Columns = RUN_COLUMNS) -> Iterator[Item]:
    csv.field_size_limit(MAX_RUN_CHARS)
    lines = whole_lines(pieces)
    header_line, delimiter, header = _find_header(lines, columns)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = header_line + rows.line_num + 1
        try:
            row = next(rows, None)
        except csv.Error as error:
            yield Item(line, None, f"not valid CSV: {error}; check the quotation marks")
            continue
        if row is None:
            return
        if not any(cell.strip() for cell in row) or _is_header_again(row, header):
            continue
        record = {k: v for k, v in zip(header, chain(row, [""] * len(header)), strict=False) if k}
        if any(cell.strip() for cell in row[len(header) :]):
            cause = (
                f"{len(row)} cells under {len(header)} headers; quote text that has {delimiter!r}"
            )
            yield Item(line, record, cause)
        else:
            yield Item(line, record)


def _find_header(lines: Iterator[str], columns: Columns) -> tuple[int, str, list[str]]:
    """The first row that names the columns of a run. Rows above it are titles."""
    for number, line in enumerate(islice(lines, _MAX_TITLE_ROWS), start=1):
        for delimiter in _DELIMITERS:
            cells = next(
                csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []
            )
            header = [snake_case(cell) for cell in cells]
            if columns.fit(header):
                if repeated := next((n for n in header if n and header.count(n) > 1), None):
                    raise InputError(
                        f"the header on line {number} has the column {repeated!r} twice"
                    )
                return number, delimiter, header
    raise InputError(columns.missing)


def _is_header_again(row: list[str], header: list[str]) -> bool:
    return len(row) == len(header) and all(
        snake_case(cell[:100]) == name for cell, name in zip(row, header, strict=True)
    )
