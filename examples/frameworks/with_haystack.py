"""A Haystack agent under the guard. It needs OPENAI_API_KEY and MODEL."""

import os

from haystack.components.agents import Agent
from haystack.components.generators.chat import OpenAIChatGenerator
from haystack.dataclasses import ChatMessage
from haystack.tools import create_tool_from_function

from tieout.guard import Guard
from tieout.integrations.haystack import answer_of, guarded

MODEL = os.environ["MODEL"]


def get_close(ticker: str) -> dict:
    """The last closing price of a stock."""
    return {"ticker": ticker, "close": 500.0}


tools = [create_tool_from_function(get_close)]
agent = guarded(Agent(chat_generator=OpenAIChatGenerator(model=MODEL), tools=tools), Guard())
result = agent.run([ChatMessage.from_user("Where did META close?")])
print(answer_of(result).status, "-", result["last_message"].text)
