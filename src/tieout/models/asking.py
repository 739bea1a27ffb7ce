"""Puts questions to a model: a few at a time, within a budget, and with one second try."""

import random
import time
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cache
from threading import BoundedSemaphore, Lock, Thread
from typing import Generic, TypeVar

from tieout import lexicon
from tieout.errors import ModelError
from tieout.models.budget import Budget, OverBudget
from tieout.models.cache import ReplyCache
from tieout.models.chat import Json, ServiceError, model_errors
from tieout.models.forms import Form, MalformedReply
from tieout.models.protocol import Model, Reply
from tieout.run import Message

F = TypeVar("F", bound=Form)

_BUSY = (429, 503, 529)
_DENIED = (401, 402, 403, 404)  # a wrong key or name, or no credit, which a second try cannot mend
_ABOUT_THE_REQUEST = (400, 413, 422)
_FIRST_WAIT = 0.5
_MAX_WAITS = 5
_FAILURES_IN_A_ROW = 12
_REST = 60.0
_BYTES_A_TOKEN = 3  # English takes about four, and figures or JSON nearer three


@dataclass(frozen=True, slots=True)
class Question(Generic[F]):
    instructions: str
    material: str
    form: type[F]
    reply_tokens: int


@dataclass(frozen=True, slots=True)
class Response(Generic[F]):
    """The reply, or why there is none."""

    reply: F | None = None
    error: str | None = None


class Asker:
    """`timeout` is for one request, and `patience` for all of one question's waits, in seconds."""

    def __init__(
        self,
        model: Model,
        *,
        concurrency: int,
        timeout: float,
        patience: float,
        budget: Budget | None = None,
        cache: ReplyCache | None = None,
    ) -> None:
        # An SDK's own retries would be calls that no budget saw, each ten minutes long at worst.
        single_try = getattr(model, "_single_try", None)
        self._model: Model = single_try(timeout) if single_try else model
        self._identity = [model.name, getattr(model, "fingerprint", "")]
        self._patience, self._cache = patience, cache
        self._slots = BoundedSemaphore(concurrency)
        self._service = _Service()
        self.budget = budget or Budget()
        self.from_cache = 0

    def start(self, question: Question[F]) -> Future[Response[F]]:
        """Blocks until a slot is free, so the budget goes to questions in the order of asking."""
        future: Future[Response[F]] = Future()
        if (kept := self._recall(question)) is not None:
            future.set_result(Response(kept))
            return future
        self._slots.acquire()
        try:
            self._service.refuse_if_down()
            self.budget.reserve(_most_tokens(question))
        except BaseException as error:
            self._slots.release()
            if not isinstance(error, ModelError):
                raise
            future.set_result(Response(error=f"not asked: {error}"))
        else:
            # A daemon, so that Ctrl-C does not wait for a server that hangs.
            Thread(target=self._fulfil, args=(question, future), daemon=True).start()
        return future

    def _fulfil(self, question: Question[F], future: Future[Response[F]]) -> None:
        try:
            future.set_result(self._converse(question))
        except BaseException as error:
            future.set_exception(error)
        finally:
            self._slots.release()

    def _converse(self, question: Question[F]) -> Response[F]:
        """The first call has been reserved. A busy service is waited for; all else gets a retry."""
        asked, is_retry = question, False
        waits: list[float] = []
        while True:
            try:
                reply = self._call(asked)
                self._service.note(None)
                return Response(self._accept(question, reply))
            except MalformedReply as flaw:
                cause = str(flaw)
                if is_retry:
                    return Response(error=f"{cause} (asked twice)")
                asked, is_retry = _reworded(question, reply), True
            except ModelError as error:
                cause = f"no reply: {error}"
                status = error.status if isinstance(error, ServiceError) else None
                waits.append(_back_off(error, len(waits)))
                is_spent = len(waits) > _MAX_WAITS if status in _BUSY else is_retry
                if is_spent or status in _DENIED or sum(waits) > self._patience:
                    self._service.note(None if status in _ABOUT_THE_REQUEST else str(error))
                    return Response(error=cause)
                if status in _BUSY:
                    self._service.hold_all(waits[-1])
                else:
                    is_retry = True
                    time.sleep(waits[-1])
            try:
                self.budget.reserve(_most_tokens(asked))
            except OverBudget as error:
                return Response(error=f"{cause.rstrip('.')}; not asked again: {error}")

    def _call(self, question: Question[F]) -> Reply:
        messages = [
            Message(role="system", text=question.instructions),
            Message(role="user", text=question.material),
        ]
        most = _most_tokens(question)
        used = most - question.reply_tokens  # a request that times out may still be billed
        try:
            self._service.wait()
            with model_errors(self._model.name):
                reply = self._model.complete(
                    messages, schema=_schema(question.form), max_tokens=question.reply_tokens
                )
                used = reply.usage.total_tokens or used + _tokens_in(reply.text)
            return reply
        except ServiceError:
            used = 0
            raise
        finally:
            self.budget.settle(most, used)

    def _accept(self, question: Question[F], reply: Reply) -> F:
        if reply.finish == "length":
            raise MalformedReply("the reply was cut off at its limit of tokens")
        if reply.finish == "refused":
            raise MalformedReply("the model refused")
        if not reply.text.strip():
            raise MalformedReply("the reply was empty")
        try:
            read = question.form.read(reply.text)
        except MalformedReply as flaw:
            raise MalformedReply(f"the reply was malformed: {flaw}") from None
        if self._cache:
            self._cache.put(self._key(question), reply.text)
        return read

    def _recall(self, question: Question[F]) -> F | None:
        kept = self._cache.get(self._key(question)) if self._cache else None
        try:
            read = None if kept is None else question.form.read(kept)
        except MalformedReply:
            return None
        self.from_cache += read is not None
        return read

    def _key(self, question: Question[F]) -> list[object]:
        """The limit of a reply is left out, since only whole replies are kept."""
        return [*self._identity, question.instructions, question.material, _schema(question.form)]


