"""Shadow mode: the traffic goes through untouched, and no stream is held for its check."""

import logging

from tieout.errors import TieoutError
from tieout.server.proxy.client import Client
from tieout.server.proxy.exchange import DECISION, Exchange
from tieout.server.proxy.upstream import Tap
from tieout.server.proxy.wire import Reply

GRACE = 0.5  # seconds: a client leaves at a stream's last event, just before the stream ends

log = logging.getLogger("tieout.proxy")


async def observe(exchange: Exchange, client: Client) -> None:
    async def relay(head: Reply) -> Tap | None:
        if not head.is_stream:
            return None
        return lambda piece: client.write(head._replace(body=piece))

    reply = await exchange.channel.send("POST", exchange.body, relay)
    client.outlive()
    if client.is_streaming:
        await client.reply(reply._replace(body=b""))
    try:
        if reply.status == 200:
            await exchange.begin()
            reply = await exchange.conclude(reply)
    except Exception as error:
        is_expected = isinstance(error, TieoutError)
        log.warning("an answer went out unchecked: %s", error, exc_info=not is_expected)
        reply = reply._replace(headers=[*reply.headers, (DECISION, b"unchecked")])
    if not client.is_streaming:
        await client.reply(reply)
