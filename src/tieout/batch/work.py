"""A job, and the shards of runs that it is done in."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Protocol, TypeVar

from tieout.errors import InputError
from tieout.formats.files import Entry, Found, entry_of

R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)

Shard = list[bytes]  # runs that follow each other in the input, each pickled
_SHARD_RUNS = 100
_SHARD_BYTES = 2_000_000


class Job(Protocol[R_co]):
    """What to do with each run. It can be pickled, and so can its results."""

    @property
    def result_type(self) -> type[R_co]: ...

    @property
    def identity(self) -> str:
        """The same for two jobs only if they give the same results."""

    def prepare(self) -> None:
        """Loads what it needs, or raises a `TieoutError`."""

    def __call__(self, entry: Entry) -> R_co: ...


@dataclass(frozen=True, slots=True)
class Unread:
    """Stands in the place of a run that has no result."""

    id: str | int | None
    problem: str

    @classmethod
    def of(cls, entry: Entry, cause: str) -> "Unread":
        return cls(entry.id, Entry(entry.file, entry.line, error=cause).problem)


def work_on(job: Job[R], found: Found) -> R | Unread:
    entry = Entry(found.file, found.item.line)
    try:
        entry = entry_of(*found)
        return Unread.of(entry, entry.error) if entry.run is None else job(entry)
    except InputError as error:
        return Unread.of(entry, str(error))
    except Exception as error:  # one run must not end the batch
        return Unread.of(entry, f"a bug in tieout: {type(error).__name__}: {error}")


def work_on_shard(job: Job[R], shard: Shard) -> list[R | Unread]:
    return [work_on(job, pickle.loads(packed)) for packed in shard]


def shards_of(runs: Iterable[Found]) -> Iterator[tuple[list[str], Shard]]:
    """Each shard, and the file of each run in it. The same input is always cut the same way."""
    remaining = iter(runs)
    while True:
        files, shard, size = list[str](), Shard(), 0
        for found in islice(remaining, _SHARD_RUNS):
            files.append(found.file)
            shard.append(_packed(found))
            if (size := size + len(shard[-1])) > _SHARD_BYTES:
                break
        if not shard:
            return
        yield files, shard


def _packed(found: Found) -> bytes:
    try:
        return pickle.dumps(found)
    except RecursionError:  # far beyond the limit, so reading it here is quick
        entry = entry_of(*found)
        item = found.item._replace(value=entry.run or {"id": entry.id}, error=entry.error)
        return pickle.dumps(found._replace(item=item))
