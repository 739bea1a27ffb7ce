"""What only the OpenAI Agents SDK has: handoffs, approvals, run settings, and real clients."""

import asyncio

import pytest
from agents import (
    Agent,
    MaxTurnsExceeded,
    ModelProvider,
    RunConfig,
    RunState,
    function_tool,
)

from tests.integrations.drivers.openai_agents import OpenAIAgents, scripted
from tests.integrations.scenarios import (
    ASK_REFUND,
    GOOD,
    META,
    NETFLIX,
    QUESTION,
    REFUND,
    REFUNDED,
    WRONG,
    calls_of,
)
from tieout.guard import GuardError
from tieout.integrations import NoAnswer
from tieout.integrations.openai_agents import GuardedRunner, answer_of
from tieout.testing import call

pytestmark = pytest.mark.heavy


@pytest.fixture
def kind():
    return OpenAIAgents, "async"


def run(desk, agent, given=QUESTION, **options):
    return asyncio.run(GuardedRunner(desk.guard).run(agent, given, **options))


def test_the_agent_that_takes_a_handoff_is_guarded(desk):
    desk.surprises = [RuntimeError("database is locked")]
    desk.start(call("transfer_to_desk"), META, WRONG, GOOD)
    front = Agent("front", model=scripted(desk.driver), handoffs=[desk.driver.agent])
    result = run(desk, front)
    assert (result.final_output, result.last_agent) == (GOOD, desk.driver.agent)


def delegating(desk, *script, wrap=None, **options):
    desk.start(call("ask_desk", input=QUESTION), *script, wrap=wrap)
    helper = desk.driver.agent.as_tool("ask_desk", "Ask about a stock.", **options)
    return Agent("front", model=scripted(desk.driver), tools=[helper])


@pytest.mark.parametrize("options", [{}, {"on_stream": lambda _: None}])
def test_an_agent_that_is_a_tool_has_a_guarded_turn_of_its_own(desk, options):
    answer = answer_of(run(desk, delegating(desk, META, WRONG, GOOD, GOOD, **options)))
    assert [(made.name, made.output) for made in calls_of(answer)] == [("ask_desk", GOOD)]
    answer = answer_of(run(desk, delegating(desk, NETFLIX, WRONG, WRONG, **options)))
    assert (answer.status, desk.model_calls) == ("stopped", 2)


def test_an_agent_that_is_a_tool_may_pause_for_approval(desk):
    def wrap(guard, _, refund):
        return [function_tool(refund, needs_approval=True)]

    desk.surprises = [TimeoutError()]
    front = delegating(desk, REFUND, REFUNDED, REFUNDED, wrap=wrap)
    state = run(desk, front, ASK_REFUND).to_state()
    state.approve(state.get_interruptions()[0])
    assert "outcome is unknown" in run(desk, front, state).final_output
    assert (desk.ran, desk.model_calls) == (["A-1042"], 2)


def test_an_agent_that_is_a_tool_with_settings_of_its_own_is_refused(desk):
    with pytest.raises(GuardError, match="would run unguarded"):
        run(desk, delegating(desk, run_config=RunConfig()))


@pytest.mark.parametrize("is_streamed", [False, True])
def test_a_run_that_ends_at_its_limit_is_recorded(desk, is_streamed):
    async def converse():
        runner, agent = GuardedRunner(desk.guard), desk.driver.agent
        if not is_streamed:
            return await runner.run(agent, ASK_REFUND, max_turns=1)
        result = runner.run_streamed(agent, ASK_REFUND, max_turns=1)
        return [event async for event in result.stream_events()]

    desk.start(GOOD, REFUND).ask()
    with pytest.raises(MaxTurnsExceeded):
        asyncio.run(converse())
    assert desk.last_recorded() == ("unfinished", ["refund_order"])


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize(
    ("decision", "surprise", "status"),
    [
        ("approve", None, "passed"),
        ("reject", None, "withheld"),
        ("approve", TimeoutError(), "stopped"),
    ],
)
def test_a_resumed_run_is_still_guarded(desk, is_saved, decision, surprise, status):
    def wrap(guard, _, refund):
        return [function_tool(refund, needs_approval=True)]

    desk.surprises = [surprise]
    agent = desk.start(REFUND, REFUNDED, REFUNDED, wrap=wrap).driver.agent
    paused = run(desk, agent, ASK_REFUND)
    assert answer_of(paused) is None
    state = paused.to_state()
    if is_saved:
        state = asyncio.run(RunState.from_json(agent, state.to_json()))
    getattr(state, decision)(state.get_interruptions()[0])
    answer = answer_of(run(desk, agent, state))
    assert answer.status == status
    assert ("outcome is unknown" in answer.text) == (status == "stopped")


def test_the_runs_own_provider_and_filter_are_used(desk):
    class Provider(ModelProvider):
        def get_model(self, model_name):
            return {"house": scripted(desk.driver)}[model_name]

    def add_fact(data):
        data.model_data.instructions = GOOD
        return data.model_data

    config = RunConfig(model="house", model_provider=Provider(), call_model_input_filter=add_fact)
    answer = answer_of(run(desk, desk.start(WRONG, GOOD).driver.agent, run_config=config))
    assert (answer.status, answer.repaired, config.model) == ("passed", True, "house")


def test_a_tool_that_ends_the_run_concludes_the_turn(desk):
    agent = desk.start(META, NETFLIX).driver.build(tool_use_behavior="stop_on_first_tool")
    assert answer_of(run(desk, agent)).status == "passed"
    with pytest.raises(NoAnswer, match="permission"):
        run(desk, agent)


def test_the_tools_own_timeout_is_a_transient_failure(desk):
    @function_tool(timeout=0.01)
    async def get_close(ticker: str) -> dict:
        await asyncio.Event().wait()

    answer = desk.start(META, wrap=lambda *_: [get_close]).ask().answer
    assert [made.outcome for made in calls_of(answer)] == ["transient", "transient"]


@pytest.mark.parametrize(
    "option",
    [{"previous_response_id": "r"}, {"conversation_id": "c"}, {"auto_previous_response_id": True}],
)
def test_history_that_the_provider_keeps_is_refused(desk, option):
    with pytest.raises(GuardError, match="pass a session"):
        run(desk, desk.start().driver.agent, **option)
