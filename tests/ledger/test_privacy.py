"""What is erased or redacted is nowhere in the database."""

import json

import pytest

import tieout
from tests.ledger.runs import fill, record, stored_bytes
from tieout import Document, Message, Policy, Run, ToolCall
from tieout.guard import Guard
from tieout.ledger import LedgerError
from tieout.ledger.replay import replay

MEMBER = {"fullName": "Zoë Quixotte", "ssn": "078-05-1120", "dob": "1980-03-04", "copay": 40}
FORMS = {
    "object": {"member": MEMBER},
    "json text": json.dumps([MEMBER]),
    "python text": repr(MEMBER),
    "csv": "Full name;SSN;DOB;Copay\nZoë Quixotte;078-05-1120;1980-03-04;40\n",
    "markdown": "|full_name|ssn|dob|copay|\n|-|-|-|-|\n|Zoë Quixotte|078-05-1120|1980-03-04|40|",
    "lines": "Full name: Zoë Quixotte\nSSN: 078-05-1120\nDOB: 1980-03-04\nCopay: 40",
}
REDACTING = Policy(ledger={"redact": ["full_name", "ssn", "dob"]})
ANSWER = "Ms Quixotte, born March 4, 1980 (SSN 078 05 1120): your copay is $40."


def assert_nowhere(ledger, sql, *words):
    held = stored_bytes(ledger, sql).lower()
    assert b"copay" in held or b"inv" in held
    assert [word for word in words if word.lower().encode() in held] == []


@pytest.mark.parametrize("later", [0, 256], ids=["in the open block", "in a sealed block"])
def test_an_erased_run_is_gone_and_the_chain_holds(ledger, sql, keys, later):
    steps = (ToolCall(name="get_member", output=[MEMBER] * 200),)
    run_id = record(ledger, Run(id="quixotte-1", steps=steps, answer=ANSWER))
    ledger.complain(run_id, reason="Quixotte is upset.", fault="Quixotte was overcharged")
    ledger.review(run_id, grounded=False, by="a", reason="Wrong.", fault="078-05-1120")
    fill(ledger, 1)
    for _ in range(later):
        fill(ledger, 1)
    signed, totals = ledger.checkpoint(keys[0]), ledger.totals()
    assert b"Quixotte" in stored_bytes(ledger, sql)

    ledger.erase(run_id, by="privacy office", reason="Request 17")
    ledger.erase(run_id)
    assert_nowhere(ledger, sql, "quixotte", "078-05-1120")
    found = ledger.verify([signed], public_key=keys[1])
    assert (found.ok, found.erased) == (True, 1)
    stored = ledger.get(run_id)
    assert (stored.erased, stored.run) == (True, None)
    assert [(note.kind, note.reason) for note in stored.notes] == [("erasure", "Request 17")]
    assert ledger.trace("$40") == ledger.search("copay") == ledger.named("quixotte-1") == []
    assert ledger.totals()["runs"] == totals["runs"]
    assert replay(stored).result == "erased"
    assert ledger.receipt(run_id).verify().ok
    with pytest.raises(LedgerError, match="erased"):
        ledger.complain(run_id)


def test_a_kind_in_free_text_is_kept_in_its_note_and_counted_as_other(ledger):
    (run_id,) = fill(ledger, 1)
    ledger.review(run_id, grounded=False, by="a", reason="Wrong.", fault="Not her invoice")
    assert ledger.get(run_id).notes[0].fault == "Not her invoice"
    assert ledger.totals()["confirmed:other"] == 1
    ledger.review(run_id, grounded=True, by="b", reason="It is hers.")
    assert ledger.totals()["confirmed:other"] == 0


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("as_document", [False, True])
def test_a_redacted_field_is_stored_nowhere(ledger, sql, form, as_document):
    source = ToolCall(name="get_member", arguments={"ssn": "078051120"}, output=FORMS[form])
    steps = (
        Message(role="user", text="I am ZOË QUIXOTTE, 078-05-1120. What is my copay?"),
        Document(content=FORMS[form]) if as_document else source,
    )
    run = Run(steps=steps, answer=ANSWER)
    old_refs = {s.source_ref for f in tieout.check(run).findings for s in f.sources}
    stored = ledger.get(record(ledger, run, REDACTING))
    assert_nowhere(
        ledger, sql, "quixotte", "078-05", "078 05", "078051120", "1980-03", "4, 1980", *old_refs
    )
    assert stored.redacted
    assert len(stored.delivered) == len(ANSWER)
    assert all(f.text == stored.run.answer[f.start : f.end] for f in stored.report.findings)
    (hit,) = ledger.trace("$40")
    again = tieout.check(stored.run).findings[-1]
    assert (again.text, again.sources[0].source_ref) == ("$40", hit.finding.sources[0].source_ref)
    assert replay(stored).result in ("same", "redacted")


def test_a_rounded_marked_or_later_quoted_secret_is_masked_too(ledger, sql):
    guard = Guard(Policy(ledger={"redact": ["salary", "ssn"]}), ledger=ledger)
    turn = guard.turn("My salary and copay?")
    turn.after_tool("get_member", {}, {"salary": 85_240, "ssn": "078-05-1120"})
    answer = turn.finish("Your salary is about $85,000. We have 078 05 1120 on file.")
    assert "$85,000" in answer.text
    ledger.add_report(answer.run_id, answer.report)
    assert_nowhere(ledger, sql, "85,000", ":85240", " 85240", "078 ", " 1120 ", '"1120"')
