"""Checks every entry against the chain, and the lookup tables against the entries."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import sqlalchemy as sa
from pydantic import BaseModel, Field

from tieout.ledger import lookup
from tieout.ledger.chain import Entry, decode, fault_in, origin_of
from tieout.ledger.checkpoints import Checkpoint
from tieout.ledger.lookup import BLOCK
from tieout.ledger.schema import counts, entries, head, stored_format

_EMPTIED = "was emptied, and no erasure is recorded"


class Verification(BaseModel):
    """Whether a ledger or a receipt is as it was written."""

    ok: bool
    ledger_id: str = ""
    entries: int = Field(0, description="How many were found whole.")
    erased: int = Field(0, description="How many runs were erased, each with its record.")
    head: str = Field("", description="The hash of the last whole entry.")
    vouched_to: int = Field(0, description="The last entry that a checkpoint vouches for.")
    entry: int | None = Field(None, description="The first entry that is at fault.")
    problem: str | None = None


class FaultError(Exception):
    def __init__(self, entry: int | None, problem: str) -> None:
        super().__init__(problem if entry is None else f"entry {entry} {problem}")
        self.entry = entry


def verify(connection: sa.Connection, checkpoints: Sequence[Checkpoint]) -> Verification:
    stored_format(connection)  # a table may have gone since the ledger was opened
    ledger_id, last, last_hash = connection.execute(
        sa.select(head.c.ledger_id, head.c.seq, head.c.hash)
    ).one()
    walk = Walk(origin_of(str(ledger_id)))
    try:
        if any(checkpoint.ledger_id != ledger_id for checkpoint in checkpoints):
            raise FaultError(None, "a checkpoint is of another ledger, or this one was replaced")
        _follow_chain(connection, walk, checkpoints)
        if not isinstance(last, int):
            raise FaultError(None, "the ledger's head was edited")
        if last > walk.seq:
            raise FaultError(walk.seq + 1, f"was removed: the ledger had {last} entries")
        if (last, last_hash) != (walk.seq, walk.hash):
            raise FaultError(min(last + 1, walk.seq) or None, "does not match the ledger's head")
        for checkpoint in checkpoints:
            if checkpoint.seq > walk.seq:
                raise FaultError(walk.seq + 1, f"was removed: a checkpoint saw {checkpoint.seq}")
        walk.expect_erasures_recorded()
        _compare_postings(connection, walk)
        _compare_counts(connection, last // BLOCK)
    except FaultError as fault:
        return walk.result(str(ledger_id), _earliest(connection, walk, fault))
    result = walk.result(ledger_id)
    result.vouched_to = max((checkpoint.seq for checkpoint in checkpoints), default=0)
    return result


class Walk:
    """Takes entries in order, and raises `FaultError` at the first that is not as written."""

    def __init__(self, previous: str, seq: int = 0) -> None:
        self.seq, self.hash = seq, previous
        self.notes: dict[str, list[Entry]] = defaultdict(list)
        self._taken = self._erased = 0
        self.emptied: dict[int, str] = {}  # that no erasure has accounted for yet

    def take(self, entry: Entry) -> None:
        if fault := fault_in(entry, self.hash):
            raise FaultError(entry.seq, fault)
        if entry.summary is None or entry.content is None:
            is_all_gone = entry.summary is None and entry.content is None
            self.emptied[entry.seq] = entry.run_id if is_all_gone else ""
        header = decode(entry.header)
        for seq in header.get("erases", ()):
            if self.emptied.pop(seq, None) != entry.run_id:
                raise FaultError(seq, "was edited: it was erased, and holds content again")
        if header["kind"] != "run":
            self.notes[entry.run_id].append(entry._replace(content=None))
        self._erased += header["kind"] == "erasure"
        self._taken += 1
        self.seq, self.hash = entry.seq, entry.hash

    def expect_erasures_recorded(self) -> None:
        if self.emptied:
            raise FaultError(min(self.emptied), _EMPTIED)

    def result(self, ledger_id: str, fault: FaultError | None = None) -> Verification:
        return Verification(
            ok=fault is None,
            ledger_id=ledger_id,
            entries=self._taken,
            erased=self._erased,
            head=self.hash,
            entry=fault.entry if fault else None,
            problem=str(fault) if fault else None,
        )


def _follow_chain(connection: sa.Connection, walk: Walk, checkpoints: Sequence[Checkpoint]) -> None:
    signed: dict[int, set[str]] = defaultdict(set)
    for checkpoint in checkpoints:
        signed[checkpoint.seq].add(checkpoint.hash)
    vouched_to = 0
    ordered = entries.select().order_by(entries.c.seq).execution_options(yield_per=BLOCK)
    with connection.execute(ordered) as rows:
        for entry in map(Entry._make, rows):
            if entry.seq <= walk.seq:
                raise FaultError(entry.seq, "is out of order: the chain has no such place")
            if entry.seq > walk.seq + 1:
                raise FaultError(walk.seq + 1, "was removed, or moved out of order")
            walk.take(entry)
            if signed.get(entry.seq, {entry.hash}) != {entry.hash}:
                since = f"at or after entry {vouched_to + 1}"
                raise FaultError(entry.seq, f"is not what a checkpoint saw: rewritten {since}")
            vouched_to = entry.seq if entry.seq in signed else vouched_to


def _earliest(connection: sa.Connection, walk: Walk, fault: FaultError) -> FaultError:
    """The record of an erasure may lie beyond the break. Without one, that fault came first."""
    for seq, run_id in sorted(walk.emptied.items()):
        headers = connection.scalars(sa.select(entries.c.header).where(entries.c.run_id == run_id))
        if seq < (fault.entry or 0) and not any('"erases"' in str(header) for header in headers):
            return FaultError(seq, _EMPTIED)
    return fault


def _compare_postings(connection: sa.Connection, walk: Walk) -> None:
    stored = lookup.stored_postings(connection)
    for block, held in _sealed_blocks(connection, walk.seq // BLOCK):
        runs = [history[0] for history in lookup.histories_in(held)]
        expected = lookup.postings_of([run, *walk.notes.get(run.run_id, ())] for run in runs)
        found_in, found = next(stored, (block, {})) if expected else (block, {})
        if (found_in, found) != (block, expected):
            found = found if found_in == block else {}
            places = [
                place
                for key in found.keys() | expected.keys()
                for place in set(_as_bytes(found.get(key))) ^ set(expected.get(key, b""))
            ]
            seq = max(1, block * BLOCK + min(places, default=0))
            raise FaultError(seq, "is not found as it should be: the search table was edited")
    if next(stored, None):
        raise FaultError(None, "the search table was edited: it has rows that no entry gives")


def _compare_counts(connection: sa.Connection, sealed: int) -> None:
    expected: Counter[tuple[str, str]] = Counter()
    for _, held in _sealed_blocks(connection, sealed):
        expected.update(lookup.counts_of(held))
    found = {(day, name): count for day, name, count in connection.execute(counts.select())}
    for key in sorted(found.keys() | expected.keys(), key=str):
        if found.get(key, 0) != expected[key]:
            difference = f"is {found.get(key, 0)}, and the entries give {expected[key]}"
            raise FaultError(None, f"the chart table was edited: {key[1]} on {key[0]} {difference}")


def _sealed_blocks(connection: sa.Connection, sealed: int) -> Iterator[tuple[int, list[Entry]]]:
    return ((block, lookup.read_block(connection, block)) for block in range(sealed))


def _as_bytes(places: object) -> bytes:
    return places if isinstance(places, bytes) else b""
