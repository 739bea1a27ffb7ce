"""What the ledger gives back."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from tieout.policy import Policy
from tieout.report import Decision, Finding, Report
from tieout.run import Outcome, Run, ToolCall

# `checked` is a run that no guard saw, and `unfinished` a turn that ended in an exception.
Status = Literal["passed", "marked", "withheld", "stopped", "unfinished", "checked"]
QueueReason = Literal["flagged", "sampled", "complaint"]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Happening(_Record):
    """One line of a turn's timeline. Its kinds are those of `tieout.guard.Event`."""

    kind: str
    at: datetime
    tool: str | None = None
    outcome: Outcome | None = None
    source_ref: str | None = None


class Note(_Record):
    """A later entry about a run."""

    kind: Literal["review", "complaint", "report", "erasure"]
    seq: int
    at: datetime
    by: str = ""
    reason: str = Field("", description="The reviewer's or the eraser's reason, or the complaint.")
    grounded: bool | None = Field(None, description="A review's decision on the last draft.")
    fault: str = Field("", description="The kind of hallucination, or of complaint.")
    report: Report | None = Field(None, description="What a later check found.")


class Listing(_Record):
    """A run as a list shows it. An erased one has only its id and time."""

    run_id: str = Field(description="The ledger's own name for it, which no other run has.")
    seq: int
    at: datetime
    id: str | int | None = Field(None, description="The input's own id.")
    decision: Decision | None = Field(None, description="On the last draft, if one was checked.")
    status: Status | None = None
    shadow: bool = False
    question: str = Field("", description="Its beginning.")
    answer: str = Field("", description="The beginning of what was delivered.")
    queued: QueueReason | None = Field(None, description="Why it waits for a review.")
    grounded: bool | None = Field(None, description="The decision of its latest review.")
    complained: bool = False
    erased: bool = False


class StoredRun(Listing):
    """All that is known about a run."""

    hash: str
    run: Run | None = Field(None, description="Every attempt of every call, and the last draft.")
    reports: tuple[Report, ...] = Field((), description="One for each checked draft.")
    delivered: str = ""
    events: tuple[Happening, ...] = ()
    latency_ms: float | None = None
    policy: Policy = Policy()
    policy_ref: str = ""
    tieout_version: str = ""
    redacted: bool = False
    notes: tuple[Note, ...] = ()

    @property
    def report(self) -> Report | None:
        return self.reports[-1] if self.reports else None

    @property
    def name(self) -> str | int:
        """The input's own id, or else the ledger's."""
        return self.run_id if self.id is None else self.id

    def was_delivered(self, report: Report) -> bool:
        """Whether the user saw this draft."""
        return report is self.report and reaches_user(self.status, self.shadow)


class Traced(_Record):
    """One place where a value was said, and what stands behind it."""

    stored: StoredRun
    report: Report = Field(description="Of the draft that said it.")
    finding: Finding
    delivered: bool
    calls: tuple[ToolCall, ...] = Field(description="Those that its sources came from.")


def reaches_user(status: Status | None, shadow: bool) -> bool:
    """Whether the last draft of such a turn goes out."""
    return status in ("passed", "marked", "checked") or (shadow and status != "unfinished")
