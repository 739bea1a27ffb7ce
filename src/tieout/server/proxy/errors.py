"""What the proxy itself turns down, or cannot do. Each API gives it its own shape."""

from tieout.errors import TieoutError
from tieout.server.proxy.wire import Reply


class ProxyError(TieoutError):
    """The message goes to the client and into logs, so it never holds a header or a URL."""

    def __init__(self, status: int, code: str, message: str, param: str | None = None) -> None:
        super().__init__(f"tieout: {message}")
        self.status, self.code, self.param = status, code, param


class PassedOn(TieoutError):
    """The upstream turned down a request made on behalf of the client, who gets that reply."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(f"the upstream gave the status {reply.status}")
        self.reply = reply


def unsupported(param: str, why: str) -> ProxyError:
    return ProxyError(400, "unsupported_parameter", f"`{param}` cannot be guarded: {why}", param)


def unreadable_reply(why: str) -> ProxyError:
    return ProxyError(502, "unreadable_reply", f"the upstream's reply cannot be checked: {why}")
