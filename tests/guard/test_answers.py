"""The check before release: repair, fallback, marks, footnotes, shadow mode and streams."""

import asyncio
import json

import pytest

from tests.guard.harness import Source, new_guard, outcome_of
from tieout import Finding
from tieout.guard import Agent, Answer, Guard, GuardError
from tieout.models import ModelError, Reply, Usage
from tieout.testing import ScriptedModel, call

PLAN = {"copay_usd": {"primary_care": 25, "specialist": 40}}
QUESTION = "What is my specialist copay?"
WRONG, RIGHT = "Your specialist copay is $25.", "Your specialist copay is $40."
UNTRACED = f"{RIGHT} Parking costs $12."


def plan_agent(*drafts, guard=None, source=None, **policy):
    guarding = new_guard(guard, **policy)
    guarding.tool(source or Source(PLAN), name="get_plan")
    return Agent(ScriptedModel(call("get_plan"), *drafts), guarding)


def test_a_good_answer_is_untouched(ask):
    answer = ask(plan_agent(RIGHT), QUESTION)
    assert (str(answer), answer.status, answer.repaired) == (RIGHT, "passed", False)
    assert Answer.model_validate_json(answer.model_dump_json()).text == RIGHT


def test_a_blocked_answer_is_repaired_with_the_right_value(ask):
    agent = plan_agent(WRONG, RIGHT)
    answer = ask(agent, QUESTION)
    assert (answer.text, answer.repaired) == (RIGHT, True)
    assert [report.decision for report in answer.reports] == ["block", "pass"]
    problem = json.loads(agent.model.requests[-1][-1].text.splitlines()[1])
    assert (problem["you_wrote"], problem["right_value"]) == ("$25", "$40")
    said = [step.text for step in answer.history if step.kind == "message"]
    assert said == [agent.guard.grounding_prompt, QUESTION, RIGHT]


@pytest.mark.parametrize("repairs", [0, 1, 3])
def test_repairs_are_bounded_and_then_come_the_fallback_and_the_escalation(repairs, ask):
    escalated = []

    async def escalate(answer):
        escalated.append(answer.report.answer)

    settings = {"repairs": repairs, "messages": {"withheld": "Call us {soon}."}}
    agent = plan_agent(*[WRONG] * 9, guard=settings, hooks={"on_escalate": escalate})
    answer = ask(agent, QUESTION)
    assert (answer.text, answer.status, escalated) == ("Call us {soon}.", "withheld", [WRONG])
    assert len(agent.model.requests) == 2 + repairs


@pytest.mark.parametrize("reply", [ModelError("down"), "", Reply(RIGHT, finish="length")], ids=repr)
def test_a_repair_that_fails_releases_nothing(reply, ask):
    assert "$" not in ask(plan_agent(WRONG, reply), QUESTION).text


def test_a_tool_that_fails_during_the_repair_stops_the_turn(ask):
    agent = plan_agent(WRONG, call("get_plan"), RIGHT, source=Source(PLAN, RuntimeError()))
    assert (ask(agent, QUESTION).status, len(agent.model.requests)) == ("stopped", 3)


def test_a_model_that_fails_before_anything_was_done_raises(ask):
    with pytest.raises(ModelError, match="bad key"):
        ask(plan_agent(ModelError("bad key")), QUESTION)


def test_under_review_untraced_values_are_marked_and_under_strict_held():
    marked = plan_agent(UNTRACED).run(QUESTION)
    assert (marked.status, marked.text) == ("marked", f"{RIGHT} Parking costs $12 [unverified].")
    assert plan_agent(UNTRACED, UNTRACED, preset="strict").run(QUESTION).status == "withheld"


def test_your_own_checks_run_and_a_crash_is_told():
    def forbid(case):
        yield Finding(rule="custom.no", verdict="contradicted", reason="No.")

    assert Guard(extra_checks=[forbid]).turn("Hi").finish("Hello.").status == "withheld"
    crashed = Guard(extra_checks=[lambda case: 1 / 0]).turn("Hi").finish("Hello.")
    assert crashed.text == "Hello.\n\nNote: parts of this answer could not be verified."


def test_a_broken_callback_does_not_change_the_turn(caplog):
    hooks = {"on_event": lambda event: 1 / 0, "on_escalate": lambda answer: 1 / 0}
    assert plan_agent(WRONG, WRONG, hooks=hooks).run(QUESTION).status == "withheld"
    assert {"on_event failed", "on_escalate failed"} <= set(caplog.messages)


@pytest.mark.parametrize(
    ("ending", "status"),
    [(PLAN, "withheld"), ("Error: database is locked", "withheld"), (RuntimeError(), "stopped")],
)
def test_shadow_mode_records_and_changes_nothing(ending, status, ask):
    escalated, source = [], Source(ending)
    settings, hooks = {"shadow": True, "footnotes": True}, {"on_escalate": escalated.append}
    answer = ask(plan_agent(WRONG, guard=settings, source=source, hooks=hooks), QUESTION)
    assert (answer.text, answer.shadow, source.runs, escalated) == (WRONG, True, 1, [])
    assert (answer.status, answer.report.decision) == (status, "block")


