"""The proxy as a server: addresses, headers, errors, limits and connections."""

import gzip
import json
import logging
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from threading import Event

import pytest

from tests.server.proxy.callers import GOOD, META, QUESTION, WRONG, events_in, only, request_of
from tests.server.proxy.servers import PATIENCE, Raw, error, stream_of, wait_until
from tieout import Policy
from tieout.errors import InputError
from tieout.server.proxy import Proxy

SECRET = "sk-very-secret-key"
AZURE = "/openai/deployments/gpt-5.1/chat/completions"

whole_only = pytest.mark.parametrize("stream", [False])
streamed_only = pytest.mark.parametrize("stream", [True])
once = pytest.mark.parametrize(("api", "stream"), [("completions", False)])


def connect(host):
    return HTTPConnection(host.url.removeprefix("http://"), timeout=PATIENCE)


@pytest.mark.parametrize(
    ("base", "path", "arrives"),
    [
        ("/v1/", "/v1/chat/completions", "/v1/chat/completions"),
        ("/v1beta/openai", "/v1/chat/completions/", "/v1beta/openai/chat/completions"),
        ("/openai/v1", "/v1/responses", "/openai/v1/responses"),
        ("", "/v1/messages", "/v1/messages"),
        ("/v1", "/v1/messages", "/v1/messages"),
        ("/anthropic", "/v1/messages", "/anthropic/v1/messages"),
        ("", AZURE, AZURE),
        ("/openai", AZURE, AZURE),
        ("", "/openai/responses", "/openai/responses"),
        ("", "/openai/v1/chat/completions", "/openai/v1/chat/completions"),
    ],
)
def test_each_address_is_guarded_and_keeps_its_query(upstream, host, http, base, path, arrives):
    host.mount(upstream.url + base)
    upstream.script += [WRONG, GOOD]
    body = request_of(arrives.rpartition("/")[2], [QUESTION, (META, '{"close": 500.0}')])
    assert "812" not in http.post(f"{path}?api-version=1&x=a%2Fb", json=body).text
    assert [(r.path, r.query) for r in upstream.requests] == [
        (arrives, "api-version=1&x=a%2Fb")
    ] * 2


@pytest.mark.parametrize(
    ("method", "path", "headers", "base"),
    [
        ("GET", "/v1/models", {}, "/v1"),
        ("GET", "/v1/models/org/name", {"anthropic-version": "1"}, ""),
        ("POST", "/v1/embeddings", {}, "/v1"),
        ("POST", "/v1/messages/count_tokens", {}, ""),
    ],
)
def test_routes_that_write_no_answer_pass(upstream, host, http, method, path, headers, base):
    host.mount(upstream.url + base)
    upstream.script.append(Raw([b"anything"]))
    assert http.request(method, path, headers=headers).text == "anything"
    assert [(request.method, request.path) for request in upstream.requests] == [(method, path)]


@pytest.mark.parametrize(
    "line",
    [
        "POST /v1/completions",
        "POST /v1/batches",
        "POST /v1/messages/batches",
        "POST /v1/threads/runs",
        "GET /v1/responses/resp_1",
        "GET /v1/chat/completions",
        "POST /v1/models/../chat/completions",
        "POST /v1/files/%2e%2e/completions",
        "POST /openai/deployments/x%2Fcompletions%3F/embeddings",
    ],
)
def test_there_is_no_unchecked_way_to_an_answer(upstream, host, line):
    host.mount(upstream.url)
    connection = connect(host)
    connection.request(*line.split(), body=b"{}")
    assert (connection.getresponse().status, upstream.requests) == (404, [])
    connection.close()


@pytest.mark.parametrize(
    "url", ["api.openai.com", "ftp://x.test", "http://", "http://[", "https://me:pw@x.test/v1"]
)
def test_a_bad_upstream_is_refused_at_once(url):
    with pytest.raises(InputError, match="upstream") as refusal:
        Proxy(url, Policy())
    assert "pw" not in str(refusal.value)


@once
def test_headers_pass_unless_they_are_for_one_hop(caller, upstream, ledger):
    theirs = {"x-request-id": "req_1", "set-cookie": "a=1", "x-tieout-decision": "forged"}
    raw = Raw([json.dumps(caller.reply(WRONG)).encode()], headers=theirs)
    mine = {"authorization": f"Bearer {SECRET}", "openai-project": "p", "idempotency-key": "k"}
    hop = {"connection": "x-hop", "x-hop": "1", "cookie": "b=2", "x-tieout-token": "t"}
    response = caller.post(raw, GOOD, headers={**mine, **hop, "host": "elsewhere.test"})
    first, repair = (request.headers for request in upstream.requests)
    assert {name: first[name] for name in mine} == mine
    assert [name for name in hop if name in first or name in repair] == []
    assert (repair["authorization"], repair["idempotency-key"]) == (mine["authorization"], None)
    assert first["host"] == upstream.url.removeprefix("http://")
    assert [response.headers.get(name) for name in theirs] == ["req_1", None, "pass"]


