"""A tool call that a framework makes: it runs under the guard, which says what the model gets."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from uuid import uuid4

from tieout.guard import HardStop, ToolResult
from tieout.guard.steps import Steps, Work, is_async
from tieout.integrations.hosted import HostedTurn, Use
from tieout.run import Outcome, ToolCall

T = TypeVar("T")

_NOT_RUN = ToolResult(outcome=Outcome.REJECTED, error="not run, because the turn had stopped")


@dataclass(frozen=True, slots=True)
class Ending(Generic[T]):
    """Without `text`, the model may see `native` as it is. With it, `native` may be missing."""

    native: T | None
    text: str | None = None
    failed: bool = False
    data: Any = None  # of a screened result or a fallback's, in the shape that the tool gave


def flagged(content: Any) -> dict[str, Any]:
    """A result that its framework marks as an error, in an envelope that the guard opens."""
    return {"isError": True, "content": content}


class Call(Generic[T]):
    """`handler` is the framework's way to run the tool. `read` gives the value in its result."""

    def __init__(
        self,
        use: Use,
        handler: Callable[[], T] | Callable[[], Awaitable[T]],
        read: Callable[[T], Any] = lambda native: native,
    ) -> None:
        self._use, self._read = use, read
        self._handler: Callable[[], Any] = handler
        self._attempt = self._aattempt if is_async(handler) else self._blocking_attempt
        # Of the last attempt.
        self._native: T | None = None
        self._value: Any = None
        self._error: Exception | None = None
        self._has_returned = False

    def steps(self, turn: HostedTurn) -> Steps[Ending[T]]:
        name, since = turn.guarded_name(self._use), len(turn.state.seen)
        use = self._use._replace(name=name or self._use.name, id=self._use.id or uuid4().hex)
        result = None
        with turn.running(use):
            try:
                if name:
                    yield from self._run_guarded(turn, use, since)
                else:
                    result = yield from turn.run(use, self._attempt)
            except HardStop:
                if not turn.stopped:
                    raise
        shown = turn.ending_of(use.id, since)
        turn.has_made(self._use, shown)
        if turn.state.shadow and self._error:
            raise self._error
        only_watches = turn.state.shadow and not turn.state.rehearsal  # a drill alters results
        if self._has_returned and (only_watches or self._stands(shown, result, bool(name))):
            return Ending(self._native)
        return self._replaced(shown, result)

    def _run_guarded(self, turn: HostedTurn, use: Use, since: int) -> Steps[None]:
        """The function has its gates and its retry, unless the framework never gets to it."""
        turn.state.ensure_open()
        try:
            yield Work(self._attempt)
        except turn.state.signals:
            raise
        except Exception as error:
            turn.state.ensure_open()
            turn.take(use, error)
        else:
            if turn.ending_of(use.id, since) is None:
                turn.take(use, self._value)

    def _stands(self, shown: ToolCall | None, result: ToolResult | None, guarded: bool) -> bool:
        if shown is None or _has_failed(shown) or isinstance(self._value, ToolResult):
            return False
        return guarded or (result is not None and result.data is self._value)

    def _replaced(self, shown: ToolCall | None, result: ToolResult | None) -> Ending[T]:
        if shown is None:
            return Ending(None, str(_NOT_RUN), failed=True)
        if result is None and isinstance(self._value, ToolResult):
            result = self._value
        return Ending(self._native, shown.output, _has_failed(shown), result and result.data)

    def _blocking_attempt(self) -> Any:
        try:
            return self._returned(self._handler())
        except Exception as error:
            self._raised(error)
            raise

    async def _aattempt(self) -> Any:
        try:
            return self._returned(await self._handler())
        except Exception as error:
            self._raised(error)
            raise

    def _returned(self, native: T) -> Any:
        self._native, self._value = native, self._read(native)
        self._error, self._has_returned = None, True
        return self._value

    def _raised(self, error: Exception) -> None:
        self._native, self._value, self._error, self._has_returned = None, None, error, False


def _has_failed(call: ToolCall) -> bool:
    return call.outcome is not None and call.outcome.failed
