"""Anthropic's Messages API."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tieout.extras import import_extra
from tieout.models.chat import (
    Json,
    as_message,
    as_text,
    call_id,
    from_the_api,
    model_errors,
    parse_arguments,
)
from tieout.models.hosted import HostedModel
from tieout.models.protocol import Finish, Reply, ToolSpec, Usage
from tieout.run import Message, Step, ToolCall

_MAX_TOKENS = 4096  # the API wants a limit in every request
_FINISHES: dict[str, Finish] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "pause_turn": "length",
    "refusal": "refused",
    "schema_enforcement_failed": "refused",
}


class AnthropicModel(HostedModel):
    """`client` is your own `anthropic.Anthropic`; `options` go into every request."""

    def __init__(self, model: str, *, client: Any = None, **options: Any) -> None:
        self.name = f"anthropic:{model}"
        self._options = {"model": model, "max_tokens": _MAX_TOKENS, **options}
        if client is None:
            anthropic = import_extra("anthropic", "anthropic")
            with model_errors(self.name):
                client = anthropic.Anthropic()
        self._client = client

    def complete(
        self,
        messages: Sequence[Step],
        *,
        tools: Sequence[ToolSpec] = (),
        schema: Mapping[str, Any] | None = None,
        max_tokens: int | None = None,
    ) -> Reply:
        request = {**self._options, "messages": list(_messages(messages))}
        if system := [m.text for m in messages if isinstance(m, Message) and m.role == "system"]:
            request["system"] = "\n\n".join(system)
        if tools:
            request["tools"] = [
                {"name": t.name, "description": t.description, "input_schema": t.parameters}
                for t in tools
            ]
        if schema is not None:
            form = {"type": "json_schema", "schema": schema}
            request["output_config"] = {**request.get("output_config", {}), "format": form}
        if max_tokens is not None:
            request["max_tokens"] = max_tokens
        with model_errors(self.name):
            return _read(from_the_api(self._client.messages.create(**request), self.name))


def _messages(steps: Sequence[Step]) -> Iterator[Json]:
    for position, step in enumerate(steps):
        if isinstance(step, ToolCall):
            used, arguments = call_id(step, position), json.loads(as_text(step.arguments))
            use = {"type": "tool_use", "id": used, "name": step.name, "input": arguments}
            result = {"type": "tool_result", "tool_use_id": used, "content": as_text(step.output)}
            failed = bool(step.is_error or (step.outcome and step.outcome.failed))
            yield {"role": "assistant", "content": [use]}
            yield {"role": "user", "content": [{**result, "is_error": failed}]}
        elif (message := as_message(step))["role"] != "system" and message["content"].strip():
            yield message


def _read(message: Any) -> Reply:
    usage = message.usage
    cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
    return Reply(
        text="".join(block.text for block in message.content if block.type == "text"),
        calls=tuple(
            ToolCall(id=block.id, name=block.name, arguments=parse_arguments(block.input))
            for block in message.content
            if block.type == "tool_use"
        ),
        usage=Usage(usage.input_tokens + cached, usage.output_tokens),
        finish=_FINISHES.get(message.stop_reason, "stop"),
    )