def test_footnotes_name_the_source_and_the_cell():
    answer = plan_agent(RIGHT, guard={"footnotes": True}).run(QUESTION)
    reference = answer.report.tool_calls[0].source_ref
    assert answer.text == (
        f"Your specialist copay is $40 [^1].\n\nSources:\n[^1]: {reference} /copay_usd/specialist"
    )


def test_a_footnote_shows_no_path():
    turn = new_guard({"footnotes": True}).turn(QUESTION)
    turn.add_document("The specialist copay is $40.", "/srv/plans/silver.md")
    assert "[^1]: [path]:" in turn.finish(RIGHT).text


def test_documents_are_evidence_and_reach_the_model():
    agent = Agent(ScriptedModel(RIGHT), new_guard())
    answer = agent.run(QUESTION, documents={"plan": "The specialist copay is $40."})
    assert (answer.status, agent.model.requests[0][1].name) == ("passed", "plan")


@pytest.mark.parametrize("form", [list, tuple, lambda texts: texts[0]])
def test_documents_need_no_names(form, ask):
    agent = Agent(ScriptedModel(RIGHT), new_guard())
    answer = ask(agent, QUESTION, documents=form(["The specialist copay is $40."]))
    assert (answer.status, agent.model.requests[0][1].name) == ("passed", "document 1")
    with pytest.raises(GuardError, match="documents must be"):
        ask(agent, QUESTION, documents=5)


@pytest.mark.parametrize("finish", ["length", "refused"])
def test_shadow_mode_records_a_reply_that_would_have_stopped_the_turn(finish, ask):
    answer = ask(plan_agent(Reply("Your", finish=finish), guard={"shadow": True}), QUESTION)
    assert (answer.status, answer.text) == ("stopped", "Your")


def test_tokens_are_counted_over_the_whole_turn(ask):
    lines = Reply(calls=(call("get_plan"),), usage=Usage(10, 1)), Reply(RIGHT, usage=Usage(20, 2))
    agent = Agent(ScriptedModel(*lines), plan_agent().guard)
    assert ask(agent, QUESTION).usage == Usage(30, 3)


def test_events_flow_while_the_turn_runs_and_hold_no_draft():
    source = Source(PLAN)
    events = plan_agent(WRONG, RIGHT, source=source).stream(QUESTION)
    assert [next(events).kind, next(events).kind, source.runs] == ["model", "call", 0]
    *progress, last = events
    assert " ".join(e.kind for e in progress) == "result model check repair model check"
    assert "copay" not in str(progress)
    assert (last.kind, last.answer.text) == ("answer", RIGHT)


def test_leaving_an_async_stream_ends_the_turn():
    guard, cancelled = new_guard(), asyncio.Event()

    @guard.tool
    async def get_plan():
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    model = ScriptedModel(call("get_plan"), RIGHT)

    async def leave_early():
        events = Agent(model, guard).astream(QUESTION)
        while (await anext(events)).kind != "call":
            pass
        await events.aclose()
        await asyncio.wait_for(cancelled.wait(), 60)

    asyncio.run(leave_early())
    assert len(model.requests) == 1


@pytest.mark.parametrize("use_async", [False, True])
def test_a_streamed_draft_is_held_until_it_is_checked(use_async):
    kinds = []
    turn = new_guard(hooks={"on_event": lambda event: kinds.append(event.kind)}).turn(QUESTION)
    turn.after_tool("get_plan", {}, PLAN)

    def pieces(text):
        yield from (text[:-2], None, text[-2:])  # split inside the figure

    async def apieces(text):
        for piece in pieces(text):
            yield piece

    if use_async:
        answer = asyncio.run(turn.afinish(apieces(WRONG), repair=lambda _: apieces(RIGHT)))
    else:
        answer = turn.finish(pieces(WRONG), repair=lambda _: pieces(RIGHT))
    assert (answer.text, answer.repaired, kinds.count("writing")) == (RIGHT, True, 6)


def test_a_stream_is_read_no_further_once_a_tool_in_it_has_failed():
    turn = new_guard().turn(QUESTION)

    def careless_agent():
        yield "Let me look. "
        turn.after_tool("get_plan", {}, RuntimeError())
        yield "Your specialist "
        pytest.fail("the stream was read on")

    assert turn.finish(careless_agent()).status == "stopped"


def test_a_conversation_goes_on_from_its_saved_json():
    agent = plan_agent(RIGHT, RIGHT)
    saved = json.loads(agent.run(QUESTION).model_dump_json())
    assert agent.run("Say that again?", history=saved["history"]).status == "passed"


def test_another_agent_as_a_tool_gives_its_text_or_its_failure_and_no_draft():
    good, bad = plan_agent(RIGHT), plan_agent(UNTRACED, UNTRACED, preset="strict")
    assert outcome_of(good.run(QUESTION)).data == RIGHT
    withheld = outcome_of(bad.run(QUESTION))
    assert withheld.outcome == "permanent" and "$12" not in str(withheld)


def test_what_another_agent_could_not_trace_is_no_evidence():
    marked = plan_agent(UNTRACED).run(QUESTION)
    assert marked.status == "marked"
    turn = Guard().turn(QUESTION)
    assert turn.after_tool("ask_colleague", {}, marked).result.data == marked.text
    assert turn.finish(UNTRACED).status != "passed"
