"""Slow checks on a sample of the answers, after they are released."""

import atexit
import hashlib
import logging
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from threading import Condition, Thread
from typing import TYPE_CHECKING, Self

from tieout.checks.case import Check
from tieout.engine import check
from tieout.errors import GuardError
from tieout.guard.answer import Answer
from tieout.guard.steps import is_async
from tieout.report import Report

if TYPE_CHECKING:
    from tieout.ledger import Ledger

_log = logging.getLogger("tieout")


@dataclass(frozen=True, slots=True)
class SampleCounts:
    """Each sampled answer is `checked`, `dropped`, `failed` or still `waiting`."""

    seen: int
    sampled: int
    checked: int
    dropped: int
    failed: int
    waiting: int


class SampledCheck:
    """For `Guard(on_answer=...)`: checks a share of the answers again, with `checks` added.

    Each report goes to the `ledger` that holds the run, and to `on_report(answer, report)`. An
    answer that finds `max_waiting` others in the queue is dropped, with a warning in the log.
    """

    def __init__(
        self,
        *checks: Check,
        rate: float = 1.0,
        ledger: "Ledger | None" = None,
        on_report: Callable[[Answer, Report], object] | None = None,
        workers: int = 2,
        max_waiting: int = 1000,
    ) -> None:
        if not checks or not all(map(callable, checks)):
            raise GuardError("SampledCheck needs a check, such as ClaimCheck(model)")
        if ledger is None and on_report is None:
            raise GuardError("pass ledger= or on_report=, or the reports would go nowhere")
        if ledger is not None and not hasattr(ledger, "add_report"):
            raise GuardError("ledger must be a Ledger; give the guard the same one")
        if is_async(on_report):
            raise GuardError("on_report must not be async: it runs in a thread of its own")
        if not 0 <= rate <= 1 or workers < 1 or max_waiting < 1:
            raise GuardError("rate must be from 0 to 1, and workers and max_waiting at least 1")
        self._checks, self._rate, self._ledger, self._on_report = checks, rate, ledger, on_report
        self._max_workers, self._max_waiting = workers, max_waiting
        self._queue: deque[Answer] = deque()
        self._counts: Counter[str] = Counter()
        self._changed = Condition()
        self._workers, self._is_closed = 0, False
        atexit.register(self.close, 0)  # too late to check, but not to say what was left

    def __call__(self, answer: Answer) -> None:
        """Returns at once. A stopped turn has no words of the model's to check."""
        is_sampled = answer.status != "stopped" and _lot_of(answer) < self._rate
        with self._changed:
            self._counts.update(seen=1, sampled=int(is_sampled))
            if not is_sampled:
                return
            if self._is_closed or len(self._queue) >= self._max_waiting:
                self._drop(
                    answer, "the queue is closed" if self._is_closed else "the queue is full"
                )
                return
            self._queue.append(answer)
            if self._workers < self._max_workers:
                # Started on demand, since a server may fork after this object is made.
                Thread(target=self._work, name="tieout-sample", daemon=True).start()
                self._workers += 1

    @property
    def counts(self) -> SampleCounts:
        with self._changed:
            names = ("seen", "sampled", "checked", "dropped", "failed")
            seen, sampled, checked, dropped, failed = (self._counts[name] for name in names)
        waiting = sampled - checked - dropped - failed
        return SampleCounts(seen, sampled, checked, dropped, failed, waiting)

    def flush(self, timeout: float | None = None) -> bool:
        """Wait for the queue to be worked off, and say whether it was."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._workers, timeout)

    def close(self, timeout: float | None = None) -> None:
        """Take no more answers, wait as `flush` does, and drop those that still wait."""
        atexit.unregister(self.close)
        with self._changed:
            self._is_closed = True
            self.flush(timeout)
            while self._queue:
                self._drop(self._queue.popleft(), "the queue was closed")
            if waiting := self.counts.waiting:
                _log.warning("the queue was closed with checks under way: %d", waiting)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _drop(self, answer: Answer, cause: str) -> None:
        self._counts["dropped"] += 1
        _log.warning("%s was sampled and not checked: %s", _name_of(answer), cause)

    def _work(self) -> None:
        while answer := self._next():
            outcome = self._check(answer)
            with self._changed:
                self._counts[outcome] += 1

    def _next(self) -> Answer | None:
        with self._changed:
            if self._queue:
                return self._queue.popleft()
            self._workers -= 1
            self._changed.notify_all()
            return None

    def _check(self, answer: Answer) -> str:
        try:
            report = check(answer.run, policy=answer.policy, extra_checks=self._checks)
            try:
                if self._ledger is not None:
                    if not answer.run_id:
                        raise GuardError("the run is in no ledger; pass ledger= to the guard too")
                    self._ledger.add_report(answer.run_id, report)
            finally:  # a ledger that is down must not silence an alert
                if self._on_report:
                    self._on_report(answer, report)
        except Exception:
            _log.exception("the later check of %s was not recorded", _name_of(answer))
            return "failed"
        return "checked"


def _lot_of(answer: Answer) -> float:
    """From 0 to 1, and the same in every process for the same question and draft."""
    words = f"{answer.run.question}\0{answer.run.answer}".encode("utf-8", "replace")
    return int.from_bytes(hashlib.sha256(words).digest()[:6]) / 2**48


def _name_of(answer: Answer) -> str:
    return f"run {answer.run_id}" if answer.run_id else "an answer"
