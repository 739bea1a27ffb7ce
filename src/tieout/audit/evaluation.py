"""Scores reports against labels, in constant memory."""

from collections import Counter
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from tieout.formats.labels import Label
from tieout.report import Decision, Finding, Report, Verdict
from tieout.statistics import Rate, mcnemar_p, rate_of

CAUGHT, FALSE_ALARMS, FALSE_BLOCKS = "caught", "false_alarms", "false_blocks"
_REMEMBERED_RUNS = 20_000


class Mistake(BaseModel):
    """A run on which the report and the label disagree, for reading."""

    id: str | int | None
    origin: str
    kind: str
    decision: Decision
    answer: str
    labelled: list[str]  # the words that the label calls faulty
    faults: list[Finding]


class Score(BaseModel):
    """How one policy did."""

    policy: str
    policy_ref: str
    caught: Rate
    false_alarms: Rate
    false_blocks: Rate
    balanced: float | None
    f1: float | None
    caught_by_kind: dict[str, Rate]
    false_alarms_by_rule: dict[str, Rate]
    misses: list[Mistake]
    alarms: list[Mistake]


class Difference(BaseModel):
    """On how many runs only one of two policies did something, and the exact McNemar test."""

    only_policy: int
    only_against: int
    p_value: float


class Evaluation(BaseModel):
    """The result of `tieout eval`."""

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True)

    schema_version: Literal[1] = Field(1, alias="schema")
    faulty: int
    grounded: int
    unknown: int
    unreadable: int
    score: Score
    against: Score | None
    differences: dict[str, Difference] | None
    inputs: list[str] = []
    repeats: int = Field(0, description="Runs that repeat one of the first 20,000 different ones.")


class Scorer:
    """Counts what one policy did, and keeps its first `keep` mistakes of each sort."""

    def __init__(self, policy: str, policy_ref: str, keep: int) -> None:
        self._policy, self._policy_ref, self._keep = policy, policy_ref, keep
        self._faulty: Counter[str] = Counter()
        self._caught: Counter[str] = Counter()
        self._flagged = 0
        self._others: Counter[Decision] = Counter()
        self._alarm_rules: Counter[str] = Counter()
        self._misses: list[Mistake] = []
        self._alarms: list[Mistake] = []

    def add(self, origin: str, label: Label, report: Report) -> set[str]:
        """Count one run, and say under which of the three measures it counted."""
        flagged = report.decision is not Decision.PASS
        if label.grounded is False:
            self._faulty[label.kind] += 1
            self._flagged += flagged
            if flagged and _points_at_fault(report, label):
                self._caught[label.kind] += 1
                return {CAUGHT}
            self._remember(self._misses, origin, label, report)
            return set()
        self._others[report.decision] += 1
        if not flagged:
            return set()
        self._alarm_rules.update({finding.rule for finding in report.faults})
        self._remember(self._alarms, origin, label, report)
        return {FALSE_ALARMS, FALSE_BLOCKS} if report.decision is Decision.BLOCK else {FALSE_ALARMS}

    def score(self) -> Score:
        faulty, others = self._faulty.total(), self._others.total()
        caught = rate_of(self._caught.total(), faulty)
        alarms = rate_of(others - self._others[Decision.PASS], others)
        balanced = None
        if caught.rate is not None and alarms.rate is not None:
            balanced = (caught.rate + 1 - alarms.rate) / 2
        return Score(
            policy=self._policy,
            policy_ref=self._policy_ref,
            caught=caught,
            false_alarms=alarms,
            false_blocks=rate_of(self._others[Decision.BLOCK], others),
            balanced=balanced,
            f1=2 * self._flagged / (self._flagged + alarms.count + faulty) if faulty else None,
            caught_by_kind={k: rate_of(self._caught[k], n) for k, n in _ranked(self._faulty)},
            false_alarms_by_rule={k: rate_of(n, others) for k, n in _ranked(self._alarm_rules)},
            misses=self._misses,
            alarms=self._alarms,
        )

    def _remember(self, kept: list[Mistake], origin: str, label: Label, report: Report) -> None:
        if len(kept) < self._keep:
            kept.append(
                Mistake(
                    id=report.id,
                    origin=origin,
                    kind=label.kind,
                    decision=report.decision,
                    answer=report.answer,
                    labelled=[report.answer[start:end] for start, end in label.spans],
                    faults=report.faults,
                )
            )


class Evaluator:
    """Scores one policy, or two on the same runs."""

    def __init__(self, scorers: list[Scorer]) -> None:
        self._scorers = scorers
        self._labels: Counter[bool | None] = Counter()
        self._only_first: Counter[str] = Counter()
        self._only_last: Counter[str] = Counter()
        self._seen: set[str] = set()
        self._repeats = 0

    def add(self, origin: str, label: Label, reports: list[Report], fingerprint: str) -> None:
        self._repeats += fingerprint in self._seen
        if len(self._seen) < _REMEMBERED_RUNS:
            self._seen.add(fingerprint)
        self._labels[label.grounded] += 1
        counted = [s.add(origin, label, r) for s, r in zip(self._scorers, reports, strict=True)]
        self._only_first.update(counted[0] - counted[-1])
        self._only_last.update(counted[-1] - counted[0])

    def result(self, unreadable: int, inputs: list[str]) -> Evaluation:
        score, *against = (scorer.score() for scorer in self._scorers)
        measures = (CAUGHT, FALSE_ALARMS, FALSE_BLOCKS)
        return Evaluation(
            faulty=self._labels[False],
            grounded=self._labels[True],
            unknown=self._labels[None],
            unreadable=unreadable,
            inputs=inputs,
            repeats=self._repeats,
            score=score,
            against=against[0] if against else None,
            differences={name: self._difference(name) for name in measures} if against else None,
        )

    def _difference(self, measure: str) -> Difference:
        first, last = self._only_first[measure], self._only_last[measure]
        return Difference(only_policy=first, only_against=last, p_value=mcnemar_p(first, last))


def _points_at_fault(report: Report, label: Label) -> bool:
    """An alarm about other words is luck, not a catch."""
    return not label.spans or any(
        finding.start < end and start < finding.end
        for finding in report.findings
        if finding.verdict is not Verdict.SUPPORTED
        and finding.start is not None
        and finding.end is not None
        for start, end in label.spans
    )


def _ranked(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
