"""One run of a framework's agent. An adapter gives it each model request and each tool call."""

from collections.abc import Sequence
from functools import partial
from threading import Lock
from typing import Any, Self, TypeVar

from tieout.guard import Answer, Guard
from tieout.guard.history import read_history
from tieout.guard.release import release
from tieout.guard.steps import Steps, Work
from tieout.integrations.answers import NoAnswer
from tieout.integrations.calls import Call, Ending
from tieout.integrations.exchange import Exchange, GoesOn, Ruling, is_replaced
from tieout.integrations.hosted import Host, HostedTurn

T = TypeVar("T")


class GuardedRun:
    """All that changes belongs here, so conversations that share an adapter do not meet.

    Each method gives steps for `drive` or `adrive`. `messages` are the framework's own, so far.
    """

    def __init__(self, guard: Guard, host: Host) -> None:
        self._guard, self._host = guard, host._replace(signals=(*host.signals, GoesOn))
        self._turn: HostedTurn | None = None
        self._resumed: HostedTurn | None = None
        self._lock = Lock()

    def __deepcopy__(self, _: object) -> Self:
        return self

    @property
    def answer(self) -> Answer | None:
        return self._turn.state.answer if self._turn else None

    def request(self, messages: Sequence[Any], exchange: Exchange[T]) -> Steps[Ruling[T]]:
        turn = yield Work(partial(self._following, messages))
        return (yield from exchange.steps(turn))

    def call(self, call: Call[T], messages: Sequence[Any] = ()) -> Steps[Ending[T]]:
        turn = self._turn or (yield Work(partial(self._before_any_request, messages)))
        return (yield from call.steps(turn))

    def finish(self, messages: Sequence[Any], text: str | None) -> Steps[Answer]:
        """Concludes a run that ends with a tool's result as its answer, or with none."""
        if not messages:  # the run was resumed, and its framework does not show them
            self._turn = self._turn or self._resumed
        turn = yield Work(partial(self._following, messages))
        if text is None:
            turn.stop()
        answer = yield from release(turn.state, text, None)
        if is_replaced(answer) and turn.state.is_nested:
            raise NoAnswer(answer)
        return answer

    def abandon(self) -> Steps[None]:
        """Records the calls of a run that the framework has ended, as at a limit of its own."""
        if turn := self._turn or self._resumed:
            yield from turn.record_interruption()

    def _following(self, messages: Sequence[Any]) -> HostedTurn:
        steps, turn = read_history(messages), self._turn
        # A framework may send an answer back, as when a validator fails it. A stop stands.
        if turn is None or (turn.state.answer and not turn.stopped):
            turn = self._turn = HostedTurn(self._guard, self._host, steps)
        elif not turn.state.answer:
            turn.catch_up(steps)
        return turn

    def _before_any_request(self, messages: Sequence[Any]) -> HostedTurn:
        """For calls that waited for approval. The turn then reads their results as messages."""
        with self._lock:
            if self._resumed is None:
                self._resumed = HostedTurn(self._guard, self._host, read_history(messages))
            return self._resumed
