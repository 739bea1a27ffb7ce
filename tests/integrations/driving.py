"""What a framework, or the proxy, must provide to be run through `scenarios.py`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

from tieout.guard import Answer, Guard
from tieout.guard.history import read_history
from tieout.models import Model, Reply
from tieout.run import Step

_NUMBERS = count(1)


@dataclass
class Delivered:
    """What the caller's own code holds after one turn."""

    output: Any  # the text, or the parsed object. None where the caller got an error instead
    status: str
    run_id: str
    history: Sequence[Step]  # that the next turn starts from
    streamed: str | None = None  # the pieces of text, joined, where the mode streams
    events: str = ""  # all that the stream gave, in any form that shows its words
    answer: Answer | None = None  # where the caller can get one


def delivered(output, answer, history, streamed=None, events=()):
    """For a caller who gets the `Answer`. `history` is in any format."""
    steps = read_history(history)
    return Delivered(output, answer.status, answer.run_id, steps, streamed, str(events), answer)


class Driver(ABC):
    """One agent, with one adapter, for any number of conversations.

    `tools` are plain annotated functions. `output` is a pydantic model for structured answers,
    which the script gives as JSON text. `mode` names a way to call the agent, such as `stream`.
    """

    keeps_remarks = True  # text beside a call, where it passes the check

    def __init__(
        self,
        guard: Guard,
        model: Model,
        tools: Sequence[Callable[..., Any]],
        *,
        mode: str,
        output: type | None = None,
    ):
        self.guard, self.model, self.tools = guard, model, tools
        self.mode, self.output = mode, output
        self.histories: dict[str, Any] = {}

    @cached_property
    def agent(self) -> Any:
        return self.build()

    def build(self) -> Any:
        """The agent, where there is one."""
        return None

    @abstractmethod
    async def ask(self, question: str, conversation: str = "") -> Delivered:
        """One turn of the conversation of that name. A blocking mode runs in a thread."""

    def reply_to(self, messages: Any) -> Reply:
        """The script's next line, for messages in any format. Each call gets an id."""
        reply = self.model.complete(read_history(messages))
        calls = (call.model_copy(update={"id": f"call_{next(_NUMBERS)}"}) for call in reply.calls)
        return Reply(reply.text, tuple(calls), reply.usage, reply.finish)
