"""One request for a tool, from its gates through its retry and fallbacks to its result."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from pydantic import ValidationError

from tieout.guard.answer import HardStop
from tieout.guard.attempt import Attempt, Request
from tieout.guard.faults import CANCELLED, Fault, Progress, read_exception
from tieout.guard.result import ToolResult
from tieout.guard.screening import objection
from tieout.guard.state import TurnState
from tieout.guard.steps import Pause, Steps, Work, is_async
from tieout.guard.tool import Tool, describe_problems
from tieout.models.chat import UNPARSED, parse_arguments
from tieout.run import Outcome

Arguments = Mapping[str, Any] | str | None
Binder = Callable[[Tool], inspect.BoundArguments]


class _Bound(NamedTuple):
    """A call as one tool would take it. Where it would not, `problem` says why."""

    tool: Tool | None
    arguments: inspect.BoundArguments | None
    request: Request
    problem: str = ""


def call_by_name(state: TurnState, name: str, given: Arguments, call_id: str) -> Steps[ToolResult]:
    """A call as a model asks for it."""
    arguments = parse_arguments(given)

    def bind(tool: Tool) -> inspect.BoundArguments:
        if UNPARSED in arguments:
            raise ValueError("invalid arguments: they must be one JSON object")
        return tool.validate(arguments)

    return (yield from call_tool(state, name, state.tools.get(name), bind, arguments, call_id))


def call_tool(
    state: TurnState,
    name: str,
    tool: Tool | None,
    bind: Binder,
    given: dict[str, Any],
    call_id: str = "",
) -> Steps[ToolResult]:
    """`given` stands for the arguments in the record, where they cannot be bound."""

    def bound_by(name: str, tool: Tool | None) -> _Bound:
        bound, problem = _bound(tool, bind, state)
        arguments = tool.named(bound) if tool and bound else given
        return _Bound(tool, bound, state.request(name, arguments, call_id), problem)

    state.ensure_open()
    own = bound_by(name, tool)
    course = state.course(own.request)
    course.fallbacks = [other for other in course.fallbacks if other in state.tools]
    # A fallback that is called by name is still the action that it stands in for, with its gates.
    principals = [bound_by(other.name, other) for other in state.principals(name)]
    inherited = [p for p in principals if p.tool and (p.tool.requires or p.tool.approval)]
    if own.request.declared.writes is not False:
        course.stands_for = [p.request for p in principals if p.request.writes]
    cleared: set[str] = set()
    while True:
        tool, bound, request, problem = own
        if any(origin.writes for origin in course.origins):  # whatever its name, a stand-in writes
            request = replace(
                request, declared=request.declared.model_copy(update={"writes": True})
            )
        attempt, ran = None, False
        if not state.allows(name):
            attempt = request.refused(f"{name} is not among the allowed tools", Outcome.SCOPE)
        elif tool is None or bound is None:
            attempt = request.refused(problem)
        else:
            if name not in cleared and not state.is_repeat(request, course):
                attempt = yield from _gates([own] if cleared else [*inherited, own], request, state)
                if attempt:
                    state.effects.gated(course.origin, attempt.result)
            if attempt is None:
                if not (ran := state.begin(request, course)):
                    return state.skip(request, course)
                cleared.add(name)
                try:
                    attempt = yield from _run(tool, bound, request, state)
                except state.signals:
                    state.withdraw(request, course)
                    raise
                except GeneratorExit:  # cancelled, by a caller who may well carry on
                    spent = replace(course, fallbacks=[], retried={name})
                    state.settle(request, request.failed(CANCELLED), spent, ran=True)
                    raise
        # A fallback is no way round a gate that could not be asked.
        judged = course if cleared else replace(course, fallbacks=[])
        following = state.settle(request, attempt, judged, ran=ran)
        if following.action == "stop":
            state.ensure_open()
        if following.tool is None:
            return following.result
        if following.tool != name:
            name, tool = following.tool, state.tools[following.tool]
        yield Pause(0 if state.rehearsal else following.wait)
        state.ensure_open()
        own = bound_by(name, tool)


def _bound(
    tool: Tool | None, bind: Binder, state: TurnState
) -> tuple[inspect.BoundArguments | None, str]:
    if tool is None:
        names = ", ".join(filter(state.allows, state.tools))
        return None, f"there is no such tool; choose from: {names}"
    try:
        return bind(tool), ""
    except ValueError as error:
        return None, str(error)


def _gates(keepers: list[_Bound], request: Request, state: TurnState) -> Steps[Attempt | None]:
    """What keeps the tool from running, if anything. Only `True` opens a gate."""
    if not state.shadow and (reason := objection(request, state.steps, state.full_policy())):
        return request.refused(reason)
    try:
        for tool, bound, asked, problem in keepers:
            if tool is None or bound is None:
                return request.refused(f"it stands in for {asked.call.name}, which says: {problem}")
            if tool.requires:
                verdict = yield Work(partial(tool.requires, **tool.for_gate(bound)))
                if isinstance(verdict, ToolResult):  # the check is a guarded tool itself
                    verdict = verdict.data if verdict.success else verdict.error
                if verdict is not True:
                    return request.refused(_reason(verdict, "not eligible"))
            if tool.approval and not (state.rehearsal and state.rehearsal.holds(request)):
                state.ensure_open()
                verdict = yield Work(partial(tool.approval, asked.call.model_copy(deep=True)))
                if verdict is None:
                    waiting = {"status": "awaiting approval"}
                    return request.worked(Outcome.PENDING, waiting, waiting)
                if verdict is not True:
                    return request.refused(_reason(verdict, "approval was declined"))
    except state.signals:
        raise
    except Exception as error:
        state.ensure_open()
        fault = read_exception(error, request.call, state.setup.classifiers)
        return request.failed(fault._replace(progress=Progress.NOT_STARTED), exception=error)
    return None


def _reason(verdict: Any, default: str) -> str:
    return f"{default}: {verdict}" if isinstance(verdict, str) and verdict else default


def _run(
    tool: Tool, bound: inspect.BoundArguments, request: Request, state: TurnState
) -> Steps[Attempt]:
    function: Callable[[], Any] = partial(tool.function, *bound.args, **bound.kwargs)
    if not is_async(function):
        function = partial(_in_full, function)
    try:
        work, rehearsal = Work(function, request.declared.timeout), state.rehearsal
        output = (yield from rehearsal.perform(tool, request, work)) if rehearsal else (yield work)
    except state.signals:
        raise
    except HardStop as stop:  # of a guarded tool or agent that this one called
        if not (request.declared.optional and hasattr(stop, "answer")):
            state.stop(str(stop))
        fault = Fault(Outcome.PERMANENT, "a tool that it called failed", Progress.UNCLEAR)
        return request.failed(fault)
    except Exception as error:
        output = error
    attempt = read_output(request, output, state)
    if tool.output is None or attempt.result.outcome is not Outcome.OK:
        return attempt
    try:
        data = tool.output.validate_python(attempt.result.data)
    except Exception as error:  # the schema's own validators may raise anything
        problems = describe_problems(error) if isinstance(error, ValidationError) else repr(error)
        text = f"the output does not fit its schema: {problems}"
        return request.failed(Fault(Outcome.PERMANENT, text, Progress.UNCLEAR), exception=error)
    return request.read(attempt.result.model_copy(update={"data": data}))


def read_output(
    request: Request, output: Any, state: TurnState, is_error: bool | None = None
) -> Attempt:
    """An output that cannot be read is a failure, and so is a classifier that raises."""
    try:
        return request.read(output, state.setup.classifiers, is_error=is_error)
    except Exception as error:
        fault = Fault(Outcome.PERMANENT, "the result could not be read", Progress.TIMED_OUT)
        return request.failed(fault, exception=error)


def _in_full(function: Callable[[], Any]) -> Any:
    """A generator, a cursor or a future fails only when it is read, so the call reads it."""
    output = function()
    if isinstance(output, Future):
        output = output.result()
    return list(output) if isinstance(output, Iterator) else output
