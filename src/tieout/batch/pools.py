"""Where shards are worked on: in this process, in a pool of processes, or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial
from itertools import cycle
from threading import Thread
from typing import Any, Generic, Protocol, TypeAlias

from tieout._version import __version__
from tieout.batch.work import Job, R, Shard, Unread, work_on_shard
from tieout.errors import TieoutError
from tieout.extras import import_extra

Pending: TypeAlias = Callable[[], list[R | Unread]]  # waits, and gives the results

_CONNECT_SECONDS = 10
_WORKER_WAIT_SECONDS = 60
_job_of_this_worker: list[Job[Any]] = []


class BatchError(TieoutError):
    """The workers cannot be reached, or cannot do the job."""


class WorkerLostError(Exception):
    """A worker died, and not necessarily of this shard."""


class Pool(Protocol[R]):
    def width(self) -> int:
        """How many shards it works on at once."""

    def submit(self, shard: Shard) -> Pending[R]: ...

    def close(self) -> None: ...


class Here(Generic[R]):
    def __init__(self, job: Job[R]) -> None:
        self._job = job

    def width(self) -> int:
        return 0

    def submit(self, shard: Shard) -> Pending[R]:
        return partial(work_on_shard, self._job, shard)

    def close(self) -> None:
        pass


class Processes(Generic[R]):
    def __init__(self, job: Job[R], count: int) -> None:
        self._job, self._count = job, count
        self._executor = self._new_executor()

    def width(self) -> int:
        return self._count

    def submit(self, shard: Shard) -> Pending[R]:
        try:
            future = self._executor.submit(_work_in_process, shard)
        except BrokenExecutor:  # the death of one worker ends them all
            self._executor.shutdown()
            self._executor = self._new_executor()
            future = self._executor.submit(_work_in_process, shard)

        def results() -> list[R | Unread]:
            try:
                return future.result()
            except BrokenExecutor:
                raise WorkerLostError from None

        return results

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)

    def _new_executor(self) -> ProcessPoolExecutor:
        # A fork would copy locks that the progress bar's thread or a model's threads hold.
        context = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(self._count, context, _begin_worker, (self._job,))


def _begin_worker(job: Job[Any]) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # each worker has one core
    Thread(target=end_with_parent, daemon=True).start()
    _job_of_this_worker.append(job)


def _work_in_process(shard: Shard) -> list[Any]:
    return work_on_shard(_job_of_this_worker[0], shard)


class Cluster(Generic[R]):
    """Shards travel with their runs, so the workers need tieout but not the files."""

    def __init__(self, job: Job[R], address: str) -> None:
        self._dask, self._address = import_extra("distributed", "dask"), address
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = self._dask.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise BatchError(f"no Dask scheduler answers at {address}: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
            # A task, unlike scattered data, is done again if the worker that held it dies.
            self._job = self._client.submit(_accepted, job, __version__, pure=False)
            if refusal := self._job.exception():
                raise refusal
        except Exception as error:
            self.close()
            raise BatchError(f"the workers at {address} cannot do the job: {error}") from None
        threads = self._client.nthreads()
        self._width = sum(threads.values())
        # Left to itself, Dask would keep every shard on the worker that holds the job.
        self._turns = cycle([worker for worker, count in threads.items() for _ in range(count)])

    def width(self) -> int:
        return max(self._width, 1)

    def submit(self, shard: Shard) -> Pending[R]:
        future = self._client.submit(
            partial(work_on_shard, shard=shard),
            self._job,
            pure=False,
            workers=next(self._turns, None),
            allow_other_workers=True,
        )

        def results() -> list[R | Unread]:
            try:
                done: list[R | Unread] = future.result()
            except self._dask.KilledWorker:
                raise WorkerLostError from None
            except Exception as error:
                raise BatchError(f"the cluster at {self._address} failed: {error!r}") from None
            return done

        return results

    def close(self) -> None:
        self._client.close()


def _accepted(job: Job[R], version: str) -> Job[R]:
    if version != __version__:
        raise BatchError(f"they have tieout {__version__}, and this is {version}")
    job.prepare()
    return job
