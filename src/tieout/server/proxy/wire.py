"""Bodies as they travel: JSON, and server-sent events."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tieout.formats.parts import Json

Headers = list[tuple[bytes, bytes]]

EVENT_STREAM = b"text/event-stream"
DONE = "[DONE]"
MEGABYTE = 1_000_000
# What data of the wrong shape raises, wherever it is first touched.
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, RecursionError)

_LINE_END = re.compile(r"\r\n|\r|\n")  # `splitlines` also splits inside JSON, as at U+2028


class Event(NamedTuple):
    name: str
    data: str


class Reply(NamedTuple):
    status: int
    headers: Headers
    body: bytes

    @property
    def is_stream(self) -> bool:
        return header(self.headers, b"content-type").lower().startswith(EVENT_STREAM)


def header(headers: Headers, name: bytes) -> bytes:
    return next((value for key, value in headers if key == name), b"")


def to_json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def read_object(body: bytes | str) -> Json:
    value = json.loads(body)
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    return value


def read_events(body: bytes) -> Iterator[Event]:
    name, data = "", list[str]()
    for line in (*_LINE_END.split(body.decode("utf-8-sig")), ""):
        field, _, value = line.partition(":")
        if field == "data":
            data.append(value.removeprefix(" "))
        elif field == "event":
            name = value.strip()
        elif not line:
            if any(data):
                yield Event(name, "\n".join(data))
            name, data = "", []


def write_events(events: Iterable[Event]) -> bytes:
    lines = []
    for name, data in events:
        lines += [f"event: {name}"] if name else []
        lines += [*(f"data: {line}" for line in data.split("\n")), ""]
    return "".join(f"{line}\n" for line in lines).encode()


def event_of(data: Json) -> Event:
    """An event that is named by its `type`, if it has one."""
    return Event(data.get("type", ""), to_json(data).decode())
