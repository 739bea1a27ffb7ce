"""A request that a framework makes of its model: the stop before it, and the check after it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from tieout.guard import Answer, HardStop
from tieout.guard.history import read_history
from tieout.guard.release import checked, conclude_stopped, release
from tieout.guard.steps import Steps, Work
from tieout.integrations.answers import NoAnswer
from tieout.integrations.hosted import HostedTurn
from tieout.models import Usage
from tieout.report import Decision
from tieout.run import Message, ToolCall

R = TypeVar("R")


class View(NamedTuple):
    """How the framework's messages must change on their way to the model."""

    user_text: Callable[[str], str | None]  # None for a message that stays
    result_text: Callable[[str | None], str | None]  # by call id; None for a result that stays
    aside: Sequence[Message]  # to add: blocked drafts and their feedback, which no history keeps


class Draft(NamedTuple):
    """A reply of the model."""

    text: str  # JSON, for a structured answer
    goes_on: bool  # it asks for tools, or is not the last for another reason
    usage: Usage
    messages: Sequence[Any]  # the reply itself, which holds the calls that the provider ran
    is_cut: bool = False  # by a limit or a filter


@dataclass(frozen=True, slots=True)
class Ruling(Generic[R]):
    """What to give the framework: the last reply if it is `kept`, and else one with `text`.

    Without an `answer` the turn goes on, and a reply that is not kept loses only its text.
    """

    replies: Sequence[R]  # all that were paid for. There is none after a stop
    kept: bool
    is_shadow: bool  # so nothing may change
    text: str = ""
    answer: Answer | None = None


class GoesOn(Exception):
    """Hands a reply that is no answer back to the framework's loop."""


class Exchange(Generic[R]):
    """`structured` says that the caller cannot take prose, and gets `NoAnswer` in its place."""

    def __init__(
        self,
        ask: Callable[[View], R] | Callable[[View], Awaitable[R]],
        read: Callable[[R], Draft],
        *,
        structured: bool,
    ) -> None:
        self._ask, self._read, self._structured = ask, read, structured
        self._replies: list[R] = []
        self._aside: list[Message] = []
        self._text = ""

    def steps(self, turn: HostedTurn) -> Steps[Ruling[R]]:
        state = turn.state
        try:
            draft = yield from self._draft(turn)
            answer = yield from release(state, draft, partial(self._repair, turn))
        except GoesOn:
            return Ruling(self._replies, (yield from self._may_keep_remark(turn)), state.shadow)
        except HardStop:
            if not turn.stopped:
                raise
            answer = yield from conclude_stopped(state)
        except state.signals:
            raise
        except Exception:
            yield from turn.record_interruption()
            raise
        if is_replaced(answer) and (self._structured or state.is_nested):
            raise NoAnswer(answer)
        kept = not is_replaced(answer) and answer.text == self._text
        return Ruling(self._replies, kept, state.shadow, answer.text, answer)

    def _draft(self, turn: HostedTurn) -> Steps[str]:
        turn.before_model()
        view = View(turn.user_text, turn.result_text, tuple(self._aside))
        reply: R = yield Work(partial(self._ask, view))
        draft = self._read(reply)
        self._replies.append(reply)
        self._text = draft.text
        turn.state.usage += draft.usage
        turn.catch_up([s for s in read_history(draft.messages) if isinstance(s, ToolCall)])
        if draft.is_cut:  # half a sentence can mislead
            turn.stop()
        turn.state.ensure_open()
        if draft.goes_on:
            raise GoesOn
        return draft.text

    def _repair(self, turn: HostedTurn, draft: str, feedback: str) -> Steps[str]:
        if draft.strip():
            self._aside.append(Message(role="assistant", text=draft))
        self._aside.append(Message(role="user", text=feedback))
        return (yield from self._draft(turn))

    def _may_keep_remark(self, turn: HostedTurn) -> Steps[bool]:
        """Text beside a call reaches the user too, and gets no repair."""
        if turn.state.shadow or not self._text.strip():
            return True
        if self._structured:  # where a framework may take it for the answer
            return False
        report = yield from checked(self._text, turn.state)
        return report is not None and report.decision is Decision.PASS


def is_replaced(answer: Answer) -> bool:
    """Whether code wrote the text, and the model did not."""
    return answer.status in ("stopped", "withheld") and not answer.shadow
