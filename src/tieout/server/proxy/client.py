"""The connection to one client: its body, its reply, and its going away."""

import asyncio
import zlib
from collections.abc import Coroutine
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from tieout.policy.proxy import ProxyPolicy
from tieout.server.proxy.errors import ProxyError
from tieout.server.proxy.upstream import OWN_PREFIX
from tieout.server.proxy.wire import MEGABYTE, Headers, Reply, header

_KEEP_ALIVE = b": keep-alive\n\n"
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class Client:
    def __init__(self, scope: Scope, receive: Receive, send: Send, settings: ProxyPolicy) -> None:
        self.headers: Headers = list(scope["headers"])
        self.is_streaming = False  # the status has gone out, and only events can follow
        self._receive, self._send, self._settings = receive, send, settings
        self._keeping_alive: asyncio.Task[None] | None = None
        self._may_cancel = True

    async def read(self) -> bytes:
        limit = int(self._settings.max_body_mb * MEGABYTE)
        body, is_whole = bytearray(), False
        while not is_whole and len(body) <= limit:
            message = await self._receive()
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            body += message.get("body", b"")
            is_whole = not message.get("more_body")
        plain = self._decoded(bytes(body), limit) if len(body) <= limit else body
        if len(plain) > limit:
            why = f"the body is larger than proxy.max_body_mb, which is {limit / MEGABYTE:g}"
            raise ProxyError(413, "request_too_large", why)
        return bytes(plain)

    async def attend(self, work: Coroutine[Any, Any, None], grace: float = 0) -> None:
        """Runs the work, and cancels it `grace` seconds after the client has gone."""
        working, watching = asyncio.create_task(work), asyncio.create_task(self._gone(grace))
        try:
            await asyncio.wait((working, watching), return_when=asyncio.FIRST_COMPLETED)
            if working.done() or not self._may_cancel:
                await working
        finally:
            for task in (working, watching, self._keeping_alive):
                if task:
                    task.cancel()

    def outlive(self) -> None:
        """From here on, the work goes on even if the client leaves."""
        self._may_cancel = False

    def keep_alive(self, head: Reply) -> None:
        """Begins a stream that is held for long, so that no timeout on the way ends it."""

        async def beat() -> None:
            while True:
                await asyncio.sleep(self._settings.keep_alive)
                await self.write(head._replace(body=_KEEP_ALIVE))

        self._keeping_alive = asyncio.create_task(beat())

    async def write(self, piece: Reply) -> None:
        """Part of a stream. The first one brings the status and the headers."""
        if not self.is_streaming:
            self.is_streaming = True
            await self._start(piece.status, piece.headers)
        await self._send({"type": "http.response.body", "body": piece.body, "more_body": True})

    async def reply(self, reply: Reply) -> None:
        """The whole reply, or the end of a stream, where tieout's headers become comments."""
        if self._keeping_alive:
            self._keeping_alive.cancel()
        body = reply.body
        if self.is_streaming:
            own = (pair for pair in reply.headers if pair[0].startswith(OWN_PREFIX))
            body = b"".join(b": %b: %b\n\n" % pair for pair in own) + body
        else:
            await self._start(
                reply.status, [*reply.headers, (b"content-length", b"%d" % len(body))]
            )
        await self._send({"type": "http.response.body", "body": body})

    async def _start(self, status: int, headers: Headers) -> None:
        await self._send({"type": "http.response.start", "status": status, "headers": headers})

    async def _gone(self, grace: float) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass
        await asyncio.sleep(grace)

    def _decoded(self, body: bytes, limit: int) -> bytes:
        encoding = header(self.headers, b"content-encoding").strip().lower()
        if encoding in (b"", b"identity"):
            return body
        if encoding not in (b"gzip", b"deflate"):
            why = "the body's encoding is not understood; use gzip, or none"
            raise ProxyError(415, "unsupported_encoding", why)
        try:
            return zlib.decompressobj(_GZIP_OR_ZLIB).decompress(body, limit + 1)
        except zlib.error:
            raise ProxyError(400, "invalid_body", "the body cannot be decompressed") from None
