"""What only LangChain and LangGraph have: interrupts, commands, other middleware, subgraphs."""

import pytest
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelCallLimitMiddleware,
    dynamic_prompt,
    wrap_model_call,
)
from langchain.tools import ToolRuntime, tool
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from tests.integrations.drivers.langchain import LangChain
from tests.integrations.scenarios import (
    ASK_REFUND,
    GOOD,
    META,
    NETFLIX,
    QUESTION,
    REFUND,
    REFUNDED,
    WRONG,
    Quote,
    assert_no_wrong_figure,
    calls_of,
    quote,
)
from tieout.guard import GuardError
from tieout.integrations.langchain import answer_of
from tieout.models import Reply

pytestmark = pytest.mark.heavy
THREAD = {"configurable": {"thread_id": "one"}}


@pytest.fixture
def kind():
    return LangChain, "sync"


def asking(question):
    return {"messages": [("user", question)]}


@pytest.mark.parametrize("is_guarded", [False, True])
def test_an_interrupt_in_a_tool_pauses_the_run(desk, is_guarded):
    desk.on_call = lambda: interrupt("May I?")
    wrap = is_guarded and (lambda guard, _, refund: [guard.tool(refund)])
    agent = desk.start(REFUND, REFUNDED, wrap=wrap).driver.agent
    paused = agent.invoke(asking(ASK_REFUND), THREAD)
    assert (paused["__interrupt__"][0].value, answer_of(paused)) == ("May I?", None)
    answer = answer_of(agent.invoke(Command(resume=True), THREAD))
    assert (answer.status, answer.text) == ("passed", REFUNDED)


def test_an_interrupt_can_be_the_approval_gate(desk):
    def wrap(guard, _, refund):
        return [guard.tool(refund, approval=lambda asked: interrupt(asked.name))]

    agent = desk.start(REFUND, REFUNDED, wrap=wrap).driver.agent
    agent.invoke(asking(ASK_REFUND), THREAD)
    assert desk.ran == []
    assert answer_of(agent.invoke(Command(resume=True), THREAD)).status == "passed"


@pytest.mark.parametrize(
    ("decision", "surprise", "status"),
    [
        ("approve", None, "passed"),
        ("reject", None, "withheld"),
        ("approve", TimeoutError(), "stopped"),
    ],
)
def test_a_resumed_run_is_still_guarded(desk, decision, surprise, status):
    desk.surprises = [surprise]
    desk.start(REFUND, REFUNDED, REFUNDED)
    agent = desk.driver.build([HumanInTheLoopMiddleware({"refund_order": True})])
    agent.invoke(asking(ASK_REFUND), THREAD)
    result = agent.invoke(Command(resume={"decisions": [{"type": decision}]}), THREAD)
    assert answer_of(result).status == status
    assert ("outcome is unknown" in result["messages"][-1].text) == (status == "stopped")


def test_a_command_is_evidence_and_the_runtime_is_not(desk):
    def get_close(ticker: str, runtime: ToolRuntime) -> Command:
        """The close."""
        message = ToolMessage('{"close": 500}', tool_call_id=runtime.tool_call_id)
        return Command(update={"messages": [message]})

    assert desk.start(META, GOOD, wrap=lambda *_: [get_close]).ask().status == "passed"

    def wrap(guard, *_):
        @guard.tool
        def get_close(ticker: str, runtime: ToolRuntime) -> dict:
            """The close."""
            return {"close": 500}

        return [get_close]

    (made,) = calls_of(desk.start(META, GOOD, wrap=wrap).ask().answer)
    assert made.arguments == {"ticker": "META"}


@pytest.mark.parametrize(("line", "status"), [(META, "passed"), (NETFLIX, "stopped")])
def test_a_tool_that_returns_directly_concludes_the_turn(desk, line, status):
    desk.start(line, wrap=lambda _, get_close, __: [tool(get_close, return_direct=True)])
    result = desk.driver.agent.invoke(asking(QUESTION), THREAD)
    answer = answer_of(result)
    assert (answer.status, answer.text) == (status, result["messages"][-1].text)


def test_the_prompt_of_another_middleware_is_evidence(desk):
    agent = desk.start(GOOD).driver.build([dynamic_prompt(lambda _: "META closed at $500.")])
    assert answer_of(agent.invoke(asking(QUESTION), THREAD)).status == "passed"


def test_a_graph_that_holds_the_agent_streams_nothing_unchecked(desk):
    graph = StateGraph(MessagesState).add_node("desk", desk.start(META, WRONG, GOOD).driver.agent)
    stream = graph.add_edge(START, "desk").compile().stream
    events = list(stream(asking(QUESTION), THREAD, stream_mode="messages", subgraphs=True))
    assert_no_wrong_figure(events)
    assert answer_of(events[-1][1][0]).text == GOOD


def test_a_structured_answer_beside_a_call_waits_for_its_evidence(desk):
    delivered = desk.start(Reply(quote(812), (META,)), quote(500), output=Quote).ask()
    assert delivered.output.close == 500
    assert_no_wrong_figure(delivered.history)


def test_an_earlier_structured_answer_is_no_evidence(desk):
    desk.start(quote(812), quote(812), output=Quote).ask()
    assert desk.ask().status == "marked"


def test_a_checkpoint_keeps_the_run_id_and_no_draft(desk):
    delivered = desk.start(META, WRONG, GOOD).ask()
    saved = desk.driver.agent.get_state({"configurable": {"thread_id": "thread "}}).values
    stamp = saved["messages"][-1].response_metadata["tieout"]
    assert stamp == {"status": "passed", "run_id": delivered.run_id}
    assert list(saved) == ["messages"]


def test_a_guarded_tool_that_is_given_without_its_guard_is_refused(desk):
    def wrap(guard, _, refund):
        guard.tool(refund, requires=lambda: False)
        return [refund]

    with pytest.raises(GuardError, match="without its guard"):
        desk.start(REFUND, wrap=wrap).ask(ASK_REFUND)
    assert desk.ran == []


def test_a_run_that_another_middleware_ends_is_recorded(desk):
    agent = desk.start(REFUND).driver.build([ModelCallLimitMiddleware(run_limit=1)])
    agent.invoke(asking(ASK_REFUND), THREAD)
    assert desk.last_recorded() == ("unfinished", ["refund_order"])


def test_a_reply_is_streamed_once_and_no_tracer_counts_it_twice(desk):
    class Tracer(BaseCallbackHandler):
        requests = 0

        def on_llm_end(self, *_, **__):
            self.requests += 1

    tracer, agent = Tracer(), desk.start(META, WRONG, GOOD).driver.agent
    stream = agent.stream(
        asking(QUESTION), {**THREAD, "callbacks": [tracer]}, stream_mode="messages"
    )
    assert [message.type for message, _ in stream] == ["AIMessageChunk", "tool", "AIMessageChunk"]
    assert tracer.requests == desk.model_calls


def test_history_that_the_provider_keeps_is_refused(desk):
    @wrap_model_call
    def continues(request, handler):
        return handler(request.override(model_settings={"previous_response_id": "held_1"}))

    with pytest.raises(GuardError, match="pass all the messages"):
        desk.start().driver.build([continues]).invoke(asking(QUESTION), THREAD)
