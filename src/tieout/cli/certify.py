"""`tieout certify`: writes the readiness report, and gates on its verdict."""

import json
import shlex
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from tieout.cli import options
from tieout.cli.options import Format
from tieout.errors import InputError
from tieout.views.terminal import Screen, printable

_FILE_SUFFIXES = (".html", ".md", ".json", ".pdf")


def command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH",
            help="JSON results of drill, eval, judge and triage, or a folder of them.",
        ),
    ] = None,
    db: options.LedgerOption = None,
    policy_file: options.PolicyOption = None,
    folder: Annotated[
        Path, typer.Option("--output", metavar="DIR", help="Where to write the report.")
    ] = Path("readiness"),
    unguarded: Annotated[
        bool, typer.Option("--unguarded", help="Judge the agent as it is without the guard.")
    ] = False,
    output: options.FormatOption = Format.TEXT,
) -> None:
    """Write the audit report, with a verdict against the policy's [service_levels].

    Exit status: 0 ready, 1 not ready or not enough evidence, 2 bad usage or unreadable input.
    """
    from tieout.audit.certify.dossier import Dossier
    from tieout.audit.certify.report import write_report
    from tieout.audit.certify.results import read_results
    from tieout.audit.certify.terminal import show_verdict
    from tieout.audit.certify.verdict import Readiness
    from tieout.ledger import Ledger

    with options.usage_errors():
        if not paths and not db:
            raise InputError("give the results of drill, eval, judge or triage, or --ledger DB")
        if folder.suffix.lower() in _FILE_SUFFIXES and not folder.is_dir():
            raise InputError(f"{folder}: --output takes a folder, since a report is three files")
        policy_path = options.find_policy(policy_file)
        policy = options.load_policy(policy_path)
        results = read_results(paths or [])
        with Ledger(db, create=False) if db else nullcontext() as ledger:
            dossier = Dossier(results, ledger, policy, guarded=not unguarded)
        given = {"--ledger": ledger and ledger.name, "--policy": policy_path, "--output": folder}
        again = [
            *(file.name for file in results.files),
            *(str(word) for flag, value in given.items() if value for word in (flag, value)),
            *["--unguarded"] * unguarded,
        ]
        written = write_report(dossier, folder, shlex.join(["tieout", "certify", *again]))

    for fault in written.tied_out.faults:
        problem = f"the report's {fault.text!r} does not tie out against its data: {fault.reason}"
        print(f"warning: {printable(problem)}", file=sys.stderr)
    if output is Format.TEXT:
        show_verdict(Screen(sys.stdout), written)
    else:
        data = written.certificate.model_dump(mode="json")
        print(json.dumps(data, indent=2 if output is Format.JSON else None))
    if written.certificate.verdict is not Readiness.READY:
        raise typer.Exit(options.GATE_FAILED)
