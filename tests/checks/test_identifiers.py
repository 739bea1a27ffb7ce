"""Identifiers match whole, and belong to their record. Answers read `{right|wrong}`."""

import pytest

from tests.checks.tying import call, check, faulted, supported, twins, user
from tieout import Decision

ACCOUNT = [
    call(
        "get_account",
        {
            "order_id": "ORD-558210",
            "ticket": 4471902,
            "confirmation_code": "KXQWPT",
            "email": "ana.ruiz@example.com",
            "phone": "+14155550134",
            "card": "4000056655664242",
            "iban": "DE89370400440532013000",
            "help_url": "https://example.com/help/returns",
        },
    )
]
SHIPMENTS = [
    call(
        "list_shipments",
        [
            {"order": "A-1042", "tracking": "NW48210573"},
            {"order": "A-1077", "tracking": "NW90356114"},
        ],
    )
]
CLAIM = call("get_claim", {"claim_number": "CL-773012", "policy_number": "HP-204958"})


@pytest.mark.parametrize(
    ("answer", "pointer"),
    [
        ("Your order is {ORD-558210|ORD-558201}.", "/order_id"),
        ("Your order is {#ord-558210|#ord-55821}.", "/order_id"),
        ("Your order is **{ORD558210|ORD5582100}**.", "/order_id"),
        ("Your order number is {558210|55821}.", "/order_id"),
        ("Your ticket number is {4471902|4471920}.", "/ticket"),
        ("Your email is {Ana.Ruiz@example.com|ruiz@example.com}.", "/email"),
        ("Your phone number is {(415) 555-0134|(415) 555-0143}.", "/phone"),
        ("Your card ends in {4242|5566}.", "/card"),
        ("Your card is {****4242|****4224}.", "/card"),
        ("Your IBAN is {DE89 3704 0044 0532 0130 00|DE89 3704 0044 0532 0131 00}.", "/iban"),
        ("See {https://example.com/help/returns|https://example.com/help/return}.", "/help_url"),
        ("See [help]({https://example.com/help/returns|https://example.org/help}).", "/help_url"),
        ("Your confirmation code is {KXQWPT|KXQWTP}.", "/confirmation_code"),
    ],
)
def test_an_identifier_matches_whole_or_is_blocked(answer, pointer):
    right, wrong = twins(ACCOUNT, answer)
    assert (right.rule, right.sources[0].pointer) == ("identifier.stated", pointer)
    assert wrong.decision is Decision.BLOCK


@pytest.mark.parametrize(
    ("steps", "answer", "rule"),
    [
        (
            SHIPMENTS,
            "The tracking number of order A-1042 is {NW48210573|NW90356114}.",
            "wrong_record",
        ),
        ([CLAIM], "Your claim number is {CL-773012|HP-204958}.", "wrong_field"),
        (
            [
                call("get_shipment", {"tracking": "NW48210573"}),
                call("get_shipment", {"tracking": "NW90356114"}),
            ],
            "Your tracking number is {NW90356114|NW48210573}.",
            "superseded",
        ),
        (
            [user("My claim number is CL-773021, right?"), CLAIM],
            "Your claim number is {CL-773012|CL-773021}.",
            "user_echo",
        ),
    ],
    ids=["record", "field", "superseded", "user"],
)
def test_a_misplaced_identifier_is_contradicted_with_the_right_one(steps, answer, rule):
    right, wrong = twins(steps, answer)
    assert (wrong.rule, wrong.correction) == (f"identifier.{rule}", right.text)


def test_the_users_identifier_may_be_repeated():
    steps = [user("Where is order ORD-990417?"), call("get_order", "Error: order not found")]
    answer = "I couldn't find order ORD-990417."
    assert supported(steps, answer, "ORD-990417").rule == "identifier.from_user"


def test_an_identifier_that_the_agent_made_up_for_a_failed_call_is_blocked():
    steps = [user("Where is my order?"), call("get_order", "Error: timeout", id="ORD-990417")]
    finding = faulted(steps, "Your order number is ORD-990417.", "ORD-990417")
    assert finding.decision is Decision.BLOCK


@pytest.mark.parametrize("output", ["Error: connection timed out", "[]"])
def test_a_short_code_after_a_failed_or_empty_call_is_blocked(output):
    steps = [user("Where do I sit?"), call("get_booking", output)]
    assert faulted(steps, "Your seat is 22A.", "22A").decision is Decision.BLOCK


@pytest.mark.parametrize(
    "answer",
    [
        "Please send your order number, for example ORD-123456.",
        "COVID-19 tests and your 401(k) are separate matters.",
        "This is IMPORTANT: keep the PDF.",
    ],
)
def test_examples_and_common_names_are_not_invented_identifiers(answer):
    assert check(ACCOUNT, answer, checks=("values",)).faults == []


def test_the_name_of_a_field_is_no_identifier():
    rows = [call("get_rows", [{"id": "T-1", "metric_21": 85.38}, {"id": "T-2", "metric_21": 5.1}])]
    assert check(rows, "The metric_21 of T-1 is 85.38.").faults == []
    assert faulted(rows, "The metric_22 of T-1 is 85.38.", "metric_22")
