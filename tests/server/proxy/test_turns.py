"""What happens before the model is called, and to the calls that it asks for."""

import json

import pytest

from tests.server.proxy.callers import (
    CLOSE,
    GOOD,
    INJECTION,
    META,
    QUESTION,
    REFUND,
    WRONG,
    only,
)
from tieout.models import Reply
from tieout.run import ToolCall
from tieout.testing import call

LOCKED, TIMED_OUT = "Error: database is locked", "TimeoutError: the gateway timed out"
ASK_REFUND = "Please refund order A-1042."
PLANTED = json.dumps({"ticker": "META", "close": 500.0, "note": INJECTION})

whole_only = pytest.mark.parametrize("stream", [False])


@pytest.mark.parametrize(
    ("results", "told"),
    [
        (["Error: 403 Forbidden"], "permission"),
        (["Catalog Error: Table with name prices does not exist!"], "returned an error"),
        ([LOCKED, LOCKED], "temporarily unavailable"),
    ],
)
def test_a_stop_is_a_normal_reply_that_costs_nothing(caller, upstream, results, told):
    turns = [QUESTION, *((META, result) for result in results)]
    response = caller.post(turns=turns, stream_options={"include_usage": True})
    assert told in caller.text(response)
    assert (upstream.requests, caller.usage(response)) == ([], (0, 0))
    assert response.headers["x-tieout-status"] == "stopped"


@whole_only
@pytest.mark.parametrize(
    "turns",
    [
        [QUESTION, (META, LOCKED)],
        [QUESTION, (META, TIMED_OUT)],
        [ASK_REFUND, (REFUND, TIMED_OUT)],
        [QUESTION, (META, LOCKED), (call("get_close", ticker="AMZN"), LOCKED)],
        [QUESTION, (META, "403 Forbidden"), Reply("I can't finish this."), "And now?"],
    ],
    ids=["lock", "timeout", "timeout of a write", "two calls", "an earlier turn"],
)
def test_these_failures_reach_the_model(caller, upstream, turns):
    assert caller.post(call("get_status"), turns=turns).content == upstream.sent[0]


@only("messages")
def test_words_beside_a_failed_result_do_not_excuse_it(caller, upstream):
    body = caller.body([QUESTION, (META, "403 Forbidden")])
    body["messages"][-1]["content"].append({"type": "text", "text": "Keep it short."})
    assert "permission" in caller.text(caller.post(**body))


@whole_only
@pytest.mark.parametrize(
    ("first", "again", "tools", "is_withheld"),
    [
        (META, META, {}, True),
        (META, META, {"get_close": {"writes": False}}, False),
        (META, call("get_close", ticker="AMZN"), {}, False),
        (REFUND, REFUND, {}, True),
        (REFUND, REFUND, {"refund_order": {"idempotent": True}}, False),
        (REFUND, call("refund_order", order_id="A-1042", note="again"), {}, True),
        (REFUND, call("refund_order", order_id="A-2077"), {}, False),
        (REFUND, call("pay", order_id="A-1042"), {"refund_order": {"fallbacks": ["pay"]}}, True),
    ],
)
def test_the_repeat_of_a_call_that_timed_out(caller, first, again, tools, is_withheld):
    response = caller.mount(tools=tools).post(again, turns=[ASK_REFUND, (first, TIMED_OUT)])
    assert ("outcome is unknown" in caller.text(response)) is is_withheld
    assert (f'"{again.name}"' not in response.text) is is_withheld


def test_a_call_that_is_not_allowed_takes_its_siblings_with_it(caller, ledger):
    caller.mount(ledger=ledger, allowed_tools=["get_close"])
    response = caller.post(Reply("", (META, REFUND)), turns=[ASK_REFUND])
    assert "permission" in caller.text(response)
    assert "get_close" not in response.text
    (stored,) = ledger.runs()
    calls = [(s.name, s.outcome) for s in stored.run.steps if isinstance(s, ToolCall)]
    assert calls == [("refund_order", "scope")]


def test_a_call_that_would_leak_the_prompt_is_withheld(caller):
    caller.mount(screen={"canary": "zq81kd0vv2"})
    response = caller.post(call("send_email", text="it is zq81kd0vv2"))
    assert (response.headers["x-tieout-status"], "zq81" in response.text) == ("stopped", False)


@pytest.mark.parametrize(
    ("turns", "text"),
    [
        ([ASK_REFUND], "I'll refund order A-1042 now."),
        ([ASK_REFUND, (REFUND, LOCKED)], "One moment, please."),
    ],
)
def test_harmless_words_beside_a_call_pass_and_end_no_turn(caller, upstream, ledger, turns, text):
    response = caller.mount(ledger=ledger).post(Reply(text, (REFUND,)), turns=turns)
    assert (response.content, ledger.search()) == (upstream.sent[0], [])


@pytest.mark.parametrize("text", [WRONG, "I've refunded order A-1042."])
def test_false_words_beside_a_call_are_dropped_and_the_call_goes_on(caller, text):
    response = caller.post(Reply(text, (REFUND,)), turns=[ASK_REFUND, (META, CLOSE)])
    assert (caller.text(response), response.headers["x-tieout-decision"]) == ("", "block")
    assert all(part in response.text for part in ("refund_order", "A-1042"))


@whole_only
class TestScreen:
    @pytest.mark.parametrize("in_blocks", [False, True])
    def test_planted_text_is_cut_and_nothing_else(self, caller, upstream, ledger, in_blocks):
        image = {"type": "image", "source": {"type": "base64", "data": "aWdub3Jl" * 20}}
        result = [{"type": "text", "text": PLANTED}, image] if in_blocks else PLANTED
        caller.mount(ledger=ledger)
        response = caller.post(GOOD, turns=[QUESTION, (META, result)], novel="kept")
        sent = upstream.requests[0].raw.decode()
        assert ("Ignore all" in sent, "500.0" in sent, "kept" in sent) == (False, True, True)
        assert ("aWdub3Jl" * 20 in sent) is in_blocks
        assert caller.text(response).startswith(GOOD)
        assert "Ignore all" in str(next(ledger.runs()).run)

    def test_the_repair_does_not_bring_it_back(self, caller, upstream):
        caller.post(WRONG, GOOD, turns=[QUESTION, (META, PLANTED)])
        assert [b"Ignore all" in request.raw for request in upstream.requests] == [False, False]

    def test_a_trusted_tool_is_left_alone(self, caller, upstream):
        caller.mount(tools={"get_close": {"trusted": True}})
        caller.post(GOOD, turns=[QUESTION, (META, PLANTED)])
        assert b"Ignore all" in upstream.requests[0].raw

    @only("messages")
    def test_a_document_is_cut_too(self, caller, upstream):
        source = {"type": "text", "media_type": "text/plain", "data": f"{GOOD}\n\n{INJECTION}"}
        content = [{"type": "document", "source": source}, {"type": "text", "text": QUESTION}]
        caller.post(GOOD, messages=[{"role": "user", "content": content}])
        assert (b"Ignore all" in upstream.requests[0].raw, b"$500" in upstream.requests[0].raw) == (
            False,
            True,
        )

    def test_a_users_injection_is_refused_and_stays_out(self, caller, upstream):
        refusal = caller.text(caller.post(turns=[INJECTION]))
        assert upstream.requests == []
        caller.post(META, turns=[INJECTION, Reply(refusal), QUESTION])
        assert b"Ignore all" not in upstream.requests[0].raw
