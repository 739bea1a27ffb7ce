"""An entry, and the hashes that bind it to those before it.

    hash = sha256(hash of the entry before + sha256(header)), each in hexadecimal

The header holds the hashes of the summary and the content, and no words of anyone's. So those two
can be erased while the chain still holds, and a proof can step over an entry without showing it.
"""

import hashlib
import json
import secrets
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from typing import Any, Literal, NamedTuple

from tieout.errors import LedgerError

Json = dict[str, Any]
Kind = Literal["run", "review", "complaint", "report", "erasure"]

_DECIMAL = "$decimal"


class DamagedError(LedgerError):
    """What is stored is not what was written."""


class Entry(NamedTuple):
    """A row of the ledger. The hashes cover these very strings, which are JSON."""

    seq: int
    run_id: str
    hash: str
    header: str
    summary: str | None  # what lists and searches need
    content: str | None = None


class Draft(NamedTuple):
    """An entry that has no place in the chain yet."""

    run_id: str
    header: Json
    summary: str
    content: str

    def after(self, seq: int, previous: str) -> Entry:
        header = encode({"seq": seq + 1, "at": datetime.now(UTC).isoformat(), **self.header})
        hashed = link(previous, digest(header))
        return Entry(seq + 1, self.run_id, hashed, header, self.summary, self.content)


def draft(kind: Kind, run_id: str, header: Json, summary: Json, content: Json) -> Draft:
    # With a salt, nobody can confirm a guess at erased words against their hash.
    salt = secrets.token_hex(16)
    parts = [encode({"salt": salt, **part}) for part in (summary, content)]
    hashes = {"summary": digest(parts[0]), "content": digest(parts[1])}
    return Draft(run_id, {"kind": kind, "run_id": run_id, **header, **hashes}, *parts)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def link(previous: str, header_digest: str) -> str:
    return digest(previous + header_digest)


def origin_of(ledger_id: str) -> str:
    """What the first entry follows."""
    return digest(f"tieout ledger {ledger_id}")


def fault_in(entry: Entry, previous: str) -> str | None:
    """How an entry differs from what was written after `previous`. Erased parts are no fault."""
    if not all(isinstance(part, str | None) for part in entry[1:]):
        return "was edited: a column no longer holds text"
    try:
        header = json.loads(entry.header)
        if header["seq"] != entry.seq:
            return f"is out of order: it was written as entry {header['seq']}"
        if link(previous, digest(entry.header)) != entry.hash:
            return "was edited: its header or hash does not follow from the entry before"
        if header["run_id"] != entry.run_id:
            return "was edited: it was written for another run"
        for name, part in (("summary", entry.summary), ("content", entry.content)):
            if part is not None and digest(part) != header[name]:
                return f"was edited: its {name} does not match its hash"
    except (ValueError, LookupError, TypeError, RecursionError):
        return "was edited: its header cannot be read"
    return None


def _tagged(value: Any) -> Any:
    """A decimal keeps its digits and its type, so that a replay reads what the check read."""
    if isinstance(value, Decimal):
        return {_DECIMAL: str(value)}
    return value.isoformat() if isinstance(value, datetime) else str(value)


def _untagged(fields: Json) -> Any:
    if len(fields) == 1 and isinstance(fields.get(_DECIMAL), str):
        with suppress(InvalidOperation):
            return Decimal(fields[_DECIMAL])
    return fields


encode = json.JSONEncoder(separators=(",", ":"), default=_tagged).encode


def decode(text: str | None) -> Json:
    """An erased part is empty."""
    if text is None:
        return {}
    try:
        fields = json.loads(text, object_hook=_untagged if _DECIMAL in text else None)
    except (ValueError, TypeError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise DamagedError("an entry cannot be read; run `tieout ledger verify`")
    return fields
