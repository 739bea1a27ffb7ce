"""From a draft to what the user gets: the check, the repair, and the honest fallback."""

from collections.abc import AsyncIterable, Callable, Iterable, Mapping
from functools import partial
from typing import TypeAlias

from tieout.checks.case import Check
from tieout.engine import check
from tieout.errors import GuardError
from tieout.guard.answer import Answer, Event, HardStop, Status
from tieout.guard.marks import annotate
from tieout.guard.recording import committed, report_to_telemetry
from tieout.guard.state import TurnState, log
from tieout.guard.steps import Steps, Work
from tieout.guard.structured import outline
from tieout.guard.untold import check_untold
from tieout.guard.wording import message, prompt, repair_prompt
from tieout.report import Decision, Report
from tieout.run import Message, Run

Draft: TypeAlias = str | Iterable[str | None] | AsyncIterable[str | None] | None
Repair: TypeAlias = Callable[[str, str], Steps[Draft]]  # takes the blocked draft and the feedback

_NO_DRAFT = "a draft is the model's text, or a stream of pieces of that text"


def release(state: TurnState, draft: Draft, repair: Repair | None) -> Steps[Answer]:
    if state.halted:
        return (yield from conclude_stopped(state))
    state.ensure_open()
    reports = state.reports  # of earlier drafts too, where a repair went on to call a tool
    repairs_left = state.policy.guard.repairs - sum(e.kind == "repair" for e in state.events)
    text = yield from _in_full(draft, state)
    is_json = outline(text) is not None  # which a mark, or prose in its place, would break
    # JSON takes no mark, so another turn would trust its untraced values.
    sound = {Decision.PASS} if is_json and state.is_nested else {Decision.PASS, Decision.REVIEW}
    while not state.halted:
        report = yield from checked(text, state)
        reports += [report] if report else []
        if state.halted:  # a call that was still running has failed
            break
        if state.shadow:
            status: Status = "stopped" if state.stopped else _status(report)
            return (yield from _conclude(state, text, status, text, reports))
        if report and report.decision in sound:
            marked = text if is_json else annotate(report, state)
            return (yield from _conclude(state, marked, _status(report), text, reports))
        if repair is None or not repairs_left:
            break
        repairs_left -= 1
        state.emit("repair")
        feedback = repair_prompt(report) + (prompt("same_form") if is_json else "")
        try:
            again = yield from _in_full((yield from repair(text, feedback)), state)
        except state.signals:
            raise
        except Exception:
            if not state.halted:
                log.exception("the repair failed")
            break
        if is_json and outline(again) is None:
            break
        text = again
    if state.halted:
        return (yield from _conclude(state, state.stop_message(), "stopped", text, reports))
    fallback = state.with_effects(message(state.policy, "withheld"))
    return (yield from _conclude(state, fallback, "withheld", text, reports))


def conclude_stopped(state: TurnState) -> Steps[Answer]:
    text = state.stop_message()
    return state.answer or (yield from _conclude(state, text, "stopped", "", state.reports))


def _status(report: Report | None) -> Status:
    if report is None or report.decision is Decision.BLOCK:
        return "withheld"
    return "passed" if report.decision is Decision.PASS else "marked"


def checked(text: str, state: TurnState) -> Steps[Report | None]:
    """None for a draft that is empty or cannot be checked, which never goes out."""
    if not text.strip():
        return None
    state.emit("check")
    run = Run(steps=tuple(state.steps), answer=outline(text) or text)
    policy = state.full_policy()
    extra_checks: list[Check] = [partial(check_untold, state.effects), *state.setup.extra_checks]
    try:
        report: Report = yield Work(partial(check, run, policy=policy, extra_checks=extra_checks))
    except Exception:
        log.exception("the answer could not be checked")
        return None
    return report


def _in_full(draft: Draft, state: TurnState) -> Steps[str]:
    """Text that is released cannot be recalled, so a stream is read to its end first."""
    if draft is None or isinstance(draft, str):
        return draft or ""
    if isinstance(draft, Mapping) or not isinstance(draft, Iterable | AsyncIterable):
        raise GuardError(_NO_DRAFT)
    chunks: list[str] = []

    def take(chunk: str | None) -> None:
        state.ensure_open()
        if not isinstance(chunk, str | None):
            raise GuardError(_NO_DRAFT)
        chunks.append(chunk or "")
        state.announce(Event(kind="writing"))

    def read(stream: Iterable[str | None]) -> None:
        for chunk in stream:
            take(chunk)

    async def aread(stream: AsyncIterable[str | None]) -> None:
        async for chunk in stream:
            take(chunk)

    try:
        state.ensure_open()
        yield Work(
            partial(aread, draft) if isinstance(draft, AsyncIterable) else partial(read, draft)
        )
    except HardStop:
        if not state.halted:
            raise
    return "".join(chunks)


def _conclude(
    state: TurnState, text: str, status: Status, draft: str, reports: list[Report]
) -> Steps[Answer]:
    """Every turn ends here, and nothing reaches the user before it."""
    policy = state.full_policy()

    def answer_of(text: str, status: Status) -> Answer:
        return Answer(
            text=text,
            status=status,
            shadow=state.shadow,
            reports=tuple(reports),
            run=Run(steps=tuple(state.steps), answer=outline(draft) or draft or text),
            history=(*state.seen, Message(role="assistant", text=text)),
            events=tuple(state.events),
            usage=state.usage,
            policy=policy,
        )

    meant = state.answer = answer_of(text, status)
    must_be_stored = policy.ledger.on_failure == "withhold" and state.setup.ledger is not None
    if must_be_stored and status in ("passed", "marked") and not state.shadow:
        # Until the commit, this is all that another thread or a cancelled caller can get.
        state.answer = answer_of(state.with_effects(message(policy, "unrecorded")), "withheld")
    answer = state.answer = (yield from committed(state, meant)) or state.answer
    if not state.rehearsal:
        report_to_telemetry(state, answer)
        if answer.status in ("withheld", "stopped") and not state.shadow:
            yield from _tell("on_escalate", state.setup.on_escalate, answer)
        yield from _tell("on_answer", state.setup.on_answer, answer)
    state.announce(Event(kind="answer", answer=answer))
    return answer


def _tell(name: str, listener: Callable[[Answer], object] | None, answer: Answer) -> Steps[None]:
    if listener:
        try:
            yield Work(partial(listener, answer))
        except Exception:  # the user still gets the answer
            log.exception("%s failed", name)
