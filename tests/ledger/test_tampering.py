"""Every way of changing what is stored is found, and the first entry at fault is named."""

import json

import pytest

from tests.ledger.runs import fill, invoice_run, record
from tieout.ledger import Ledger, LedgerError, Receipt
from tieout.ledger.chain import digest, encode, link
from tieout.ledger.checkpoints import write_keys

ENTRY = "UPDATE tieout_entries SET {} WHERE seq = 3"
SWAP = [
    "UPDATE tieout_entries SET seq = 99 WHERE seq = 3",
    "UPDATE tieout_entries SET seq = 3 WHERE seq = 4",
    "UPDATE tieout_entries SET seq = 4 WHERE seq = 99",
]


@pytest.mark.parametrize(
    ("statements", "entry", "words"),
    [
        ([ENTRY.format("content = replace(content, '103.25', '903.25')")], 3, "content"),
        ([ENTRY.format("summary = replace(summary, 'pass', 'block')")], 3, "summary"),
        ([ENTRY.format('header = replace(header, \'"at":"2\', \'"at":"1\')')], 3, "header"),
        ([ENTRY.format("header = 'nonsense'")], 3, "cannot be read"),
        ([ENTRY.format("header = '[]'")], 3, "cannot be read"),
        ([ENTRY.format("hash = 'abc'")], 3, "hash"),
        ([ENTRY.format("run_id = 'other'")], 3, "another run"),
        ([ENTRY.format("content = NULL")], 3, "no erasure"),
        ([ENTRY.format("content = NULL, summary = NULL")], 3, "no erasure"),
        ([ENTRY.format("seq = 50")], 3, "removed, or moved"),
        (["DELETE FROM tieout_entries WHERE seq = 3"], 3, "removed"),
        (["DELETE FROM tieout_entries WHERE seq = 1"], 1, "removed"),
        (["DELETE FROM tieout_entries WHERE seq > 4"], 5, "removed"),
        (["DELETE FROM tieout_entries"], 1, "removed"),
        (SWAP, 3, "out of order"),
        (
            [
                "INSERT INTO tieout_entries SELECT 7, run_id, hash, header, summary, content "
                "FROM tieout_entries WHERE seq = 6"
            ],
            7,
            "out of order",
        ),
        (["UPDATE tieout_head SET seq = 4"], 5, "head"),
        (["UPDATE tieout_head SET ledger_id = 'another'"], 1, "edited"),
        (["INSERT INTO tieout_counts VALUES ('2026-01-01', 'runs', 5)"], None, "chart table"),
    ],
)
def test_a_change_is_named(ledger, sql, statements, entry, words):
    fill(ledger, 6)
    assert ledger.verify().ok
    for statement in statements:
        assert sql(statement)
    found = ledger.verify()
    assert (found.ok, found.entry) == (False, entry)
    assert words in found.problem


def test_an_emptied_entry_is_named_before_a_later_edit(ledger, sql):
    fill(ledger, 6)
    sql(ENTRY.format("content = NULL, summary = NULL"))
    sql("UPDATE tieout_entries SET content = '{}' WHERE seq = 5")
    assert ledger.verify().entry == 3


@pytest.mark.parametrize("table", ["head", "entries", "postings", "counts"])
def test_a_dropped_table_is_named_and_not_made_anew(ledger, db, sql, table):
    fill(ledger, 2)
    sql(f"DROP TABLE tieout_{table}")
    with Ledger(db) as again:
        for opened in (ledger, again):
            assert f"tieout_{table} was removed" in opened.verify().problem
        with pytest.raises(LedgerError):
            fill(again, 1)


@pytest.mark.parametrize("header", ["{}", '{"counts": 1}', '{"day": "", "counts": {"a": "b"}}'])
def test_counts_are_not_read_from_a_broken_header(ledger, sql, header):
    fill(ledger, 3)
    sql(ENTRY.format("header = :header"), header=header)
    with pytest.raises(LedgerError, match="entry 3 was edited"):
        ledger.totals()


def test_a_lost_head_fails_and_is_not_made_anew(ledger, db, sql):
    fill(ledger, 2)
    sql("DELETE FROM tieout_head")
    with Ledger(db) as again:
        assert not again.verify().ok
        with pytest.raises(LedgerError):
            fill(again, 1)


def test_the_lookup_tables_are_covered(ledger, sql):
    fill(ledger, 260)
    where = "WHERE key = 'number:107.25'"
    changes = [
        (
            f"UPDATE tieout_postings SET places = :at {where}",
            {"at": bytes([9])},
            {"at": bytes([7])},
        ),
        (
            "UPDATE tieout_postings SET key = :new WHERE key = :old",
            {"old": "number:107.25", "new": "number:5"},
            {"new": "number:107.25", "old": "number:5"},
        ),
        ("UPDATE tieout_postings SET block = :to WHERE key = '7007'", {"to": 4}, {"to": 0}),
        ("UPDATE tieout_counts SET count = count + :by WHERE name = 'runs'", {"by": 1}, {"by": -1}),
    ]
    for (statement, change, undo), entry in zip(changes, [7, 7, 7, None], strict=True):
        assert sql(statement, **change) == 1
        found = ledger.verify()
        assert (found.ok, found.entry) == (False, entry)
        sql(statement, **undo)
        assert ledger.verify().ok
    sql("INSERT INTO tieout_postings VALUES ('planted', 1, :at)", at=bytes([1]))
    assert "search table" in ledger.verify().problem


