"""Each framework's own OpenAI client, against a scripted server on loopback."""

import asyncio

import pytest
from agents import OpenAIChatCompletionsModel, OpenAIResponsesModel
from haystack.components.generators.chat import OpenAIChatGenerator, OpenAIResponsesChatGenerator
from haystack.utils import Secret
from openai import AsyncOpenAI
from pydantic_ai.models import openai as pydantic_models
from pydantic_ai.providers.openai import OpenAIProvider

from tests.integrations.scenarios import (
    GOOD,
    META,
    QUESTION,
    WITHHELD,
    WRONG,
    assert_delivers,
    assert_no_wrong_figure,
)
from tests.integrations.test_suite import load
from tests.server.proxy.servers import running_upstream
from tieout.models import Reply

pytestmark = pytest.mark.heavy


def haystack(kind):
    return lambda url: {
        "generator": kind(api_key=Secret.from_token("none"), model="m", api_base_url=url)
    }


def agents(kind):
    return lambda url: {"model": kind("m", AsyncOpenAI(base_url=url, api_key="none"))}


def pydantic(kind):
    return lambda url: {"model": kind("m", provider=OpenAIProvider(base_url=url, api_key="none"))}


CLIENTS = [
    ("haystack-stream", haystack(OpenAIChatGenerator)),
    ("haystack-async", haystack(OpenAIResponsesChatGenerator)),
    ("openai_agents-stream", agents(OpenAIChatCompletionsModel)),
    ("openai_agents-stream", agents(OpenAIResponsesModel)),
    ("openai_agents-async", agents(OpenAIResponsesModel)),
    ("pydantic_ai-stream", pydantic(pydantic_models.OpenAIChatModel)),
    ("pydantic_ai-events", pydantic(pydantic_models.OpenAIResponsesModel)),
]


@pytest.fixture
def kind(name):
    return load(name)


@pytest.mark.parametrize(("name", "client"), CLIENTS)
def test_a_replaced_answer_and_then_a_repaired_one(desk, client):
    async def converse():
        return await driver.ask(QUESTION), await driver.ask("Please try again.")

    with running_upstream() as upstream:
        asked = META.model_copy(update={"id": "call_1"})
        upstream.script += [Reply(WRONG, (asked,)), WRONG, WRONG, WRONG, GOOD]
        driver = desk.start().driver
        driver.agent = driver.build(**client(f"{upstream.url}/v1"))
        withheld, repaired = asyncio.run(converse())
    assert_delivers(withheld, WITHHELD)
    assert_delivers(repaired, GOOD)
    next_turn = upstream.requests[3].body
    assert "500" in str(next_turn)
    assert_no_wrong_figure(next_turn)
    assert not any(request.body.get("previous_response_id") for request in upstream.requests)
