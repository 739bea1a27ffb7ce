"""`tieout eval`, and the statistics behind it."""

import json

import pytest

from tieout.formats.labels import read_label
from tieout.statistics import mcnemar_p, wilson_interval


def faulty(kind, *spans):
    return {
        "label": {
            "grounded": False,
            "kind": kind,
            "spans": [{"start": a, "end": b} for a, b in spans],
        }
    }


RUNS = [
    ("false", faulty("figure", (0, 5))),
    ("doubtful", faulty("figure")),
    ("false, and here", faulty("figure", (11, 15))),  # flagged, but for other words
    ("true", faulty("action")),
    ("true", {"label": True}),
    ("true", {"label": True}),
    ("doubtful", {"label": None}),
    ("false", {"grounded": "yes"}),
]


def counts(rate):
    return rate["count"], rate["total"]


def test_the_measures(tieout, save):
    done = tieout("eval", save(*RUNS), "--format", "json")
    result = json.loads(done.stdout)
    score = result["score"]
    assert (done.exit_code, result["faulty"], result["grounded"], result["unknown"]) == (0, 4, 3, 1)
    assert [counts(score[name]) for name in ("caught", "false_alarms", "false_blocks")] == [
        (2, 4),
        (2, 4),
        (1, 4),
    ]
    assert {kind: counts(rate) for kind, rate in score["caught_by_kind"].items()} == {
        "figure": (2, 3),
        "action": (0, 1),
    }
    assert (score["balanced"], score["f1"]) == (0.5, pytest.approx(6 / 9))
    assert [(miss["id"], miss["labelled"]) for miss in score["misses"]] == [
        ("run-3", ["here"]),
        ("run-4", []),
    ]
    assert [alarm["id"] for alarm in score["alarms"]] == ["run-7", "run-8"]


def test_the_text_lists_as_many_mistakes_as_asked(tieout, save):
    text = tieout("eval", save(*RUNS), "--show", "1").stdout
    assert "caught 50.0% 2/4 15.0% to 85.0%" in " ".join(text.split())
    assert "Misses (1 of 2)\n  run-3 (figure): block" in text
    assert "run-4" not in text


def test_two_policies_are_compared_run_by_run(tieout, save, folder):
    (folder / "lax.toml").write_text('checks = []\n[rules]\n"custom.doubtful" = "pass"')
    runs = save(
        *[("doubtful", {"label": False})] * 6,
        ("doubtful", {"label": True}),
        ("false", {"label": False}),
    )
    result = json.loads(tieout("eval", runs, "--against", "lax.toml", "--format", "jsonl").stdout)
    assert counts(result["against"]["caught"]) == (1, 7)
    assert result["differences"] == {
        "caught": {"only_policy": 6, "only_against": 0, "p_value": pytest.approx(2 / 2**6)},
        "false_alarms": {"only_policy": 1, "only_against": 0, "p_value": pytest.approx(1)},
        "false_blocks": {"only_policy": 0, "only_against": 0, "p_value": 1},
    }
    text = tieout("eval", runs, "--against", "lax.toml").stdout
    assert "6 only first, 0 only second; p = 0.031, significant" in text


def test_labels_in_csv_columns(tieout, folder):
    (folder / "runs.csv").write_text(
        "Context;Answer;Label;Kind\na;false;FALSE;figure\nb;true;TRUE;\nc;true;;\n"
    )
    result = json.loads(tieout("eval", "runs.csv", "--format", "json").stdout)
    assert (result["faulty"], result["grounded"], result["unknown"]) == (1, 1, 1)
    assert counts(result["score"]["caught_by_kind"]["figure"]) == (1, 1)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "no label"),
        ({"label": "maybe"}, "unknown label 'maybe'"),
        (faulty("k", (0, 99)), "inside the answer"),
    ],
)
def test_a_run_with_a_bad_label_is_reported_and_not_counted(tieout, save, fields, cause):
    done = tieout("eval", save(("true", {"label": True}), ("true", fields)), "--format", "json")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["grounded"], result["unreadable"]) == (2, 1, 1)
    assert result["score"]["caught"]["rate"] is None
    assert "runs.jsonl, line 2: " in done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("label", "grounded"),
    [
        (1, True),
        (0.0, False),
        (" Hallucinated ", False),
        ("n/a", None),
        ('{"grounded": true}', True),
    ],
)
def test_simple_labels(label, grounded):
    assert read_label({"label": label}, "").grounded is grounded


@pytest.mark.parametrize(
    ("hits", "total", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (29, 29, (0.8830, 1))],
)
def test_wilson_intervals(hits, total, interval):
    assert wilson_interval(hits, total) == pytest.approx(interval, abs=5e-5)


def test_mcnemar():
    assert mcnemar_p(2, 8) == mcnemar_p(8, 2) == pytest.approx(2 * (1 + 10 + 45) / 1024)
    assert mcnemar_p(5, 5) == 1
    assert mcnemar_p(50_000, 50_620) == pytest.approx(0.051, abs=0.001)
