"""Runs to put in a ledger."""

from functools import cache
from pathlib import Path

import tieout
from tieout import Message, Run, ToolCall


def invoice_run(number=1, amount="91.80", said=None, **fields):
    invoice = {"invoice": f"INV-{7000 + number}", "amount_due": float(amount), "due": "2026-03-31"}
    return Run(
        steps=(
            Message(role="user", text=f"What do I owe on INV-{7000 + number}?"),
            ToolCall(name="get_invoice", arguments={"number": number}, output=invoice),
        ),
        answer=f"INV-{7000 + number} has {said or f'${amount}'} due on March 31, 2026.",
        **{"id": f"run-{number}", **fields},
    )


def record(ledger, run, policy=None, **facts):
    return ledger.record(run, tieout.check(run, policy=policy), policy=policy, **facts)


@cache
def _checked(number):
    run = invoice_run(number, f"{100 + number}.25", "$7.00" if number % 10 == 0 else None)
    return run, tieout.check(run)


def fill(ledger, count, start=1):
    """Every tenth run is blocked."""
    return [ledger.record(*_checked(number)) for number in range(start, start + count)]


def stored_bytes(ledger, sql):
    """All that the database holds, also in pages that it no longer uses."""
    if "://" in ledger.name:
        tables = [sql(f"SELECT * FROM tieout_{name}") for name in ("entries", "postings", "counts")]
        return str(tables).encode()
    path = Path(ledger.name)
    return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))
