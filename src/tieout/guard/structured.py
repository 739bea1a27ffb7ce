"""An answer that is JSON, as the outline that the checks read in its place.

Raw JSON reads badly as prose: `[500,200]` is one number there, and `\\u20ac` no currency.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from tieout.errors import InputError
from tieout.evidence.decode import to_plain
from tieout.formats.json_text import parse_json
from tieout.guard.result import as_json
from tieout.limits import MAX_DEPTH, MAX_DIGITS

_FENCE = re.compile(r"```(?:json)?[ \t]*\r?\n(.*)```", re.DOTALL | re.IGNORECASE)
_LONGEST_NAME = 40  # characters of a text that may name its record
_INDENT = "  "


def as_draft(output: Any) -> str:
    """A framework's structured output, such as a pydantic model, as the draft for `finish`."""
    return output if isinstance(output, str) else as_json(to_plain(output))


def outline(draft: str) -> str | None:
    """A list with a line for each value. None unless the draft is one JSON object or array."""
    text = draft.strip()
    if fenced := _FENCE.fullmatch(text):
        text = fenced[1].strip()
    if not text.startswith(("{", "[")):
        return None
    try:
        return "\n".join(_lines("", parse_json(text), 0)) or text
    except InputError:
        return None


def _lines(key: str, value: Any, depth: int) -> Iterator[str]:
    if depth > MAX_DEPTH:
        raise InputError("too deep")
    if isinstance(value, list):
        for item in value:
            yield from _lines(key, item, depth + isinstance(item, list))
    elif isinstance(value, dict):
        yield from _record(key, value, depth)
    elif value is not None and (written := _written(value)):
        first, *rest = written.splitlines()
        yield _item(f"{key}: {first}" if key else first, depth)
        yield from (_INDENT * (depth + 1) + line for line in rest)


def _record(key: str, fields: dict[str, Any], depth: int) -> Iterator[str]:
    """Its first short text heads a record, so that each other value is about what that names."""
    if key:
        yield _item(f"{key}:", depth)
        depth += 1
    head = next((name for name, value in fields.items() if _is_name(value)), None)
    if head is not None:
        yield from _lines(head, fields[head], depth)
        depth += 1
    for name, value in fields.items():
        if name != head:
            yield from _lines(name, value, depth)


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and 0 < len(value.strip()) <= _LONGEST_NAME


def _item(text: str, depth: int) -> str:
    return f"{_INDENT * depth}- {text}"


def _written(value: str | bool | int | float | Decimal) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return "true" if value else "false"
    number = Decimal(str(value))
    return f"{number:f}" if abs(number.adjusted()) < MAX_DIGITS else str(number)
