"""The run view as one file, which needs no server and no network."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from tieout.policy import Policy
from tieout.report import Report
from tieout.run import Run
from tieout.views.environment import render
from tieout.views.run_view import run_view


class _Section(NamedTuple):
    key: str
    name: str
    question: str
    report: Report
    html: Markup


def html_report(checked: Iterable[tuple[Run, Report]], policy: Policy) -> str:
    """A page for one run, or for several under an index. Each report follows its own run."""
    sections = [
        _section(run, report, policy, f"run{number}")
        for number, (run, report) in enumerate(checked, start=1)
    ]
    decisions = Counter(section.report.decision.value for section in sections)
    return render("report.html", sections=sections, decisions=decisions)


def _section(run: Run, report: Report, policy: Policy, key: str) -> _Section:
    name = report.origin if report.id is None else str(report.id)
    name = (name or "Answer") + (f", turn {report.turn}" if report.turn else "")
    view = run_view(run, [report], policy, key=key)
    return _Section(key, name, run.question, report, Markup(render("report_run.html", view=view)))
