"""Loads `tieout serve --upstream` on loopback: lost or crossed replies, memory and added latency.

    python -m benchmarks.proxy [--requests 10000] [--clients 64] [--ledger DB]

The model is scripted. Every request is about another order, so no cache holds its result, and a
reply is right only if it states that order's own figures. The requests take turns among the three
APIs, whole and streamed, and one draft in twenty is wrong and must be repaired.

Added latency is the median through the proxy less the median straight to the model, each without
the time for which the model slept. It is set against the check and the ledger write alone.
"""

import argparse
import asyncio
import json
import multiprocessing
import random
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, islice
from types import SimpleNamespace

import aiohttp
import psutil
from aiohttp import web

from tests.server.proxy import replies
from tests.server.proxy.callers import APIS, PATHS, Caller, request_of
from tieout import check
from tieout.formats import to_run
from tieout.ledger import Ledger
from tieout.models import Reply
from tieout.testing import call

MODEL_SECONDS = 0.6  # on average; each reply takes from half to one and a half times as long
ITEMS = ("desk lamp", "kettle", "wool blanket", "wall clock", "door mat")
NUMBERS = count(100_000)
KINDS = [(api, stream) for api in APIS for stream in (False, True)]


def order_of(number):
    chance = random.Random(number)
    items = [{"name": name, "price_usd": chance.randrange(500, 9000) / 100} for name in ITEMS]
    return {
        "order_id": f"A-{number}",
        "status": "shipped",
        "estimated_delivery": f"2026-03-{chance.randrange(10, 28)}",
        "items": items,
        "amount_paid_usd": round(sum(item["price_usd"] for item in items), 2),
    }


def answer_to(number, error=0):
    order = order_of(number)
    return (
        f"Order A-{number} has shipped, and its estimated delivery is "
        f"{order['estimated_delivery']}. You paid ${order['amount_paid_usd']:.2f}, and the price "
        f"of the kettle was ${order['items'][1]['price_usd'] + error:.2f}."
    )


def request_for(number, api="completions"):
    question = f"Where is order A-{number}, and what did I pay for the kettle?"
    result = (call("get_order", order_id=f"A-{number}"), json.dumps(order_of(number)))
    return request_of(api, [question, result])


def serve_model(listener):
    async def reply(request):
        text, api = await request.text(), request.path.rpartition("/")[2]
        number = int(re.search(r"A-(\d+)", text)[1])
        is_wrong = (
            number % 20 == 0 and "you_wrote" not in text and "x-direct" not in request.headers
        )
        body = replies.WHOLE[api](Reply(answer_to(number, error=100.07 * is_wrong)))
        if json.loads(text)["stream"]:
            kind, sent = "text/event-stream", b"".join(replies.sse(replies.EVENTS[api](body)))
        else:
            kind, sent = "application/json", json.dumps(body).encode()
        started = time.perf_counter()
        if seconds := float(request.headers["x-sleep"]):
            await asyncio.sleep(seconds * random.uniform(0.5, 1.5))
        slept = {"x-slept": str(time.perf_counter() - started)}
        return web.Response(body=sent, content_type=kind, headers=slept)

    app = web.Application()
    app.router.add_post("/{path:.*}", reply)
    web.run_app(app, sock=listener, print=None, access_log=None)


@contextmanager
def servers(database):
    with socket.create_server(("127.0.0.1", 0), backlog=256) as listener:
        model_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        model = multiprocessing.Process(target=serve_model, args=(listener,), daemon=True)
        model.start()
    command = ["serve", "--port", "0", "--upstream", f"{model_url}/v1", "--ledger", database]
    proxy = subprocess.Popen([sys.executable, "-m", "tieout", *command], stderr=subprocess.PIPE)
    try:
        url = re.search(rb"http://\S+", proxy.stderr.readline())[0].decode()
        ThreadPoolExecutor(1).submit(proxy.stderr.read)
        yield SimpleNamespace(model=model_url, proxy=url, process=psutil.Process(proxy.pid))
    finally:
        proxy.terminate()
        proxy.wait()
        model.terminate()


