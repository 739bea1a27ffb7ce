"""Traces, verifications and replays for a terminal."""

from collections import Counter
from datetime import datetime

from rich.text import Text

from tieout.ledger.records import StoredRun, Traced
from tieout.ledger.replay import Replay
from tieout.ledger.verification import Verification
from tieout.models.chat import as_text
from tieout.report import Finding, Verdict
from tieout.views.terminal import Screen, describe_source, one_line, plural, show_report

_STYLES = {Verdict.SUPPORTED: "green", Verdict.UNVERIFIABLE: "yellow", Verdict.CONTRADICTED: "red"}
_AROUND = 120  # characters of the answer on each side of the value
_MAX_CELLS = 12
_UNREPLAYED = {
    "redacted": "redacted, and so not comparable",
    "erased": "erased",
    "no_draft": "with no draft to check",
}


def show_traced(screen: Screen, hit: Traced) -> None:
    finding, stored, style = hit.finding, hit.stored, _STYLES[hit.finding.verdict]
    title = f"{one_line(finding.text or '')}  {finding.verdict}"
    lead = Text(f"{screen.marks[finding.verdict]} ", f"bold {style}")
    screen.line(Text.assemble((title, "bold"), (f" ({one_line(finding.rule)})", "dim")), lead=lead)
    rows: list[tuple[str, Text | str]] = [
        ("question", one_line(stored.question)),
        ("answer" if hit.delivered else "not sent", _in_context(hit.report.answer, finding, style)),
        ("why", one_line(finding.reason, 1000)),
        ("formula", one_line(finding.formula or "", 1000)),
        ("should be", one_line(finding.correction or "")),
        *(("cell", describe_source(source)) for source in finding.sources[:_MAX_CELLS]),
    ]
    if (more := len(finding.sources) - _MAX_CELLS) > 0:
        rows.append(("cell", f"and {more:,} more"))
    for call in hit.calls:
        ended = [event.at for event in stored.events if event.source_ref == call.source_ref]
        when = f", {_time(ended[-1])}" if ended else ""
        rows.append(
            ("call", one_line(f"{call.name} {as_text(call.arguments)}") + f": {call.outcome}{when}")
        )
    rows += [("run", _name(stored)), ("time", f"{_time(stored.at)}, entry {stored.seq:,}")]
    for label, detail in rows:
        if detail:
            screen.line(detail, lead=Text(f"  {label + ':':11}", "dim"))


def show_verification(screen: Screen, found: Verification, what: str) -> None:
    if not found.ok:
        screen.line(one_line(f"{found.problem} ({what})", 1000), lead=Text("FAILED ", "bold red"))
        return
    count = f"{found.entries:,} {'entry' if found.entries == 1 else 'entries'}"
    erased = f", {plural(found.erased, 'run')} erased on record" if found.erased else ""
    screen.line(f"{count} as written{erased}: {one_line(what)}", lead=Text("OK ", "bold green"))
    if found.vouched_to:
        screen.line(f"A signed checkpoint vouches up to entry {found.vouched_to:,}.", lead="   ")
    else:
        limit = "No signature was checked, so a careful rewrite or a cut tail would not show."
        screen.line(limit, lead="   ")


def show_stored(screen: Screen, stored: StoredRun) -> None:
    screen.line(f"{_name(stored)}, {_time(stored.at)}", lead=Text("   run: ", "dim"))
    if stored.report:
        screen.line()
        show_report(screen, stored.report)
    elif stored.delivered:
        screen.line(one_line(stored.delivered, 1000), lead=Text("   sent: ", "dim"))


def show_replay(screen: Screen, found: Replay) -> None:
    for change in found.changes:
        moved = (
            f"{change.was} -> {change.now}" if change.was != change.now else f"still {change.now}"
        )
        title = one_line(f"{found.id}, draft {change.draft}")
        screen.line(Text.assemble((f"{title}: ", "bold"), moved))
        for sign, findings in (("-", change.gone), ("+", change.new)):
            for f in findings:
                words = f'"{f.text}" ' if f.text else ""
                screen.line(one_line(f"{words}{f.rule}, {f.decision}"), lead=f"  {sign} ")


def show_replay_totals(screen: Screen, results: Counter[str], moves: Counter[str]) -> None:
    counts = [f"{results['same']:,} the same", f"{results['changed']:,} changed"]
    counts += [f"{results[name]:,} {words}" for name, words in _UNREPLAYED.items() if results[name]]
    screen.line(", ".join(counts), lead=Text(f"{plural(results.total(), 'run')}: ", "bold"))
    for move, count in moves.most_common():
        screen.line(f"{count:,} {move}", lead="  ")


def _in_context(answer: str, finding: Finding, style: str) -> Text:
    start, end = finding.start or 0, finding.end or 0
    before, after = answer[max(0, start - _AROUND) : start], answer[end : end + _AROUND]
    return Text.assemble(
        "..." * (start > _AROUND) + one_line(f"{before}["),
        (one_line(answer[start:end]), f"bold {style}"),
        one_line(f"]{after}") + "..." * (len(answer) > end + _AROUND),
    )


def _name(stored: StoredRun) -> str:
    return stored.run_id if stored.id is None else f"{one_line(str(stored.id))} ({stored.run_id})"


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC"
