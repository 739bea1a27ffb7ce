"""`tieout trace`: where did this value come from?"""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tieout.cli import options
from tieout.cli.batch import print_json
from tieout.cli.options import Format
from tieout.views.terminal import Screen, one_line

if TYPE_CHECKING:
    from tieout.ledger import Traced


def command(
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="A figure, date or id, or the words of a claim.")
    ],
    db: options.LedgerOption = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most places to show.")] = 20,
    output: options.FormatOption = Format.TEXT,
) -> None:
    """Show where a value came from: its answer, formula, cells, call and time.

    Exit status: 0 fine, also if nothing was found; 2 bad usage or a ledger that cannot be read.
    """
    from tieout.ledger.terminal import show_traced

    with options.usage_errors(), options.open_ledger(db) as ledger:
        hits = ledger.trace(text, limit=limit + 1)
    if output is not Format.TEXT:
        print_json(map(_as_json, hits[:limit]), output, single=False)
    else:
        screen = Screen(sys.stdout)
        for number, hit in enumerate(hits[:limit]):
            if number:
                screen.line()
            show_traced(screen, hit)
    if not hits:
        may_have_lost_a_dollar = not text.strip(".,1234567890")
        quoting = " In a shell, put a $ amount in single quotes." * may_have_lost_a_dollar
        print(f"No checked claim in the ledger says '{one_line(text)}'.{quoting}", file=sys.stderr)
    elif len(hits) > limit:
        print(f"These are the newest {limit:,}; --limit shows more.", file=sys.stderr)


def _as_json(hit: "Traced") -> dict[str, Any]:
    stored = hit.stored
    return {
        "id": stored.name,
        "run_id": stored.run_id,
        **hit.finding.model_dump(mode="json"),
        "answer": hit.report.answer,
        "delivered": hit.delivered,
        "calls": [call.model_dump(mode="json", exclude={"kind", "output"}) for call in hit.calls],
        "at": stored.at.isoformat(),
        "entry": stored.seq,
        "hash": stored.hash,
    }
