"""A small agent loop under the guard. Its four entry points share one core."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextvars import copy_context
from functools import partial
from typing import Any

from tieout.errors import GuardError, ModelError
from tieout.guard.answer import Answer, Event, HardStop
from tieout.guard.calling import call_by_name
from tieout.guard.guard import Guard
from tieout.guard.history import read_history
from tieout.guard.recording import record_unfinished
from tieout.guard.release import Draft, conclude_stopped, release
from tieout.guard.state import CURRENT, TurnState, log
from tieout.guard.steps import Steps, Together, Work, adrive, drive, stepwise
from tieout.guard.turn import made_current
from tieout.guard.wording import message, with_canary
from tieout.models import Model, Reply
from tieout.run import Document, Message, Step, ToolCall

Documents = Mapping[str, Any] | Sequence[Any] | None


class Agent:
    """Asks a model, runs the tools of the guard for it, and releases only a checked answer.

    `system` defaults to the guard's grounding prompt. `max_model_calls` limits each turn, repairs
    included. An agent keeps nothing between turns: pass `history=answer.history` to go on.
    """

    def __init__(
        self, model: Model, guard: Guard, *, system: str | None = None, max_model_calls: int = 10
    ) -> None:
        if max_model_calls < 1:
            raise GuardError("max_model_calls must be at least 1")
        self.model, self.guard, self.max_model_calls = model, guard, max_model_calls
        self.system = (
            guard.grounding_prompt if system is None else with_canary(system, guard.policy)
        )

    def run(self, question: str, *, history: Any = None, documents: Documents = None) -> Answer:
        """Answer one user message. `documents` is retrieved evidence, by name or as a list."""
        loop = self._begin(question, history, documents)
        with made_current(loop.state):
            return drive(loop.steps())

    async def arun(
        self, question: str, *, history: Any = None, documents: Documents = None
    ) -> Answer:
        """`run`, for asyncio. Reads that the model asks for together run at the same time."""
        return await self._begin(question, history, documents).adrive()

    def stream(
        self, question: str, *, history: Any = None, documents: Documents = None
    ) -> Iterator[Event]:
        """`run`, as events. The last is `answer`, and none before it holds the model's words."""
        loop = self._begin(question, history, documents)
        events: deque[Event] = deque()
        loop.state.listeners.append(events.append)
        context = copy_context()  # the turn must not be current in the code that reads the events
        context.run(CURRENT.set, loop.state)
        stepper, ended = stepwise(loop.steps()), False
        while not ended:
            ended = context.run(next, stepper, True) is True
            while events:
                yield events.popleft()

    async def astream(
        self, question: str, *, history: Any = None, documents: Documents = None
    ) -> AsyncIterator[Event]:
        """`stream`, for asyncio."""
        loop = self._begin(question, history, documents)
        events: asyncio.Queue[Event | None] = asyncio.Queue()
        schedule = asyncio.get_running_loop().call_soon_threadsafe

        def put(event: Event | None) -> None:
            schedule(events.put_nowait, event)

        loop.state.listeners.append(put)
        running = asyncio.create_task(loop.adrive())
        running.add_done_callback(lambda _: put(None))
        try:
            while event := await events.get():
                yield event
            await running
        finally:
            running.cancel()

    def _begin(self, question: str, history: Any, documents: Documents) -> "_Loop":
        steps = read_history(history)
        if self.system and not any(isinstance(s, Message) and s.role == "system" for s in steps):
            steps.insert(0, Message(role="system", text=self.system))
        steps += _as_documents(documents)
        steps.append(Message(role="user", text=question))
        return _Loop(self.model, self.guard._begin(steps), self.max_model_calls)


def _as_documents(given: Documents) -> list[Document]:
    if isinstance(given, Mapping):
        return [Document(name=str(name), content=text) for name, text in given.items()]
    if not isinstance(given, Iterable | None):
        raise GuardError("documents must be a list of texts, or a mapping from name to text")
    listed = [given] if isinstance(given, str | bytes) else given or ()
    return [
        item if isinstance(item, Document) else Document(name=f"document {number}", content=item)
        for number, item in enumerate(listed, start=1)
    ]


class _Loop:
    def __init__(self, model: Model, state: TurnState, calls_left: int) -> None:
        self.state, self._model, self._calls_left = state, model, calls_left
        self._specs = [tool.spec for name, tool in state.tools.items() if state.allows(name)]
        # A blocked draft and its feedback are for the model alone: neither is history or evidence.
        self._messages: list[Step] = []
        self._taken = 0

    async def adrive(self) -> Answer:
        with made_current(self.state):
            return await adrive(self.steps())

    def steps(self) -> Steps[Answer]:
        try:
            self.state.screen_question()
            draft = yield from self._draft()
        except HardStop:
            return (yield from conclude_stopped(self.state))
        except Exception:
            if not self.state.with_effects(""):
                yield from record_unfinished(self.state)
                raise
            log.exception("the model failed")  # and raising would hide what has been done
            self.state.stop(message(self.state.policy, "unfinished"))
            return (yield from conclude_stopped(self.state))
        return (yield from release(self.state, draft, self._repair))

    def _draft(self) -> Steps[Draft]:
        while self._calls_left:
            reply = yield from self._ask()
            if reply.finish != "stop":  # by a limit or a filter: half a sentence can mislead
                self.state.stop(message(self.state.policy, "unfinished"))
                self.state.ensure_open()
            if not reply.calls:
                return reply.text
            if self._calls_left:  # else no reply could report on them
                yield from self._call(reply.calls)
        reason = message(self.state.policy, "unfinished")
        self.state.stop(reason)
        raise HardStop(reason)

    def _repair(self, draft: str, feedback: str) -> Steps[Draft]:
        if not self._calls_left:
            return None
        if draft.strip():
            self._messages.append(Message(role="assistant", text=draft))
        self._messages.append(Message(role="user", text=feedback))
        return (yield from self._draft())

    def _ask(self) -> Steps[Reply]:
        state = self.state
        state.ensure_open()
        state.emit("model")
        state.ensure_open()  # a listener may have stopped the turn
        fresh = state.seen[self._taken :]
        self._messages += fresh
        self._taken += len(fresh)
        self._calls_left -= 1
        reply = yield Work(partial(self._model.complete, tuple(self._messages), tools=self._specs))
        if not isinstance(reply, Reply) or not isinstance(reply.text, str | None):
            raise ModelError("a model's complete() must give a Reply, whose text is a string")
        state.usage += reply.usage
        return reply

    def _call(self, calls: Sequence[ToolCall]) -> Steps[None]:
        branches = [call_by_name(self.state, c.name, c.arguments, c.id) for c in calls]
        if all(self.state.request(c.name, c.arguments).writes is False for c in calls):
            yield Together(branches)
            return
        for branch in branches:  # in order, so that no write starts beside a call that fails
            yield from branch
