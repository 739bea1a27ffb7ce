"""The rows of the first page: each service level against each source that bears on it."""

import math
from collections.abc import Iterator

from tieout.audit.certify.certificate import LevelRow
from tieout.audit.certify.dossier import Dossier
from tieout.audit.certify.drills import SOURCE
from tieout.audit.certify.listings import Listings
from tieout.audit.certify.rounding import outwards, rounded
from tieout.audit.certify.samples import Sample
from tieout.audit.certify.verdict import Level, Result
from tieout.statistics import cases_needed


def level_rows(dossier: Dossier, listings: Listings) -> Iterator[LevelRow]:
    for level in dossier.levels:
        measure, title = level.measure, dossier.title(level.measure)
        blank = LevelRow(
            measure=measure,
            service_level=title,
            unit="score" if measure.is_score else "%",
            limit="at most" if measure.counts_harm else "at least",
            target=rounded(measure.spoken(level.least), 4),
            why_open="no_evidence",
        )
        if not level.samples:
            yield blank
        for position, sample in enumerate(level.deciding_first()):
            where = dossier.arm.name if sample.source == SOURCE else sample.source
            row = blank.model_copy(update={"decides": position == 0, "source": sample.source})
            row.runs = listings.link_sample(f"{title}, {where}", sample)
            yield _filled(row, level, sample)


def _filled(row: LevelRow, level: Level, sample: Sample) -> LevelRow:
    row.result, row.cases, row.unscored = level.result_of(sample), sample.cases, sample.unscored
    if estimate := sample.estimate():
        spoken, digits = level.measure.spoken, 2 if level.measure.is_score else 1
        row.measured = rounded(spoken(estimate.share), digits)
        row.low, row.high = outwards(spoken(estimate.low), spoken(estimate.high), digits)
        is_promising = row.decides and row.result is Result.UNPROVEN and level.on_target(sample)
        if is_promising and (needed := cases_needed(estimate.floor, level.least)):
            # Uneven cases are worth fewer than their number.
            row.cases_needed = math.ceil(needed * sample.cases / sample.effective_cases)
    is_open = row.decides and row.result is not Result.MET
    row.why_open = _why_open(row, level, sample) if is_open else None
    return row


def _why_open(row: LevelRow, level: Level, sample: Sample) -> str:
    if row.result is Result.MISSED:
        return "missed"
    if not row.cases:
        return "nothing_scored"
    if not level.on_target(sample):
        return "unscored_runs" if row.unscored else "falling_short"
    if level.least == 1:
        return "perfect"
    return "too_few" if row.cases_needed else "on_the_line"
