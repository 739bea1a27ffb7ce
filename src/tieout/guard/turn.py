"""One user message, guarded from its first tool call to its answer."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Self

from tieout.errors import GuardError
from tieout.guard import wording
from tieout.guard.answer import Answer, HardStop
from tieout.guard.attempt import Attempt, Request
from tieout.guard.calling import Arguments, call_by_name, call_tool, read_output
from tieout.guard.history import awaits_result, recorded_attempt
from tieout.guard.recording import record_unfinished
from tieout.guard.release import Draft, Repair, conclude_stopped, release
from tieout.guard.result import ToolResult
from tieout.guard.screening import screened_step
from tieout.guard.state import CURRENT, Course, Next, TurnState
from tieout.guard.steps import Steps, Work, adrive, drive
from tieout.guard.tool import Tool
from tieout.models.chat import parse_arguments
from tieout.policy import ToolPolicy
from tieout.run import Document, Step, ToolCall, make_source_ref

_MAX_CAUSES = 10


@contextmanager
def made_current(state: TurnState) -> Iterator[None]:
    """Guarded tools that are called in here, or in a task started here, belong to this turn."""
    token = CURRENT.set(state)
    try:
        yield
    finally:
        CURRENT.reset(token)


class Turn:
    """Made by `Guard.turn`. Its `with` block ends at a hard stop, and `answer` has the message."""

    def __init__(self, state: TurnState, so_far: Iterable[Step], open_turns: set["Turn"]) -> None:
        self._state, self._open_turns = state, open_turns
        # Both by the key of the call that is expected next.
        self._courses: dict[str, Course] = {}
        self._retries_due: dict[str, Attempt] = {}
        self._entered = ExitStack()
        for step in so_far:
            if not isinstance(step, ToolCall):
                state.add(step)
            elif not awaits_result(step):
                request = state.request(step.name, step.arguments, step.id)
                self._settle(request, recorded_attempt(step, request))
        state.screen_question()

    @property
    def stopped(self) -> bool:
        """Whether the turn is over, so that the model must not be called."""
        return self._state.halted

    @property
    def answer(self) -> Answer:
        """What to send to the user, once the turn has finished or stopped."""
        if self._state.answer is None and not self.stopped:
            raise GuardError("the turn has no answer yet; call turn.finish(draft) first")
        return self._state.answer or drive(conclude_stopped(self._state))

    def before_model(self) -> None:
        """Call before each request to the model. Raises `HardStop` if the turn has stopped."""
        self._give_up_retries()
        self._state.ensure_open()
        self._state.emit("model")

    def add_document(self, content: Any, name: str = "document") -> str:
        """Add retrieved evidence that no tool returned. Gives its `source_ref`."""
        document = Document(name=name, content=content)
        self._state.add(document)
        return make_source_ref(name, screened_step(document, self._state.policy).content)

    def call(
        self,
        name: str,
        arguments: Arguments = None,
        *,
        id: str = "",
        run: Callable[[], Any] | None = None,
    ) -> ToolResult:
        """Run a call that the model asked for, with its gates, retry and fallbacks.

        `run` makes the call of a tool that the guard does not wrap. Raises `HardStop`.
        """
        with made_current(self._state):
            return drive(self._call(name, arguments, id, run))

    async def acall(
        self,
        name: str,
        arguments: Arguments = None,
        *,
        id: str = "",
        run: Callable[[], Any] | None = None,
    ) -> ToolResult:
        """`call`, for asyncio."""
        with made_current(self._state):
            return await adrive(self._call(name, arguments, id, run))

    def after_tool(
        self,
        name: str,
        arguments: Arguments,
        output: Any,
        *,
        id: str = "",
        is_error: bool | None = None,
    ) -> Next:
        """The hook for a call that you ran yourself: give it what was returned or raised."""
        if not self.stopped:  # a parallel call that ends after the stop is still recorded
            self._state.ensure_open()
        request = self._state.request(name, parse_arguments(arguments), id)
        attempt = read_output(request, output, self._state, is_error)
        following = self._settle(request, attempt)
        if following.tool:
            self._retries_due[self._key(following.tool, request)] = attempt
        return following

    def stop(self, message: str | None = None) -> None:
        """End the turn from your own code, with this message for the user."""
        self._state.stop(message or wording.message(self._state.policy, "unfinished"))

    def finish(self, draft: Draft, *, repair: Callable[[str], Draft] | None = None) -> Answer:
        """Check the model's answer, as text or as a stream of text, and give what may be sent.

        `repair` takes the feedback on a blocked draft, asks the model again, and gives its reply.
        """
        with made_current(self._state):
            return drive(self._finish(draft, repair))

    async def afinish(
        self, draft: Draft, *, repair: Callable[[str], Draft | Awaitable[Draft]] | None = None
    ) -> Answer:
        """`finish`, for asyncio."""
        with made_current(self._state):
            return await adrive(self._finish(draft, repair))

    def __enter__(self) -> Self:
        self._entered.enter_context(made_current(self._state))
        self._open_turns.add(self)
        self._entered.callback(self._open_turns.discard, self)
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        with self._entered:
            return drive(self._leave(error))

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        with self._entered:
            return await adrive(self._leave(error))

    def _finish(self, draft: Draft, repair: Callable[[str], Any] | None) -> Steps[Answer]:
        self._give_up_retries()
        return release(self._state, draft, self._as_steps(repair))

    def _give_up_retries(self) -> None:
        """A caller who was told to retry, and goes on without, has a failed call."""
        while self._retries_due:
            key, attempt = self._retries_due.popitem()
            if course := self._courses.pop(key, None):
                self._state.close(attempt, course, course.origin.call.id)

    def _leave(self, error: BaseException | None) -> Steps[bool]:
        if isinstance(error, Exception) and not (self.stopped and is_stop(error)):
            yield from record_unfinished(self._state)
        if not self.stopped or (error is not None and not is_stop(error)):
            return False
        yield from conclude_stopped(self._state)
        return True

    def _call(
        self, name: str, given: Arguments, call_id: str, run: Callable[[], Any] | None
    ) -> Steps[ToolResult]:
        state = self._state
        if run is None:
            return call_by_name(state, name, given, call_id)
        if name in state.tools:
            raise GuardError(f"{name} is a guarded tool already; call it without run=")
        arguments = parse_arguments(given)
        foreign = Tool(name, lambda **_: run(), ToolPolicy())

        def bind(tool: Tool) -> Any:
            return tool.bind(**arguments) if tool is foreign else tool.validate(arguments)

        return call_tool(state, name, foreign, bind, arguments, call_id)

    def _settle(self, request: Request, attempt: Attempt) -> Next:
        state = self._state
        self._retries_due.pop(request.key, None)
        course = self._courses.pop(request.key, None) or state.course(request)
        following = state.settle(request, attempt, course, ran=True)
        if following.tool:
            self._courses[self._key(following.tool, request)] = course
        return following

    def _key(self, tool: str, request: Request) -> str:
        return self._state.request(tool, request.call.arguments).key

    def _as_steps(self, repair: Callable[[str], Any] | None) -> Repair | None:
        def ask(draft: str, feedback: str) -> Steps[Draft]:
            assert repair
            self._state.ensure_open()
            reply: Draft = yield Work(partial(repair, feedback))
            self._give_up_retries()
            return reply

        return ask if repair else None


def is_stop(error: BaseException | None) -> bool:
    """Also a stop that a framework or a task group has wrapped in an exception of its own."""
    for _ in range(_MAX_CAUSES):
        if not isinstance(error, Exception):
            return False
        if isinstance(error, HardStop):
            return True
        if isinstance(error, ExceptionGroup):
            return all(map(is_stop, error.exceptions))
        error = error.__cause__ or error.__context__
    return False
