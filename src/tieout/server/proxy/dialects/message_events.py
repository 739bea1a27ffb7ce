"""The event stream of Anthropic's Messages, to a message and back."""

import json
from collections.abc import Iterator

from tieout.formats.parts import Json
from tieout.server.proxy.dialects.base import StreamFailed
from tieout.server.proxy.wire import Event, event_of, read_object

_ENDING = ("stop_reason", "stop_sequence", "stop_details")
_PARTIAL = "partial_json"


def assemble(events: list[Event]) -> Json:
    message: Json = {}
    blocks: list[Json] = []
    by_index: dict[int, Json] = {}
    for event in events:
        data = read_object(event.data)
        match data.pop("type", event.name):
            case "error":
                raise StreamFailed(event)
            case "message_start":
                message = data["message"]
                blocks += message.get("content") or ()
            case "content_block_start":
                blocks.append(block := data["content_block"])
                by_index[data["index"]] = block
            case "content_block_delta":
                _extend(by_index[data["index"]], data["delta"])
            case "content_block_stop":
                _end(by_index[data["index"]], is_incomplete=bool(data.get("incomplete")))
            case "message_delta":
                counts = {k: v for k, v in (data.pop("usage", None) or {}).items() if v is not None}
                message["usage"] = {**(message.get("usage") or {}), **counts}
                message.update(data.pop("delta"), **data)
    if not message.get("stop_reason"):
        raise ValueError("the stream ended before the answer did")
    message["content"] = [block for block in blocks if not _is_incomplete(block)]
    if incomplete := list(filter(_is_incomplete, blocks)):
        message["incomplete_content"] = incomplete
    return message


def disassemble(message: Json) -> Iterator[Event]:
    if "content" not in message:
        yield event_of({**message, "type": "error"})
        return
    opening = {**message, "content": [], **dict.fromkeys(_ENDING)}
    usage = message.get("usage") or {}
    opening["usage"] = {**usage, "output_tokens": 0}
    yield event_of({"type": "message_start", "message": opening})
    for index, block in enumerate(message["content"]):
        start, deltas = _in_pieces(block)
        yield event_of({"type": "content_block_start", "index": index, "content_block": start})
        for delta in deltas:
            yield event_of({"type": "content_block_delta", "index": index, "delta": delta})
        yield event_of({"type": "content_block_stop", "index": index})
    ending = {key: message.get(key) for key in _ENDING}
    yield event_of({"type": "message_delta", "delta": ending, "usage": usage})
    yield event_of({"type": "message_stop"})


def _extend(block: Json, delta: Json) -> None:
    kind = delta.pop("type")
    if kind == "citations_delta":
        block["citations"] = [*(block.get("citations") or ()), delta["citation"]]
    elif kind in ("text_delta", "thinking_delta", "input_json_delta"):
        block.update(
            {key: (block.get(key) or "") + v for key, v in delta.items() if type(v) is str}
        )
    else:
        block.update(delta)


def _end(block: Json, *, is_incomplete: bool) -> None:
    try:
        if written := block.pop(_PARTIAL, ""):
            block["input"] = json.loads(written)
    except ValueError:  # the limit on tokens fell inside it
        is_incomplete = True
    if is_incomplete:
        block["type"] = f"incomplete_{block['type']}"


def _is_incomplete(block: Json) -> bool:
    return bool(block["type"].startswith("incomplete_"))


def _in_pieces(block: Json) -> tuple[Json, list[Json]]:
    """A block's start, and the deltas that the SDKs' helpers expect to follow it."""
    kind = block["type"]
    if kind == "text":
        cited = [{"type": "citations_delta", "citation": c} for c in block.get("citations") or ()]
        start = {key: value for key, value in block.items() if key != "citations"}
        return {**start, "text": ""}, [*cited, {"type": "text_delta", "text": block["text"]}]
    if kind == "thinking":
        keys = ("thinking", "signature")
        deltas = [{"type": f"{key}_delta", key: block.get(key, "")} for key in keys]
        return {**block, **dict.fromkeys(keys, "")}, deltas
    if kind.endswith("tool_use"):
        delta = {"type": "input_json_delta", _PARTIAL: json.dumps(block["input"])}
        return {**block, "input": {}}, [delta]
    return block, []
