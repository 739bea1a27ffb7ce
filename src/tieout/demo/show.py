"""The demo in a terminal."""

import importlib.util
import os
import shlex
import shutil
import sys
from collections.abc import Iterator

from rich.text import Text

from tieout.demo.scenes import Take, makes_own_calls
from tieout.guard import Answer
from tieout.models import Model
from tieout.report import Finding
from tieout.run import ToolCall
from tieout.views.terminal import Screen, one_line, plural, printable

_STYLES = {"passed": "green", "marked": "yellow", "withheld": "yellow", "stopped": "yellow"}
_MAX_FINDINGS = 3
_MAX_CELLS = 4
_MAX_ANSWER = 600
_MAX_ERROR = 110


def show_opening(screen: Screen, model: Model | None) -> None:
    screen.line(Text("The same agent, without and with tieout's guard", "bold"))
    if model is None:
        about = "The model is scripted, and its mistakes are planted; --model runs a real one."
    else:
        about = f"The model is {one_line(model.name)}."
        if not makes_own_calls(model):
            about += " It cannot call tools, so the demo makes each call for it."
    real = "The database, its lock and every check are real. The policy is the strict preset."
    screen.line(Text(f"{about} {real}", "dim"))


def show_take(screen: Screen, number: int, take: Take) -> None:
    screen.line()
    screen.line(Text(take.scene.title, "bold"), lead=Text(f"{number}. ", "bold"))
    _row(screen, "User", take.scene.question)
    if take.unguarded:
        screen.line()
        faulty = take.unguarded.status != "passed"
        _row(screen, "Unguarded", Text(_quoted(take.unguarded), "red" if faulty else ""))
    screen.line()
    _row(screen, "Guarded", Text(_quoted(take.guarded), _STYLES[take.guarded.status]))
    for label, detail in _working(take.guarded):
        screen.line(Text(detail, "dim"), lead=Text(f"{'':14}{label:9}", "dim"))


def show_closing(screen: Screen, ledger: str) -> None:
    """The commands are not wrapped, so that they can be copied."""
    program = _program()
    where = f"--ledger {_quoted_path(ledger)}"
    screen.line()
    screen.line("To guard an agent of your own, see docs/guard.md.")
    screen.line("These runs are in a ledger. Trace a figure, or open them in a browser:")
    commands = [f"{program} trace 42.86% {where}", f"{program} serve {where}"]
    if not importlib.util.find_spec("fastapi"):
        pip = "pip" if program == "tieout" else f"{_quoted_path(sys.executable)} -m pip"
        commands.insert(1, f'{pip} install ".[server]"')
    for command in commands:
        screen.console.print(Text(f"  {printable(command)}", "bold"), soft_wrap=True)


def _program() -> str:
    """What starts tieout in the user's shell, whether or not its environment is active."""
    if shutil.which("tieout"):
        return "tieout"
    if sys.argv[0].endswith(".py"):
        return f"{_quoted_path(sys.executable)} -m tieout"
    return _quoted_path(sys.argv[0])


def _quoted_path(path: str) -> str:
    shown = path.removeprefix(f"{os.getcwd()}{os.sep}")
    return f'"{shown}"' if os.name == "nt" else shlex.quote(shown)


def _row(screen: Screen, label: str, text: Text | str) -> None:
    screen.line(text, lead=Text(f"   {label:11}", "bold"))


def _quoted(answer: Answer) -> str:
    text = answer.text.strip()
    return printable(text if len(text) <= _MAX_ANSWER else f"{text[:_MAX_ANSWER]}...")


def _working(answer: Answer) -> Iterator[tuple[str, str]]:
    results = [f"{e.tool} {e.outcome}" for e in answer.events if e.kind == "result"]
    yield "calls", one_line(", ".join(results) or "none")
    calls = [step for step in answer.run.steps if isinstance(step, ToolCall)]
    if errors := [call.output for call in calls if call.outcome and call.outcome.failed]:
        yield "error", one_line(str(errors[-1]), _MAX_ERROR)
    for report in answer.reports:
        faults = list(dict.fromkeys(map(_fault, report.faults)))
        yield from (("blocked", fault) for fault in faults[:_MAX_FINDINGS])
        if (more := len(faults) - _MAX_FINDINGS) > 0:
            yield "", f"and {more} more"
    if answer.report and answer.status == "passed":
        for finding in answer.report.findings:
            if finding.formula:
                yield from _derivation(finding)
    yield "result", _ending(answer)


def _fault(finding: Finding) -> str:
    words = f'"{one_line(finding.text, 60)}": ' if finding.text else ""
    return words + one_line(finding.reason)


def _derivation(finding: Finding) -> Iterator[tuple[str, str]]:
    yield "formula", one_line(f"{finding.text} = {finding.formula}")
    for source in finding.sources[:_MAX_CELLS]:
        yield "cell", one_line(f"{source.value} at {source.pointer}: {source.label}")
    for reference in dict.fromkeys(source.source_ref for source in finding.sources):
        yield "source", one_line(reference)


def _ending(answer: Answer) -> str:
    if answer.status == "stopped":
        stop = next(event for event in answer.events if event.kind == "stop")
        if stop.tool is None:
            return "stopped: the model did not finish its answer"
        return "stopped by code; the model was not called again"
    if answer.status == "withheld":
        return "withheld: the repair did not tie out either"
    findings = answer.report.findings if answer.report else []
    unread = len(answer.report.unchecked) if answer.report else 0
    counts = f"{plural(len(findings), 'claim')} tied out"
    counts += f", {plural(unread, 'sentence')} not checked" if unread else ""
    return f"{'repaired and released' if answer.repaired else 'released'}: {counts}"
