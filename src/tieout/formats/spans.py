"""Spans in one shape, whether the SDK, an OTLP exporter or a trace store wrote them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from tieout.formats.parts import Json, Request, as_list
from tieout.limits import MAX_DEPTH

_FAILED = {"ERROR": True, "2": True, "OK": False, "1": False}


@dataclass(frozen=True, slots=True)
class Span:
    trace_id: str
    id: str
    parent_id: str
    name: str
    end: int  # nanoseconds
    attributes: Json
    failed: bool | None
    error: str


@dataclass(frozen=True, slots=True)
class Activity:
    """What a span records of an agent's work, under whichever convention."""

    span: Span
    messages: list[Any] | None = None  # a conversation, down to the reply that the span gave
    is_model: bool = False  # one request to a model, not a whole agent
    answer: str | None = None  # what an agent handed back
    call: Request | None = None
    output: Any = None
    documents: list[Any] = field(default_factory=list)


def holds_spans(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    if "resourceSpans" in item or "resource_spans" in item:
        return True
    return "attributes" in item and any(key in item for key in ("context", "traceId", "trace_id"))


def saved_spans(item: Json) -> Iterator[Json]:
    """The spans of an OTLP batch, or the one span that `item` is."""
    if "attributes" in item:
        yield item
    for resource in _either(item, "resourceSpans", "resource_spans") or ():
        for scope in _either(resource, "scopeSpans", "scope_spans") or ():
            # OTLP leaves out what is empty.
            yield from ({"attributes": [], **span} for span in scope.get("spans", ()))


def trace_id(saved: Json) -> str:
    return _hex(_either(saved.get("context") or saved, "trace_id", "traceId"))


def read_span(saved: Json) -> Span:
    attributes: Json = {}
    for holder in (*as_list(saved.get("events")), saved):
        attributes.update(_attributes(holder.get("attributes")))
    status = saved.get("status") or saved
    code = _either(status, "status_code", "code") if isinstance(status, dict) else status
    failed = (
        True if "error.type" in attributes else _FAILED.get(str(code).rpartition("_")[2].upper())
    )
    raised = str(_either(attributes, "exception.type", "error.type") or "").rpartition(".")[2]
    said = attributes.get("exception.message")
    described = (
        _either(status, "description", "message", "status_message")
        if isinstance(status, dict)
        else None
    )
    return Span(
        trace_id=trace_id(saved),
        id=_hex(_either(saved.get("context") or saved, "span_id", "spanId")),
        parent_id=_hex(_either(saved, "parent_id", "parentSpanId", "parent_span_id")),
        name=saved.get("name", ""),
        end=_nanoseconds(_either(saved, "end_time", "endTimeUnixNano", "end_time_unix_nano")),
        attributes=attributes,
        failed=failed,
        error=f"{raised}: {said}".lstrip(": ") if said else described or raised,
    )


def nested(attributes: Json, prefix: str) -> Any:
    """The data that was flattened into keys such as `<prefix>.0.message.role`."""
    tree: Json = {}
    for key, value in attributes.items():
        if key.startswith(prefix + "."):
            *path, leaf = key[len(prefix) + 1 :].split(".", MAX_DEPTH)
            node = tree
            for name in path:
                node = node.setdefault(name, {})
            node[leaf] = value
    return _with_lists(tree) or None


def _with_lists(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if node and all(key.isdecimal() for key in node):
        return [_with_lists(node[key]) for key in sorted(node, key=int)]
    return {key: _with_lists(value) for key, value in node.items()}


def _either(holder: Json, *keys: str) -> Any:
    return next((holder[key] for key in keys if holder.get(key) is not None), None)


def _hex(identifier: Any) -> str:
    return str(identifier or "").removeprefix("0x")


def _nanoseconds(moment: Any) -> int:
    if isinstance(moment, str) and not moment.isdigit():
        return round(datetime.fromisoformat(moment).timestamp() * 1e6) * 1000
    return int(moment or 0)


def _attributes(saved: Any) -> Json:
    if isinstance(saved, list):
        return {entry["key"]: _otlp_value(entry.get("value") or {}) for entry in saved}
    return dict(saved or {})


def _otlp_value(tagged: Json) -> Any:
    for tag, value in tagged.items():
        if tag.startswith("array"):
            return [_otlp_value(item) for item in value.get("values", ())]
        if tag.startswith("kvlist"):
            return _attributes(value.get("values", []))
        return int(value) if tag.startswith("int") else value
    return None
