"""OpenAI's Chat Completions."""

import time
from collections.abc import Iterator
from typing import Any

from tieout.formats.conversation import TOOL_ROLES
from tieout.formats.parts import Json
from tieout.models.chat import without_reasoning
from tieout.server.proxy.dialects.base import (
    Choice,
    Dialect,
    Edit,
    Passage,
    StreamFailed,
    form_of,
    moved_citation,
    own_id,
)
from tieout.server.proxy.errors import unsupported
from tieout.server.proxy.history import History
from tieout.server.proxy.upstream import Channel
from tieout.server.proxy.wire import DONE, Event, event_of, read_object

_MAX_CHOICES = 128
_CALLS = ("tool_calls", "function_call")
# The starts of the fields in which a message can repeat its text, whoever the provider is.
_ECHOES = (*_CALLS, "reasoning", "thinking", "annotations", "audio")
_TOKENS = ("logprobs", "token_ids")
_SAID_ONCE = ("role", "id", "type", "name", "finish_reason")


class Chat(Dialect):
    async def prepare(self, channel: Channel, history: History) -> None:
        if "audio" in (self.request.get("modalities") or ()):
            raise unsupported("modalities", "speech cannot be corrected; ask for text")
        if self.request.get("data_sources"):
            raise unsupported("data_sources", "the passages that it retrieves stay upstream")
        self.form = form_of(self.request.get("response_format"))

    def conversation(self) -> list[Json]:
        return [*self.request["messages"]]

    def passages(self) -> Iterator[Passage]:
        for message in self.request["messages"]:
            if message["role"] == "user":
                yield Passage("user", message, "content")
            elif message["role"] in TOOL_ROLES:
                call_id, name = message.get("tool_call_id") or "", message.get("name") or ""
                yield Passage("tool", message, "content", call_id, name)

    def choices(self, reply: Json) -> list[Choice]:
        if reply.get("error") and not reply.get("choices"):
            return []
        return [_read(choice) for choice in reply["choices"]]

    def repair_request(self, choice: Choice, messages: list[Json]) -> Json:
        request = {**self.request, "messages": [*self.request["messages"], *messages]}
        request.pop("n", None)
        for offer, setting in (("tools", "tool_choice"), ("functions", "function_call")):
            if request.get(offer):
                request[setting] = "none"
        return request

    def empty_reply(self) -> Json:
        count = max(1, min(self.request.get("n") or 1, _MAX_CHOICES))
        wants_usage = (self.request.get("stream_options") or {}).get("include_usage")
        usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
        return {
            "id": own_id("chatcmpl-"),
            "object": "chat.completion",
            "created": int(time.time()),
            "model": self.request.get("model", ""),
            "choices": [{"index": n, "message": {"role": "assistant"}} for n in range(count)],
            "usage": usage if wants_usage or not self.is_streamed else None,
        }

    def rewrite(self, reply: Json, position: int, edit: Edit) -> None:
        choice = reply["choices"][position]
        message = choice["message"]
        choice.update({key: None for key in _TOKENS if key in choice})
        old = message.get("content")
        refuses = edit.refuses or (edit.amends and message.get("refusal") and not old)
        if not edit.amends:
            choice["finish_reason"] = "stop"
            message = choice["message"] = {
                key: value for key, value in message.items() if not key.startswith(_ECHOES)
            }
        elif message.get("annotations") and isinstance(old, str):
            message["annotations"] = list(_moved(message["annotations"], old, edit.text))
        text = edit.text or None
        message["content"], message["refusal"] = (None, text) if refuses else (text, None)

    def assemble(self, events: list[Event]) -> Json:
        reply: Json = {}
        choices: dict[int, Json] = {}
        for event in events:
            if event.data.startswith(DONE):
                continue
            chunk = read_object(event.data)
            if chunk.get("error"):
                raise StreamFailed(event._replace(data=event_of({"error": chunk["error"]}).data))
            for choice in chunk.pop("choices", None) or ():
                _merge(choices.setdefault(choice.get("index", 0), {}), choice)
            reply.update({key: value for key, value in chunk.items() if value})
        is_ended = bool(events) and events[-1].data.startswith(DONE)
        if not choices or not (is_ended or all(c.get("finish_reason") for c in choices.values())):
            raise ValueError("the stream ended before the answer did")
        for index, choice in choices.items():
            choice.update(index=index, message=choice.pop("delta", None) or {})
        reply["choices"] = [choices[index] for index in sorted(choices)]
        return {**reply, "object": "chat.completion"}

    def disassemble(self, reply: Json) -> Iterator[Event]:
        head = {key: value for key, value in reply.items() if key not in ("choices", "usage")}
        head["object"] = "chat.completion.chunk"
        for position, choice in enumerate(reply.get("choices") or ()):
            said = {k: v for k, v in choice["message"].items() if v is not None and k != "role"}
            if calls := said.get("tool_calls"):
                said["tool_calls"] = [{**call, "index": n} for n, call in enumerate(calls)]
            ending = {key: value for key, value in choice.items() if key != "message"}
            for part in (
                {"delta": {"role": "assistant"}},
                {"delta": said},
                {**ending, "delta": {}},
            ):
                piece = {"index": choice.get("index", position), "finish_reason": None, **part}
                yield event_of({**head, "choices": [piece]})
        if reply.get("usage") or not reply.get("choices"):
            yield event_of({**head, "choices": [], "usage": reply.get("usage")})
        yield Event("", DONE)


def _read(choice: Json) -> Choice:
    message, ending = choice["message"], choice.get("finish_reason")
    calls = {key: message[key] for key in _CALLS if message.get(key)}
    return Choice(
        texts=[text for key in ("content", "refusal") if (text := _text(message.get(key)))],
        calls=[{"role": "assistant", **calls}] if calls else [],
        is_cut=ending == "length",
        is_refusal=ending == "content_filter" or bool(message.get("refusal")),
    )


def _text(content: Any) -> str:
    """Some providers give a list of parts, and open models put their reasoning first."""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    return without_reasoning(content or "")


def _moved(annotations: list[Json], old: str, new: str) -> Iterator[Json]:
    for annotation in annotations if new else ():
        if "url_citation" not in annotation:
            yield annotation
        elif moved := moved_citation(annotation["url_citation"], old, new):
            yield {**annotation, "url_citation": moved}


def _merge(whole: Json, piece: Json) -> None:
    for key, value in piece.items():
        own = whole.get(key)
        if key == "tool_calls":
            _merge_calls(whole.setdefault(key, []), value or [])
        elif isinstance(value, dict):
            whole[key] = own = own or {}
            _merge(own, value)
        elif own and isinstance(value, str | list) and not (key in _SAID_ONCE and value == own):
            whole[key] = own + value
        elif value is not None:
            whole[key] = value


def _merge_calls(calls: list[Json], pieces: list[Json]) -> None:
    for piece in pieces:
        key = "index" if "index" in piece else "id"  # some providers do not number their calls
        call = next((c for c in reversed(calls) if piece.get(key) in (None, c.get(key))), None)
        if call is None:
            calls.append(call := {})
        _merge(call, piece)
