"""An answer as it goes out: untraced claims marked, failures disclosed, sources in footnotes."""

from collections import defaultdict
from collections.abc import Iterator

from tieout.guard.privacy import scrub
from tieout.guard.screening import screened_step
from tieout.guard.state import TurnState
from tieout.guard.untold import SILENT
from tieout.guard.wording import message
from tieout.report import Finding, Report, Source, Verdict
from tieout.run import Outcome, ToolCall

_MAX_SOURCES = 4


def annotate(report: Report, state: TurnState) -> str:
    """The answer with its additions. Only a nested turn's loses words: its untraced claims."""
    additions: dict[int, list[str]] = defaultdict(list)
    notes: list[str] = []
    for finding in report.faults:
        if finding.end is None:
            notes.append(_note(finding, state))
        else:
            additions[finding.end].append(message(state.policy, "mark"))
    footnotes: dict[str, int] = {}
    for end, footnote in _footnotes(report) if state.policy.guard.footnotes else ():
        # The caret keeps these apart from the model's own [1].
        additions[end].append(f"[^{footnotes.setdefault(footnote, len(footnotes) + 1)}]")

    cut = {
        at
        for finding in (report.faults if state.is_nested else ())
        for at in range(finding.start or 0, finding.end or 0)
    }

    def kept(start: int, end: int) -> str:
        text = report.answer[start:end]
        return "".join(c for at, c in enumerate(text, start) if at not in cut) if cut else text

    pieces, position = [], 0
    for end in sorted(additions):
        pieces += [kept(position, end), *(f" {m}" for m in dict.fromkeys(additions[end]))]
        position = end
    parts = ["".join(pieces) + report.answer[position:], *dict.fromkeys(notes)]
    if footnotes:
        lines = (f"[^{number}]: {footnote}" for footnote, number in footnotes.items())
        parts.append("\n".join((message(state.policy, "sources"), *lines)))
    return "\n\n".join(parts)


def _note(finding: Finding, state: TurnState) -> str:
    references = {source.source_ref for source in finding.sources}
    calls = (s for s in state.steps if isinstance(s, ToolCall) and s.source_ref in references)
    call = next(calls, None)
    if finding.rule != SILENT or call is None:
        return message(state.policy, "review_note")
    if tool := state.effects.overtaken.get(call.source_ref or ""):
        return message(state.policy, "overtaken", tool)
    if call.outcome is Outcome.PENDING:
        return message(state.policy, "pending", call.name)
    if call.outcome is Outcome.OK:
        return message(state.policy, "cut_note")
    if state.effects.in_doubt(state.request(call.name, call.arguments)):
        return message(state.policy, "unknown", call.name)
    if call.outcome is Outcome.REJECTED:
        shown = screened_step(call, state.policy)
        return message(state.policy, "refused_note", call.name, str(shown.output))
    return message(state.policy, "failed_note", call.name)


def _footnotes(report: Report) -> Iterator[tuple[int, str]]:
    for finding in report.findings:
        traced = finding.verdict is Verdict.SUPPORTED and not finding.rule.startswith("tool.")
        if traced and finding.end is not None and finding.sources:
            places = dict.fromkeys(map(_place, finding.sources[:_MAX_SOURCES]))
            more = ", ..." if len(finding.sources) > _MAX_SOURCES else ""
            working = f"{finding.formula}, from " if finding.formula else ""
            yield finding.end, " ".join(f"{working}{', '.join(places)}{more}".split())


def _place(source: Source) -> str:
    name, _, digest = source.source_ref.rpartition(":")  # a document's name may be its path
    return f"{scrub(name)}:{digest} {source.pointer}".strip(": ")
