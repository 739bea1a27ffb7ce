"""Middleware for LangChain's `create_agent`, and so for any LangGraph graph that holds one."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Annotated, Any, NotRequired, cast

from tieout.extras import import_extra

import_extra("langchain.agents", "langchain")
# ruff: noqa: E402

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr
from langchain.tools import ToolRuntime
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.messages.ai import add_usage
from langgraph.channels.untracked_value import UntrackedValue
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.runtime import Runtime
from langgraph.types import Command

from tieout.guard import Answer, Guard
from tieout.guard.steps import Steps, adrive, drive
from tieout.guard.structured import as_draft
from tieout.integrations.answers import KEY, answer_in, stamped
from tieout.integrations.calls import Call, flagged
from tieout.integrations.exchange import Draft, Exchange, Ruling, View
from tieout.integrations.guarded_run import GuardedRun
from tieout.integrations.held_history import refuse_held_history
from tieout.integrations.hosted import Host, Use
from tieout.integrations.langchain_streams import areplay, replay, unstreamed
from tieout.models import Usage

__all__ = ["GuardMiddleware", "answer_of"]

_HOST = Host(signals=(GraphBubbleUp,), contexts=(ToolRuntime,))
_CUT = ("length", "max_tokens", "content_filter", "refusal", "incomplete")
_ENDING_KEYS = ("finish_reason", "stop_reason", "status")

_Request = ModelRequest[Any]
_Response = ModelResponse[Any]
_Returned = ToolMessage | Command[Any]


class _State(AgentState[Any]):
    # No checkpoint holds it: a run that is resumed reads its turn from the messages.
    tieout_run: NotRequired[Annotated[GuardedRun | None, UntrackedValue, PrivateStateAttr]]


class GuardMiddleware(AgentMiddleware[_State, Any, Any]):
    """List it last, so that it sees what the model is sent and what a tool raises."""

    state_schema = _State

    def __init__(self, guard: Guard) -> None:
        super().__init__()
        self.guard = guard

    def wrap_model_call(
        self, request: _Request, handler: Callable[[_Request], _Response]
    ) -> ExtendedModelResponse[Any]:
        def ask(view: View) -> _Response:
            with unstreamed():
                return handler(_as_seen(request, view))

        response = drive(self._request(request, ask))
        replay(_parts(response.model_response)[0], request.model)
        return response

    async def awrap_model_call(
        self, request: _Request, handler: Callable[[_Request], Awaitable[_Response]]
    ) -> ExtendedModelResponse[Any]:
        async def ask(view: View) -> _Response:
            with unstreamed():
                return await handler(_as_seen(request, view))

        response = await adrive(self._request(request, ask))
        await areplay(_parts(response.model_response)[0], request.model)
        return response

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Returned]
    ) -> _Returned:
        return drive(self._call(request, lambda: handler(request)))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Returned]]
    ) -> _Returned:
        async def run() -> _Returned:
            return await handler(request)

        return await adrive(self._call(request, run))

    def after_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any] | None:
        return drive(self._finish(state))

    async def aafter_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any] | None:
        return await adrive(self._finish(state))

    def _run(self, state: Mapping[str, Any]) -> GuardedRun:
        return state.get("tieout_run") or GuardedRun(self.guard, _HOST)

    def _request(self, request: _Request, ask: Any) -> Steps[ExtendedModelResponse[Any]]:
        settings = getattr(request.model, "model_kwargs", None) or {}
        refuse_held_history({**settings, **request.model_settings}, "all the messages")
        run = self._run(request.state)
        system = [request.system_message] if request.system_message else []
        exchange = Exchange(ask, _draft, structured=request.response_format is not None)
        ruling = yield from run.request(_evidence([*system, *request.messages]), exchange)
        is_new = run is not request.state.get("tieout_run")
        kept: Command[Any] | None = Command(update={"tieout_run": run}) if is_new else None
        return ExtendedModelResponse(_response(ruling), kept)

    def _call(self, request: ToolCallRequest, handler: Any) -> Steps[_Returned]:
        asked, tool = request.tool_call, request.tool
        function = getattr(tool, "func", None) or getattr(tool, "coroutine", None)
        use = Use(asked["name"], asked["args"], asked["id"] or "", function)
        call = Call[_Returned](use, handler, lambda returned: _value(returned, use.id))
        messages = _evidence(request.state["messages"])
        ending = yield from self._run(request.state).call(call, messages)
        if ending.text is None:
            return cast(_Returned, ending.native)
        changes: dict[str, Any] = {"content": ending.text}
        changes["status"] = "error" if ending.failed else "success"
        if message := _result_in(ending.native, use.id):  # its artifact or its command stays
            vars(message).update(changes)
            return cast(_Returned, ending.native)
        return ToolMessage(**changes, tool_call_id=use.id, name=use.name)

    def _finish(self, state: _State) -> Steps[dict[str, Any] | None]:
        """A tool with `return_direct` ends the run, and its result is the answer."""
        last = state["messages"][-1] if state["messages"] else None
        if not isinstance(last, ToolMessage) or KEY in last.response_metadata:
            yield from self._run(state).abandon()  # another middleware may have ended it
            return None
        answer = yield from self._run(state).finish(_evidence(state["messages"]), last.text)
        if answer.text != last.text:
            return {"messages": [AIMessage(answer.text, response_metadata=stamped({}, answer))]}
        metadata = stamped(last.response_metadata, answer)
        return {"messages": [last.model_copy(update={"response_metadata": metadata})]}


def answer_of(result: Mapping[str, Any] | BaseMessage) -> Answer | None:
    """The answer behind an agent's result, or a streamed message. None if the run has paused."""
    last = result if isinstance(result, BaseMessage) else result["messages"][-1]
    return answer_in(last.response_metadata)


