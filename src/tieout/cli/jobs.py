"""What `check` and `eval` do with each run, in a form that can be sent to workers."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from tieout.checks.case import Check
from tieout.cli import options
from tieout.engine import check, check_turns
from tieout.formats.files import Entry
from tieout.formats.labels import Label, read_label
from tieout.policy import Policy
from tieout.report import Report
from tieout.run import Run, make_source_ref
from tieout.screen.screening import prepare


@dataclass
class _Checking:
    """It holds the names of checks and models, and each worker loads them for itself."""

    policies: tuple[Policy, ...]
    checks: tuple[str, ...]
    entailment: bool
    model: str | None

    @property
    def identity(self) -> str:
        return repr(self)

    @cached_property
    def extra_checks(self) -> list[Check]:
        for policy in self.policies:
            prepare(policy)
        readers = options.load_readers(self.entailment, self.model, self.policies[0])
        return [*options.load_checks(list(self.checks)), *readers]

    def prepare(self) -> None:
        self.extra_checks  # noqa: B018

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))


@dataclass(frozen=True, slots=True)
class Checked:
    """One answer. Its ledger entry is made here, so that a resumed batch knows it again."""

    report: Report
    run: Run | None
    entry: tuple[str, dict[str, Any], str, str] | None


@dataclass
class CheckJob(_Checking):
    all_turns: bool
    keeps_runs: bool
    records: bool

    result_type = list[Checked]

    def __call__(self, entry: Entry) -> list[Checked]:
        assert entry.run
        settings: dict[str, Any] = {"policy": self.policies[0], "extra_checks": self.extra_checks}
        with options.prints_aside():
            if self.all_turns:
                pairs = zip(entry.run.turns(), check_turns(entry.run, **settings), strict=True)
            else:
                pairs = zip([entry.run], [check(entry.run, **settings)], strict=True)
        return [self._checked(run, report, entry.origin) for run, report in pairs]

    def _checked(self, run: Run, report: Report, origin: str) -> Checked:
        if report.id is None:
            report.origin = origin
        entry = None
        if self.records:
            from tieout.ledger.contents import Outturn
            from tieout.ledger.ledger import entry_for

            entry = entry_for(Outturn(run, [report], run.answer), self.policies[0])
        return Checked(report, run if self.keeps_runs else None, entry)


@dataclass(frozen=True, slots=True)
class Scored:
    origin: str
    label: Label
    reports: list[Report]  # one for each policy
    fingerprint: str


@dataclass
class EvalJob(_Checking):
    result_type = Scored

    def __call__(self, entry: Entry) -> Scored:
        run = entry.run
        assert run
        label = read_label(entry.record or {}, run.answer)
        with options.prints_aside():
            reports = [check(run, policy=p, extra_checks=self.extra_checks) for p in self.policies]
        return Scored(entry.origin, label, reports, make_source_ref("", run.steps, run.answer))
