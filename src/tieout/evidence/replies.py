"""The fields of a structured reply, by the role that their keys give them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from tieout import lexicon
from tieout.evidence.causes import wording

_WORDS = lexicon.load("results")
KEYS = {role: lexicon.entry_set(listed) for role, listed in _WORDS["keys"].items()}
for _role, _owners, _parts in (
    ("message", "call_owners", KEYS["texts"]),
    ("status", "call_owners", KEYS["codes"]),
    ("error", "error_owners", KEYS["texts"] | KEYS["codes"]),
):
    KEYS[_role] |= {f"{owner} {part}" for owner in KEYS[_owners] for part in _parts}
STATES = {name: lexicon.finder(listed) for name, listed in _WORDS["states"].items()}
ENVELOPE_KEYS = frozenset[str]().union(
    *(KEYS[role] for role in ("succeeded", "error", "status", "exit", "retry", "transport")),
    KEYS["message"] - {"title", "body", "output", "result", "response"},
)
_SIZES = KEYS["count"] | KEYS["collections"]
_NOES = ("false", "False", "FALSE", "N")
_MAX_FIELDS = 200  # an object with more is a table of data, and no envelope


@lru_cache(maxsize=4096)
def _short_key(key: str) -> str:
    return wording(key)


def plain_key(key: str) -> str:
    return _short_key(key[:60])


def fields_of(data: dict[str, Any]) -> dict[str, Any]:
    return (
        {_short_key(key[:60]): value for key, value in data.items()}
        if len(data) <= _MAX_FIELDS
        else {}
    )


def having(fields: dict[str, Any], role: str) -> list[Any]:
    keys = KEYS[role]
    return [] if keys.isdisjoint(fields) else [v for key, v in fields.items() if key in keys]


def states_of(fields: dict[str, Any]) -> list[str]:
    """The status words of an object, under `status` and under keys such as `refund_status`."""
    return [
        plain_key(value)
        for key, value in fields.items()
        if (key in KEYS["status"] or key.endswith(" status"))
        and isinstance(value, str)
        and len(value) < 40
    ]


def whole_number(value: Any) -> int | None:
    if isinstance(value, str) and len(value) < 8 and value.removeprefix("-").isdecimal():
        return int(value)
    return value if type(value) is int else None


def http_status(fields: dict[str, Any]) -> int | None:
    codes = (whole_number(value) for value in having(fields, "status"))
    return next((code for code in codes if code and 400 <= code < 600), None)


def keyed_values(data: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(data, dict):
        for name, value in data.items():
            yield from keyed_values(value, name)
    elif isinstance(data, list):
        for value in data[:20]:
            yield from keyed_values(value, key)
    else:
        yield key, data


def is_blank(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(is_blank, value.values()))
    return value is None or value == "" or value == []


def is_false(value: Any) -> bool:
    return value is False or value in _NOES or (type(value) is int and value == 0)


def payload_of(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields that hold what was asked for."""
    return {
        key: value
        for key, value in fields.items()
        if key not in ENVELOPE_KEYS
        and not is_blank(value)
        and value is not False
        and not (type(value) is int and value == 0 and key in _SIZES)
    }
