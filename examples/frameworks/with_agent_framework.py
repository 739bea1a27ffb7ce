"""A Microsoft Agent Framework agent under the guard.

It needs agent-framework-openai, OPENAI_API_KEY and MODEL.
"""

import asyncio
import os

from agent_framework import Agent
from agent_framework.openai import OpenAIChatClient

from tieout.guard import Guard
from tieout.integrations.agent_framework import GuardMiddleware, answer_of

MODEL = os.environ["MODEL"]


def get_close(ticker: str) -> dict:
    """The last closing price of a stock."""
    return {"ticker": ticker, "close": 500.0}


async def main() -> None:
    client = OpenAIChatClient(model=MODEL)
    agent = Agent(client=client, tools=[get_close], middleware=[GuardMiddleware(Guard())])
    response = await agent.run("Where did META close?")
    print(answer_of(response).status, "-", response.text)


asyncio.run(main())
