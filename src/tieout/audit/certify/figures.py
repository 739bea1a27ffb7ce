"""The figures of a report, each rounded once and linked to its runs."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from statistics import fmean

from tieout import lexicon
from tieout.audit.certify.certificate import Change, Comparison, Figure, OpenFinding, RootCause
from tieout.audit.certify.dossier import Dossier
from tieout.audit.certify.drills import SOURCE, DrillArm
from tieout.audit.certify.listings import Listings
from tieout.audit.certify.rounding import rounded
from tieout.audit.certify.samples import Exhibit, Measure, Sample, case_of
from tieout.audit.triage.advice import ADVICE
from tieout.audit.triage.results import Cause
from tieout.statistics import mcnemar_p, percentile

_WORDS = lexicon.load("certify")
_CHANCE = 0.05


class Figures:
    """Works out the tables that follow the first page."""

    def __init__(self, dossier: Dossier, listings: Listings) -> None:
        self._dossier, self._listings = dossier, listings

    def before_and_after(self) -> Iterator[Comparison]:
        arms = self._dossier.before, self._dossier.after
        for measure in Measure:
            before, after = (arm.samples.get(measure, SOURCE) for arm in arms)
            if before or after:
                title = self._dossier.title(measure)
                yield self._comparison(title, before, after, counts_harm=measure.counts_harm)
        if any(arm.timed for arm in arms):
            rank = self._dossier.policy.service_levels.latency_percentile
            for name, at in (("Median time", 50.0), (f"Time at percentile {rank:g}", rank)):
                bare, guarded = (self._time(arm, at) for arm in arms)
                yield Comparison(measure=name, unguarded=bare, guarded=guarded)

    def by_fault(self) -> Iterator[Comparison]:
        """How often each fault got the better of the agent."""
        arms = self._dossier.before, self._dossier.after
        for fault, name in _WORDS["faults"].items():
            before, after = (arm.by_fault.get(fault) for arm in arms)
            if before or after:
                yield self._comparison(name.capitalize(), before, after, counts_harm=True)

    def root_causes(self) -> list[RootCause]:
        logs: dict[Hashable, tuple[Cause, Exhibit]] = {}
        for origin, log in self._dossier.results.diagnoses:
            exhibit = Exhibit(log.name, origin, log.question, log.answer, (log.reason,))
            logs[log.name, case_of(log.question), log.answer] = log.cause, exhibit
        counts = Counter(cause for cause, _ in logs.values())
        return [
            RootCause(
                cause=ADVICE[cause].title,
                is_fault=cause.is_fault,
                logs=counts[cause],
                meaning=ADVICE[cause].meaning,
                fix=ADVICE[cause].fix,
                runs=self._listings.link(
                    f"Logs: {ADVICE[cause].title}",
                    (("Logs", exhibit) for found, exhibit in logs.values() if found is cause),
                ),
            )
            for cause in sorted(counts, key=lambda c: (not c.is_fault, -counts[c], c))
        ]

    def open_findings(self) -> Iterator[OpenFinding]:
        for sample in self._dossier.samples:
            short = [seen.exhibit for seen in sample.scored if seen.good != seen.size]
            if short and (finding := _WORDS["measures"][sample.measure].get("shortfall")):
                yield self._finding(f"{finding} ({sample.source})", short, len(sample.scored))
        for name, finding in _WORDS["concerns"].items():
            if (concern := self._dossier.concerns.get(name)) and concern.troubled:
                yield self._finding(finding, list(concern.troubled.values()), len(concern.among))

    def _finding(self, finding: str, runs: list[Exhibit], among: int) -> OpenFinding:
        link = self._listings.link(finding, (("Runs", exhibit) for exhibit in runs))
        example = next((exhibit for exhibit in runs if exhibit.question and exhibit.answer), None)
        return OpenFinding(
            finding=finding, count=len(runs), out_of=among, runs=link, example=example
        )

    def _comparison(
        self, name: str, before: Sample | None, after: Sample | None, *, counts_harm: bool
    ) -> Comparison:
        return Comparison(
            measure=name,
            unguarded=before and self._figure(f"{name}, unguarded", before, counts_harm),
            guarded=after and self._figure(f"{name}, guarded", after, counts_harm),
            change=_change(before, after) if before and after else None,
        )

    def _figure(self, title: str, sample: Sample, counts_harm: bool) -> Figure:
        good, total = round(sample.good), round(sample.size)
        count = total - good if counts_harm else good
        return Figure(
            percent=rounded(100 * count / total, 1) if total else None,
            count=count,
            total=total,
            unscored=sample.unscored,
            runs=self._listings.link_sample(title, sample),
        )

    def _time(self, arm: DrillArm, rank: float) -> Figure | None:
        if not arm.timed:
            return None
        slowest_first = sorted(arm.timed.values(), key=lambda timed: -timed[0])
        link = self._listings.link(
            f"Answer times, {arm.name}",
            (("Slowest first", exhibit) for _, exhibit in slowest_first),
        )
        milliseconds = 1000 * percentile([seconds for seconds, _ in slowest_first], rank)
        return Figure(milliseconds=rounded(milliseconds, 0), runs=link)


def _change(before: Sample, after: Sample) -> Change:
    """By the exact test on the cases that got better against those that got worse."""
    first, second = _shares_by_case(before), _shares_by_case(after)
    both = first.keys() & second.keys()
    better = sum(second[case] > first[case] for case in both)
    worse = sum(second[case] < first[case] for case in both)
    if mcnemar_p(better, worse) < _CHANCE:
        return "better" if better > worse else "worse"
    return "none" if both and not better + worse else "could be chance"


def _shares_by_case(sample: Sample) -> dict[Hashable, float]:
    shares = defaultdict(list)
    for seen in sample.scored:
        shares[seen.case].append((seen.good or 0) / seen.size)
    return {case: fmean(values) for case, values in shares.items()}
