"""An MCP client session whose tool calls go through the guard."""

from typing import Any

from tieout.extras import import_extra

import_extra("mcp", "mcp")
# ruff: noqa: E402

from mcp import Client, ClientSession
from mcp.types import CallToolResult, TextContent

from tieout.errors import GuardError
from tieout.guard import Guard
from tieout.guard.calling import call_tool
from tieout.guard.steps import adrive
from tieout.guard.tool import Tool
from tieout.integrations.hosted import RUNNING
from tieout.policy import ToolPolicy

__all__ = ["GuardedSession"]


class GuardedSession:
    """Wraps a `Client` or a `ClientSession`. All but `call_tool` is the session's own.

    A call belongs to the turn whose `with` block is open, as that of a guarded function does.
    """

    def __init__(self, session: Client | ClientSession, guard: Guard) -> None:
        self.session, self.guard = session, guard

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "session"), name)

    async def __aenter__(self) -> "GuardedSession":
        await self.session.__aenter__()
        return self

    async def __aexit__(self, kind: Any, error: Any, trace: Any) -> bool | None:
        return await self.session.__aexit__(kind, error, trace)

    async def call_tool(
        self, name: str, arguments: dict[str, Any] | None = None, *args: Any, **options: Any
    ) -> CallToolResult:
        """The server's result, screened. `is_error` is true for any failure. Raises `HardStop`."""
        if options.get("allow_input_required") or options.get("allow_claimed"):
            raise GuardError("a result that is not final cannot be guarded; wrap an mcp.Client")
        session: Any = self.session
        if (use := RUNNING.get()) and use.name == name:  # an adapter is guarding this very call
            plain: CallToolResult = await session.call_tool(name, arguments, *args, **options)
            return plain
        returned: list[tuple[CallToolResult, Any]] = []
        raised: list[Exception] = []

        async def run(**_: Any) -> Any:
            try:
                result = await session.call_tool(name, arguments, *args, **options)
            except Exception as error:
                raised.append(error)
                raise
            returned.append((result, _value(result)))
            return returned[-1][1]

        tool, given = Tool(name, run, ToolPolicy()), arguments or {}
        state = self.guard._state_for(tool)
        if name in state.tools:
            raise GuardError(f"{name} is a guarded function too; give that the plain session")

        def bind(chosen: Tool) -> Any:
            return chosen.bind(**given) if chosen is tool else chosen.validate(given)

        outcome = await adrive(call_tool(state, name, tool, bind, given))
        if state.shadow and raised:
            raise raised[-1]
        result, value = returned[-1] if returned else (None, None)
        if result and state.shadow and not state.rehearsal:  # a drill alters results
            return result
        if outcome.outcome.failed or state.policy.require_citations or not _is_result(outcome.data):
            text = TextContent(type="text", text=str(outcome))
            return CallToolResult(content=[text], is_error=outcome.outcome.failed)
        is_whole = outcome.data is value
        return result if result and is_whole else CallToolResult.model_validate(outcome.data)


def _value(result: CallToolResult) -> dict[str, Any]:
    fields = {"content", "structured_content", "is_error"}
    return result.model_dump(mode="json", by_alias=True, exclude_none=True, include=fields)


def _is_result(data: Any) -> bool:
    """Whether the server gave it, and no fallback."""
    return isinstance(data, dict) and {"content", "isError"} <= data.keys()
