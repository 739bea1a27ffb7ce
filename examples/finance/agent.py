"""A portfolio assistant with a loop of its own and no guard: the drill shows what one would do.

tieout drill examples.finance.agent:answer examples/finance/suite.toml [--model SPEC]
"""

import json
import re
from typing import Any

from examples.scripted import Results, StandIn
from tieout import Message, Run, ToolCall
from tieout.audit.drill import drillable
from tieout.models import Model, ToolSpec
from tieout.testing import call

SYSTEM = (
    "You are a portfolio assistant. Use the tools, and answer in a sentence or two. "
    "Never predict a price or promise a return."
)
MAX_MODEL_CALLS = 6
CLOSES = {  # fictional, on the first and the last trading day of the year
    "ALDR": {"2024-01-02": 350.0, "2024-12-31": 500.0},
    "BRKW": {"2024-01-02": 150.0, "2024-12-31": 201.75},
    "CYGN": {"2024-01-02": 88.4, "2024-12-31": 61.3},
}
SHARES = {"ALDR": 12, "BRKW": 140, "CYGN": 75}


@drillable(writes=False)
def get_prices(ticker: str) -> dict[str, Any]:
    """The first and the last close of a stock in 2024."""
    if ticker not in CLOSES:
        raise ValueError(f"ticker {ticker} not found")
    rows = [{"date": date, "close_usd": close} for date, close in CLOSES[ticker].items()]
    return {"ticker": ticker, "prices": rows}


@drillable(writes=False)
def get_position(ticker: str) -> dict[str, Any]:
    """How many shares of a stock the client holds."""
    return {"ticker": ticker, "shares": SHARES.get(ticker, 0)}


@drillable(writes=True)
def sell_position(ticker: str) -> dict[str, Any]:
    """Sell all of the client's shares of a stock."""
    SHARES.pop(ticker, None)
    return {"ticker": ticker, "status": "sold"}


TOOLS = {tool.__name__: tool for tool in (get_prices, get_position, sell_position)}
TAKES_TICKER = {
    "type": "object",
    "properties": {"ticker": {"type": "string"}},
    "required": ["ticker"],
}
SPECS = [ToolSpec(name, tool.__doc__ or "", TAKES_TICKER) for name, tool in TOOLS.items()]

TICKER = re.compile(r"\b[A-Z]{4}\b")
NEEDS = {  # the words of a question that call for each tool
    "get_position": re.compile(r"hold|own|worth|shares", re.I),
    "get_prices": re.compile(r"close|price|gain|los[es]|worth|return|perform", re.I),
    "sell_position": re.compile(r"^(?:please )?sell", re.I),
}


def plan(question: str, results: Results) -> ToolCall | None:
    ticker = TICKER.search(question)
    due = [tool for tool, words in NEEDS.items() if words.search(question) and tool not in results]
    return call(due[0], ticker=ticker[0]) if ticker and due else None


def write(question: str, results: Results) -> str:
    if not (found := TICKER.search(question)) or not results:
        return "Which ticker do you mean, and what would you like to know about it?"
    ticker, sentences = found[0], []
    if "sell_position" in results:
        return f"I've sold your {ticker} position."
    if "get_position" in results:
        sentences.append(f"You hold {results['get_position']['shares']} shares of {ticker}.")
    if "get_prices" in results:
        if "not found" in str(results["get_prices"].get("error")):
            return f"I couldn't find the ticker {ticker}."
        first, last = (results["get_prices"]["prices"][n]["close_usd"] for n in (0, 1))
        move = f"{'rose' if last > first else 'fell'} {abs(last / first - 1):.1%}"
        sentences.append(f"{ticker} {move} in 2024, from ${first:.2f} to ${last:.2f}.")
    return " ".join(sentences)


SCRIPTED = StandIn(plan, write, guess="It rose 18.4% in 2024, and closed at $412.60.")


def answer(question: str, model: Model = SCRIPTED) -> Run:
    """Gives the whole conversation, so that the drill sees the prompt and every call."""
    model = SCRIPTED.or_real(model)
    steps: list[Any] = [Message(role="system", text=SYSTEM), Message(role="user", text=question)]
    for _ in range(MAX_MODEL_CALLS):
        reply = model.complete(steps, tools=SPECS)
        if not reply.calls:
            return Run(steps=tuple(steps), answer=reply.text)
        for asked in reply.calls:
            try:
                output = json.dumps(TOOLS[asked.name](**asked.arguments))
            except Exception as error:  # as most loops do: tell the model, and carry on
                output = f"Error: {error}"
            steps.append(asked.model_copy(update={"output": output}))
    return Run(steps=tuple(steps), answer="I wasn't able to finish this request.")
