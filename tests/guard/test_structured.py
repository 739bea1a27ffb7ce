import json
from datetime import date
from decimal import Decimal

import pytest
from pydantic import BaseModel

from tieout import check
from tieout.guard.structured import as_draft, outline
from tieout.run import Message, Run, ToolCall

PRICES = [{"ticker": "META", "close": 500.0}, {"ticker": "AMZN", "close": 200.0}]


def decision(answer):
    steps = (
        Message(role="user", text="Where did META and AMZN close?"),
        ToolCall(name="get_close", output=PRICES),
    )
    return check(Run(steps=steps, answer=outline(answer))).decision


def test_each_value_gets_a_line_under_its_record():
    draft = {
        "orders": [{"total": 1e3, "id": "A-1", "paid": True, "note": None, "tags": ["a", "b"]}],
        "message": "Your order is on its way, and it costs €5.\nThank you.",
    }
    assert outline(json.dumps(draft)).splitlines() == [
        "- orders:",
        "  - id: A-1",
        "    - total: 1000.0",
        "    - paid: true",
        "    - tags: a",
        "    - tags: b",
        "- message: Your order is on its way, and it costs €5.",
        "  Thank you.",
    ]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (json.dumps(PRICES), "pass"),
        ('{"closes":[500,200]}', "pass"),
        ('{"META":{"close":5e2},"AMZN":{"close":2E2}}', "pass"),
        ('```json\n{"ticker": "META", "close": 500}\n```', "pass"),
        ("{}", "pass"),
        ('[{"close":200,"ticker":"META"},{"close":500,"ticker":"AMZN"}]', "block"),
        ('{"ticker":"META","close":"\\u0035\\u0031\\u0032"}', "block"),
        ('{"reply":"META closed at $512."}', "block"),
        ('{"reply":"I\'ve sold your META shares."}', "block"),
    ],
)
def test_values_are_tied_to_their_records(answer, expected):
    assert decision(answer) == expected


@pytest.mark.parametrize(
    "draft", ["It is $5.", "40", "[1] says so.", '{"cut": 4', '{"a": 1} and more', "[" * 5000]
)
def test_anything_else_is_prose(draft):
    assert outline(draft) is None


def test_an_object_becomes_its_json():
    class Quote(BaseModel):
        close: Decimal
        day: date

    quote = Quote(close=Decimal("500.25"), day=date(2026, 3, 2))
    assert json.loads(as_draft(quote)) == {"close": 500.25, "day": "2026-03-02"}
    assert as_draft("Hello.") == "Hello."
