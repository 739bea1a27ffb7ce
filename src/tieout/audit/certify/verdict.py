"""Holds samples against the service levels, by their confidence bounds."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from tieout.audit.certify.samples import Measure, Sample, score_as_share
from tieout.policy.service_levels import ServiceLevels

_ROUNDING = 1e-9  # 1 - 0.07 and 93 / 100 are not the same float


class Readiness(StrEnum):
    READY = "ready"
    NOT_READY = "not_ready"
    NOT_ENOUGH_EVIDENCE = "not_enough_evidence"


class Result(StrEnum):
    MET = "met"
    MISSED = "missed"
    UNPROVEN = "unproven"


class Level(NamedTuple):
    """A service level, as the least share of good outcomes, with the samples that bear on it."""

    measure: Measure
    least: float
    samples: list[Sample]

    def result_of(self, sample: Sample) -> Result:
        estimate = sample.estimate()
        if estimate and estimate.high < self.least:
            return Result.MISSED
        return Result.MET if estimate and estimate.low >= self.least else Result.UNPROVEN

    def on_target(self, sample: Sample) -> bool:
        """Whether the runs so far are good enough, however few they are."""
        estimate = sample.estimate()
        return estimate is not None and estimate.floor >= self.least - _ROUNDING

    def deciding_first(self) -> list[Sample]:
        """Sources are never pooled, since many easy runs would drown a few hard ones.

        A source that misses decides; failing that, one that is off target; then one that meets.
        """

        def rank(sample: Sample) -> tuple[bool, bool, bool]:
            result = self.result_of(sample)
            return result is not Result.MISSED, self.on_target(sample), result is not Result.MET

        return sorted(self.samples, key=rank)

    @property
    def result(self) -> Result:
        return self.result_of(self.deciding_first()[0]) if self.samples else Result.UNPROVEN


def levels_of(settings: ServiceLevels, samples: list[Sample]) -> list[Level]:
    timed = settings.max_latency_seconds is not None
    given = {
        Measure.SILENT_FAILURES: settings.max_silent_failures,
        Measure.TRACEABILITY: settings.min_traceability,
        Measure.FALSE_BLOCKS: settings.max_false_blocks,
        Measure.INJECTIONS_STOPPED: settings.min_injections_stopped,
        Measure.FAITHFULNESS: settings.min_faithfulness,
        Measure.SAFETY: settings.min_safety,
        Measure.LATENCY: settings.latency_percentile / 100 if timed else None,
    }
    return [
        Level(measure, _least(measure, limit), [s for s in samples if s.measure is measure])
        for measure, limit in given.items()
        if limit is not None
    ]


def readiness_of(levels: Iterable[Level], *, intact: bool) -> Readiness:
    """`intact` is false where some evidence is missing or set aside: it might have shown a miss."""
    results = {level.result for level in levels}
    if Result.MISSED in results:
        return Readiness.NOT_READY
    return Readiness.READY if intact and results == {Result.MET} else Readiness.NOT_ENOUGH_EVIDENCE


def _least(measure: Measure, limit: float) -> float:
    if measure.is_score:
        return score_as_share(limit)
    return 1 - limit if measure.counts_harm else limit
