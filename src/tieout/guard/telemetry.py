"""A finished turn as OpenTelemetry spans and metrics, in the GenAI conventions.

They go to the global providers, which are the user's to set up. tieout attaches no exporter.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from opentelemetry import metrics, trace

from tieout._version import __version__
from tieout.guard.answer import Answer, Event
from tieout.models.chat import as_text
from tieout.report import Report
from tieout.run import ToolCall

_tracer = trace.get_tracer("tieout", __version__)
_meter = metrics.get_meter("tieout", __version__)
_durations = _meter.create_histogram("gen_ai.client.operation.duration", "s")
_tokens = _meter.create_histogram("gen_ai.client.token.usage", "{token}")
_turns = _meter.create_counter("tieout.turns", "{turn}")
_findings = _meter.create_counter("tieout.findings", "{finding}")

_OPERATION = "gen_ai.operation.name"
_TURN = {_OPERATION: "invoke_agent", "gen_ai.provider.name": "tieout"}
_MOMENTS = ("model", "retry", "stop", "repair", "injection")


def emit(answer: Answer, started: datetime) -> None:
    ending: dict[str, Any] = {"tieout.status": answer.status, "tieout.shadow": answer.shadow}
    if answer.report:
        ending["tieout.decision"] = answer.report.decision.value
    span = _tracer.start_span("invoke_agent", start_time=_nanoseconds(started))
    if span.is_recording():
        span.set_attributes({**_TURN, **ending, **_about(answer)})
        for event in answer.events:
            if event.kind in _MOMENTS:
                tool = {"gen_ai.tool.name": event.tool} if event.tool else {}
                span.add_event(f"tieout.{event.kind}", tool, _nanoseconds(event.at))
        for report in answer.reports:
            span.add_event("gen_ai.evaluation.result", _evaluation(report))
        if answer.status == "stopped" and not answer.shadow:
            span.set_status(trace.StatusCode.ERROR)
            span.set_attribute("error.type", "hard_stop")
    for began, result in _attempts(answer):
        _emit_call(answer, began, result, span)
    span.end()
    _durations.record((datetime.now(UTC) - started).total_seconds(), _TURN)
    _turns.add(1, ending)
    for kind, count in _usage(answer).items():
        _tokens.record(count, {**_TURN, "gen_ai.token.type": kind})
    for finding in answer.report.findings if answer.report else ():
        _findings.add(1, {"tieout.rule": finding.rule, "tieout.verdict": finding.verdict.value})


def _usage(answer: Answer) -> dict[str, int]:
    usage = answer.usage
    counted = {"input": usage.input_tokens, "output": usage.output_tokens}
    return counted if usage.total_tokens else {}


def _about(answer: Answer) -> dict[str, Any]:
    about: dict[str, Any] = {f"gen_ai.usage.{k}_tokens": n for k, n in _usage(answer).items()}
    about["tieout.policy_ref"] = answer.policy.ref
    if answer.run_id:
        about["tieout.run_id"] = answer.run_id
    if answer.policy.telemetry.content:
        about["gen_ai.input.messages"] = _messages("user", answer.run.question)
        about["gen_ai.output.messages"] = _messages("assistant", answer.text)
    return about


def _messages(role: str, text: str) -> str:
    return as_text([{"role": role, "parts": [{"type": "text", "content": text}]}])


def _evaluation(report: Report) -> dict[str, Any]:
    traced = report.traceability
    return {
        "gen_ai.evaluation.name": "tieout",
        "gen_ai.evaluation.score.label": report.decision.value,
        **({} if traced is None else {"gen_ai.evaluation.score.value": traced}),
        "tieout.faults": sorted({fault.rule for fault in report.faults}),
    }


def _attempts(answer: Answer) -> Iterator[tuple[datetime, Event]]:
    """Each result, and when its call began. One that the guard did not run took no time."""
    running: dict[str | None, deque[datetime]] = defaultdict(deque)
    for event in answer.events:
        if event.kind == "call":
            running[event.tool].append(event.at)
        elif event.kind == "result":
            yield (running[event.tool].popleft() if running[event.tool] else event.at), event


def _emit_call(answer: Answer, began: datetime, result: Event, parent: trace.Span) -> None:
    about = {_OPERATION: "execute_tool", "gen_ai.tool.name": result.tool or ""}
    if result.outcome and result.outcome.failed:
        about["error.type"] = result.outcome.value
    _durations.record((result.at - began).total_seconds(), about)
    span = _tracer.start_span(
        f"execute_tool {result.tool}",
        trace.set_span_in_context(parent),
        attributes={**about, "tieout.outcome": str(result.outcome)},
        start_time=_nanoseconds(began),
    )
    if "error.type" in about:
        span.set_status(trace.StatusCode.ERROR)
    calls = (step for step in reversed(answer.run.steps) if isinstance(step, ToolCall))
    if call := next((c for c in calls if c.source_ref == result.source_ref), None):
        span.set_attribute("gen_ai.tool.call.id", call.id)
        if answer.policy.telemetry.content:
            span.set_attribute("gen_ai.tool.call.arguments", as_text(call.arguments))
            span.set_attribute("gen_ai.tool.call.result", as_text(call.output))
    span.end(_nanoseconds(result.at))


def _nanoseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1e6) * 1000
