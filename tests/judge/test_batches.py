"""Concurrency, the budget and the cache. The models are scripted."""

import threading
from itertools import islice

import pytest

from tests.judge.judges import Rule, fair, run, runs
from tieout import InputError, lexicon
from tieout.judge import Judge
from tieout.models import Reply
from tieout.models.chat import ServiceError


def scored(grades):
    return [grade.faithfulness is not None for grade in grades]


def test_just_so_many_requests_are_under_way_and_the_order_is_kept():
    together, lock, under_way, peaks = threading.Barrier(3, timeout=30), threading.Lock(), [], []

    def reply(material):
        with lock:
            under_way.append(material)
            peaks.append(len(under_way))
        together.wait()
        with lock:
            under_way.remove(material)
        return fair(material)

    grades = list(Judge(Rule(reply), concurrency=3).grade_all(runs(9)))
    assert [(grade.id, grade.faithfulness) for grade in grades] == [(n, 5) for n in range(9)]
    assert max(peaks) == 3


def test_a_budget_of_calls_goes_to_whole_runs_in_order():
    model = Rule()
    grades = list(Judge(model, concurrency=8, max_calls=4).grade_all(runs(5)))
    assert (scored(grades), len(model.shown)) == ([True, True, False, False, False], 4)
    assert grades[-1].error == "not asked: the budget of calls (4) is spent"


def test_retries_count_against_the_budget():
    model = Rule(lambda _: "Hm.")
    grade = Judge(model, concurrency=1, max_calls=3).grade(run())
    assert len(model.shown) == 3
    assert "not JSON; not asked again: the budget" in grade.error


@pytest.mark.parametrize("concurrency", [1, 8])
def test_a_budget_of_tokens_is_never_passed_and_is_used_as_well_in_parallel(concurrency):
    judge = Judge(Rule(), concurrency=concurrency, max_tokens=7500, reply_tokens=1000)
    grades = list(judge.grade_all(runs(8)))
    assert (sum(scored(grades)), judge.spent.tokens) == (3, 6000)
    assert "budget of tokens" in grades[-1].error


def test_a_model_that_reports_no_usage_is_charged_an_estimate():
    judge = Judge(Rule(lambda material: Reply(fair(material))), max_tokens=10_000)
    assert not all(scored(judge.grade_all(runs(20))))


def test_a_service_that_denies_everything_is_soon_left_alone():
    def deny(_):
        raise ServiceError("bad key", 401)

    model = Rule(deny)
    grades = list(Judge(model, concurrency=1).grade_all(runs(50)))
    assert len(model.shown) == 12
    assert all("bad key" in grade.error for grade in grades)


def test_an_interrupted_batch_resumes(tmp_path):
    first = list(islice(Judge(Rule(), max_calls=5, cache=tmp_path).grade_all(runs(4)), 3))
    judge = Judge(Rule(), cache=tmp_path)
    grades = list(judge.grade_all(runs(4)))
    assert (grades[:2], all(scored(grades))) == (first[:2], True)
    assert (judge.spent.calls, judge.spent.from_cache) == (3, 5)
    assert all(scored(Judge(Rule(), max_calls=0, cache=tmp_path).grade_all(runs(4))))


def test_what_was_unscored_is_asked_again(tmp_path):
    assert Judge(Rule(lambda _: "Hm."), cache=tmp_path).grade(run()).error
    assert Judge(Rule(), cache=tmp_path).grade(run()).faithfulness == 5


def test_all_that_changes_a_grade_is_in_the_key(tmp_path, monkeypatch):
    def calls(transcript, model=None):
        judge = Judge(model or Rule(), cache=tmp_path)
        judge.grade(transcript)
        return judge.spent.calls

    assert (calls(run()), calls(run(id="other", label=True))) == (2, 0)
    assert calls(run(answer="$41")) == calls(run(output="41")) == calls(run(question="Hm?")) == 2
    assert calls(run(), Rule(name="other")) == 2
    tuned = Rule()
    tuned.fingerprint = "second version"
    assert calls(run(), tuned) == 2
    monkeypatch.setitem(lexicon.load("prompts")["judge"], "rubric", "Be strict.")
    assert calls(run()) == 2


@pytest.mark.parametrize("damage", [b"", b"\xff", b"[]", b'{"reply": "5"}', b'{"reply": 5}'])
def test_a_damaged_entry_is_asked_again(tmp_path, damage):
    Judge(Rule(), cache=tmp_path).grade(run())
    for file in tmp_path.rglob("*.json"):
        file.write_bytes(damage)
    judge = Judge(Rule(), cache=tmp_path)
    assert (judge.grade(run()).faithfulness, judge.spent.calls) == (5, 2)


def test_a_cache_that_cannot_be_made_or_is_lost(tmp_path, caplog):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be the cache folder"):
        Judge(Rule(), cache=tmp_path / "file")
    judge = Judge(Rule(), cache=tmp_path / "cache")
    (tmp_path / "cache").rename(tmp_path / "gone")
    assert judge.grade(run()).faithfulness == 5
    assert "replies are not being kept" in caplog.text