@once
def test_credentials_are_never_logged_or_stored(caller, ledger, tmp_path, caplog, closed_port):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.WARNING, "httpx")  # the test's own client
    caller.path += f"?key={SECRET}"
    keys = dict.fromkeys(("authorization", "api-key", "x-api-key"), SECRET)
    withheld = caller.mount(ledger=ledger).post(WRONG, error(500), headers=keys)
    caller.host.mount(f"http://127.0.0.1:{closed_port}")
    failed = caller.post(headers=keys)
    assert (failed.status_code, "upstream" in caplog.text) == (502, True)
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert SECRET not in f"{withheld.text} {failed.text} {caplog.text} {stored} {[*ledger.runs()]}"


@once
def test_a_forward_proxy_is_never_used_for_this_machine(caller, monkeypatch, closed_port):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{closed_port}")
    monkeypatch.setenv("no_proxy", "")
    assert caller.text(caller.mount().post(GOOD)) == GOOD


@once
def test_a_forward_proxy_is_used_for_any_other(caller, upstream, monkeypatch):
    monkeypatch.setenv("http_proxy", upstream.url)
    monkeypatch.setenv("no_proxy", "")
    caller.host.mount("http://model.invalid/v1")
    assert caller.text(caller.post(GOOD)) == GOOD
    assert upstream.requests[0].headers["host"] == "model.invalid"


def test_an_upstream_error_passes_as_it_is(caller):
    sent = error(429, **{"retry-after": "7", "x-should-retry": "true"})
    response = caller.post(sent)
    assert (response.status_code, response.content) == (429, sent.pieces[0])
    assert (response.headers["retry-after"], response.headers["x-should-retry"]) == ("7", "true")


@once
def test_a_redirect_is_followed_by_nobody(caller, upstream):
    response = caller.post(error(307, location=f"{upstream.url}/v1/chat/completions"), WRONG)
    assert (response.status_code, len(upstream.requests)) == (502, 1)
    assert "location" not in response.headers


@whole_only
@pytest.mark.parametrize("body", [WRONG, "[]", json.dumps({"text": WRONG})])
def test_a_reply_that_cannot_be_read_is_not_released(caller, body):
    response = caller.post(Raw([body.encode()]))
    assert (response.status_code, "812" in response.text) == (502, False)


@whole_only
@pytest.mark.parametrize(
    "body", ["", "[]", "{", "[" * 9999, '{"messages": [7], "input": [7]}'], ids=lambda b: b[:4]
)
def test_a_request_that_cannot_be_read_is_refused_in_the_apis_own_shape(caller, upstream, body):
    response = caller.http.post(caller.path, content=body)
    assert (response.status_code, upstream.requests) == (400, [])
    assert response.json()["error"]["type"] == "invalid_request_error"
    assert (response.json().get("type") == "error") is (caller.api == "messages")


@whole_only
@pytest.mark.parametrize(
    ("api", "fields"),
    [
        ("messages", {"thread": {"type": "continue", "previous_message_id": "msg_1"}}),
        ("completions", {"modalities": ["text", "audio"]}),
        ("completions", {"data_sources": [{"type": "azure_search"}]}),
    ],
)
def test_what_cannot_be_guarded_is_refused(caller, upstream, fields):
    response = caller.post(GOOD, **fields)
    assert (response.status_code, upstream.requests) == (400, [])
    assert next(iter(fields)) in response.json()["error"]["message"]


@once
def test_gzip_is_read_in_both_directions(caller, upstream):
    packed = {"content-encoding": "gzip"}
    upstream.script += [Raw([gzip.compress(json.dumps(caller.reply(WRONG)).encode())], 200, packed)]
    upstream.script += [GOOD]
    body = gzip.compress(json.dumps(caller.body()).encode())
    assert caller.text(caller.http.post(caller.path, content=body, headers=packed)) == GOOD


@once
def test_bodies_have_a_limit(caller, upstream):
    caller.mount(proxy={"max_body_mb": 0.01})
    large = json.dumps(caller.body(["word " * 4000])).encode()
    packed = {"content": gzip.compress(large), "headers": {"content-encoding": "gzip"}}
    for sent in ({"content": large}, {"content": iter([large])}, packed):
        assert caller.http.post(caller.path, **sent).status_code == 413
    assert upstream.requests == []
    assert caller.post("word " * 4000).status_code == 502


