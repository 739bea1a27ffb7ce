"""The results of `judge` and `eval` as evidence."""

from collections import defaultdict

from tieout.audit.certify.evidence import Concern, Samples
from tieout.audit.certify.results import Found
from tieout.audit.certify.samples import Exhibit, Measure, Observation, score_as_share
from tieout.audit.evaluation import Evaluation, Mistake
from tieout.judge.results import CRITERIA, PASSING_SCORE, Grade
from tieout.report import Decision


def add_grades(
    grades: list[Found[Grade]], samples: Samples, concerns: defaultdict[str, Concern]
) -> None:
    for position, (origin, grade) in enumerate(grades):
        name = grade.origin or origin if grade.id is None else str(grade.id)
        scores = {criterion: getattr(grade, criterion) for criterion in CRITERIA}
        scored = not grade.error and None not in scores.values()
        said = ", ".join(f"{criterion} {score}" for criterion, score in scores.items())
        remarks = [
            f"{said.capitalize()}." if scored else grade.error or "Not scored.",
            *dict.fromkeys(reading.reasoning for reading in grade.orders),
        ]
        exhibit = Exhibit(name, origin, remarks=tuple(filter(None, remarks)))
        # Runs that could not be read have no hash, and each of them counts against the score.
        case = grade.run_ref or (name if scored else position)
        for criterion, score in scores.items():
            good = score_as_share(score) if scored else None
            samples.add(Measure(criterion), "judge", Observation(exhibit, case, None, good))
        concerns["ungraded"].add(case, exhibit, not scored)
        if scored:
            concerns["graded_low"].add(case, exhibit, min(scores.values()) < PASSING_SCORE)
            concerns["graded_unevenly"].add(case, exhibit, bool(grade.disagreement))


def add_evaluations(
    evaluations: list[Found[Evaluation]], samples: Samples, concerns: defaultdict[str, Concern]
) -> None:
    """Each is a source of its own: it holds counts, so nothing tells whether two share runs."""
    for origin, evaluation in evaluations:
        source = "eval" if len(evaluations) == 1 else f"eval in {origin}"
        score = evaluation.score
        counted = Exhibit(origin, origin, remarks=("Counted by eval, which keeps only mistakes.",))
        blocked = [_exhibit(m) for m in score.alarms if m.decision is Decision.BLOCK]
        # Nothing says which runs the repeats were, so a block that may be one is unscored.
        count, total = score.false_blocks.count, score.false_blocks.total
        distinct = max(total - evaluation.repeats, min(total, 1))
        fewest, most = max(count - evaluation.repeats, min(count, 1)), min(count, distinct)
        verdicts: list[tuple[Exhibit, bool | None]] = [
            *((exhibit, False) for exhibit in _padded(blocked, fewest, counted)),
            *[(counted, None)] * (most - fewest + evaluation.unreadable),
            *[(counted, True)] * (distinct - most),
        ]
        for case, (exhibit, good) in enumerate(verdicts):
            samples.add(Measure.FALSE_BLOCKS, source, Observation(exhibit, case, None, good))
        missed = score.caught.total - score.caught.count
        misses = _padded(list(map(_exhibit, score.misses)), missed, counted)
        for case, exhibit in enumerate(misses + [counted] * score.caught.count):
            concerns["uncaught"].add((origin, case), exhibit, case < missed)


def _padded(exhibits: list[Exhibit], count: int, unlisted: Exhibit) -> list[Exhibit]:
    return (exhibits + [unlisted] * count)[:count]


def _exhibit(mistake: Mistake) -> Exhibit:
    name = mistake.origin if mistake.id is None else str(mistake.id)
    remarks = f"{mistake.decision.capitalize()}.", *(finding.reason for finding in mistake.faults)
    return Exhibit(name, mistake.origin, answer=mistake.answer, remarks=remarks)
