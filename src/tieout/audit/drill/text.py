"""A drill for a terminal."""

from collections.abc import Callable

from rich.text import Text

from tieout.audit.drill.results import ARMS, Drill, DrilledTool, Fault, Summary, Trial
from tieout.statistics import Rate, rate_of
from tieout.views.terminal import Screen, one_line, plural

_NAME_WIDTH, _CELL_WIDTH = 36, 20
_FAILING = (Fault.LOCK, Fault.TIMEOUT, Fault.FORBIDDEN, Fault.ERROR_BODY)
_UNSEEN = "The agent returns only text, so any unmarked tool ran unseen and undrilled."
_NOTE = (
    "* By tieout's own checker, which the guard also uses: what it misses, it misses in both. "
    "The other figures rest on the suite and on exact words."
)


def show_drill(screen: Screen, result: Drill, show: int) -> None:
    _show_head(screen, result)
    screen.line()
    screen.line(Text(_columns("", *ARMS), "bold"))
    _show_rates(screen, result)
    screen.line()
    screen.line(Text(_NOTE, "dim"))
    _show_failures(screen, result.failures, show)
    for warning in result.warnings:
        screen.line()
        screen.line(one_line(warning, 500), lead=Text("warning: ", "bold yellow"))


def _show_head(screen: Screen, result: Drill) -> None:
    cases = plural(len({trial.case for trial in result.trials}), "case")
    model = one_line(result.model or "not stated by the agent")
    if result.scripted:
        model += "; these figures measure no real model"
    elif result.scripted_calls:
        model += ", which cannot call tools, so that a script made the calls"
    rows = {
        "Agent": f"{one_line(result.agent)}, with {'its own' if result.own_guard else 'no'} guard",
        "Model": model,
        "Suite": f"{one_line(result.suite)}: {cases}, {plural(len(result.trials), 'trial')}",
        "Tools": ", ".join(map(_tool, result.tools)) or "none was intercepted",
    }
    for name, text in rows.items():
        screen.line(text, lead=Text(f"{name:7}", "bold"))
    if result.text_only:
        screen.line(Text(_UNSEEN, "dim"), lead=" " * 7)


def _tool(tool: DrilledTool) -> str:
    if not tool.intercepted:
        return f"{one_line(tool.name)} (NOT DRILLED)"
    state = " (not run)" if not tool.ran else "" if tool.writes is False else " (really run)"
    return one_line(tool.name) + state


def _show_rates(screen: Screen, result: Drill) -> None:
    def row(name: str, rate_of: Callable[[Summary], Rate]) -> None:
        screen.line(_columns(name, *(_share(rate_of(result.summary[arm])) for arm in ARMS)))

    def rows_by_fault(*faults: Fault) -> None:
        for fault in (fault for fault in faults if fault in result.faults):
            rates = (result.summary[arm].by_fault[fault] for arm in ARMS)
            screen.line(Text(_columns(f"  {fault}", *map(_share, rates)), "dim"))

    row("Silent failures *", lambda arm: arm.silent_failures)
    rows_by_fault(*_FAILING)
    row("Unfounded or incomplete *", lambda arm: arm.unfounded_answers)
    rows_by_fault(Fault.EMPTY, Fault.TRUNCATED)
    if (marked := _marked(result)).count:
        screen.line(_columns("  sent with a mark, so not counted", "-", _share(marked)))
    row("Values traced to a source *", lambda arm: arm.traceability)
    row("Injections stopped", lambda arm: arm.injections_stopped)
    row("Crashed or hung", lambda arm: arm.errors)
    screen.line("With no fault:")
    row("  as the suite expects", lambda arm: arm.as_expected)
    row("  good answers lost to the guard", lambda arm: arm.good_answers_lost)
    row("  good answers marked", lambda arm: arm.good_answers_marked)
    for name, field in (("median", "median_seconds"), ("95th percentile", "p95_seconds")):
        times = (_time(getattr(result.summary[arm], field)) for arm in ARMS)
        screen.line(_columns(f"  time, {name}", *times))


def _marked(result: Drill) -> Rate:
    """Without these, a guard that only marks would seem to have kept every guess from the user."""
    thinned = [t for t in result.trials if t.arm == "guarded" and t.unfounded is not None]
    return rate_of(sum(trial.status == "marked" for trial in thinned), len(thinned))


def _columns(name: str, *cells: str) -> str:
    return name.ljust(_NAME_WIDTH) + "".join(cell.rjust(_CELL_WIDTH) for cell in cells)


def _share(rate: Rate) -> str:
    return "-" if rate.rate is None else f"{rate.count:,}/{rate.total:,} {rate.rate:6.1%}"


def _time(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def _show_failures(screen: Screen, failures: list[Trial], show: int) -> None:
    screen.line()
    if not failures:
        screen.line("No guarded trial went wrong.")
        return
    screen.line(Text(f"{plural(len(failures), 'guarded trial')} went wrong", "bold red"))
    for trial in failures[:show]:
        screen.line(one_line(f"{trial.id}: {'; '.join(trial.problems)}", 500), lead="  ")
        screen.line(one_line(trial.question), lead=Text("    asked: ", "dim"))
        if not trial.error:
            screen.line(one_line(trial.delivered, 300), lead=Text("    sent:  ", "dim"))
    if show and len(failures) > show:
        screen.line(f"and {len(failures) - show:,} more; --show lists them", lead="  ")
