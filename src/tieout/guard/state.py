"""What one turn remembers, and the decision after each call. It runs no tool."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, datetime
from threading import RLock
from time import monotonic
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from tieout.checks.case import Check
from tieout.errors import GuardError
from tieout.evidence.decode import to_plain
from tieout.guard.answer import Answer, Event, EventKind, HardStop
from tieout.guard.attempt import Attempt, Request
from tieout.guard.effects import Effects
from tieout.guard.faults import Classifier
from tieout.guard.rehearsal import current_rehearsal
from tieout.guard.result import ToolResult
from tieout.guard.screening import is_refused, screened_result, screened_step
from tieout.guard.tool import Tool
from tieout.guard.wording import message, prompt
from tieout.models import Usage
from tieout.policy import Policy, ToolPolicy
from tieout.report import Report
from tieout.run import Outcome, Run, Step, ToolCall

if TYPE_CHECKING:
    from tieout.ledger import Ledger

log = logging.getLogger("tieout.guard")
log.addHandler(logging.NullHandler())

CURRENT: ContextVar["TurnState | None"] = ContextVar("tieout_turn", default=None)


class Next(NamedTuple):
    """What follows a call. To retry, call `tool` with the same arguments after `wait` seconds."""

    action: Literal["continue", "retry", "stop"]
    result: ToolResult
    tool: str | None = None
    wait: float = 0


@dataclass(frozen=True, slots=True)
class Setup:
    """What the turns of one guard have in common. None of it changes."""

    policy: Policy
    extra_checks: Sequence[Check]
    classifiers: Sequence[Classifier]
    on_event: Callable[[Event], object] | None
    on_escalate: Callable[[Answer], object] | None
    on_answer: Callable[[Answer], object] | None = None
    ledger: "Ledger | None" = None


@dataclass(slots=True)
class Course:
    """What is left to try for one request of the model."""

    origin: Request
    fallbacks: list[str]
    retried: set[str] = field(default_factory=set)
    stands_for: Sequence[Request] = ()  # the writes that the requested tool is a fallback of

    @property
    def origins(self) -> list[Request]:
        return [self.origin, *self.stands_for]


class TurnState:
    def __init__(self, setup: Setup, tools: dict[str, Tool], history: Iterable[Step]) -> None:
        self.setup, self.tools, self.rehearsal = setup, tools, current_rehearsal()
        self.policy = self.rehearsal.enter(self, setup.policy) if self.rehearsal else setup.policy
        self.started, self.started_at = monotonic(), datetime.now(UTC)
        self.shadow = self.policy.guard.shadow
        self.steps = list(history)  # the evidence: every attempt
        # For the model: how each request ended, and no injection.
        self.seen = [self._for_model(step) for step in self.steps]
        self.events: list[Event] = []
        self.listeners = [setup.on_event] if setup.on_event else []
        self.usage = Usage()
        self.answer: Answer | None = None
        self.reports: list[Report] = []  # one for each checked draft
        # What a framework raises to pause or redirect its loop. It is no failure, and goes on up.
        self.signals: tuple[type[Exception], ...] = ()
        self.is_nested = False  # in another turn's tool, so its answer will be evidence there
        self.stopped = False
        self._reason = ""
        self._cause: Attempt | None = None
        self._rejections = self._skipped = 0
        self.effects = Effects()
        self._lock = RLock()

    @property
    def halted(self) -> bool:
        return self.stopped and not self.shadow

    def declared(self, name: str) -> ToolPolicy:
        """What the decorator says about a tool, and over it what the policy says."""
        by_policy = self.policy.tool(name)
        if name not in self.tools:
            return by_policy
        return self.tools[name].declared.model_copy(update=by_policy.model_dump(exclude_unset=True))

    def full_policy(self) -> Policy:
        tools = {name: self.declared(name) for name in (*self.policy.tools, *self.tools)}
        return self.policy.model_copy(update={"tools": tools})

    def allows(self, name: str) -> bool:
        return self.policy.allowed_tools is None or name in self.policy.allowed_tools

    def request(self, name: str, arguments: dict[str, Any], call_id: str = "") -> Request:
        call = ToolCall(id=call_id, name=name, arguments=to_plain(arguments))
        return Request(call, self.declared(name))

    def course(self, request: Request) -> Course:
        return Course(request, [name for name in request.declared.fallbacks if self.allows(name)])

    def principals(self, name: str) -> list[Tool]:
        """The tools that this one is a fallback of, directly or through another."""
        found = [name]
        for fallback in found:  # which grows
            found += [
                other
                for other in self.tools
                if other not in found and fallback in self.declared(other).fallbacks
            ]
        return [self.tools[other] for other in found[1:]]

    def add(self, step: Step) -> None:
        shown = self._for_model(step)
        with self._lock:
            self.steps.append(step)
            self.seen.append(shown)

    def screen_question(self) -> None:
        """Refuses a user's injection before the model is called."""
        if is_refused(Run(steps=tuple(self.steps), answer="").question, self.policy):
            self.emit("injection")
            self.stop(message(self.policy, "injection"))

    def screened(self, result: ToolResult, tool: str) -> ToolResult:
        return result if self.declared(tool).trusted else screened_result(result, self.policy)

    def _for_model(self, step: Step) -> Step:
        is_trusted = isinstance(step, ToolCall) and self.declared(step.name).trusted
        return step if self.shadow or is_trusted else screened_step(step, self.policy)

    def emit(
        self,
        kind: EventKind,
        tool: str | None = None,
        outcome: Outcome | None = None,
        source_ref: str | None = None,
    ) -> None:
        event = Event(kind=kind, tool=tool, outcome=outcome, source_ref=source_ref)
        self.events.append(event)
        self.announce(event)

    def announce(self, event: Event) -> None:
        for listener in self.listeners:
            try:
                listener(event)
            except Exception:  # a broken progress display must not change the turn
                log.exception("on_event failed")

    def ensure_open(self) -> None:
        if self.halted:
            stop = HardStop(self.stop_message(), self._cause.result if self._cause else None)
            raise stop from (self._cause.exception if self._cause else None)
        if self.answer is not None:
            raise GuardError("this turn has its answer; start the next with guard.turn(...)")

    def stop(self, reason: str, cause: Attempt | None = None) -> None:
        """The first stop stands."""
        with self._lock:
            if self.stopped:
                return
            self._reason, self._cause, self.stopped = reason, cause, True
        self.emit("stop", cause.step.name if cause else None, cause.step.outcome if cause else None)

    def stop_message(self) -> str:
        return self.with_effects(self._reason) or message(self.policy, "unfinished")

    def with_effects(self, text: str) -> str:
        """A user who gets no answer must still learn what was done, or may have been."""
        with self._lock:
            effects = self.effects.all()
        told = dict.fromkeys(
            message(self.policy, ending, tool, reason) for tool, ending, reason in effects
        )
        return " ".join(part for part in (text, *told) if part)

    def is_repeat(self, request: Request, course: Course) -> bool:
        return not self.shadow and self.effects.would_repeat(request, course.origins)

    def begin(self, request: Request, course: Course) -> bool:
        """Claims the right to run a call. No call begins after a stop."""
        with self._lock:
            self.ensure_open()
            if self.is_repeat(request, course):
                return False
            self.effects.begin(request, course.origins)
        self.emit("call", request.call.name)
        return True

    def withdraw(self, request: Request, course: Course) -> None:
        """A call that a signal ended has no outcome, and may be made again."""
        with self._lock:
            self.effects.withdraw(request, course.origins)

    def settle(self, request: Request, attempt: Attempt, course: Course, *, ran: bool) -> Next:
        """Records an attempt, and decides what follows it before the model sees anything."""
        name, result = request.call.name, attempt.result
        if attempt.exception:
            log.info("%s failed (%s)", name, result.outcome, exc_info=attempt.exception)
        if (screened := self.screened(result, name)) is not result:
            self.emit("injection", name)
            result = result if self.shadow else screened
        with self._lock:
            call_id = self._call_id(course)
            self.steps.append(attempt.step.model_copy(update={"id": call_id}))
            if ran:
                self.effects.end(request, course.origins, attempt)
            following = self._following(request, attempt, course)
            self.emit("result", name, result.outcome, result.source_ref)
            if following is None:
                self.close(attempt, course, call_id)
            elif self.shadow or self.stopped:
                self._show(result, course, call_id)
        if self.halted:
            return Next("stop", result)
        if following:
            following = following._replace(result=result)
            self.emit("retry", following.tool, result.outcome)
        return following if following and not self.shadow else Next("continue", result)

    def skip(self, request: Request, course: Course) -> ToolResult:
        """Turns down a repeat. That is no attempt, so the evidence keeps the first one alone."""
        with self._lock:
            name = "overtaken" if self.effects.skip(request, course.origins) else "repeated"
            attempt = request.refused(prompt(name))
            self.emit("result", request.call.name, attempt.result.outcome)
            self.close(attempt, course, self._call_id(course))
            self._skipped += 1
        self.ensure_open()
        return attempt.result

    def close(self, attempt: Attempt, course: Course, call_id: str) -> None:
        """Nothing more will be tried for this request, so its last attempt stands."""
        name, outcome = attempt.step.name, attempt.result.outcome
        shown = attempt.result if self.shadow else self.screened(attempt.result, name)
        with self._lock:
            self._show(shown, course, call_id)
            if not self.allows(name):
                self.stop(message(self.policy, Outcome.SCOPE, name), attempt)
            elif self._is_fatal(outcome, course):
                self.stop("" if attempt.in_doubt else message(self.policy, outcome, name), attempt)

    def _call_id(self, course: Course) -> str:
        return course.origin.call.id or f"call_{len(self.steps) + self._skipped}"

    def _show(self, result: ToolResult, course: Course, call_id: str) -> None:
        ending = {"id": call_id, "output": str(result), "outcome": result.outcome}
        self.seen.append(course.origin.call.model_copy(update=ending))

    def _following(self, request: Request, attempt: Attempt, course: Course) -> Next | None:
        """One retry of a passing fault, and then each fallback."""
        name, result, settings = request.call.name, attempt.result, self.policy.guard
        if result.outcome not in (Outcome.TRANSIENT, Outcome.PERMANENT) or not self.allows(name):
            return None
        soon = attempt.wait <= settings.max_retry_wait
        if result.is_retryable and soon and name not in course.retried:
            course.retried.add(name)
            return Next("retry", result, name, max(settings.retry_wait, attempt.wait))
        # Being idempotent covers a repeat by the same tool, and not the same write by another.
        may_be_done = self.effects.in_doubt(request) and request.writes is not False
        if course.fallbacks and not may_be_done:
            return Next("retry", result, course.fallbacks.pop(0))
        return None

    def _is_fatal(self, outcome: Outcome, course: Course) -> bool:
        if not outcome.failed or course.origin.declared.optional:
            return False
        if outcome is not Outcome.REJECTED:
            return True
        self._rejections += 1
        return self._rejections > self.policy.guard.max_rejections
