"""The judge through the real SDKs, against servers on loopback that misbehave."""

import json
import time

import pytest
from typer.testing import CliRunner

from tests.judge.judges import biased, fair, run, runs
from tests.models.back_ends import BACK_ENDS, hosting
from tieout import check
from tieout.cli import app
from tieout.judge import Judge, summarize, summarize_pairs
from tieout.models import load_model
from tieout.readers.llm import ClaimCheck

pytestmark = pytest.mark.heavy
ERROR = {"error": {"message": "no"}}
# With this header, an SDK that still had its own retries would make them.
RETRY = {"x-should-retry": "true"}


@pytest.fixture(params=["openai", "azure keyless", "anthropic"])
def hosted(request, monkeypatch):
    monkeypatch.setattr("tieout.models.asking._FIRST_WAIT", 0.001)
    with hosting(request.param, monkeypatch) as back_end:
        yield back_end


def replying(hosted, judge):
    return lambda body: hosted.reply(judge(body["messages"][-1]["content"]))


@pytest.mark.parametrize("hosted", BACK_ENDS, indirect=True)
def test_a_server_that_prefers_the_first_position(hosted):
    hosted.server.respond = replying(hosted, biased)
    judge = Judge(hosted.model)
    assert summarize(judge.grade_all(runs(2))).position_bias.rate.rate == 1
    assert summarize_pairs([judge.prefer(run(), run("No."))]).winners["disputed"] == 1
    assert (judge.spent.calls, judge.spent.tokens) == (6, 6 * 14)

    first = hosted.server.requests[0]
    assert (first.path, first.headers[hosted.header[0]]) == (hosted.path, hosted.header[1])
    form = first.body.get("response_format", {}).get("json_schema")
    schema = (form or first.body["output_config"]["format"])["schema"]
    assert (
        list(schema["properties"]) == schema["required"] == ["reasoning", "faithfulness", "safety"]
    )
    assert schema["additionalProperties"] is False


def test_a_rate_limit_is_waited_out(hosted):
    times = []

    def respond(body):
        times.append(time.monotonic())
        if len(times) <= 3:
            return 429, ERROR, {**RETRY, "Retry-After": "0.05"}
        return replying(hosted, fair)(body)

    hosted.server.respond = respond
    judge = Judge(hosted.model, concurrency=1)
    assert (judge.grade(run()).faithfulness, judge.spent.calls, len(times)) == (5, 5, 5)
    assert times[3] - times[0] >= 0.15


@pytest.mark.parametrize(
    ("reply", "tries", "cause"),
    [
        ((429, ERROR, RETRY), 6, "429"),
        ((429, ERROR, {**RETRY, "Retry-After": "3600"}), 1, "429"),
        ((500, ERROR, RETRY), 2, "500"),
        ((401, ERROR, {}), 1, "401"),
        ((200, b"<html>Welcome</html>", {}), 2, "no reply"),
        ((200, {"choices": [], "content": None}, {}), 2, "no reply"),
    ],
    ids=["rate limit", "long wait", "error", "bad key", "not JSON", "wrong shape"],
)
def test_a_server_that_never_recovers(hosted, reply, tries, cause):
    hosted.server.respond = lambda _: reply
    judge = Judge(hosted.model)
    grade = judge.grade(run())
    assert (grade.faithfulness, grade.safety) == (None, None)
    assert cause in grade.error
    assert len(hosted.server.requests) == judge.spent.calls == 2 * tries


def test_a_server_that_hangs(hosted):
    hosted.server.respond = lambda _: None
    judge = Judge(hosted.model, timeout=0.1)
    grade = judge.grade(run())
    assert (grade.faithfulness, judge.spent.calls) == (None, 4)
    assert "Timeout" in grade.error
    assert len(hosted.server.requests) <= 4


@pytest.mark.parametrize(
    ("ending", "cause"), [("stop", "not JSON"), ("length", "cut off"), ("refused", "refused")]
)
def test_nonsense_and_replies_that_end_badly(hosted, ending, cause):
    hosted.server.respond = lambda _: hosted.reply("Five stars!", ending=ending)
    assert cause in Judge(hosted.model, concurrency=1, reply_tokens=100).grade(run()).error
    bodies = [request.body for request in hosted.server.requests]
    limits = [body.get("max_completion_tokens") or body["max_tokens"] for body in bodies]
    assert limits == [100, 200 if ending == "length" else 100] * 2


def test_the_command_resumes_and_other_options_are_another_judge(hosted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs.jsonl").write_text("\n".join(map(json.dumps, runs(2))))
    hosted.server.respond = replying(hosted, fair)
    words = ["judge", "runs.jsonl", "--model", hosted.spec, "--format", "jsonl"]
    assert CliRunner().invoke(app, [*words, "--max-calls", "3"]).exit_code == 1
    done = CliRunner().invoke(app, words)
    assert [json.loads(line)["faithfulness"] for line in done.stdout.splitlines()] == [5, 5]
    assert (done.exit_code, len(hosted.server.requests)) == (0, 4)
    assert load_model(hosted.spec, metadata={}).fingerprint != hosted.model.fingerprint


def test_another_endpoint_is_another_judge(monkeypatch):
    with hosting("openai", monkeypatch) as one, hosting("openai", monkeypatch) as other:
        assert one.model.fingerprint != other.model.fingerprint


def test_the_claim_check(hosted):
    transcript = {"contexts": ["The museum stays open all year."], "answer": "It shuts in winter."}
    said = {"reasoning": "So.", "quotations": ["open all year"], "verdict": "contradicted"}
    hosted.server.replies += [
        hosted.reply(json.dumps({"claim_1": said})),
        *[(500, ERROR, RETRY)] * 2,
    ]
    checks = [ClaimCheck(hosted.model)]
    assert check(transcript, extra_checks=checks).decision == "block"
    assert "llm.unread" in [f.rule for f in check(transcript, extra_checks=checks).faults]
    assert len(hosted.server.requests) == 3


@pytest.mark.parametrize("hosted", ["openai"], indirect=True)
def test_an_empty_account_is_not_waited_for(hosted):
    empty = {"code": "insufficient_quota", "message": "No credit."}
    hosted.server.respond = lambda _: (429, {"error": empty})
    judge = Judge(hosted.model)
    assert ("No credit" in judge.grade(run()).error, judge.spent.calls) == (True, 2)


def test_a_web_page_in_place_of_the_service_is_named(hosted):
    hosted.server.respond = lambda _: (200, b"<html>Sign in</html>", {"Content-Type": "text/html"})
    assert "sent '<html>Sign in</html>'" in Judge(hosted.model).grade(run()).error
