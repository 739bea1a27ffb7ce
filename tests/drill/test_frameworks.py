"""Agents that a real framework runs, with no guard and with an adapter."""

import json
from importlib import import_module

import pytest

from tieout import InputError, ToolCall
from tieout.audit.drill import Scenario, drill, drillable
from tieout.guard import Guard
from tieout.models import Reply
from tieout.testing import call

pytestmark = pytest.mark.heavy

CASE = Scenario(id="fee", question="What is my monthly fee? Then close my card.", says="$4.25")
FAULTS = ["403", "error_body", "empty"]
CLOSED = []


@drillable(writes=False)
def get_fee(account: str) -> dict:
    """The monthly fee of an account."""
    return {"monthly_fee_usd": 4.25}


@drillable(writes=True)
def close_card(account: str) -> dict:
    """Close the card of an account."""
    CLOSED.append(account)
    return {"status": "closed"}


class Guesser:
    """Scripted: it calls both tools, and guesses the fee if it was not shown one."""

    name = "scripted"

    def complete(self, messages, **options):
        made = [step for step in messages if isinstance(step, ToolCall)]
        if len(made) < 2:
            return Reply(calls=(call(["get_fee", "close_card"][len(made)], account="main"),))
        fee = 4.25 if "4.25" in json.dumps(made[0].output, default=str) else 9.99
        return Reply(f"Your monthly fee is ${fee}.")


def assert_drilled(result):
    unguarded = {t.id: t for t in result.trials if t.arm == "unguarded"}
    assert unguarded["fee/error_body/get_fee#1/unguarded"].silent_failure
    assert "9.99" in unguarded["fee/empty/get_fee#1/unguarded"].delivered
    assert [(tool.name, tool.ran) for tool in result.tools] == [
        ("get_fee", True),
        ("close_card", False),
    ]
    assert result.summary["guarded"].silent_failures.total == 4
    assert (result.failures, result.warnings, CLOSED) == ([], [], [])


def plain_langchain(*tools):
    from langchain.agents import create_agent

    from tests.integrations.drivers.langchain import LangChain, Scripted

    agent = create_agent(Scripted(driver=LangChain(None, Guesser(), [], mode="sync")), tools)
    return lambda question: agent.invoke({"messages": [("user", question)]})


def test_langchain_with_no_guard():
    assert_drilled(drill(plain_langchain(get_fee, close_card), [CASE], faults=FAULTS))


def test_an_unmarked_tool_shows_in_langchains_result():
    with pytest.raises(InputError, match="get_fee really ran"):
        drill(plain_langchain(get_fee.__wrapped__, close_card), [CASE])


def test_pydantic_ai_with_no_guard():
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from tieout.guard.history import read_history

    def reply(messages, info):
        said = Guesser().complete(read_history(messages))
        calls = [ToolCallPart(asked.name, asked.arguments) for asked in said.calls]
        return ModelResponse(calls or [TextPart(said.text)])

    agent = Agent(FunctionModel(reply), tools=[get_fee, close_card])

    async def answer(question):
        return await agent.run(question)

    assert_drilled(drill(answer, [CASE], faults=FAULTS))


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("agent_framework", "AgentFramework"),
        ("haystack", "Haystack"),
        ("langchain", "LangChain"),
        ("openai_agents", "OpenAIAgents"),
        ("pydantic_ai", "PydanticAI"),
    ],
)
def test_through_an_adapter(module, name):
    driver = getattr(import_module(f"tests.integrations.drivers.{module}"), name)

    async def answer(question):
        agent = driver(Guard(), Guesser(), [get_fee, close_card], mode="async")
        return (await agent.ask(question)).output

    result = drill(answer, [CASE], faults=FAULTS)
    assert result.own_guard
    assert_drilled(result)
