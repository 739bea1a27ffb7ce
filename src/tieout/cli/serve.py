"""`tieout serve`: the pages, the HTTP API and, with an upstream, the proxy."""

import sys
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli import options
from tieout.errors import LedgerError
from tieout.extras import import_extra
from tieout.server.access import TOKEN_VARIABLE, Access

if TYPE_CHECKING:
    from tieout.ledger import Ledger

_SHORTEST_SAFE_TOKEN = 16


def command(
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs an access token.")
    ] = "127.0.0.1",
    upstream: Annotated[
        str | None, typer.Option(metavar="URL", help="Also be a proxy for this model API.")
    ] = None,
    database: options.LedgerOption = None,
    token: Annotated[
        str | None,
        typer.Option(metavar="SECRET", envvar=TOKEN_VARIABLE, help="The access token to ask for."),
    ] = None,
    names: Annotated[
        list[str] | None,
        typer.Option("--allow-host", metavar="NAME", help="Also answer to this name. Repeatable."),
    ] = None,
    policy_file: options.PolicyOption = None,
    strict: options.StrictOption = False,
    checks: options.ChecksOption = None,
    entailment: options.EntailmentOption = False,
    model: options.ModelOption = None,
) -> None:
    """Serve the pages, the HTTP API and, with --upstream, the proxy."""
    with options.usage_errors(), ExitStack() as opened:
        access = Access.for_address(host, token, names or [])
        for module in ("fastapi", "uvicorn", *(["aiohttp"] if upstream else [])):
            import_extra(module, "server")
        from tieout.server.app import create_app
        from tieout.server.serving import listen, serve, url_of

        policy = options.load_policy(options.find_policy(policy_file), strict)
        extra_checks = options.load_checks(checks) + options.load_readers(entailment, model, policy)
        listener = opened.enter_context(listen(host, port))
        ledger = None
        if database:
            ledger = opened.enter_context(options.open_ledger(database, create=True))
        app = create_app(policy, ledger, extra_checks, upstream, access)
        _announce(url_of(listener), access, _opened(ledger), is_proxy=bool(upstream))
        serve(app, listener)


def _opened(ledger: "Ledger | None") -> str:
    """What the pages will show. A mistyped path makes a new ledger, so an empty one is named."""
    if ledger is None:
        return "empty without --ledger DB"
    ledger.ping()
    with suppress(LedgerError):  # the pages explain a damaged entry
        if not ledger.search(limit=1):
            return f"{ledger.name} holds no run yet"
    return ledger.name


def _announce(url: str, access: Access, shown: str, *, is_proxy: bool) -> None:
    lines = [
        f"pages  {url}  ({shown})",
        f"API    {url}/v1/check, described at /openapi.json",
    ]
    if is_proxy:
        lines.append(f"proxy  {url}/v1")
    if access.token and len(access.token) < _SHORTEST_SAFE_TOKEN:
        lines.append(f"warning: a token of under {_SHORTEST_SAFE_TOKEN} characters can be guessed")
    print(*lines, "Press Ctrl+C to stop.", sep="\n", file=sys.stderr, flush=True)
