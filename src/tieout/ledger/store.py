"""Appends entries, and reads them back whole or not at all."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from tieout.ledger.chain import DamagedError, Draft, Entry, decode, fault_in, origin_of
from tieout.ledger.lookup import BLOCK, LIGHT, histories_in, keys_after, read_block, repost, seal
from tieout.ledger.schema import entries, head

_LOCK_HEAD = sa.select(head.c.seq, head.c.hash).with_for_update()
_MOVE_HEAD = head.update()
_INSERT = entries.insert()


class Head(NamedTuple):
    seq: int
    hash: str


def lock_head(connection: sa.Connection) -> Head:
    return Head(*connection.execute(_LOCK_HEAD).one())


def append(connection: sa.Connection, last: Head, draft: Draft) -> Entry:
    entry = draft.after(*last)
    if entry.seq % BLOCK == 0:
        seal(connection, last.seq // BLOCK)
    connection.execute(_INSERT, entry._asdict())
    connection.execute(_MOVE_HEAD, {"seq": entry.seq, "hash": entry.hash})
    return entry


def append_note(
    connection: sa.Connection, last: Head, history: Sequence[Entry], draft: Draft
) -> None:
    """An entry about the run that has this history."""
    entry = append(connection, last, draft)
    erased = draft.header.get("erases", ())
    if erased:
        blank = entries.update().values(summary=None, content=None)
        connection.execute(blank.where(entries.c.seq.in_(erased)))
    if history[0].seq // BLOCK < entry.seq // BLOCK:
        kept = [earlier for earlier in history if earlier.seq not in erased]
        repost(connection, history[0].seq, keys_after(history), keys_after([*kept, entry]))


def has_run(connection: sa.Connection, run_id: str) -> bool:
    return connection.scalar(sa.select(entries.c.seq).where(entries.c.run_id == run_id)) is not None


def run_ids_at(connection: sa.Connection, seqs: Collection[int]) -> list[str]:
    """Newest first."""
    found = sa.select(entries.c.run_id).where(entries.c.seq.in_(seqs))
    return list(connection.scalars(found.order_by(entries.c.seq.desc())))


def runs_in_block(connection: sa.Connection, block: int, last: int) -> list[str]:
    """Up to entry `last`. Raises `DamagedError` where a run could be hidden by a change."""
    held = {entry.seq: entry for entry in read_block(connection, block) if entry.seq <= last}
    wanted = range(max(block * BLOCK, 1), min((block + 1) * BLOCK, last + 1))
    if missing := next((seq for seq in wanted if seq not in held), None):
        raise DamagedError(f"entry {missing} was removed")
    _expect_unchanged(connection, list(held.values()))
    return [history[0].run_id for history in histories_in(held.values())]


def hash_before(connection: sa.Connection, seqs: Collection[int]) -> dict[int, str]:
    earlier = entries.c.seq.in_([seq - 1 for seq in seqs])
    rows = connection.execute(sa.select(entries.c.seq, entries.c.hash).where(earlier))
    hashes = {seq + 1: hashed for seq, hashed in rows}
    if 1 in seqs:
        hashes[1] = origin_of(connection.execute(sa.select(head.c.ledger_id)).scalar_one())
    return hashes


def read_histories(
    connection: sa.Connection, run_ids: Sequence[str], *, in_full: bool = True
) -> list[list[Entry]]:
    """The entries of each run that exists. Raises `DamagedError` if one was changed."""
    query = (entries.select() if in_full else LIGHT).where(entries.c.run_id.in_(run_ids))
    found = [Entry(*row) for row in connection.execute(query.order_by(entries.c.seq))]
    _expect_unchanged(connection, found)
    histories: dict[str, list[Entry]] = defaultdict(list)
    for entry in found:
        histories[entry.run_id].append(entry)
    for history in histories.values():
        _expect_whole(history, in_full)
    return [histories[run_id] for run_id in run_ids if run_id in histories]


def _expect_unchanged(connection: sa.Connection, found: list[Entry]) -> None:
    previous = hash_before(connection, {entry.seq for entry in found})
    for entry in found:
        if entry.seq not in previous:
            raise DamagedError(f"entry {entry.seq - 1} was removed")
        if fault := fault_in(entry, str(previous[entry.seq])):
            raise DamagedError(f"entry {entry.seq} {fault}")


def _expect_whole(history: list[Entry], in_full: bool) -> None:
    headers = [decode(entry.header) for entry in history]
    if headers[0]["kind"] != "run":
        raise DamagedError(f"the run that entry {history[0].seq} is about was removed")
    erased = {seq for header in headers for seq in header.get("erases", ())}
    for entry in history:
        if entry.seq not in erased and (entry.summary is None or (in_full and not entry.content)):
            raise DamagedError(f"entry {entry.seq} was emptied, and no erasure is recorded")
