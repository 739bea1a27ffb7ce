"""What becomes of an answer, in every API, whole and streamed."""

import json

import pytest

from tests.server.proxy import replies
from tests.server.proxy.callers import CLOSE, GOOD, META, QUESTION, WITHHELD, WRONG, events_in, only
from tests.server.proxy.servers import error, wait_until
from tieout.ledger import Ledger
from tieout.models import Reply
from tieout.run import ToolCall
from tieout.testing import call

UNTRACED = "META closed at $500. It has 7,654 offices."
MARKED = "META closed at $500. It has 7,654 [unverified] offices."
THINKING = {"type": "thinking", "thinking": "I recall 812.", "signature": "c2ln"}


def quote(close, **more):
    return json.dumps({"ticker": "META", "close": close, **more})


def test_a_good_answer_goes_both_ways_byte_for_byte(caller, upstream, ledger):
    reply = {**caller.reply("META closed at $500.\u2028Ça va?"), "novel": {"kept": 1.50}}
    response = caller.mount(ledger=ledger).post(reply, novel=[1, {"x": None}])
    assert upstream.requests[0].raw == response.request.content
    assert response.content == upstream.sent[0]
    assert (response.headers["x-tieout-decision"], response.headers["x-tieout-status"]) == (
        "pass",
        "passed",
    )
    assert ledger.get(response.headers["x-tieout-run-id"]).delivered.startswith(GOOD)


def test_a_repair_is_billed_and_leaves_no_trace_of_the_draft(caller, upstream):
    response = caller.post({**caller.reply(WRONG), "novel": "kept"}, GOOD, tools=[{"name": "x"}])
    assert (caller.text(response), caller.usage(response)) == (GOOD, (22, 6))
    assert response.headers["x-tieout-repaired"] == "true"
    assert '"novel":"kept"' in response.text
    assert "812" not in response.text
    assert "none" in str(upstream.requests[1].body["tool_choice"])


@pytest.mark.parametrize(
    "second", [error(429), META, Reply(GOOD, finish="length")], ids=["error", "call", "cut"]
)
def test_a_repair_that_gives_no_whole_answer_withholds(caller, second):
    response = caller.post(WRONG, second)
    assert caller.text(response).startswith(WITHHELD)
    assert response.headers["x-tieout-decision"] == "block"


def test_each_repair_sees_the_drafts_before_it(caller, upstream):
    response = caller.mount(guard={"repairs": 2}).post(WRONG, "META closed at $813.", GOOD)
    assert caller.text(response) == GOOD
    assert all(figure in upstream.requests[2].raw for figure in (b"812", b"813"))


def test_an_untraced_figure_is_marked(caller):
    response = caller.post(UNTRACED)
    assert (caller.text(response), response.headers["x-tieout-decision"]) == (MARKED, "review")
    assert caller.usage(response) == (11, 3)


def test_the_system_prompt_is_evidence(caller):
    system = "Our support line is open on 6 days a week."
    body = caller.body(["When are you open?"])
    if caller.api == "completions":
        body["messages"].insert(0, {"role": "system", "content": system})
    else:
        body["system" if caller.api == "messages" else "instructions"] = system
    assert caller.text(caller.post(system, **body)) == system


def test_a_cut_off_answer_is_checked_and_still_says_that_it_was_cut(caller):
    response = caller.post(Reply(UNTRACED, finish="length"))
    assert caller.text(response) == MARKED
    assert any(word in response.text for word in ('"length"', "max_tokens", "max_output_tokens"))
    assert caller.text(caller.post(Reply(WRONG, finish="length"), GOOD)) == GOOD


@pytest.mark.parametrize("ending", ["length", "refused"])
def test_an_empty_reply_that_says_why_passes_through(caller, upstream, ending):
    assert caller.post(Reply("", finish=ending)).content == upstream.sent[0]


def test_an_empty_answer_is_asked_for_again(caller):
    assert caller.text(caller.post("", GOOD)) == GOOD


def test_a_refusal_is_checked_but_never_argued_with(caller, upstream):
    assert caller.text(caller.post(Reply(WRONG, finish="refused"))).startswith(WITHHELD)
    assert len(upstream.requests) == 1


def test_no_answer_goes_out_that_the_ledger_does_not_have(caller, tmp_path):
    (tmp_path / "broken.db").write_text("not a database, " * 100)
    response = caller.mount(ledger=Ledger(tmp_path / "broken.db")).post(GOOD)
    assert "500" not in caller.text(response)
    assert "x-tieout-run-id" not in response.headers


