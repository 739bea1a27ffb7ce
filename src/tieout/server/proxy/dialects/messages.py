"""Anthropic's Messages."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from tieout.formats.parts import Json
from tieout.server.proxy.dialects import message_events
from tieout.server.proxy.dialects.base import Choice, Dialect, Edit, Passage, form_of, own_id
from tieout.server.proxy.errors import ProxyError
from tieout.server.proxy.history import History
from tieout.server.proxy.upstream import Channel
from tieout.server.proxy.wire import MISSHAPEN, Event, Headers, header, read_object

_ERROR_TYPES = {404: "not_found_error", 413: "request_too_large", 504: "timeout_error"}
_DOCUMENTS = ("document", "search_result")
_TEXTS = ("text", "incomplete_text")
_THINKING = ("thinking", "redacted_thinking")
_CUT = ("max_tokens", "model_context_window_exceeded", "server_timeout")


class Messages(Dialect):
    _prefill = ""  # the start of the answer, where the client wrote that itself

    async def prepare(self, channel: Channel, history: History) -> None:
        request = self.request
        if request.get("thread"):
            raise _no_threads()
        asked = (request.get("output_config") or {}).get("format") or request.get("output_format")
        self.form = form_of(asked)
        self._messages = list(request["messages"])
        last = self._messages[-1] if self._messages else {}
        if last.get("role") == "assistant" and all(b["type"] == "text" for b in _blocks(last)):
            self._prefill = "".join(block["text"] for block in _blocks(self._messages.pop()))
            if self._prefill.lstrip().startswith(("{", "[")):
                self.form = "schema"

    def conversation(self) -> list[Json]:
        system = self.request.get("system")
        first = [{"role": "system", "content": system}] if system else []
        return [_readable(message) for message in (*first, *self._messages)]

    def passages(self) -> Iterator[Passage]:
        for message in self._messages:
            if message["role"] != "user":
                continue
            if isinstance(message["content"], str):
                yield Passage("user", message, "content")
                continue
            blocks = message["content"]
            yield Passage("user", {"said": [b for b in blocks if b["type"] == "text"]}, "said")
            for block in blocks:
                if block["type"] == "tool_result":
                    yield Passage("tool", block, "content", block["tool_use_id"])
                elif block["type"] in _DOCUMENTS:
                    yield Passage("document", {"given": block}, "given")

    def choices(self, reply: Json) -> list[Choice]:
        if reply.get("error") and "content" not in reply:
            return []
        blocks = [*reply["content"], *(reply.get("incomplete_content") or ())]
        runs = groupby(blocks, lambda block: block["type"] in _TEXTS)
        texts = ["".join(block["text"] for block in run) for is_text, run in runs if is_text]
        calls = [block for block in reply["content"] if block["type"] == "tool_use"]
        hosted = [block for block in reply["content"] if _is_hosted(block)]
        ending = reply.get("stop_reason")
        choice = Choice(
            texts=[self._prefill + text for text in texts[:1]] + texts[1:],
            calls=[{"role": "assistant", "content": calls}] if calls else [],
            hosted=[{"role": "assistant", "content": hosted}] if hosted else [],
            is_paused=ending in ("pause_turn", "compaction"),
            is_cut=ending in _CUT,
            is_refusal=ending == "refusal",
        )
        return [choice]

    def repair_request(self, choice: Choice, messages: list[Json]) -> Json:
        prefill = self.request["messages"][len(self._messages) :]
        added = [*choice.hosted, *messages, *prefill]
        request = {**self.request, "messages": [*self._messages, *added]}
        if request.get("tools"):
            request["tool_choice"] = {"type": "none"}
        return request

    def empty_reply(self) -> Json:
        return {
            "id": own_id("msg_"),
            "type": "message",
            "role": "assistant",
            "model": self.request.get("model", ""),
            "content": [],
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }

    def rewrite(self, reply: Json, position: int, edit: Edit) -> None:
        reply.pop("incomplete_content", None)
        blocks = reply["content"]
        block: Json = {"type": "text", "text": edit.text.removeprefix(self._prefill)}
        written = [block] if block["text"] and not edit.refuses else []
        if edit.amends:
            if cited := [citation for old in blocks for citation in old.get("citations") or ()]:
                block["citations"] = cited
            at = max((n for n, old in enumerate(blocks) if old["type"] == "text"), default=None)
            before, after = (blocks, []) if at is None else (blocks[:at], blocks[at + 1 :])
            reply["content"] = [*(b for b in before if b["type"] != "text"), *written, *after]
            return
        kept = [old for old in blocks if old["type"] not in ("text", "tool_use", *_THINKING)]
        details = {"type": "refusal", "explanation": edit.text} if edit.refuses else None
        reply.update(content=[*kept, *written], stop_sequence=None, stop_details=details)
        reply["stop_reason"] = "refusal" if edit.refuses else "end_turn"

    def assemble(self, events: list[Event]) -> Json:
        return message_events.assemble(events)

    def disassemble(self, reply: Json) -> Iterator[Event]:
        return message_events.disassemble(reply)

    @staticmethod
    def steer(headers: Headers, body: bytes) -> None:
        is_runner = b"BetaToolRunner" in header(headers, b"x-stainless-helper")
        with suppress(*MISSHAPEN):
            if is_runner and read_object(body).get("thread"):
                raise _no_threads()

    @staticmethod
    def error(error: ProxyError) -> Json:
        usual = "api_error" if error.status >= 500 else "invalid_request_error"
        kind, details = _ERROR_TYPES.get(error.status, usual), {"error_code": error.code}
        return {"type": "error", "error": {"type": kind, "message": str(error), "details": details}}


def _no_threads() -> ProxyError:
    """On this code the SDK's tool runner sends the whole conversation instead."""
    why = "a thread's history stays upstream; send the whole conversation, with no `thread`"
    return ProxyError(400, "thread_unsupported_request", why)


def _blocks(message: Json) -> list[Json]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _is_hosted(block: Json) -> bool:
    return bool(block["type"].endswith(("_tool_use", "_tool_result")))


def _readable(message: Json) -> Json:
    """Without the blocks that only list tools."""
    if isinstance(message["content"], str):
        return message
    blocks = [
        block
        for block in message["content"]
        if "tool" not in block["type"] or block["type"].endswith(("tool_use", "tool_result"))
    ]
    # Words after a result would begin a new turn, and so excuse a failure that is yet to be seen.
    blocks.sort(key=lambda block: block["type"] == "tool_result")
    return {"role": message["role"], "content": blocks}
