"""The mark that lets a drill intercept a tool which no guard wraps."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar, cast, overload

from tieout.audit.drill.stage import ENDINGS, INSIDE, MARKED_WRITES, Stage
from tieout.errors import GuardError
from tieout.guard import ToolResult
from tieout.guard.calling import call_tool
from tieout.guard.rehearsal import current_rehearsal
from tieout.guard.steps import Steps, adrive, drive, is_async
from tieout.guard.tool import Tool, unwrapped
from tieout.policy import ToolPolicy

F = TypeVar("F", bound=Callable[..., Any])


@overload
def drillable(function: F, /, *, writes: bool | None = None, name: str | None = None) -> F: ...
@overload
def drillable(*, writes: bool | None = None, name: str | None = None) -> Callable[[F], F]: ...
def drillable(
    function: F | None = None, /, *, writes: bool | None = None, name: str | None = None
) -> Any:
    """Lets a drill intercept a tool. Outside a drill the function is just as it was.

    In a drill it really runs only if `writes` is False. `name` is the name that the model knows it
    by, where that is not the function's.
    """
    if function is None:
        return partial(drillable, writes=writes, name=name)
    name = name or getattr(unwrapped(function), "__name__", "")
    if not callable(function) or not name or name == "<lambda>":
        raise GuardError(f"{function!r} is no named function; mark the function, or pass name=")
    declared = dict(getattr(unwrapped(function), "tool_policy", {}))
    declared |= {} if writes is None else {"writes": writes}
    tool = Tool(name, function, ToolPolicy(**declared))
    MARKED_WRITES.setdefault(name, set()).add(tool.declared.writes)

    @wraps(function)
    def marked(*args: Any, **kwargs: Any) -> Any:
        stage = _stage_for(tool)
        return drive(_call(stage, tool, args, kwargs)) if stage else function(*args, **kwargs)

    @wraps(function)
    async def amarked(*args: Any, **kwargs: Any) -> Any:
        stage = _stage_for(tool)
        return await (
            adrive(_call(stage, tool, args, kwargs)) if stage else function(*args, **kwargs)
        )

    wrapper = amarked if is_async(function) else marked
    vars(wrapper)["tool_policy"] = declared  # which `guard.tool` reads
    return cast(F, wrapper)


def _stage_for(tool: Tool) -> Stage | None:
    stage = current_rehearsal()
    return stage if isinstance(stage, Stage) and INSIDE.get() != tool.name else None


def _call(stage: Stage, tool: Tool, args: Any, kwargs: dict[str, Any]) -> Steps[Any]:
    """The agent gets what its tool gives, and no `ToolResult`: its code knows of no guard."""
    state, outer = stage.turn, ENDINGS.get()
    state.tools.setdefault(tool.name, tool)
    endings: list[Any] = []
    ENDINGS.set(endings)
    try:
        result = yield from call_tool(
            state, tool.name, tool, lambda t: t.bind(*args, **kwargs), kwargs
        )
    finally:
        ENDINGS.set(outer)
    if not endings:  # the guard turned it down
        return str(result)
    if isinstance(ending := endings[-1], Exception):
        raise ending
    if isinstance(ending, ToolResult):
        return state.screened(ending, tool.name)
    return state.screened(ToolResult(data=ending), tool.name).data
