"""What the calls of a turn did to the world, so that none is done twice or goes untold."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from tieout.evidence.deeds import identifiers
from tieout.guard.attempt import Attempt, Request
from tieout.guard.result import ToolResult
from tieout.run import Outcome, ToolCall

Ending = Literal["done", "pending", "unknown", "overtaken", "refused_note"]  # each names a message
# The model's own request, and then the same request of each write that its tool is a fallback of.
Origins = Sequence[Request]


class Effects:
    """A fallback acts in place of the request that it stands in for, so it counts as both."""

    def __init__(self) -> None:
        self._running: dict[str, str] = {}  # by the key of a request: its tool
        self._ended: dict[str, tuple[str, Ending]] = {}
        self._gated: dict[str, tuple[str, Ending, ToolResult]] = {}
        self._spent: dict[str, str] = {}  # by the key of a request: the tool that may have done it
        self._writes: list[tuple[set[str], ToolCall]] = []  # that may have taken effect, in order
        self.overtaken: dict[str, str] = {}  # by `source_ref`: writes that may have been undone

    @property
    def held(self) -> set[str]:
        """The `source_ref` of each call that a gate has kept from running."""
        return {result.source_ref for _, _, result in self._gated.values()}

    def all(self) -> list[tuple[str, Ending, str]]:
        """Each action's tool, its ending and any reason. A write that is under way is unknown."""
        acted = list(self._ended.values())
        acted += [(tool, "unknown") for tool in self._running.values()]
        acted += [(tool, "overtaken") for tool in self.overtaken.values()]
        gated = ((tool, ending, r.error or "") for tool, ending, r in self._gated.values())
        return [*((tool, ending, "") for tool, ending in acted), *gated]

    def gated(self, origin: Request, result: ToolResult) -> None:
        """A gate has refused this action, or has yet to decide."""
        if result.outcome in (Outcome.PENDING, Outcome.REJECTED):
            ending: Ending = "refused_note" if result.error else "pending"
            self._gated[origin.key] = (origin.call.name, ending, result)

    def in_doubt(self, request: Request) -> bool:
        return request.key in self._ended and self._ended[request.key][1] == "unknown"

    def would_repeat(self, request: Request, origins: Origins) -> bool:
        """Being idempotent covers a repeat by the same tool, and not the same write by another."""
        tools = {self._spent[key] for key in _keys(request, origins) if key in self._spent}
        return bool(tools - {request.call.name} if request.repeatable else tools)

    def skip(self, request: Request, origins: Origins) -> bool:
        """Notes a repeat that is not run. True if a write since the first may have undone it."""
        keys = _keys(request, origins)
        later: list[ToolCall] = []
        for done, step in reversed(self._writes):
            if keys.isdisjoint(done):
                later.append(step)
            elif step.outcome is Outcome.OK and not all(
                on_other_objects(step.arguments, other.arguments) for other in later
            ):
                self.overtaken[step.source_ref or ""] = origins[0].call.name
                return True
        return False

    def begin(self, request: Request, origins: Origins) -> None:
        for origin in origins:
            self._gated.pop(origin.key, None)
        if request.writes:
            keys = _keys(request, origins)
            self._running.update(dict.fromkeys(keys, origins[0].call.name))
            self._spent.update(dict.fromkeys(keys, request.call.name))

    def withdraw(self, request: Request, origins: Origins) -> None:
        for key in _keys(request, origins):
            self._running.pop(key, None)
            if key not in self._ended:
                self._spent.pop(key, None)

    def end(self, request: Request, origins: Origins, attempt: Attempt) -> None:
        outcome, writes, tool = attempt.result.outcome, request.writes, origins[0].call.name
        keys = _keys(request, origins)
        acted = writes and outcome in (Outcome.OK, Outcome.PENDING)
        # A refusal that is raised may come from any line of the tool, after its effect too.
        raised = writes and outcome is Outcome.REJECTED and attempt.exception
        for key in keys if writes else {request.key, origins[0].key}:
            self._running.pop(key, None)
            if attempt.in_doubt:
                self._ended.setdefault(key, (tool, "unknown"))
            elif acted:
                self._ended[key] = (tool, "done" if attempt.result.success else "pending")
            elif not writes and not outcome.failed:
                self._ended.pop(key, None)
            if raised or key in self._ended:
                self._spent[key] = request.call.name
            else:
                self._spent.pop(key, None)
        if writes and (attempt.in_doubt or outcome is Outcome.OK):
            self._writes.append((keys, attempt.step))


def on_other_objects(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """Whether an argument of two calls names two things. A bare number may be a new setting."""
    for name in first.keys() & second.keys():
        is_id = name.lower().endswith("id")
        one, other = (
            {key for key, written in identifiers(arguments[name]) if is_id or _is_code(written)}
            for arguments in (first, second)
        )
        if one and other and one.isdisjoint(other):
            return True
    return False


def _is_code(written: str) -> bool:
    return "@" in written or (any(map(str.isalpha, written)) and any(map(str.isdigit, written)))


def _keys(request: Request, origins: Origins) -> set[str]:
    return {request.key, *(origin.key for origin in origins if origin.writes)}
