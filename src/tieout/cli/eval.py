"""`tieout eval`: scores a policy on labelled runs."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from tieout.audit.evaluation import Evaluator, Scorer
from tieout.audit.evaluation_text import show_evaluation
from tieout.batch.work import Unread
from tieout.cli import batch, options
from tieout.cli.jobs import EvalJob
from tieout.cli.options import Format
from tieout.views.terminal import Screen


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH", help="Labelled runs; - for standard input."),
    ],
    policy_file: options.PolicyOption = None,
    strict: options.StrictOption = False,
    against: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A second policy to compare with.")
    ] = None,
    checks: options.ChecksOption = None,
    entailment: options.EntailmentOption = False,
    model: options.ModelOption = None,
    show: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many misses and false alarms to list.")
    ] = 10,
    output: options.FormatOption = Format.TEXT,
    workers: batch.WorkersOption = 1,
    scheduler: batch.SchedulerOption = None,
    resume: batch.ResumeOption = None,
) -> None:
    """Score a policy on labelled runs: catches, false alarms and false blocks.

    Exit status: 0 fine, 2 bad usage or input that could not be read.
    """
    with options.usage_errors():
        path = options.find_policy(policy_file)
        name = f"{path or 'default'}{', strict' if strict else ''}"
        policies = [(name, options.load_policy(path, strict))]
        if against:
            policies.append((str(against), options.load_policy(against)))
        job = EvalJob(tuple(p for _, p in policies), (*(checks or ()),), entailment, model)
        evaluator = Evaluator([Scorer(name, policy.ref, show) for name, policy in policies])
        scored = unreadable = 0
        runs = batch.runs_with_progress(paths)
        for done in batch.results_of(job, runs, workers, scheduler, resume):
            if isinstance(done, Unread):
                unreadable += 1
            else:
                evaluator.add(done.origin, done.label, done.reports, done.fingerprint)
                scored += 1

    if scored and output is Format.TEXT:
        show_evaluation(Screen(sys.stdout), evaluator.result(unreadable, [*map(str, paths)]))
    elif scored:
        result = evaluator.result(unreadable, [*map(str, paths)]).model_dump(mode="json")
        print(json.dumps(result, indent=2 if output is Format.JSON else None))
    if unreadable:
        raise typer.Exit(options.BAD_INPUT)
