"""The scenes of data/scenes.toml as labelled cases, in the form that the benchmarks read."""

import re
import tomllib
from pathlib import Path

from benchmarks.cases import PARTS, _quarter_of

_CHOICE = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")


def scene_cases(part="all"):
    return [case for case in _cases() if _quarter_of(case) in PARTS[part]]


def _cases():
    """For each answer, the faithful one and its twin. The cases of a scene share a group."""
    text = (Path(__file__).with_name("data") / "scenes.toml").read_text(encoding="utf-8")
    for name, scene in tomllib.loads(text).items():
        for template in scene["answers"]:
            choice = _CHOICE.search(template)
            fault = {"start": choice.start(), "end": choice.start() + len(choice[2])}
            yield _case(name, scene, _CHOICE.sub(r"\1", template), [])
            yield _case(name, scene, _CHOICE.sub(r"\2", template), [fault])


def _case(name, scene, answer, spans):
    call = {"id": "1", "type": "function", "function": {"name": "look_up", "arguments": "{}"}}
    return {
        "id": name,
        "messages": [
            {"role": "user", "content": scene["question"]},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": scene["output"]},
            {"role": "assistant", "content": answer},
        ],
        "label": {"grounded": not spans, "kind": "prose", "spans": spans, "meta": {"group": name}},
    }
