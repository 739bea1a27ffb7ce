"""One run as the templates draw it: its drafts, their claims with sources, and the timeline."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from tieout.policy import Policy
from tieout.report import Decision, Finding, Report, Verdict
from tieout.run import Run
from tieout.views.marked_text import Mark, marked_html
from tieout.views.sources import Citation, Origins
from tieout.views.timeline import Event, Timeline, timeline

_VERDICTS = {
    Verdict.SUPPORTED: ("good", "Supported"),
    Verdict.CONTRADICTED: ("bad", "Contradicted"),
    Verdict.UNVERIFIABLE: ("warn", "Not verified"),
}


class Claim(NamedTuple):
    finding: Finding
    anchor: str
    tone: str
    label: str
    citations: list[Citation]


class Draft(NamedTuple):
    report: Report
    html: Markup
    claims: list[Claim]

    @property
    def counts(self) -> list[tuple[str, int, str]]:
        """The tone, count and name of each verdict that occurs."""
        counted = Counter(claim.finding.verdict for claim in self.claims)
        return [(tone, counted[v], name) for v, (tone, name) in _VERDICTS.items() if counted[v]]


class RunView(NamedTuple):
    question: str
    drafts: list[Draft]
    later: list[Draft]  # checks of the last draft, made after it had gone out
    timeline: Timeline


def run_view(
    run: Run,
    reports: Sequence[Report],
    policy: Policy,
    *,
    later: Sequence[Report] = (),
    events: Sequence[Event] = (),
    key: str = "run",
) -> RunView:
    """`key` keeps the anchors of several runs on one page apart."""
    origins = Origins(run, reports, policy)
    drafts = [_draft(report, n, origins, key) for n, report in enumerate([*reports, *later])]
    steps = timeline(run, reports, events, origins)
    return RunView(run.question, drafts[: len(reports)], drafts[len(reports) :], steps)


def claim_anchor(report: int, finding: int, key: str = "run") -> str:
    """The fragment that opens a finding, by its position and that of its report, both from 0."""
    return f"{key}-claim-{report + 1}-{finding + 1}"


def claim_of(finding: Finding, anchor: str, origins: Origins) -> Claim:
    tone, label = _VERDICTS[finding.verdict]
    if tone == "good" and finding.decision in (Decision.REVIEW, Decision.BLOCK):
        tone, label = "warn", f"{label}, but flagged"
    return Claim(finding, anchor, tone, label, origins.citations(finding.sources))


def _draft(report: Report, number: int, origins: Origins, key: str) -> Draft:
    claims = [
        claim_of(finding, claim_anchor(number, position, key), origins)
        for position, finding in enumerate(report.findings)
    ]
    spans = [(s.start, s.end, s.text, "plain", "not checked", "") for s in report.unchecked]
    spans += [
        (f.start, f.end, f.text, tone, label, anchor)
        for f, anchor, tone, label, _ in claims
        if f.start is not None and f.end is not None and f.text
    ]
    marks = [
        Mark(start, end, tone, label, anchor)
        for start, end, text, tone, label, anchor in spans
        if text and report.answer[start:end] == text
    ]
    return Draft(report, marked_html(report.answer, marks), claims)
