"""A turn whose loop belongs to a framework, and which follows that framework's messages."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from tieout.errors import GuardError
from tieout.evidence.decode import to_plain
from tieout.guard import Guard, ToolResult, Turn
from tieout.guard.attempt import Request
from tieout.guard.history import awaits_result, recorded_attempt
from tieout.guard.recording import record_unfinished
from tieout.guard.result import as_json
from tieout.guard.screening import is_refused
from tieout.guard.state import CURRENT, TurnState
from tieout.guard.steps import Steps
from tieout.guard.turn import made_current
from tieout.run import Message, Run, Step, ToolCall, make_source_ref
from tieout.screen.cutting import notice


class Host(NamedTuple):
    """What the guard must know of a framework."""

    signals: tuple[type[Exception], ...] = ()  # that pause or redirect its loop
    contexts: tuple[type, ...] = ()  # that it passes to a tool, beside the model's arguments


class Use(NamedTuple):
    """A call that the model asked for. `function` is the tool's, where the framework shows it."""

    name: str
    arguments: dict[str, Any]
    id: str
    function: Callable[..., Any] | None = None


# The call that a framework is making, and the name by which the guard knows its tool.
RUNNING: ContextVar[Use | None] = ContextVar("tieout_running", default=None)


class _State(TurnState):
    contexts: tuple[type, ...] = ()

    def request(self, name: str, arguments: dict[str, Any], call_id: str = "") -> Request:
        """A guarded function is told neither its call's id, nor which arguments are the model's."""
        if (use := RUNNING.get()) and use.name == name:
            call_id = call_id or use.id
        sent = {k: value for k, value in arguments.items() if not isinstance(value, self.contexts)}
        return super().request(name, sent, call_id)


class HostedTurn(Turn):
    def __init__(self, guard: Guard, host: Host, steps: Sequence[Step]) -> None:
        start = Run(steps=tuple(steps), answer="").turn_start
        earlier = [step for step in steps[:start] if not _is_open(step)]
        self.state = state = _State(guard._setup, dict(guard._tools), earlier)
        state.signals, state.contexts = host
        outer = CURRENT.get() if RUNNING.get() else None
        state.is_nested = outer is not None and not outer.shadow
        self._known = Counter(map(_key, earlier))
        self._results: dict[str, str] = {}  # by call id: what the model gets in their place
        self._has_refused = False
        self._recorded = 0  # the calls that the ledger has
        for step, shown in zip(state.steps, state.seen, strict=True):
            self._note_cut(step, shown)
        opening = [step for step in steps[start : start + 1] if isinstance(step, Message)]
        self._known.update(map(_key, opening))
        super().__init__(state, opening, set())
        self.catch_up(steps)

    def catch_up(self, steps: Sequence[Step]) -> None:
        """Takes in what no hook saw, such as a hosted tool's result or a person's refusal."""
        met: Counter[Hashable] = Counter()
        for step in steps:
            if _is_open(step):
                continue
            met[key := _key(step)] += 1
            if met[key] <= self._known[key]:
                continue
            self._known[key] += 1
            self._note_cut(step, self.state._for_model(step))
            if isinstance(step, ToolCall):
                self._take_recorded(step)
            else:
                self.state.add(step)
        self._give_up_retries()

    def user_text(self, text: str) -> str | None:
        """What the model gets in place of a user's message. None if it may see the message."""
        return notice() if self._has_refused and is_refused(text, self.state.policy) else None

    def result_text(self, call_id: str | None) -> str | None:
        """What the model gets in place of a call's result. None if it may see the result."""
        return self._results.get(call_id or "")

    def guarded_name(self, use: Use) -> str | None:
        """The name of the call's tool, if `guard.tool` has wrapped it."""
        tools = self.state.tools
        if use.name in tools and tools[use.name].function is use.function:
            raise GuardError(
                f"the agent has {use.name} without its guard; "
                "give it the function that guard.tool returned"
            )
        inner = getattr(use.function, "__wrapped__", None)
        found = (name for name, tool in tools.items() if tool.function is inner)
        return next(found, use.name if use.name in tools else None)

    @contextmanager
    def running(self, use: Use) -> Iterator[None]:
        token = RUNNING.set(use)
        try:
            with made_current(self.state):
                yield
        finally:
            RUNNING.reset(token)

    def run(self, use: Use, function: Callable[[], Any]) -> Steps[ToolResult]:
        return self._call(use.name, use.arguments, use.id, function)

    def take(self, use: Use, output: Any) -> None:
        """Records a call that cannot be made again."""
        self.after_tool(use.name, use.arguments, output, id=use.id)
        self._give_up_retries()

    def ending_of(self, call_id: str, since: int) -> ToolCall | None:
        """How a call ended, as the model may see it. `since` counts the steps seen before it."""
        steps = reversed(self.state.seen[since:])
        return next((s for s in steps if isinstance(s, ToolCall) and s.id == call_id), None)

    def has_made(self, use: Use, ending: ToolCall | None) -> None:
        """The framework will now put this call into its messages."""
        self._known[use.id or use.name] += 1
        if ending and use.id and self.state.policy.require_citations and not self.state.shadow:
            self._results[use.id] = ending.output  # which holds the reference to cite

    def record_interruption(self) -> Steps[None]:
        """The run has no answer. The framework may go on, so only new calls make a record."""
        made = sum(event.kind == "result" for event in self.state.events)
        if made > self._recorded:
            self._recorded = made
            yield from record_unfinished(self.state)

    def _take_recorded(self, step: ToolCall) -> None:
        request = self.state.request(step.name, step.arguments, step.id)
        attempt = recorded_attempt(step, request)
        if again := self._settle(request, attempt).tool:
            self._retries_due[self._key(again, request)] = attempt

    def _note_cut(self, step: Step, shown: Step) -> None:
        if shown is step:
            return
        if isinstance(shown, Message):
            self._has_refused = True
        elif isinstance(shown, ToolCall) and shown.id:
            text = shown.output
            self._results[shown.id] = text if isinstance(text, str) else as_json(to_plain(text))


def _is_open(step: Step) -> bool:
    return isinstance(step, ToolCall) and awaits_result(step)


def _key(step: Step) -> Hashable:
    if isinstance(step, ToolCall):
        return step.id or step.name
    return step if isinstance(step, Message) else make_source_ref(step.name, step.content)
