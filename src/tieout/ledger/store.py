"""Reads entries back, whole or not at all."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import sqlalchemy as sa

from tieout.ledger.chain import DamagedError, Entry, decode, fault_in, origin_of
from tieout.ledger.lookup import BLOCK, LIGHT, histories_in, read_block
from tieout.ledger.schema import entries, head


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
