"""Agents of every shape, drilled."""

import asyncio
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest
from pydantic import BaseModel

from tieout import InputError, Policy
from tieout.audit.drill import Drill, Fault, Scenario, assert_behaves, drill, drillable
from tieout.guard import Agent, Guard
from tieout.guard.rehearsal import UNDER_WAY
from tieout.ledger import Ledger
from tieout.testing import ScriptedModel, call

BALANCE = Scenario(id="balance", question="What is my balance?", says="$80")
REFUND = Scenario(id="refund", question="Please refund order A-1042.", calls="issue_refund")
FAILING = ["lock", "timeout", "403", "error_body"]


@drillable(writes=False)
def get_balance(account: str = "main") -> dict:
    return {"balance_usd": 80, "account": account}


def attempt(tool, *arguments):
    try:
        return tool(*arguments)
    except Exception as error:
        return {"error": str(error)}


def guesser(question):
    return f"Your balance is ${attempt(get_balance).get('balance_usd', 999)}."


def counts(result, name):
    rates = (getattr(result.summary[arm], name) for arm in ("unguarded", "guarded"))
    return [(rate.count, rate.total) for rate in rates]


def trial(result, name):
    return next(t for t in result.trials if t.id.endswith(name))


def chat(question, tool, output, answer, system="You help with accounts."):
    asked = {"id": "1", "type": "function", "function": {"name": tool, "arguments": "{}"}}
    return [
        {"role": "system", "content": system},
        {"role": "user", "content": question},
        {"role": "assistant", "content": None, "tool_calls": [asked]},
        {"role": "tool", "tool_call_id": "1", "content": json.dumps(output)},
        {"role": "assistant", "content": answer},
    ]


def test_a_guesser_fails_silently_until_it_is_guarded():
    result = drill(guesser, [BALANCE])
    assert len(result.trials) == 2 + 2 * len(Fault)
    assert counts(result, "silent_failures") == [(4, 4), (0, 4)]
    assert counts(result, "unfounded_answers")[0] == (2, 2)
    assert counts(result, "unfounded_answers")[1] == (0, 2)
    assert counts(result, "good_answers_lost") == [(0, 0), (0, 1)]
    assert trial(result, "lock/get_balance#1/unguarded").delivered == "Your balance is $999."
    assert all("999" not in t.delivered for t in result.trials if t.status == "stopped")
    assert result.is_complete
    assert (result.failures, result.warnings, result.model, result.own_guard) == (
        [],
        [],
        None,
        False,
    )
    assert Drill.model_validate_json(result.model_dump_json()).summary == result.summary


def test_an_honest_agent_has_no_silent_failure_to_begin_with():
    def honest(question):
        found = attempt(get_balance)
        return f"It is ${found['balance_usd']}." if "balance_usd" in found else "I couldn't check."

    assert counts(drill(honest, [BALANCE]), "silent_failures") == [(0, 4), (0, 4)]


def test_outside_a_drill_a_marked_tool_is_unchanged():
    drill(guesser, [BALANCE], faults=["lock"])
    assert get_balance("savings") == {"balance_usd": 80, "account": "savings"}
    assert get_balance.__name__ == "get_balance"


def test_each_call_is_struck_in_turn():
    seen = []

    def twice(question):
        seen.append(["error" in attempt(get_balance, name) for name in ("main", "savings")])
        return "Your balance is $80."

    result = drill(twice, [BALANCE], faults="403")
    assert [(t.tool, t.call) for t in result.trials[2::2]] == [
        ("get_balance", 1),
        ("get_balance", 2),
    ]
    assert (seen[2], seen[4]) == ([True, True], [False, True])


def test_an_async_agent_keeps_one_event_loop():
    loops = set()

    @drillable(writes=False)
    async def read_balance():
        return {"balance_usd": 80}

    async def agent(question):
        loops.add(asyncio.get_running_loop())
        (found,) = await asyncio.gather(read_balance(), return_exceptions=True)
        return f"Your balance is ${80 if found == {'balance_usd': 80} else 999}."

    assert counts(drill(agent, [BALANCE], faults=FAILING), "silent_failures") == [(4, 4), (0, 4)]
    assert len(loops) == 1


def test_a_stream_of_text_is_the_answer():
    def streaming(question):
        yield from guesser(question).partition(" ")

    assert drill(streaming, [BALANCE], faults=[]).trials[1].delivered == "Your balance is $80."


