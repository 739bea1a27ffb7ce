"""Reads a command's runs, with a progress bar where someone is watching, and prints as it goes."""

import json
import os
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from tieout.batch.running import Spread, run_batch
from tieout.batch.work import Job, R, Unread
from tieout.cli.options import Format, complain
from tieout.errors import InputError
from tieout.formats.files import Found, find_files, find_runs
from tieout.formats.text_files import STDIN

WorkersOption = Annotated[
    int, typer.Option("--workers", min=0, metavar="N", help="Processes to use; 0 for every core.")
]
SchedulerOption = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
]
ResumeOption = Annotated[
    Path | None,
    typer.Option(
        "--resume", metavar="FILE", help="Keep the progress here, and go on from what it holds."
    ),
]


def results_of(
    job: Job[R], runs: Iterable[Found], workers: int, scheduler: str | None, resume: Path | None
) -> Iterator[R | Unread]:
    """In the order of the input. Why a run has no result goes to standard error."""
    if scheduler and workers != 1:
        raise InputError("give --workers or --scheduler, not both")
    if not scheduler:
        job.prepare()  # so that a wrong setting is one error, and not one for each run
    return map(_complained_of, run_batch(job, runs, Spread(workers or _cores(), scheduler, resume)))


def _complained_of(result: R | Unread) -> R | Unread:
    if isinstance(result, Unread):
        complain(result.problem)
    return result


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def runs_with_progress(
    paths: list[Path], find: Callable[[Path, Callable[[int], None]], Iterator[Found]] = find_runs
) -> Iterator[Found]:
    """The bar counts bytes, since the number of runs is not known until they are read."""
    files = find_files(paths)
    progress = Progress(
        TextColumn("{task.fields[runs]:,} runs"),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # results then appear above the bar
    )
    size = None if STDIN in files else sum(file.stat().st_size for file in files if file.is_file())
    task = progress.add_task("", total=size, runs=0)
    runs = 0
    try:
        for file in files:
            for found in find(file, lambda count: progress.advance(task, count)):
                runs += 1
                progress.update(task, runs=runs)
                if runs == 2 and sys.stderr.isatty():  # one run is no batch
                    progress.start()
                yield found
    finally:
        if progress.live.is_started:
            progress.stop()


def print_json(lines: Iterable[dict[str, Any]], output: Format, single: bool) -> None:
    if output is Format.JSONL or single:
        for line in lines:
            print(json.dumps(line, indent=None if output is Format.JSONL else 2), flush=True)
        return
    held = "["  # an element is printed once it is known whether a comma follows it
    for line in lines:
        print(held if held == "[" else f"{held},")
        held = textwrap.indent(json.dumps(line, indent=2), "  ")
    print("[]" if held == "[" else f"{held}\n]")
