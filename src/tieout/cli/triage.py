"""`tieout triage`: gives each failure log a cause."""

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import typer

from tieout.audit.triage import documents, sources
from tieout.audit.triage.job import TriageJob
from tieout.audit.triage.knowledge import read_knowledge_base
from tieout.audit.triage.results import Detail, Diagnosis
from tieout.audit.triage.summary import Tally
from tieout.audit.triage.terminal import show_detail, show_line, show_summary
from tieout.batch.work import Unread
from tieout.cli import batch, options
from tieout.cli.options import Format
from tieout.errors import InputError
from tieout.formats.files import Found, entry_of
from tieout.formats.text_files import name_of
from tieout.views.terminal import Screen

Result = Diagnosis | Unread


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
            "--column",
            metavar="FIELD=COLUMN",
            help=f"The column that holds a field; repeatable. Fields: {', '.join(sources.FIELDS)}.",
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
    workers: batch.WorkersOption = 1,
    scheduler: batch.SchedulerOption = None,
    resume: batch.ResumeOption = None,
) -> None:
    """Find why each answer failed, and draft a postmortem.

    Exit status: 0 fine, 2 bad usage or input that could not be read.
    """
    with options.usage_errors():
        policy = options.load_policy(options.find_policy(policy_file))
        if report:
            documents.check_target(report, knowledge_base)
        logs = _logs(paths or [], sources.ColumnMap.parse(columns or ()), query, ledger)
        knowledge = read_knowledge_base(knowledge_base) if knowledge_base else None
        logs = _named(logs, wanted) if wanted else logs
        head = list(islice(logs, 2))
        in_detail = bool(wanted) or (len(head) == 1 and output is Format.TEXT)

        job = TriageJob(knowledge, policy, in_detail or report is not None)
        kept = _Kept(Tally(len(knowledge.chunks) if knowledge else None), in_detail)
        results = batch.results_of(job, chain(head, logs), workers, scheduler, resume)
        _print(kept, map(kept.add, results), output)
        if report and kept.listed:
            documents.write_report(report, kept.tally.summary(), kept.listed)
    if kept.tally.unreadable:
        raise typer.Exit(options.BAD_INPUT)


def _logs(
    paths: list[str], columns: sources.ColumnMap, query: str | None, ledger: str | None
) -> Iterator[Found]:
    if paths and ledger and ledger != os.environ.get("TIEOUT_LEDGER"):
        raise InputError("give PATH or --ledger, not both")
    if query is not None:
        if len(paths) != 1:
            raise InputError("--sql needs one PATH: a SQLite or DuckDB file, or a database URL")
        return sources.query_logs(paths[0], query, columns)
    if database := next(filter(sources.is_database, paths), None):
        raise InputError(f"{name_of(Path(database))}: read a database with --sql or --ledger")
    if paths:
        find = partial(sources.find_logs, columns=columns)
        return batch.runs_with_progress(list(map(Path, paths)), find)
    if ledger:
        return sources.ledger_logs(ledger)
    raise InputError("give the logs as PATH, or a ledger with --ledger")


def _named(logs: Iterator[Found], wanted: str) -> Iterator[Found]:
    """A file that cannot be read may hold the log, so its error goes on too."""
    is_found = False
    example = None
    for found in logs:
        entry = entry_of(*found)
        example = example or (entry.origin if entry.id is None else str(entry.id))
        if wanted in (str(entry.id), entry.origin) or (entry.error and entry.line is None):
            is_found = True
            yield found
    if not is_found:
        raise InputError(f"no log has the id {wanted!r}; the first has {example!r}")


@dataclass
class _Kept:
    """All that outlasts a result: the tally, and the logs that a report lists."""

    tally: Tally
    in_detail: bool
    listed: list[Detail] = field(default_factory=list)

    def add(self, result: Result) -> Result:
        """Gives the result as it is to be printed."""
        if isinstance(result, Unread):
            self.tally.unreadable += 1
            return result
        if isinstance(result, Detail) and len(self.listed) < documents.MAX_LISTED:
            self.listed.append(result)
        brief = result.brief() if isinstance(result, Detail) else result
        self.tally.add(brief)
        return result if self.in_detail else brief


def _print(kept: _Kept, results: Iterator[Result], output: Format) -> None:
    if output is Format.JSONL:
        for result in results:
            print(json.dumps(_as_data(result)), flush=True)
    elif output is Format.JSON:
        print('{"schema": 1, "kind": "triage", "results": [', end="")
        for number, result in enumerate(results):
            print("," if number else "", json.dumps(_as_data(result)), sep="\n", end="")
        totals = json.dumps(kept.tally.summary().model_dump(mode="json"), indent=2)
        print(f'\n], "summary": {totals}}}')
    else:
        screen = Screen(sys.stdout)
        for result in results:
            if isinstance(result, Detail):
                show_detail(screen, result)
            elif isinstance(result, Diagnosis):
                show_line(screen, result)
        if (summary := kept.tally.summary()).logs and not kept.in_detail:
            show_summary(screen, summary)


def _as_data(result: Result) -> dict[str, Any]:
    if isinstance(result, Unread):
        return {"id": result.id, "error": result.problem}
    return result.model_dump(mode="json")
