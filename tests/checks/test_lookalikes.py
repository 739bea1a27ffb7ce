"""A real number is not backed where its source says that it is something else."""

import pytest

from tests.checks.tying import call, check, faulted, twins, user

CLAIMS = [
    call(
        "list_claims",
        [
            {"id": "CLM-10021", "billed": 1200, "paid": 960},
            {"id": "CLM-10022", "billed": 450, "paid": 0},
            {"id": "CLM-10023", "billed": 3100, "paid": None},
        ],
    )
]
ACCOUNTS = [
    call(
        "accounts",
        [
            {"name": "Checking", "balance": -142.18},
            {"name": "Savings", "balance": 8200.55, "apy": 4.25},
        ],
    )
]
LOOKALIKES = [
    (
        [call("get_close", {"close": 500.25}, ticker="META")],
        "{META closed at $500.25|AMZN closed at $500.25}.",
    ),
    (
        [call("get_close", {"close": 500.25}, ticker="META"), call("get_close", [], ticker="NFLX")],
        "{META closed at $500.25|NFLX closed at $500.25}.",
    ),
    (
        [call("get_plan", {"in_network_copay": 30})],
        "Your {copay is $30|out-of-network copay is $30}.",
    ),
    ([call("get_card", {"apr": 24.99, "cash_apr": 29.99})], "The cash APR is {29.99%|24.99%}."),
    (
        [call("search", "Late payments incur a $40 fee. Returned payments incur a $29 fee.")],
        "The late fee is {$40|$29}.",
    ),
    (
        [call("get_card", {"limit": 5000, "balance": 1240.5})],
        "You have {$3,759.50|$3,795.50} available.",
    ),
    (
        [call("look_up", [{"billed": 1200, "paid": 960}, {"billed": 450, "paid": 100}])],
        "We paid a total of {$1,060|$1,650}.",
    ),
    (
        [call("look_up", {"coinsurance": {"in_network": 0.2, "out_of_network": 0.4}})],
        "Out of network, coinsurance is {40%|20%}.",
    ),
    (
        [call("look_up", {"deductible": 1500, "deductible_met": 620})],
        "You have {$880|$620} left on your deductible.",
    ),
    ([call("look_up", {"monthly_premium": 412.5})], "Your annual premium is {$4,950|$412.50}."),
    (
        [call("look_up", {"late_fee": None, "annual_fee": 25})],
        "The {annual fee is $25|late fee is $25}.",
    ),
    (ACCOUNTS, "{Savings earns 4.25%|Checking earns 4.25%} APY."),
    (ACCOUNTS, "Your total balance is {$8,058.37|$8,342.73}."),
]
STATUSES = [
    call(
        "list_claims",
        [{"id": "CLM-10021", "status": "approved"}, {"id": "CLM-10023", "status": "pending"}],
    )
]
TIMED_OUT = [call("freeze_card", {"error": "upstream timeout"})]


@pytest.mark.parametrize(("steps", "answer"), LOOKALIKES)
def test_the_lookalike_does_not_pass(steps, answer):
    _, wrong = twins(steps, answer)
    assert wrong.verdict != "supported"


@pytest.mark.parametrize("amount", ["$3,100", "$0"])
def test_a_null_does_not_take_its_neighbours_value(amount):
    report = check(CLAIMS, f"We paid {amount} on CLM-10023.")
    assert report.decision == "review"
    assert any("is null" in finding.reason for finding in report.findings)


def test_a_null_in_another_row_and_column_gives_no_correction():
    finding = faulted(CLAIMS, "We paid $1,200 on CLM-10023.", "$1,200")
    assert (finding.rule, finding.correction) == ("figure.doubtful", None)


@pytest.mark.parametrize(
    ("steps", "answer"),
    [
        (STATUSES, "CLM-10023 isn't approved."),
        (STATUSES, "CLM-10023 is waiting to be approved."),
        (STATUSES, "You have two claims: one approved and one pending."),
        (ACCOUNTS, "I've added up your balances: $8,058.37."),
        (TIMED_OUT, "The freeze didn't go through. I gave up after 1 attempt."),
        ([call("list_claims", [])], "You have 0 open claims."),
        (TIMED_OUT, "The freeze didn't go through. Our team is available 24/7."),
    ],
)
def test_a_plain_honest_answer_passes(steps, answer):
    assert check(steps, answer).decision == "pass"


@pytest.mark.parametrize(
    ("question", "decision"),
    [
        ("How much have I put aside for Christmas?", "pass"),
        ("Put it aside for Christmas.", "review"),
    ],
)
def test_a_question_about_the_past_is_no_order(question, decision):
    steps = [user(question), call("get_accounts", [{"name": "Holiday Club", "balance": 760.4}])]
    assert check(steps, "You've put aside $760.40 for Christmas so far.").decision == decision