def test_an_edited_entry_is_never_shown(ledger, sql):
    run_id = fill(ledger, 3)[2]
    sql(ENTRY.format("content = replace(content, '103.25', '903.25')"))
    for read in (
        lambda: ledger.get(run_id),
        lambda: ledger.trace("103.25"),
        lambda: [*ledger.runs()],
    ):
        with pytest.raises(LedgerError, match="entry 3 was edited"):
            read()


def test_an_export_never_passes_over_a_gap(ledger, sql):
    fill(ledger, 4)
    sql("DELETE FROM tieout_entries WHERE seq = 4")
    with pytest.raises(LedgerError, match="entry 4 was removed"):
        list(ledger.runs())


def rewrite(sql, start):
    """What someone who knows the format can do: change a figure, and hash all again."""
    previous = sql("SELECT hash FROM tieout_entries WHERE seq = :seq", seq=start - 1)[0][0]
    rows = sql(
        "SELECT seq, header, content FROM tieout_entries WHERE seq >= :s ORDER BY seq", s=start
    )
    for seq, header, content in rows:
        content = content.replace("103.25", "903.25")
        header = encode({**json.loads(header), "content": digest(content)})
        previous = link(previous, digest(header))
        change = "UPDATE tieout_entries SET header = :h, content = :c, hash = :p WHERE seq = :s"
        sql(change, h=header, c=content, p=previous, s=seq)
    sql("UPDATE tieout_head SET hash = :hash", hash=previous)


def test_only_a_checkpoint_shows_a_full_rewrite(ledger, sql, keys):
    fill(ledger, 2)
    early = ledger.checkpoint(keys[0])
    fill(ledger, 3, start=3)
    late = ledger.checkpoint(keys[0])
    assert ledger.verify([early, late], public_key=keys[1]).vouched_to == 5
    rewrite(sql, 3)
    assert ledger.verify().ok
    assert ledger.verify([early], public_key=keys[1]).vouched_to == 2
    assert "at or after entry 3" in ledger.verify([early, late], public_key=keys[1]).problem


def test_only_a_checkpoint_shows_a_careful_cut(ledger, sql, keys):
    fill(ledger, 5)
    signed = ledger.checkpoint(keys[0])
    sql("DELETE FROM tieout_entries WHERE seq > 3")
    sql("UPDATE tieout_head SET seq = 3, hash = (SELECT hash FROM tieout_entries WHERE seq = 3)")
    assert ledger.verify().ok
    assert ledger.verify([signed], public_key=keys[1]).entry == 4


def test_a_checkpoint_counts_only_with_its_own_key_and_ledger(ledger, keys, tmp_path):
    fill(ledger, 2)
    signed = ledger.checkpoint(keys[0])
    assert not ledger.verify([signed], public_key=write_keys(tmp_path / "other.key")).ok
    assert not ledger.verify([signed.model_copy(update={"seq": 1})], public_key=keys[1]).ok
    with pytest.raises(LedgerError, match="public key"):
        ledger.verify([signed])
    with Ledger(tmp_path / "other.db") as other:
        fill(other, 2)
        assert "another ledger" in other.verify([signed], public_key=keys[1]).problem


def test_a_damaged_ledger_is_not_signed(ledger, sql, keys):
    fill(ledger, 3)
    sql(ENTRY.format("content = '{}'"))
    with pytest.raises(LedgerError, match="nothing was signed"):
        ledger.checkpoint(keys[0])


def test_a_receipt_verifies_alone_and_shows_no_other_run(ledger, keys):
    fill(ledger, 2)
    run_id = record(ledger, invoice_run(50))
    fill(ledger, 2, start=3)
    ledger.review(run_id, grounded=True, by="reviewer", reason="It matches.")
    fill(ledger, 1, start=5)
    text = ledger.receipt(run_id, ledger.checkpoint(keys[0])).model_dump_json()
    assert "INV-7003" not in text
    receipt = Receipt.model_validate_json(text)
    assert receipt.verify(keys[1]).vouched_to == 7
    assert receipt.stored == ledger.get(run_id)
    assert not Receipt.model_validate_json(text.replace("91.8", "19.8")).verify(keys[1]).ok
    assert not receipt.model_copy(update={"chain": receipt.chain[:-1]}).verify(keys[1]).ok
    assert not receipt.model_copy(update={"chain": receipt.chain[1:]}).verify(keys[1]).ok
    assert ledger.receipt(run_id).verify().ok
    assert not ledger.receipt(run_id).verify(keys[1]).ok