class TestStructured:
    def test_a_review_changes_no_byte(self, caller, upstream):
        response = caller.post(quote(500, offices=7654), **caller.asking_for("json_schema"))
        assert response.content == upstream.sent[0]
        assert response.headers["x-tieout-decision"] == "review"

    @pytest.mark.parametrize("second", [quote(812), GOOD], ids=["wrong", "prose"])
    def test_under_a_schema_the_message_is_a_refusal(self, caller, second):
        response = caller.post(quote(812), second, **caller.asking_for("json_schema"))
        assert caller.text(response) == ""
        assert "refusal" in response.text
        assert WITHHELD in response.text

    def test_json_that_only_the_prompt_asked_for_stays_json(self, caller):
        response = caller.post(quote(812), quote(812))
        assert json.loads(caller.text(response))["error"].startswith(WITHHELD)

    @only("completions", "responses")
    def test_a_stop_in_json_mode_is_json(self, caller):
        turns = (QUESTION, (META, "403 Forbidden"))
        response = caller.post(turns=turns, **caller.asking_for("json_object"))
        assert "permission" in json.loads(caller.text(response))["error"]

    @only("messages")
    def test_a_prefill_is_checked_with_its_continuation(self, caller):
        turns = (QUESTION, (META, CLOSE), Reply('{"ticker": "META", "close":'))
        assert caller.text(caller.post(" 812}", " 500}", turns=turns)) == " 500}"


class TestAnswerAsACall:
    def offer(self, caller, name="final_result"):
        tool = {"name": name}
        return [{"type": "function", "function": tool} if caller.api == "completions" else tool]

    def test_right_arguments_pass_unchanged_and_are_recorded(self, caller, upstream, ledger):
        given = call("final_result", ticker="META", close=500)
        response = caller.mount(ledger=ledger).post(given, tools=self.offer(caller))
        assert response.content == upstream.sent[0]
        assert "500" in ledger.get(response.headers["x-tieout-run-id"]).delivered

    def test_wrong_arguments_become_a_refusal(self, caller):
        caller.mount(proxy={"answer_tools": ["Quote"]})
        given = call("Quote", ticker="META", close=812.25)
        response = caller.post(given, tools=self.offer(caller, "Quote"))
        assert "812.25" not in response.text
        assert "refusal" in response.text and WITHHELD in response.text

    def test_words_beside_it_are_dropped(self, caller):
        given = Reply(WRONG, (call("final_result", ticker="META", close=500),))
        response = caller.post(given, tools=self.offer(caller))
        assert caller.text(response) == "" and "final_result" in response.text

    def test_a_stop_is_a_refusal(self, caller):
        turns = (QUESTION, (META, "403 Forbidden"))
        response = caller.post(turns=turns, tools=self.offer(caller))
        assert caller.text(response) == "" and "permission" in response.text


@only("completions")
class TestChat:
    def test_every_choice_gets_its_own_check_and_run(self, caller, upstream, ledger):
        choices = replies.chat(Reply(GOOD), Reply(WRONG), Reply(UNTRACED), Reply("", (META,)))
        response = caller.mount(ledger=ledger).post(choices, WRONG, n=4)
        texts = [caller.text(response, choice) for choice in range(4)]
        assert (texts[0], texts[1][: len(WITHHELD)], *texts[2:]) == (GOOD, WITHHELD, MARKED, "")
        assert "get_close" in response.text
        assert "n" not in upstream.requests[1].body
        run_ids = response.headers["x-tieout-run-id"].split(",")
        assert [ledger.get(run_id).delivered for run_id in run_ids] == texts[:3]
        assert response.headers["x-tieout-status"] == "passed,withheld,marked"

    def test_a_stop_fills_every_choice(self, caller):
        response = caller.post(turns=(QUESTION, (META, "403 Forbidden")), n=2)
        assert caller.text(response, 0) == caller.text(response, 1) != ""

    def test_tokens_and_reasoning_go_with_the_text_that_they_repeat(self, caller):
        reply = caller.reply(WRONG)
        reply["choices"][0]["logprobs"] = {"content": [{"token": "812", "logprob": -1}]}
        reply["choices"][0]["message"]["reasoning_content"] = "812, I think"
        assert "812" not in caller.post(reply, GOOD).text

    def test_reasoning_in_the_text_is_no_claim(self, caller):
        thought = f"<think>Was it $812? No.</think>{GOOD}"
        assert caller.text(caller.post(thought)) == thought

    def test_the_models_own_refusal_passes(self, caller, upstream):
        reply = caller.reply("")
        reply["choices"][0]["message"]["refusal"] = "I can't help with that."
        assert caller.post(reply).content == upstream.sent[0]


