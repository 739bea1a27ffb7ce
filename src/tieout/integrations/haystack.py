"""A guarded copy of a Haystack agent."""

import inspect
from collections import Counter
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any

from tieout.extras import import_extra

import_extra("haystack.components.agents", "haystack")
# ruff: noqa: E402

from haystack.components.agents import Agent, State
from haystack.components.agents.state import replace_values
from haystack.dataclasses import ChatMessage, ChatRole, StreamingChunk, ToolCallDelta
from haystack.utils.async_utils import _execute_component_async

from tieout.errors import GuardError
from tieout.guard import Answer, Guard
from tieout.guard.result import as_json
from tieout.guard.steps import Steps, Work, adrive, drive
from tieout.integrations.answers import KEY, answer_in, stamped
from tieout.integrations.exchange import Draft, Exchange, Ruling, View
from tieout.integrations.guarded_run import GuardedRun
from tieout.integrations.haystack_tools import Waiting, guarded_tool
from tieout.integrations.held_history import refuse_held_history
from tieout.integrations.hosted import Host
from tieout.models import Usage

__all__ = ["answer_of", "guarded"]

_HOST = Host(contexts=(State,))
_FORMAT_KEYS = ("response_format", "text_format")
# A generator is not given the state, so the hook before it leaves the run here.
_ASKING: ContextVar[list[GuardedRun]] = ContextVar("tieout_haystack")


def guarded(agent: Agent, guard: Guard) -> Agent:
    """A copy of the agent, with hooks after its own, and a generator that checks each reply."""
    hooks = {point: list(listed) for point, listed in agent.hooks.items()}
    hooks.setdefault("before_llm", []).append(_Hook(partial(_before_llm, guard)))
    hooks.setdefault("before_tool", []).append(_Hook(_before_tool))
    hooks.setdefault("after_run", []).insert(0, _Hook(_after_run))
    generator = _GuardedGenerator(agent.chat_generator)
    return agent.clone(
        chat_generator=generator, hooks=hooks, raise_on_tool_invocation_failure=False
    )


def answer_of(result: dict[str, Any]) -> Answer | None:
    """The answer behind the result of an agent's run."""
    return answer_in(result["last_message"].meta)


class _Unsaved:
    def to_dict(self) -> dict[str, Any]:
        raise GuardError("a guarded agent cannot be saved; save the agent that it was made from")

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Any:
        raise GuardError("a guarded agent cannot be loaded; load the agent, and call guarded()")


class _Hook(_Unsaved):
    """Runs in the agent's own task, which a hook that only blocks does not."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def run(self, state: State) -> None:
        if steps := self._function(state):
            drive(steps)

    async def run_async(self, state: State) -> None:
        if steps := self._function(state):
            await adrive(steps)


def _before_llm(guard: Guard, state: State) -> None:
    context = state.data["hook_context"]  # the caller's own, which other runs may share
    run = context.get(KEY) or GuardedRun(guard, _HOST)
    state.set("hook_context", {**context, KEY: run})
    _ASKING.set([run])


def _before_tool(state: State) -> None:
    """No hook surrounds a call, so this step's own list of tools gets guarded copies."""
    run, waiting = state.data["hook_context"][KEY], Waiting(state.data["messages"][-1].tool_calls)
    tools = state.data["tools"]
    tools[:] = [guarded_tool(tool, run, waiting) for tool in tools]


def _after_run(state: State) -> Steps[None]:
    """The run may end with a tool's result: by an exit condition, or at its limit of steps."""
    messages, run = state.data["messages"], state.data["hook_context"].get(KEY)
    if run is None or run.answer or not (result := messages[-1].tool_call_result):
        return
    is_exit = state.data["exit_reason"] in {tool.name for tool in state.data["tools"]}
    text = str(result.result) if is_exit else None
    answer = yield from run.finish(messages, text)
    if answer.text == text or answer.shadow:
        ending = [replace(messages[-1], _meta=stamped(messages[-1].meta, answer))]
    else:
        ending = [messages[-1], ChatMessage.from_assistant(answer.text, stamped({}, answer))]
    state.set("messages", [*messages[:-1], *ending], handler_override=replace_values)


