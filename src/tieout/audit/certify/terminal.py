"""The verdict for a terminal."""

from rich.text import Text

from tieout import lexicon
from tieout.audit.certify.certificate import LevelRow
from tieout.audit.certify.pages import shown
from tieout.audit.certify.report import Written
from tieout.report import Decision, Verdict
from tieout.views.terminal import Screen, one_line, plural

_WORDS = lexicon.load("certify")
_STYLES = {"ready": "green", "met": "green", "not_ready": "red", "missed": "red"}


def show_verdict(screen: Screen, written: Written) -> None:
    report = written.certificate
    subject = f"{report.agent}, {'with' if report.guarded else 'without'} the guard"
    verdict = Text(_WORDS["verdicts"][report.verdict].upper(), f"bold {_style(report.verdict)}")
    screen.line(one_line(subject) if report.agent else "", lead=verdict + Text("  "))
    screen.line()
    for row in report.service_levels:
        if row.decides:
            result = Text(f"  {row.result:9}", _style(row.result))
            target = f"{row.limit} {shown(row.target, row.unit)}"
            screen.line(f"{row.service_level}, {target}", lead=result)
        screen.line(Text(one_line(_evidence(row)), "dim"), lead=" " * 13)
    if not report.service_levels:
        screen.line("No service level is set: add [service_levels] to tieout.toml.", lead="  ")
    screen.line()
    for caveat in report.caveats:
        screen.line(caveat, lead="  - ")
    if report.caveats:
        screen.line()
    screen.line(one_line(", ".join(map(str, written.files)), 1000), lead="Wrote ")
    if written.tied_out.decision is Decision.PASS:
        tied = sum(finding.verdict is Verdict.SUPPORTED for finding in written.tied_out.findings)
        screen.line(f"The report ties out against its data: {plural(tied, 'claim')} supported.")


def _style(outcome: str) -> str:
    return _STYLES.get(outcome, "yellow")


def _evidence(row: LevelRow) -> str:
    measured, low, high = (shown(value, row.unit) for value in (row.measured, row.low, row.high))
    parts = {
        f"{measured} ({low} to {high}) in {plural(row.cases, 'case')}": row.cases,
        f"{plural(row.unscored, 'run')} unscored": row.unscored,
        f"needs about {shown(row.cases_needed)}": row.cases_needed,
    }
    said = "; ".join(part for part, applies in parts.items() if applies)
    return f"{row.source}: {said}" if row.source else "no evidence"
