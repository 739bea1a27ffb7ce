"""A scripted upstream and a host for proxies, both on loopback."""

import asyncio
import json
import threading
import time
from collections.abc import Iterable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

from fastapi import FastAPI

from tests.server.proxy import replies
from tieout import Policy
from tieout.models import Reply
from tieout.run import ToolCall
from tieout.server.proxy import Proxy
from tieout.server.serving import listen, server_of, url_of

PATIENCE = 30  # seconds, for what takes milliseconds


@dataclass
class Raw:
    """A reply that is sent exactly as given, piece by piece."""

    pieces: Iterable[bytes]
    status: int = 200
    headers: dict = field(default_factory=lambda: {"content-type": "application/json"})


def stream_of(pieces):
    return Raw(pieces, headers={"content-type": "text/event-stream; charset=utf-8"})


def error(status, **headers):
    body = json.dumps({"error": {"message": "no", "code": "upstream_says_no"}}).encode()
    return Raw([body], status, {"content-type": "application/json", **headers})


class Upstream:
    """Each request takes the next of `script`: text, a call, a `Reply`, a body, a `Raw`, or a
    function of the request that gives one. It stores responses, as OpenAI does."""

    def __init__(self, url):
        self.url = url
        self.reset()

    def reset(self):
        self.script, self.requests, self.sent, self.stored = [], [], [], {}
        self.otherwise = error(500)

    def items_of(self, body):
        """The whole conversation of a request to the Responses API."""
        given = body.get("input", [])
        given = [{"role": "user", "content": given}] if isinstance(given, str) else given
        if not (parent := body.get("previous_response_id")):
            return given
        asked, response = self.stored[parent]
        return [*self.items_of(asked), *response["output"], *given]

    def answer(self, request):
        if request.method == "GET" and "/responses/" in request.path:
            return self._stored(request)
        self.requests.append(request)
        line = self.script.pop(0) if self.script else self.otherwise
        line = line(request) if callable(line) else line
        if isinstance(line, Raw):
            return line
        api = request.path.rpartition("/")[2]
        line = Reply(line) if isinstance(line, str) else line
        line = Reply("", (line,)) if isinstance(line, ToolCall) else line
        body = replies.WHOLE[api](line) if isinstance(line, Reply) else line
        if api == "responses":
            body["previous_response_id"] = request.body.get("previous_response_id")
            self.stored[body["id"]] = (request.body, body)
        if request.body.get("stream"):
            raw = stream_of(replies.sse(replies.EVENTS[api](body)))
        else:
            raw = Raw([json.dumps(body, indent=1).encode()])
        self.sent.append(b"".join(raw.pieces))
        return raw

    def _stored(self, request):
        name, _, listing = request.path.partition("/responses/")[2].partition("/")
        if request.headers["authorization"] == "Bearer revoked":
            return error(401)
        if name not in self.stored:
            return error(404)
        asked, body = self.stored[name]
        if listing:  # two to a page, and with the items of its parents
            items = [{"id": f"item_{n}", **item} for n, item in enumerate(self.items_of(asked))]
            after = parse_qs(request.query).get("after")
            start = [item["id"] for item in items].index(after[0]) + 1 if after else 0
            body = {"data": items[start : start + 2], "has_more": start + 2 < len(items)}
        return Raw([json.dumps(body).encode()])


@contextmanager
def running_upstream():
    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_POST(self):
            raw = self.rfile.read(int(self.headers.get("content-length", 0)))
            url = urlsplit(self.path)
            request = SimpleNamespace(method=self.command, path=url.path, query=url.query, raw=raw)
            request.headers, request.socket = self.headers, self.connection
            request.body = json.loads(raw) if raw.startswith(b"{") else {}
            reply = upstream.answer(request)
            with suppress(ConnectionError):
                self.send_response(reply.status)
                for name, value in {**reply.headers, "transfer-encoding": "chunked"}.items():
                    self.send_header(name, value)
                self.end_headers()
                for piece in reply.pieces:
                    self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))
                self.wfile.write(b"0\r\n\r\n")

        do_GET = do_DELETE = do_POST

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

        def handle_error(self, *_):
            pass  # a script breaks a connection by raising

    with Server(("127.0.0.1", 0), Handler) as server:
        upstream = Upstream(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield upstream
        finally:
            server.shutdown()


class Host:
    """One real server for many tests. `mount` puts a new proxy behind its address."""

    def __init__(self, url):
        self.url, self.loop = url, None
        self._proxies, self._app = [], None

    def mount(self, upstream, policy=None, **options):
        self._proxies.append(proxy := Proxy(upstream, policy or Policy(), **options))
        self._app = FastAPI(openapi_url=None)
        self._app.include_router(proxy.router)

    def unmount(self):
        while self._proxies:
            asyncio.run_coroutine_threadsafe(self._proxies.pop().aclose(), self.loop).result()

    async def __call__(self, scope, receive, send):
        self.loop = asyncio.get_running_loop()
        if scope["type"] == "http":
            await self._app(scope, receive, send)


@contextmanager
def running_host():
    with listen("127.0.0.1", 0) as listener:
        host = Host(url_of(listener))
        server = server_of(host)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_until(lambda: server.started)
        try:
            yield host
        finally:
            server.should_exit = True
            thread.join(PATIENCE)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
