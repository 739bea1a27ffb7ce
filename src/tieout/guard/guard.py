"""The guard: a policy, the tools that it wraps, and a new turn for each user message."""

import inspect
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from functools import wraps
from os import PathLike
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, overload

from pydantic import TypeAdapter

from tieout.checks.case import Check
from tieout.errors import GuardError
from tieout.guard.answer import Answer, Event
from tieout.guard.calling import call_tool
from tieout.guard.faults import Classifier
from tieout.guard.history import read_history
from tieout.guard.result import ToolResult
from tieout.guard.state import CURRENT, Setup, TurnState
from tieout.guard.steps import Steps, adrive, drive, is_async
from tieout.guard.tool import Tool, unwrapped
from tieout.guard.turn import Turn, made_current
from tieout.guard.wording import grounding_prompt
from tieout.policy import Policy
from tieout.run import Run, Step, ToolCall
from tieout.screen.screening import prepare

if TYPE_CHECKING:
    from tieout.ledger import Ledger

P = ParamSpec("P")
Gate = bool | str | None


class _Decorator(Protocol):
    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, function: Callable[P, Awaitable[Any]], /
    ) -> Callable[P, Coroutine[Any, Any, ToolResult]]: ...
    @overload
    def __call__(self, function: Callable[P, object], /) -> Callable[P, ToolResult]: ...


class Guard:
    """Make one for your agent, and share it: all that changes belongs to a turn.

    `policy` is a `Policy` or the path of a `tieout.toml`. Each of `classifiers` takes an exception,
    and gives its outcome or None. `on_escalate` gets each answer that was stopped or withheld, and
    `on_answer` every one. With `ledger`, an answer is released only once its turn is stored there.
    """

    def __init__(
        self,
        policy: Policy | str | PathLike[str] | None = None,
        *,
        extra_checks: Iterable[Check] = (),
        classifiers: Iterable[Classifier] = (),
        on_event: Callable[[Event], object] | None = None,
        on_escalate: Callable[[Answer], object] | None = None,
        on_answer: Callable[[Answer], object] | None = None,
        ledger: "Ledger | str | PathLike[str] | None" = None,
    ) -> None:
        if is_async(on_event):
            raise GuardError("on_event must not be async; put the event on a queue instead")
        if not isinstance(policy, Policy):
            policy = Policy() if policy is None else Policy.load(policy)
        prepare(policy)
        if isinstance(ledger, str | PathLike):
            from tieout import ledger as ledgers  # which loads SQLAlchemy

            ledger = ledgers.Ledger(ledger)
        listeners = (on_event, on_escalate, on_answer)
        self._setup = Setup(policy, tuple(extra_checks), tuple(classifiers), *listeners, ledger)
        self._tools: dict[str, Tool] = {}
        self._open_turns: set[Turn] = set()

    @property
    def policy(self) -> Policy:
        return self._setup.policy

    @property
    def ledger(self) -> "Ledger | None":
        return self._setup.ledger

    @property
    def grounding_prompt(self) -> str:
        """A system prompt: use only the sources, say "I don't know", and ask when unclear."""
        return grounding_prompt(self.policy)

    @overload
    def tool(
        self, function: Callable[P, Awaitable[Any]], /, **options: Any
    ) -> Callable[P, Coroutine[Any, Any, ToolResult]]: ...
    @overload
    def tool(self, function: Callable[P, object], /, **options: Any) -> Callable[P, ToolResult]: ...
    @overload
    def tool(
        self,
        /,
        *,
        name: str | None = None,
        output: Any = None,
        requires: Callable[..., Gate | ToolResult | Awaitable[Gate | ToolResult]] | None = None,
        approval: Callable[[ToolCall], Gate | Awaitable[Gate]] | None = None,
        writes: bool | None = None,
        idempotent: bool = False,
        optional: bool = False,
        actions: Iterable[str] = (),
        fallbacks: Iterable[str] = (),
        timeout: float | None = None,
        trusted: bool = False,
    ) -> _Decorator: ...
    def tool(self, function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
        """Wrap a function, so that each call gives a `ToolResult` or raises `HardStop`.

        `output` is a type that its results must fit. `requires` takes any of the tool's arguments,
        and `approval` takes the `ToolCall`; the tool runs only if each gives `True`. The other
        options are those of `ToolPolicy`.
        """
        if function is None:
            return lambda later: self.tool(later, **options)
        tool = _describe(function, **options)
        if tool.name in self._tools:
            raise GuardError(f"this guard has a tool called {tool.name} already; pass name=")
        self._tools[tool.name] = tool

        def steps(state: TurnState, args: Any, kwargs: dict[str, Any]) -> Steps[ToolResult]:
            state.tools.setdefault(tool.name, tool)
            return call_tool(state, tool.name, tool, lambda t: t.bind(*args, **kwargs), kwargs)

        @wraps(function)
        def guarded(*args: Any, **kwargs: Any) -> ToolResult:
            state = self._state_for(tool)
            with made_current(state):
                return drive(steps(state, args, kwargs))

        @wraps(function)
        async def aguarded(*args: Any, **kwargs: Any) -> ToolResult:
            state = self._state_for(tool)
            with made_current(state):
                return await adrive(steps(state, args, kwargs))

        return aguarded if is_async(function) else guarded

    def turn(self, conversation: Any = None) -> Turn:
        """Begin a turn, from the user's message or from the conversation up to it.

        Calls that follow the last user message are judged as if the guard had seen them happen.
        """
        steps = read_history(conversation)
        start = Run(steps=tuple(steps), answer="").turn_start
        return Turn(self._begin(steps[:start]), steps[start:], self._open_turns)

    def _begin(self, history: Iterable[Step]) -> TurnState:
        return TurnState(self._setup, dict(self._tools), history)

    def _state_for(self, tool: Tool) -> TurnState:
        """The turn that a call belongs to. Outside any, a call is a turn of its own."""
        if state := CURRENT.get():
            if state.setup is not self._setup:  # whose policy says nothing about this tool
                raise GuardError(
                    f"{tool.name} belongs to another guard than this turn does; "
                    "wrap the plain function with each guard that needs it"
                )
            return state
        if self._open_turns:
            # Its failure would stop none of the open turns, and one of them may be its own.
            raise GuardError(
                f"{tool.name} was called outside the turns that are open, as from a thread pool; "
                f"use turn.call({tool.name!r}, arguments) there, or contextvars.copy_context().run"
            )
        return self._begin(())


def _describe(
    function: Callable[..., Any],
    *,
    name: str | None = None,
    output: Any = None,
    requires: Callable[..., Any] | None = None,
    approval: Callable[[ToolCall], Any] | None = None,
    **declared: Any,
) -> Tool:
    name = name or getattr(unwrapped(function), "__name__", "")
    if not callable(function) or inspect.isasyncgenfunction(function):
        raise GuardError(f"{function!r} is no function that returns a result")
    if not name or name == "<lambda>":
        raise GuardError(f"{function!r} has no name; pass name=")
    declared = {**getattr(unwrapped(function), "tool_policy", {}), **declared}
    if requires or approval:
        declared.setdefault("writes", True)
    adapter = None if output is None else TypeAdapter(output)
    policy = Policy(tools={name: declared})  # which reports a wrong option as a policy file would
    tool = Tool(name, function, policy.tool(name), adapter, requires, approval)
    tool.check_gate()
    return tool
