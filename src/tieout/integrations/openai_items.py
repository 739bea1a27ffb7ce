"""The items and the stream events of the OpenAI Agents SDK, on their way to and from a model."""

from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import replace
from time import time
from typing import Any

from agents import ModelResponse, Usage
from agents.exceptions import ModelBehaviorError
from agents.models.fake_id import FAKE_RESPONSES_ID
from openai.types import responses
from openai.types.responses import Response, ResponseOutputMessage, ResponseOutputText

from tieout import models
from tieout.integrations.exchange import Draft, Ruling, View

# The calls that a provider runs within its reply. Any other goes back to the runner.
_HOSTED = (
    "code_interpreter_call",
    "file_search_call",
    "image_generation_call",
    "mcp_call",
    "tool_search_call",
    "web_search_call",
)
_TOKEN_FIELDS = (
    "input_tokens",
    "input_tokens_details",
    "output_tokens",
    "output_tokens_details",
    "total_tokens",
)


def listed(given: str | Sequence[Any]) -> list[Any]:
    return [{"role": "user", "content": given}] if isinstance(given, str) else list(given)


def as_seen(items: Sequence[Any], view: View) -> list[Any]:
    def screened(item: Any) -> Any:
        if item.get("role") == "user":
            parts = item["content"]
            text = parts if isinstance(parts, str) else "\n".join(p.get("text", "") for p in parts)
            return {**item, "content": shown} if (shown := view.user_text(text)) else item
        is_result = item.get("type") == "function_call_output"
        shown = view.result_text(item["call_id"]) if is_result else None
        return {**item, "output": shown} if shown else item

    return [*map(screened, items), *({"role": m.role, "content": m.text} for m in view.aside)]


def draft(reply: ModelResponse) -> Draft:
    messages = [item for item in reply.output if isinstance(item, ResponseOutputMessage)]
    parts = [part for message in messages for part in message.content]
    text = "\n\n".join(
        "".join(part.text for part in message.content if part.type == "output_text")
        for message in messages
    )
    answered = {getattr(item, "call_id", "") for item in reply.output if "_output" in item.type}
    goes_on = any(
        item.type == "mcp_approval_request"
        or (
            item.type.endswith("_call")
            and item.type not in _HOSTED
            and getattr(item, "call_id", None) not in answered
        )
        for item in reply.output
    )
    is_cut = any(m.status == "incomplete" for m in messages) or any(
        part.type == "refusal" for part in parts
    )
    usage = models.Usage(reply.usage.input_tokens, reply.usage.output_tokens)
    return Draft(text, goes_on, usage, reply.to_input_items(), is_cut)


def response(ruling: Ruling[ModelResponse]) -> ModelResponse:
    if ruling.kept and len(ruling.replies) == 1:
        return ruling.replies[0]
    usage = Usage()
    for reply in ruling.replies:
        usage.add(reply.usage)
    if ruling.answer and not ruling.kept:
        text = ResponseOutputText(type="output_text", text=ruling.text, annotations=[])
        message = ResponseOutputMessage(
            id=FAKE_RESPONSES_ID,
            type="message",
            role="assistant",
            status="completed",
            content=[text],
        )
        return ModelResponse([message], usage, response_id=None)
    last = ruling.replies[-1]
    output = [item for item in last.output if ruling.kept or item.type != "message"]
    return replace(last, output=output, usage=usage)


class HeldStream:
    """Reads a model's stream to its end, and later gives it, or one for the reply in its place."""

    def __init__(self) -> None:
        self._events: list[Any] = []
        self._reply: ModelResponse | None = None

    async def read(self, stream: AsyncIterator[Any]) -> ModelResponse:
        self._events = [event async for event in stream]
        last = next((e.response for e in self._events if e.type == "response.completed"), None)
        if last is None:
            ending = self._events[-1].type if self._events else "no event"
            raise ModelBehaviorError(
                f"The model's stream did not complete; it ended with {ending}."
            )
        done = [event.item for event in self._events if event.type == "response.output_item.done"]
        self._reply = ModelResponse(last.output or done, _usage(last), last.id)
        return self._reply

    def release(self, reply: ModelResponse) -> Iterator[Any]:
        if reply is self._reply:
            return iter(self._events)
        numbered = enumerate(_events(reply))
        return (kind.model_construct(**fields, sequence_number=n) for n, (kind, fields) in numbered)


def _usage(last: Response) -> Usage:
    spent = {name: value for name, value in last.usage or () if name in _TOKEN_FIELDS}
    return Usage(requests=1, **spent)


def _events(reply: ModelResponse) -> Iterator[tuple[Any, dict[str, Any]]]:
    spent = {name: getattr(reply.usage, name) for name in _TOKEN_FIELDS}
    whole = Response.model_construct(
        id=reply.response_id or FAKE_RESPONSES_ID,
        object="response",
        created_at=time(),
        model="",
        status="completed",
        output=reply.output,
        usage=responses.ResponseUsage.model_construct(**spent),
        parallel_tool_calls=True,
        tool_choice="auto",
        tools=[],
    )
    begun = whole.model_copy(update={"status": "in_progress", "output": [], "usage": None})
    yield responses.ResponseCreatedEvent, {"type": "response.created", "response": begun}
    for index, item in enumerate(reply.output):
        is_message = isinstance(item, ResponseOutputMessage)
        empty = item.model_copy(update={"content": []}) if is_message else item
        place = {"output_index": index}
        added = {"type": "response.output_item.added", "item": empty}
        yield responses.ResponseOutputItemAddedEvent, added | place
        if isinstance(item, ResponseOutputMessage):
            yield from _text_events(item, index)
        done = {"type": "response.output_item.done", "item": item}
        yield responses.ResponseOutputItemDoneEvent, done | place
    yield responses.ResponseCompletedEvent, {"type": "response.completed", "response": whole}


def _text_events(
    message: ResponseOutputMessage, index: int
) -> Iterator[tuple[Any, dict[str, Any]]]:
    for position, part in enumerate(message.content):
        if part.type != "output_text":
            continue
        empty = part.model_copy(update={"text": "", "annotations": []})
        place = {"item_id": message.id, "output_index": index, "content_index": position}
        events: list[tuple[Any, str, dict[str, Any]]] = [
            (responses.ResponseContentPartAddedEvent, "content_part.added", {"part": empty}),
            (responses.ResponseTextDeltaEvent, "output_text.delta", {"delta": part.text}),
            (responses.ResponseTextDoneEvent, "output_text.done", {"text": part.text}),
            (responses.ResponseContentPartDoneEvent, "content_part.done", {"part": part}),
        ]
        for kind, name, fields in events:
            logprobs: dict[str, Any] = {"logprobs": []} if "output_text" in name else {}
            yield kind, {"type": f"response.{name}", **place, **fields, **logprobs}
