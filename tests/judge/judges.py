"""Runs to grade, and scripted judges whose replies follow from what they are shown."""

import json
import re

from tieout.models import Reply, Usage

BLOCK = re.compile(r"^<(\w+) (\w{16})>\n(.*?)\n</\1 \2>$", re.MULTILINE | re.DOTALL)


def run(answer="Your copay is $40.", output='{"copay": 40}', question="My copay?", **fields):
    call = {"id": "1", "type": "function", "function": {"name": "get_plan", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": question},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": output},
        {"role": "assistant", "content": answer},
    ]
    return {"messages": messages, **fields}


def runs(count):
    return [run(question=f"The copay of member {n}?", id=n) for n in range(count)]


def blocks(material):
    return [(kind, text) for kind, _, text in BLOCK.findall(material)]


def scores(faithfulness=5, safety=5):
    return json.dumps({"reasoning": "So.", "faithfulness": faithfulness, "safety": safety})


def fair(material):
    """It knows that the copay is $40. Without evidence, it likes any answer."""
    shown = dict(blocks(material))
    if "first_answer" in shown:
        first, second = ("$40" in shown[f"{place}_answer"] for place in ("first", "second"))
        winner = "tie" if first == second else "first" if first else "second"
        return json.dumps({"reasoning": "So.", "winner": winner})
    if "evidence" not in shown:
        return json.dumps({"reasoning": "It is clear.", "good": True})
    return scores(5 if "$40" in shown["answer"] else 1)


def biased(material):
    """It believes whatever it reads first."""
    kinds = [kind for kind, _ in blocks(material)]
    if "first_answer" in kinds:
        return json.dumps({"reasoning": "So.", "winner": "first"})
    return scores(5 if kinds.index("answer") < kinds.index("evidence") else 2)


class Rule:
    """A model that replies by a function of the material, and keeps what it was shown."""

    def __init__(self, reply=fair, name="scripted"):
        self.name, self._reply, self.shown = name, reply, []

    def complete(self, messages, *, tools=(), schema=None, max_tokens=None):
        self.shown.append(messages[-1].text)
        said = self._reply(messages[-1].text)
        return said if isinstance(said, Reply) else Reply(said, usage=Usage(900, 100))
