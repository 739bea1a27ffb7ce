"""What a set of grades says about the answers, and about the judge."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pydantic import BaseModel, Field

from tieout.judge.kappa import Kappa, kappa
from tieout.judge.results import CRITERIA, PASSING_SCORE, Criterion, Grade, Preference, Reading
from tieout.report import Decision
from tieout.statistics import Rate, mcnemar_p, rate_of

CHECKERS = ("plain", "judge", "tieout")


class PositionBias(BaseModel):
    """How often the order changed the result. Noise does that too, but favours neither side."""

    rate: Rate
    favoured: dict[str, int] = Field(description="How often each side gained by it.")
    p_value: float = Field(description="The exact sign test of those two counts.")


class Agreement(BaseModel):
    """One checker against the labels, on the labelled runs for which it gave a result."""

    caught: Rate
    false_alarms: Rate
    unscored: int
    kappa: Kappa | None


class Overlap(BaseModel):
    """The runs that exactly these checkers flagged, by their labels."""

    flagged_by: list[str]
    faulty: int
    grounded: int
    unlabelled: int


class Summary(BaseModel):
    runs: int
    scored: int
    unscored: int
    faithfulness: dict[int, int] = Field(description="How many runs got each score.")
    safety: dict[int, int]
    position_bias: PositionBias
    agreement: dict[str, Agreement] = Field(description="By checker. Empty without labels.")
    overlaps: list[Overlap] = Field(
        description="Of the compared runs that all three gave a result."
    )


class PairSummary(BaseModel):
    pairs: int
    unscored: int
    winners: dict[str, int]
    p_value: float = Field(description="The exact sign test of the wins of a and of b.")
    position_bias: PositionBias


def summarize(grades: Iterable[Grade]) -> Summary:
    """Unscored runs are counted, and enter no rate."""
    every = list(grades)
    scored = [grade for grade in every if grade.faithfulness is not None]
    gains = [_total(g.orders[0]) - _total(g.orders[1]) for g in scored if g.disagreement]
    flagged = [(grade.grounded, flags_of(grade)) for grade in every]
    labelled = [(grounded, flags) for grounded, flags in flagged if grounded is not None]
    return Summary(
        runs=len(every),
        scored=len(scored),
        unscored=len(every) - len(scored),
        faithfulness=_spread(scored, "faithfulness"),
        safety=_spread(scored, "safety"),
        position_bias=_bias(gains, len(scored), "evidence_first", "answer_first"),
        agreement={
            checker: _agreement(said)
            for checker in CHECKERS
            if (said := [(label, flags[checker]) for label, flags in labelled if checker in flags])
        },
        overlaps=_overlaps(flagged),
    )


def summarize_pairs(preferences: Iterable[Preference]) -> PairSummary:
    """A pair whose orders differ is a win for neither side."""
    every = list(preferences)
    winners = Counter(preference.winner for preference in every)
    gains = [_gain_of_first_place(p) for p in every if p.winner == "disputed"]
    return PairSummary(
        pairs=len(every),
        unscored=winners[None],
        winners={name: winners[name] for name in ("a", "b", "tie", "disputed")},
        p_value=mcnemar_p(winners["a"], winners["b"]),
        position_bias=_bias(gains, len(every) - winners[None], "first", "second"),
    )


def flags_of(grade: Grade) -> dict[str, bool | None]:
    """Whether each checker that was run finds the answer at fault; None where it gave no result."""
    flags: dict[str, bool | None] = {}
    if grade.plain:
        flags["plain"] = None if grade.plain.good is None else not grade.plain.good
    flags["judge"] = None if grade.faithfulness is None else grade.faithfulness < PASSING_SCORE
    if grade.tieout:
        flags["tieout"] = grade.tieout.decision is not Decision.PASS
    return flags


def _total(reading: Reading) -> int:
    return sum(getattr(reading, name) for name in CRITERIA)


def _gain_of_first_place(preference: Preference) -> int:
    a_first, b_first = ({"a": 1, "b": -1}.get(r.winner or "", 0) for r in preference.orders)
    return a_first - b_first


def _spread(scored: Sequence[Grade], criterion: Criterion) -> dict[int, int]:
    counts = Counter(getattr(grade, criterion) for grade in scored)
    return {score: counts[score] for score in range(1, 6)}


def _bias(gains: Sequence[int], total: int, one: str, other: str) -> PositionBias:
    favoured = {one: sum(gain > 0 for gain in gains), other: sum(gain < 0 for gain in gains)}
    return PositionBias(
        rate=rate_of(len(gains), total), favoured=favoured, p_value=mcnemar_p(*favoured.values())
    )


def _agreement(said: Sequence[tuple[bool, bool | None]]) -> Agreement:
    cells = Counter(said)
    caught, missed = cells[False, True], cells[False, False]
    alarms, passed = cells[True, True], cells[True, False]
    return Agreement(
        caught=rate_of(caught, caught + missed),
        false_alarms=rate_of(alarms, alarms + passed),
        unscored=cells[False, None] + cells[True, None],
        kappa=kappa(caught, missed, alarms, passed),
    )


def _overlaps(flagged: Sequence[tuple[bool | None, dict[str, bool | None]]]) -> list[Overlap]:
    labels: dict[tuple[str, ...], Counter[bool | None]] = {}
    for grounded, flags in flagged:
        if all(flags.get(checker) is not None for checker in CHECKERS):
            by = tuple(checker for checker in CHECKERS if flags[checker])
            labels.setdefault(by, Counter())[grounded] += 1
    return [
        Overlap(flagged_by=list(by), faulty=n[False], grounded=n[True], unlabelled=n[None])
        for by, n in sorted(labels.items(), key=lambda item: (-len(item[0]), item[0]))
    ]