@only("messages")
class TestMessages:
    def test_thinking_goes_with_a_blocked_draft(self, caller):
        reply = caller.reply(WRONG)
        reply["content"].insert(0, THINKING)
        assert "812" not in caller.post(reply, GOOD).text

    def test_thinking_stays_with_the_call_that_needs_it(self, caller):
        reply = caller.reply(Reply(WRONG, (META,)))
        reply["content"].insert(0, THINKING)
        response = caller.post(reply)
        assert caller.text(response) == ""
        assert all(kept in response.text for kept in ("I recall 812.", "c2ln", "get_close"))

    def test_a_figure_that_runs_across_blocks_is_read_whole(self, caller):
        reply = caller.reply("META closed at $500")
        reply["content"].append({"type": "text", "text": "0."})
        assert caller.text(caller.post(reply, GOOD)) == GOOD

    def test_marks_keep_the_citations(self, caller):
        reply = caller.reply(UNTRACED)
        reply["content"][0]["citations"] = [{"type": "char_location", "cited_text": "a source"}]
        response = caller.post(reply)
        assert (caller.text(response), "a source" in response.text) == (MARKED, True)

    @pytest.mark.parametrize("stream", [False])
    def test_incomplete_text_is_checked_too(self, caller):
        reply = caller.reply(Reply("", finish="length"))
        reply["incomplete_content"] = [{"type": "incomplete_text", "text": WRONG}]
        assert "812" not in caller.post(reply, WRONG).text


@only("responses")
def test_a_citation_moves_with_its_words(caller):
    reply = caller.reply("It has 7,654 offices. See the filing.")
    cited = {"type": "url_citation", "start_index": 26, "end_index": 36}
    reply["output"][0]["content"][0]["annotations"] = [cited]
    response = caller.post(reply)
    body = events_in(response)[-1]["response"] if caller.stream else response.json()
    (part,) = body["output"][0]["content"]
    (moved,) = part["annotations"]
    assert part["text"][moved["start_index"] : moved["end_index"]] == "the filing"


@only("responses", "messages")
class TestHostedTools:
    def reply(self, caller, text, output=CLOSE, failed=False):
        reply = caller.reply(text)
        if caller.api == "responses":
            item = {"type": "mcp_call", "id": "mcp_1", "name": "get_close", "arguments": "{}"}
            reply["output"].insert(0, {**item, "error" if failed else "output": output})
        else:
            used = {"type": "mcp_tool_use", "id": "mcp_1", "name": "get_close", "input": {}}
            result = {"type": "mcp_tool_result", "tool_use_id": "mcp_1", "content": output}
            reply["content"][:0] = [used, {**result, "is_error": failed}]
        return reply

    def test_their_results_are_evidence(self, caller, upstream, ledger):
        caller.mount(ledger=ledger)
        response = caller.post(self.reply(caller, WRONG), GOOD, turns=[QUESTION])
        assert (caller.text(response), "mcp_1" in response.text) == (GOOD, True)
        assert b"mcp_1" in upstream.requests[1].raw
        (stored,) = ledger.runs()
        assert [step.name for step in stored.run.steps if isinstance(step, ToolCall)] == [
            "get_close"
        ]

    def test_their_failure_stops_the_turn(self, caller):
        response = caller.post(self.reply(caller, WRONG, "403 Forbidden", True), turns=[QUESTION])
        assert "permission" in caller.text(response)


def test_shadow_mode_only_records(caller, upstream, ledger):
    caller.mount(ledger=ledger, guard={"shadow": True})
    response = caller.post(WRONG, turns=(QUESTION, (META, "403 Forbidden")))
    assert (response.content, len(upstream.requests)) == (upstream.sent[0], 1)
    wait_until(ledger.search)
    (stored,) = ledger.runs()
    assert (stored.status, stored.shadow, stored.delivered) == ("stopped", True, WRONG)


@only("responses")
@pytest.mark.parametrize("stream", [False])
def test_shadow_mode_lets_through_what_it_cannot_check(caller):
    response = caller.mount(guard={"shadow": True}).post(WRONG, conversation="conv_1")
    assert (caller.text(response), response.headers["x-tieout-decision"]) == (WRONG, "unchecked")
