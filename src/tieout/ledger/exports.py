"""Stored runs as rows for other tools. An erased run gives none."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tieout.checks.case import Case
from tieout.ledger.chain import Json
from tieout.ledger.measures import values_in
from tieout.ledger.records import StoredRun
from tieout.models.chat import as_text
from tieout.report import Finding, Verdict
from tieout.run import Document, Message

CSV_COLUMNS = (
    *("run_id", "id", "at", "decision", "status", "question", "answer", "delivered"),
    *("value", "verified", "verdict", "rule", "reason", "correction", "formula", "sources", "hash"),
)
# Where a spreadsheet would begin a formula. One of another locale cuts cells at ; and at tabs.
_FORMULA = re.compile(r"(\A|[;\t])(?=[\s\"]{0,20}[=+\-@＝＋－＠])|\A(?=\s)")
_LONGEST_CELL = 32_000
_NO_EVIDENCE = "No evidence was available."  # an evaluator must not grade an answer by itself


def as_record(stored: StoredRun) -> Iterator[Json]:
    """All that is stored, with the last draft's values up front."""
    if stored.run is not None:
        fields = stored.model_dump(mode="json", exclude={"policy", "question", "answer"})
        yield {
            "schema": 1,
            **fields,
            "id": stored.name,
            "question": stored.run.question,
            "answer": stored.run.answer,
            "values": [_value(finding) for finding in _values(stored)],
        }


def as_labelled_case(stored: StoredRun) -> Iterator[Json]:
    """For `tieout eval`: a reviewed run, labelled by its latest review."""
    reviews = [note for note in stored.notes if note.kind == "review"]
    if stored.run is not None and stored.report is not None and reviews:
        last = reviews[-1]
        label = {"grounded": last.grounded, "kind": last.fault, "by": last.by, "why": last.reason}
        yield {**stored.run.model_dump(mode="json"), "id": stored.name, "label": label}


def as_azure_row(stored: StoredRun) -> Iterator[Json]:
    for question, answer, contexts in _graded(stored):
        context = "\n\n".join(contexts)
        yield {"id": stored.name, "query": question, "response": answer, "context": context}


def as_ragas_row(stored: StoredRun) -> Iterator[Json]:
    for question, answer, contexts in _graded(stored):
        row = {"user_input": question, "response": answer, "retrieved_contexts": contexts}
        yield {"id": stored.name, **row}


JSON_LINES: dict[str, Callable[[StoredRun], Iterator[Json]]] = {
    "jsonl": as_record,
    "labels": as_labelled_case,
    "azure": as_azure_row,
    "ragas": as_ragas_row,
}


def csv_lines(runs: Iterable[StoredRun]) -> Iterator[str]:
    """A row for each value of a run's last draft, or one row for a run that has none."""
    yield "\ufeff" + _csv_line(CSV_COLUMNS)  # without the mark, Excel does not read UTF-8
    for stored in runs:
        if stored.run is None:
            continue
        about = {
            **vars(stored),
            "id": stored.name,
            "at": stored.at.isoformat(),
            "question": stored.run.question,
            "answer": stored.run.answer,
        }
        for value in [*map(_value, _values(stored))] or [{}]:
            places = (
                f"{s['source_ref']} {s['pointer']} = {s['value']}" for s in value.get("sources", ())
            )
            row = {**value, **about, "value": value.get("text"), "sources": " | ".join(places)}
            yield _csv_line(_inert(row.get(column)) for column in CSV_COLUMNS)


def _values(stored: StoredRun) -> list[Finding]:
    return values_in(stored.report) if stored.report else []


def _value(finding: Finding) -> Json:
    return {"verified": finding.verdict is Verdict.SUPPORTED, **finding.model_dump(mode="json")}


def _graded(stored: StoredRun) -> Iterator[tuple[str, str, list[str]]]:
    """The model's last draft and its evidence. A failed call gives its error, and says so."""
    if stored.run is None or stored.report is None:
        return
    case = Case(stored.run, stored.policy)
    contexts = {
        call.position: f"{call.name}({as_text(call.arguments)}) "
        + (f"failed: {call.error}" if call.outcome.failed else f"returned: {as_text(call.data)}")
        for call in case.calls
    }
    for position, step in enumerate(case.run.steps):
        if isinstance(step, Document):
            contexts[position] = as_text(step.content)
        elif isinstance(step, Message) and step.role == "system":
            contexts[position] = step.text
    found = [text for _, text in sorted(contexts.items()) if text.strip()]
    yield stored.run.question, stored.run.answer, found or [_NO_EVIDENCE]


def _inert(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    text = "" if value is None else str(value).replace("\0", "")
    if len(text) > _LONGEST_CELL:
        text = f"{text[:_LONGEST_CELL]}… (cut for the spreadsheet)"
    return _FORMULA.sub(r"\1'", text)


def _csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()
