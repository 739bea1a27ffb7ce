"""Turns away what `Access` does not admit. Plain ASGI, so streams and disconnects pass through."""

from urllib.parse import urlencode

from starlette.datastructures import Headers
from starlette.requests import cookie_parser
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tieout.server.access import SESSION_COOKIE, TOKEN_HEADER, Access, is_address, is_loopback
from tieout.server.refusals import Refusal, is_for_program
from tieout.views.environment import content_security_policy

HEALTH, SIGN_IN = "/healthz", "/sign-in"
_READING = ("GET", "HEAD")


class Gate:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        protections = {
            "content-security-policy": f"{content_security_policy()}; frame-ancestors 'none'",
            "x-content-type-options": "nosniff",
            "referrer-policy": "same-origin",  # under no-referrer, our own forms have no Origin
            "cache-control": "no-store",
        }
        self._protections = Headers(protections).raw

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                given = list(message.get("headers", ()))
                names = {name.lower() for name, _ in given}
                message["headers"] = given + [h for h in self._protections if h[0] not in names]
            await send(message)

        if refusal := self._turned_away(scope):
            return await refusal(scope, receive, send_protected)
        if self._access.token:
            scope["headers"] = [h for h in scope["headers"] if not self._is_credential(*h)]
        return await self._app(scope, receive, send_protected)

    def _turned_away(self, scope: Scope) -> Response | None:
        headers, path = Headers(scope=scope), scope["path"]
        if not self._access.answers_to(host := headers.get("host", "")):
            remedy = "start tieout serve with --allow-host NAME"
            problem = f"this server does not answer to the host {host[:100]!r}; {remedy}"
            return Refusal(400, "unknown_host", problem).response(path)
        if self._is_from_other_site(scope, headers):
            return Refusal(403, "other_origin", "another site made this request").response(path)
        if self._access.token is None:
            peer = (scope.get("client") or ("",))[0]
            if is_address(peer) and not is_loopback(peer):
                problem = "without an access token, this server is for its own machine only"
                return Refusal(403, "not_local", problem).response(path)
        elif path not in (HEALTH, SIGN_IN) and not self._is_admitted(headers):
            return _challenge(scope, headers)
        return None

    def _is_from_other_site(self, scope: Scope, headers: Headers) -> bool:
        """A link from elsewhere may open a page. Nothing else may come from another origin."""
        if (origin := headers.get("origin")) is not None:
            return not self._access.trusts(origin, headers["host"])
        if headers.get("sec-fetch-site", "none") in ("none", "same-origin"):
            return False
        return scope["method"] not in _READING or headers.get("sec-fetch-dest") != "document"

    def _is_admitted(self, headers: Headers) -> bool:
        session = cookie_parser(headers.get("cookie", "")).get(SESSION_COOKIE, "")
        return (
            self._access.is_token(headers.get(TOKEN_HEADER, ""))
            or self._access.is_token(_bearer(headers.get("authorization", "")))
            or self._access.is_session(session)
        )

    def _is_credential(self, name: bytes, value: bytes) -> bool:
        """Ours must not reach an upstream, even if a client has put the token in place of a key."""
        text = value.decode("latin-1")
        if name == b"cookie":
            return SESSION_COOKIE in text
        return name == TOKEN_HEADER.lower().encode() or self._access.is_token(_bearer(text) or text)


def _bearer(authorization: str) -> str:
    scheme, _, token = authorization.partition(" ")
    return token if scheme.lower() == "bearer" else ""


def _challenge(scope: Scope, headers: Headers) -> Response:
    path, query = scope["path"], scope["query_string"].decode("latin-1")
    is_browser = "text/html" in headers.get("accept", "") and not is_for_program(path)
    if is_browser and scope["method"] in _READING:
        wanted = urlencode({"next": f"{path}?{query}" if query else path})
        return RedirectResponse(f"{SIGN_IN}?{wanted}", 303)
    problem = f"sign in, or send the access token in the {TOKEN_HEADER} header"
    response = Refusal(401, "unauthorized", problem).response(path)
    response.headers["www-authenticate"] = "Bearer"
    return response
