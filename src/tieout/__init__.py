"""Ties every figure, id, date and claimed action in an agent's answer to its source."""

from importlib import import_module
from typing import TYPE_CHECKING

from tieout._version import __version__
from tieout.errors import InputError, PolicyError, TieoutError
from tieout.policy import GuardPolicy, Policy, ScreenPolicy, Tolerance, ToolPolicy
from tieout.report import Decision, Finding, Report, Source, Verdict
from tieout.run import Document, Message, Outcome, Run, ToolCall

# The checks compile their word lists as they load, so they load when first asked for.
_LATER = {"Case": "tieout.checks.case", "check": "tieout.engine", "check_turns": "tieout.engine"}

if TYPE_CHECKING:
    from tieout.checks.case import Case
    from tieout.engine import check, check_turns
else:

    def __getattr__(name):
        if name not in _LATER:
            raise AttributeError(f"module 'tieout' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(_LATER[name]), name)
        return value

    def __dir__():
        return sorted({*globals(), *_LATER})


__all__ = [
    "Case",
    "Decision",
    "Document",
    "Finding",
    "GuardPolicy",
    "InputError",
    "Message",
    "Outcome",
    "Policy",
    "PolicyError",
    "Report",
    "Run",
    "ScreenPolicy",
    "Source",
    "TieoutError",
    "Tolerance",
    "ToolCall",
    "ToolPolicy",
    "Verdict",
    "__version__",
    "check",
    "check_turns",
]
