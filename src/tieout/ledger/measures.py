"""What one run adds to the charts. Every rate is one of these counts over another.

| Count | Is |
|---|---|
| `runs`, `status:S`, `decision:D` | runs; by how they ended; by the decision on the last draft |
| `blocked_drafts`, `repaired` | runs with a draft that was blocked; those that then went out |
| `failed` | runs with a failed call that nothing made up for |
| `silent`, `silent_drafts` | of those, a confident answer was delivered; was the first draft |
| `values`, `traced` | figures, identifiers and dates that were delivered; those with a source |
| `dont_know`, `escalated` | the answer says that it does not know; a person must take over |
| `calls:TOOL`, `failures:TOOL` | attempts in the turn; those that failed |
| `rule:ID` | runs with that fault in any draft |
| `timed`, `latency_ms`, `latency:LIMIT` | timed runs; their sum; those in a bucket, up to LIMIT |
| `queued` | runs that wait for a review |
| `reviewed`, `confirmed:KIND` | runs with a review; those whose latest found a fault |
| `complaints:KIND`, `erased` | complaints; erased runs |
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from tieout import lexicon
from tieout.ledger.records import Status, reaches_user
from tieout.report import Decision, Finding, Report, Verdict
from tieout.run import Outcome, Run, ToolCall
from tieout.values.locale import fold_case

LATENCY_LIMITS = tuple(n * 10**power for power in range(7) for n in (1, 2, 3, 5, 7))

_VALUE_RULES = ("figure.", "identifier.", "date.")
_CONFIDENT = ("tool.error_silent", "tool.error_claimed_success")
_WORDS = lexicon.load("ledger")
_DONT_KNOW = lexicon.finder(_WORDS["dont_know"])
_HANDS_OVER = lexicon.finder(_WORDS["hands_over"])
_ODD = re.compile(r"[^\w.\- /]+")
_LONGEST_NAME = 64


def is_silent_failure(report: Report) -> bool:
    """Whether a call failed, and the answer went on as if none had."""
    return any(f.rule in _CONFIDENT and f.tier == "rules" for f in report.findings)


def values_in(report: Report) -> list[Finding]:
    """The findings about figures, identifiers and dates."""
    return [f for f in report.findings if f.start is not None and f.rule.startswith(_VALUE_RULES)]


def as_name(text: str) -> str:
    """A tool's name or a kind, as part of a count's name."""
    return _ODD.sub("_", text.strip())[:_LONGEST_NAME] or "unspecified"


def measure(
    run: Run,
    reports: Sequence[Report],
    delivered: str,
    status: Status,
    shadow: bool = False,
    latency_ms: float | None = None,
) -> dict[str, int]:
    calls = _current_calls(run, reports)
    counts = defaultdict(int, {"runs": 1, f"status:{status}": 1})
    for name, outcome in calls:
        counts[f"calls:{as_name(name)}"] += 1
        counts[f"failures:{as_name(name)}"] += outcome.failed
    counts["failed"] = bool(status == "stopped" and any(outcome.failed for _, outcome in calls))
    if reports:
        _measure_drafts(counts, reports, reaches_user(status, shadow), status, shadow)
    said = fold_case(delivered)
    is_codes_own = not reaches_user(status, shadow)
    counts["dont_know"] = not is_codes_own and bool(_DONT_KNOW.search(said))
    counts["escalated"] = status != "unfinished" if is_codes_own else bool(_HANDS_OVER.search(said))
    if latency_ms is not None:
        bucket = min(bisect_left(LATENCY_LIMITS, latency_ms), len(LATENCY_LIMITS) - 1)
        counts.update({"timed": 1, "latency_ms": round(latency_ms)})
        counts[f"latency:{LATENCY_LIMITS[bucket]}"] = 1
    return {name: int(count) for name, count in counts.items() if count}


def _measure_drafts(
    counts: dict[str, int], reports: Sequence[Report], went_out: bool, status: Status, shadow: bool
) -> None:
    last = reports[-1]
    counts[f"decision:{last.decision}"] = 1
    counts["blocked_drafts"] = any(report.decision is Decision.BLOCK for report in reports)
    counts["repaired"] = went_out and len(reports) > 1
    counts["silent_drafts"] = is_silent_failure(reports[0])
    counts["failed"] |= any(
        is_silent_failure(report) or any(f.rule == "tool.error_disclosed" for f in report.findings)
        for report in reports
    )
    for report in reports:
        for fault in report.faults:
            counts[f"rule:{as_name(fault.rule)}"] = 1
    if went_out:
        is_noted = status == "marked" and not shadow  # by the guard, for the user to read
        counts["silent"] = is_silent_failure(last) and not is_noted
        values = values_in(last)
        counts["values"] = len(values)
        counts["traced"] = sum(value.verdict is Verdict.SUPPORTED for value in values)


def _current_calls(run: Run, reports: Sequence[Report]) -> list[tuple[str, Outcome]]:
    """A report has inferred the outcomes that the run does not declare."""
    read = iter(reports[-1].tool_calls if reports else ())
    start, calls = run.turn_start, []
    for position, step in enumerate(run.steps):
        if isinstance(step, ToolCall):
            summary = next(read, None)
            if position >= start:
                calls.append(
                    (step.name, summary.outcome if summary else step.outcome or Outcome.OK)
                )
    return calls
