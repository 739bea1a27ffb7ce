"""OpenAI's Responses."""

import time
from collections.abc import Iterator

from tieout.formats import openai_responses
from tieout.formats.parts import Json
from tieout.guard import Answer
from tieout.server.proxy.dialects import response_events
from tieout.server.proxy.dialects.base import (
    Choice,
    Dialect,
    Edit,
    Passage,
    form_of,
    moved_citation,
    own_id,
)
from tieout.server.proxy.errors import unsupported
from tieout.server.proxy.history import OWN_RESPONSE, History, Past
from tieout.server.proxy.upstream import Channel
from tieout.server.proxy.wire import Event, to_json

_UNGUARDABLE = {
    "background": "the answer would be fetched later, past the check",
    "conversation": "the upstream would add unchecked drafts to it; use previous_response_id",
    "prompt": "a stored prompt is evidence that stays upstream; send it as instructions",
}
_ECHOED = ("instructions", "metadata", "previous_response_id", "text")
_OWN_MESSAGE = "msg_tieout_"


class Responses(Dialect):
    _is_replaced = False  # so that the upstream holds something other than what the client got

    async def prepare(self, channel: Channel, history: History) -> None:
        request = self.request
        for name, why in _UNGUARDABLE.items():
            if request.get(name):
                raise unsupported(name, why)
        items = self._items()
        if any(item.get("type") == "item_reference" or item.keys() == {"id"} for item in items):
            raise unsupported("input", "an item_reference stays upstream; send the item itself")
        self.form = form_of((request.get("text") or {}).get("format"))
        self._history, self._parent = history, request.get("previous_response_id")
        self._given = to_json(items)  # as it is before the screen cuts anything
        self._echoed = {key: request.get(key) for key in _ECHOED}
        self._past = Past()
        if self._parent:
            instructed = bool(request.get("instructions"))
            self._past = await history.recover(self._parent, channel, has_instructions=instructed)
        if self._past.unsent or any(map(_is_own, items)):
            request["input"] = [_for_upstream(item) for item in (*self._past.unsent, *items)]
            request.pop("previous_response_id", None)
            if self._past.held_under:
                request["previous_response_id"] = self._past.held_under
            self.is_changed = True

    def conversation(self) -> list[Json]:
        system = self.request.get("instructions")
        first = [{"role": "system", "content": system}] if isinstance(system, str) else []
        return [*first, *filter(_is_readable, (*self._past.held, *self._items()))]

    def passages(self) -> Iterator[Passage]:
        if isinstance(self.request.get("input"), str):
            yield Passage("user", self.request, "input")
            return
        for item in self._items():
            if item.get("role") == "user":
                yield Passage("user", item, "content")
            elif str(item.get("type")).endswith("_call_output"):
                yield Passage("tool", item, "output", item.get("call_id") or "")

    def choices(self, reply: Json) -> list[Choice]:
        if reply.get("error") and not reply.get("output"):
            return []
        if reply.get("status") in ("queued", "in_progress"):
            raise ValueError("it is not finished")
        output = reply["output"]
        messages = [item["content"] for item in output if item["type"] == "message"]
        calls = _for_client(output)
        reason = (reply.get("incomplete_details") or {}).get("reason")
        has_refusal = any(part["type"] == "refusal" for parts in messages for part in parts)
        choice = Choice(
            texts=[_text_of(parts) for parts in messages],
            calls=calls,
            hosted=[item for item in output if _is_tool_use(item) and item not in calls],
            is_cut=reply.get("status") in ("incomplete", "failed"),
            is_refusal=has_refusal or reason == "content_filter",
        )
        if choice.hosted:  # the API takes such an item back only after the reasoning that led to it
            last = output.index(choice.hosted[-1])
            is_stored = self.request.get("store") is not False
            choice.hosted = [
                item
                for item in output[: last + 1]
                if item in choice.hosted
                or (item["type"] == "reasoning" and (is_stored or item.get("encrypted_content")))
            ]
        return [choice]

    def repair_request(self, choice: Choice, messages: list[Json]) -> Json:
        request = {**self.request, "input": [*self._items(), *choice.hosted, *messages]}
        if request.get("tools"):
            request["tool_choice"] = "none"
        return request

    def empty_reply(self) -> Json:
        request = self.request
        return {
            "id": "",
            "object": "response",
            "created_at": int(time.time()),
            "model": request.get("model", ""),
            "output": [],
            "parallel_tool_calls": request.get("parallel_tool_calls", True),
            "tool_choice": request.get("tool_choice") or "auto",
            "tools": request.get("tools") or [],
            "usage": {
                "input_tokens": 0,
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens": 0,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": 0,
            },
            **self._echoed,
        }

    def rewrite(self, reply: Json, position: int, edit: Edit) -> None:
        reply.pop("output_text", None)
        output = reply["output"]
        if edit.amends:
            last = next(item for item in reversed(output) if item["type"] == "message")
            reply["output"] = [
                _amended(item, edit.text) if item is last else item
                for item in output
                if item["type"] != "message" or (item is last and edit.text)
            ]
            return
        self._is_replaced = True
        hosted = [item for item in output if _is_tool_use(item) and item not in _for_client(output)]
        message = {
            "id": own_id("msg_"),
            "type": "message",
            "role": "assistant",
            "status": "completed",
        }
        reply["output"] = [*hosted, {**message, "content": [_part(edit.text, edit.refuses)]}]
        reply.update(status="completed", incomplete_details=None, error=None)

    def assemble(self, events: list[Event]) -> Json:
        return response_events.assemble(events)

    def disassemble(self, reply: Json) -> Iterator[Event]:
        return response_events.disassemble(reply)

    def remember(self, reply: Json, answer: Answer | None) -> None:
        is_stored = self.request.get("store") is not False
        if self._is_replaced and (is_stored or not reply["id"]):
            # The upstream's own id would lead to the text that was replaced.
            run_id = answer.run_id if answer and is_stored else None
            reply["id"] = OWN_RESPONSE + run_id if run_id else own_id("resp_")
        if is_stored and reply.get("id") and reply.get("output"):
            self._history.add(reply["id"], self._parent, self._given, reply["output"])

    def _items(self) -> list[Json]:
        given = self.request.get("input") or []
        return [{"role": "user", "content": given}] if isinstance(given, str) else given