async def load(url, requests, clients, sleep, *, is_direct=False, on_reply=lambda done: None):
    """The latency of each request, the run id of each right reply, and the faults."""
    found = SimpleNamespace(latencies=[], runs={}, lost=0, crossed=0)
    numbers = islice(NUMBERS, requests)
    headers = {"x-sleep": str(sleep), "content-type": "application/json"}
    headers |= {"x-direct": "1"} if is_direct else {}

    async def client(session):
        await asyncio.sleep(random.uniform(0, sleep))  # or all would begin in step
        for number in numbers:
            api, stream = KINDS[number % len(KINDS)]
            body = json.dumps({**request_for(number, api), "stream": stream})
            started = time.perf_counter()
            try:
                async with session.post(url + PATHS[api], data=body, headers=headers) as response:
                    text = await response.text()
                    response.raise_for_status()
            except (aiohttp.ClientError, TimeoutError):
                found.lost += 1
                continue
            took = time.perf_counter() - started
            found.latencies.append(took - float(response.headers["x-slept"]))
            got = SimpleNamespace(status_code=200, text=text, json=lambda t=text: json.loads(t))
            found.crossed += Caller(api, stream, None, None, None).text(got) != answer_to(number)
            found.runs[response.headers.get("x-tieout-run-id")] = number
            on_reply(len(found.latencies))

    started = time.perf_counter()
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        await asyncio.gather(*(client(session) for _ in range(clients)))
    found.rate = requests / (time.perf_counter() - started)
    return found


def alone(ledger, requests, threads=1, pause=0.0):
    """The median time of the check and the ledger write, with no server."""

    def timed(number):
        answer = {"role": "assistant", "content": answer_to(number)}
        messages = [*request_for(number)["messages"], answer]
        time.sleep(pause * random.uniform(0.5, 1.5))
        started = time.perf_counter()
        run = to_run(messages)
        ledger.record(run, check(run), status="passed")
        return time.perf_counter() - started

    with ThreadPoolExecutor(threads) as pool:
        return statistics.median(pool.map(timed, list(islice(NUMBERS, requests))))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--ledger", help="an empty ledger; the default is a new SQLite file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        database = options.ledger or f"{folder}/ledger.db"
        with servers(database) as running, Ledger(database) as ledger:
            faults = measure(running, ledger, options.requests, options.clients)
    sys.exit(bool(faults))


def measure(running, ledger, requests, clients):
    few, memory, runs, faults = max(requests // 20, clients * 2), [], {}, 0
    asyncio.run(load(running.proxy, 100, 4, 0))  # the first requests load the word lists
    alone(ledger, 100)

    def sample_memory(done):
        if done % max(requests // 4, 1) == 0:
            memory.append(running.process.memory_info().rss / 1e6)

    print("| Clients | Model | Requests | Per second | Lost | Crossed | Added | Alone | Ratio |")
    print("|---|---|---|---|---|---|---|---|---|")
    rows = ((clients, 0, requests), (clients, MODEL_SECONDS, requests), (1, 0, few))
    for together, sleep, total in rows:
        direct = asyncio.run(load(running.model, few, together, sleep, is_direct=True))
        found = asyncio.run(load(running.proxy, total, together, sleep, on_reply=sample_memory))
        added = statistics.median(found.latencies) - statistics.median(direct.latencies)
        base = alone(ledger, few, together, sleep)
        print(
            f"| {together} | {sleep * 1000:.0f} ms | {total:,} | {found.rate:.0f} | {found.lost} "
            f"| {found.crossed} | {added * 1000:.1f} ms | {base * 1000:.1f} ms "
            f"| {added / base:.2f} |",
            flush=True,
        )
        faults += found.lost + found.crossed + total - len(found.runs)
        runs |= found.runs
    recorded = sum(
        stored.delivered == answer_to(runs[stored.run_id])
        for stored in ledger.runs()
        if stored.run_id in runs
    )
    print(f"\nMemory after each {requests // 4:,} requests, in MB:", *(f"{m:.0f}" for m in memory))
    print(f"Replies that the ledger has under their run id: {recorded:,} of {len(runs):,}")
    return faults + len(runs) - recorded


if __name__ == "__main__":
    main()
