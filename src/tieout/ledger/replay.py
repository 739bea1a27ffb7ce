"""Checks a stored run again, and says what comes out differently."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, Field

from tieout.engine import check
from tieout.ledger.records import StoredRun
from tieout.policy import Policy
from tieout.report import Decision, Finding, Report
from tieout.run import Run, ToolCall


class Change(BaseModel):
    """A draft whose decision or findings are not the stored ones."""

    draft: int = Field(description="From 1.")
    was: Decision
    now: Decision
    gone: list[Finding]
    new: list[Finding]


class Replay(BaseModel):
    """`redacted` differs from what was stored, but its evidence is no longer whole."""

    id: str | int
    run_id: str
    result: Literal["same", "changed", "redacted", "erased", "no_draft"]
    stored_version: str = ""
    changes: list[Change] = []


def replay(stored: StoredRun, policy: Policy | None = None) -> Replay:
    """Under the run's own policy, or another. What the guard knew about its tools stays known."""
    found = Replay(
        id=stored.name, run_id=stored.run_id, result="same", stored_version=stored.tieout_version
    )
    if stored.run is None or not stored.reports:
        found.result = "erased" if stored.erased else "no_draft"
        return found
    if policy is None:
        policy = stored.policy
    elif stored.status != "checked":
        policy = policy.model_copy(update={"tools": {**stored.policy.tools, **policy.tools}})
    found.changes = list(_changes(stored.run, stored.reports, policy))
    if found.changes:
        found.result = "redacted" if stored.redacted else "changed"
    return found


def _changes(run: Run, reports: tuple[Report, ...], policy: Policy) -> Iterator[Change]:
    for number, was in enumerate(reports, start=1):
        # A model or the user's own code is not run again: what it found is decided on afresh.
        kept = [f.model_copy() for f in was.findings if f.tier != "rules"]
        now = check(_as_drafted(run, was), policy=policy, extra_checks=[lambda _, kept=kept: kept])
        gone, new = _only_in(was, now), _only_in(now, was)
        if gone or new or was.decision is not now.decision:
            yield Change(draft=number, was=was.decision, now=now.decision, gone=gone, new=new)


def _as_drafted(run: Run, report: Report) -> Run:
    """Without the calls that a later repair made."""
    calls = [position for position, step in enumerate(run.steps) if isinstance(step, ToolCall)]
    end = calls[len(report.tool_calls)] if len(report.tool_calls) < len(calls) else None
    return run.model_copy(update={"steps": run.steps[:end], "answer": report.answer})


def _only_in(report: Report, other: Report) -> list[Finding]:
    """The wording of a reason may improve from release to release, and is no difference."""

    def gist(f: Finding) -> tuple[object, ...]:
        cells = sorted((source.source_ref, source.pointer) for source in f.sources)
        return (f.rule, f.verdict, f.start, f.end, f.decision, f.correction, f.formula, *cells)

    unmatched, only = Counter(map(gist, other.findings)), []
    for finding in report.findings:
        unmatched[gist(finding)] -= 1
        if unmatched[gist(finding)] < 0:
            only.append(finding)
    return only
