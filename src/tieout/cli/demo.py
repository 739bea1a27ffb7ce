"""`tieout demo`: the same agent without and with the guard."""

import os
import sys
from tempfile import mkdtemp
from typing import Annotated

import typer

from tieout.cli import options
from tieout.views.terminal import Screen

_LEDGER = "tieout-demo.db"


def command(
    model: Annotated[
        str | None,
        typer.Option(
            metavar="SPEC",
            help="A real model: openai:NAME, azure:DEPLOYMENT, anthropic:NAME or local:NAME. "
            "Default: a scripted one.",
        ),
    ] = None,
    db: Annotated[
        str | None,
        typer.Option("--ledger", metavar="DB", help=f"Where to record. Default: ./{_LEDGER}"),
    ] = None,
) -> None:
    """Run the same agent without and with the guard. It needs no key."""
    from tieout.demo.scenes import play
    from tieout.demo.show import show_closing, show_opening, show_take
    from tieout.models import load_model

    db = db or (_LEDGER if os.access(".", os.W_OK) else os.path.join(mkdtemp(), _LEDGER))
    screen = Screen(sys.stdout)
    with options.usage_errors(), options.open_ledger(db, create=True) as ledger:
        ledger.ping()
        chosen = None if model is None else load_model(model)
        show_opening(screen, chosen)
        for number, take in enumerate(play(chosen, ledger), start=1):
            show_take(screen, number, take)
    show_closing(screen, ledger.name)
