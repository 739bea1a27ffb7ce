"""Adds an entry to the chain, in as few statements as each database allows."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from tieout.ledger.chain import DamagedError, Draft, Entry
from tieout.ledger.database import driver_of
from tieout.ledger.lookup import BLOCK, keys_after, repost, seal
from tieout.ledger.schema import entries, head

_EDITED = f"the table {head.name} was edited; run `tieout ledger verify`"
_LOCK_HEAD = sa.select(head.c.seq, head.c.hash).with_for_update()
_NEW = {column.name: sa.bindparam(f"new_{column.name}", type_=column.type) for column in entries.c}
_MOVE_HEAD = (
    head.update()
    .where(head.c.seq == sa.bindparam("last_seq"), head.c.hash == sa.bindparam("last_hash"))
    .values(seq=_NEW["seq"], hash=_NEW["hash"])
)
_MOVE_AND_INSERT = (
    entries.insert()
    .from_select(
        list(_NEW), sa.select(*_NEW.values()).select_from(_MOVE_HEAD.returning(head.c.seq).cte())
    )
    .returning(entries.c.seq)
)
# To run a statement takes SQLite less time than SQLAlchemy needs to hand it over.
_SQLITE_MOVE, _SQLITE_INSERT = (
    str(statement.compile(dialect=sqlite.dialect(paramstyle="named")))
    for statement in (_MOVE_HEAD, entries.insert().values(_NEW))
)
_PARAMETERS = (*(parameter.key for parameter in _NEW.values()), "last_seq", "last_hash")


class Head(NamedTuple):
    seq: int
    hash: str


def lock_head(connection: sa.Connection) -> Head:
    last = Head(*connection.execute(_LOCK_HEAD).one())
    if not isinstance(last.seq, int) or not isinstance(last.hash, str):
        raise DamagedError(_EDITED)
    return last


def append(connection: sa.Connection, last: Head | None, draft: Draft) -> Entry:
    """`last` may be a guess at the head. A right one saves reading it."""
    entry = last and _add(connection, last, draft)
    entry = entry or _add(connection, lock_head(connection), draft)
    if entry is None:
        raise DamagedError(_EDITED)
    if entry.seq % BLOCK == 0:
        seal(connection, entry.seq // BLOCK - 1)
    return entry


def append_note(
    connection: sa.Connection, last: Head, history: Sequence[Entry], draft: Draft
) -> None:
    """An entry about the run that has this history. The caller has locked the head."""
    entry = append(connection, last, draft)
    erased = draft.header.get("erases", ())
    if erased:
        blank = entries.update().values(summary=None, content=None)
        connection.execute(blank.where(entries.c.seq.in_(erased)))
    if history[0].seq // BLOCK < entry.seq // BLOCK:
        kept = [earlier for earlier in history if earlier.seq not in erased]
        repost(connection, history[0].seq, keys_after(history), keys_after([*kept, entry]))


def _add(connection: sa.Connection, last: Head, draft: Draft) -> Entry | None:
    """Writes nothing unless the head is still `last`. Moving the head locks it."""
    entry = draft.after(*last)
    values = dict(zip(_PARAMETERS, (*entry, *last), strict=True))
    if connection.dialect.name != "sqlite":
        return entry if connection.scalar(_MOVE_AND_INSERT, values) else None
    driver = driver_of(connection)
    if not driver.execute(_SQLITE_MOVE, values).rowcount:
        return None
    driver.execute(_SQLITE_INSERT, values)
    return entry
