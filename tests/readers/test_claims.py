"""Which words of an answer a reader gets, and how they are put."""

import pytest

from tests.checks.tying import call, check, document, user
from tieout import Case, Policy, Run
from tieout.readers.claims import open_claims

PLAN = [document("The Silver plan pays for physiotherapy and eye tests.")]


def claims_of(answer, steps=PLAN):
    case = Case(Run(steps=tuple(steps), answer=answer), Policy())
    case.findings = check(steps, answer).findings
    return open_claims(case)


def statements(answer, steps=PLAN):
    return [claim.statement for claim in claims_of(answer, steps)]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (
            "The clinic is on the ground floor, but the car park is across the road.",
            ["The clinic is on the ground floor.", "The car park is across the road."],
        ),
        (
            "The clinic is on the ground floor and has a ramp at the door.",
            ["The clinic is on the ground floor.", "The clinic has a ramp at the door."],
        ),
        (
            "The clinic is small. It has a ramp.",
            ["The clinic is small.", "The clinic has a ramp."],
        ),
        ("However, according to passage 2, **cats** purr [2].", ["Cats purr."]),
        ("The second document states that cats purr (Source 2).", ["Cats purr."]),
        ("Good news, the clinic has a ramp.", ["The clinic has a ramp."]),
        ("The clinic has:\n- ramps\n- lifts", ["The clinic has: ramps.", "The clinic has: lifts."]),
        ("| Clinic | Floor |\n|---|---|\n| Elm | ground |", ["Clinic: Elm, Floor: ground."]),
    ],
)
def test_a_claim_can_be_read_alone(answer, expected):
    assert statements(answer) == expected


@pytest.mark.parametrize(
    "answer",
    [
        "If the clinic is full, the visit is moved, and the fee is waived.",
        "Ames said that the clinic is full and is moving to the coast.",
        'Ames wrote "the clinic is full, but the annex is empty" in the log.',
    ],
)
def test_what_is_supposed_or_reported_stays_whole(answer):
    assert statements(answer) == [answer]


@pytest.mark.parametrize(
    "answer",
    [
        "Would you like a list of clinics?",
        "I'm sorry about the wait.",
        "Let me know if anything is unclear.",
        "Thanks, and have a great day!",
        "The passages do not mention parking.",
        "Please send:\n- a referral letter\n- a receipt",
        "## Benefits",
    ],
)
def test_talk_is_no_claim(answer):
    assert statements(answer) == []


def test_an_admitted_failure_is_no_claim():
    steps = [user("My balance?"), call("get_balance", "Error: connection timed out")]
    assert statements("The bank's system couldn't be reached.", steps) == []


def test_what_the_rules_settled_is_not_asked_again():
    steps = [call("get_plan", {"copay": 25, "deductible": 400})]
    assert statements("Your copay is $25.", steps) == []
    assert statements("Your copay is $400 at private clinics.", steps) == []
    assert statements("Your copay is $25 at private clinics.", steps) != []


def test_a_backed_status_does_not_vouch_for_the_rest_of_its_clause():
    answer = "At private clinics abroad, the Silver plan pays for eye tests."
    steps = [call("get_plan", {"plan": "Silver", "eye_tests_covered": True})]
    assert [finding.rule for finding in check(steps, answer).findings] == ["status.stated"]
    assert statements(answer, steps) == [answer]


def test_a_figure_without_a_source_holds_its_claim():
    [claim] = claims_of("Eye tests at private clinics cost $73.")
    assert claim.is_held


def test_spans_point_into_the_answer():
    answer = "🙂 The clinic is on the ground floor; the annex is across the road."
    assert [answer[slice(*claim.span)] for claim in claims_of(answer)] == [
        "🙂 The clinic is on the ground floor",
        "the annex is across the road.",
    ]
