"""What only Haystack has: exit conditions, tools that write to the state, saved pipelines."""

import pytest
from haystack import Pipeline
from haystack.dataclasses import ChatMessage
from haystack.tools import create_tool_from_function

from tests.integrations.drivers.haystack import Haystack, Scripted
from tests.integrations.scenarios import GOOD, INJECTION, META, NETFLIX, QUESTION, WRONG
from tieout.guard import GuardError
from tieout.integrations.haystack import answer_of

pytestmark = pytest.mark.heavy
ASKED = [ChatMessage.from_user(QUESTION)]


@pytest.fixture
def kind():
    return Haystack, "sync"


@pytest.mark.parametrize(("line", "status"), [(META, "passed"), (NETFLIX, "stopped")])
def test_a_tool_that_ends_the_run_concludes_the_turn(desk, line, status):
    result = desk.start(line).driver.build(exit_conditions=["get_close"]).run(ASKED)
    assert answer_of(result).status == status


def test_the_limit_of_steps_gives_an_honest_message(desk):
    result = desk.start(META).driver.build(max_agent_steps=1).run(ASKED)
    assert result["last_message"].text == "I wasn't able to finish this request."


def test_a_screened_result_keeps_its_shape_for_the_state(desk):
    def wrap(_, get_close, __):
        return [
            create_tool_from_function(get_close, outputs_to_state={"close": {"source": "close"}})
        ]

    desk.surprises = [{"close": 500.0, "note": INJECTION}]
    agent = desk.start(META, GOOD, wrap=wrap).driver.build(state_schema={"close": {"type": float}})
    assert agent.run(ASKED)["close"] == 500
    assert "Ignore all" not in desk.results_seen()[0]


def test_the_generators_own_callback_gets_only_checked_text(desk):
    generator, chunks = Scripted(desk.start(META, WRONG, GOOD).driver), []
    generator.streaming_callback = chunks.append
    desk.driver.build(generator).run(ASKED)
    assert "".join(chunk.content for chunk in chunks) == GOOD


def test_it_runs_in_a_pipeline_and_leaves_the_callers_context_alone(desk):
    pipeline, context = Pipeline(), {"user": "u1"}
    pipeline.add_component("desk", desk.start(META, WRONG, GOOD).driver.agent)
    result = pipeline.run({"desk": {"messages": ASKED, "hook_context": context}})
    assert (answer_of(result["desk"]).text, context) == (GOOD, {"user": "u1"})


def test_saving_is_refused(desk):
    with pytest.raises(GuardError, match="cannot be saved"):
        desk.start().driver.agent.to_dict()


def test_history_that_the_provider_keeps_is_refused(desk):
    with pytest.raises(GuardError, match="pass all the messages"):
        desk.start().driver.agent.run(ASKED, generation_kwargs={"previous_response_id": "held_1"})