def _is_tool_use(item: Json) -> bool:
    kind: str = item["type"]
    return kind.endswith(("_call", "_call_output", "_approval_request"))


def _for_client(output: list[Json]) -> list[Json]:
    """The calls that the provider has not run itself."""
    answered = {item.get("call_id") for item in output if item["type"].endswith("_output")}
    return [
        item
        for item in filter(_is_tool_use, output)
        if item["type"] == "mcp_approval_request"
        or (item.get("call_id") and item["call_id"] not in answered)
    ]


def _is_readable(item: Json) -> bool:
    """False for an item of a kind that is new here, unless it may be a result that failed."""
    kind = item.get("type") or "message"
    return kind == "message" or kind.endswith("_output") or openai_responses.recognises(item)


def _is_own(item: Json) -> bool:
    return str(item.get("id")).startswith(_OWN_MESSAGE)


def _for_upstream(item: Json) -> Json:
    """The upstream does not know the id of a message that the proxy wrote."""
    if not _is_own(item):
        return item
    return {"role": "assistant", "content": _text_of(item["content"])}


def _text_of(parts: list[Json]) -> str:
    return "".join(part.get("text") or part.get("refusal") or "" for part in parts)


def _part(text: str, refuses: bool) -> Json:
    if refuses:
        return {"type": "refusal", "refusal": text}
    return {"type": "output_text", "text": text, "annotations": []}


def _amended(message: Json, text: str) -> Json:
    parts = message["content"]
    part = _part(text, bool(parts) and all(old["type"] == "refusal" for old in parts))
    for old in parts:
        moved = (moved_citation(a, old["text"], text) for a in old.get("annotations") or ())
        part.get("annotations", []).extend(filter(None, moved))
    return {**message, "content": [part]}
