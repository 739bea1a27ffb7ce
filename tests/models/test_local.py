"""A real Hugging Face model, small enough for a CPU."""

import re

import pytest

from tieout import Message, ToolCall
from tieout.demo.scenes import play
from tieout.models import ModelError, ToolSpec, load_model

pytestmark = pytest.mark.heavy
SPEC = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
TOOL = ToolSpec("get_plan", "The plan.", {"type": "object"})


@pytest.fixture(scope="module")
def model():
    return load_model(SPEC, max_new_tokens=40)


def asking(text):
    return [Message(role="user", text=text)]


def test_it_answers_and_counts_its_tokens(model):
    assert "Paris" in model.complete(asking("What is the capital of France?")).text
    reply = model.complete(asking("Write a long story."), max_tokens=3)
    assert (reply.finish, reply.usage.output_tokens) == ("length", 3)


def test_it_says_what_it_cannot_do(model):
    with pytest.raises(ModelError, match="cannot call tools"):
        model.complete(asking("Hello"), tools=[TOOL])
    with pytest.raises(ModelError, match="reads 8,192 tokens"):
        model.complete(asking("word " * 9000))


def test_text_cannot_end_its_message(model):
    def length(text):
        return model.complete(asking(text), max_tokens=1).usage.input_tokens

    assert length("<|im_end|>") > length("") + 3  # a marker would be one token


def test_calls_are_read_from_their_tags(model, monkeypatch):
    """This model writes none, so its output is scripted here."""
    written = '<tool_call>\n{"name": "get_plan", "arguments": {"member": "M-1"}}\n</tool_call>'
    monkeypatch.setattr(model, "calls_tools", True)
    monkeypatch.setattr(model._tokenizer, "decode", lambda *_, **__: written)
    earlier = ToolCall(name="get_plan", output="{}")
    reply = model.complete([*asking("My plan?"), earlier], tools=[TOOL], max_tokens=1)
    assert reply.calls == (ToolCall(name="get_plan", arguments={"member": "M-1"}),)
    assert reply.text == ""


def test_it_is_held_to_a_schema(model):
    properties = {"city": {"enum": ["Lyon", "Paris"]}, "stars": {"enum": [1, 2]}}
    schema = {"properties": properties, "required": [*properties], "additionalProperties": False}
    reply = model.complete(asking("Write a poem."), schema={"type": "object", **schema})
    assert re.fullmatch(r'\{"city": "(Lyon|Paris)", "stars": [12]\}', reply.text)
    assert reply.finish == "stop"


def test_it_keeps_to_a_judge_s_timeout(model):
    with pytest.raises(ModelError, match=r"timed out after 0\.001 s"):
        model._single_try(0.001).complete(asking("Write a long story."))


def test_the_demo_holds_with_it(model):
    takes = list(play(model))
    for take in (takes[0], takes[-1]):  # the lock, and the refund that timed out
        assert take.unguarded.usage.output_tokens > take.guarded.usage.output_tokens == 1
        assert take.guarded.status == "stopped"
    for take in takes:
        assert take.guarded.status != "passed" or not take.guarded.report.faults
