"""What a guarded turn gives back."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from tieout.errors import TieoutError
from tieout.guard.result import ToolResult
from tieout.models import Usage
from tieout.policy import Policy
from tieout.report import Report
from tieout.run import Outcome, Run, Step

Status = Literal["passed", "marked", "withheld", "stopped"]
EventKind = Literal[
    "model", "call", "result", "retry", "stop", "writing", "check", "repair", "answer", "injection"
]


class HardStop(TieoutError):
    """The turn is over, and the model must not be called again. `str()` of it is for the user."""

    def __init__(self, message: str, result: ToolResult | None = None) -> None:
        super().__init__(message)
        self.result = result  # of the call that failed, where one did


class Event(BaseModel):
    """Progress of a turn. Only the last event, `answer`, holds anything that the model wrote."""

    model_config = ConfigDict(frozen=True)

    kind: EventKind
    tool: str | None = None
    outcome: Outcome | None = None
    source_ref: str | None = None  # of a result
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    answer: "Answer | None" = None


class Answer(BaseModel):
    """`text` is for the user. The rest is the record, and may hold drafts that were blocked."""

    model_config = ConfigDict(frozen=True)

    text: str
    status: Status = Field(description="In shadow mode, what would have happened.")
    shadow: bool = False
    reports: tuple[Report, ...] = Field((), repr=False, description="One for each checked draft.")
    run: Run = Field(repr=False, description="Every attempt of every call, and the last draft.")
    history: tuple[Step, ...] = Field(repr=False, description="What the next turn starts from.")
    events: tuple[Event, ...] = Field((), repr=False)
    usage: Usage = Field(Usage(), repr=False)
    run_id: str | None = Field(None, description="Its name in the ledger, if it was recorded.")
    policy: Policy = Field(Policy(), repr=False, exclude=True)  # with what the tools declare

    @property
    def report(self) -> Report | None:
        """The report on the last draft, or None if none was checked."""
        return self.reports[-1] if self.reports else None

    @property
    def repaired(self) -> bool:
        """Whether the text took the place of a blocked draft."""
        return self.status in ("passed", "marked") and any(e.kind == "repair" for e in self.events)

    def __str__(self) -> str:
        return self.text


Event.model_rebuild()
