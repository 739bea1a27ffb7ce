"""`tieout check`: ties out saved runs, or a text against data files."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tieout.batch.work import Unread
from tieout.cli import batch, options
from tieout.cli.jobs import Checked, CheckJob
from tieout.cli.options import Format
from tieout.errors import InputError, LedgerError
from tieout.formats.files import Found, read_answer_and_evidence
from tieout.policy import Policy
from tieout.report import Decision, Report
from tieout.views.terminal import Screen, Tally, show_headline, show_report, show_tally

if TYPE_CHECKING:
    from tieout.ledger import Ledger


class Output(StrEnum):
    TEXT = "text"
    JSON = "json"
    JSONL = "jsonl"
    HTML = "html"


def command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", help="Files or folders of runs; - for standard input."),
    ] = None,
    answer: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A text to check, in place of runs.")
    ] = None,
    evidence: Annotated[
        list[Path] | None, typer.Option(metavar="FILE...", help="The data files behind --answer.")
    ] = None,
    all_turns: Annotated[
        bool, typer.Option("--all-turns", help="Check every assistant message, not only the last.")
    ] = False,
    policy_file: options.PolicyOption = None,
    strict: options.StrictOption = False,
    checks: options.ChecksOption = None,
    entailment: options.EntailmentOption = False,
    model: options.ModelOption = None,
    db: options.LedgerOption = None,
    output: Annotated[
        Output, typer.Option("--format", help="How to print the results.")
    ] = Output.TEXT,
    fail_on: options.FailOnOption = options.FailOn.BLOCK,
    workers: batch.WorkersOption = 1,
    scheduler: batch.SchedulerOption = None,
    resume: batch.ResumeOption = None,
) -> None:
    """Tie out saved runs, or a text against data files.

    Exit status: 0 fine, 1 the gate failed, 2 bad usage or input that could not be read.
    """
    tally = Tally()
    with options.usage_errors():
        policy = options.load_policy(options.find_policy(policy_file), strict)
        is_page = output is Output.HTML
        job = CheckJob(
            (policy,), (*(checks or ()),), entailment, model, all_turns, is_page, bool(db)
        )
        runs = _runs(paths or [], answer, evidence or [])
        first = list(islice(runs, 2))
        done = batch.results_of(job, chain(first, runs), workers, scheduler, resume)
        with options.open_ledger(db, create=True) if db else nullcontext() as ledger:
            results = _recorded(done, ledger, policy, tally)
            if output is Output.TEXT:
                _print_text(results, in_full=len(first) == 1)
            elif is_page:
                _print_page(results, policy)
            else:
                single = len(first) == 1 and first[0].item.line is None and not all_turns
                batch.print_json(map(_as_json, results), Format(output), single)
    if tally.decisions.total() + tally.unreadable > 1:
        show_tally(Screen(sys.stdout if output is Output.TEXT else sys.stderr), tally)
    options.exit_unless_fine(tally.decisions, tally.unreadable, fail_on)


def _runs(paths: list[Path], answer: Path | None, evidence: list[Path]) -> Iterator[Found]:
    if answer and evidence:
        # An option takes one value, so the further files after --evidence arrive as paths.
        return iter([read_answer_and_evidence(answer, [*evidence, *paths])])
    if answer or evidence:
        raise InputError("--answer FILE and --evidence FILE... go together")
    if not paths:
        raise InputError("give a PATH, - for standard input, or --answer with --evidence")
    return batch.runs_with_progress(paths)


def _recorded(
    done: Iterable[list[Checked] | Unread], ledger: "Ledger | None", policy: Policy, tally: Tally
) -> Iterator[Checked | Unread]:
    """No report is printed before its run is in the ledger."""
    for results in done:
        if isinstance(results, Unread):
            tally.unreadable += 1
            yield results
            continue
        for checked in results:
            if ledger and checked.entry:
                try:
                    checked.report.run_id = ledger._append_once(*checked.entry)
                except LedgerError as error:
                    if policy.ledger.on_failure == "withhold":
                        raise
                    options.complain(f"not recorded: {error}")
            tally.add(checked.report)
            yield checked


def _print_text(results: Iterable[Checked | Unread], in_full: bool) -> None:
    """In a batch, an answer that passes takes one line."""
    screen = Screen(sys.stdout)
    gap_is_due, count = False, 0
    reports: Iterator[Report] = (r.report for r in results if isinstance(r, Checked))
    for count, report in enumerate(reports, start=1):
        detailed = in_full or report.decision is not Decision.PASS
        with screen.console.capture() as captured:
            if count > 1 and (detailed or gap_is_due):
                screen.line()
            (show_report if detailed else show_headline)(screen, report)
        sys.stdout.write(captured.get())  # through the progress bar, where there is one
        gap_is_due = detailed
    if count > 1 or (count and not in_full):  # the summary follows
        print()


def _print_page(results: Iterable[Checked | Unread], policy: Policy) -> None:
    from tieout.views.html import html_report

    if checked := [(r.run, r.report) for r in results if isinstance(r, Checked) and r.run]:
        options.write_utf8([html_report(checked, policy)])


def _as_json(result: Checked | Unread) -> dict[str, Any]:
    if isinstance(result, Checked):
        return result.report.to_dict()
    return {"id": result.id, "error": result.problem}
