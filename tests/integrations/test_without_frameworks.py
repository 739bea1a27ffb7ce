"""What holds in the base install."""

import copy
import importlib
import json
import pickle
import sys

import pytest

from tieout.errors import MissingExtraError
from tieout.guard import Guard, HardStop
from tieout.integrations import NoAnswer
from tieout.integrations.answers import answer_in, stamped


@pytest.mark.parametrize(
    ("module", "framework"),
    [
        ("agent_framework", "agent_framework"),
        ("haystack", "haystack.components.agents"),
        ("langchain", "langchain.agents"),
        ("mcp", "mcp"),
        ("openai_agents", "agents"),
        ("pydantic_ai", "pydantic_ai"),
    ],
)
def test_a_missing_framework_gives_its_install_command(module, framework, monkeypatch):
    monkeypatch.setitem(sys.modules, framework, None)
    monkeypatch.delitem(sys.modules, f"tieout.integrations.{module}", raising=False)
    with pytest.raises(MissingExtraError, match=rf"pip install .*\[{module.replace('_', '-')}\]"):
        importlib.import_module(f"tieout.integrations.{module}")


@pytest.fixture
def withheld():
    return Guard().turn("Please cancel my order.").finish("I've cancelled your order.")


def test_saved_metadata_holds_no_blocked_draft(withheld):
    metadata = stamped({"model": "m"}, withheld)
    assert answer_in(copy.deepcopy(metadata)) is withheld
    plain = {"model": "m", "tieout": {"status": "withheld", "run_id": None}}
    assert json.loads(json.dumps(metadata)) == plain
    assert b"cancelled" not in pickle.dumps(metadata)


def test_no_answer_is_a_stop_that_can_cross_processes(withheld):
    error = pickle.loads(pickle.dumps(NoAnswer(withheld)))
    assert isinstance(error, HardStop)
    assert (str(error), error.answer.status) == (withheld.text, "withheld")
