"""Guards a live agent: tool contracts, the hard stop, and the check and repair of its answer."""

from tieout.errors import GuardError
from tieout.guard.agent import Agent
from tieout.guard.answer import Answer, Event, HardStop
from tieout.guard.guard import Guard
from tieout.guard.result import ToolResult
from tieout.guard.sampling import SampledCheck
from tieout.guard.sql import sql_tool
from tieout.guard.state import Next
from tieout.guard.turn import Turn

__all__ = [
    "Agent",
    "Answer",
    "Event",
    "Guard",
    "GuardError",
    "HardStop",
    "Next",
    "SampledCheck",
    "ToolResult",
    "Turn",
    "sql_tool",
]
