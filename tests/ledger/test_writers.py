"""Real processes write at once, are killed, and lose their server."""

import json
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import tieout
from tests.ledger.runs import fill, invoice_run
from tests.postgres import running_postgres
from tieout.ledger import Ledger

# It prints each run_id once it is acknowledged.
WRITER = """
import json, sys
from tieout import Report, Run
from tieout.ledger import Ledger, LedgerError

run, report = json.loads(sys.argv[3])
run, report, ledger = Run(**run), Report(**report), Ledger(sys.argv[1])
print("ready", flush=True)
input()
for _ in range(int(sys.argv[2])):
    try:
        print(ledger.record(run, report), flush=True)
    except LedgerError as error:
        print(error, file=sys.stderr)
"""


@pytest.fixture
def start_writers():
    started = []

    def start(db, count, runs):
        saved = json.dumps([invoice_run().model_dump(), tieout.check(invoice_run()).to_dict()])
        command = [sys.executable, "-c", WRITER, db, str(runs), saved]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        started.extend(subprocess.Popen(command, **pipes) for _ in range(count))
        for writer in started:
            assert writer.stdout.readline() == "ready\n"
        for writer in started:
            print(file=writer.stdin, flush=True)
        return started

    yield start
    for writer in started:
        writer.kill()
        writer.communicate()


def next_ids(writer, count):
    return [writer.stdout.readline().strip() for _ in range(count)]


def killed(writer):
    writer.kill()
    return writer.stdout.read().split()


def assert_holds(db, acknowledged, unacknowledged):
    with Ledger(db) as ledger:
        fill(ledger, 1)  # so no lock was left behind
        assert ledger.verify().problem is None
        held = [stored.run_id for stored in ledger.runs()][:-1]
    assert len(set(held)) == len(held) <= len(acknowledged) + unacknowledged
    assert set(acknowledged) <= set(held)


def test_eight_processes_make_one_valid_ledger_from_nothing(db, start_writers):
    acknowledged = [i for writer in start_writers(db, 8, 70) for i in writer.stdout.read().split()]
    assert len(acknowledged) == 8 * 70
    assert_holds(db, acknowledged, 0)


def test_killed_writers_lose_nothing_acknowledged(db, start_writers):
    acknowledged = []
    for writer in start_writers(db, 4, 400):
        acknowledged += next_ids(writer, 60) + killed(writer)
    assert_holds(db, acknowledged, 4)


@pytest.fixture
def own_postgres():
    """Recovery syncs every file of every database, which takes minutes on the shared server."""
    with running_postgres() as server:
        yield server


@pytest.mark.heavy
def test_a_crash_of_postgres_loses_nothing_acknowledged(own_postgres, start_writers):
    db = own_postgres.new_database()
    with Ledger(db) as idle:
        acknowledged = fill(idle, 1)
        writers = start_writers(db, 3, 10**6)
        acknowledged += [i for writer in writers for i in next_ids(writer, 30)]
        own_postgres.crash_and_restart()
        acknowledged += fill(idle, 1)  # on a connection that died meanwhile
        crashed_at = idle.get(acknowledged[-1]).seq
        for writer in writers:  # each goes on by itself
            acknowledged += next_ids(writer, 1)
            while idle.get(acknowledged[-1]).seq <= crashed_at:
                acknowledged += next_ids(writer, 20)
    acknowledged += [i for writer in writers for i in killed(writer)]
    assert_holds(db, acknowledged, 2 * len(writers))


def test_writers_that_take_turns_follow_each_other(ledger, db):
    with Ledger(db) as other:
        run_ids = [i for _ in range(3) for i in (*fill(ledger, 2), *fill(other, 1))]
    ledger.complain(run_ids[0])
    run_ids += fill(ledger, 1)
    assert (ledger.verify().ok, [stored.run_id for stored in ledger.runs()]) == (True, run_ids)


def test_threads_share_one_ledger(ledger):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: (fill(ledger, 10), ledger.search()), range(8)))
    assert (ledger.verify().ok, ledger.totals()["runs"]) == (True, 80)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="only where a server forks its workers")
def test_a_forked_worker_opens_its_own_connection(ledger):
    fill(ledger, 1)
    child = multiprocessing.get_context("fork").Process(target=fill, args=(ledger, 20))
    child.start()
    fill(ledger, 20)
    child.join()
    assert (child.exitcode, ledger.verify().entries) == (0, 41)
