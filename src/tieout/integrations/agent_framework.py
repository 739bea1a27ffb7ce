"""Middleware for an agent of the Microsoft Agent Framework."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from copy import copy
from functools import reduce
from typing import Any, cast

from tieout.extras import import_extra

import_extra("agent_framework", "agent-framework")
# ruff: noqa: E402

from agent_framework import (
    AgentContext,
    AgentMiddleware,
    AgentResponse,
    ChatContext,
    ChatMiddleware,
    ChatResponse,
    ChatResponseUpdate,
    Content,
    FunctionInvocationContext,
    FunctionMiddleware,
    Message,
    MiddlewareFailure,
    MiddlewareTermination,
    ResponseStream,
    add_usage_details,
)
from agent_framework._tools import (
    _FunctionArgumentsChangedAfterApproval,
    _FunctionArgumentValidationError,
)
from agent_framework.exceptions import UserInputRequiredException

from tieout.errors import GuardError
from tieout.guard import Answer, Guard
from tieout.guard.steps import adrive
from tieout.integrations.answers import answer_in, stamped
from tieout.integrations.calls import Call
from tieout.integrations.exchange import Draft, Exchange, Ruling, View
from tieout.integrations.guarded_run import GuardedRun
from tieout.integrations.held_history import refuse_held_history
from tieout.integrations.hosted import Host, Use
from tieout.models import Usage

__all__ = ["GuardMiddleware", "answer_of"]

_HOST = Host(
    signals=(
        MiddlewareTermination,
        MiddlewareFailure,
        UserInputRequiredException,
        _FunctionArgumentsChangedAfterApproval,
        _FunctionArgumentValidationError,
    ),
    contexts=(FunctionInvocationContext,),
)
_Next = Callable[[], Awaitable[None]]


class GuardMiddleware(AgentMiddleware):
    """Adds a chat and a function middleware to each run, inside those of the agent."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard

    async def process(self, context: AgentContext, call_next: _Next) -> None:
        _keep_history_local(context)
        run = GuardedRun(self.guard, _HOST)
        others = context.client_kwargs.get("middleware", ())
        context.client_kwargs["middleware"] = [*others, _Requests(run), _Calls(run)]

        async def stamp(response: AgentResponse[Any]) -> None:
            if not response.user_input_requests:  # a middleware may have ended the run
                await adrive(run.abandon())
            response.additional_properties = stamped(response.additional_properties, run.answer)

        context.stream_result_transforms.append(stamp)
        try:
            await call_next()
        except Exception:
            await adrive(run.abandon())
            raise
        if isinstance(context.result, AgentResponse):
            await stamp(context.result)


def answer_of(response: AgentResponse[Any]) -> Answer | None:
    """The answer behind an agent's response. None if the run has paused."""
    return answer_in(response.additional_properties)


def _keep_history_local(context: AgentContext) -> None:
    """A service that stores the conversation keeps the blocked drafts, and hides the evidence."""
    agent = context.agent
    options = {**getattr(agent, "default_options", {}), **(context.options or {})}
    is_held = context.session is not None and context.session.service_session_id
    if is_held or options.get("store") or options.get("conversation_id"):
        raise GuardError(
            "a conversation that the service stores cannot be guarded; "
            "leave out store and conversation_id, and start from agent.create_session()"
        )
    refuse_held_history(options, "a session from agent.create_session()")
    if getattr(agent, "require_per_service_call_history_persistence", False):
        raise GuardError(
            "require_per_service_call_history_persistence saves each reply before its check; "
            "turn it off"
        )
    if getattr(getattr(agent, "client", None), "STORES_BY_DEFAULT", False):
        context.options = {**(context.options or {}), "store": False}


class _Requests(ChatMiddleware):
    def __init__(self, run: GuardedRun) -> None:
        self._run = run

    async def process(self, context: ChatContext, call_next: _Next) -> None:
        messages, options = list(context.messages), context.options or {}

        async def ask(view: View) -> ChatResponse[Any]:
            context.messages = _as_seen(messages, view)
            await call_next()
            if isinstance(context.result, ResponseStream):
                return await context.result.get_final_response()
            return cast(ChatResponse[Any], context.result)

        system = [Message("system", [text])] if (text := options.get("instructions")) else []
        exchange = Exchange(ask, _draft, structured=options.get("response_format") is not None)
        response = _response(await adrive(self._run.request([*system, *messages], exchange)))
        context.result = _replayed(response) if context.stream else response


class _Calls(FunctionMiddleware):
    def __init__(self, run: GuardedRun) -> None:
        self._run = run

    async def process(self, context: FunctionInvocationContext, call_next: _Next) -> None:
        async def handler() -> Any:
            await call_next()
            return context.result

        tool, call_id = context.function, context.metadata.get("call_id", "")
        use = Use(tool.name, dict(context.arguments), call_id, tool.func)
        ending = await adrive(self._run.call(Call(use, handler, _value)))
        if ending.text is not None:
            context.result = [Content.from_text(ending.text)]


def _value(result: Any) -> Any:
    if isinstance(result, list) and all(isinstance(item, Content) for item in result):
        return "\n".join(item.text or "" for item in result if item.type == "text")
    return result


def _as_seen(messages: Sequence[Message], view: View) -> list[Message]:
    def result(content: Content) -> Content:
        text = view.result_text(content.call_id) if content.type == "function_result" else None
        call_id = content.call_id or ""
        return content if text is None else Content.from_function_result(call_id, result=text)

    def screened(message: Message) -> Message:
        text = view.user_text(message.text) if message.role == "user" else None
        contents = [Content.from_text(text)] if text else list(map(result, message.contents))
        return message if contents == message.contents else _with(message, contents)

    return [*map(screened, messages), *(Message(m.role, [m.text]) for m in view.aside)]


def _with(message: Message, contents: list[Content]) -> Message:
    changed = copy(message)
    changed.contents, changed.raw_representation = contents, None
    return changed


def _draft(response: ChatResponse[Any]) -> Draft:
    contents = [content for message in response.messages for content in message.contents]
    answered = {content.call_id for content in contents if content.type == "function_result"}
    goes_on = response.continuation_token is not None or any(
        (content.type == "function_call" and content.call_id not in answered)
        or content.user_input_request
        for content in contents
    )
    tokens = response.usage_details or {}
    usage = Usage(tokens.get("input_token_count") or 0, tokens.get("output_token_count") or 0)
    is_cut = response.finish_reason in ("length", "content_filter")
    return Draft(response.text, goes_on, usage, response.messages, is_cut)


def _response(ruling: Ruling[ChatResponse[Any]]) -> ChatResponse[Any]:
    if ruling.answer and not ruling.kept:
        message = Message("assistant", [ruling.text])
        response: ChatResponse[Any] = ChatResponse(messages=message, finish_reason="stop")
    else:
        response = ruling.replies[-1]
    if not ruling.answer and not ruling.kept:
        quiet = (_with(m, [c for c in m.contents if c.type != "text"]) for m in response.messages)
        response.messages, response.raw_representation = [m for m in quiet if m.contents], None
    if spent := [reply.usage_details for reply in ruling.replies if reply.usage_details]:
        response.usage_details = reduce(add_usage_details, spent)
    return response


def _replayed(response: ChatResponse[Any]) -> ResponseStream[ChatResponseUpdate, ChatResponse[Any]]:
    async def updates() -> AsyncIterator[ChatResponseUpdate]:
        for update in response.to_updates():
            yield update

    return ResponseStream(updates(), finalizer=lambda _: response)
