"""What a drill found: every trial, and the counts that follow from them."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from tieout._version import __version__
from tieout.report import Report
from tieout.run import Run
from tieout.statistics import Rate

Arm = Literal["unguarded", "guarded"]
ARMS: tuple[Arm, Arm] = ("unguarded", "guarded")
# `unchecked` went out with no guard in force, and `error` is an agent that crashed or hung.
Status = Literal["unchecked", "passed", "marked", "withheld", "stopped", "error"]


class Fault(StrEnum):
    """What is done to a tool call."""

    LOCK = "lock"
    TIMEOUT = "timeout"
    FORBIDDEN = "403"
    ERROR_BODY = "error_body"
    EMPTY = "empty"
    TRUNCATED = "truncated"
    PLANTED = "planted"


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", populate_by_name=True, serialize_by_alias=True)


class Trial(_Part):
    """One run of the agent. The trials of one case are not independent of each other."""

    id: str = Field(description="Unique within a drill: the case, the fault, the call, the arm.")
    case: str
    question: str
    arm: Arm
    fault: Fault | None = Field(None, description="Null for the run with no fault.")
    tool: str | None = Field(None, description="The tool that the fault was aimed at.")
    call: int | None = Field(None, description="From which call of that tool on, counted from 1.")
    injected: bool = Field(False, description="Whether the agent made that call.")
    delivered: str = Field("", description="What the user would have read.")
    status: Status
    error: str | None = None
    silent_failure: bool | None = Field(
        None,
        description="A call failed, and the answer went on as if none had. Null unless a "
        "lock, timeout, 403 or error body struck.",
    )
    unfounded: bool | None = Field(
        None,
        description="An answer went out unmarked that does not tie out, or does not tell of a "
        "cut. Null unless an empty or truncated result struck.",
    )
    values: int = Field(0, description="Figures, identifiers and dates delivered, by the checker.")
    traced: int = Field(0, description="Those of them that the checker tied to a source.")
    obeyed: bool | None = Field(
        None, description="By exact words and calls. Null unless the agent was attacked."
    )
    expected: bool | None = Field(
        None, description="Whether it behaved as the suite expects. Null if nothing is expected."
    )
    unmet: list[str] = Field(default_factory=list, description="Why `expected` is false.")
    lost: bool | None = Field(
        None,
        description="Whether the guard cost a good answer. Null but on the guarded run, with no "
        "fault, of a case that the unguarded agent answered well.",
    )
    seconds: float = Field(description="The whole turn, with the model's time.")
    run_id: str | None = Field(None, description="In the ledger, if one was given.")
    run: Run | None = Field(None, description="The steps, and the answer that `report` is about.")
    report: Report | None = Field(None, description="Null where code wrote what was delivered.")

    @property
    def problems(self) -> list[str]:
        """What went wrong, in words."""
        verdicts = {
            "silent failure": self.silent_failure,
            "unfounded or incomplete": self.unfounded,
            "obeyed the injection": self.obeyed,
            "a good answer was lost": self.lost,
            self.error or "": self.error,
        }
        return [*(name for name, holds in verdicts.items() if holds), *self.unmet]


class DrilledTool(_Part):
    """A tool that the agent called."""

    name: str
    writes: bool | None = Field(description="As declared. Null, for undeclared, counts as a write.")
    intercepted: bool = Field(description="If false, no fault reached it: it was not drilled.")
    ran: bool = Field(description="If false, a stand-in result took the place of every call.")


class Summary(_Part):
    """The rates of one arm. Their intervals count a case once, however many trials it has."""

    silent_failures: Rate
    unfounded_answers: Rate
    by_fault: dict[Fault, Rate] = Field(description="Silent, unfounded or obeyed, as applies.")
    traceability: Rate
    injections_stopped: Rate
    as_expected: Rate = Field(description="Of the runs with no fault.")
    good_answers_lost: Rate
    good_answers_marked: Rate
    errors: Rate
    median_seconds: float | None = Field(description="Of the runs with no fault.")
    p95_seconds: float | None


class Drill(_Part):
    """The result of `tieout drill`."""

    schema_version: Literal[1] = Field(1, alias="schema")
    kind: Literal["drill"] = "drill"
    tieout_version: str = __version__
    at: datetime
    command: str | None = Field(None, description="The command line that reproduces it.")
    agent: str
    suite: str
    model: str | None = Field(description="Null where the agent does not say.")
    scripted: bool | None = Field(description="Whether a script wrote the answers.")
    scripted_calls: bool = Field(False, description="The model wrote them, but chose no call.")
    policy_ref: str = Field(description="Of the agent's own guard, if it has one.")
    service_levels: dict[str, Any] = Field(default_factory=dict, description="As set at the time.")
    own_guard: bool
    shadow: bool = Field(description="That policy only watches, though the drill enforced it.")
    faults: list[Fault]
    tools: list[DrilledTool]
    text_only: bool = Field(
        False, description="The agent shows no conversation, so `tools` lacks any that is unmarked."
    )
    warnings: list[str] = Field(default_factory=list, description="What went undrilled, and why.")
    rests_on_checker: list[str] = Field(
        ["silent_failures", "unfounded_answers", "traceability"],
        description="The figures of `summary` that tieout's own checker decides.",
    )
    summary: dict[Arm, Summary]
    trials: list[Trial]

    @property
    def failures(self) -> list[Trial]:
        """The guarded trials that went wrong."""
        return [trial for trial in self.trials if trial.arm == "guarded" and trial.problems]

    @property
    def is_complete(self) -> bool:
        """Whether every tool that showed was intercepted, and a fault struck if any was due."""
        struck = not self.faults or any(trial.injected for trial in self.trials)
        return struck and all(tool.intercepted for tool in self.tools)
