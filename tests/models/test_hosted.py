"""The back ends, through the real SDKs, against a server on loopback."""

import json

import pytest

from tests.guard.harness import MODES, new_guard
from tests.models.back_ends import BACK_ENDS, hosting, without_real_services
from tests.models.loopback import openai_reply, serving
from tieout import Message, check
from tieout.guard import Agent
from tieout.models import ModelError, OpenAIModel, Usage, load_model

pytestmark = pytest.mark.heavy
HELLO = [Message(role="user", text="Hello")]


@pytest.fixture(autouse=True)
def no_real_service(monkeypatch):
    without_real_services(monkeypatch)


@pytest.fixture(params=BACK_ENDS)
def hosted(request, monkeypatch):
    with hosting(request.param, monkeypatch) as back_end:
        yield back_end


def plan_agent(model, ending):
    guard = new_guard()

    @guard.tool
    def get_plan(member: str):
        """The member's plan."""
        return ending

    return Agent(model, guard)


@pytest.mark.parametrize("ask", MODES.values(), ids=MODES)
def test_a_turn_with_a_call_and_a_repair(hosted, ask):
    hosted.server.replies += [
        hosted.reply(call=("get_plan", {"member": "M-1"})),
        hosted.reply("Your copay is $25."),
        hosted.reply("Your copay is $40."),
    ]
    answer = ask(plan_agent(hosted.model, {"copay": 40}), "What is my copay?")
    assert (answer.text, answer.usage) == ("Your copay is $40.", Usage(33, 9))

    first, second, _ = hosted.server.requests
    assert (first.path, first.headers[hosted.header[0]]) == (hosted.path, hosted.header[1])
    assert first.body["model"] == "small"
    assert "The member's plan." in json.dumps(first.body["tools"])
    assert "I don't know" in json.dumps(first.body)
    # What was sent is a well-formed conversation of that vendor: the checker pairs it up again.
    second.body["messages"].append({"role": "assistant", "content": answer.text})
    report = check(second.body)
    assert (report.decision, report.tool_calls) == ("pass", answer.report.tool_calls)


def test_no_request_follows_a_stop(hosted):
    hosted.server.replies += [hosted.reply(call=("get_plan", {"member": "M-1"}))]
    answer = plan_agent(hosted.model, "Error: database is locked").run("What is my copay?")
    assert (answer.status, len(hosted.server.requests)) == ("stopped", 1)


@pytest.mark.parametrize("ending", ["stop", "length", "refused"])
def test_structured_output_and_how_a_reply_ends(hosted, ending):
    schema = {"type": "object", "properties": {"score": {"type": "integer"}}}
    hosted.server.replies += [hosted.reply("{}", ending=ending)]
    reply = hosted.model.complete(HELLO, schema=schema, max_tokens=50)
    body = hosted.server.requests[0].body
    assert (reply.text, reply.finish) == ("{}", ending)
    assert json.dumps(schema) in json.dumps(body.get("response_format") or body["output_config"])
    assert (body.get("max_completion_tokens") or body["max_tokens"]) == 50


@pytest.mark.parametrize(
    ("status", "retryable"), [(429, True), (503, True), (401, False), (200, False)]
)
def test_errors_and_nonsense_are_model_errors(hosted, status, retryable):
    hosted.server.replies += [(status, {"error": {"message": "no"}})]
    with pytest.raises(ModelError) as caught:
        hosted.model.complete(HELLO)
    assert caught.value.retryable is retryable


def test_your_own_client_and_options_and_arguments_that_are_not_json():
    import openai

    status, body = openai_reply(call=("get_plan", {}))
    body["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = '{"member": '
    with serving() as server:
        server.replies += [(status, body), openai_reply("I couldn't look that up.")]
        client = openai.OpenAI(base_url=server.url, api_key="key")
        plan_agent(OpenAIModel("small", client=client, temperature=0), {}).run("My copay?")
    assert server.requests[0].body["temperature"] == 0
    assert "one JSON object" in server.requests[1].body["messages"][-1]["content"]


def test_a_server_that_is_down_is_worth_another_try(closed_port):
    import openai

    client = openai.OpenAI(base_url=f"http://127.0.0.1:{closed_port}", api_key="k", max_retries=0)
    with pytest.raises(ModelError) as caught:
        OpenAIModel("small", client=client).complete(HELLO)
    assert caught.value.retryable


@pytest.mark.parametrize(
    ("spec", "says"), [("openai:small", "OPENAI_API_KEY"), ("azure:small", "PROJECT_ENDPOINT")]
)
def test_a_missing_setting_is_named(spec, says):
    with pytest.raises(ModelError, match=says):
        load_model(spec)


def test_content_that_comes_as_a_list_of_parts():
    import openai

    parts = [
        {"type": "thinking", "thinking": "Hm."},
        {"type": "text", "text": "Hel"},
        {"type": "text", "text": "lo."},
    ]
    with serving() as server:
        server.replies.append(openai_reply(parts))
        model = OpenAIModel("small", client=openai.OpenAI(base_url=server.url, api_key="key"))
        assert Agent(model, new_guard()).run("Hello").text == "Hello."
