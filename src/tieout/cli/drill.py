"""`tieout drill`: injects faults into an agent's tool calls, without and with the guard."""

import json
import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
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
TIMEOUT = 120.0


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
            help="lock, timeout, 403, error_body, empty, truncated, planted or none. Repeatable.",
        ),
    ] = None,
    run_writes: Annotated[
        list[str] | None,
        typer.Option("--run-write", metavar="TOOL", help="Really run this write tool. Repeatable."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.01, max=86_400, metavar="SECONDS", help="The limit for one turn.")
    ] = TIMEOUT,
    policy_file: options.PolicyOption = None,
    strict: options.StrictOption = False,
    ledger: Annotated[
        str | None,
        typer.Option(
            metavar="DB", callback=options.not_blank, help="Record every trial in this ledger."
        ),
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
    from tieout.audit.drill.stage import hold_writes_for_good
    from tieout.audit.drill.suite import select
    from tieout.ledger import Ledger
    from tieout.models import load_model

    if _owns_process():
        hold_writes_for_good()
    with options.usage_errors(), options.prints_aside(), _progress() as on_progress:
        cases = select(load_suite(suite), patterns or ())
        record = Ledger(ledger) if ledger else None
        result = drill(
            agent,
            cases,
            policy=options.load_policy(options.find_policy(policy_file), strict),
            faults=[fault for fault in faults or Fault if fault != NO_FAULT],
            run_writes=run_writes or (),
            timeout=timeout,
            ledger=record,
            model=load_model(spec) if spec else None,
            on_progress=on_progress,
        )
    flags: dict[str, object] = {
        "model": spec,
        "policy": policy_file,
        "strict": strict,
        "case": patterns,
        "ledger": record and record.name,  # which has no password
    }
    flags |= {"fault": faults, "run-write": run_writes, "timeout": timeout != TIMEOUT and timeout}
    result.suite = str(suite)
    result.command = shlex.join(["tieout", "drill", agent, str(suite), *_words(flags)])
    _print(result, output, show)
    has_failed = fail_on is FailOn.ANY and (result.failures or not result.is_complete)
    _exit(result, options.GATE_FAILED if has_failed else 0)


def _words(flags: Mapping[str, object]) -> Iterator[str]:
    for name, given in flags.items():
        for value in filter(None, given if isinstance(given, list) else [given]):
            yield from [f"--{name}"] if value is True else [f"--{name}", str(value)]


def _print(result: "Drill", output: Format, show: int) -> None:
    from tieout.audit.drill.text import show_drill

    if output is Format.TEXT:
        show_drill(Screen(sys.stdout), result, show)
        return
    print(json.dumps(result.model_dump(mode="json"), indent=2 if output is Format.JSON else None))
    for warning in result.warnings:
        Screen(sys.stderr).line(one_line(warning, 500), lead="warning: ")


def _owns_process() -> bool:
    return sys.stdout is sys.__stdout__


def _exit(result: "Drill", status: int) -> None:
    """At exit Python waits for the threads of a pool, and a hung agent may be stuck in one."""
    if _owns_process() and any(trial.error for trial in result.trials):
        sys.stdout.flush()
        os._exit(status)
    raise typer.Exit(status)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    columns = MofNCompleteColumn(), TextColumn("trials"), BarColumn()
    console, is_watched = Console(stderr=True), sys.stderr.isatty()
    with Progress(*columns, console=console, transient=True, disable=not is_watched) as progress:
        task = progress.add_task("", total=None)
        yield lambda done, planned: progress.update(task, completed=done, total=planned)
