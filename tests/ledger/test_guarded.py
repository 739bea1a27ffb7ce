"""No answer goes out before its entry is committed."""

import asyncio

import pytest

from tieout import Policy
from tieout.guard import Agent, Guard
from tieout.ledger import Ledger, LedgerError
from tieout.ledger.replay import replay
from tieout.testing import ScriptedModel, call


def agent(ledger, *drafts, failures=0, policy=None, **hooks):
    guard = Guard(policy or Policy(guard={"retry_wait": 0}), ledger=ledger, **hooks)
    errors = [TimeoutError()] * failures

    @guard.tool(writes=False)
    def get_plan():
        if errors:
            raise errors.pop()
        return {"copay_usd": {"primary_care": 25, "specialist": 40}}

    return Agent(ScriptedModel(call("get_plan"), *drafts), guard)


def test_a_turn_is_recorded_whole_before_anyone_hears_of_it(ledger, db):
    seen = []

    def on_answer(answer):
        with Ledger(db) as other:
            seen.append(other.get(answer.run_id))

    drafts = "Your specialist copay is $25.", "Your specialist copay is $40."
    answer = agent(ledger, *drafts, failures=1, on_answer=on_answer).run("My specialist copay?")
    (stored,) = seen
    assert (stored.status, stored.delivered, stored.run) == ("passed", drafts[1], answer.run)
    assert [(r.answer, r.decision) for r in stored.reports] == [
        *zip(drafts, ["block", "pass"], strict=True)
    ]
    assert [event.kind for event in stored.events] == [event.kind for event in answer.events]
    assert "retry" in [event.kind for event in stored.events]
    assert stored.policy.tool("get_plan").writes is False
    assert [hit.delivered for hit in ledger.trace("$25") + ledger.trace("$40")] == [False, True]
    assert replay(stored).result == "same"


def test_a_stop_and_a_crash_are_recorded(ledger):
    answer = asyncio.run(agent(ledger, "never said", failures=2).arun("My copay?"))
    stored = ledger.get(answer.run_id)
    assert (stored.status, stored.delivered, stored.reports) == ("stopped", answer.text, ())
    with pytest.raises(OSError, match="model"):
        agent(ledger, OSError("the model is down")).run("My copay?")
    assert [listing.status for listing in ledger.search()] == ["unfinished", "stopped"]
    totals = ledger.totals()
    assert [totals[name] for name in ("failed", "silent", "failures:get_plan")] == [1, 0, 2]


@pytest.mark.parametrize(
    ("settings", "released"),
    [
        ({}, False),
        ({"ledger": {"on_failure": "release"}}, True),
        ({"guard": {"shadow": True}}, True),
    ],
)
def test_a_ledger_that_is_down_withholds_the_answer(ledger, sql, caplog, settings, released):
    ledger.ping()
    sql("DROP TABLE tieout_entries")
    escalated, draft = [], "Your specialist copay is $40."
    broken = agent(ledger, draft, policy=Policy(**settings), on_escalate=escalated.append)
    *_, last = broken.stream("My specialist copay?")
    assert (last.answer.text == draft, last.answer.run_id) == (released, None)
    assert (last.answer.history[-1].text == draft, not escalated) == (released, released)
    assert "could not be recorded" in caplog.text
    assert "copay" not in caplog.text


@pytest.mark.heavy
def test_a_server_that_refuses_withholds_and_its_password_stays_secret(closed_port, caplog):
    url = f"postgresql://audit:hunter2@127.0.0.1:{closed_port}/ledger"
    assert agent(url, "Your specialist copay is $40.").run("My copay?").status == "withheld"
    assert "audit:***@" in caplog.text
    assert "hunter2" not in caplog.text


@pytest.mark.parametrize("db", ["mysql://host/db", ":memory:", "no/such/folder.db", "x://:y"])
def test_a_ledger_that_can_never_work_is_refused_at_once(db):
    with pytest.raises(LedgerError):
        Guard(ledger=db)
