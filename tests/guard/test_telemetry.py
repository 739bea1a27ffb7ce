"""Spans and metrics reach the user's own provider, with no content unless it is asked for."""

import pytest
from opentelemetry import metrics, trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from tieout import Policy
from tieout.guard import Agent, Guard
from tieout.testing import ScriptedModel, call


@pytest.fixture(scope="module")
def providers():
    spans, reader, tracing = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
    tracing.add_span_processor(SimpleSpanProcessor(spans))
    trace.set_tracer_provider(tracing)
    metrics.set_meter_provider(MeterProvider([reader]))
    yield spans, reader
    tracing.shutdown()


def spans_of_a_turn(providers, **settings):
    guard = Guard(Policy(guard={"retry_wait": 0}, telemetry=settings))
    errors = [TimeoutError("secret host")]

    @guard.tool(writes=False)
    def get_plan(member: str):
        if errors:
            raise errors.pop()
        return {"copay": 41.5}

    providers[0].clear()
    model = ScriptedModel(call("get_plan", member="secret-7"), "Your copay is $41.50.")
    with trace.get_tracer("app").start_as_current_span("request"):
        Agent(model, guard).run("My secret copay?")
    return providers[0].get_finished_spans()


def test_a_turn_is_a_span_with_one_for_each_attempt(providers):
    failed, worked, turn, request = spans = spans_of_a_turn(providers)
    assert (turn.name, turn.parent.span_id) == ("invoke_agent", request.context.span_id)
    assert turn.attributes["tieout.decision"] == "pass"
    assert turn.attributes["gen_ai.usage.output_tokens"] > 0
    assert failed.parent.span_id == worked.parent.span_id == turn.context.span_id
    assert (failed.attributes["error.type"], failed.status.is_ok) == ("transient", False)
    assert worked.attributes["gen_ai.tool.name"] == "get_plan"
    assert turn.start_time <= failed.start_time <= worked.end_time <= turn.end_time
    measured = providers[1].get_metrics_data().to_json()
    assert all(name in measured for name in ("tieout.turns", "gen_ai.client.operation.duration"))
    said = str([(dict(s.attributes), [dict(e.attributes) for e in s.events]) for s in spans])
    assert "secret" not in said + measured
    assert "41.5" not in said


def test_content_and_silence_are_the_users_choice(providers):
    _, worked, turn, _ = spans_of_a_turn(providers, content=True)
    assert "secret-7" in worked.attributes["gen_ai.tool.call.arguments"]
    assert "$41.50" in turn.attributes["gen_ai.output.messages"]
    assert [span.name for span in spans_of_a_turn(providers, enabled=False)] == ["request"]
