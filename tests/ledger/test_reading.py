"""Tracing, searching, the review queue and the counts."""

import random
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

import tieout
from tests.ledger.runs import fill, invoice_run, record
from tieout import Document, Finding, Policy, Run, ToolCall
from tieout.ledger import Ledger, LedgerError, lookup, schema
from tieout.ledger.replay import replay


def traced(ledger, text):
    return [hit.finding.text for hit in ledger.trace(text)]


def test_a_value_is_found_however_it_was_written(ledger):
    for number, (amount, said) in enumerate(
        [("91.8", "$91.80"), ("91.8", "91.8 USD"), ("2400000", "$2.4M"), ("174.4199", "$174.42")]
    ):
        record(ledger, invoice_run(number, amount, said))
    record(ledger, invoice_run(9, "91.8", "91.8%"))
    for text in ("$91.80", "91.80 dollars", "USD 91.8", "91,80 $", " $91.8 "):
        assert traced(ledger, text) == ["91.8 USD", "$91.80"], text
    assert len(traced(ledger, "91.8")) == 3
    for text in ("2,400,000", "$2.4 million", "2400000", "2.400.000,00"):
        assert traced(ledger, text) == ["$2.4M"], text
    assert traced(ledger, "174.4199") == traced(ledger, "174.42") == ["$174.42"]
    assert traced(ledger, "inv-7002") == ["INV-7002"]
    assert len(traced(ledger, "2026-03-31")) == len(traced(ledger, "31 March")) == 5
    for text in ("$91.81", "80", "€91.80", "", "%", "' OR 1=1 --", "\0", "\ud800"):
        assert traced(ledger, text) == [], text


def test_a_trace_has_the_formula_cells_and_call(ledger):
    prices = ToolCall(
        name="get_prices", arguments={"t": "META"}, output={"open": 350, "close": 500}
    )
    record(ledger, Run(steps=(prices,), answer="META gained 42.9% from open to close."))
    (hit,) = ledger.trace("42.9 percent")
    assert hit.finding.formula == "(500 - 350) / 350 × 100"
    assert {source.pointer for source in hit.finding.sources} == {"/open", "/close"}
    assert [(call.name, call.arguments) for call in hit.calls] == [("get_prices", {"t": "META"})]
    assert hit.delivered


def test_a_run_comes_back_as_it_went_in(ledger):
    odd = {"price": Decimal("1.230"), "note": "nul \0, ünïcode ✓, 'quotes' %s :name", "n": 10**30}
    run = Run(id=7, steps=(ToolCall(name="f", output=odd), Document(content=odd)), answer="\0 1.23")
    policy = Policy(preset="strict", tolerance={"absolute": "0.01"})
    stored = ledger.get(record(ledger, run, policy))
    assert (stored.run, stored.policy, stored.policy_ref) == (run, policy, policy.ref)
    assert stored.report == tieout.check(run, policy=policy)
    assert stored.tieout_version == tieout.__version__
    assert replay(stored).result == "same"
    assert ledger.named("7") == [stored.run_id]


def test_searches_agree_with_a_scan_across_blocks(ledger, monkeypatch):
    monkeypatch.setattr(lookup, "_BLOCKS_AT_ONCE", 1)
    chance, said = random.Random(3), {}
    report = tieout.check(Run(answer="Hello."))
    for _ in range(800):
        words = {
            word
            for word, share in (("a", 0.9), ("b", 0.3), ("c", 0.004))
            if chance.random() < share
        }
        said[ledger.record(Run(answer="-"), report, delivered=" ".join(words))] = words
    for query in ("", "a", "c", "a b", "A, C", "b c", "d"):
        found, before = [], None
        while page := ledger.search(query, before=before, limit=300):
            found, before = found + [listing.run_id for listing in page], page[-1].seq
        wanted = set(query.lower().replace(",", "").split())
        assert found == [run_id for run_id in reversed(said) if wanted <= said[run_id]], query
    assert [stored.run_id for stored in ledger.runs()] == list(said)
    assert ledger.totals()["runs"] == 800
    assert ledger.verify().ok


