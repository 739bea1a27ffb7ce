"""Steps as chat messages, and the parts of a request that vendors have in common."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from tieout.errors import ModelError
from tieout.evidence.decode import to_plain
from tieout.models.protocol import ToolSpec
from tieout.run import Document, Message, Step, ToolCall, make_source_ref

Json = dict[str, Any]

UNPARSED = "unparsed_arguments"
_RETRYABLE_STATUSES = (408, 409, 429)
_ERROR_LENGTH = 300
_EXCERPT_LENGTH = 40
_REASONING = re.compile(r"\A\s*<(think|thinking)>.*?(?:</\1>\s*|\Z)", re.DOTALL)
_SECONDS = re.compile(r"\d{1,9}(?:\.\d+)?")


class ServiceError(ModelError):
    """The service answered with an error. `retry_after` is the wait that it asked for, if any."""

    def __init__(self, message: str, status: int = 500, retry_after: float | None = None) -> None:
        super().__init__(message, retryable=status in _RETRYABLE_STATUSES or status >= 500)
        self.status, self.retry_after = status, retry_after


def without_reasoning(text: str) -> str:
    """Open models write their reasoning into the text, ahead of the reply."""
    return _REASONING.sub("", text)


def fingerprint_of(place: object, options: Json) -> str:
    """A hash, since an address or an option may hold a secret."""
    return make_source_ref("model", str(place), options)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(to_plain(value), ensure_ascii=False, default=str)


def as_message(step: Message | Document) -> Json:
    if isinstance(step, Message):
        return {"role": step.role, "content": step.text}
    # As JSON, no text in a document can end it and speak as the user.
    document = {"source_ref": make_source_ref(step.name, step.content), "document": step.content}
    return {"role": "user", "content": as_text(document)}


def call_id(call: ToolCall, position: int) -> str:
    return call.id or f"call_{position}"


def chat_messages(steps: Sequence[Step], *, arguments_as_text: bool = True) -> Iterator[Json]:
    """In the form of OpenAI's chat, which the templates of open models also take."""
    for position, step in enumerate(steps):
        if not isinstance(step, ToolCall):
            yield as_message(step)
            continue
        arguments = as_text(step.arguments) if arguments_as_text else step.arguments
        function = {"name": step.name, "arguments": arguments}
        call = {"id": call_id(step, position), "type": "function", "function": function}
        yield {"role": "assistant", "content": "", "tool_calls": [call]}
        yield {"role": "tool", "tool_call_id": call["id"], "content": as_text(step.output)}


def chat_tools(tools: Sequence[ToolSpec]) -> list[Json]:
    return [
        {
            "type": "function",
            "function": {"name": t.name, "description": t.description, "parameters": t.parameters},
        }
        for t in tools
    ]


def parse_arguments(arguments: Any) -> Json:
    """Arguments as an object. Anything else is kept under a key that no tool accepts."""
    parsed = arguments or {}
    if isinstance(parsed, str):
        try:
            parsed = json.loads(parsed.strip() or "{}")
        except (ValueError, RecursionError):
            parsed = None
    return dict(parsed) if isinstance(parsed, Mapping) else {UNPARSED: arguments}


@contextmanager
def model_errors(name: str) -> Iterator[None]:
    """Whatever an SDK raises, and any reply of the wrong shape, as one kind of error."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:_ERROR_LENGTH]
        message = f"{name}: {type(error).__name__}: {cause}"
        if isinstance(status := getattr(error, "status_code", None), int):
            # OpenAI gives an empty account the status of a rate limit, which waiting would cure.
            is_unpaid = getattr(error, "code", None) == "insufficient_quota"
            raise ServiceError(
                message, 402 if is_unpaid else status, _retry_after(error)
            ) from error
        retryable = any(base.__name__ == "APIConnectionError" for base in type(error).__mro__)
        raise ModelError(message, retryable=retryable) from error


def from_the_api(reply: Any, name: str) -> Any:
    """An SDK hands back as text what is not JSON, such as the sign-in page of a gateway."""
    if isinstance(reply, str):
        begins = " ".join(reply.split())[:_EXCERPT_LENGTH]
        raise ModelError(f"{name}: the server sent {begins!r}, and no reply; check the base URL")
    return reply


def _retry_after(error: Exception) -> float | None:
    headers = getattr(getattr(error, "response", None), "headers", None) or {}
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if _SECONDS.fullmatch(asked := str(headers.get(header, ""))):
            return float(asked) * unit
    return None
