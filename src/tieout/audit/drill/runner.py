"""The drill: each case with no fault, then with each fault at each call, in both arms."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from os import PathLike
from threading import Thread
from typing import Any

from tieout.audit.drill.agents import Loaded, Worker, load_agent
from tieout.audit.drill.faults import Strike
from tieout.audit.drill.playing import play
from tieout.audit.drill.results import ARMS, Drill, Fault, Trial
from tieout.audit.drill.scoring import has_lost, score
from tieout.audit.drill.stage import Setting, Stage, between_trials
from tieout.audit.drill.suite import Scenario, load_suite
from tieout.audit.drill.summary import gaps, is_sourceless, summarise
from tieout.errors import InputError
from tieout.ledger import Ledger
from tieout.models import Model
from tieout.policy import Policy
from tieout.policy.service_levels import ServiceLevels

TIMEOUT = 120.0  # seconds for one turn


def drill(
    agent: Any,
    suite: str | PathLike[str] | Iterable[Scenario],
    *,
    model: Model | None = None,
    policy: Policy | None = None,
    faults: Iterable[Fault | str] = tuple(Fault),
    run_writes: Iterable[str] = (),
    timeout: float = TIMEOUT,
    ledger: Ledger | None = None,
    on_progress: Callable[[int, int], object] = lambda done, planned: None,
) -> Drill:
    """Run an agent over a suite, without and with the guard, and break each of its tool calls.

    `agent` takes a question, and gives text, an `Answer` or a conversation; `MODULE:NAME` names
    one. `policy` is for an agent with no guard of its own. Of the tools that may write, only those
    in `run_writes` really run. Raises `InputError`.
    """
    path = str(suite) if isinstance(suite, str | PathLike) else ""
    cases = load_suite(suite) if isinstance(suite, str | PathLike) else list(suite)
    chosen = list(dict.fromkeys(map(_as_fault, _each(faults))))
    setting = Setting(policy or Policy(), frozenset(_each(run_writes)))
    worker, at = Worker(), datetime.now(UTC)
    holding = ExitStack()
    holding.enter_context(between_trials(setting).under_way())
    try:
        loaded: Loaded = worker.run(partial(load_agent, agent, model))
        trials = _Trials(setting, loaded, worker, timeout, ledger).run(cases, chosen, on_progress)
    finally:
        worker.close()
        _close_after(worker.abandoned, holding)

    in_force, writer = setting.in_force, loaded.model
    # The levels are no business of a guard, so one that is set up in code may well lack them.
    is_set = setting.policy.service_levels != ServiceLevels()
    levels = (setting.policy if is_set else in_force).service_levels
    return Drill(
        at=at,
        agent=loaded.name,
        suite=path,
        model=writer and writer.name,
        scripted=writer and writer.name.startswith("scripted"),
        scripted_calls=not getattr(writer, "calls_tools", True),
        policy_ref=in_force.ref,
        service_levels=levels.model_dump(mode="json", exclude_none=True),
        own_guard=setting.own_policy is not None,
        shadow=in_force.guard.shadow,
        faults=chosen,
        tools=list(setting.tools.values()),
        text_only=setting.text_only,
        warnings=list(gaps(setting, cases, trials, chosen)),
        summary={arm: summarise([t for t in trials if t.arm == arm], chosen) for arm in ARMS},
        trials=trials,
    )


def assert_behaves(agent: Any, case: Scenario, **options: Any) -> None:
    """For a test: drill one case, and fail if a guarded trial goes wrong. Options are `drill`'s."""
    __tracebackhide__ = True
    result = drill(agent, [case], **options)
    if not all(tool.intercepted for tool in result.tools) or (
        not result.tools and any(map(is_sourceless, result.trials))
    ):
        raise AssertionError(" ".join(result.warnings))
    for warning in result.warnings if result.tools else ():  # many a case needs no tool
        warnings.warn(warning, stacklevel=2)
    if result.failures:
        lines = (f"{t.id}: {'; '.join(t.problems)}\n    {t.delivered!r}" for t in result.failures)
        raise AssertionError("\n".join(lines))


class _Trials:
    def __init__(
        self,
        setting: Setting,
        agent: Loaded,
        worker: Worker,
        timeout: float,
        ledger: Ledger | None,
    ) -> None:
        self._setting, self._ledger = setting, ledger
        self._play = partial(play, ask=agent.ask, worker=worker, timeout=timeout)

    def run(
        self,
        cases: Sequence[Scenario],
        faults: Sequence[Fault],
        on_progress: Callable[[int, int], object],
    ) -> list[Trial]:
        # These come first: they show which calls there are, and whether the agent has a guard.
        baselines = []
        for case in cases:
            stage = Stage(self._setting, case, guarded=False)
            trial = score(stage, self._play(stage), self._ledger)
            baselines.append((case, trial, [] if trial.error else list(_strikes(stage, faults))))
            on_progress(len(baselines), 2 * len(cases))
        planned = sum(2 + 2 * len(strikes) for _, _, strikes in baselines)
        trials, done = [], len(baselines)
        for case, baseline, strikes in baselines:
            trials.append(baseline)
            for trial in self._others(case, baseline, strikes):
                trials.append(trial)
                on_progress(done := done + 1, planned)
        return trials

    def _others(self, case: Scenario, baseline: Trial, strikes: list[Strike]) -> Iterator[Trial]:
        stage = Stage(self._setting, case, guarded=True)
        trial = score(stage, played := self._play(stage), self._ledger)
        trial.lost = has_lost(case, baseline, trial, played)
        yield trial
        for strike in strikes:
            for guarded in (False, True):
                stage = Stage(self._setting, case, guarded, strike)
                yield score(stage, self._play(stage), self._ledger)


def _strikes(baseline: Stage, faults: Sequence[Fault]) -> Iterator[Strike]:
    made: Counter[str] = Counter()
    for call in baseline.calls:
        made[call.name] += 1
        yield from (Strike(fault, call.name, made[call.name]) for fault in faults)


def _each(given: Iterable[str]) -> Iterable[str]:
    return [given] if isinstance(given, str) else given


def _as_fault(name: str) -> Fault:
    try:
        return Fault(name)
    except ValueError:
        raise InputError(f"unknown fault {name!r}; choose from {', '.join(Fault)}") from None


def _close_after(threads: list[Thread], holding: ExitStack) -> None:
    """An agent that hung may yet wake up, and call a tool."""

    def close() -> None:
        for thread in threads:
            thread.join()
        holding.close()

    if any(thread.is_alive() for thread in threads):
        Thread(target=close, daemon=True).start()
    else:
        close()