@once
def test_a_silent_upstream_times_out(caller):
    over = Event()
    response = caller.mount(proxy={"timeout": 0.05}).post(lambda _: over.wait(PATIENCE) and GOOD)
    over.set()
    assert response.status_code == 504


@streamed_only
class TestStreams:
    def test_a_stream_that_breaks_off_releases_nothing(self, caller):
        response = caller.post(stream_of(caller.events(GOOD)[:-3]))
        assert (response.status_code, "META" in response.text) == (502, False)

    def test_an_error_in_the_middle_comes_without_the_text_before_it(self, caller):
        failure = b'event: error\ndata: {"type": "error", "error": {"message": "Overloaded"}}\n\n'
        response = caller.post(stream_of([*caller.events(WRONG)[:-3], failure]))
        assert events_in(response)[-1]["error"] == {"message": "Overloaded"}
        assert "META" not in response.text

    def test_any_framing_is_read(self, caller):
        whole = b": hello\n\n" + b"".join(caller.events("META closed at $812, à peu près."))
        whole = whole.replace(b"data: ", b"data:").replace(b"\n", b"\r\n")
        pieces = [whole[at : at + 61] for at in range(0, len(whole), 61)]
        assert caller.text(caller.post(stream_of(pieces), GOOD)) == GOOD

    def test_an_upstream_that_does_not_stream_is_streamed(self, caller):
        assert caller.text(caller.post(Raw([json.dumps(caller.reply(GOOD)).encode()]))) == GOOD

    @pytest.mark.parametrize("breaks", [False, True])
    def test_a_long_wait_is_kept_alive_and_holds_no_text(self, caller, upstream, ledger, breaks):
        caller.mount(ledger=ledger, proxy={"keep_alive": 0.01})
        events, has_beaten = caller.events(GOOD), Event()

        def slowly():
            yield from events[:-3]
            has_beaten.wait(PATIENCE)
            yield from () if breaks else events[-3:]

        upstream.script.append(stream_of(slowly()))
        with caller.http.stream("POST", caller.path, json=caller.body()) as response:
            lines = response.iter_lines()
            assert next(lines) == ": keep-alive"
            has_beaten.set()
            rest = "\n".join(lines)
        assert ("META" in rest, "ended before" in rest) == (not breaks, breaks)
        assert breaks or f": x-tieout-run-id: {ledger.search()[0].run_id}" in rest

    def test_shadow_mode_holds_nothing(self, caller, upstream):
        caller.mount(guard={"shadow": True})
        events, has_arrived = caller.events(WRONG), Event()
        pieces = (
            e for n, e in enumerate(events) if n < len(events) - 1 or has_arrived.wait(PATIENCE)
        )
        upstream.script.append(stream_of(pieces))
        with caller.http.stream("POST", caller.path, json=caller.body()) as response:
            assert any("META" in line for line in response.iter_lines())
            has_arrived.set()


@only("completions")
@pytest.mark.parametrize("earlier", [[], [WRONG]], ids=["first call", "repair"])
def test_a_client_that_leaves_cancels_the_upstream_call(caller, upstream, host, earlier):
    has_arrived, was_cancelled = Event(), Event()

    def wait_for_the_end(request):
        has_arrived.set()
        if request.socket.recv(1) == b"":
            was_cancelled.set()
        return error(500)

    upstream.script += [*earlier, wait_for_the_end]
    connection = connect(host)
    connection.request("POST", caller.path, body=json.dumps(caller.body()))
    assert has_arrived.wait(PATIENCE)
    connection.close()
    assert was_cancelled.wait(PATIENCE)


@once
def test_slow_checks_stall_no_other_request(caller, upstream):
    waiting, over, slow = [], Event(), 48  # more than any pool of threads holds

    def slow_check(case):
        if "slowly" in case.run.question:
            waiting.append(case)
            over.wait(PATIENCE)

    caller.mount(extra_checks=[slow_check])
    upstream.otherwise = "Hello."
    with ThreadPoolExecutor(slow) as pool:
        held = [pool.submit(caller.post, turns=["Say hello slowly."]) for _ in range(slow)]
        wait_until(lambda: len(waiting) == slow)
        assert caller.text(caller.post(turns=["Say hello."])) == "Hello."
        assert not any(request.done() for request in held)
        over.set()
    assert {caller.text(request.result()) for request in held} == {"Hello."}
