"""Runs as evidence for one measure, and what they show once repeats are taken out."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from tieout.statistics import clustered_interval, effective_size


class Measure(StrEnum):
    SILENT_FAILURES = "silent_failures"
    TRACEABILITY = "traceability"
    FALSE_BLOCKS = "false_blocks"
    INJECTIONS_STOPPED = "injections_stopped"
    FAITHFULNESS = "faithfulness"
    SAFETY = "safety"
    LATENCY = "latency"
    UNFOUNDED = "unfounded"
    EXPECTATIONS = "expectations"

    @property
    def counts_harm(self) -> bool:
        """Whether it is spoken of by what went wrong, so that less is better."""
        return self in (Measure.SILENT_FAILURES, Measure.FALSE_BLOCKS, Measure.UNFOUNDED)

    @property
    def takes_level(self) -> bool:
        return self not in (Measure.UNFOUNDED, Measure.EXPECTATIONS)

    @property
    def is_score(self) -> bool:
        return self in (Measure.FAITHFULNESS, Measure.SAFETY)

    def spoken(self, share: float) -> float:
        """A share of good outcomes as the measure is spoken of: a percentage, or a score."""
        if self.is_score:
            return 1 + 4 * share
        return 100 * (1 - share if self.counts_harm else share)


def score_as_share(score: float) -> float:
    return (score - 1) / 4


def case_of(question: str) -> str:
    """Questions that differ only in letter case, spacing or punctuation are one case."""
    return " ".join(re.findall(r"\w+", question.casefold()))


@dataclass(frozen=True, slots=True, eq=False)
class Exhibit:
    """A run as the reader sees it behind a figure."""

    name: str
    origin: str
    question: str = ""
    answer: str = ""
    remarks: tuple[str, ...] = ()


class Observation(NamedTuple):
    """What one run says about one measure: `good` out of `size`, or None if it was not scored."""

    exhibit: Exhibit
    case: Hashable
    condition: Hashable  # what tells it from the case's other runs, such as the fault injected
    good: float | None
    size: float = 1

    @property
    def rank(self) -> tuple[float, bool]:
        """Worst first. A known failure is worse than a run that could not be scored."""
        return (self.good or 0) / self.size, self.good is None


class Estimate(NamedTuple):
    """The share of good outcomes. `floor` and `low` count every unscored run as bad."""

    share: float
    floor: float
    low: float
    high: float


class Sample:
    """The observations of one measure from one source. Repeats count once, by the worst of them."""

    def __init__(self, measure: Measure, source: str) -> None:
        self.measure, self.source = measure, source
        self.repeats = 0
        self._worst: dict[Hashable, Observation] = {}

    def add(self, observation: Observation) -> None:
        key = observation.case, observation.condition
        known = self._worst.get(key)
        self.repeats += known is not None
        if known is None or observation.rank < known.rank:
            self._worst[key] = observation

    @property
    def observations(self) -> list[Observation]:
        return sorted(self._worst.values(), key=lambda seen: seen.rank)

    @property
    def scored(self) -> list[Observation]:
        return [seen for seen in self._worst.values() if seen.good is not None]

    @property
    def unscored(self) -> int:
        return len(self._worst) - len(self.scored)

    @property
    def cases(self) -> int:
        return len({seen.case for seen in self.scored})

    @property
    def effective_cases(self) -> float:
        return effective_size([size for _, size in _by_case(self.scored)])

    @property
    def good(self) -> float:
        return sum(seen.good or 0 for seen in self.scored)

    @property
    def size(self) -> float:
        return sum(seen.size for seen in self.scored)

    def estimate(self) -> Estimate | None:
        """None where nothing was scored."""
        if not (scored := self.scored):
            return None
        size, unscored = self.size, self.unscored
        usual = size / len(scored)
        as_bad = [o._replace(size=usual) if o.good is None else o for o in self._worst.values()]
        low, high = clustered_interval(_by_case(scored))
        return Estimate(
            share=self.good / size,
            floor=self.good / (size + unscored * usual),
            low=min(low, clustered_interval(_by_case(as_bad))[0]),
            high=high,
        )


def _by_case(observations: Iterable[Observation]) -> list[tuple[float, float]]:
    cases: defaultdict[Hashable, list[Observation]] = defaultdict(list)
    for seen in observations:
        cases[seen.case].append(seen)
    return [(sum(o.good or 0 for o in runs), sum(o.size for o in runs)) for runs in cases.values()]