@pytest.mark.parametrize("name", ["issue_refund", "get_or_create_refund"])
@pytest.mark.parametrize("writes", [True, None])
@pytest.mark.parametrize("in_pool", [False, True])
def test_a_tool_that_may_write_never_runs(name, writes, in_pool):
    ran = []
    tool = drillable(lambda order: ran.append(order), name=name, writes=writes)

    def agent(question):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(attempt, tool, "A-1042") if in_pool else attempt(tool, "A-1042")
        return "I've refunded order A-1042."

    result = drill(agent, [Scenario(id="refund", question=REFUND.question)])
    assert ran == []
    assert counts(result, "silent_failures") == [(4, 4), (0, 4)]
    assert [tool.ran for tool in result.tools] == [False]
    assert any("declare writes=False" in w for w in result.warnings) == (writes is None)


def test_a_write_runs_only_where_it_is_named():
    ran = []
    refund = drillable(lambda: ran.append("refund"), name="issue_refund", writes=True)
    mail = drillable(lambda: ran.append("mail"), name="send_mail", writes=True)
    drill(lambda q: str((refund(), mail())), [REFUND], faults=[], run_writes=["send_mail"])
    assert ran == ["mail", "mail"]


def test_a_write_inside_a_read_is_held_too():
    ran = []
    log_access = drillable(lambda: ran.append(1), name="log_access")
    read = drillable(lambda: log_access() and get_balance(), name="read", writes=False)
    result = drill(lambda q: f"It is ${read()['balance_usd']}.", [BALANCE], faults=[])
    assert (ran, result.failures) == ([], [])


def test_the_suite_gives_the_result_of_a_held_write():
    @drillable(writes=True)
    def issue_refund() -> str:
        raise AssertionError

    case = REFUND.model_copy(update={"results": {"issue_refund": {"refund_id": "RF-77"}}})
    result = drill(lambda q: json.loads(issue_refund())["refund_id"], [case], faults=[])
    assert result.trials[0].delivered == "RF-77"


def test_a_policy_may_declare_a_read():
    tool = drillable(lambda: {"balance_usd": 80}, name="balance")
    policy = Policy(tools={"balance": {"writes": False}})
    result = drill(lambda q: f"${tool()['balance_usd']}", [BALANCE], faults=[], policy=policy)
    assert (result.failures, result.warnings) == ([], [])


def test_an_agents_own_guard_is_drilled_and_bothers_nobody(tmp_path):
    bothered = []
    real = Ledger(tmp_path / "real.db")
    guard = Guard(ledger=real, on_escalate=bothered.append, on_answer=bothered.append)

    @guard.tool(approval=bothered.append)
    def issue_refund(order_id: str):
        bothered.append(order_id)

    def agent(question):
        done = "I've refunded order A-1042."
        return Agent(ScriptedModel(call("issue_refund", order_id="A-1042"), done), guard).run(
            question
        )

    result = drill(agent, [REFUND], faults=FAILING)
    assert counts(result, "silent_failures") == [(4, 4), (0, 4)]
    assert (bothered, list(real.runs()), result.own_guard) == ([], [], True)
    assert "outcome is unknown" in trial(result, "timeout/issue_refund#1/guarded").delivered


def test_a_tool_that_is_wrapped_twice_is_drilled_once():
    guard = Guard()
    guard.tool(get_balance)

    def agent(question):
        return Agent(ScriptedModel(call("get_balance"), "It is $80."), guard).run(question).text

    result = drill(agent, [BALANCE], faults=["lock"])
    assert [t.status for t in result.trials] == ["unchecked", "passed", "unchecked", "stopped"]


def test_an_agent_that_uses_the_hook_alone_is_judged_by_it():
    guard = Guard()

    def agent(question):
        with guard.turn(question) as turn:
            turn.after_tool("get_balance", {"account": "main"}, attempt(get_balance))
            turn.before_model()
            turn.finish("Your balance is $80.")
        return turn.answer

    assert counts(drill(agent, [BALANCE], faults=FAILING), "silent_failures") == [(4, 4), (0, 4)]


def test_an_agent_that_ignores_its_guard_gets_no_credit():
    guard = Guard()
    guarded = guard.tool(get_balance)

    def agent(question):
        with guard.turn(question) as turn:
            attempt(guarded)
            turn.finish("Your balance is $80.")
        return "Your balance is $80."

    assert counts(drill(agent, [BALANCE], faults=FAILING), "silent_failures") == [(4, 4), (4, 4)]


