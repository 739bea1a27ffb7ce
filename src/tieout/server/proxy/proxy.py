"""The proxy as routes of a web application."""

import logging
from collections.abc import Iterable
from contextlib import suppress

from fastapi import APIRouter
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from tieout.checks.case import Check
from tieout.guard import Guard
from tieout.ledger import Ledger, LedgerError
from tieout.policy import Policy
from tieout.server.proxy.client import Client
from tieout.server.proxy.dialects import Dialect
from tieout.server.proxy.errors import PassedOn, ProxyError
from tieout.server.proxy.exchange import Exchange
from tieout.server.proxy.history import History
from tieout.server.proxy.routes import PREFIXES, find_target, speaker
from tieout.server.proxy.shadow import GRACE, observe
from tieout.server.proxy.upstream import Channel, Upstream
from tieout.server.proxy.wire import Reply, event_of, to_json, write_events

log = logging.getLogger("tieout.proxy")


class Proxy:
    """Include `router` in an application, and await `aclose()` when it shuts down.

    `upstream` is what the SDK's `base_url` would be without the proxy.
    """

    def __init__(
        self,
        upstream: str,
        policy: Policy,
        *,
        ledger: Ledger | None = None,
        extra_checks: Iterable[Check] = (),
    ) -> None:
        self._upstream = Upstream(upstream, policy.proxy)
        self._guard = Guard(policy, ledger=ledger, extra_checks=extra_checks)
        self._history = History(policy.proxy, ledger)
        self.router = APIRouter()
        for prefix in PREFIXES:
            self.router.add_route(
                prefix + "/{path:path}",
                self,  # type: ignore[arg-type]  # an ASGI application is an endpoint too
                methods=["GET", "POST", "DELETE"],
                include_in_schema=False,
            )

    async def aclose(self) -> None:
        await self._upstream.aclose()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        client = Client(scope, receive, send, self._guard.policy.proxy)
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        dialect = speaker(path, client.headers)
        try:
            target = find_target(scope["method"], path, client.headers)
            query = scope["query_string"].decode("latin-1")
            channel = Channel(self._upstream, target.path, query, client.headers)
            dialect = target.dialect or dialect
            with suppress(ClientDisconnect):
                body = await client.read()
                if target.dialect is None:
                    await client.attend(_forward(scope["method"], body, channel, client))
                    return
                exchange = Exchange(self._guard, dialect, body, channel, self._history)
                if self._guard.policy.guard.shadow:
                    dialect.steer(client.headers, body)
                    await client.attend(observe(exchange, client), GRACE)
                else:
                    await client.attend(_guarded(exchange, client))
        except PassedOn as refusal:
            await client.reply(refusal.reply)
        except ProxyError as error:
            await _fail(error, dialect, client)
        except LedgerError as error:
            log.error("the ledger could not be read: %s", error)
            why = "the earlier turns are in the ledger, which cannot be read now"
            await _fail(ProxyError(503, "ledger_unavailable", why), dialect, client)
        except Exception:
            log.exception("a request failed")
            why = "the request could not be guarded; the proxy's log has the cause"
            await _fail(ProxyError(500, "internal_error", why), dialect, client)


async def _forward(method: str, body: bytes, channel: Channel, client: Client) -> None:
    await client.reply(await channel.send(method, body))


async def _guarded(exchange: Exchange, client: Client) -> None:
    async def hold(head: Reply) -> None:
        if head.status == 200 and head.is_stream and exchange.dialect.is_streamed:
            client.keep_alive(head)

    reply = await exchange.begin() or await exchange.conclude(await exchange.ask(hold))
    await client.reply(reply)


async def _fail(error: ProxyError, dialect: type[Dialect], client: Client) -> None:
    if error.status >= 500:
        log.warning("%s", error)
    body = dialect.error(error)
    written = write_events([event_of(body)]) if client.is_streaming else to_json(body)
    await client.reply(Reply(error.status, [(b"content-type", b"application/json")], written))
