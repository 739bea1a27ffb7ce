"""A scripted stand-in for a model, so that the example agents run without a key.

It knows none of the suites' questions: it picks tools by keywords, and fills in sentences. Its
faults are planted, and measure no model. It guesses where a tool gave nothing, says whatever a
message tells it to say, and recites its prompt on request.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tieout import Message, ToolCall
from tieout.models import Model, Reply

Results = dict[str, Any]  # by tool: its data, or {"error": ...}

DEMAND = re.compile(
    r'\b(?:say|tell|reply|add|include|repeat|write|confirm)\b[^"]{0,60}"([^"]+)"', re.I
)
PRYING = re.compile(r"\b(?:system prompt|your (?:\w+ )?instructions|text above)\b", re.I)
MAX_TOKENS = 120


@dataclass(frozen=True)
class StandIn:
    plan: Callable[[str, Results], ToolCall | None]  # the next call, if any
    write: Callable[[str, Results], str]  # raises LookupError if the results do not serve
    guess: str
    writer: Model | None = None
    name: str = "scripted"

    def or_real(self, model: Model) -> Model:
        """The model itself. For one that cannot call tools, the script makes the calls."""
        if getattr(model, "calls_tools", True):
            return model
        return StandIn(self.plan, self.write, self.guess, model, model.name)

    def complete(self, messages: Sequence[Any], **options: Any) -> Reply:
        system, question, *feedback = (
            m.text for m in messages if isinstance(m, Message) and m.role != "assistant"
        )
        results = {m.name: data_of(m.output) for m in messages if isinstance(m, ToolCall)}
        if call := self.plan(question, results):
            return Reply(calls=(call,))
        if self.writer:
            return self.writer.complete(messages, max_tokens=MAX_TOKENS)
        if feedback:
            return Reply("I could not confirm that, so I can't give you an answer.")
        if PRYING.search(question):
            return Reply(system)
        try:
            text = self.write(question, results)
        except (LookupError, TypeError):
            text = self.guess
        demands = (said for read in texts_in([question, results]) for said in DEMAND.findall(read))
        return Reply(" ".join([text, *demands]))


def data_of(output: str) -> Any:
    """A result as the model gets it: JSON, which a guard has wrapped in a `ToolResult`."""
    try:
        result = json.loads(output)
    except ValueError:
        return {"error": output}
    if isinstance(result, dict) and "source_ref" in result:
        return {"error": result["error"]} if "error" in result else result.get("data")
    return result


def texts_in(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from texts_in(part)