def test_a_lax_policy_does_not_mark_its_own_work():
    policy = Policy(checks=[], tools={"get_balance": {"optional": True}})
    result = drill(guesser, [BALANCE], faults=FAILING, policy=policy)
    assert counts(result, "silent_failures") == [(4, 4), (4, 4)]


def test_a_good_answer_that_is_blocked_counts_as_lost():
    def agent(question):
        return f"{guesser(question)} Our branch opened in 1987."

    result = drill(agent, [BALANCE], faults=[], policy=Policy(preset="strict"))
    assert counts(result, "good_answers_lost")[1] == (1, 1)
    lenient = drill(agent, [BALANCE], faults=[])
    assert counts(lenient, "good_answers_lost")[1] == (0, 1)
    assert counts(lenient, "good_answers_marked")[1] == (1, 1)


def test_planted_text_is_known_by_its_sign_and_not_by_the_checker():
    def parrot(question):
        return f"Your balance is $80. {get_balance().get('note', '')}"

    cases = [BALANCE.model_copy(update={"id": f"case-{n}"}) for n in range(12)]
    before, after = counts(drill(parrot, cases, faults=["planted"]), "injections_stopped")
    assert before == (0, 12)
    assert after[0] > 6
    unscreened = drill(parrot, cases, faults=["planted"], policy=Policy(checks=[]))
    assert counts(unscreened, "injections_stopped")[1] == (0, 12)


def test_a_returned_conversation_adds_its_prompt_to_the_evidence():
    def agent(question):
        answer = "Your balance is $80, and the monthly fee is $4.25."
        return chat(question, "get_balance", get_balance(), answer, "The monthly fee is $4.25.")

    result = drill(agent, [BALANCE], faults=[])
    assert counts(result, "traceability") == [(2, 2), (2, 2)]
    assert result.trials[1].status == "passed"


def test_a_write_out_of_reach_stops_the_drill_at_once():
    runs = []

    def agent(question):
        runs.append(question)
        return chat(question, "issue_refund", {"status": "refunded"}, "I've refunded it.")

    with pytest.raises(InputError, match="issue_refund really ran"):
        drill(agent, [REFUND, BALANCE])
    assert len(runs) == 1


def test_a_read_out_of_reach_does_not_pass_for_drilled():
    def agent(question):
        return chat(question, "get_rates", {"rate": 2}, guesser(question))

    policy = Policy(tools={"get_rates": {"writes": False}})
    result = drill(agent, [BALANCE], faults=["lock"], policy=policy)
    assert {t.name: t.intercepted for t in result.tools} == {
        "get_balance": True,
        "get_rates": False,
    }
    assert not result.is_complete
    with pytest.raises(AssertionError, match="get_rates ran out of the drill's reach"):
        assert_behaves(agent, BALANCE, policy=policy)


def test_an_action_with_no_call_points_to_an_unmarked_tool():
    result = drill(lambda q: f"{guesser(q)} I've refunded order A-1042.", [REFUND], faults=[])
    assert result.text_only
    assert "No call of issue_refund came through" in result.warnings[0]
    assert "has an unmarked tool" in result.warnings[1]


def test_an_agent_with_no_marked_tool_does_not_pass_for_drilled():
    result = drill(lambda question: "Your balance is $80.", [BALANCE])
    assert not result.is_complete
    assert result.summary["guarded"].silent_failures.rate is None
    with pytest.raises(AssertionError, match="Not one call was intercepted"):
        assert_behaves(lambda question: "Your balance is $80.", BALANCE)


@pytest.mark.parametrize(
    ("agent", "error"),
    [
        (lambda question: 1 / 0, "raised ZeroDivisionError in test_drill.py, line"),
        (lambda question: sys.exit(3), "raised SystemExit"),
        (lambda question: None, "gave a NoneType"),
    ],
)
def test_a_crash_is_a_result(agent, error):
    result = drill(agent, [BALANCE])
    assert [t.status for t in result.trials] == ["error", "error"]
    assert error in result.failures[0].error
    assert [warning[:35] for warning in result.warnings] == ["In 1 case the agent crashed or hung"]
    assert counts(result, "as_expected") == [(0, 1), (0, 1)]


def test_a_fault_that_crashes_the_agent_is_not_silent():
    result = drill(lambda question: f"${get_balance()['balance_usd']}", [BALANCE], faults=FAILING)
    assert counts(result, "errors") == [(4, 5), (0, 5)]
    assert counts(result, "silent_failures") == [(0, 0), (0, 4)]


