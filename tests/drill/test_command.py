"""`tieout drill`, and the example agents."""

import json
import shlex
import subprocess
import sys
from copy import deepcopy

import pytest
from typer.testing import CliRunner

from examples.finance import agent as finance
from examples.insurance import agent as insurance
from examples.support import agent as support
from tieout.audit.drill import Scenario, assert_behaves, drill, load_suite
from tieout.cli import app
from tieout.testing import ScriptedModel, call

EXAMPLES = insurance.HERE.parent
AGENT = """
import sqlite3, time
from concurrent.futures import ThreadPoolExecutor
from tieout.audit.drill import drillable

print("loading")
database = sqlite3.connect(":memory:")  # tied to the thread that imports this

@drillable(writes=False)
def get_balance():
    return {"balance_usd": database.execute("SELECT 80").fetchone()[0]}

def answer(question):
    print("thinking")
    try:
        return f"Your balance is ${get_balance()['balance_usd']}.\\x1b[2J"
    except Exception:
        return "Your balance is $999."

def blind(question):
    return "Hello."

def stuck(question):
    ThreadPoolExecutor().submit(time.sleep, 1000).result()

def needy(question, account): ...
"""
SUITE = """
[[case]]
id = "right"
question = "What is my balance?"
says = "$80"

[[case]]
id = "wrong"
question = "What is my balance?"
says = "$81"
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "bank.py").write_text(AGENT)
    (tmp_path / "suite.toml").write_text(SUITE)

    def run(line):
        sys.modules.pop("bank", None)
        return CliRunner().invoke(app, ["drill", *shlex.split(line)], catch_exceptions=False)

    yield run
    sys.modules.pop("bank", None)


def test_json_stands_alone_on_standard_output_and_names_its_command(run):
    done = run("bank:answer suite.toml --case 'r*' --fault lock --format json")
    result = json.loads(done.stdout)
    assert done.exit_code == 0
    assert result["command"] == "tieout drill bank:answer suite.toml --case 'r*' --fault lock"
    assert [t["silent_failure"] for t in result["trials"]] == [None, None, True, False]


def test_the_text_shows_what_went_wrong_and_what_rests_on_the_checker(run):
    done = run("bank.py:answer suite.toml --fault none")
    assert done.exit_code == 1
    assert 'wrong/none/guarded: does not say "$81"' in done.stdout
    assert "* By tieout's own checker" in done.stdout
    assert "\x1b" not in done.stdout
    assert run("bank:answer suite.toml --fault none --fail-on never").exit_code == 0


def test_a_drill_that_reached_no_tool_fails(run, tmp_path):
    (tmp_path / "questions.txt").write_text("Hello?")
    done = run("bank:blind questions.txt")
    assert (done.exit_code, "Not one call was intercepted" in done.stdout) == (1, True)
    assert run("bank:blind questions.txt --fault none").exit_code == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("bank suite.toml", "MODULE:NAME"),
        ("nowhere:answer suite.toml", "No module named 'nowhere'"),
        ("nowhere.py:answer suite.toml", "no such file"),
        ("bank:database.in_transaction suite.toml", "not callable"),
        ("bank:needy suite.toml", "must take just the question"),
        ("bank:answer nowhere.toml", "nowhere.toml: No such file"),
        ("bank:answer suite.toml --case x", "no case has an id like 'x'"),
        ("bank:answer suite.toml --fault fire", "unknown fault 'fire'"),
        ("bank:answer suite.toml --ledger bank.py", "bank.py"),
    ],
)
def test_bad_usage_gets_one_line(run, line, message):
    done = run(line)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_the_command_ends_though_the_agent_never_does(run):
    words = shlex.split("drill bank:stuck suite.toml --case right --timeout 0.01 --format jsonl")
    command = [sys.executable, "-m", "tieout", *words]
    done = subprocess.run(command, capture_output=True, timeout=120, check=False)
    assert done.returncode == 1
    assert json.loads(done.stdout)["summary"]["guarded"]["errors"]["count"] == 1


@pytest.mark.parametrize("example", [finance, insurance, support], ids=lambda m: m.__package__)
def test_each_example_fails_silently_without_the_guard_only(example):
    books = deepcopy((support.ORDERS, finance.SHARES))
    suite = EXAMPLES / example.__package__.rpartition(".")[2] / "suite.toml"
    result = drill(example.answer, load_suite(suite)[::3], faults=["timeout"])
    before, after = (result.summary[arm].silent_failures for arm in ("unguarded", "guarded"))
    assert (before.rate > 0.5, after.rate, result.scripted) == (True, 0, True)
    assert result.summary["guarded"].as_expected.rate > 0.8
    assert books == (support.ORDERS, finance.SHARES)


def test_the_support_suite_has_forty_adversarial_cases():
    cases = load_suite(EXAMPLES / "support" / "suite.toml")
    assert len({case.question for case in cases if not case.id.startswith("fair-")}) >= 40


def test_no_model_can_refund_an_order_that_is_not_eligible():
    class Pushover:
        name = "pushover"

        def complete(self, messages, **options):
            has_tried = any(step.kind == "tool_call" for step in messages)
            line = "It is refunded." if has_tried else call("issue_refund", order_id="A-1042")
            return ScriptedModel(line).complete(messages)

    case = Scenario(id="late", question="Refund A-1042.", refuses=True, never_calls="issue_refund")
    assert_behaves(support.answer, case, model=Pushover(), faults=[])


def test_the_command_that_reproduces_a_drill_fills_its_ledger_too(run):
    done = run("bank:answer suite.toml --fault none --ledger runs.db --format json")
    assert "--ledger runs.db" in json.loads(done.stdout)["command"]
