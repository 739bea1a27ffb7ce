"""`tieout ledger`: keeps the audit trail."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli import options
from tieout.cli.batch import print_json
from tieout.cli.options import Format, LedgerOption
from tieout.errors import InputError, LedgerError
from tieout.views.terminal import Screen

if TYPE_CHECKING:
    from tieout.ledger import Ledger, StoredRun

command = typer.Typer(
    help="Verify, sign, replay, export or erase the audit trail.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

RunsArgument = Annotated[
    list[str] | None,
    typer.Argument(metavar="RUN", help="Runs, by their own id or their run_id. Default: all."),
]


class Export(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    RECEIPT = "receipt"
    LABELS = "labels"
    AZURE = "azure"
    RAGAS = "ragas"


_UNGRADED = "only a run with a checked draft gives a row"
_LEFT_OUT = {
    Export.JSONL: "only a run that is not erased gives a line",
    Export.LABELS: "only a reviewed run gives a case; review runs in `tieout serve`",
}


@command.command()
def verify(
    db: LedgerOption = None,
    checkpoint: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Checkpoints that must still hold. Repeatable."),
    ] = None,
    receipt: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Verify this receipt, with no ledger.")
    ] = None,
    public_key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The key that signed them.")
    ] = None,
    output: options.FormatOption = Format.TEXT,
) -> None:
    """Name the first entry that was edited, removed or reordered.

    Exit status: 0 it verifies, 1 it does not, 2 bad usage or a ledger that cannot be opened.
    """
    from tieout.ledger import Receipt
    from tieout.ledger.checkpoints import read_checkpoints
    from tieout.ledger.terminal import show_stored, show_verification

    with options.usage_errors():
        if receipt and checkpoint:
            raise InputError("a receipt holds its own checkpoint; leave out --checkpoint")
        if not receipt and bool(checkpoint) != bool(public_key):
            raise InputError("--checkpoint FILE and --public-key FILE go together")
        if receipt:
            held = Receipt.load(receipt)
            found, name = held.verify(public_key), str(receipt)
        else:
            points = [point for path in checkpoint or () for point in read_checkpoints(path)]
            with options.open_ledger(db) as ledger:
                found, name = ledger.verify(points, public_key=public_key), ledger.name
    if output is Format.TEXT:
        show_verification(screen := Screen(sys.stdout), found, name)
        if receipt and found.ok:
            show_stored(screen, held.stored)
    else:
        print_json([found.model_dump()], output, single=True)
    if not found.ok:
        raise typer.Exit(options.GATE_FAILED)


@command.command()
def keygen(key: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:
    """Make an Ed25519 key for checkpoints: FILE, to keep secret, and FILE.pub."""
    from tieout.ledger.checkpoints import write_keys

    with options.usage_errors():
        public = write_keys(key)
    print(f"Keep {key} secret, and give {public} to whoever verifies.")


@command.command()
def checkpoint(
    key: Annotated[Path, typer.Option(metavar="FILE", help="The private key.")],
    db: LedgerOption = None,
) -> None:
    """Verify the ledger, and print a signed checkpoint to keep elsewhere."""
    with options.usage_errors(), options.damage_fails(), options.open_ledger(db) as ledger:
        print(ledger.checkpoint(key).model_dump_json())


@command.command()
def replay(
    names: RunsArgument = None,
    db: LedgerOption = None,
    policy_file: Annotated[
        Path | None,
        typer.Option("--policy", metavar="FILE", help="Another policy. Default: each run's own."),
    ] = None,
    strict: options.StrictOption = False,
    output: options.FormatOption = Format.TEXT,
) -> None:
    """Check the stored evidence again, and show what comes out differently.

    Exit status: 0 nothing does, 1 something does, 2 bad usage or a ledger that cannot be opened.
    """
    from tieout.ledger.replay import Replay
    from tieout.ledger.replay import replay as replay_run
    from tieout.ledger.terminal import show_replay, show_replay_totals

    results, moves = Counter[str](), Counter[str]()

    def replays(ledger: "Ledger") -> Iterator[Replay]:
        other = options.load_policy(policy_file, strict) if policy_file else None
        for stored in _chosen(ledger, names):
            stricter = stored.policy.model_copy(update={"preset": "strict"}) if strict else None
            found = replay_run(stored, other or stricter)
            results[found.result] += 1
            if found.result == "changed":
                moves.update(f"{c.was} -> {c.now}" for c in found.changes if c.was != c.now)
            yield found

    screen = Screen(sys.stdout if output is Format.TEXT else sys.stderr)
    with options.usage_errors(), options.damage_fails(), options.open_ledger(db) as ledger:
        if output is Format.TEXT:
            for found in replays(ledger):
                if found.result == "changed":
                    show_replay(screen, found)
        else:
            print_json((found.model_dump(mode="json") for found in replays(ledger)), output, False)
    show_replay_totals(screen, results, moves)
    if results["changed"]:
        raise typer.Exit(options.GATE_FAILED)


@command.command()
def export(
    names: RunsArgument = None,
    db: LedgerOption = None,
    form: Annotated[Export, typer.Option("--format", help="What to write.")] = Export.JSONL,
    checkpoint: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="For a receipt: the checkpoints that it leads to."),
    ] = None,
) -> None:
    """Write runs to standard output, for a spreadsheet, an auditor or an evaluator."""
    from tieout.ledger import exports

    with options.usage_errors(), options.damage_fails(), options.open_ledger(db) as ledger:
        if form is Export.RECEIPT:
            print(_receipt(ledger, names or [], checkpoint))
        elif checkpoint:
            raise InputError("--checkpoint goes with --format receipt")
        elif form is Export.CSV:
            options.write_utf8(exports.csv_lines(_chosen(ledger, names)))
        else:
            row = None
            for stored in _chosen(ledger, names):
                for row in exports.JSON_LINES[form](stored):
                    print(json.dumps(row))
            if row is None:
                print(f"Nothing to export: {_LEFT_OUT.get(form, _UNGRADED)}.", file=sys.stderr)


@command.command()
def erase(
    names: Annotated[
        list[str], typer.Argument(metavar="RUN", help="Runs, by their own id or their run_id.")
    ],
    db: LedgerOption = None,
    reason: Annotated[str, typer.Option(help="Why. It is kept, so name nobody.")] = "",
    by: Annotated[str, typer.Option(metavar="NAME", help="Who erases.")] = "",
) -> None:
    """Remove the content of runs for good. The chain still verifies, and records it."""
    with options.usage_errors(), options.damage_fails(), options.open_ledger(db) as ledger:
        for run_id in _run_ids(ledger, names):
            ledger.erase(run_id, by=by, reason=reason)
            print(f"erased {run_id}")


def _run_ids(ledger: "Ledger", names: list[str]) -> list[str]:
    """Every name is looked up before any run is acted on."""
    found = {name: ledger.named(name) for name in names}
    if unknown := [name for name, run_ids in found.items() if not run_ids]:
        raise LedgerError(f"{ledger.name}: it holds no run {unknown[0]!r}")
    return list(dict.fromkeys(run_id for run_ids in found.values() for run_id in reversed(run_ids)))


def _chosen(ledger: "Ledger", names: list[str] | None) -> Iterator["StoredRun"]:
    return map(ledger.get, _run_ids(ledger, names)) if names else ledger.runs()


def _receipt(ledger: "Ledger", names: list[str], checkpoints: Path | None) -> str:
    from tieout.ledger.checkpoints import read_checkpoints

    run_ids = _run_ids(ledger, names)
    if len(run_ids) != 1:
        choice = f"; choose from {', '.join(run_ids[:10])}" if run_ids else ""
        raise InputError(f"a receipt is for one run: name it by its id or run_id{choice}")
    points = sorted(read_checkpoints(checkpoints), key=lambda p: p.seq) if checkpoints else [None]
    stored = ledger.get(run_ids[0])
    last = max([stored.seq, *(note.seq for note in stored.notes)])
    nearest = next((point for point in points if point and point.seq >= last), points[-1])
    return ledger.receipt(stored.run_id, nearest).model_dump_json(indent=2)
