"""What every source adds to: samples for the measures, and the runs that need attention."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from tieout.audit.certify.samples import Exhibit, Measure, Observation, Sample


class Samples:
    """A sample for each measure and source, made on first use."""

    def __init__(self) -> None:
        self._samples: dict[tuple[Measure, str], Sample] = {}

    def add(self, measure: Measure, source: str, observation: Observation) -> None:
        if (measure, source) not in self._samples:
            self._samples[measure, source] = Sample(measure, source)
        self._samples[measure, source].add(observation)

    def get(self, measure: Measure, source: str) -> Sample | None:
        return self._samples.get((measure, source))

    def __iter__(self) -> Iterator[Sample]:
        return iter(self._samples.values())


@dataclass
class Concern:
    """How many of a source's runs have some trouble that no service level covers."""

    among: set[Hashable] = field(default_factory=set)
    troubled: dict[Hashable, Exhibit] = field(default_factory=dict)

    def add(self, key: Hashable, exhibit: Exhibit, troubled: bool) -> None:
        self.among.add(key)
        if troubled:
            self.troubled.setdefault(key, exhibit)


def timely(seen: Observation, seconds: float | None, limit: float) -> Observation:
    """The run as evidence of latency. One that never ended has no time."""
    return seen._replace(good=None if seconds is None else seconds <= limit)