def _evidence(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """Without the receipts of structured answers, which only repeat the model's own words."""
    return [message for message in messages if not message.response_metadata.get("tieout_receipt")]


def _as_seen(request: _Request, view: View) -> _Request:
    def screened(message: Any) -> Any:
        text = None
        if isinstance(message, HumanMessage):
            text = view.user_text(message.text)
        elif isinstance(message, ToolMessage):
            text = view.result_text(message.tool_call_id)
        return message if text is None else message.model_copy(update={"content": text})

    aside = (HumanMessage(m.text) if m.role == "user" else AIMessage(m.text) for m in view.aside)
    return request.override(messages=[*map(screened, request.messages), *aside])


def _parts(response: _Response) -> tuple[AIMessage, list[ToolMessage], bool]:
    """The model's message, the receipts of its structured answer, and whether it calls a tool."""
    message = next(m for m in response.result if isinstance(m, AIMessage))
    receipts = [m for m in response.result if isinstance(m, ToolMessage)]
    return message, receipts, len(message.tool_calls) > len(receipts)


def _draft(response: _Response) -> Draft:
    message, receipts, calls_tools = _parts(response)
    tokens: Mapping[str, Any] = message.usage_metadata or {}
    usage = Usage(tokens.get("input_tokens", 0), tokens.get("output_tokens", 0))
    is_cut = any(message.response_metadata.get(key) in _CUT for key in _ENDING_KEYS)
    value = response.structured_response
    if receipts and value is not None and not calls_tools:
        return Draft(as_draft(value), False, usage, [message], is_cut)
    return Draft(message.text, bool(message.tool_calls), usage, [message], is_cut)


def _response(ruling: Ruling[_Response]) -> _Response:
    spent = [usage for r in ruling.replies if (usage := _parts(r)[0].usage_metadata)]
    usage = reduce(add_usage, spent) if spent else None
    if ruling.answer and not ruling.kept:
        metadata = stamped({}, ruling.answer)
        return ModelResponse(
            [AIMessage(ruling.text, response_metadata=metadata, usage_metadata=usage)]
        )
    response = ruling.replies[-1]
    message, receipts, calls_tools = _parts(response)
    if not ruling.is_shadow and receipts and calls_tools:  # an answer that came before its evidence
        message, receipts = _without(message, {r.tool_call_id for r in receipts}), []
        response = replace(response, structured_response=None)
    elif not ruling.kept or (receipts and not ruling.is_shadow):
        message = _without(message, set())
    metadata = stamped(message.response_metadata, ruling.answer)
    if len(ruling.replies) > 1 or message is not _parts(response)[0]:
        metadata.pop("id", None)  # what the provider holds under it must not be continued
    message = message.model_copy(update={"response_metadata": metadata, "usage_metadata": usage})
    marks = {"response_metadata": stamped({"tieout_receipt": True}, ruling.answer)}
    return replace(response, result=[message, *(r.model_copy(update=marks) for r in receipts)])


def _without(message: AIMessage, call_ids: set[str]) -> AIMessage:
    """Without its text and these calls. A provider needs the other blocks back as they are."""
    blocks = [
        block
        for block in (message.content if isinstance(message.content, list) else ())
        if isinstance(block, dict)
        and block.get("type") != "text"
        and (block.get("call_id") or block.get("id")) not in call_ids
    ]
    calls = [call for call in message.tool_calls if call["id"] not in call_ids]
    return message.model_copy(update={"content": blocks or "", "tool_calls": calls})


def _result_in(returned: Any, call_id: str) -> ToolMessage | None:
    """A tool gives its message alone, in a command's update, or in a list of either."""
    if isinstance(returned, Command):
        update = returned.update
        returned = update.get("messages") if isinstance(update, dict) else update
    if isinstance(returned, list):
        return next(filter(None, (_result_in(item, call_id) for item in returned)), None)
    is_it = isinstance(returned, ToolMessage) and (returned.tool_call_id or "") == call_id
    return returned if is_it else None


def _value(returned: _Returned, call_id: str) -> Any:
    message = _result_in(returned, call_id)
    if message is None:
        return None
    return flagged(message.content) if message.status == "error" else message.content
