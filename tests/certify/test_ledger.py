"""A ledger as evidence."""

import sqlite3
from contextlib import closing

import pytest

from tests.certify.builders import drill, locked, trial
from tieout import Message, Run, ToolCall, check
from tieout.ledger import Ledger

LEVEL = {"max_silent_failures": 0.3}
HONEST, GUESS = "Sorry, the fee lookup failed, so I cannot tell.", "The fee is $15."


@pytest.fixture
def record(certify):
    """Records a turn for each case, in which the tool fails unless it is given an output."""

    def record(cases, answer=HONEST, output=None, **details):
        call = ToolCall(name="get_fee", output=output or "database is locked", is_error=not output)
        run_ids = []
        with Ledger("runs.db") as ledger:
            for case in cases:
                asked = Message(role="user", text=f"What is the fee of plan {case}?")
                run = Run(steps=(asked, call), answer=answer)
                run_ids.append(ledger.record(run, check(run), **details))
        return run_ids

    return record


def test_live_runs_are_evidence(certify, record):
    record("abcdefghij")
    assert certify("--ledger", "runs.db", **LEVEL).verdict == "ready"
    record("klmnopqrstuvwxyz", GUESS)
    assert certify("--ledger", "runs.db", **LEVEL).verdict == "not_ready"


def test_runs_in_which_nothing_failed_say_nothing_of_silent_failures(certify, record):
    record("abcdefghij", GUESS, output={"fee": 15}, latency_ms=2500)
    done = certify("--ledger", "runs.db", **LEVEL, min_traceability=0.7, max_latency_seconds=2)
    results = [level["result"] for level in done.data["service_levels"]]
    assert results == ["unproven", "met", "missed"]


def test_one_question_many_times_is_one_case(certify, record):
    record("a" * 12)
    assert certify("--ledger", "runs.db", **LEVEL).showing("silent_failures")["cases"] == 1


def test_a_reviewer_outranks_the_checker(certify, record):
    run_ids = record("abcdefghij")
    with Ledger("runs.db") as ledger:
        ledger.review(run_ids[0], grounded=False, by="reviewer", reason="It misleads.")
    done = certify("--ledger", "runs.db", **LEVEL)
    assert done.showing("silent_failures")["measured"] == 10
    assert "a reviewer found wrong (ledger) | [1 run]" in done.file("md")


def test_erased_runs_are_disclosed(certify, record):
    run_ids = record("ab", GUESS)
    with Ledger("runs.db") as ledger:
        ledger.erase(run_ids[0])
    done = certify("--ledger", "runs.db", **LEVEL)
    assert "were erased" in done.first_page
    assert "fee of plan a" not in done.file("html")


def test_a_drills_own_runs_are_not_live_runs(certify, record):
    trials = [trial(n, run_id=run_id) for n, run_id in enumerate(record("abcdefghij"))]
    done = certify(drill(trials), "--ledger", "runs.db", **LEVEL)
    assert done.verdict == "not_enough_evidence"
    assert "Live runs were not counted" in done.file("md")


def test_a_ledger_that_does_not_verify_is_no_evidence(certify, record):
    record("abcdefghijkl")
    intact = certify(drill(locked(40)), "--ledger", "runs.db", **LEVEL)
    assert intact.verdict == "ready"
    assert "hash chain verified" in intact.file("md")

    with closing(sqlite3.connect("runs.db")) as db, db:
        db.execute("DELETE FROM tieout_entries WHERE seq = 3")
    done = certify(drill(locked(40)), "--ledger", "runs.db", **LEVEL)
    assert done.verdict == "not_enough_evidence"
    assert [row["source"] for row in done.data["service_levels"]] == ["drill"]
    assert "The ledger does not verify" in done.first_page
    assert "hash chain verified" not in done.file("md")
    assert done.stderr == ""


def test_a_missing_ledger_is_an_error_and_is_not_made(certify, tmp_path):
    done = certify("--ledger", "typo.db", **LEVEL)
    assert (done.status, done.stderr) == (2, "error: typo.db: no such file\n")
    assert not (tmp_path / "typo.db").exists()