class _GuardedGenerator(_Unsaved):
    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __getattr__(self, name: str) -> Any:
        """Warming up and closing, where the generator has them."""
        return getattr(object.__getattribute__(self, "_generator"), name)

    def run(self, messages: list[ChatMessage], tools: Any = None, **options: Any) -> dict[str, Any]:
        def ask(view: View) -> Any:
            quiet = self._quiet(options, tools, lambda _: None)
            return self._generator.run(messages=_as_seen(messages, view), **quiet)["replies"]

        return drive(self._request(messages, options, ask))

    async def run_async(
        self, messages: list[ChatMessage], tools: Any = None, **options: Any
    ) -> dict[str, Any]:
        async def drop(_: StreamingChunk) -> None: ...

        async def ask(view: View) -> Any:
            sink = drop if hasattr(self._generator, "run_async") else lambda _: None
            inputs = {"messages": _as_seen(messages, view), **self._quiet(options, tools, sink)}
            return (await _execute_component_async(self._generator, **inputs))["replies"]

        return await adrive(self._request(messages, options, ask))

    def _callback(self, options: dict[str, Any]) -> Any:
        own = getattr(self._generator, "streaming_callback", None)
        return options.get("streaming_callback") or own

    def _quiet(self, options: dict[str, Any], tools: Any, sink: Any) -> dict[str, Any]:
        changes = {"streaming_callback": self._callback(options) and sink, "tools": tools}
        return options | {name: value for name, value in changes.items() if value}

    def _request(
        self, messages: list[ChatMessage], options: dict[str, Any], ask: Any
    ) -> Steps[dict[str, Any]]:
        if not _ASKING.get([]):
            raise GuardError("this generator works only in the agent that guarded() returned")
        settings = getattr(self._generator, "generation_kwargs", None) or {}
        settings = settings | (options.get("generation_kwargs") or {})
        refuse_held_history(settings, "all the messages")
        exchange = Exchange(ask, _draft, structured=any(map(settings.get, _FORMAT_KEYS)))
        reply = _reply((yield from _ASKING.get().pop().request(messages, exchange)))
        if callback := self._callback(options):
            for chunk in _chunks(reply):
                if inspect.isawaitable(sent := callback(chunk)):
                    yield Work(partial(_awaited, sent))
        return {"replies": [reply]}


async def _awaited(sent: Any) -> None:
    await sent


def _as_seen(messages: list[ChatMessage], view: View) -> list[ChatMessage]:
    def screened(message: ChatMessage) -> ChatMessage:
        if (result := message.tool_call_result) and (text := view.result_text(result.origin.id)):
            return ChatMessage.from_tool(text, result.origin, result.error, message.meta)
        if message.is_from(ChatRole.USER) and (text := view.user_text("\n".join(message.texts))):
            return ChatMessage.from_user(text, message.meta)
        return message

    aside = (
        ChatMessage.from_user(m.text) if m.role == "user" else ChatMessage.from_assistant(m.text)
        for m in view.aside
    )
    return [*map(screened, messages), *aside]


def _draft(replies: list[ChatMessage]) -> Draft:
    if len(replies) != 1:
        raise GuardError(f"a guarded agent takes one reply, and got {len(replies)}; leave out n")
    (reply,) = replies
    tokens = reply.meta.get("usage") or {}
    usage = Usage(
        tokens.get("prompt_tokens") or tokens.get("input_tokens") or 0,
        tokens.get("completion_tokens") or tokens.get("output_tokens") or 0,
    )
    is_cut = reply.meta.get("finish_reason") in ("length", "content_filter")
    return Draft("".join(reply.texts), bool(reply.tool_calls), usage, replies, is_cut)


def _reply(ruling: Ruling[list[ChatMessage]]) -> ChatMessage:
    spent: Counter[str] = Counter()
    for (each,) in ruling.replies:
        spent.update({k: n for k, n in (each.meta.get("usage") or {}).items() if type(n) is int})
    if ruling.answer and not ruling.kept:
        reply = ChatMessage.from_assistant(ruling.text, {"finish_reason": "stop"})
    else:
        (reply,) = ruling.replies[-1]
        if not ruling.kept:
            calls, reasoning = reply.tool_calls, reply.reasoning
            reply = ChatMessage.from_assistant(
                None, reply.meta, reply.name, calls, reasoning=reasoning
            )
    usage = {"usage": {**(reply.meta.get("usage") or {}), **spent}} if spent else {}
    return replace(reply, _meta=stamped(reply.meta | usage, ruling.answer))


def _chunks(reply: ChatMessage) -> Iterator[StreamingChunk]:
    if text := "".join(reply.texts):
        yield StreamingChunk(text, index=0, start=True)
    for index, call in enumerate(reply.tool_calls, start=bool(text)):
        delta = ToolCallDelta(index, call.tool_name, as_json(call.arguments), call.id)
        yield StreamingChunk("", index=index, start=True, tool_calls=[delta])
    yield StreamingChunk("", reply.meta, finish_reason="tool_calls" if reply.tool_calls else "stop")
