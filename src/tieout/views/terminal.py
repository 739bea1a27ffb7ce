"""A report for a terminal. Every mark is a symbol too, so it reads the same without colour."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from rich.console import Console
from rich.text import Text

from tieout.report import Decision, Finding, Report, Source, Verdict
from tieout.statistics import Rate

RATE_NAME_WIDTH = 30
_STYLES = {Decision.PASS: "green", Decision.REVIEW: "yellow", Decision.BLOCK: "red"}
_MARKS = {Verdict.SUPPORTED: "✓", Verdict.CONTRADICTED: "✗", Verdict.UNVERIFIABLE: "?"}
_ASCII_MARKS = {Verdict.SUPPORTED: "ok", Verdict.CONTRADICTED: "X", Verdict.UNVERIFIABLE: "?"}
_MAX_WIDTH = 100
_MAX_SOURCES = 4
_MAX_CALLS = 12
_MAX_QUOTE = 200
# Characters that move the cursor, recolour or reorder text, or hide in it.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """Someone else's text, with whatever could steer a terminal written out as an escape."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, limit: int = _MAX_QUOTE) -> str:
    words = " ".join(text.split())
    return printable(words if len(words) <= limit else words[: limit - 3] + "...")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Screen:
    """Writes wrapped lines to a stream, in colour where the stream is a terminal."""

    def __init__(self, stream: TextIO) -> None:
        self.console = Console(file=stream, markup=False, emoji=False, highlight=False)
        self.marks = _MARKS if self.console.encoding.startswith("utf") else _ASCII_MARKS

    def line(self, text: Text | str = "", *, lead: Text | str = "") -> None:
        """`lead` begins the first line, and the others are indented to match it."""
        head = Text.assemble(lead)
        width = max(min(self.console.width, _MAX_WIDTH) - head.cell_len, 20)
        rows = []
        for row in Text.assemble(text).wrap(self.console, width, overflow="fold", tab_size=4):
            rows.append(head + row)
            rows[-1].rstrip()
            head = Text(" " * head.cell_len)
        self.console.print(Text("\n").join(rows), soft_wrap=True)


def show_rate(screen: Screen, name: str, rate: Rate) -> None:
    figures = "no such runs"
    if rate.rate is not None:
        fraction = f"{rate.count:,}/{rate.total:,}"
        figures = f"{rate.rate:6.1%} {fraction:>13}  {rate.low:6.1%} to {rate.high:6.1%}"
    screen.line(f"{name:{RATE_NAME_WIDTH}} {figures}", lead="  ")


class _Marked(NamedTuple):
    finding: Finding
    mark: str
    style: str


def show_report(screen: Screen, report: Report) -> None:
    """The answer with each claim marked, and then the working behind each fault and formula."""
    marked = list(_marked(report, screen.marks))
    show_headline(screen, report)
    screen.line()
    screen.line(_answer(report, marked), lead="  ")
    for entry in marked:
        if _needs_explaining(entry.finding):
            screen.line()
            _show_finding(screen, entry)
    if derived := [m for m in marked if m.finding.formula and not _needs_explaining(m.finding)]:
        screen.line()
        for entry in derived:
            working = (
                f"{one_line(entry.finding.text or '')} = {one_line(entry.finding.formula or '')}"
            )
            screen.line(working, lead=Text(f"  {entry.mark} ", entry.style))
    if report.unchecked or report.tool_calls:
        screen.line()
    if report.unchecked:
        quotes = " ".join(f'"{one_line(span.text, 60)}"' for span in report.unchecked[:3])
        more = f" and {len(report.unchecked) - 3} more" if len(report.unchecked) > 3 else ""
        screen.line(quotes + more, lead=Text("  not checked: ", "dim"))
    if report.tool_calls:
        screen.line(_calls(report), lead=Text("  tool calls:  ", "dim"))


def show_headline(screen: Screen, report: Report) -> None:
    name = report.origin if report.id is None else str(report.id)
    turn = f" turn {report.turn}" if report.turn else ""
    title = f"{one_line(name or 'answer')}{turn}: "
    decision = Text(f"{report.decision.upper():6} ", f"bold {_STYLES[report.decision]}")
    screen.line(Text.assemble((title, "bold"), _counts(report)), lead=decision)


class Tally:
    """The counts of a batch."""

    def __init__(self) -> None:
        self.decisions: Counter[Decision] = Counter()
        self.rules: Counter[str] = Counter()
        self.nothing_checked = 0
        self.unreadable = 0

    def add(self, report: Report) -> None:
        self.decisions[report.decision] += 1
        self.rules.update({finding.rule for finding in report.faults})
        self.nothing_checked += _passed_unread(report)


