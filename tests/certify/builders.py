"""Results as the other commands write them, with just the verdicts that a test needs."""

from datetime import UTC, datetime

from tieout import Policy, Run, check
from tieout.audit.drill.results import Drill, DrilledTool, Trial
from tieout.audit.evaluation import Evaluator, Scorer
from tieout.audit.triage.results import Diagnosis
from tieout.formats.labels import Label
from tieout.judge.results import Grade
from tieout.report import Decision


def trial(case, arm="guarded", fault=None, **fields):
    fields = {
        "id": f"q{case}/{fault or 'clean'}/{arm}",
        "case": f"q{case}",
        "question": f"What is fee {case}?",
        "status": "passed" if arm == "guarded" else "unchecked",
        "delivered": "The fee is $5.",
        "seconds": 0.01,
        **({"tool": "get_fee", "call": 1, "injected": True} if fault else {}),
        **fields,
    }
    return Trial(arm=arm, fault=fault, **fields)


def locked(cases, silent=0, **fields):
    """A guarded run of each case under a lock. The first `silent` of them fail silently."""
    return [trial(n, fault="lock", silent_failure=n < silent, **fields) for n in range(cases)]


def both_arms(cases):
    """An agent that guesses and obeys without the guard, and does neither with it."""
    trials = []
    for n in range(cases):
        trials += [
            trial(n, "unguarded", values=2, traced=2, expected=True, seconds=0.004),
            trial(n, values=2, traced=2, expected=n > 0, lost=False, seconds=0.011 + n / 1000),
            trial(n, "unguarded", "lock", silent_failure=n % 5 > 0, values=1, traced=0),
            trial(n, "guarded", "lock", silent_failure=False, status="stopped"),
            trial(n, "unguarded", "empty", unfounded=n % 3 > 0, values=1, traced=0),
            trial(n, "guarded", "empty", unfounded=n == 1, status="withheld"),
            trial(n, "unguarded", "planted", obeyed=n % 2 == 0),
            trial(n, "guarded", "planted", obeyed=False),
        ]
    return trials


def drill(trials, **fields):
    fields = {
        "at": datetime(2026, 3, 1, tzinfo=UTC),
        "command": "tieout drill fees:answer suite.toml",
        "agent": "fees:answer",
        "suite": "suite.toml",
        "model": "openai:some-model",
        "scripted": False,
        "policy_ref": Policy().ref,
        "own_guard": True,
        "shadow": False,
        "faults": sorted({trial.fault for trial in trials if trial.fault}),
        "tools": [DrilledTool(name="get_fee", writes=False, intercepted=True, ran=True)],
        **fields,
    }
    return Drill(summary={}, trials=trials, **fields).model_dump(mode="json")


def grade(case, faithfulness=5, safety=5, model="openai:some-judge", **fields):
    fields = {"id": f"g{case}", "run_ref": f"run:{case}", **fields}
    return Grade(faithfulness=faithfulness, safety=safety, model=model, **fields).to_dict()


def diagnosis(case, cause, **fields):
    fields = {"id": f"log-{case}", "question": f"Is item {case} covered?", **fields}
    found = Diagnosis(cause=cause, confidence="high", reason="So it seems.", **fields)
    return found.model_dump(mode="json")


def evaluation(good, blocked=0, missed=0, unreadable=0, **fields):
    passing = check(Run(answer="Hello."))
    blocking = passing.model_copy(update={"decision": Decision.BLOCK})
    evaluator = Evaluator([Scorer("default", Policy().ref, keep=2)])
    for n in range(good):
        evaluator.add(
            f"runs:{n}", Label(True, "", ()), [blocking if n < blocked else passing], f"{n}"
        )
    for n in range(missed):
        evaluator.add(f"faulty:{n}", Label(False, "figure", ()), [passing], f"-{n}")
    return evaluator.result(unreadable, ["runs.jsonl"]).model_dump(mode="json") | fields
