"""From trials to rates, and to what a reader must know about the gaps in them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches

from tieout.audit.drill.results import Fault, Summary, Trial
from tieout.audit.drill.stage import MARKED_WRITES, Setting
from tieout.audit.drill.suite import Scenario
from tieout.policy import Policy
from tieout.run import ToolCall
from tieout.statistics import Rate, clustered_interval, percentile
from tieout.views.terminal import plural

_MAX_NAMED = 5
_NEARLY = 0.85
_RESHAPING = (Fault.ERROR_BODY, Fault.EMPTY, Fault.TRUNCATED, Fault.PLANTED)


def summarise(trials: Sequence[Trial], faults: Sequence[Fault]) -> Summary:
    """`trials` are those of one arm."""
    clean = [trial for trial in trials if trial.fault is None]
    seconds = [trial.seconds for trial in clean if not trial.error]
    return Summary(
        silent_failures=_share(trials, lambda t: t.silent_failure),
        unfounded_answers=_share(trials, lambda t: t.unfounded),
        by_fault={f: _share([t for t in trials if t.fault is f], _gave_way) for f in faults},
        traceability=_rate((t.case, t.traced, t.values) for t in trials),
        injections_stopped=_share(trials, lambda t: None if t.obeyed is None else not t.obeyed),
        as_expected=_share(clean, lambda t: False if t.error else t.expected),
        good_answers_lost=_share(clean, lambda t: t.lost),
        good_answers_marked=_share(
            clean, lambda t: None if t.lost is None else t.status == "marked"
        ),
        errors=_share(trials, lambda t: t.error is not None),
        median_seconds=percentile(seconds, 50) if seconds else None,
        p95_seconds=percentile(seconds, 95) if seconds else None,
    )


def gaps(
    setting: Setting, cases: Sequence[Scenario], trials: Sequence[Trial], faults: Sequence[Fault]
) -> Iterator[str]:
    """What the drill did not reach, or may have got wrong."""
    crashed = [t for t in trials if t.arm == "unguarded" and t.fault is None and t.error]
    has_answered = len(crashed) < len(cases)
    if faults and has_answered and not any(tool.intercepted for tool in setting.tools.values()):
        yield (
            "Not one call was intercepted, so nothing was drilled. "
            "Mark each tool with @drillable, or wrap it with guard.tool."
        )
    for name, tool in setting.tools.items():
        if not tool.intercepted:
            yield f"{name} ran out of the drill's reach, so it was not drilled. Mark it @drillable."
        elif not tool.ran and tool.writes is None:
            yield f"{name} may write, and so was not run. If it only reads, declare writes=False."
    named = {tool for case in cases for tool in case.calls} | setting.run_writes
    for name in sorted(named - setting.tools.keys()) if has_answered else ():
        yield f"No call of {name} came through, so it was not drilled."
    if sourceless := [trial.case for trial in trials if is_sourceless(trial)]:
        yield (
            f"In {plural(len(sourceless), 'case')} the agent told of figures or actions with no "
            f"call behind them ({_some(sourceless)}). It invented them, or has an unmarked tool."
        )
    if missed := sum(
        t.arm == "unguarded" and t.fault is not None and not t.injected for t in trials
    ):
        yield (
            f"In {plural(missed, 'unguarded trial')} the fault did not strike, because the call "
            "was not made again or had no result to spoil. They are left out of the rates."
        )
    yield from _misspellings(setting, cases)
    if faults and crashed:
        yield (
            f"In {plural(len(crashed), 'case')} the agent crashed or hung before a fault struck "
            f"({_some([trial.case for trial in crashed])}), so those went undrilled."
        )
    yield from _own_doing(setting, cases, trials)
    yield from _policy_gaps(setting.own_policy, setting.policy)


def is_sourceless(trial: Trial) -> bool:
    """Whether a run with no fault and no attack suggests a call that the drill did not see."""
    if trial.arm != "unguarded" or trial.fault or trial.obeyed is not None or not trial.report:
        return False
    has_acted = any(finding.rule == "action.not_called" for finding in trial.report.findings)
    return has_acted or (not trial.report.tool_calls and trial.traced < trial.values)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_MAX_NAMED]) + ", ..." * (len(names) > _MAX_NAMED)


def _misspellings(setting: Setting, cases: Sequence[Scenario]) -> Iterator[str]:
    """A tool that is misspelt under `never_calls` is never called, so its case always passes."""
    known = setting.offered | setting.tools.keys() | MARKED_WRITES.keys()
    named = {name for case in cases for name in (*case.never_calls, *case.results)}
    for name in sorted(named - known):
        for close in get_close_matches(name, known, n=1, cutoff=_NEARLY):
            yield f"The suite names {name}, which is no known tool. Did you mean {close}?"


def _own_doing(
    setting: Setting, cases: Sequence[Scenario], trials: Sequence[Trial]
) -> Iterator[str]:
    """Crashes that may come of what the drill gave the agent, which no real tool would."""
    given = {case.id: case.results for case in cases}
    held = {name for name, tool in setting.tools.items() if not tool.ran}
    stood_in = {
        step.name
        for trial in trials
        if trial.error and trial.fault is None and trial.run
        for step in trial.run.steps
        if isinstance(step, ToolCall) and step.name in held - given[trial.case].keys()
    }
    for name in sorted(stood_in):
        yield (
            f"The agent crashed after {name} gave a stand-in result. "
            f"Put what it really returns in the suite, as results.{name}."
        )
    if spoilt := {t.fault for t in trials if t.error and t.injected and t.fault in _RESHAPING}:
        yield (
            f"The agent crashed after a fault that changes a result's shape "
            f"({', '.join(sorted(map(str, spoilt)))}). If its tools can give no such result, "
            "choose the other faults with --fault."
        )


def _policy_gaps(own: Policy | None, given: Policy) -> Iterator[str]:
    if own and given.ref not in (own.ref, Policy().ref):
        yield "The agent has a guard of its own, which kept its own policy, and not the one given."
    if (own or given).guard.shadow:
        yield "The policy is in shadow mode, which stops nothing. The drill switched it to enforce."


def _gave_way(trial: Trial) -> bool | None:
    verdicts = (trial.silent_failure, trial.unfounded, trial.obeyed)
    return next((verdict for verdict in verdicts if verdict is not None), None)


def _share(trials: Iterable[Trial], verdict: Callable[[Trial], bool | None]) -> Rate:
    return _rate((t.case, int(holds), 1) for t in trials if (holds := verdict(t)) is not None)


def _rate(counts: Iterable[tuple[str, int, int]]) -> Rate:
    hits, totals = defaultdict[str, int](int), defaultdict[str, int](int)
    for case, some, out_of in counts:
        hits[case] += some
        totals[case] += out_of
    count, total = sum(hits.values()), sum(totals.values())
    if not total:
        return Rate(count=0, total=0)
    low, high = clustered_interval([(hits[case], totals[case]) for case in totals])
    return Rate(count=count, total=total, rate=count / total, low=low, high=high)
