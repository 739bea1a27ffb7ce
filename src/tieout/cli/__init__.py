"""The command line. Each command is a module, and none holds checking logic."""

import importlib
import io
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from tieout._version import __version__

_COMMANDS = (
    "check",
    "demo",
    "eval",
    "screen",
    "trace",
    "ledger",
    "serve",
    "judge",
    "triage",
    "drill",
    "certify",
)
_PLAIN: dict[str, Any] = {"add_completion": False, "rich_markup_mode": None}


class _Commands(TyperGroup):
    """Imports a command's module when it is asked for, so that none slows the others."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _COMMANDS:
            return None
        command = importlib.import_module(f"tieout.cli.{cmd_name}").command
        holder = typer.Typer(**_PLAIN)
        if isinstance(command, typer.Typer):
            holder.add_typer(command, name=cmd_name)
            return typer.main.get_group(holder).commands[cmd_name]
        holder.command(cmd_name)(command)
        return typer.main.get_command(holder)


app = typer.Typer(
    name="tieout",
    cls=_Commands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    **_PLAIN,
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"tieout {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    """Tie every figure, id, date and claimed action in an agent's answer to its source."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A pipe on Windows has a narrow encoding, and an answer may hold any character.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if not sys.stderr.isatty():  # or loading a local model would draw its bar into a log
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    app(prog_name="tieout")
