"""What only Pydantic AI has: ModelRetry, deferred tools, validators, kinds of output."""

import asyncio

import pytest
from pydantic_ai import (
    ApprovalRequired,
    DeferredToolRequests,
    DeferredToolResults,
    ModelRetry,
    PromptedOutput,
    RunContext,
    ToolOutput,
    UsageLimitExceeded,
    UsageLimits,
)

from tests.integrations.drivers.pydantic_ai import PydanticAI
from tests.integrations.scenarios import (
    ASK_REFUND,
    GOOD,
    META,
    QUESTION,
    REFUND,
    REFUNDED,
    WRONG,
    Quote,
    calls_of,
    quote,
)
from tieout.guard import GuardError
from tieout.integrations.pydantic_ai import answer_of
from tieout.models import Reply

pytestmark = pytest.mark.heavy


@pytest.fixture
def kind():
    return PydanticAI, "async"


def run(agent, *args, **settings):
    return asyncio.run(agent.run(*args, **settings))


@pytest.mark.parametrize("is_guarded", [False, True])
def test_model_retry_reaches_the_model_whatever_it_says(desk, is_guarded):
    desk.surprises = [ModelRetry("Once more, with feeling.")]
    wrap = is_guarded and (lambda guard, _, refund: [guard.tool(refund)])
    delivered = desk.start(REFUND, REFUND, REFUNDED, wrap=wrap).ask(ASK_REFUND)
    assert "with feeling" in desk.results_seen()[0]
    assert [made.outcome for made in calls_of(delivered.answer)] == ["rejected", "ok"]
    assert delivered.output == REFUNDED


@pytest.mark.parametrize(("approved", "status"), [(True, "passed"), (False, "withheld")])
def test_a_resumed_run_is_still_guarded(desk, approved, status):
    desk.surprises = [ApprovalRequired()]
    agent = desk.start(REFUND, REFUNDED, REFUNDED).driver.build(
        output_type=[str, DeferredToolRequests]
    )
    paused = run(agent, ASK_REFUND)
    assert answer_of(paused) is None
    given = DeferredToolResults(approvals={paused.output.approvals[0].tool_call_id: approved})
    result = run(agent, message_history=paused.all_messages(), deferred_tool_results=given)
    assert answer_of(result).status == status


def test_an_answer_that_a_validator_sends_back_is_checked_again(desk):
    agent = desk.start(META, GOOD, WRONG, "It closed at $500.").driver.agent

    @agent.output_validator
    def is_short(text):
        if text == GOOD:
            raise ModelRetry("Leave out the name.")
        return text

    result = run(agent, QUESTION)
    assert (result.output, answer_of(result).run.question) == ("It closed at $500.", QUESTION)


def test_a_run_that_ends_at_its_limit_is_recorded(desk):
    with pytest.raises(UsageLimitExceeded):
        run(desk.start(REFUND).driver.agent, ASK_REFUND, usage_limits=UsageLimits(request_limit=1))
    assert desk.last_recorded() == ("unfinished", ["refund_order"])


@pytest.mark.parametrize("name", ["openai_previous_response_id", "openai_conversation_id"])
def test_history_that_the_provider_keeps_is_refused(desk, name):
    with pytest.raises(GuardError, match="pass message_history"):
        run(desk.start().driver.agent, QUESTION, model_settings={name: "held_1"})


@pytest.mark.parametrize(
    "form", [PromptedOutput(Quote), ToolOutput(Quote, name="give"), [str, Quote]]
)
def test_each_form_of_output_is_checked(desk, form):
    result = run(desk.start(META, quote(812), quote(500)).driver.build(output_type=form), QUESTION)
    assert (result.output.close, answer_of(result).repaired) == (500, True)


def test_a_structured_answer_beside_a_call_waits_for_its_evidence(desk):
    assert (
        desk.start(Reply(quote(812), (META,)), quote(500), output=Quote).ask().output.close == 500
    )


def test_the_context_of_a_guarded_tool_stays_out_of_the_record(desk):
    def wrap(guard, *_):
        @guard.tool
        def get_close(ctx: RunContext[str], ticker: str) -> dict:
            return {"close": 500}

        return [get_close]

    result = run(desk.start(META, GOOD, wrap=wrap).driver.agent, QUESTION, deps="a password")
    assert [made.arguments for made in calls_of(answer_of(result))] == [{"ticker": "META"}]


def test_the_instructions_are_evidence_and_the_repair_is_paid_for(desk):
    result = run(desk.start(WRONG, GOOD).driver.build(instructions=GOOD), QUESTION)
    assert (answer_of(result).status, result.usage.output_tokens) == ("passed", 8)


def test_a_guarded_tool_that_is_given_without_its_guard_is_refused(desk):
    def wrap(guard, _, refund):
        guard.tool(refund, requires=lambda: False)
        return [refund]

    with pytest.raises(GuardError, match="without its guard"):
        desk.start(REFUND, wrap=wrap).ask(ASK_REFUND)