def show_tally(screen: Screen, tally: Tally) -> None:
    counts = [Text(f"{tally.decisions[d]:,} {d}", _STYLES[d]) for d in Decision]
    if tally.unreadable:
        counts.append(Text(f"{tally.unreadable:,} unreadable", "bold red"))
    total = Text(f"{plural(tally.decisions.total(), 'answer')}: ", "bold")
    screen.line(Text(", ").join(counts), lead=total)
    if tally.nothing_checked:
        screen.line(f"{tally.nothing_checked:,} passed with no claim checked", lead="  ")
    width = len(f"{max(tally.rules.values(), default=0):,}")
    for rule, count in sorted(tally.rules.items(), key=lambda item: (-item[1], item[0])):
        screen.line(one_line(rule), lead=f"  {count:>{width},} ")


def _passed_unread(report: Report) -> bool:
    return report.decision is Decision.PASS and report.claim_coverage is None


def _needs_explaining(finding: Finding) -> bool:
    passes = finding.decision in (None, Decision.PASS)
    return finding.verdict is not Verdict.SUPPORTED or not passes


def _marked(report: Report, marks: dict[Verdict, str]) -> Iterator[_Marked]:
    number = 0
    for finding in report.findings:
        mark, style = marks[finding.verdict], _STYLES[Decision.PASS]
        if _needs_explaining(finding):
            number += 1
            blocks = finding.decision is Decision.BLOCK
            mark, style = f"{mark}{number}", _STYLES[Decision.BLOCK if blocks else Decision.REVIEW]
        yield _Marked(finding, mark, style)


def _answer(report: Report, marked: list[_Marked]) -> Text:
    """Each claim in brackets that close with its mark. A claim inside another nests."""
    opening: dict[int, list[_Marked]] = {}
    closing: dict[int, list[_Marked]] = {}
    for entry in sorted(marked, key=lambda m: (m.finding.start or 0, -(m.finding.end or 0))):
        start, end = entry.finding.start, entry.finding.end
        if start is not None and end is not None and start < end:
            opening.setdefault(start, []).append(entry)
            closing.setdefault(end, []).insert(0, entry)
    text, inside, position = Text(), list[_Marked](), 0
    for cut in sorted({*opening, *closing, len(report.answer)}):
        text.append(printable(report.answer[position:cut]), inside[-1].style if inside else "")
        for entry in closing.get(cut, ()):
            text.append(f" {entry.mark}]", f"bold {entry.style}")
            inside.remove(entry)
        for entry in opening.get(cut, ()):
            text.append("[", f"bold {entry.style}")
            inside.append(entry)
        position = cut
    text.rstrip()
    return text


def _show_finding(screen: Screen, entry: _Marked) -> None:
    finding = entry.finding
    words = f'"{one_line(finding.text)}"  ' if finding.text else ""
    rule = one_line(finding.rule) + (f", {finding.decision}" if finding.decision else "")
    lead = Text(f"  {entry.mark} ", f"bold {entry.style}")
    indent = " " * lead.cell_len
    screen.line(Text.assemble((words, "bold"), (f"({rule})", "dim")), lead=lead)
    screen.line(one_line(finding.reason, 1000), lead=indent)
    details = [("evidence", describe_source(source)) for source in finding.sources[:_MAX_SOURCES]]
    if len(finding.sources) > _MAX_SOURCES:
        details.append(("evidence", f"and {len(finding.sources) - _MAX_SOURCES:,} more"))
    details.append(("formula", one_line(finding.formula or "")))
    details.append(("should be", one_line(finding.correction or "")))
    for label, detail in details:
        if detail:
            screen.line(detail, lead=Text(f"{indent}{label + ':':11}", "dim"))


def describe_source(source: Source) -> str:
    label = f" ({one_line(source.label, 80)})" if source.label else ""
    place = one_line(f"{source.source_ref} {source.pointer}")
    return f"{one_line(source.value)}{label} at {place}".lstrip()


def _counts(report: Report) -> str:
    verdicts = Counter(finding.verdict for finding in report.findings)
    counts = [f"{verdicts[verdict]} {verdict}" for verdict in Verdict if verdicts[verdict]]
    if _passed_unread(report):
        return "no claim was checked, so nothing is verified"
    if report.unchecked:
        counts.append(f"{plural(len(report.unchecked), 'sentence')} not checked")
    return ", ".join(counts)


def _calls(report: Report) -> str:
    """The latest calls, since the answer mostly rests on them."""
    calls = Counter(f"{one_line(call.name)} {call.outcome}" for call in report.tool_calls)
    shown = [call + (f" x{count}" if count > 1 else "") for call, count in calls.items()]
    return ", ".join(["..."] * (len(shown) > _MAX_CALLS) + shown[-_MAX_CALLS:])
