"""What only the Microsoft Agent Framework has: approvals, terminations, stored conversations."""

import asyncio

import pytest
from agent_framework import Message, MiddlewareTermination, tool

from tests.integrations.drivers.agent_framework import AgentFramework
from tests.integrations.scenarios import ASK_REFUND, GOOD, META, QUESTION, REFUND, REFUNDED
from tieout.guard import GuardError
from tieout.integrations.agent_framework import answer_of

pytestmark = pytest.mark.heavy


@pytest.fixture
def kind():
    return AgentFramework, "async"


@pytest.mark.parametrize(
    ("approved", "surprise", "status"),
    [(True, None, "passed"), (False, None, "withheld"), (True, TimeoutError(), "stopped")],
)
def test_a_resumed_run_is_still_guarded(desk, approved, surprise, status):
    def wrap(guard, _, refund):
        return [tool(refund, approval_mode="always_require")]

    async def converse():
        session = agent.create_session()
        paused = await agent.run(ASK_REFUND, session=session)
        assert answer_of(paused) is None
        (request,) = paused.user_input_requests
        reply = Message("user", [request.to_function_approval_response(approved)])
        return await agent.run(reply, session=session)

    desk.surprises = [surprise]
    agent = desk.start(REFUND, REFUNDED, REFUNDED, wrap=wrap).driver.agent
    answer = answer_of(asyncio.run(converse()))
    assert (answer.status, answer.run.question) == (status, ASK_REFUND)
    assert ("outcome is unknown" in answer.text) == (status == "stopped")


def test_a_termination_still_ends_the_run(desk):
    desk.surprises = [MiddlewareTermination()]
    response = asyncio.run(desk.start(META, GOOD).driver.agent.run(QUESTION))
    assert (response.text, answer_of(response), desk.model_calls) == ("", None, 1)


@pytest.mark.parametrize("stream", [False, True])
def test_a_run_that_a_termination_ends_is_recorded(desk, stream):
    async def converse():
        running = desk.driver.agent.run(ASK_REFUND, stream=stream)
        return await (running.get_final_response() if stream else running)

    desk.start(GOOD, REFUND, META).ask()
    desk.surprises = [None, MiddlewareTermination()]
    asyncio.run(converse())
    assert desk.last_recorded() == ("unfinished", ["refund_order"])


def test_the_instructions_are_evidence(desk):
    agent = desk.start(GOOD).driver.build(instructions="META closed at $500.")
    assert answer_of(asyncio.run(agent.run(QUESTION))).status == "passed"


def test_a_client_that_stores_by_default_is_told_not_to(desk):
    client = desk.start(META, GOOD).driver.agent.client
    client.STORES_BY_DEFAULT = True
    assert desk.ask().history[-1].text == GOOD
    assert [options["store"] for options in client.options] == [False, False]


@pytest.mark.parametrize(
    "settings",
    [
        {"default_options": {"store": True}},
        {"default_options": {"conversation_id": "conv_1"}},
        {"default_options": {"previous_response_id": "resp_1"}},
        {"require_per_service_call_history_persistence": True},
    ],
)
def test_a_history_that_would_keep_a_blocked_draft_is_refused(desk, settings):
    with pytest.raises(GuardError):
        asyncio.run(desk.start().driver.build(**settings).run(QUESTION))
    assert desk.model_calls == 0
