"""What each path is: a request to a model, a request that writes no answer, or neither."""

import re
from typing import NamedTuple

from tieout.server.proxy.dialects import Chat, Dialect, Messages, Responses
from tieout.server.proxy.errors import ProxyError
from tieout.server.proxy.wire import Headers, header

PREFIXES = ("/v1", "/openai")

_NAME = r"/(?!\.+(?:/|$))[\w.:@-]+"  # no `..`, which would lead to any other route
_PATH = re.compile(rf"(/v1|/openai(?:/v1|/deployments{_NAME})?)((?:{_NAME})+)/?", re.ASCII)
_GUARDED: dict[str, type[Dialect]] = {
    "/chat/completions": Chat,
    "/responses": Responses,
    "/messages": Messages,
}
_WRITES_NO_ANSWER = re.compile(
    r"/(?:models|files|uploads|vector_stores)(?:/.+)?"
    r"|/embeddings|/moderations|/audio/(?:transcriptions|speech)"
    r"|/messages/count_tokens|/responses/input_tokens"
)


class Target(NamedTuple):
    path: str  # below the upstream's base URL
    dialect: type[Dialect] | None  # None where the request passes through as it is


def speaker(path: str, headers: Headers) -> type[Dialect]:
    """The dialect whose errors this client understands."""
    is_anthropic = path.startswith("/v1/messages") or header(headers, b"anthropic-version")
    return Messages if is_anthropic else Chat


def find_target(method: str, path: str, headers: Headers) -> Target:
    if found := _PATH.fullmatch(path):
        prefix, route = found.groups()
        dialect = _GUARDED.get(route) if method == "POST" else None
        if dialect or _WRITES_NO_ANSWER.fullmatch(route):
            # OpenAI's base URL holds its `/v1`. Anthropic's and Azure's stop at the host.
            is_in_base = prefix == "/v1" and (dialect or speaker(path, headers)) is not Messages
            return Target(route if is_in_base else prefix + route, dialect)
    why = (
        "this route is not forwarded, since what it gives could not be checked; "
        "the guarded ones are POST /v1/chat/completions, /v1/responses and /v1/messages"
    )
    raise ProxyError(404, "unguarded_route", why)
