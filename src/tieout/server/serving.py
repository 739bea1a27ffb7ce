"""Listens on a port, and lets the requests in flight finish before it stops."""

import os
import signal
import socket

import uvicorn
from starlette.types import ASGIApp

from tieout.errors import InputError

_GRACE_SECONDS = 30
_KEEP_ALIVE_SECONDS = 75  # longer than the pools of SDKs and load balancers keep a connection


def listen(host: str, port: int) -> socket.socket:
    """Bound before the server starts, so that a port in use is a plain error."""
    listener = None
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
        family, kind, protocol, _, address = min(found, key=lambda each: each[0])  # IPv4 first
        listener = socket.socket(family, kind, protocol)
        if os.name == "posix":  # on Windows it would let two servers share the port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
    except (OSError, UnicodeError) as error:
        if listener:
            listener.close()
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"cannot listen on {host} port {port}: {cause}; choose another --host or --port"
        ) from None
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_of(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,  # an address may hold a customer's data, or a key
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    return uvicorn.Server(config)


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Returns after Ctrl+C or SIGTERM."""
    server = server_of(app)
    # Once it has stopped, uvicorn raises the signal again for the handler that it found.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, server.handle_exit)
    server.run([listener])
