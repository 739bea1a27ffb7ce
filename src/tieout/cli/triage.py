"""`tieout triage`: gives each failure log a cause."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import typer

from tieout.audit.triage import documents, sources
from tieout.audit.triage.diagnosis import detail_entry, triage_entry
from tieout.audit.triage.knowledge import read_knowledge_base
from tieout.audit.triage.results import Detail, Diagnosis
from tieout.audit.triage.search import Index
from tieout.audit.triage.summary import Tally
from tieout.audit.triage.terminal import show_detail, show_line, show_summary
from tieout.cli import options
from tieout.cli.batch import complain_of, entries_with_progress
from tieout.cli.options import Format
from tieout.errors import InputError
from tieout.formats.files import Entry
from tieout.policy import Policy
from tieout.views.terminal import Screen

Result = Diagnosis | Entry  # an entry is a log that could not be read


def command(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="Logs, transcripts or tickets; - for standard input. With --sql, the database.",
        ),
    ] = None,
    knowledge_base: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A file of chunks, or a folder of documents."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column", metavar="FIELD=COLUMN", help="Where a field of the log stands. Repeatable."
        ),
    ] = None,
    query: Annotated[
        str | None, typer.Option("--sql", metavar="QUERY", help="Read the rows of this query.")
    ] = None,
    ledger: options.LedgerOption = None,
    wanted: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="Show this one log in detail.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a .md or .html postmortem.")
    ] = None,
    policy_file: options.PolicyOption = None,
    output: options.FormatOption = Format.TEXT,
) -> None:
    """Find why each answer failed, and draft a postmortem.

    Exit status: 0 fine, 2 bad usage or input that could not be read.
    """
    with options.usage_errors():
        policy = options.load_policy(options.find_policy(policy_file))
        if report:
            documents.check_target(report)
        entries = _entries(paths or [], sources.ColumnMap.parse(columns or ()), query, ledger)
        knowledge = read_knowledge_base(knowledge_base) if knowledge_base else None
        entries = _named(entries, wanted) if wanted else entries
        head = list(islice(entries, 2))
        in_detail = bool(wanted) or (len(head) == 1 and output is Format.TEXT)

        batch = _Batch(knowledge, policy, in_detail, documents.MAX_LISTED if report else 0)
        _print(batch, batch.results(chain(head, entries)), output)
        if report and batch.tally.summary().logs:
            documents.write_report(report, batch.tally.summary(), batch.listed)
    if batch.tally.unreadable:
        raise typer.Exit(options.BAD_INPUT)


def _entries(
    paths: list[str], columns: sources.ColumnMap, query: str | None, ledger: str | None
) -> Iterator[Entry]:
    if paths and ledger and ledger != os.environ.get("TIEOUT_LEDGER"):
        raise InputError("give PATH or --ledger, not both")
    if query is not None:
        if len(paths) != 1:
            raise InputError("--sql needs one PATH: a SQLite or DuckDB file, or a database URL")
        return sources.query_logs(paths[0], query, columns)
    if paths:
        read = partial(sources.read_logs, columns=columns)
        return entries_with_progress(list(map(Path, paths)), read)
    if ledger:
        return sources.ledger_logs(ledger)
    raise InputError("give the logs as PATH, or a ledger with --ledger")


def _named(entries: Iterator[Entry], wanted: str) -> Iterator[Entry]:
    """A file that cannot be read may hold the log, so its error goes on too."""
    is_found = False
    for entry in entries:
        if wanted in (str(entry.id), entry.origin):
            is_found = True
            yield entry
        elif entry.error and entry.line is None:
            yield entry
    if not is_found:
        raise InputError(f"no log that could be read has the id {wanted!r}")


class _Batch:
    """Diagnoses logs as they come, and keeps only the tally and those that a report lists."""

    def __init__(self, knowledge: Index | None, policy: Policy, in_detail: bool, keep: int) -> None:
        self.in_detail = in_detail
        self.tally = Tally(len(knowledge.chunks) if knowledge else None)
        self.listed: list[Detail] = []
        self._knowledge, self._policy, self._keep = knowledge, policy, keep

    def results(self, entries: Iterable[Entry]) -> Iterator[Result]:
        for entry in entries:
            is_listed = len(self.listed) < self._keep
            work = detail_entry if self.in_detail or is_listed else triage_entry
            try:
                found = work(entry, self._knowledge, self._policy)
            except Exception as error:  # one log must not end the batch
                self.tally.unreadable += 1
                yield complain_of(entry, error)
                continue
            if is_listed and isinstance(found, Detail):
                self.listed.append(found)
            brief = found.brief() if isinstance(found, Detail) else found
            self.tally.add(brief)
            yield found if self.in_detail else brief


def _print(batch: _Batch, results: Iterator[Result], output: Format) -> None:
    if output is Format.JSONL:
        for result in results:
            print(json.dumps(_as_data(result)), flush=True)
    elif output is Format.JSON:
        print('{"schema": 1, "kind": "triage", "results": [', end="")
        for number, result in enumerate(results):
            print("," if number else "", json.dumps(_as_data(result)), sep="\n", end="")
        totals = json.dumps(batch.tally.summary().model_dump(mode="json"), indent=2)
        print(f'\n], "summary": {totals}}}')
    else:
        screen = Screen(sys.stdout)
        for result in results:
            if isinstance(result, Detail):
                show_detail(screen, result)
            elif isinstance(result, Diagnosis):
                show_line(screen, result)
        if (summary := batch.tally.summary()).logs and not batch.in_detail:
            show_summary(screen, summary)


def _as_data(result: Result) -> dict[str, Any]:
    if isinstance(result, Entry):
        return {"id": result.id, "error": result.problem}
    return result.model_dump(mode="json")
