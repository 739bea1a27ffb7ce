"""One run of the agent on a stage, from the question to what the user would have read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from sysconfig import get_path
from time import perf_counter
from traceback import extract_tb
from typing import Any

from tieout.audit.drill.agents import Hung, Worker
from tieout.audit.drill.results import DrilledTool
from tieout.audit.drill.stage import Stage
from tieout.errors import InputError
from tieout.evidence.calls import read_calls
from tieout.formats import to_run
from tieout.guard import Answer
from tieout.guard.privacy import scrub
from tieout.guard.rehearsal import REHEARSAL
from tieout.guard.release import conclude_stopped, release
from tieout.guard.state import TurnState
from tieout.guard.steps import drive
from tieout.guard.turn import is_stop
from tieout.run import Message, Outcome, Run, Step, ToolCall

_LONGEST_ERROR = 300
_TIEOUT = Path(__file__).parents[2]


@dataclass(frozen=True, slots=True)
class Played:
    run: Run  # its answer is what was delivered
    seconds: float
    answer: Answer | None = None  # where a guard was in force, and its text was delivered
    escalated: bool = False
    error: str | None = None


def play(stage: Stage, ask: Callable[[str], Any], worker: Worker, timeout: float) -> Played:
    token, started = REHEARSAL.set(stage), perf_counter()
    try:
        with stage.under_way():
            said, error = _ask(stage, ask, worker, timeout)
            if error is None:
                return _conclude(stage, said, started)
            run = Run(steps=_evidence(stage, _main_turn(stage, None)), answer="")
            return Played(run, perf_counter() - started, error=scrub(error)[:_LONGEST_ERROR])
    finally:
        REHEARSAL.reset(token)


def _ask(
    stage: Stage, ask: Callable[[str], Any], worker: Worker, timeout: float
) -> tuple[Run | Answer | None, str | None]:
    """What the agent gave, or why it gave nothing. Both are None after a hard stop."""
    stage.turn.screen_question()
    if stage.turn.halted:
        return None, None
    try:
        given = worker.run(partial(ask, stage.case.question), timeout)
    except Hung:
        return None, f"the agent gave no answer within {timeout:g} seconds"
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        # Whatever follows from a stop of the drill's own guard, its message is what goes out.
        if stage.turn.halted or (is_stop(error) and any(t.halted for t in stage.own_turns)):
            return None, None
        return None, f"the agent raised {type(error).__name__}{_place_of(error)}: {error}"
    if isinstance(given, Answer):
        return given, None
    if isinstance(given, str):
        stage.setting.text_only |= not stage.own_turns and not stage.guarded
        return Run(answer=given), None
    try:
        return to_run(given), None
    except InputError as error:
        kind = type(given).__name__
        cause = str(error).partition(". ")[0]
        problem = f"the agent gave a {kind}; return text, an Answer or the conversation ({cause})"
        return None, None if stage.turn.halted else problem


def _place_of(error: BaseException) -> str:
    """The innermost line that is neither tieout's nor a library's."""
    for frame in reversed(extract_tb(error.__traceback__)):
        file = Path(frame.filename)
        is_library = "site-packages" in file.parts or file.is_relative_to(get_path("stdlib"))
        if not is_library and not file.is_relative_to(_TIEOUT):
            return f" in {file.name}, line {frame.lineno}"
    return ""


def _conclude(stage: Stage, said: Run | Answer | None, started: float) -> Played:
    turn = _main_turn(stage, said)
    if isinstance(said, Run):
        _add_context(turn, said)
    _note_missed(stage, _evidence(stage, turn))
    if said is None:
        text = drive(conclude_stopped(turn)).text
    else:
        text = said.answer if isinstance(said, Run) else said.text
        if turn is stage.turn and not turn.shadow:
            text = drive(release(turn, text, None)).text
    seconds = perf_counter() - started
    # An agent may have a guard, and send something else than what the guard gave it.
    is_in_force = turn.answer and not turn.shadow and turn.answer.text.strip() in text
    answer = turn.answer if is_in_force else None
    declined = answer is not None and answer.status in ("withheld", "stopped")
    run = Run(steps=_evidence(stage, turn), answer=text)
    return Played(run, seconds, answer, declined and turn.setup.on_escalate is not None)


def _main_turn(stage: Stage, said: Run | Answer | None) -> TurnState:
    """The turn that faces the user. An agent's helpers have turns too, which begin later."""
    if stage.turn.halted:
        return stage.turn
    if said is None:
        fitting = [turn for turn in stage.own_turns if turn.halted]
    else:
        text = said.answer if isinstance(said, Run) else said.text
        fitting = [t for t in stage.own_turns if t.answer and t.answer.text.strip() in text]
    asked = [turn for turn in stage.own_turns if _has_question(turn.steps)]
    return (fitting or asked or [stage.turn])[0]


def _has_question(steps: Iterable[Step]) -> bool:
    return any(isinstance(step, Message) and step.role == "user" for step in steps)


def _add_context(turn: TurnState, told: Run) -> None:
    """What the agent's own record holds, and the turn has not seen: its prompt, above all."""
    earlier, current = told.steps[: told.turn_start], told.steps[told.turn_start :]
    prompts = [step for step in current if isinstance(step, Message) and step.role == "system"]
    called = {step.name for step in turn.steps if isinstance(step, ToolCall)}
    sources = [step for step in current if not isinstance(step, Message)]
    turn.steps[:0] = [step for step in (*earlier, *prompts) if step not in turn.steps]
    turn.steps += [step for step in sources if step.name not in called and step not in turn.steps]


def _evidence(stage: Stage, main: TurnState) -> tuple[Step, ...]:
    """The steps of the main turn, and the calls that were made beside it."""
    steps = list(main.steps)
    if not _has_question(steps):
        steps.insert(0, Message(role="user", text=stage.case.question))
    known = [(step.name, step.arguments) for step in steps if isinstance(step, ToolCall)]
    for turn in (stage.turn, *stage.own_turns):
        if turn is stage.turn or not _has_question(turn.steps):  # a helper's calls are its own
            calls = (step for step in turn.steps if isinstance(step, ToolCall))
            steps += [call for call in calls if (call.name, call.arguments) not in known]
    return tuple(steps)


def _note_missed(stage: Stage, steps: tuple[Step, ...]) -> None:
    """A call that worked, and never came through the stage, has really run."""
    setting = stage.setting
    for call in read_calls(Run(steps=steps, answer=""), setting.policy):
        has_run = call.current and call.outcome in (Outcome.OK, Outcome.EMPTY)
        if not has_run or call.name in setting.tools:
            continue
        writes = setting.in_force.tool(call.name).writes
        if writes is not False and call.name not in setting.run_writes:
            raise InputError(
                f"case {stage.case.id}: {call.name} really ran, out of the drill's reach, and may "
                "write, so the drill has stopped. Mark it with @drillable, or wrap it with "
                "guard.tool"
            )
        missed = DrilledTool(name=call.name, writes=writes, intercepted=False, ran=True)
        setting.tools[call.name] = missed
