"""A LangChain agent under the guard. It needs langchain-openai, OPENAI_API_KEY and MODEL."""

import os

from langchain.agents import create_agent

from tieout.guard import Guard
from tieout.integrations.langchain import GuardMiddleware, answer_of

MODEL = os.environ["MODEL"]


def get_close(ticker: str) -> dict:
    """The last closing price of a stock."""
    return {"ticker": ticker, "close": 500.0}


agent = create_agent(f"openai:{MODEL}", [get_close], middleware=[GuardMiddleware(Guard())])
result = agent.invoke({"messages": [("user", "Where did META close?")]})
print(answer_of(result).status, "-", result["messages"][-1].text)
