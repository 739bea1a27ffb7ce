"""`tieout drill`: injects faults into an agent's tool calls, without and with the guard."""

import json
import os
import shlex
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from tieout.cli import options
from tieout.cli.options import Format
from tieout.views.terminal import Screen, one_line

if TYPE_CHECKING:
    from tieout.audit.drill import Drill

NO_FAULT = "none"


class FailOn(StrEnum):
    ANY = "any"
    NEVER = "never"


def command(
    agent: Annotated[
        str,
        typer.Argument(metavar="AGENT", help="MODULE:NAME of a function that takes a question."),
    ],
    suite: Annotated[
        Path, typer.Argument(metavar="SUITE", help="A TOML file of cases, or a .txt of questions.")
    ],
    spec: Annotated[
        str | None,
        typer.Option("--model", metavar="SPEC", help="Pass this model to the agent, as `model`."),
    ] = None,
    patterns: Annotated[
        list[str] | None,
        typer.Option("--case", metavar="GLOB", help="Only the cases with such an id. Repeatable."),
    ] = None,
    faults: Annotated[
        list[str] | None,
        typer.Option(
            "--fault",
            metavar="NAME",
            help="Only lock, timeout, 403, error_body, empty, truncated, planted or none. Repeatable.",
        ),
    ] = None,
    run_writes: Annotated[
        list[str] | None,
        typer.Option("--run-write", metavar="TOOL", help="Really run this write tool. Repeatable."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.01, max=86_400, metavar="SECONDS", help="The limit for one turn.")
    ] = 120,
    policy_file: options.PolicyOption = None,
    strict: options.StrictOption = False,
    ledger: Annotated[
        str | None, typer.Option(metavar="DB", help="Record every trial in this ledger.")
    ] = None,
    show: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many failed trials to list.")
    ] = 10,
    fail_on: Annotated[
        FailOn, typer.Option(help="Whether a guarded trial that goes wrong gives exit status 1.")
    ] = FailOn.ANY,
    output: options.FormatOption = Format.TEXT,
) -> None:
    """Run your agent over a suite, without and with the guard, and break each tool call.

    Exit status: 0 fine, 1 a guarded trial went wrong or a tool was not drilled, 2 bad usage.
    """
    from tieout.audit.drill import Fault, drill, load_suite
    from tieout.audit.drill.suite import select
    from tieout.ledger import Ledger
    from tieout.models import load_model

    threads = set(threading.enumerate())
    with options.usage_errors(), options.prints_aside(), _progress() as on_progress:
        result = drill(
            agent,
            select(load_suite(suite), patterns or ()),
            policy=options.load_policy(options.find_policy(policy_file), strict),
            faults=[fault for fault in faults or Fault if fault != NO_FAULT],
            run_writes=run_writes or (),
            timeout=timeout,
            ledger=Ledger(ledger) if ledger else None,
            model=load_model(spec) if spec else None,
            on_progress=on_progress,
        )
    flags = {"--model": [spec], "--policy": [policy_file], "--case": patterns, "--fault": faults}
    flags["--run-write"] = run_writes
    words = [w for flag, given in flags.items() for v in given or () if v for w in (flag, str(v))]
    result.suite = str(suite)
    result.command = shlex.join(
        ["tieout", "drill", agent, str(suite), *words, *["--strict"] * strict]
    )
    _print(result, output, show)
    has_failed = fail_on is FailOn.ANY and (result.failures or not result.is_complete)
    status = options.GATE_FAILED if has_failed else 0
    if any(trial.error for trial in result.trials) and set(threading.enumerate()) - threads:
        _leave_threads_behind(status)
    raise typer.Exit(status)


def _print(result: "Drill", output: Format, show: int) -> None:
    from tieout.audit.drill.text import show_drill

    if output is Format.TEXT:
        show_drill(Screen(sys.stdout), result, show)
        return
    print(json.dumps(result.model_dump(mode="json"), indent=2 if output is Format.JSON else None))
    for warning in result.warnings:
        Screen(sys.stderr).line(one_line(warning, 500), lead="warning: ")


def _leave_threads_behind(status: int) -> None:
    """At exit Python waits for the threads of a pool, and a hung agent may be stuck in one."""
    if sys.stdout is sys.__stdout__:  # else this process is someone else's
        sys.stdout.flush()
        os._exit(status)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    columns = MofNCompleteColumn(), TextColumn("trials"), BarColumn()
    console, is_watched = Console(stderr=True), sys.stderr.isatty()
    with Progress(*columns, console=console, transient=True, disable=not is_watched) as progress:
        task = progress.add_task("", total=None)
        yield lambda done, planned: progress.update(task, completed=done, total=planned)
