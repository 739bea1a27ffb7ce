"""History that the upstream holds is recovered or refused."""

import pytest

from tests.server.proxy.callers import CLOSE, GOOD, META, QUESTION, WITHHELD, WRONG, events_in, only

pytestmark = only("responses")


def id_of(caller, response):
    return (events_in(response)[-1]["response"] if caller.stream else response.json())["id"]


def after_a_call(caller, *script, result=CLOSE, between=lambda: None):
    asked = id_of(caller, caller.post(META, input=QUESTION))
    between()
    output = {"type": "function_call_output", "call_id": "call_0", "output": result}
    return caller.post(*script, input=[output], previous_response_id=asked)


def follow_up(caller, response, *script, **options):
    last = id_of(caller, response)
    return caller.post(*script, input="Say that again.", previous_response_id=last, **options)


@pytest.mark.parametrize("has_forgotten", [False, True], ids=["memory", "upstream"])
def test_earlier_results_are_evidence(caller, upstream, ledger, has_forgotten):
    caller.mount(ledger=ledger, proxy={"history_mb": 0 if has_forgotten else 1})
    first = after_a_call(caller, GOOD)
    if not has_forgotten:
        upstream.stored.clear()
    second = follow_up(caller, first, WRONG, GOOD)
    assert caller.text(second) == GOOD
    assert upstream.requests[2].raw == second.request.content
    steps = ledger.get(second.headers["x-tieout-run-id"]).run.steps
    assert [getattr(step, "role", "tool") for step in steps] == [
        "user",
        "tool",
        "assistant",
        "user",
    ]


def test_a_failure_stops_on_a_replica_that_never_saw_the_call(caller, upstream):
    response = after_a_call(caller, result="403 Forbidden", between=caller.mount)
    assert ("permission" in caller.text(response), len(upstream.requests)) == (True, 1)


@pytest.mark.parametrize("is_elsewhere", [False, True], ids=["memory", "ledger"])
@pytest.mark.parametrize(
    ("result", "script", "told"),
    [(CLOSE, (WRONG, WRONG), WITHHELD), ("403 Forbidden", (), "I can't finish")],
    ids=["withheld", "stopped"],
)
def test_the_model_goes_on_from_what_the_client_got(
    caller, upstream, ledger, is_elsewhere, result, script, told
):
    first = after_a_call(caller.mount(ledger=ledger), *script, result=result)
    assert id_of(caller, first) not in upstream.stored
    if is_elsewhere:
        caller.mount(ledger=ledger)
    second = follow_up(caller, first, "I have nothing to add.")
    follow_up(caller, second, "I have nothing to add.")
    for request in upstream.requests[-2:]:
        seen = str(upstream.items_of(request.body))
        assert [seen.count(part) for part in (QUESTION, "function_call_output", told)] == [1, 1, 1]
        assert "812" not in seen
        assert "tieout" not in seen


def test_a_replaced_message_that_the_client_sends_back_loses_its_id(caller, upstream):
    response = caller.post(WRONG, GOOD, store=False)
    body = events_in(response)[-1]["response"] if caller.stream else response.json()
    caller.post("Goodbye.", input=[*body["output"], {"role": "user", "content": "Thanks."}])
    assert upstream.requests[-1].body["input"][0] == {"role": "assistant", "content": GOOD}


@pytest.mark.parametrize("stream", [False])
class TestRefusals:
    @pytest.mark.parametrize("name", ["resp_unknown", "resp_tieout_0123abc", "../models"])
    def test_a_response_that_nobody_holds(self, caller, upstream, ledger, name):
        response = caller.mount(ledger=ledger).post(GOOD, previous_response_id=name)
        assert (response.status_code, upstream.requests) == (400, [])
        assert response.json()["error"]["code"] == "previous_response_not_found"

    def test_a_run_that_was_erased(self, caller, ledger):
        first = after_a_call(caller.mount(ledger=ledger), WRONG, WRONG)
        ledger.erase(first.headers["x-tieout-run-id"])
        assert "erased" in follow_up(caller.mount(ledger=ledger), first).json()["error"]["message"]

    def test_the_upstreams_own_refusal_is_passed_on(self, caller):
        first = after_a_call(caller, GOOD)
        response = follow_up(caller.mount(), first, headers={"authorization": "Bearer revoked"})
        assert (response.status_code, response.json()["error"]["code"]) == (401, "upstream_says_no")

    @pytest.mark.parametrize(
        "fields",
        [
            {"conversation": "conv_1"},
            {"background": True},
            {"prompt": {"id": "pmpt_1"}},
            {"input": [{"type": "item_reference", "id": "msg_1"}]},
        ],
        ids=lambda fields: next(iter(fields)),
    )
    def test_what_cannot_be_guarded(self, caller, upstream, fields):
        response = caller.post(GOOD, **fields)
        assert (response.status_code, upstream.requests) == (400, [])
        assert response.json()["error"]["param"] in fields
