"""An agent of the OpenAI Agents SDK under the guard. It needs OPENAI_API_KEY and MODEL."""

import os

from agents import Agent, function_tool

from tieout.guard import Guard
from tieout.integrations.openai_agents import GuardedRunner, answer_of

MODEL = os.environ["MODEL"]


def get_close(ticker: str) -> dict:
    """The last closing price of a stock."""
    return {"ticker": ticker, "close": 500.0}


agent = Agent("desk", model=MODEL, tools=[function_tool(get_close)])
result = GuardedRunner(Guard()).run_sync(agent, "Where did META close?")
print(answer_of(result).status, "-", result.final_output)
