"""The data of a report. Its pages print nothing that is not here, rounded as it is here."""

import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_serializer

from tieout._version import __version__
from tieout.audit.certify.samples import Exhibit, Measure
from tieout.audit.certify.verdict import Readiness, Result

Unit = Literal["%", "score"]
Change = Literal["better", "worse", "none", "could be chance"]


class Figure(BaseModel):
    """A rate or a time. `runs` is the anchor, in the HTML report, of the runs behind it."""

    percent: float | None = None
    milliseconds: float | None = None
    count: int | None = None
    total: int | None = None
    unscored: int = 0
    runs: str


class LevelRow(BaseModel):
    """What one source shows about one service level. A level with no evidence has no source."""

    service_level: str
    source: str | None = None
    measure: Measure
    unit: Unit
    limit: Literal["at most", "at least"]
    target: float
    decides: bool = Field(True, description="Whether its result is that of the whole level.")
    result: Result = Result.UNPROVEN
    measured: float | None = None
    low: float | None = None
    high: float | None = None
    cases: int = 0
    unscored: int = 0
    cases_needed: int | None = Field(None, description="To meet the level, if the rate holds.")
    why_open: str | None = None
    runs: str | None = None


class Comparison(BaseModel):
    measure: str
    unguarded: Figure | None
    guarded: Figure | None
    change: Change | None = None

    @model_serializer
    def _as_one_row(self) -> dict[str, Any]:
        """Flat like its table, so that a check finds each figure under the measure's name."""
        row: dict[str, Any] = {"measure": self.measure, "change": self.change}
        for arm, figure in (("unguarded", self.unguarded), ("guarded", self.guarded)):
            fields = figure.model_dump(exclude_defaults=True) if figure else {}
            row |= {f"{arm}_{name}": value for name, value in fields.items()}
        return row


class RootCause(BaseModel):
    cause: str
    is_fault: bool
    logs: int
    # Advice is no data, and its imperatives would read as planted instructions there.
    meaning: str = Field(exclude=True)
    fix: str = Field(exclude=True)
    runs: str


class OpenFinding(BaseModel):
    finding: str
    count: int
    out_of: int
    runs: str
    example: Exhibit | None = Field(None, exclude=True)  # what an agent said is no data


class Provision(BaseModel):
    law: str
    provision: str
    asks: str
    evidence: list[str]
    not_covered: str


class Input(BaseModel):
    file: str
    kind: str
    fingerprint: str = Field(description="A file's hash, or a ledger's head hash.")


class Certificate(BaseModel):
    """The result of `tieout certify`."""

    model_config = ConfigDict(serialize_by_alias=True, populate_by_name=True)

    schema_version: Literal[1] = Field(1, alias="schema")
    kind: Literal["certify"] = "certify"
    tieout_version: str = __version__
    date: datetime.date
    verdict: Readiness
    missed_without_guard: list[Measure]
    agent: str | None
    model: str | None
    scripted: bool
    guarded: bool
    confidence_percent: int = 95
    caveats: list[str]
    service_levels: list[LevelRow]
    before_and_after: list[Comparison]
    by_fault: list[Comparison]
    incidents_triaged: int
    root_causes: list[RootCause]
    open_findings: list[OpenFinding]
    untested: list[str]
    provisions: list[Provision]
    terms: dict[str, str]
    inputs: list[Input]
    hash_algorithm: str = "SHA-256"
    copies: list[str] = Field(description="Files with the same bytes as an input.")
    repeats_left_out: int
    policy_ref: str
    commands: list[str]
    made_elsewhere: list[str] = Field(description="Inputs that do not say which command made them.")

    @property
    def levels(self) -> list[LevelRow]:
        """One row for each service level."""
        return [row for row in self.service_levels if row.decides]
