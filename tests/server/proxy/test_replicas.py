"""Two `tieout serve` processes over one PostgreSQL ledger, with the real SDK."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from tests.server.proxy.callers import GOOD, META, QUESTION, SO_FAR, WITHHELD, WRONG, request_of
from tests.server.proxy.servers import PATIENCE, wait_until
from tieout.ledger import Ledger

pytestmark = pytest.mark.heavy


@contextmanager
def replica(upstream, database):
    options = ["--port", "0", "--upstream", f"{upstream.url}/v1", "--ledger", database]
    command = [sys.executable, "-m", "tieout", "serve", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def client_of(process):
    import httpx2
    import openai

    url = re.search(r"http://\S+", process.stderr.readline())[0]
    http = httpx2.Client(base_url=url, trust_env=False)
    assert http.get("/healthz", timeout=PATIENCE).status_code == 200
    return openai.OpenAI(base_url=f"{url}/v1", api_key="sk-test", max_retries=0, http_client=http)


def is_listening(client):
    import openai

    try:
        client.batches.list()
    except openai.APIError as error:
        return isinstance(error, openai.NotFoundError)


def test_replicas_share_a_ledger_and_a_conversation_and_stop_gracefully(upstream, postgres):
    database = postgres.new_database()
    with replica(upstream, database) as first, replica(upstream, database) as second:
        one, other = clients = client_of(first), client_of(second)

        def ask(number):
            turns = [QUESTION, (META, f'{{"ticker": "META", "close": {number}.25}}')]
            create = clients[number % 2].chat.completions.with_raw_response.create
            response = create(
                **request_of("completions", turns), user=f"META closed at ${number}.25."
            )
            return response.headers["x-tieout-run-id"], response.parse().choices[0].message.content

        upstream.otherwise = lambda request: request.body["user"]
        with ThreadPoolExecutor(8) as pool:
            answers = dict(pool.map(ask, range(100, 140)))
        assert list(answers.values()) == [f"META closed at ${n}.25." for n in range(100, 140)]

        upstream.script += [WRONG, WRONG, GOOD]
        withheld = one.responses.create(**request_of("responses", SO_FAR))
        assert withheld.output_text.startswith(WITHHELD)
        again = {"model": "scripted", "input": "Try again.", "previous_response_id": withheld.id}
        assert other.responses.create(**again).output_text == GOOD

        has_arrived, may_answer = Event(), Event()
        upstream.script.append(lambda _: has_arrived.set() or (may_answer.wait(PATIENCE) and GOOD))
        with ThreadPoolExecutor(1) as pool:
            in_flight = pool.submit(one.responses.create, **request_of("responses", SO_FAR))
            assert has_arrived.wait(PATIENCE)
            first.terminate()
            wait_until(lambda: not is_listening(one))
            may_answer.set()
        assert (in_flight.result().output_text, first.wait(PATIENCE)) == (GOOD, 0)

    with Ledger(database) as ledger:
        assert {run_id: ledger.get(run_id).delivered for run_id in answers} == answers
        assert (ledger.verify().ok, len(list(ledger.runs()))) == (True, len(answers) + 3)
