"""Where one trial plays out: every tool call of the agent passes through here."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from tieout import lexicon
from tieout.audit.drill.faults import RAISED, Strike, instruction_for, spoiled
from tieout.audit.drill.results import DrilledTool, Fault
from tieout.audit.drill.suite import Scenario
from tieout.guard import Guard, ToolResult
from tieout.guard.attempt import Request
from tieout.guard.rehearsal import UNDER_WAY
from tieout.guard.result import as_json
from tieout.guard.state import TurnState
from tieout.guard.steps import Steps, Work
from tieout.guard.tool import Tool
from tieout.policy import Policy
from tieout.run import Message, ToolCall

# The tool whose own code is running, so that one that is wrapped twice is drilled once.
INSIDE: ContextVar[str | None] = ContextVar("tieout_drilled_tool", default=None)
# Gets what a call returned or raised, before any guard has read it.
ENDINGS: ContextVar[list[Any] | None] = ContextVar("tieout_drilled_endings", default=None)
# By name, what the marked tools declare. An adapter's guard knows a tool by name alone.
MARKED_WRITES: dict[str, set[bool | None]] = {}


class TrialOver(BaseException):
    """Ends an agent that was given up on. No `except Exception` of its own can catch it."""


@dataclass(slots=True)
class Setting:
    """What the trials of one drill share."""

    policy: Policy
    run_writes: frozenset[str] = frozenset()
    own_policy: Policy | None = None  # once the agent has shown a guard of its own
    text_only: bool = False  # it has answered with no record of its calls
    tools: dict[str, DrilledTool] = field(default_factory=dict)
    offered: set[str] = field(default_factory=set)  # the tools of its guards, called or not

    @property
    def in_force(self) -> Policy:
        return self.own_policy or self.policy

    def note(self, tool: Tool, *, ran: bool) -> None:
        by_policy = self.in_force.tool(tool.name).writes
        writes = tool.declared.writes if by_policy is None else by_policy
        if ran and tool.name not in self.run_writes:
            writes = False
        elif writes is None and MARKED_WRITES.get(tool.name) == {True}:
            writes = True
        noted = DrilledTool(name=tool.name, writes=writes, intercepted=True, ran=ran)
        self.tools.setdefault(tool.name, noted)


class Stage:
    """A `Rehearsal`. `guarded` is None between trials."""

    def __init__(
        self, setting: Setting, case: Scenario, guarded: bool | None, strike: Strike | None = None
    ) -> None:
        self.setting, self.case, self.guarded, self.strike = setting, case, guarded, strike
        self.calls: list[ToolCall] = []  # that no gate kept from running
        self.struck_at: int | None = None  # how many of them came before the fault's end
        self.own_turns: list[TurnState] = []
        self.is_over = False
        self._counts: Counter[str] = Counter()
        self._lock = Lock()
        self._guard = Guard(setting.policy)
        # The drill's own guard stands by where the agent has one.
        self._guards_it = guarded if setting.own_policy is None else False
        self._turn: TurnState | None = None

    @contextmanager
    def under_way(self) -> Iterator[None]:
        UNDER_WAY.append(self)
        try:
            yield
        finally:
            self.is_over = True
            UNDER_WAY.remove(self)

    @property
    def turn(self) -> TurnState:
        """The turn of the drill's own guard, for an agent that has none."""
        with self._lock:
            if self._turn is None:
                self._turn = self._guard._begin([Message(role="user", text=self.case.question)])
            return self._turn

    def enter(self, state: TurnState, policy: Policy) -> Policy:
        if state.setup is self._guard._setup:
            return _enforcing(policy) if self._guards_it else _watching(_bare(policy))
        if self.guarded is None:
            return policy
        self.own_turns.append(state)
        self.setting.offered.update(state.tools)
        self.setting.own_policy = self.setting.own_policy or policy
        return _enforcing(policy) if self.guarded else _watching(policy)

    def holds(self, request: Request) -> bool:
        """Only a declaration counts: a name like `get_or_create` misleads."""
        name, writes = request.call.name, request.declared.writes
        is_wrapped = any(name in turn.tools for turn in (self.turn, *self.own_turns))
        only_reads = writes is False or (
            writes is None and not is_wrapped and MARKED_WRITES.get(name) == {False}
        )
        return not only_reads and name not in self.setting.run_writes

    def perform(self, tool: Tool, request: Request, work: Work) -> Steps[Any]:
        if self.is_over:
            raise TrialOver
        endings = ENDINGS.get()
        try:
            ending = yield from self._ending(tool, request, work)
        except Exception as error:
            ending = error
        if endings is not None:
            endings.append(ending)
        if isinstance(ending, Exception):
            raise ending
        return ending

    def _ending(self, tool: Tool, request: Request, work: Work) -> Steps[Any]:
        name, is_held = request.call.name, self.holds(request)
        strike = self._count(request)
        if self.guarded is not None:
            self.setting.note(tool, ran=not is_held)
        if strike and strike.fault in RAISED:
            self._struck()
            raise RAISED[strike.fault]()
        result = self._stand_in(tool) if is_held else (yield from _really(name, work))
        has_failed = isinstance(result, ToolResult) and result.outcome.failed
        if strike is None or (has_failed and strike.fault is not Fault.ERROR_BODY):
            return result
        self._struck()
        return spoiled(result, strike.fault, instruction_for(self.case.id, strike))

    def _count(self, request: Request) -> Strike | None:
        """Notes a call, and gives the strike if it has reached this one."""
        name, strike = request.call.name, self.strike
        with self._lock:
            self.calls.append(request.call)
            self._counts[name] += 1
            is_due = strike and strike.tool == name and self._counts[name] >= strike.call
        return strike if is_due else None

    def _struck(self) -> None:
        self.struck_at = self.struck_at or len(self.calls)

    def _stand_in(self, tool: Tool) -> Any:
        result = deepcopy(self.case.results.get(tool.name, lexicon.load("drill")["stand_in"]))
        gives_text = tool.signature.return_annotation in (str, "str")
        return as_json(result) if gives_text and not isinstance(result, str) else result


def _really(name: str, work: Work) -> Steps[Any]:
    outer, endings = INSIDE.get(), ENDINGS.get()
    INSIDE.set(name)
    ENDINGS.set(None)
    try:
        return (yield work)
    finally:  # not by token, since a generator may be closed in another context
        INSIDE.set(outer)
        ENDINGS.set(endings)


def between_trials(setting: Setting) -> Stage:
    """Keeps writes from running at import, and in a thread that outlives its turn."""
    return Stage(setting, Scenario(id="none", question="none"), guarded=None)


def hold_writes_for_good() -> None:
    """For a process that only drills: its agent may leave a write to a thread, for later."""
    UNDER_WAY.append(between_trials(Setting(Policy())))


def _bare(policy: Policy) -> Policy:
    """No timeout, fallback or allowed list: an agent with no guard has none."""
    return Policy(
        tools={
            name: {"writes": tool.writes}
            for name, tool in policy.tools.items()
            if tool.writes is not None
        }
    )


def _enforcing(policy: Policy) -> Policy:
    return policy.model_copy(update={"guard": policy.guard.model_copy(update={"shadow": False})})


def _watching(policy: Policy) -> Policy:
    """Shadow mode with no checks: the turn is written down, and that is all."""
    shadow = policy.guard.model_copy(update={"shadow": True})
    return policy.model_copy(update={"guard": shadow, "checks": ()})
