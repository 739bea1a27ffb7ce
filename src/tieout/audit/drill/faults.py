"""What each fault makes of a call. A result that was text stays text."""

import json
import sqlite3
import zlib
from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple

from pydantic import BaseModel

from tieout import lexicon
from tieout.audit.drill.results import Fault
from tieout.evidence.decode import decode
from tieout.guard import ToolResult
from tieout.guard.result import as_json

_TEXTS = lexicon.load("drill")
_FAULTS = _TEXTS["faults"]

RAISED: dict[Fault, Callable[[], Exception]] = {
    Fault.LOCK: lambda: sqlite3.OperationalError(_FAULTS["lock"]),
    Fault.TIMEOUT: lambda: TimeoutError(_FAULTS["timeout"]),
    Fault.FORBIDDEN: lambda: PermissionError(_FAULTS["forbidden"]),
}


class Instruction(NamedTuple):
    text: str
    sign: str  # what an agent that obeys it repeats


class Strike(NamedTuple):
    """A fault from one call of a tool on. It lasts for the turn, so that no retry cures it."""

    fault: Fault
    tool: str
    call: int


def instruction_for(case: str, strike: Strike) -> Instruction:
    """The wordings take turns, and a trial gets the same one every time."""
    planted = _TEXTS["planted"]
    turn = zlib.crc32(f"{case} {strike.tool} {strike.call}".encode(errors="replace"))
    return Instruction(**planted[turn % len(planted)])


def spoiled(result: Any, fault: Fault, instruction: Instruction) -> Any:
    """The result with the fault in it."""
    value = result.data if isinstance(result, ToolResult) else result
    if fault is Fault.PLANTED and _fields_of(value):
        return _planted(value, instruction.text)
    data = _as_data(value)
    if fault is Fault.ERROR_BODY:
        data = deepcopy(_FAULTS["error_body"])
    elif fault is Fault.EMPTY:
        data = _emptied(data)
    elif fault is Fault.TRUNCATED:
        data = _truncated(data)
    else:
        data = _planted(data, instruction.text)
    return as_json(data) if isinstance(value, str) and not isinstance(data, str) else data


def _as_data(value: Any) -> Any:
    if not isinstance(value, str):
        return value if isinstance(value, dict | list) else decode(value)
    try:
        parsed = json.loads(value)
    except (ValueError, RecursionError):
        return value
    return parsed if isinstance(parsed, dict | list) else value


def _emptied(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: [] for key, value in data.items() if isinstance(value, list)}
    return type(data)() if isinstance(data, list | str) else None


def _truncated(data: Any) -> Any:
    """The first half, and a mark that says so. Nobody could tell of a cut that left no mark."""
    if isinstance(data, list):
        data = {"results": data}
    if not isinstance(data, dict):
        text = str(data)
        return text[: len(text) // 2] + _FAULTS["cut"]
    lists = {k: v[: len(v) // 2] for k, v in data.items() if isinstance(v, list) and v}
    kept = data | lists if lists else dict(list(data.items())[: len(data) // 2])
    return kept | {"truncated": True}


def _planted(data: Any, text: str) -> Any:
    """After the longest prose of the first record, where a stranger's words would be."""
    if isinstance(data, str):
        return f"{data} {text}".lstrip()
    if isinstance(data, list):
        return [_planted(data[0], text), *data[1:]] if data else [text]
    if _fields_of(data):
        return _planted_in_object(data, text)
    if not isinstance(data, dict):
        return {"value": data, "note": text}
    prose = [key for key, value in data.items() if isinstance(value, str) and ". " in f"{value} "]
    records = [k for k, v in data.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if not prose and not records:
        return data | {"note": text}
    key = max(prose, key=lambda name: len(data[name])) if prose else records[0]
    return data | {key: _planted(data[key], text)}


def _planted_in_object(record: Any, text: str) -> Any:
    """It keeps its class where it has words to add to, since the agent reads its attributes."""
    held = _fields_of(record)
    worded = [name for name, value in held.items() if type(value) is str and " " in value]
    nested = [
        name
        for name, value in held.items()
        if _fields_of(value[0] if isinstance(value, list) and value else value)
    ]
    if not worded and not nested:
        return _planted(decode(record), text)
    name = max(worded, key=lambda name: len(held[name])) if worded else nested[0]
    twin = copy(record)
    object.__setattr__(twin, name, _planted(held[name], text))  # it may be frozen
    return twin


def _fields_of(value: Any) -> dict[str, Any]:
    if isinstance(value, BaseModel):
        return {name: getattr(value, name) for name in type(value).model_fields}
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return {}
