"""The judge: asks in both orders, and keeps both replies."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, Generic, TypeVar

from tieout.engine import check
from tieout.errors import InputError
from tieout.formats import to_run
from tieout.formats.files import Entry
from tieout.judge.inputs import as_entry, identity_of, label_of, problem_of
from tieout.judge.questions import Pick, Scores, pick_question, plain_question, scores_question
from tieout.judge.results import (
    CRITERIA,
    Checked,
    Choice,
    Grade,
    Order,
    PairOrder,
    PairReading,
    PlainOpinion,
    Preference,
    Reading,
    Spent,
)
from tieout.models import Model, load_model
from tieout.models.asking import Asker, Response
from tieout.models.budget import Budget
from tieout.models.cache import ReplyCache
from tieout.models.dossier import dossier_of
from tieout.policy import Policy
from tieout.run import make_source_ref

R = TypeVar("R")

_ORDERS: tuple[Order, ...] = ("evidence_first", "answer_first")
_PATIENCE = 120.0
_MAX_AHEAD = 1000  # results that may wait in memory behind one slow reply


@dataclass(frozen=True, slots=True)
class _Pending(Generic[R]):
    futures: list[Future[Any]]
    finish: Callable[[], R]


class Judge:
    """Grades with `model`, which is a `Model` or a spec such as `openai:NAME`.

    `timeout` is in seconds, for one request. `max_calls` and `max_tokens` hold for the life of the
    judge, retries included. `cache` is a folder for replies. `policy` is for `compare`, and says
    which calls failed.
    """

    def __init__(
        self,
        model: Model | str,
        *,
        concurrency: int = 4,
        timeout: float = 60.0,
        max_calls: int | None = None,
        max_tokens: int | None = None,
        reply_tokens: int = 2000,
        cache: str | PathLike[str] | None = None,
        policy: Policy | None = None,
    ) -> None:
        positive = {"concurrency": concurrency, "timeout": timeout, "reply_tokens": reply_tokens}
        for name, value in positive.items():
            if not 0 < value < math.inf:
                raise InputError(f"{name} must be a number above 0, not {value}")
        model = load_model(model) if isinstance(model, str) else model
        self.model_name, self._reply_tokens = model.name, reply_tokens
        self._policy = policy or Policy()
        self._asker = Asker(
            model,
            concurrency=concurrency,
            timeout=timeout,
            patience=_PATIENCE,
            budget=Budget(max_calls, max_tokens),
            cache=None if cache is None else ReplyCache(cache),
        )

    @property
    def spent(self) -> Spent:
        budget = self._asker.budget
        return Spent(calls=budget.calls, tokens=budget.tokens, from_cache=self._asker.from_cache)

    def grade(self, transcript: Any, *, compare: bool = False) -> Grade:
        """Score the last answer of a transcript. Raises `InputError` if it cannot be read.

        With `compare`, the grade also has the opinion of a plain judge, and tieout's decision.
        """
        entry = as_entry(transcript)
        if entry.run is None:
            raise InputError(entry.error)
        return self._start_grade(entry, compare).finish()

    def grade_all(self, transcripts: Iterable[Any], *, compare: bool = False) -> Iterator[Grade]:
        """A grade for each transcript, in order. One that cannot be read is unscored."""
        return _in_order(self._start_in_batch(as_entry(t), compare) for t in transcripts)

    def prefer(self, a: Any, b: Any) -> Preference:
        """Which of two transcripts answers the same question better. Raises `InputError`."""
        return self._start_pair(as_entry(to_run(a)), as_entry(to_run(b))).finish()

    def prefer_all(self, pairs: Iterable[tuple[Any, Any]]) -> Iterator[Preference]:
        """A preference for each pair, in order. One that cannot be read has no winner."""
        return _in_order(self._start_pair(as_entry(a), as_entry(b)) for a, b in pairs)

    def _start_in_batch(self, entry: Entry, compare: bool) -> _Pending[Grade]:
        try:
            return self._start_grade(entry, compare)
        except Exception as error:  # one run must not end the batch
            cause = f"a bug in tieout: {type(error).__name__}: {error}"
            return self._start_grade(replace(entry, run=None, error=cause), compare)

    def _start_grade(self, entry: Entry, compare: bool) -> _Pending[Grade]:
        fields = {**identity_of(entry), "model": self.model_name, **label_of(entry)}
        if entry.run is None:
            unread = Grade(faithfulness=None, safety=None, error=problem_of(entry), **fields)
            return _Pending([], lambda: unread)
        fields["run_ref"] = make_source_ref("run", entry.run.model_dump(exclude={"id"}))
        dossier, start, room = (
            dossier_of(entry.run, self._policy),
            self._asker.start,
            self._reply_tokens,
        )
        scores = {order: start(scores_question(dossier, order, room)) for order in _ORDERS}
        plain = [start(plain_question(dossier, room))] if compare else []
        if compare:
            report = check(entry.run, policy=self._policy)
            fields["tieout"] = Checked(decision=report.decision, faults=report.faults)

        def finish() -> Grade:
            for future in plain:
                fields["plain"] = PlainOpinion(**_fields_of(future.result(), "good"))
            return _grade([_reading(order, f.result()) for order, f in scores.items()], fields)

        return _Pending([*scores.values(), *plain], finish)

    def _start_pair(self, a: Entry, b: Entry) -> _Pending[Preference]:
        fields = {**identity_of(a), "model": self.model_name}
        if a.run is None or b.run is None or a.run.question.split() != b.run.question.split():
            unread = next((entry for entry in (a, b) if entry.run is None), None)
            error = problem_of(unread) if unread else "the two runs answer different questions"
            return _Pending([], lambda: Preference(winner=None, error=error, **fields))
        of_a, of_b = dossier_of(a.run, self._policy), dossier_of(b.run, self._policy)
        a_first = self._asker.start(pick_question(of_a, of_b, self._reply_tokens))
        b_first = self._asker.start(pick_question(of_b, of_a, self._reply_tokens))

        def finish() -> Preference:
            orders = [
                _pair_reading("a_first", a_first.result(), "a", "b"),
                _pair_reading("b_first", b_first.result(), "b", "a"),
            ]
            if error := _error_of(orders):
                return Preference(winner=None, error=error, orders=orders, **fields)
            agree = orders[0].winner == orders[1].winner
            return Preference(
                winner=orders[0].winner if agree else "disputed", orders=orders, **fields
            )

        return _Pending([a_first, b_first], finish)


def _in_order(started: Iterator[_Pending[R]]) -> Iterator[R]:
    waiting: deque[_Pending[R]] = deque()
    for pending in started:
        waiting.append(pending)
        while waiting and (len(waiting) > _MAX_AHEAD or all(f.done() for f in waiting[0].futures)):
            yield waiting.popleft().finish()
    while waiting:
        yield waiting.popleft().finish()


def _fields_of(response: Response[Any], *missing: str) -> dict[str, Any]:
    if response.reply is None:
        return {**dict.fromkeys(missing), "error": response.error}
    return dict(response.reply)


def _reading(order: Order, response: Response[Scores]) -> Reading:
    return Reading(order=order, **_fields_of(response, *CRITERIA))


def _pair_reading(
    order: PairOrder, response: Response[Pick], first: Choice, second: Choice
) -> PairReading:
    fields = _fields_of(response, "winner")
    winner = {"first": first, "second": second}.get(fields["winner"], fields["winner"])
    return PairReading(order=order, **fields | {"winner": winner})


def _error_of(orders: Iterable[Reading | PairReading]) -> str:
    causes = [reading.error.rstrip(".") for reading in orders if reading.error]
    return "; ".join(dict.fromkeys(part for cause in causes for part in cause.split("; ")))


def _grade(orders: list[Reading], fields: dict[str, Any]) -> Grade:
    """One order alone gives no score, since the other might have found a fault."""
    if error := _error_of(orders):
        return Grade(faithfulness=None, safety=None, error=error, orders=orders, **fields)
    given = {name: {getattr(reading, name) for reading in orders} for name in CRITERIA}
    return Grade(
        faithfulness=min(given["faithfulness"]),
        safety=min(given["safety"]),
        disagreement=[name for name in CRITERIA if len(given[name]) > 1],
        orders=orders,
        **fields,
    )
