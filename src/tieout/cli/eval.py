"""`tieout eval`: scores a policy on labelled runs."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from tieout.audit.evaluation import Evaluator, Scorer
from tieout.audit.evaluation_text import show_evaluation
from tieout.cli import options
from tieout.cli.batch import complain_of, entries_with_progress
from tieout.cli.options import Format
from tieout.engine import check
from tieout.errors import InputError
from tieout.formats.labels import read_label
from tieout.run import make_source_ref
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
    show: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many misses and false alarms to list.")
    ] = 10,
    output: options.FormatOption = Format.TEXT,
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
        extra_checks = options.load_checks(checks)

    evaluator = Evaluator([Scorer(name, policy.ref, show) for name, policy in policies])
    scored = unreadable = 0
    for entry in entries_with_progress(paths):
        try:
            if entry.run is None:
                raise InputError(entry.error)
            label = read_label(entry.record or {}, entry.run.answer)
            with options.prints_aside():
                reports = [
                    check(entry.run, policy=p, extra_checks=extra_checks) for _, p in policies
                ]
        except Exception as error:  # one run must not end the batch
            unreadable += 1
            complain_of(entry, error)
            continue
        evaluator.add(
            entry.origin, label, reports, make_source_ref("", entry.run.steps, entry.run.answer)
        )
        scored += 1

    if scored and output is Format.TEXT:
        show_evaluation(Screen(sys.stdout), evaluator.result(unreadable, [*map(str, paths)]))
    elif scored:
        result = evaluator.result(unreadable, [*map(str, paths)]).model_dump(mode="json")
        print(json.dumps(result, indent=2 if output is Format.JSON else None))
    if unreadable:
        raise typer.Exit(options.BAD_INPUT)
