"""The tables that keep searches and charts quick, however long the ledger is.

Entries go in blocks of 256. An append that begins a block adds the one before it to the tables, and
readers work out the open block from its entries. So an append is one insert, and a reader never
writes.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from tieout.ledger.chain import DamagedError, Entry, decode
from tieout.ledger.schema import counts, entries, head, postings

BLOCK = 256  # so that a run's place in its block is one byte
_BLOCKS_AT_ONCE = 64

Postings = dict[str, bytes]
LIGHT = sa.select(*(column for column in entries.c if column is not entries.c.content))


def keys_after(history: Iterable[Entry]) -> set[str]:
    """What a run is found by, after its own entry and those about it."""
    keys: set[str] = set()
    for entry in history:
        summary = decode(entry.summary)
        keys.difference_update(summary.get("drops", "").split())
        keys.update(summary.get("keys", "").split())
    return keys


def postings_of(histories: Iterable[Sequence[Entry]]) -> Postings:
    """For the runs of one block, oldest first."""
    places: dict[str, bytearray] = defaultdict(bytearray)
    for history in histories:
        place = history[0].seq % BLOCK
        for key in keys_after(history):
            places[key].append(place)
    return {key: bytes(found) for key, found in places.items()}


def histories_in(block: Iterable[Entry]) -> list[list[Entry]]:
    """The runs that begin in a block, each with what the block says about it."""
    histories: dict[str, list[Entry]] = {}
    for entry in block:
        if entry.run_id in histories:
            histories[entry.run_id].append(entry)
        elif decode(entry.header).get("kind") == "run":
            histories[entry.run_id] = [entry]
    return list(histories.values())


def counts_of(block: Iterable[Entry]) -> Counter[tuple[str, str]]:
    summed: Counter[tuple[str, str]] = Counter()
    for entry in block:
        header = decode(entry.header)
        try:
            for name, count in header["counts"].items():
                summed[header["day"], name] += count
        except (LookupError, TypeError, AttributeError):
            raise DamagedError(f"entry {entry.seq} was edited") from None
    return summed


def read_block(connection: sa.Connection, block: int) -> list[Entry]:
    inside = entries.c.seq.between(block * BLOCK, (block + 1) * BLOCK - 1)
    return [Entry(*row) for row in connection.execute(LIGHT.where(inside).order_by(entries.c.seq))]


def seal(connection: sa.Connection, block: int) -> None:
    """Adds a full block to the tables."""
    held = read_block(connection, block)
    if found := postings_of(histories_in(held)):
        _insert_postings(connection, block, found)
    if summed := counts_of(held):
        insert = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(counts)
        more = {"count": counts.c["count"] + insert.excluded["count"]}
        connection.execute(
            insert.on_conflict_do_update(index_elements=["day", "name"], set_=more),
            [{"day": day, "name": name, "count": n} for (day, name), n in summed.items()],
        )


def _insert_postings(connection: sa.Connection, block: int, found: Postings) -> None:
    if connection.dialect.name == "sqlite":  # thousands of rows, so with no work on each
        rows = [(key, block, found[key]) for key in sorted(found)]
        connection.exec_driver_sql(f"INSERT INTO {postings.name} VALUES (?, ?, ?)", rows)
    else:
        columns = "unnest(%s::text[]), %s, unnest(%s::bytea[])"
        values = (list(found), block, list(found.values()))
        connection.exec_driver_sql(f"INSERT INTO {postings.name} SELECT {columns}", values)


def repost(connection: sa.Connection, seq: int, before: set[str], after: set[str]) -> None:
    """Follows a change to the keys of a run in a sealed block."""
    block, place = divmod(seq, BLOCK)
    for key in before ^ after:
        row = (postings.c.key == key) & (postings.c.block == block)
        places = set(connection.scalar(sa.select(postings.c.places).where(row)) or b"")
        places = places | {place} if key in after else places - {place}
        connection.execute(postings.delete().where(row))
        if places:
            _insert_postings(connection, block, {key: bytes(sorted(places))})


def stored_postings(connection: sa.Connection) -> Iterator[tuple[int, Postings]]:
    ordered = sa.select(postings.c.block, postings.c.key, postings.c.places).order_by("block")
    rows = connection.execute(ordered.execution_options(yield_per=10_000))
    for block, found in groupby(rows, key=lambda row: row[0]):
        yield block, {key: places for _, key, places in found}


class Lookup:
    """The tables and the open block, as of one moment."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._open = connection.execute(sa.select(head.c.seq)).scalar_one() // BLOCK
        self._entries = read_block(connection, self._open)
        self._postings: Postings | None = None

    def runs_with(self, keys: Collection[str], before: int | None = None) -> Iterator[int]:
        """The entries of the runs that have all the keys, newest first."""
        last = self._open if before is None else min(self._open, before // BLOCK)
        for block, found in self._blocks_with(set(keys), last):
            shared = set(range(BLOCK)).intersection(*found)
            seqs = (block * BLOCK + place for place in sorted(shared, reverse=True))
            yield from (seq for seq in seqs if before is None or seq < before)

    def daily(self, since: date | None, until: date | None) -> dict[date, Counter[str]]:
        first, last = (since or date.min).isoformat(), (until or date.max).isoformat()
        summed = counts_of(self._entries)
        query = sa.select(counts).where(counts.c.day.between(first, last))
        for day, name, count in self._connection.execute(query):
            summed[day, name] += count
        days: dict[str, Counter[str]] = defaultdict(Counter)
        for (day, name), count in summed.items():
            if count and first <= day <= last:
                days[day][name] = count
        return {date.fromisoformat(day): days[day] for day in sorted(days)}

    def totals(self) -> Counter[str]:
        query = sa.select(counts.c.name, sa.func.sum(counts.c["count"])).group_by(counts.c.name)
        totals = Counter({name: int(count) for name, count in self._connection.execute(query)})
        for (_, name), count in counts_of(self._entries).items():
            totals[name] += count
        return +totals

    def _blocks_with(self, keys: set[str], last: int) -> Iterator[tuple[int, list[bytes]]]:
        if last == self._open:
            if self._postings is None:
                self._postings = postings_of(histories_in(self._entries))
            yield last, [self._postings.get(key, b"") for key in keys]
            last -= 1
        while last >= 0:
            pages = [self._page(key, last) for key in keys]
            # The rarest key says how far back this round has seen every match.
            seen_to = min(min(page) if len(page) == _BLOCKS_AT_ONCE else 0 for page in pages)
            rarest = min(pages, key=lambda page: (len(page), min(page, default=0)))
            held: dict[int, list[bytes]] = defaultdict(list)
            wanted = postings.c.key.in_(keys) & postings.c.block.in_(rarest)
            for _, block, places in self._connection.execute(postings.select().where(wanted)):
                held[block].append(places)
            yield from ((block, held[block]) for block in rarest if len(held[block]) == len(keys))
            last = seen_to - 1

    def _page(self, key: str, last: int) -> list[int]:
        found = sa.select(postings.c.block).where(postings.c.key == key, postings.c.block <= last)
        newest = found.order_by(postings.c.block.desc()).limit(_BLOCKS_AT_ONCE)
        return list(self._connection.scalars(newest))