@pytest.mark.parametrize("later", [0, 256], ids=["in the open block", "in a sealed block"])
def test_the_queue_follows_reviews_and_complaints(ledger, later):
    passed, blocked = fill(ledger, 2, start=9)
    for _ in range(later):
        fill(ledger, 1)

    def queue():
        listed = {listing.run_id: listing.queued for listing in ledger.search(queued=True)}
        assert ledger.totals()["queued"] == len(listed)
        return listed

    assert queue() == {blocked: "flagged"}
    ledger.complain(passed, reason="That is not my invoice.", fault="wrong_figure")
    ledger.review(blocked, grounded=False, by="a", reason="Invented.", fault="fabricated")
    assert queue() == {passed: "complaint"}
    assert (
        ledger.totals()["confirmed:fabricated"] == ledger.totals()["complaints:wrong_figure"] == 1
    )
    ledger.review(blocked, grounded=True, by="b", reason="It was a late fee.")
    assert (ledger.totals()["confirmed:fabricated"], ledger.totals()["reviewed"]) == (0, 1)
    (reviewed,) = ledger.reviewed()
    assert [(note.by, note.grounded) for note in reviewed.notes] == [("a", False), ("b", True)]
    ledger.erase(passed)
    assert queue() == {}
    assert ledger.verify().ok


def test_a_later_check_queues_a_run_only_for_a_new_fault(ledger):
    run = invoice_run()
    run_id = record(ledger, run)
    ledger.add_report(run_id, tieout.check(run))
    assert not ledger.search(queued=True)
    doubt = Finding(rule="custom.doubt", verdict="unverifiable", reason="Hm.")
    ledger.add_report(run_id, tieout.check(run, extra_checks=[lambda case: doubt]))
    assert ledger.get(run_id).queued == "flagged"


def test_a_share_of_passed_answers_is_queued(ledger):
    run = invoice_run()
    report, policy = tieout.check(run), Policy(ledger={"review_share": 0.5})
    for _ in range(120):
        ledger.record(run, report, policy=policy)
    assert {listing.queued for listing in ledger.search(queued=True)} == {"sampled"}
    assert 25 < ledger.totals()["queued"] < 95  # six standard deviations


def test_counts_go_to_the_day_of_the_run(ledger):
    failed = (ToolCall(name="get_rate", output="Error: connection timed out"),)
    for day, answer in [(1, "The rate is 4.2%."), (2, "The lookup failed, so I don't know.")]:
        at = datetime(2026, 5, day, 23, tzinfo=UTC)
        record(ledger, Run(steps=failed, answer=answer), at=at, latency_ms=450)
    first, second = ledger.daily().values()
    assert [first[name] for name in ("failed", "silent", "values", "traced")] == [1, 1, 1, 0]
    assert [second[name] for name in ("failed", "silent", "dont_know")] == [1, 0, 1]
    assert second["failures:get_rate"] == second["latency:500"] == 1
    assert list(ledger.daily(since=date(2026, 5, 2))) == [date(2026, 5, 2)]


def test_replay_shows_what_another_policy_would_change(ledger):
    stored = ledger.get(record(ledger, invoice_run(amount="91.80", said="$91.85")))
    (change,) = replay(stored, Policy(tolerance={"absolute": "0.10"})).changes
    assert (change.was, change.now) == ("block", "pass")
    assert [f.text for f in change.gone] == [f.text for f in change.new] == ["$91.85"]


def test_replay_finds_a_report_that_the_evidence_does_not_give(ledger):
    flattering = tieout.check(invoice_run(amount="19.80"))
    run_id = ledger.record(invoice_run(amount="91.80", said="$19.80"), flattering)
    assert replay(ledger.get(run_id)).result == "changed"


def test_replay_keeps_the_findings_of_other_checks(ledger):
    run, veto = invoice_run(), Finding(rule="custom.veto", verdict="contradicted", reason="No.")
    stored = ledger.get(ledger.record(run, tieout.check(run, extra_checks=[lambda case: veto])))
    assert replay(stored).result == "same"
    assert replay(stored, Policy(rules={"custom.veto": "pass"})).changes[0].now == "pass"


def test_a_migration_runs_once_and_a_newer_format_is_refused(ledger, db, monkeypatch):
    fill(ledger, 2)
    ran = []
    with monkeypatch.context() as later_release:
        later_release.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, ran.append))
        for _ in range(2):
            with Ledger(db) as migrated:
                assert migrated.verify().entries == 2
    assert len(ran) == 1
    with Ledger(db) as older, pytest.raises(LedgerError, match="format 2"):
        older.totals()
