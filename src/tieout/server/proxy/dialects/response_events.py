"""The event stream of OpenAI's Responses, to a response and back."""

from collections.abc import Iterator

from tieout.formats.parts import Json
from tieout.server.proxy.dialects.base import StreamFailed
from tieout.server.proxy.wire import DONE, Event, event_of, read_object

_ENDINGS = ("response.completed", "response.incomplete", "response.failed")
# By the type of an item or a part: the field that is streamed, and the name of its events.
_STREAMED = {
    "output_text": ("text", "output_text"),
    "refusal": ("refusal", "refusal"),
    "function_call": ("arguments", "function_call_arguments"),
    "custom_tool_call": ("input", "custom_tool_call_input"),
}


def assemble(events: list[Event]) -> Json:
    opening: list[Event] = []  # without which the SDK's helper would not report the error
    items: list[Json] = []
    for event in events:
        data = {} if event.data.startswith(DONE) else read_object(event.data)
        kind = data.get("type")
        if kind == "response.created":
            opening.append(event)
        elif kind == "response.output_item.done":
            items.append(data["item"])
        elif kind == "response.failed":
            failed = {**data, "response": {**data["response"], "output": []}}
            raise StreamFailed(*opening, event_of(failed))
        elif kind == "error" or data.get("error"):
            raise StreamFailed(*opening, event)
        elif kind in _ENDINGS:
            return {**data["response"], "output": data["response"].get("output") or items}
    raise ValueError("the stream ended before the answer did")


def disassemble(response: Json) -> Iterator[Event]:
    if "output" not in response:
        yield event_of(response)
        return
    for number, (name, fields) in enumerate(_events(response)):
        yield event_of({"type": f"response.{name}", "sequence_number": number, **fields})


def _events(response: Json) -> Iterator[tuple[str, Json]]:
    opening: Json = {**response, "status": "in_progress", "output": [], "usage": None}
    yield "created", {"response": opening}
    yield "in_progress", {"response": opening}
    for index, item in enumerate(response["output"]):
        place = {"item_id": item.get("id"), "output_index": index}
        is_message = item["type"] == "message"
        started = {**item, "content": [], "status": "in_progress"} if is_message else _empty(item)
        yield "output_item.added", {"output_index": index, "item": started}
        yield from _filling(item, place)
        for position, part in enumerate(item["content"] if is_message else ()):
            within = {**place, "content_index": position}
            yield "content_part.added", {**within, "part": _empty(part)}
            yield from _filling(part, within)
            yield "content_part.done", {**within, "part": part}
        yield "output_item.done", {"output_index": index, "item": item}
    yield response.get("status") or "completed", {"response": response}


def _empty(holder: Json) -> Json:
    return {**holder, _STREAMED[holder["type"]][0]: ""} if holder["type"] in _STREAMED else holder


def _filling(holder: Json, place: Json) -> Iterator[tuple[str, Json]]:
    if holder["type"] in _STREAMED:
        key, name = _STREAMED[holder["type"]]
        fields = {**place, "logprobs": []} if key == "text" else place
        named = {"name": holder["name"]} if "name" in holder else {}
        yield f"{name}.delta", {**fields, "delta": holder[key]}
        yield f"{name}.done", {**fields, **named, key: holder[key]}
