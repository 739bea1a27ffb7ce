"""Puts the routes together, behind the gate."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from tieout._version import __version__
from tieout.checks.case import Check
from tieout.errors import LedgerError
from tieout.ledger import Ledger
from tieout.ledger.chain import DamagedError
from tieout.ledger.ledger import NoSuchRunError
from tieout.policy import Policy
from tieout.server import api, lists, overview, runs, sign_in
from tieout.server.access import TOKEN_HEADER, Access
from tieout.server.gate import Gate
from tieout.server.refusals import Refusal
from tieout.server.service import Service

log = logging.getLogger("tieout.server")


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        described = super().openapi()
        scheme = {"type": "apiKey", "in": "header", "name": TOKEN_HEADER}
        described["components"]["securitySchemes"] = {"token": scheme}
        described["security"] = [{"token": []}, {}]
        return described


def create_app(
    policy: Policy,
    ledger: Ledger | None = None,
    extra_checks: Sequence[Check] = (),
    upstream: str | None = None,
    access: Access | None = None,
) -> FastAPI:
    """The ledger stays its caller's to close."""
    access = access or Access()
    proxy = None
    if upstream is not None:
        from tieout.server.proxy import Proxy

        proxy = Proxy(upstream, policy, ledger=ledger, extra_checks=extra_checks)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        if proxy:
            await proxy.aclose()

    app = _App(
        title="tieout",
        summary="Ties an agent's answer to the tool results behind it.",
        version=__version__,
        docs_url=None,  # both of these load scripts from a CDN
        redoc_url=None,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = Service(policy, ledger, extra_checks, access)
    for part in (api, overview, lists, runs, sign_in):
        app.include_router(part.router)
    if proxy:  # last, since it takes every other path under /v1
        app.include_router(proxy.router, include_in_schema=False)
    for kind in (Refusal, LedgerError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Gate, access=access)
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    response = _refusal_for(error).response(request.scope["path"])
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _refusal_for(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case NoSuchRunError():
            return Refusal(404, "no_such_run", "the ledger holds no such run")
        case DamagedError():
            log.error("%s", error)
            remedy = "nothing is shown from it; run `tieout ledger verify`"
            return Refusal(500, "ledger_damaged", f"{error}, so {remedy}")
        case LedgerError():
            log.error("%s", error)
            return Refusal(503, "ledger_unavailable", str(error))
        case RequestValidationError():
            first = error.errors()[0]
            return Refusal(422, "invalid_request", f"{first['loc'][-1]}: {first['msg']}")
        case HTTPException(status_code=404):
            return Refusal(404, "not_found", "there is nothing at this address")
        case HTTPException():
            return Refusal(error.status_code, "invalid_request", error.detail)
    return Refusal(500, "internal", "a bug in tieout; the server's log has the cause")
