"""Who may use the server: the names that it answers to, the origins that it trusts, its token."""

import hmac
import ipaddress
import re
import socket
import time
from dataclasses import dataclass, field

from tieout.errors import InputError

TOKEN_VARIABLE = "TIEOUT_TOKEN"
TOKEN_HEADER = "X-Tieout-Token"
SESSION_COOKIE = "tieout_session"
SESSION_SECONDS = 12 * 60 * 60

_AUTHORITY = re.compile(
    r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?", re.ASCII
)


@dataclass(frozen=True, slots=True)
class Access:
    """Without a token, the server is for this machine alone."""

    token: str | None = field(default=None, repr=False)
    names: frozenset[str] = frozenset()  # that the user has declared, in lower case

    @classmethod
    def for_address(cls, host: str, token: str | None, names: list[str]) -> "Access":
        """Raises `InputError` for a server that others could reach without a token."""
        token = (token or "").strip() or None
        if token and not re.fullmatch(r"[!-~]+", token):
            raise InputError("the access token must be printable ASCII, without spaces")
        if unreadable := [name for name in names if not host_name(name)]:
            raise InputError(f"--allow-host {unreadable[0]}: give a name, such as audit.example")
        open_to = [name for name in (host, *map(host_name, names)) if not is_loopback(name)]
        if open_to and not token:
            raise InputError(
                f"other machines can reach {open_to[0]!r}, so it needs an access token; "
                f"set {TOKEN_VARIABLE} to a long random secret"
            )
        return cls(token, frozenset(filter(None, map(host_name, (host, *names)))))

    def answers_to(self, host_header: str) -> bool:
        """A name that someone else controls could be pointed at this machine. An address cannot."""
        name = host_name(host_header)
        if is_loopback(name) or name in self.names:
            return True
        return bool(self.token) and (is_address(name) or name == socket.gethostname().lower())

    def trusts(self, origin: str, host_header: str) -> bool:
        """A reverse proxy may rewrite Host, so a declared name is trusted as well."""
        scheme, _, authority = origin.lower().partition("://")
        name = host_name(authority)
        is_declared = name in self.names and not is_loopback(name) and not is_address(name)
        return scheme in ("http", "https") and (authority == host_header.lower() or is_declared)

    def is_token(self, given: str) -> bool:
        return self.token is not None and _same(given.strip(), self.token)

    def new_session(self) -> str:
        """A cookie that expires, and does not give the token away."""
        return self._session(str(int(time.time()) + SESSION_SECONDS))

    def is_session(self, cookie: str) -> bool:
        expiry = cookie.partition(".")[0]
        return _same(cookie, self._session(expiry)) and int(expiry) > time.time()

    def _session(self, expiry: str) -> str:
        assert self.token
        signature = hmac.new(self.token.encode(), f"session {expiry}".encode(), "sha256")
        return f"{expiry}.{signature.hexdigest()}"


def host_name(authority: str) -> str:
    """The name in `name:port`, or nothing if it is malformed."""
    found = _AUTHORITY.fullmatch(authority.lower())
    return (found["address"] or found["name"]) if found else ""


def is_address(name: str) -> bool:
    return _address(name) is not None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.lower() == "localhost"


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode("utf-8", "replace"), secret.encode("utf-8", "replace"))
