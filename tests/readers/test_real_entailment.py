"""The default entailment model itself."""

import pytest

import tieout
from tests.checks.tying import document
from tieout.errors import ModelError
from tieout.guard import Guard
from tieout.readers import Entailment
from tieout.readers.classifier import Classifier

pytestmark = pytest.mark.heavy

PLAN = (
    "The Silver plan pays for physiotherapy, chiropractic care and eye tests. "
    "Claims are sent in through the member portal. The clinic stays open through the winter."
)
FILLER = " ".join(f"Form number {n} is printed on recycled paper." for n in range(150))


@pytest.fixture(scope="module")
def reader():
    return Entailment()


@pytest.fixture(scope="module")
def classifier(reader) -> Classifier:
    return reader._classifier


@pytest.mark.parametrize("evidence", [PLAN, f"{FILLER} {PLAN} {FILLER}"], ids=["short", "long"])
@pytest.mark.parametrize(
    ("answer", "decision"),
    [
        ("Physiotherapy is covered.", "pass"),
        ("You can submit a claim on the member portal.", "pass"),
        ("Your plan also covers acupuncture abroad.", "review"),
        ("The clinic shuts for the winter.", "review"),
    ],
)
def test_prose_is_read(reader, evidence, answer, decision):
    run = tieout.Run(steps=(document(evidence),), answer=answer)
    report = tieout.check(run, extra_checks=[reader])
    assert report.decision == decision
    assert decision == "pass" or "entailment" in [fault.tier for fault in report.faults]


def test_a_premise_beyond_the_window_is_read_to_its_end(classifier):
    premise = f"{FILLER} The ferry sails at dawn."
    assert len(premise.split()) > 2 * classifier.window
    [scores] = classifier([(premise, "The ferry sails at dawn.")])
    assert scores.entailed > 0.5


def test_a_hypothesis_beyond_the_window_gets_no_score(classifier):
    assert classifier([(PLAN, FILLER)]) == [None]


def test_the_guard_marks_what_the_reader_doubts(reader):
    turn = Guard(extra_checks=[reader]).turn("When is the clinic open?")
    turn.add_document(PLAN)
    assert turn.finish("The clinic shuts for the winter.").status == "marked"


@pytest.mark.parametrize(("name", "cause"), [("", "has no config.json"), ("nli", "no such folder")])
def test_a_folder_without_a_model_is_a_clear_error(tmp_path, name, cause):
    with pytest.raises(ModelError, match=cause):
        Entailment(str(tmp_path / name))


def test_the_default_model_does_not_stand_in_for_the_one_that_the_policy_names(reader):
    record = {"question": "When?", "context": PLAN, "answer": "The clinic is open in winter."}
    policy = tieout.Policy(entailment={"model": "models/ours"})
    [fault] = tieout.check(record, policy=policy, extra_checks=[reader]).faults
    assert fault.rule == "check.crashed" and "models/ours" in fault.reason
