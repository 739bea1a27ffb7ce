"""Triage for a terminal: a line for each log, the view of one log, and the summary."""

from rich.text import Text

from tieout.audit.triage.results import Cause, Detail, Diagnosis, RankedChunk, Summary
from tieout.audit.triage.wording import ROLES, SECTIONS, marks_of, place_of, spaced
from tieout.views.terminal import Screen, one_line, plural

_CAUSE_WIDTH = max(map(len, Cause))
_LABEL_WIDTH = 14
_BAR = 30
_LEAST_ROOM = 12  # for the question
_MAX_TEXT = 2000


def show_line(screen: Screen, diagnosis: Diagnosis) -> None:
    cause = f"{diagnosis.cause}{'?' * diagnosis.is_guess}".ljust(_CAUSE_WIDTH + 2)
    name = one_line(diagnosis.name, _MAX_TEXT)  # whole, since --id takes it
    lead = Text.assemble((cause, _style(diagnosis.cause)), (name, "bold"), "  ")
    room = min(screen.console.width, 100) - lead.cell_len
    screen.line(one_line(diagnosis.question, room) if room >= _LEAST_ROOM else "", lead=lead)


def show_detail(screen: Screen, detail: Detail) -> None:
    cause = (str(detail.cause), f"bold {_style(detail.cause)}")
    name = (f"{one_line(detail.name)}: ", "bold")
    screen.line(Text.assemble(name, cause, f" ({detail.confidence} confidence)"))
    screen.line()
    _show_fields(
        screen,
        ("question", detail.question),
        ("answer", detail.answer),
        ("expected", detail.expected_answer),
        ("complaint", detail.complaint),
    )
    screen.line()
    _show_fields(
        screen,
        ("why", detail.reason),
        ("also", ", ".join(detail.secondary_causes)),
        ("symptom", spaced(detail.symptom or "")),
        ("fix to try", detail.fix),
    )
    quotes = [q for q in detail.evidence if q.role not in ("answer", "expected")]
    if quotes:
        _heading(screen, "Evidence")
        _show_fields(screen, *((ROLES[q.role], f'"{q.text}" {place_of(q)}') for q in quotes))
    if detail.citations:
        _heading(screen, "Citations")
    for citation in detail.citations:
        source = f"{citation.source}, rank {citation.rank}" if citation.source else "no chunk"
        screen.line(one_line(f'"{citation.text}" <- {source}', _MAX_TEXT), lead="  ")
    others = "In the knowledge base" if detail.retrieved is None else "Not retrieved"
    for title, chunks in (
        ("Retrieved, by rank", [chunk for chunk in detail.chunks if chunk.rank]),
        (others, [chunk for chunk in detail.chunks if not chunk.rank]),
    ):
        if chunks:
            _heading(screen, f"{title}, with BM25 against the question")
        for chunk in chunks:
            _show_chunk(screen, chunk, marks_of(chunk, detail))


def _show_chunk(screen: Screen, chunk: RankedChunk, marks: list[str]) -> None:
    about = one_line(f"{chunk.id}  {chunk.title or chunk.text}", 60)
    note = Text(f"  <- {', '.join(marks)}" if marks else "", "bold")
    screen.line(Text.assemble(about, note), lead=f"  {chunk.rank or '-':>3} {chunk.score:5.1f}  ")


def show_summary(screen: Screen, summary: Summary) -> None:
    unreadable = f", and {summary.unreadable:,} unreadable" if summary.unreadable else ""
    _heading(screen, f"Causes of {plural(summary.logs, 'log')}{unreadable}")
    block = "█" if screen.console.encoding.startswith("utf") else "#"
    most = max(summary.causes.values())
    for cause, count in summary.causes.items():
        bar = Text(block * max(round(_BAR * count / most), 1), _style(cause))
        share = f"{count:>{len(f'{most:,}')},} {count / summary.logs:4.0%}"
        screen.line(bar, lead=f"  {cause:<{_CAUSE_WIDTH}} {share} ")
    if summary.knowledge_base_chunks is None:
        screen.line("With --knowledge-base, triage can see what the retriever missed.", lead="  ")
    if agreement := summary.agreement:
        agreed = f"{agreement.agreed:,} of {plural(agreement.labelled, 'labelled log')}"
        screen.line(f"The cause agrees with the label in {agreed}.", lead="  ")
    screen.line("A ? marks a best guess. --id ID shows the evidence for one log.", lead="  ")
    _heading(screen, "Postmortem (draft)")
    for key, title in SECTIONS.items():
        if paragraphs := getattr(summary.postmortem, key):
            screen.line(Text(title, "underline"), lead="  ")
        for paragraph in paragraphs:
            screen.line(one_line(paragraph, _MAX_TEXT), lead="  - ")


def _heading(screen: Screen, title: str) -> None:
    screen.line()
    screen.line(Text(title, "bold"))


def _show_fields(screen: Screen, *fields: tuple[str, str | None]) -> None:
    for label, text in fields:
        if text:
            lead = Text(f"  {label + ':':<{_LABEL_WIDTH}}", "dim")
            screen.line(one_line(text, _MAX_TEXT), lead=lead)


def _style(cause: Cause) -> str:
    return "red" if cause.is_fault else "green" if cause is Cause.NO_FAILURE else "yellow"
