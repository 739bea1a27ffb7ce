"""What becomes of the model's scores. The model here is scripted, and the weights are real."""

from functools import partial

import pytest

import tieout
from tests.checks.tying import call, document
from tieout import Policy, Run
from tieout.errors import ModelError
from tieout.readers.classifier import Scores, classes_of
from tieout.readers.entailment import read_claims

PLAN = document("The Silver plan pays for physiotherapy and eye tests. Dental work is excluded.")
ENTAILED, NEUTRAL, CONTRADICTED = Scores(0.995, 0.0), Scores(0.0, 0.0), Scores(0.0, 0.995)


def report_on(answer, scores, *steps, asked=None, **settings):
    def scorer(pairs):
        (asked if asked is not None else []).extend(pairs)
        return [scores] * len(pairs)

    run = Run(steps=steps or (PLAN,), answer=answer)
    reader = partial(read_claims, scorer=scorer)
    return tieout.check(run, policy=Policy(**settings), extra_checks=[reader])


def read(report):
    return [finding for finding in report.findings if finding.tier == "entailment"]


def test_a_supported_claim_quotes_its_passage_and_leaves_the_unchecked():
    report = report_on("The Silver plan helps with the cost of eye tests.", ENTAILED)
    [finding] = read(report)
    assert finding.rule == "entailment.supported"
    assert "pays for physiotherapy and eye tests" in finding.reason
    assert "#char=" in finding.sources[0].pointer
    assert (report.decision, report.unchecked) == ("pass", [])


def test_an_invented_claim_names_its_new_words():
    report = report_on("The Silver plan also covers acupuncture abroad.", NEUTRAL)
    [finding] = read(report)
    assert (finding.rule, report.decision) == ("entailment.unverifiable", "review")
    assert "“acupuncture”" in finding.reason


def test_the_model_alone_never_blocks():
    report = report_on("The Silver plan turns down all eye tests.", CONTRADICTED)
    assert [finding.rule for finding in read(report)] == ["entailment.contradicted"]
    assert report.decision == "review"


def test_a_contradiction_of_the_rules_stands():
    copays = call("get_plan", {"primary_copay": 25, "specialist_copay": 40})
    report = report_on("Your specialist copay is $25.", ENTAILED, copays)
    assert (report.decision, read(report)) == ("block", [])


def test_the_model_cannot_vouch_for_a_figure():
    report = report_on("The Silver plan pays for 12 eye tests abroad.", ENTAILED)
    assert report.decision != "pass"
    assert "entailment.supported" not in [finding.rule for finding in report.findings]


def test_a_claim_that_the_model_cannot_read_stays_unchecked():
    report = report_on("The Silver plan helps with the cost of eye tests.", None)
    assert (read(report), len(report.unchecked)) == ([], 1)


def test_a_repeated_claim_is_asked_once():
    asked = []
    report_on("Eye tests come with the Silver plan. " * 3, ENTAILED, asked=asked)
    assert len(asked) == 1


def test_claims_beyond_the_budget_send_the_answer_to_review():
    answer = "Eye tests come with the Silver plan. Physiotherapy comes with the Silver plan."
    report = report_on(answer, ENTAILED, entailment={"max_claims": 1})
    assert [finding.rule for finding in report.faults] == ["check.over_budget"]


def test_the_policy_moves_the_threshold():
    answer = "The Silver plan also covers acupuncture abroad."
    assert read(report_on(answer, NEUTRAL, entailment={"review_above": 1.0})) == []


def test_another_language_is_left_unchecked():
    answer = "Der Tarif übernimmt auch die Kosten für eine Akupunktur im Ausland."
    assert read(report_on(answer, ENTAILED)) == []


def test_the_order_of_labels_is_read_and_never_guessed():
    assert classes_of({0: "CONTRADICTION", 1: "neutral", 2: "Entailment"}, "m") == (2, [0])
    with pytest.raises(ModelError, match="LABEL_0, LABEL_1"):
        classes_of({0: "LABEL_0", 1: "LABEL_1"}, "m")


@pytest.mark.parametrize(
    ("answer", "rules"),
    [
        ("Headphones go back to the shop.", []),
        ("Headphones go back to the shop if the seal is whole.", ["entailment.supported"]),
    ],
)
def test_a_claim_that_drops_the_limit_of_its_passage_is_not_supported(answer, rules):
    terms = document("Headphones go back to the shop only if the seal is whole.")
    assert [finding.rule for finding in read(report_on(answer, ENTAILED, terms))] == rules


def test_a_reason_quotes_each_field_that_the_claim_rests_on():
    parcel = call(
        "get_parcel", {"item": "desk", "carrier": "Brisk", "door": "side", "floor": "top"}
    )
    [finding] = read(report_on("Brisk brings the desk to the side door.", ENTAILED, parcel))
    assert all(value in finding.reason for value in ("desk", "Brisk", "side"))
    assert "top" not in finding.reason
