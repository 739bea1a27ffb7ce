"""Files that were written in format 1 still open whole. They are never written anew."""

import csv
import gzip
import io
import json
import tomllib
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from tests.ledger.runs import fill
from tieout import Policy, Report
from tieout.cli import app
from tieout.ledger import Ledger, Receipt
from tieout.server.app import create_app
from tieout.server.overview import Period

STORED = Path(__file__).parents[1] / "data" / "format-1"
KEY = ("--public-key", STORED / "audit.key.pub")
SIGNED = ("--checkpoint", STORED / "checkpoints.jsonl", *KEY)


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "ledger.db"
    path.write_bytes(gzip.decompress((STORED / "ledger.db.gz").read_bytes()))
    with Ledger(path, create=False) as ledger:
        yield ledger


def tieout(ledger, *words, statuses=(0,)):
    arguments = [*map(str, words), "--ledger", ledger.name]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code in statuses, done.output
    return done.stdout


def assert_within(saved, read):
    """A later release may add fields, and must keep each one that was saved."""
    if isinstance(saved, dict):
        for name, value in saved.items():
            assert_within(value, read[name])
    elif isinstance(saved, list):
        for pair in zip(saved, read, strict=True):
            assert_within(*pair)
    else:
        assert saved == read or str(saved) == read


def test_the_ledger_verifies_before_and_after_new_entries(old):
    assert "258 entries as written, 1 run erased" in tieout(old, "ledger", "verify", *SIGNED)
    fill(old, 1)
    old.erase(*old.named("wrong-amount"))
    assert "260 entries as written, 2 runs erased" in tieout(old, "ledger", "verify", *SIGNED)


def test_its_runs_are_whole(old):
    repaired, redacted, stopped, reviewed, erased, newest = old.runs()
    assert [report.decision for report in repaired.reports] == ["block", "pass"]
    assert {"retry", "repair"} <= {event.kind for event in repaired.events}
    assert repaired.policy.tool("get_invoice").fallbacks == ("cached_invoice",)
    assert (redacted.redacted, stopped.status, erased.erased) == (True, "stopped", True)
    assert [note.kind for note in reviewed.notes] == ["complaint", "report", "review"]
    assert old.named("in-open-block") == [newest.run_id]
    assert [listing.id for listing in old.search("late fee")] == ["wrong-amount"]
    assert (old.totals()["runs"], old.totals()["confirmed:wrong_value"]) == (6, 1)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("91.8 USD", "85.00 + 6.80"),
        ("2026-03-31", "/due"),
        ("inv-7", "/invoice"),
        ("1284.5", "INV-8"),
    ],
)
def test_its_values_are_traced(old, value, shown):
    assert shown in tieout(old, "trace", value)


def test_it_is_exported_and_replayed(old):
    for form, rows in {"jsonl": 5, "labels": 1, "azure": 4, "ragas": 4}.items():
        written = tieout(old, "ledger", "export", "--format", form)
        assert len([*map(json.loads, written.splitlines())]) == rows
    table = csv.DictReader(io.StringIO(tieout(old, "ledger", "export", "--format", "csv")))
    assert ("$1,824.50", "false") in [(row["value"], row["verified"]) for row in table]
    assert "6 runs:" in tieout(old, "ledger", "replay", statuses=(0, 1))  # checks may improve


def test_its_pages_open(old):
    client = TestClient(create_app(Policy(), old), base_url="http://localhost")
    runs = [f"/runs/{stored.run_id}" for stored in old.runs()]
    for path in ("/", "/runs", "/queue", "/trace?q=91.80", *runs):
        assert client.get(path).status_code == 200
    assert "Two digits are swapped." in client.get("/runs/wrong-amount").text
    daily = old.daily()
    assert "get_member" in "".join(Period(daily, min(daily), max(daily)).charts())


def test_the_receipt_verifies_and_agrees_with_the_ledger(old):
    shown = tieout(old, "ledger", "verify", "--receipt", STORED / "receipt.json", *KEY)
    assert "vouches up to entry 258" in shown
    assert Receipt.load(STORED / "receipt.json").stored == old.get(*old.named("wrong-amount"))


def test_the_policy_keeps_every_setting():
    saved = tomllib.loads((STORED / "tieout.toml").read_text(encoding="utf-8"))
    assert_within(saved, Policy.load(STORED / "tieout.toml").model_dump(mode="json"))


def test_the_report_keeps_every_field():
    saved = (STORED / "report.json").read_text(encoding="utf-8")
    assert_within(json.loads(saved), Report.model_validate_json(saved).to_dict())
