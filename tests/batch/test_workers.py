"""One process and several give the same results, whatever dies on the way."""

import json
import sqlite3
from contextlib import closing

import pytest

from tieout.ledger import Ledger

LOGS = "examples/insurance/failure-logs.jsonl"


def said(done):
    return done.returncode, done.stdout, done.stderr


def test_a_killed_worker_loses_and_doubles_nothing(batch, alone):
    batch.die_at("run-170")
    assert said(batch.check("--workers", "2")) == said(alone)
    assert [run_id for run_id, _ in batch.seen].count("run-170") > 1


def test_a_run_that_always_kills_its_worker_is_an_error_in_its_place(batch, alone):
    batch.die_at("run-325", once=False)
    done = batch.check("--workers", "2")
    expected = alone.stdout.splitlines()
    error = {"id": "run-325", "error": "runs/b.jsonl, line 176: it kills its worker"}
    expected[325] = json.dumps(error)
    assert (done.returncode, done.stdout.splitlines()) == (2, expected)


def test_eval_and_unreadable_lines_come_out_the_same(batch):
    with (batch.folder / "runs" / "a.jsonl").open("a") as file:
        file.write('\n{"id": "cut", "messages": [')
    one, two = (batch.tieout("eval", "runs", "--workers", count) for count in "12")
    assert said(one) == said(two)
    assert json.loads(one.stdout)["unreadable"] == 1 and "a.jsonl, line 151" in one.stderr


def test_triage_comes_out_the_same(batch, pytestconfig):
    logs = pytestconfig.rootpath / LOGS
    asked = ("triage", logs, "--knowledge-base", logs.with_name("knowledge-base.jsonl"))
    one, two = (batch.tieout(*asked, "--workers", count) for count in "12")
    assert said(one) == said(two) and one.stdout.count("\n") == 50


def test_an_interrupted_batch_goes_on_and_records_each_run_once(batch, alone):
    flags = ("--resume", "progress", "--ledger", "audit.db")
    batch.die_at("run-250")
    assert batch.check(*flags).returncode == -9
    done = batch.check(*flags, "--workers", "2")
    assert sorted(run_id for run_id, _ in batch.seen) == batch.ids[200:]
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    with Ledger(batch.folder / "audit.db") as ledger:
        assert [stored.run_id for stored in ledger.runs()] == [r["run_id"] for r in reports]
        assert ledger.verify().ok
    unrecorded = [{**report, "run_id": None} for report in reports]
    assert unrecorded == [json.loads(line) for line in alone.stdout.splitlines()]
    assert not (batch.folder / "progress").exists()


@pytest.mark.parametrize("change", ["policy", "input"])
def test_what_has_changed_since_is_done_afresh(batch, change):
    batch.die_at("run-110")
    batch.check("--resume", "progress")
    if change == "policy":
        (batch.folder / "tieout.toml").write_text("checks = []")
    else:
        first = batch.folder / "runs" / "a.jsonl"
        first.write_text(first.read_text().replace("$7.00", "$100.25", 1))
    done = batch.check("--resume", "progress")
    assert json.loads(done.stdout.partition("\n")[0])["decision"] == "pass"


def test_another_database_is_neither_used_for_progress_nor_removed(batch):
    with closing(sqlite3.connect(batch.folder / "mine.db")) as mine:
        mine.execute("CREATE TABLE precious (value)")
    before = (batch.folder / "mine.db").read_bytes()
    done = batch.check("--resume", "mine.db")
    assert (done.returncode, done.stdout) == (2, "")
    assert "mine.db: cannot keep the batch's progress" in done.stderr
    assert (batch.folder / "mine.db").read_bytes() == before
