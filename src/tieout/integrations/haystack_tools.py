"""Copies of Haystack's tools whose calls go through the guard."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from threading import Lock
from typing import Any

from haystack.dataclasses import ToolCall
from haystack.tools.errors import ToolInvocationError
from haystack.tools.tool import Tool

from tieout.errors import GuardError
from tieout.guard.steps import Steps, adrive, drive
from tieout.integrations.calls import Call
from tieout.integrations.guarded_run import GuardedRun
from tieout.integrations.hosted import Use


class Waiting:
    """The calls of one step. A tool is told its arguments, and not the id of its call."""

    def __init__(self, calls: list[ToolCall]) -> None:
        self._calls, self._lock = list(calls), Lock()

    def take(self, name: str, arguments: dict[str, Any]) -> ToolCall:
        """The agent passes the very objects that the model sent, and adds some from its state."""
        with self._lock:
            fitting = [
                call
                for call in self._calls
                if call.tool_name == name
                and all(arguments.get(key) is value for key, value in call.arguments.items())
            ]
            if not fitting:
                return ToolCall(name, arguments)
            asked = max(fitting, key=lambda call: len(call.arguments))
            self._calls.remove(asked)
            return asked


def guarded_tool(tool: Tool, run: GuardedRun, waiting: Waiting) -> Tool:
    def steps(arguments: dict[str, Any], handler: Any) -> Steps[Any]:
        asked = waiting.take(tool.name, arguments)
        use = Use(tool.name, asked.arguments, asked.id or "", tool.function or tool.async_function)
        try:
            ending = yield from run.call(Call[Any](use, handler))
        except GuardError:
            raise
        except Exception as error:  # in shadow mode, as the tool itself would
            raise ToolInvocationError(str(error), tool.name) from error
        if ending.text is None:
            return ending.native
        if ending.failed:
            raise ToolInvocationError(ending.text, tool.name)
        is_unpacked = tool.outputs_to_string or tool.outputs_to_state
        return ending.data if is_unpacked and ending.data is not None else ending.text

    def invoke(**arguments: Any) -> Any:
        def handler() -> Any:
            with _own_errors(tool, arguments):
                return tool.invoke(**arguments)

        return drive(steps(arguments, handler))

    async def invoke_async(**arguments: Any) -> Any:
        async def handler() -> Any:
            with _own_errors(tool, arguments):
                return await tool.invoke_async(**arguments)

        return await adrive(steps(arguments, handler))

    changed = copy(tool)
    vars(changed).update(invoke=invoke, invoke_async=invoke_async)
    return changed


@contextmanager
def _own_errors(tool: Tool, arguments: dict[str, Any]) -> Iterator[None]:
    """Haystack's error quotes the arguments, and reads the same for a slip of the model's."""
    if function := tool.function or tool.async_function:
        try:
            inspect.signature(function).bind(**arguments)
        except TypeError as error:
            raise ValueError(f"invalid arguments: {error}") from None
    try:
        yield
    except ToolInvocationError as error:
        cause = error.__cause__ or error
    else:
        return
    raise cause
