"""A capability for an agent of Pydantic AI."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Container, Sequence
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import add
from typing import Any, NoReturn, Self, cast

from tieout.extras import import_extra

import_extra("pydantic_ai", "pydantic-ai")
# ruff: noqa: E402

from pydantic_ai import FunctionToolset, RunContext, ToolDefinition, exceptions
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    RetryFeedbackPart,
    RetryPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturn,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import (
    CompletedStreamedResponse,
    Model,
    ModelRequestParameters,
    StreamedResponse,
)
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings
from pydantic_ai.usage import RequestUsage

from tieout.guard import Answer, Guard
from tieout.guard.steps import adrive
from tieout.integrations.answers import answer_in, stamped
from tieout.integrations.calls import Call
from tieout.integrations.exchange import Draft, Exchange, Ruling, View
from tieout.integrations.guarded_run import GuardedRun
from tieout.integrations.held_history import refuse_held_history
from tieout.integrations.hosted import Host, Use
from tieout.models import Usage

__all__ = ["GuardCapability", "answer_of"]

_HOST = Host(
    signals=(
        exceptions.ApprovalRequired,
        exceptions.CallDeferred,
        exceptions.ModelRetry,
        exceptions.RunCancelled,
        exceptions.SkipToolExecution,
        exceptions.ToolRetriesExceeded,
        exceptions.ToolRetryError,
        exceptions.UsageLimitExceeded,
    ),
    contexts=(RunContext,),
)


@dataclass
class GuardCapability(AbstractCapability[Any]):
    """Give it to the agent, or to one run."""

    guard: Guard
    _run: GuardedRun = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        self._run = GuardedRun(self.guard, _HOST)

    @classmethod
    def get_serialization_name(cls) -> None:
        """No spec can hold a guard."""

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        own = copy(self)
        own._run = GuardedRun(self.guard, _HOST)
        return own

    def get_wrapper_model(self, model: Model) -> Model:
        return _GuardedModel(model, self._run)

    async def on_run_error(self, ctx: RunContext[Any], *, error: BaseException) -> NoReturn:
        if isinstance(error, Exception):
            await adrive(self._run.abandon())
        raise error

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: Callable[[dict[str, Any]], Awaitable[Any]],
    ) -> Any:
        async def run() -> Any:
            return await handler(args)

        use = Use(call.tool_name, call.args_as_dict(), call.tool_call_id, _function(ctx, call))
        ending = await adrive(self._run.call(Call(use, run, _value), _evidence(ctx.messages)))
        if ending.text is None:
            return ending.native
        if ending.failed:
            raise exceptions.ToolFailed(ending.text)
        if isinstance(ending.native, ToolReturn):
            return replace(ending.native, return_value=ending.text)
        return ending.text


def answer_of(result: Any) -> Answer | None:
    """The answer behind the result of a run, streamed or not. None if the run has paused."""
    replies = [message for message in result.all_messages() if isinstance(message, ModelResponse)]
    return answer_in(replies[-1].metadata) if replies else None


class _GuardedModel(WrapperModel):
    """Every hook of a capability comes after the stream, so the model itself is wrapped."""

    def __init__(self, model: Model, run: GuardedRun) -> None:
        super().__init__(model)
        self._run = run
        self._feedback: set[str] = set()

    def prepare_messages(
        self,
        messages: list[ModelMessage],
        model_request_parameters: ModelRequestParameters | None = None,
    ) -> list[ModelMessage]:
        """A validator's feedback now becomes a user's message, and must not be read as one."""
        parts = (part for message in messages for part in message.parts)
        self._feedback |= {p.model_response() for p in parts if isinstance(p, RetryFeedbackPart)}
        return super().prepare_messages(messages, model_request_parameters)

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        async def ask(view: View) -> ModelResponse:
            seen = _as_seen(messages, view)
            return await self.wrapped.request(seen, model_settings, model_request_parameters)

        self._check_settings(model_settings)
        return await self._guarded(messages, model_request_parameters, ask, is_streamed=False)

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncGenerator[StreamedResponse]:
        parameters = model_request_parameters

        async def ask(view: View) -> ModelResponse:
            seen = _as_seen(messages, view)
            opened = self.wrapped.request_stream(seen, model_settings, parameters, run_context)
            async with opened as stream:
                async for _ in stream:
                    pass
            return stream.get()

        self._check_settings(model_settings)
        response = await self._guarded(messages, parameters, ask, is_streamed=True)
        yield CompletedStreamedResponse(
            response, model_request_parameters=parameters, replay_events=True
        )

    def _check_settings(self, settings: ModelSettings | None) -> None:
        refuse_held_history({**(self.settings or {}), **(settings or {})}, "message_history")

    async def _guarded(
        self,
        messages: list[ModelMessage],
        parameters: ModelRequestParameters,
        ask: Callable[[View], Awaitable[ModelResponse]],
        *,
        is_streamed: bool,
    ) -> ModelResponse:
        outputs = [tool.name for tool in parameters.output_tools]
        structured = not parameters.allow_text_output or parameters.output_object is not None
        exchange = Exchange(ask, partial(_draft, parameters), structured=structured)
        evidence = _evidence(messages, outputs, self._feedback)
        ruling = await adrive(self._run.request(evidence, exchange))
        response = _response(ruling, outputs, is_streamed)
        return replace(response, model_name=response.model_name or self.model_name)


def _function(ctx: RunContext[Any], call: ToolCallPart) -> Callable[..., Any] | None:
    known = ctx.tool_manager.tools if ctx.tool_manager else None
    toolset = getattr((known or {}).get(call.tool_name), "toolset", None)
    tool = toolset.tools.get(call.tool_name) if isinstance(toolset, FunctionToolset) else None
    return tool.function if tool else None


def _value(result: Any) -> Any:
    return result.return_value if isinstance(result, ToolReturn) else result


def _evidence(
    messages: Sequence[ModelMessage], outputs: Sequence[str] = (), feedback: Container[str] = ()
) -> list[ModelMessage]:
    """An output tool gives no evidence. A request to try again is a refusal, whatever it says."""

    def read(part: Any) -> Any:
        if isinstance(part, RetryPromptPart) and part.tool_name:
            text = part.model_response()
            return ToolReturnPart(part.tool_name, text, part.tool_call_id, outcome="denied")
        is_retry = isinstance(part, ToolReturnPart) and part.outcome == "retried"
        return replace(part, outcome="denied") if is_retry else part

    def is_evidence(part: Any) -> bool:
        if isinstance(part, UserPromptPart):
            return not (isinstance(part.content, str) and part.content in feedback)
        return getattr(part, "tool_name", None) not in outputs

    def parts(message: ModelMessage) -> list[Any]:
        return [read(part) for part in message.parts if is_evidence(part)]

    return [_with(message, parts(message)) for message in messages]


def _with(message: Any, parts: list[Any]) -> ModelMessage:
    return cast(ModelMessage, replace(message, parts=parts))


def _as_seen(messages: Sequence[ModelMessage], view: View) -> list[ModelMessage]:
    def screened(part: Any) -> Any:
        text = None
        if isinstance(part, UserPromptPart):
            pieces = [part.content] if isinstance(part.content, str) else part.content
            text = view.user_text("\n".join(p for p in pieces if isinstance(p, str)))
        elif isinstance(part, ToolReturnPart | RetryPromptPart):
            text = view.result_text(part.tool_call_id)
        return part if text is None else replace(part, content=text)

    seen = [_with(message, list(map(screened, message.parts))) for message in messages]
    instructions = getattr(messages[-1], "instructions", None)
    for message in view.aside:
        if message.role == "user":
            seen.append(ModelRequest.user_text_prompt(message.text, instructions=instructions))
        else:
            seen.append(ModelResponse([TextPart(message.text)]))
    return seen


def _draft(parameters: ModelRequestParameters, response: ModelResponse) -> Draft:
    outputs = [tool.name for tool in parameters.output_tools]
    calls = response.tool_calls
    usage = Usage(response.usage.input_tokens, response.usage.output_tokens)
    is_cut = response.finish_reason in ("length", "content_filter")
    if calls and all(call.tool_name in outputs for call in calls):
        return Draft(calls[0].args_as_json_str(), False, usage, [response], is_cut)
    goes_on = bool(calls) or response.state == "suspended" or not parameters.allow_text_output
    return Draft(response.text or "", goes_on, usage, [response], is_cut)


def _response(
    ruling: Ruling[ModelResponse], outputs: Sequence[str], is_streamed: bool
) -> ModelResponse:
    usage = reduce(add, [reply.usage for reply in ruling.replies] or [RequestUsage()])
    last = ruling.replies[-1] if ruling.replies else ModelResponse([])
    response = replace(last, usage=usage, metadata=stamped(last.metadata, ruling.answer) or None)
    if ruling.is_shadow:
        return response
    parts: list[Any] = list(last.parts)
    given = [call for call in last.tool_calls if call.tool_name in outputs]
    if ruling.answer and not ruling.kept:
        parts = [TextPart(ruling.text)]
        response = replace(response, finish_reason="stop", provider_details=None)
    else:
        # Only the first output of a last reply was checked.
        unchecked = given[1:] if ruling.answer else given
        parts = [part for part in parts if not any(part is call for call in unchecked)]
        # A stream takes the first text for the run's output, even beside a call.
        if not ruling.kept or (last.tool_calls and (given or is_streamed)):
            parts = [part for part in parts if not isinstance(part, TextPart)]
    if len(ruling.replies) > 1 or parts != list(last.parts):
        # What the provider holds under this id must not be continued.
        response = replace(response, parts=parts, provider_response_id=None)
    return response
