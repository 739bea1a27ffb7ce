"""Gives the result of every run once, in the order of the input, whoever worked it out."""

import pickle
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

from tieout.batch.journal import Journal
from tieout.batch.pools import BatchError, Cluster, Here, Pending, Pool, Processes, WorkerLostError
from tieout.batch.work import Job, R, Shard, Unread, shards_of, work_on
from tieout.formats.files import Found, Patience, entry_of

_MOST_DEATHS_IN_A_ROW = 3


@dataclass(frozen=True, slots=True)
class Spread:
    """Where a batch is worked on, and where its progress is kept."""

    workers: int = 1
    scheduler: str | None = None
    resume: Path | None = None


def run_batch(job: Job[R], runs: Iterable[Found], spread: Spread) -> Iterator[R | Unread]:
    patience = Patience()
    wanted = (found for found in runs if found.file not in patience.abandoned)
    if spread == Spread():  # run by run, so that a pipe gets each result at once
        results = ((found.file, work_on(job, found)) for found in wanted)
    else:
        results = _by_shard(job, wanted, spread)
    with closing(results):
        for file, result in results:
            if file not in patience.abandoned:
                yield result
                if notice := patience.after(file, failed=isinstance(result, Unread)):
                    yield Unread(None, notice.problem)


@dataclass(slots=True)
class _Task(Generic[R]):
    key: str
    files: list[str]
    shard: Shard
    kept: list[R | Unread]  # from the journal
    pending: Pending[R] | None = None


def _by_shard(
    job: Job[R], runs: Iterable[Found], spread: Spread
) -> Generator[tuple[str, R | Unread], None, None]:
    journal = Journal(spread.resume, job) if spread.resume else None
    finished = False
    try:
        with closing(_pool_for(job, spread)) as pool:
            waiting: deque[_Task[R]] = deque()
            for number, (files, shard) in enumerate(shards_of(runs)):
                key = journal.key(number, shard) if journal else ""
                task = _Task(key, files, shard, journal.get(key) if journal else [])
                task.pending = None if task.kept else pool.submit(shard)
                waiting.append(task)
                # Enough ahead to keep every worker busy, and no more, so that memory stays flat.
                if len(waiting) > 3 * pool.width():
                    yield from _take_first(waiting, pool, journal)
            while waiting:
                yield from _take_first(waiting, pool, journal)
        finished = True
    finally:
        if journal:
            journal.close(finished=finished)


def _pool_for(job: Job[R], spread: Spread) -> Pool[R]:
    if spread.scheduler:
        return Cluster(job, spread.scheduler)
    return Processes(job, spread.workers) if spread.workers > 1 else Here(job)


def _take_first(
    waiting: deque[_Task[R]], pool: Pool[R], journal: Journal[R] | None
) -> Iterator[tuple[str, R | Unread]]:
    task = waiting.popleft()
    results = task.kept
    if task.pending:
        try:
            results = task.pending()
        except WorkerLostError:
            results = _alone(task.shard, pool)
            for later in waiting:
                later.pending = later.pending and pool.submit(later.shard)
        if journal:  # before anything is done with them, so that nothing is done twice
            journal.put(task.key, results)
    return zip(task.files, results, strict=True)


def _alone(shard: Shard, pool: Pool[R]) -> list[R | Unread]:
    """Once more, and then run by run, to find the one that kills its worker."""
    try:
        return pool.submit(shard)()
    except WorkerLostError:
        results: list[R | Unread] = []
    deaths = 0
    for packed in shard:
        try:
            results += pool.submit([packed])()
            deaths = 0
        except WorkerLostError:
            if (deaths := deaths + 1) == _MOST_DEATHS_IN_A_ROW:
                raise BatchError("the workers keep dying; try again without them") from None
            results.append(Unread.of(entry_of(*pickle.loads(packed)), "it kills its worker"))
    return results
