"""What a check of one answer found, and what the policy decided."""

from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from tieout._version import __version__
from tieout.run import Outcome


class Verdict(StrEnum):
    """What the evidence says about a claim."""

    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"
    UNVERIFIABLE = "unverifiable"


class Decision(StrEnum):
    """What to do with an answer, mildest first."""

    PASS = "pass"
    REVIEW = "review"
    BLOCK = "block"


class _Part(BaseModel):
    # Fields that a later release adds are kept, so that its reports open whole here too.
    model_config = ConfigDict(extra="allow", populate_by_name=True, serialize_by_alias=True)


class Source(_Part):
    """Where a value stands in the evidence."""

    source_ref: str
    pointer: str = Field(
        "",
        description="A JSON pointer into the result. Inside text, `#cell=ROW,COLUMN` (from 1) "
        "or `#char=START,END` (from 0, end exclusive) follows it.",
    )
    value: str = ""
    label: str = Field("", description="What the value is, in the evidence's own words.")


class Span(_Part):
    """Words of the answer. Offsets count code points, and the end is exclusive."""

    start: int
    end: int
    text: str


class Finding(_Part):
    """One verdict, with its working. Offsets are null when it is about no particular words."""

    rule: str
    verdict: Verdict
    start: int | None = None
    end: int | None = None
    text: str | None = None
    reason: str
    correction: str | None = None
    formula: str | None = None
    sources: list[Source] = Field(default_factory=list)
    decision: Decision | None = Field(None, description="What the policy makes of this finding.")
    tier: str = Field(
        "rules", description="What made it: `rules`, `guard`, `custom`, `entailment` or `llm`."
    )
    confidence: float | None = Field(None, description="From 0 to 1, where a model made it.")


class CallSummary(_Part):
    """A tool call of the run, and how it ended."""

    id: str
    name: str
    outcome: Outcome
    source_ref: str


class Report(_Part):
    """The result of checking one answer."""

    schema_version: Literal[1] = Field(1, alias="schema")
    id: str | int | None = None
    origin: str | None = Field(None, description="The file and line of a run that has no id.")
    run_id: str | None = Field(None, description="The run's id in the ledger that recorded it.")
    decision: Decision
    findings: list[Finding]
    tool_calls: list[CallSummary]
    unchecked: list[Span] = Field(description="Prose that no check read. It is not verified.")
    claim_coverage: float | None = Field(
        description="The share of claims that are supported or contradicted."
    )
    traceability: float | None = Field(
        description="The share of figures, identifiers and dates that are supported."
    )
    answer: str = ""
    turn: int | None = Field(
        None, description="Which assistant message this is, from 1, when every turn is checked."
    )
    tieout_version: str = __version__
    policy_ref: str = Field("", description="A hash of the policy that decided.")

    @property
    def faults(self) -> list[Finding]:
        """The findings that keep the answer from passing."""
        return [f for f in self.findings if f.decision in (Decision.REVIEW, Decision.BLOCK)]

    def to_dict(self) -> dict[str, Any]:
        """The report as JSON-ready data."""
        return self.model_dump(mode="json")
