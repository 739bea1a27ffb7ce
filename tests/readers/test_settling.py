"""Which doubts a later tier may settle. The findings are handed in, as a replay does."""

import pytest

import tieout
from tests.checks.tying import call, user
from tieout import Finding, Policy, Run

PLAN = (call("get_plan", {"plan": "Silver", "copay": 25, "covered": ["physiotherapy"]}),)
OPEN = "Your plan covers acupuncture."


def verdict(answer, verdict="supported", tier="entailment", end=None):
    rule = f"{tier}.{verdict}"
    end = end or len(answer)
    return Finding(rule=rule, verdict=verdict, start=0, end=end, reason="Read.", tier=tier)


def report_on(answer, *findings, steps=PLAN, **settings):
    checks = [lambda case, finding=finding: finding for finding in findings]
    run = Run(steps=steps, answer=answer)
    return tieout.check(run, policy=Policy(**settings), extra_checks=checks)


def rules(report):
    return sorted(finding.rule for finding in report.findings)


@pytest.mark.parametrize("tier", ["entailment", "llm"])
def test_support_settles_a_doubt_about_wording(tier):
    assert rules(report_on(OPEN)) == ["entitlement.unverifiable"]
    report = report_on(OPEN, verdict(OPEN, tier=tier))
    assert (rules(report), report.decision) == ([f"{tier}.supported"], "pass")


@pytest.mark.parametrize(
    "answer",
    [
        "Your copay is $30.",
        "Parking costs $7.50.",
        "Your claim number is CLM-99812.",
        "I've cancelled your plan.",
    ],
)
@pytest.mark.parametrize("tier", ["entailment", "llm"])
def test_no_reader_overturns_a_value_or_an_action(answer, tier):
    before, after = report_on(answer), report_on(answer, verdict(answer, tier=tier))
    assert before.faults
    assert (after.faults, after.decision) == (before.faults, before.decision)


def test_a_doubt_stands_unless_a_reader_covers_all_its_words():
    assert report_on(OPEN, verdict(OPEN, end=OPEN.index("puncture"))).decision == "review"


def test_a_custom_check_settles_nothing():
    assert report_on(OPEN, verdict(OPEN, tier="custom")).decision == "review"


def test_tiers_settle_in_one_direction():
    def decision(doubter, supporter):
        findings = verdict(OPEN, "unverifiable", doubter), verdict(OPEN, tier=supporter)
        return report_on(OPEN, *findings).decision

    assert decision("entailment", "llm") == "pass"
    assert decision("llm", "entailment") == "review"


def test_a_contradiction_of_the_tier_before_stands():
    report = report_on(OPEN, verdict(OPEN, "contradicted"), verdict(OPEN, tier="llm"))
    assert [fault.rule for fault in report.faults] == ["entailment.contradicted"]


def test_a_contradiction_that_the_policy_lets_pass_hides_no_doubt():
    report = report_on(OPEN, verdict(OPEN, "contradicted"), rules={"entailment.*": "pass"})
    assert [fault.rule for fault in report.faults] == ["entitlement.unverifiable"]


def test_an_admission_settles_the_silence_about_its_own_call_only():
    steps = (user("Well?"), *(call(name, "Error: timed out") for name in ("get_a", "get_b")))
    first, second = report_on("Hello.", steps=steps).faults
    admitted = Finding(
        rule="llm.failure_admitted",
        verdict="supported",
        reason="",
        sources=first.sources,
        tier="llm",
    )
    assert report_on("Hello.", admitted, steps=steps).faults == [second]


def test_the_unread_part_of_a_sentence_stays_unchecked():
    answer = "The plan is called Silver, but the name is an old one."
    report = report_on(answer, verdict(answer, end=answer.index(",")), checks=["values"])
    assert [span.text for span in report.unchecked] == ["but the name is an old one"]
