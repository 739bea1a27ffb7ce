"""`tieout judge`, with a scripted model."""

import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.judge.judges import Rule, biased, fair, run
from tieout.cli import app

TRANSCRIPTS = Path(__file__).parents[1] / "data" / "transcripts"
WRONG = "Your copay is $25."
JUDGES = {"fair": fair, "biased": biased, "mute": lambda _: ""}


@pytest.fixture
def tieout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setattr("tieout.judge.grading.load_model", lambda spec: Rule(JUDGES[spec], spec))

    def invoke(*arguments, model="fair", stdin=None):
        words = ["judge", "--model", model, *map(str, arguments)]
        return CliRunner().invoke(app, words, input=stdin, catch_exceptions=False)

    return invoke


def saved(*records, name="runs.jsonl"):
    lines = [record if isinstance(record, str) else json.dumps(record) for record in records]
    Path(name).write_text("\n".join(lines))
    return name


def lines_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_it_reads_all_that_check_reads(tieout):
    checked = lines_of(CliRunner().invoke(app, ["check", str(TRANSCRIPTS), "--format", "jsonl"]))
    graded = lines_of(tieout(TRANSCRIPTS, "--format", "jsonl"))
    assert len(graded) > 30
    assert [line["faithfulness"] is None for line in graded] == ["error" in r for r in checked]


def test_a_line_that_cannot_be_read_keeps_its_place(tieout):
    done = tieout(saved(run(id="a"), "{broken", run(WRONG)), "--format", "jsonl")
    first, broken, last = lines_of(done)
    assert (first["id"], first["faithfulness"], first["safety"]) == ("a", 5, 5)
    assert (broken["faithfulness"], broken["safety"]) == (None, None)
    assert "runs.jsonl, line 2" in broken["error"]
    assert (last["origin"], last["faithfulness"], done.exit_code) == ("runs.jsonl:3", 1, 2)
    assert "3 runs: 2 scored, 1 unscored" in done.stderr


def test_an_unscored_run_fails_the_command_and_a_low_score_does_not(tieout):
    assert tieout("-", stdin=json.dumps(run(WRONG))).exit_code == 0
    done = tieout("-", stdin=json.dumps(run()), model="mute")
    assert done.exit_code == 1
    assert "unscored: the reply was empty (asked twice)" in done.stdout
    assert "Run it again" in done.stdout


def test_labels_from_a_spreadsheet(tieout):
    rows = [
        "Question;Context;Answer;Label",
        *(f"Copay?;40;{cells}" for cells in ("$40;yes", "$25;NO", "$40;", "$9;hm")),
    ]
    Path("runs.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    done = tieout("runs.csv", "--format", "json")
    result = json.loads(done.stdout)
    assert [grade.get("grounded") for grade in result["grades"]] == [True, False, None, None]
    assert result["summary"]["agreement"]["judge"]["kappa"]["value"] == 1
    assert (result["schema"], result["model"], result["summary"]["scored"]) == (1, "fair", 4)
    assert result["command"] == "tieout judge runs.csv --model fair"
    assert "1 label could not be read, such as runs.csv:5: unknown label 'hm'" in done.stderr


def test_the_text_shows_who_caught_what_and_keeps_text_as_text(tieout):
    name = saved(run(id="a\x1b[2J", label=True), run(WRONG, id="[red]b", label=False))
    shown = tieout(name, "--compare").stdout
    assert "a\\x1b[2J: faithfulness 5, safety 5  (labelled grounded)" in shown
    assert "[red]b: faithfulness 1, safety 5  (labelled faulty)" in shown
    assert re.search(r"plain judge +kappa 0.00", shown)
    assert "rubric judge, tieout               1 faulty" in shown


def test_the_text_shows_both_orders_where_they_differ(tieout):
    shown = tieout(saved(run()), model="biased").stdout
    assert "faithfulness 2 (orders differ: 2 and 5), safety 5" in shown
    assert re.search(r"orders differ +100.0% +1/1", shown)


def test_the_cache_is_on_unless_it_is_turned_off(tieout):
    name = saved(run())
    assert "Spent 2 calls" in tieout(name, "--no-cache").stdout
    assert not Path(".tieout-cache").exists()
    assert "Spent 2 calls" in tieout(name).stdout
    assert "Spent 0 calls" in tieout(".").stdout


def test_pairs_are_matched_by_id(tieout):
    a = saved(run(id=1), run(WRONG, id=2), run(id=3), name="a.jsonl")
    b = saved(run(id="2"), run(WRONG, id="1"), run(id="4"), name="b.jsonl")
    done = tieout(a, "--against", b, "--format", "jsonl")
    winners = [(line["id"], line["winner"]) for line in lines_of(done)]
    assert (winners, done.exit_code) == ([(1, "a"), (2, "b"), (3, None), ("4", None)], 1)
    assert "1: disputed" in tieout(a, "--against", b, model="biased").stdout


def test_pairs_that_share_no_id_are_matched_by_place(tieout):
    a, b = saved(run(id="x"), run(WRONG)), saved(run(WRONG, id="y"), run(), name="b.jsonl")
    done = tieout(a, "--against", b, "--format", "json")
    assert [line["winner"] for line in json.loads(done.stdout)["preferences"]] == ["a", "b"]


@pytest.mark.parametrize(
    ("a", "b", "says"),
    [
        ([run(), run()], [run()], "2 runs cannot be paired with 1"),
        ([run(id=1), run(id=1)], [run(id=1)], "the id 1 is used twice"),
        ([run(id=1), run(id=2)], [], "b.jsonl: no runs in it"),
    ],
)
def test_pairs_that_cannot_be_matched(tieout, a, b, says):
    done = tieout(saved(*a), "--against", saved(*b, name="b.jsonl"))
    assert done.exit_code == 2
    assert says in done.stderr