class _Service:
    """What all the calls know of the service: that it asked for a pause, or that it is down."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._paused_until = self._resting_until = 0.0
        self._failures, self._last_failure = 0, ""

    def hold_all(self, seconds: float) -> None:
        with self._lock:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def wait(self) -> None:
        time.sleep(max(0.0, self._paused_until - time.monotonic()))

    def note(self, failure: str | None) -> None:
        with self._lock:
            self._failures = self._failures + 1 if failure else 0
            self._last_failure = failure or ""
            is_down = self._failures >= _FAILURES_IN_A_ROW
            self._resting_until = time.monotonic() + _REST if is_down else 0.0

    def refuse_if_down(self) -> None:
        with self._lock:
            if time.monotonic() < self._resting_until:
                raise ModelError(f"many questions in a row got no reply: {self._last_failure}")


@cache
def _schema(form: type[Form]) -> Json:
    return form.model_json_schema()


def _tokens_in(text: str) -> int:
    return len(text.encode("utf-8", "replace")) // _BYTES_A_TOKEN


def _most_tokens(question: Question[F]) -> int:
    sent = f"{question.instructions}{question.material}{_schema(question.form)}"
    return _tokens_in(sent) + question.reply_tokens


def _back_off(error: ModelError, earlier_waits: int) -> float:
    """With some spread, so that calls which failed together do not come back together."""
    asked = error.retry_after if isinstance(error, ServiceError) else None
    wait = _FIRST_WAIT * 2.0**earlier_waits if asked is None else asked
    return wait * random.uniform(1, 1.25)


def _reworded(question: Question[F], reply: Reply) -> Question[F]:
    """A model that decodes greedily would give the same reply to the same words."""
    return replace(
        question,
        material=f"{question.material}\n\n{lexicon.load('prompts')['second_try']}",
        reply_tokens=question.reply_tokens * (2 if reply.finish == "length" else 1),
    )
