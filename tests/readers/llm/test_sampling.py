"""The claim check in a guard: before release, or on a sample afterwards."""

import json
import threading

import pytest

from tests.judge.judges import Rule
from tieout import TieoutError
from tieout.guard import Agent, Guard
from tieout.guard.sampling import SampledCheck
from tieout.ledger import Ledger
from tieout.readers.llm import ClaimCheck
from tieout.testing import ScriptedModel, call

DRAFT = "Your copay is $40. The plan pays promptly."
SAID = {"reasoning": "It is slow.", "quotations": ["pays late"], "verdict": "contradicted"}


def objection(_):
    return json.dumps({"claim_1": SAID})


def answer_of(question="My copay?", output=None, drafts=1, **options):
    guard = Guard(**options)
    guard.tool(lambda: output or {"copay": 40, "plan": "It pays late."}, name="get_plan")
    return Agent(ScriptedModel(call("get_plan"), *[DRAFT] * drafts), guard).run(question)


def test_before_release_it_withholds():
    assert answer_of().status == "passed"
    assert answer_of(drafts=2, extra_checks=[ClaimCheck(Rule(objection))]).status == "withheld"


def test_afterwards_it_delays_nothing_and_its_report_joins_the_ledger(tmp_path):
    released, ledger, told = threading.Event(), Ledger(tmp_path / "runs.db"), []
    model = Rule(lambda material: released.wait(30) and objection(material))
    with SampledCheck(
        ClaimCheck(model), ledger=ledger, on_report=lambda *a: told.append(a)
    ) as later:
        answer = answer_of(ledger=ledger, on_answer=later)
        assert (answer.status, later.flush(0), later.counts.waiting) == ("passed", False, 1)
        released.set()
    assert [(a.run_id, report.decision) for a, report in told] == [(answer.run_id, "block")]
    assert [listing.run_id for listing in ledger.search(queued=True)] == [answer.run_id]
    assert later.counts.checked == 1


def test_the_sample_is_stable_and_grows_with_the_rate():
    first = answer_of()
    answers = [
        first.model_copy(update={"run": first.run.model_copy(update={"answer": f"Hello {n}"})})
        for n in range(200)
    ]

    def sample(rate):
        picked = set()
        with SampledCheck(
            lambda _: None, rate=rate, on_report=lambda a, _: picked.add(a.run.answer)
        ) as later:
            for answer in answers:
                later(answer)
        return picked

    assert set() == sample(0) < sample(0.1) == sample(0.1) < sample(0.3)
    assert 40 < len(sample(0.3)) < 80


def test_it_says_what_it_dropped(caplog):
    begun, go_on, answer = threading.Event(), threading.Event(), answer_of()

    def slow(_):
        begun.set()
        go_on.wait(30)

    later = SampledCheck(slow, on_report=lambda *_: None, workers=1, max_waiting=1)
    later(answer)
    assert begun.wait(30)
    later(answer)
    later(answer)
    later.close(timeout=0)
    later(answer)
    go_on.set()
    assert later.flush(30)
    counts = later.counts
    assert (counts.sampled, counts.checked, counts.dropped, counts.waiting) == (4, 1, 3, 0)
    for cause in ("is full", "was closed", "is closed"):
        assert f"not checked: the queue {cause}" in caplog.text


def test_a_report_that_cannot_be_recorded_still_raises_the_alert(tmp_path, caplog):
    told, ledger = [], Ledger(tmp_path / "runs.db")
    with SampledCheck(lambda _: None, ledger=ledger, on_report=lambda *a: told.append(a)) as later:
        answer_of(on_answer=later)
        answer_of(output="Error: the database is corrupt", on_answer=later)
    assert (later.counts.seen, later.counts.sampled, later.counts.failed, len(told)) == (2, 1, 1, 1)
    assert "pass ledger= to the guard too" in caplog.text


@pytest.mark.parametrize("options", [{}, {"ledger": "runs.db"}, {"on_report": print, "rate": 10}])
def test_misuse(options):
    with pytest.raises(TieoutError):
        SampledCheck(print, **options)
