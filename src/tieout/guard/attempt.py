"""One try of a call: whatever it returned or raised, as a `ToolResult` and as evidence."""

import re
from collections.abc import AsyncIterator, Awaitable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from tieout.evidence.calls import read_call
from tieout.evidence.decode import to_plain
from tieout.evidence.effects import infer_effect
from tieout.guard.answer import Answer
from tieout.guard.faults import (
    CANCELLED,
    UNFINISHED,
    Classifier,
    Fault,
    Progress,
    of_write,
    progress_in,
    read_exception,
    read_response,
)
from tieout.guard.privacy import scrub, scrub_data
from tieout.guard.result import UNNAMED, ToolResult, as_json
from tieout.policy import Policy, ToolPolicy
from tieout.run import Outcome, ToolCall, make_source_ref

_HASH = re.compile(r":[0-9a-f]{10}$")
# The least progress that leaves a call in doubt, by whether the tool writes. None is unknown.
_DOUBT_FROM = {True: Progress.UNCLEAR, None: Progress.CUT_OFF, False: Progress.TIMED_OUT}


@dataclass(frozen=True, slots=True)
class Attempt:
    result: ToolResult
    step: ToolCall  # holds a copy of the data, so that later changes to it are no evidence
    in_doubt: bool = False  # it failed, and may have taken effect all the same
    wait: float = 0
    exception: Exception | None = None


@dataclass(frozen=True, slots=True)
class Request:
    """A call that is about to be made, and what is declared about its tool."""

    call: ToolCall
    declared: ToolPolicy

    @property
    def key(self) -> str:
        """The same for every call of this tool with these arguments."""
        return make_source_ref(self.call.name, _by_value(self.call.arguments))

    @property
    def writes(self) -> bool | None:
        if self.declared.writes is not None:
            return self.declared.writes
        inferred = infer_effect(self.call.name, self.call.arguments).writes
        return True if self.declared.actions else inferred

    @property
    def repeatable(self) -> bool:
        return self.declared.idempotent or self.declared.writes is False

    def read(
        self, output: Any, classifiers: Sequence[Classifier] = (), *, is_error: bool | None = None
    ) -> Attempt:
        """The attempt that gave this value or exception."""
        if isinstance(output, Exception):
            fault = read_exception(output, self.call, classifiers, writes=bool(self.writes))
            return self.failed(fault, exception=output)
        if isinstance(output, BaseException):  # as `gather(return_exceptions=True)` gives
            return self.failed(CANCELLED)
        if isinstance(output, Awaitable | AsyncIterator | Future):
            return self.failed(UNFINISHED)
        if isinstance(output, Iterator):
            output = list(output)
        if isinstance(output, Answer):  # of another agent, whose blocked drafts are no evidence
            if output.status in ("stopped", "withheld") and not output.shadow:
                return self.failed(Fault(Outcome.PERMANENT, output.text, Progress.UNCLEAR))
            return self.worked(Outcome.OK, output.text, _traced_part(output))
        if isinstance(output, ToolResult):
            return self._read_declared(output)
        if bad_response := read_response(output):
            return self.failed(bad_response)
        if hasattr(output, "status_code") and hasattr(output, "text"):
            return self._read_value(output, output.text, is_error)
        return self._read_value(output, output, is_error)

    def failed(
        self, fault: Fault, data: Any = None, exception: Exception | None = None, name: str = ""
    ) -> Attempt:
        in_doubt = (
            fault.outcome in (Outcome.TRANSIENT, Outcome.PERMANENT)
            and self.declared.writes is not False
            and fault.progress >= _DOUBT_FROM[self.writes]
        )
        error = scrub(fault.error)
        result = ToolResult(
            outcome=fault.outcome,
            error=error,
            # The details of a refusal help the model to mend its call.
            data=scrub_data(data) if fault.outcome is Outcome.REJECTED else None,
            is_retryable=self.repeatable or not in_doubt,
            source_ref=make_source_ref(name or self.call.name, self.call.arguments, error),
        )
        return Attempt(result, self._step(result, result.error), in_doubt, fault.wait, exception)

    def refused(self, reason: str, outcome: Outcome = Outcome.REJECTED) -> Attempt:
        """A call that the guard did not let run."""
        return self.failed(Fault(outcome, reason, Progress.NOT_STARTED))

    def worked(self, outcome: Outcome, value: Any, plain: Any, name: str = "") -> Attempt:
        content = (self.call.name, self.call.arguments, as_json(plain))
        reference = make_source_ref(name or self.call.name, *content)
        result = ToolResult(outcome=outcome, data=value, source_ref=reference)
        return Attempt(result, self._step(result, plain))

    def _read_declared(self, given: ToolResult) -> Attempt:
        name = _HASH.sub("", given.source_ref)
        name = "" if name == UNNAMED else name
        if not given.outcome.failed:
            return self.worked(given.outcome, given.data, to_plain(given.data), name)
        error = given.error or ""
        fault = Fault(given.outcome, error, progress_in(error))
        attempt = self.failed(fault, to_plain(given.data), name=name)
        if given.is_retryable:
            return attempt
        result = attempt.result.model_copy(update={"is_retryable": False})
        return Attempt(result, attempt.step, attempt.in_doubt)

    def _read_value(self, value: Any, content: Any, is_error: bool | None) -> Attempt:
        plain = to_plain(content)
        recorded = content if isinstance(content, str) else plain
        step = self.call.model_copy(update={"output": recorded, "is_error": is_error})
        read = read_call(step, Policy(tools={step.name: self.declared}))
        if read.outcome.failed:
            details = read.data if isinstance(read.data, dict | list) else None
            fault = Fault(read.outcome, read.error, progress_in(read.error))
            return self.failed(of_write(fault, self.call) if self.writes else fault, details)
        is_response = content is not value
        return self.worked(read.outcome, plain if is_response else value, recorded)

    def _step(self, result: ToolResult, output: Any) -> ToolCall:
        known = {"output": output, "outcome": result.outcome, "source_ref": result.source_ref}
        return self.call.model_copy(update=known)


def _by_value(plain: Any) -> Any:
    """A payment of 5 and a payment of 5.00 are the same payment."""
    if isinstance(plain, dict):
        return {key: _by_value(value) for key, value in plain.items()}
    if isinstance(plain, list):
        return [_by_value(item) for item in plain]
    is_number = isinstance(plain, int | float | Decimal) and not isinstance(plain, bool)
    return str(Fraction(str(plain))) if is_number else plain


def _traced_part(answer: Answer) -> str:
    """What one agent could not trace must not become a source for the next."""
    if answer.status != "marked" or answer.shadow or not answer.report:
        return answer.text
    cut = {at for f in answer.report.faults for at in range(f.start or 0, f.end or 0)}
    return "".join(c for at, c in enumerate(answer.report.answer) if at not in cut)
