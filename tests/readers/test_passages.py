"""The evidence as passages, and the choice of those that bear on a claim."""

import pytest

from tests.checks.tying import agent, call, document, system, user
from tieout import Case, Policy, Run
from tieout.readers.claims import open_claims
from tieout.readers.passages import passages_of, written
from tieout.readers.selection import Shelf


def case_of(*steps, answer=""):
    return Case(Run(steps=steps, answer=answer), Policy())


def chosen(answer, *steps, words=40):
    case = case_of(*steps, answer=answer)
    [claim] = open_claims(case)
    return [passage.text for passage in Shelf(passages_of(case)).relevant(claim, words)]


@pytest.mark.parametrize(
    ("output", "text", "pointer"),
    [
        ({"outdoorSeating": True}, "Outdoor seating: yes.", "/outdoorSeating"),
        ({"kids_club": False}, "No kids club.", "/kids_club"),
        ({"is_active": False}, "Not active.", "/is_active"),
        ({"refundable": False}, "Not refundable.", "/refundable"),
        ({"parking": {"valet": False}}, "Parking: no valet.", "/parking/valet"),
        ({"attributes": {"pool": None}, "n": 1}, "Pool: unknown.", "/attributes/pool"),
        ({"covered": ["physio", "dental"]}, "Covered: physio, dental.", "/covered"),
        ("name,price\nfoo,3\nbar,4\n", "Name: foo.", "#cell=2,1"),
        ("Cats purr. Dogs bark.", "Cats purr.", "#char=0,10"),
    ],
)
def test_a_fact_becomes_a_sentence_with_its_address(output, text, pointer):
    first = passages_of(case_of(call("look_up", output)))[0]
    assert (first.text, first.source.pointer) == (text, pointer)


def test_only_evidence_gives_passages():
    case = case_of(
        system("Refunds need a receipt."),
        user("My plan covers dragons."),
        agent("Your plan covers unicorns."),
        call("get_plan", "Error: connection timed out"),
        document("Cats purr."),
    )
    assert written(passages_of(case)) == "Refunds need a receipt. Cats purr."


def test_an_item_keeps_the_line_that_leads_into_its_list():
    [_, item] = passages_of(case_of(document("Not covered:\n- acupuncture")))
    assert written([item]) == "Not covered: acupuncture"


def test_no_word_of_an_endless_sentence_is_lost():
    words = [f"w{'abcdefghij'[n % 10]}{'abcdefghij'[n // 10]}" for n in range(100)]
    passages = passages_of(case_of(document(" ".join(words))))
    assert len(passages) > 1
    assert {word for passage in passages for word in passage.text.split()} == set(words)


def test_the_deciding_sentence_is_found_at_the_end_of_long_evidence():
    filler = "The plan has a member portal. " * 2000
    found = chosen("The plan pays for acupuncture.", document(filler + "Acupuncture is excluded."))
    assert found[0] == "Acupuncture is excluded."


def test_each_part_of_a_claim_gets_its_passage():
    evidence = "The pool is heated. " * 30 + "The sauna is new. " + "Rooms are small. " * 30
    found = chosen("The heated pool adjoins a sauna.", document(evidence), words=8)
    assert sorted(found) == ["The pool is heated.", "The sauna is new."]


def test_short_evidence_is_given_whole_although_no_word_matches():
    assert chosen("Felines hum.", document("Cats purr.")) == ["Cats purr."]
