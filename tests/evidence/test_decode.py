import datetime
import enum
import json
import sqlite3
from collections import namedtuple
from dataclasses import dataclass
from decimal import Decimal

import pytest
from pydantic import BaseModel

from tieout.evidence.decode import MAX_DEPTH, TOO_DEEP, decode

ROW = {"id": 7, "total": Decimal("12.50")}
ROW_JSON = '{"id": 7, "total": 12.50}'
BLOCKS = [{"type": "text", "text": ROW_JSON}]


class State(enum.Enum):
    PAID = 1


@dataclass
class Order:
    id: int
    total: Decimal


class Model(BaseModel):
    id: int
    total: Decimal


@pytest.mark.parametrize(
    "output",
    [
        ROW_JSON,
        ROW_JSON.encode(),
        "\ufeff" + ROW_JSON,
        json.dumps(json.dumps(ROW_JSON)),
        f"```json\n{ROW_JSON}\n```",
        "{'id': 7, 'total': Decimal('12.50')}",
        "Order(id=7, total=12.50)",
        "id=7 total=Decimal('12.50')",
        "{'id': np.int64(7), 'total': np.float64(12.5)}",
        "OrderedDict([('id', 7), ('total', 12.5)])",
        "defaultdict(<class 'int'>, {'id': 7, 'total': 12.5})",
        Order(**ROW),
        Model(**ROW),
        namedtuple("Row", ROW)(**ROW),
        BLOCKS,
        {"content": BLOCKS, "isError": False},
        {"content": BLOCKS, "is_error": False, "structured_content": None},
        {"content": [], "structuredContent": {"result": ROW}},
        json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"content": BLOCKS}}),
        {"success": True, "data": ROW, "error": None, "source_ref": "get:1"},
    ],
)
def test_one_record_in_many_wrappings(output):
    assert decode(output) == ROW


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ('{"a": 1}\n{"a": 2}\n', [{"a": 1}, {"a": 2}]),
        ("(1, 'x')\n(2, 'y')", [[1, "x"], [2, "y"]]),
        ('{"body": "[{\\"a\\": \\"{\\\\\\"b\\\\\\": 1}\\"}]"}', {"body": [{"a": {"b": 1}}]}),
        ('Found it: {"a": 1}', ["Found it:", {"a": 1}]),
        ("Rows:\n```\n[1]\n```\nThat is all.", ["Rows:", [1], "That is all."]),
        ("[datetime.date(2024, 1, 2), -3, -0.5]", ["2024-01-02", -3, Decimal("-0.5")]),
        ("[datetime.datetime(2024, 1, 2, 9, 30, tzinfo=<UTC>)]", ["2024-01-02T09:30:00"]),
        ("[Timestamp('2024-01-02 00:00:00', tz='UTC')]", ["2024-01-02 00:00:00"]),
        ("[<State.PAID: 1>, <Kind.A: 'card'>, State.OPEN]", ["PAID", "card", "OPEN"]),
        ("[datetime.timedelta(days=3), nan, 'a <b> c']", ["3 days", None, "a <b> c"]),
        ("{'path': 'C:\\data'}", {"path": "C:\\data"}),
        ('<a n="2"><b>x</b><b>y</b><c/></a>', {"a": {"n": "2", "b": ["x", "y"], "c": None}}),
        ({1: {datetime.date(2024, 1, 2)}, State.PAID: (1,)}, {"1": ["2024-01-02"], "PAID": [1]}),
        (TimeoutError("slow"), "TimeoutError: slow"),
        ([{"type": "text", "text": "a"}, {"type": "text", "text": "b"}], "a\nb"),
        ([{"type": "image", "data": "QUJD"}], "(image)"),
        (
            {"type": "text", "text": "hi", "author": "Ana"},
            {"type": "text", "text": "hi", "author": "Ana"},
        ),
        ("42", 42),
        ({"zip": "02134", "n": "42"}, {"zip": "02134", "n": "42"}),
    ],
)
def test_shapes(output, expected):
    assert decode(output) == expected


@pytest.mark.parametrize(
    "text",
    [
        "id,total\n7,12.50",
        "  Plain prose, with [brackets].\n",
        "(1,200)",
        "007",
        "[1] Smith and Jones (2020)",
        '{"cut": [1',
        "<html><body><p>Hello</p></body></html>",
        "<note>Pay <b>now</b> please</note>",
        '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>',
        "ValueError('no such order')",
    ],
)
def test_other_text_is_left_as_it_is(text):
    assert decode(text) == text


def test_what_is_nearly_a_repr_prints_no_warning(recwarn):
    assert decode("[.5in x]") == "[.5in x]"
    assert not recwarn.list


def test_a_repr_is_never_run(tmp_path):
    target = tmp_path / "made"
    decode(f"[open({str(target)!r}, 'w')]")
    decode(f"[__import__('os').mkdir({str(target)!r})]")
    assert not target.exists()


def test_a_database_row_keeps_its_column_names():
    connection = sqlite3.connect(":memory:")
    connection.row_factory = sqlite3.Row
    assert decode(connection.execute("SELECT 7 AS id").fetchall()) == [{"id": 7}]
    connection.close()


@pytest.mark.parametrize("template", ["[{}]", "({},)"])
def test_every_digit_is_kept(template):
    digits = "12345678901234567890.123456789012345678900"
    assert str(decode(template.format(digits))[0]) == digits


@pytest.mark.parametrize("number", ["9" * 200_000, "1e999999999", "0." + "1" * 200_000], ids=len)
@pytest.mark.parametrize("template", ["[{}]", "({},)"])
def test_a_number_too_large_to_compute_with_stays_text(template, number):
    assert decode(template.format(number)) == [number]


def test_numbers_that_are_not_finite():
    expected = [None, "Infinity"]
    assert decode("[NaN, Infinity]") == decode([Decimal("NaN"), float("inf")]) == expected
    assert isinstance(decode([10**200_000])[0], str)


@pytest.mark.parametrize(("opening", "closing"), ["[]", "()", ("<a>", "</a>"), ("f(", ")")])
def test_text_nested_beyond_any_parser_stays_text(opening, closing):
    text = opening * 50_000 + closing * 50_000
    assert decode(text) == text


def test_live_data_is_cut_at_the_depth_limit_and_at_a_cycle():
    deep = []
    for _ in range(50_000):
        deep = [deep]
    assert repr(decode(deep)) == "[" * (MAX_DEPTH + 1) + repr(TOO_DEEP) + "]" * (MAX_DEPTH + 1)
    cycle = {"n": 1}
    cycle["self"] = cycle
    assert decode(cycle) == {"n": 1, "self": TOO_DEEP}


def test_an_object_that_cannot_show_itself_is_named():
    class Broken:
        def __str__(self):
            raise RuntimeError

    assert decode([Broken()]) == ["(Broken)"]