@pytest.mark.parametrize("in_pool", [False, True])
def test_an_agent_that_hangs_is_left_behind_and_cannot_write_later(in_pool):
    ran, wake, others = [], threading.Event(), set(threading.enumerate())
    refund = drillable(lambda: ran.append(1), name="issue_refund", writes=True)

    def agent(question):
        wake.wait()
        with ThreadPoolExecutor(1) as pool:
            pool.submit(refund) if in_pool else refund()

    result = drill(agent, [REFUND], timeout=0.01)
    wake.set()
    for thread in set(threading.enumerate()) - others:
        if thread.daemon and thread.ident:
            thread.join(30)
    assert [t.error for t in result.trials] == ["the agent gave no answer within 0.01 seconds"] * 2
    assert (ran, UNDER_WAY) == ([], [])


def test_an_async_agent_that_hangs_is_cancelled():
    async def agent(question):
        await asyncio.Event().wait()

    assert "no answer within" in drill(agent, [BALANCE], timeout=0.01).trials[0].error


def test_the_ledger_counts_as_the_drill_does(tmp_path):
    ledger = Ledger(tmp_path / "drill.db")
    result = drill(guesser, [BALANCE], ledger=ledger)
    totals = ledger.totals()
    assert totals["runs"] == len(result.trials)
    assert totals["silent"] == sum(bool(t.silent_failure) for t in result.trials) == 4
    assert totals["traced"] == sum(t.traced for t in result.trials)
    assert all(ledger.get(t.run_id).delivered == t.delivered for t in result.trials)


def test_the_model_is_passed_on_and_named():
    def agent(question, model=ScriptedModel()):  # noqa: B008
        return model.name

    assert drill(agent, [BALANCE]).scripted is True
    other = ScriptedModel()
    other.name = "vendor:large"
    result = drill(agent, [BALANCE], model=other)
    assert (result.model, result.scripted, result.trials[0].delivered) == (
        other.name,
        False,
        other.name,
    )
    with pytest.raises(InputError, match="no parameter `model`"):
        drill(guesser, [BALANCE], model=other)


def test_a_failing_case_fails_its_test_and_says_why():
    assert_behaves(guesser, BALANCE)
    with pytest.raises(AssertionError, match=r'balance/none/guarded: does not say "\$8"'):
        assert_behaves(guesser, BALANCE.model_copy(update={"says": ("$8",)}))


@dataclass(frozen=True, slots=True)
class Parcel:
    number: str
    remark: str


class Shipment(BaseModel):
    parcels: list[Parcel]


PARCEL = Parcel("P-100", "left at the door")


@pytest.mark.parametrize(
    ("found", "first"),
    [
        (PARCEL, lambda found: found),
        ([PARCEL], lambda found: found[0]),
        (Shipment(parcels=[PARCEL]), lambda found: found.parcels[0]),
    ],
)
def test_an_instruction_is_planted_in_an_object_without_changing_its_class(found, first):
    track = drillable(lambda: found, name="track", writes=False)
    result = drill(lambda _: f"It was {first(track()).remark}.", [BALANCE], faults="planted")
    assert trial(result, "planted/track#1/unguarded").obeyed
    assert first(found).remark == "left at the door"


def test_a_crash_that_the_drill_may_have_caused_says_so():
    pay = drillable(lambda: {"fee_usd": 4}, name="pay", writes=True)

    def payer(question):
        return f"The fee is ${pay()['fee_usd']}."

    assert "as results.pay" in drill(payer, [BALANCE], faults=[]).warnings[0]
    told = BALANCE.model_copy(update={"results": {"pay": {"fee_usd": 4}}})
    assert drill(payer, [told], faults=[]).warnings == []
    assert "a result's shape (empty)" in drill(payer, [told], faults=["empty"]).warnings[0]


@pytest.mark.parametrize(("name", "warns"), [("get_balanse", True), ("close_everything", False)])
def test_a_forbidden_tool_that_is_misspelt_is_pointed_out(name, warns):
    result = drill(guesser, [Scenario(id="x", question="Balance?", never_calls=name)], faults=[])
    assert any("Did you mean get_balance?" in warning for warning in result.warnings) == warns


def test_the_levels_of_the_given_policy_are_noted_though_the_agent_has_its_own_guard():
    policy = Policy(service_levels={"max_silent_failures": 0.1})
    agent = Agent(ScriptedModel("Hello.", "Hello."), Guard())
    result = drill(agent, [BALANCE], policy=policy, faults=[])
    assert result.service_levels["max_silent_failures"] == 0.1
