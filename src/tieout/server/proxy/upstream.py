"""The one server that the proxy talks to, on behalf of one client's request at a time."""

import ipaddress
import urllib.request
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import quote, urlsplit

import aiohttp
from yarl import URL

from tieout.errors import InputError
from tieout.policy.proxy import ProxyPolicy
from tieout.server.proxy.errors import ProxyError, unreadable_reply
from tieout.server.proxy.wire import MEGABYTE, Headers, Reply

OWN_PREFIX = b"x-tieout-"

_CONNECT_TIMEOUT = 10
_PER_HOP = (
    *(b"connection", b"keep-alive", b"proxy-connection", b"te", b"trailer", b"upgrade"),
    *(b"proxy-authenticate", b"proxy-authorization", b"transfer-encoding"),
    *(b"content-length", b"content-encoding", b"content-md5", b"content-digest"),
)
# Cookies belong to the proxy's own origin, which its pages share.
_NOT_SENT = frozenset((*_PER_HOP, b"host", b"accept-encoding", b"expect", b"cookie"))
_NOT_RETURNED = frozenset((*_PER_HOP, b"date", b"server", b"set-cookie", b"alt-svc", b"etag"))

Tap = Callable[[bytes], Awaitable[None]]


class Listener(Protocol):
    async def __call__(self, head: Reply) -> Tap | None:
        """Gets a reply's status and headers at once, and may ask for each piece of its body."""


class Upstream:
    def __init__(self, url: str, settings: ProxyPolicy) -> None:
        self._base = _checked(url)
        self._settings = settings
        self._via = _forward_proxy(self._base)
        self._session: aiohttp.ClientSession | None = None

    def url(self, path: str) -> str:
        """Where the base ends as the path begins, as with `/v1`, that part is not repeated."""
        base, own = str(self._base).rstrip("/"), self._base.path.rstrip("/")
        shared = (path[:at] for at in range(len(path) - 1, 0, -1) if path[at] == "/")
        start = next((start for start in shared if own.endswith(start)), "")
        return base + quote(path.removeprefix(start), safe="/:@")

    async def send(
        self, method: str, url: str, headers: Headers, body: bytes, listener: Listener | None = None
    ) -> Reply:
        # The library's errors hold the URL, whose query may hold a key, so none is chained.
        try:
            async with self._connected().request(
                method,
                URL(url, encoded=True),
                headers=[(k.decode("latin-1"), v.decode("utf-8", "replace")) for k, v in headers],
                data=body or None,
                allow_redirects=False,
                proxy=self._via,
            ) as response:
                return await self._read(response, listener)
        except TimeoutError:
            raise ProxyError(
                504, "upstream_timeout", "the upstream did not reply in time"
            ) from None
        except aiohttp.ClientError as error:
            why = f"the connection to the upstream failed ({type(error).__name__})"
            raise ProxyError(502, "upstream_unreachable", why) from None

    async def aclose(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def _read(self, response: aiohttp.ClientResponse, listener: Listener | None) -> Reply:
        if 300 <= response.status < 400 and "location" in response.headers:
            # An SDK would follow it, to an answer that nothing checks.
            why = "the upstream sent a redirect; give --upstream the address that it leads to"
            raise ProxyError(502, "upstream_redirect", why)
        returned = [(name.lower(), value) for name, value in response.raw_headers]
        head = Reply(response.status, _end_to_end(returned, _NOT_RETURNED), b"")
        tap = await listener(head) if listener else None
        body = bytearray()
        async for piece in response.content.iter_any():
            body += piece
            if len(body) > self._settings.max_body_mb * MEGABYTE:
                raise unreadable_reply("it is larger than proxy.max_body_mb")
            if tap:
                await tap(piece)
        return head._replace(body=bytes(body))

    def _connected(self) -> aiohttp.ClientSession:
        """A session belongs to the running loop, so it is made on first use."""
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0),
                cookie_jar=aiohttp.DummyCookieJar(),  # or one client's would go with another's
                skip_auto_headers=("content-type", "user-agent"),
                timeout=aiohttp.ClientTimeout(
                    sock_connect=_CONNECT_TIMEOUT, sock_read=self._settings.timeout
                ),
            )
        return self._session


@dataclass(frozen=True, slots=True, repr=False)
class Channel:
    """The way to the upstream for one request. It holds that client's credentials."""

    upstream: Upstream
    path: str
    query: str
    headers: Headers

    async def send(self, method: str, body: bytes, listener: Listener | None = None) -> Reply:
        return await self._send(method, self.path, self.query, self.headers, body, listener)

    async def post_another(self, body: bytes) -> Reply:
        """A request of the proxy's own, which the upstream must not take for a repeat."""
        headers = [pair for pair in self.headers if pair[0] != b"idempotency-key"]
        return await self._send("POST", self.path, self.query, headers, body)

    async def get(self, below: str, query: str = "") -> Reply:
        both = "&".join(filter(None, (self.query, query)))
        return await self._send("GET", self.path + below, both, self.headers, b"")

    async def _send(
        self,
        method: str,
        path: str,
        query: str,
        headers: Headers,
        body: bytes,
        listener: Listener | None = None,
    ) -> Reply:
        url = self.upstream.url(path) + (f"?{query}" if query else "")
        sent = _end_to_end(headers, _NOT_SENT)
        return await self.upstream.send(method, url, sent, body, listener)


def _end_to_end(headers: Headers, dropped: frozenset[bytes]) -> Headers:
    named = b",".join(value for name, value in headers if name == b"connection")
    per_hop = {name.strip() for name in named.lower().split(b",")}
    return [
        (name, value)
        for name, value in headers
        if name not in dropped and name not in per_hop and not name.startswith(OWN_PREFIX)
    ]


def _checked(url: str) -> URL:
    try:
        parts, base = urlsplit(url), URL(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InputError("the upstream must be a URL such as https://api.openai.com/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError("the upstream must hold no password or query; each client sends its own")
    return base


def _forward_proxy(base: URL) -> str | None:
    """That of HTTPS_PROXY and NO_PROXY, as the SDKs would use. Never one for this machine."""
    host = base.host or ""
    try:
        is_local = ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_local = host == "localhost"
    if is_local or urllib.request.proxy_bypass(host):
        return None
    proxies = urllib.request.getproxies()
    via = proxies.get(base.scheme) or proxies.get("all")
    return f"http://{via}" if via and "://" not in via else via
