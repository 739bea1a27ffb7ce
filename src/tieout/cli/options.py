"""The options that commands share, and the settings that they stand for."""

import importlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from enum import StrEnum
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.checks.case import Check
from tieout.errors import InputError, PolicyError, TieoutError
from tieout.policy import Policy
from tieout.report import Decision
from tieout.screen.screening import prepare
from tieout.views.terminal import printable

if TYPE_CHECKING:
    from tieout.ledger import Ledger

GATE_FAILED, BAD_INPUT = 1, 2
POLICY_FILE = Path("tieout.toml")


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    JSONL = "jsonl"


class FailOn(StrEnum):
    BLOCK = "block"
    REVIEW = "review"
    NEVER = "never"


FAILING = {
    FailOn.BLOCK: (Decision.BLOCK,),
    FailOn.REVIEW: (Decision.BLOCK, Decision.REVIEW),
    FailOn.NEVER: (),
}

FailOnOption = Annotated[
    FailOn, typer.Option("--fail-on", help="The mildest decision that gives exit status 1.")
]
FormatOption = Annotated[Format, typer.Option("--format", help="How to print the results.")]


def not_blank(value: str | None) -> str | None:
    """A shell variable that is not set must not switch recording off."""
    if value is not None and not value.strip():
        raise typer.BadParameter("it is empty; give a SQLite path or a database URL")
    return value


PolicyOption = Annotated[
    Path | None,
    typer.Option("--policy", metavar="FILE", help="The policy. Default: ./tieout.toml, if any."),
]
StrictOption = Annotated[
    bool, typer.Option("--strict", help="Use the strict preset: block instead of review.")
]
ChecksOption = Annotated[
    list[str] | None,
    typer.Option("--check", metavar="MODULE:NAME", help="Also run your own check. Repeatable."),
]
LedgerOption = Annotated[
    str | None,
    typer.Option(
        "--ledger",
        metavar="DB",
        envvar="TIEOUT_LEDGER",
        callback=not_blank,
        help="A SQLite path or a database URL.",
    ),
]
EntailmentOption = Annotated[
    bool, typer.Option("--entailment", help="Also read the prose, with a local entailment model.")
]
ModelOption = Annotated[
    str | None,
    typer.Option("--model", metavar="SPEC", help="Also have this language model read open claims."),
]


def find_policy(given: Path | None) -> Path | None:
    return given or (POLICY_FILE if POLICY_FILE.exists() else None)


def load_policy(path: Path | None, strict: bool = False) -> Policy:
    policy = Policy.load(path) if path else Policy()
    prepare(policy)
    return policy.model_copy(update={"preset": "strict"}) if strict else policy


def load_checks(specs: list[str] | None) -> list[Check]:
    return [_load_check(spec) for spec in specs or ()]


def load_readers(entailment: bool, model: str | None, policy: Policy) -> list[Check]:
    """The tiers that read prose, cheapest first."""
    readers: list[Check] = []
    if entailment:
        from tieout.readers import Entailment

        readers.append(Entailment(policy.entailment.model))
    if model:
        from tieout.models import load_model
        from tieout.readers import ClaimCheck

        readers.append(ClaimCheck(load_model(model)))
    return readers


def _load_check(spec: str) -> Check:
    module, _, name = spec.partition(":")
    if not module or not name:
        raise PolicyError(f"--check {spec}: write it as MODULE:NAME, such as my_checks:no_prices")
    # An installed command does not look in the current folder. Last, so that it shadows nothing.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        with prints_aside():
            function: Check = attrgetter(name)(importlib.import_module(module))
    except Exception as error:  # importing runs the user's code
        raise PolicyError(f"--check {spec}: {type(error).__name__}: {error}") from None
    if not callable(function):
        raise PolicyError(f"--check {spec}: {name} is not callable")
    return function


def open_ledger(db: str | None, *, create: bool = False) -> "Ledger":
    from tieout.ledger import Ledger

    if not db:
        raise InputError("name the ledger with --ledger DB, or in TIEOUT_LEDGER")
    return Ledger(db, create=create)


@contextmanager
def damage_fails() -> Iterator[None]:
    """A ledger that was tampered with is a failed gate, and no mistake of the user's."""
    from tieout.ledger.chain import DamagedError

    try:
        yield
    except DamagedError as error:
        complain(str(error))
        raise typer.Exit(GATE_FAILED) from None


def write_utf8(pieces: Iterable[str]) -> None:
    """A file that names its encoding, whatever that of the terminal is."""
    sys.stdout.flush()
    for piece in pieces:
        sys.stdout.buffer.write(piece.encode("utf-8", "replace"))
    sys.stdout.buffer.flush()


def prints_aside() -> AbstractContextManager[object]:
    """For running the user's code: standard output is for results alone."""
    return redirect_stdout(sys.stderr)


def exit_unless_fine(decided: Iterable[str], unreadable: int, fail_on: FailOn) -> None:
    """Input that could not be read outranks a failed gate."""
    if unreadable:
        raise typer.Exit(BAD_INPUT)
    if any(decision in FAILING[fail_on] for decision in decided):
        raise typer.Exit(GATE_FAILED)


def complain(message: str) -> None:
    print(f"error: {printable(message)}", file=sys.stderr)


@contextmanager
def usage_errors() -> Iterator[None]:
    """Ends the command with one line for an error that the user can mend."""
    try:
        yield
    except TieoutError as error:
        complain(str(error))
        raise typer.Exit(BAD_INPUT) from None
