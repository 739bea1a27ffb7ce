"""The ledger's append rate, and the time of `trace` and the pages on 10,000 and on 100,000 runs.

    python -m benchmarks.ledger [--postgres] [--runs 10000]

An append is `Ledger.record` of a run that is already checked. A plain insert puts the bytes of the
same entry into a table of one text column, and commits it as durably. The two take turns.
"""

import argparse
import random
import statistics
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa
from fastapi.testclient import TestClient

import tieout
from tests.ledger.runs import invoice_run
from tests.postgres import running_postgres
from tieout.ledger import Ledger
from tieout.server.app import create_app

GROWTH = 10
APPENDS, ROUNDS = 256, 8  # each round fills a block, so that it pays for one block's lookups
REPEATS = 31
PAGES = ("/", "/?days=365", "/runs", "/runs?q=owe", "/runs?show=block", "/queue", "/trace?q=91.80")


def checked(number):
    """Each has an id and an amount of its own, and one in ten is blocked."""
    amount = "91.80" if number % 499 == 1 else f"{random.Random(number).uniform(100, 9999):.2f}"
    run = invoice_run(number, amount, "$7.00" if number % 10 == 0 else None)
    return run, tieout.check(run)


def fill(ledger, numbers):
    now = datetime.now(UTC)
    for number in numbers:
        ledger.record(*checked(number), at=now - timedelta(number % 365), latency_ms=number % 900)


def engine_of(db):
    if "://" in db:
        return sa.create_engine(db.replace("postgresql:", "postgresql+psycopg:"))
    engine = sa.create_engine(f"sqlite:///{db}")
    for pragma in ("journal_mode = WAL", "synchronous = FULL"):
        sa.event.listen(engine, "connect", lambda db, _, p=pragma: db.execute(f"PRAGMA {p}"))
    return engine


def print_append_rate(db, plain_db, start):
    ours = plain = 0.0
    newest = "SELECT hash || header || summary || content FROM tieout_entries WHERE seq > :seq"
    insert = sa.text("INSERT INTO plain VALUES (:entry)")
    with Ledger(db) as ledger, engine_of(plain_db).connect() as table:
        table.execute(sa.text("CREATE TABLE plain (entry TEXT)"))
        for first in range(start, start + APPENDS * ROUNDS, APPENDS):
            runs = [checked(number) for number in range(first, first + APPENDS)]
            began = time.perf_counter()
            for run, report in runs:
                ledger.record(run, report)
            ours += time.perf_counter() - began
            with engine_of(db).connect() as stored:
                entries = stored.scalars(sa.text(newest), {"seq": first}).all()
            began = time.perf_counter()
            for entry in entries:
                table.execute(insert, {"entry": entry})
                table.commit()
            plain += time.perf_counter() - began
    count = APPENDS * ROUNDS
    print(
        f"{count / ours:,.0f} appends a second, {count / plain:,.0f} plain inserts "
        f"of {len(entry):,} bytes: ratio {plain / ours:.2f}"
    )


def readings(ledger):
    """Each thing to time, by name."""
    client = TestClient(create_app(tieout.Policy(), ledger), base_url="http://localhost")
    paths = {path: path for path in PAGES} | {"a run": "/runs/run-500"}
    pages = {name: lambda p=path: client.get(p).raise_for_status() for name, path in paths.items()}
    rare = {"trace of an id": "INV-7011", "trace of a date in every run": "2026-03-31"}
    return pages | {name: lambda t=text: ledger.trace(t)[0] for name, text in rare.items()}


def print_reading_times(small, large):
    print("| Reading | Fewer runs | Ten times as many | Ratio |\n|---|---|---|---|")
    with Ledger(small) as few, Ledger(large) as many:
        both = readings(few), readings(many)
        for name in both[0]:
            seconds = [], []
            for _ in range(REPEATS):
                for reading, taken in zip(both, seconds, strict=True):
                    began = time.perf_counter()
                    reading[name]()
                    taken.append(time.perf_counter() - began)
            low, high = (1000 * statistics.median(taken) for taken in seconds)
            print(f"| {name} | {low:.1f} ms | {high:.1f} ms | {high / low:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--postgres", action="store_true", help="start one, in place of SQLite")
    parser.add_argument("--runs", type=int, default=10_000, help="of the smaller ledger")
    options = parser.parse_args()
    with ExitStack() as opened:
        if options.postgres:
            server = opened.enter_context(running_postgres())
            small, large, plain = (server.new_database() for _ in range(3))
        else:
            folder = opened.enter_context(tempfile.TemporaryDirectory())
            small, large, plain = (f"{folder}/{name}.db" for name in ("small", "large", "plain"))
        for db, count in ((small, options.runs), (large, options.runs * GROWTH)):
            with Ledger(db) as ledger:
                fill(ledger, range(1, count + 1))
        print_reading_times(small, large)
        print_append_rate(large, plain, options.runs * GROWTH)


if __name__ == "__main__":
    main()
