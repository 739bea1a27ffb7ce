"""A Pydantic AI agent under the guard. It needs openai, OPENAI_API_KEY and MODEL."""

import os

from pydantic_ai import Agent

from tieout.guard import Guard
from tieout.integrations.pydantic_ai import GuardCapability, answer_of

MODEL = os.environ["MODEL"]


def get_close(ticker: str) -> dict:
    """The last closing price of a stock."""
    return {"ticker": ticker, "close": 500.0}


agent = Agent(f"openai:{MODEL}", tools=[get_close], capabilities=[GuardCapability(Guard())])
result = agent.run_sync("Where did META close?")
print(answer_of(result).status, "-", result.output)
