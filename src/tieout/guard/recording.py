"""Keeps the record of a turn: in the ledger, and for the user's telemetry."""

import sys
from functools import partial
from time import monotonic
from typing import Any

from tieout.guard.answer import Answer
from tieout.guard.state import TurnState, log
from tieout.guard.steps import Steps, Work
from tieout.run import Run


def committed(state: TurnState, answer: Answer) -> Steps[Answer | None]:
    """The answer with its `run_id`, or None if a ledger should have it and does not."""
    if state.setup.ledger is None or state.rehearsal:
        return answer
    facts = {"reports": answer.reports, "delivered": answer.text, "status": answer.status}
    run_id = yield from _record(state, answer.run, facts)
    return answer.model_copy(update={"run_id": run_id}) if run_id else None


def record_unfinished(state: TurnState) -> Steps[None]:
    """A turn that ends in an exception has no answer, but its calls were made."""
    if state.setup.ledger is not None and not state.rehearsal and state.answer is None:
        facts = {"reports": (), "delivered": "", "status": "unfinished"}
        yield from _record(state, Run(steps=tuple(state.steps), answer=""), facts)


def report_to_telemetry(state: TurnState, answer: Answer) -> None:
    # A program that has set up a provider has imported the package.
    if "opentelemetry.trace" in sys.modules and state.policy.telemetry.enabled:
        from tieout.guard.telemetry import emit

        try:
            emit(answer, state.started_at)
        except Exception:
            log.exception("telemetry failed")


def _record(state: TurnState, run: Run, facts: dict[str, Any]) -> Steps[str | None]:
    from tieout.ledger.records import Happening

    assert state.setup.ledger is not None
    write = partial(
        state.setup.ledger.record,
        run,
        policy=state.full_policy(),
        shadow=state.shadow,
        events=[Happening(**vars(event)) for event in state.events],
        latency_ms=round((monotonic() - state.started) * 1000, 3),
        **facts,
    )
    try:
        run_id: str = yield Work(write)
    except Exception as error:
        log.error("the turn could not be recorded: %s", error)
        return None
    return run_id
