"""Local entailment: a small model reads each open claim against the passages that bear on it."""

from collections.abc import Iterator

from tieout.checks.case import Case
from tieout.claims.clauses import CONDITIONS
from tieout.errors import ModelError
from tieout.evidence.facts import shorten
from tieout.readers.calibration import names_a_lacking_field, risk_of
from tieout.readers.claims import open_claims
from tieout.readers.classifier import Classifier, Scorer, Scores
from tieout.readers.questions import Question, questions_on
from tieout.readers.wording import listed
from tieout.report import Finding
from tieout.values import detect_locale

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-base"

_LIMITS = listed("limits")
_SURE = 0.9  # a score of the model that may give a verdict
_SAFE = 0.15  # the highest risk of a claim that is called supported
_QUOTED = 160  # characters of a passage in a reason; the source has all of it
_NAMED = 4  # new words in a reason


class Entailment:
    """An extra check that reads prose with a local model. One instance may serve many threads.

    `model` is the name of an entailment (NLI) model on the Hugging Face hub, or a folder. It is
    loaded at once; raises `ModelError` if it cannot be, and `MissingExtraError` without torch.
    """

    def __init__(self, model: str | None = None) -> None:
        self.model = model or DEFAULT_MODEL
        self._is_chosen = bool(model)
        self._classifier = Classifier(self.model)

    def __call__(self, case: Case) -> Iterator[Finding]:
        if not self._is_chosen and (named := case.policy.entailment.model) not in (
            None,
            self.model,
        ):
            raise ModelError(f"the policy names {named}; make the reader as Entailment({named!r})")
        return read_claims(case, self._classifier)


def read_claims(case: Case, scorer: Scorer) -> Iterator[Finding]:
    """A claim that is neither clearly backed nor clearly in doubt gets no finding."""
    if detect_locale(case.answer).language != "en":  # as the word lists and the weights are
        return
    claims, limit = open_claims(case), case.policy.entailment.max_claims
    for question, scores in scored(questions_on(claims[:limit], case), scorer):
        if finding := _finding(question, scores, case):
            yield finding
    if len(claims) > limit:
        reason = f"Entailment read {limit} of {len(claims)} open claims; see entailment.max_claims."
        yield case.finding("check.over_budget", None, reason).model_copy(
            update={"tier": "entailment"}
        )


def scored(questions: list[Question], scorer: Scorer) -> Iterator[tuple[Question, Scores]]:
    """The model is spared a claim that no passage bears on, and any repeat."""
    pairs = [(question.premise, question.claim.statement) for question in questions]
    asked = [pair for pair in dict.fromkeys(pairs) if pair[0]]
    answers = dict(zip(asked, scorer(asked), strict=True))
    for question, pair in zip(questions, pairs, strict=True):
        if scores := answers.get(pair, Scores(0.0, 0.0)):
            yield question, scores


def _finding(question: Question, scores: Scores, case: Case) -> Finding | None:
    risk = risk_of(question.signals, scores)
    quoted = " ".join(f"“{shorten(passage.text, _QUOTED)}”" for passage in question.deciding)
    if risk <= case.policy.entailment.review_above:
        if risk > _SAFE or scores.entailed < _SURE or not _may_support(question, case):
            return None
        rule, reason, risk = "supported", f"The evidence says {quoted}", 1 - risk
    elif scores.contradicted >= _SURE:
        rule, reason = "contradicted", f"The evidence says otherwise: {quoted}"
    else:
        rule, reason = "unverifiable", _doubt(question, quoted)
    sources = [passage.source for passage in question.passages]
    span = question.claim.span
    return case.finding(f"entailment.{rule}", span, reason, sources, confidence=round(risk, 2))


def _may_support(question: Question, case: Case) -> bool:
    """The model is no judge of figures: only the rules can vouch for them."""
    if question.claim.is_held or names_a_lacking_field(question.signals):
        return False
    if _drops_a_limit(question):
        return False
    return "values" in case.policy.checks or not any(t.value for t in question.claim.tokens)


def _drops_a_limit(question: Question) -> bool:
    """The model takes "only if it is sealed" and "only owners can" for a plain yes."""
    said = question.claim.sentence.words
    sentences = (passage.record.sentence for passage in question.deciding[:1])
    return CONDITIONS.isdisjoint(said) and any(
        sentence and not _LIMITS.isdisjoint(sentence.words) for sentence in sentences
    )


def _doubt(question: Question, quoted: str) -> str:
    named = ", ".join(f"“{word}”" for word in list(dict.fromkeys(question.new_words))[:_NAMED])
    opening = f"No source mentions {named}." if named else "No source says this."
    return f"{opening} The closest evidence is {quoted}" if quoted else opening
