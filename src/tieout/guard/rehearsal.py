"""The seam through which a drill reaches every guard of the agent that it runs."""

from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Protocol

from tieout.guard.attempt import Request
from tieout.guard.steps import Steps, Work
from tieout.guard.tool import Tool
from tieout.policy import Policy

if TYPE_CHECKING:
    from tieout.guard.state import TurnState


class Rehearsal(Protocol):
    """A turn that is rehearsed is not real: it is neither recorded, escalated nor waited on."""

    def enter(self, state: "TurnState", policy: Policy) -> Policy:
        """Takes note of a new turn, and gives the policy that it runs under."""

    def holds(self, request: Request) -> bool:
        """Whether the tool is kept from running, so that nobody is asked to approve it."""

    def perform(self, tool: Tool, request: Request, work: Work) -> Steps[Any]:
        """What the call gives or raises. `work` is the real call."""


REHEARSAL: ContextVar[Rehearsal | None] = ContextVar("tieout_rehearsal", default=None)
# The threads of a pool inherit no context, and a write there must not get past the drill.
UNDER_WAY: list[Rehearsal] = []


def current_rehearsal() -> Rehearsal | None:
    return REHEARSAL.get() or next(reversed(UNDER_WAY), None)
