"""Which later call, if any, made up for a failed one."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tieout import lexicon
from tieout.evidence.causes import wording
from tieout.policy import Policy
from tieout.run import Outcome, Run

if TYPE_CHECKING:
    from tieout.evidence.calls import Call

_SETTINGS = lexicon.entry_set(lexicon.load("results")["keys"]["settings"])
_TOKEN = re.compile(r"[^\W_]+")
_LITERAL = re.compile(r"'[^'\n]*'")
_LOOK_AHEAD = 50  # successful calls after a failure that may be its retry
_ARGUMENT_LENGTH = 2000


def recoveries(calls: list[Call], run: Run, policy: Policy) -> Iterator[tuple[Call, Call | None]]:
    """Each failed call of the current turn, with the call that made up for it, if one did."""
    failed = [call for call in calls if call.current and call.outcome.failed]
    if not failed:
        return
    worked = [call for call in calls if call.current and not call.outcome.failed]
    positions = [call.position for call in worked]
    # A repeat of a call that had already worked loses nothing by failing.
    same_call = {(call.name, repr(call.arguments)): call for call in worked}
    asked = set(_TOKEN.findall(run.question.lower()))
    for call in failed:
        remedy = same_call.get((call.name, repr(call.arguments)))
        if remedy is None:
            start = bisect_right(positions, call.position)
            stand_ins = _stand_ins(call.name, run, policy)
            later = worked[start : start + _LOOK_AHEAD]
            remedy = next((c for c in later if _makes_up_for(c, call, stand_ins, asked)), None)
        yield call, remedy


def _stand_ins(name: str, run: Run, policy: Policy) -> set[str]:
    """The tools declared to stand in for this one, directly or as part of the same chain."""
    chains = [
        *((tool, *others) for tool, others in run.tool_fallbacks.items()),
        *((tool, *declared.fallbacks) for tool, declared in policy.tools.items()),
    ]
    found: set[str] = set()
    waiting = [name]
    while waiting:
        tool = waiting.pop()
        for chain in chains:
            if tool in chain:
                new = set(chain[1:]) - found
                found |= new
                waiting.extend(new)
    return found - {name}


def _makes_up_for(later: Call, failed: Call, stand_ins: set[str], asked: set[str]) -> bool:
    if later.name in stand_ins:
        return not _names_another_object(later, failed)
    before, after = _subject(failed), _subject(later)
    if failed.outcome is not Outcome.REJECTED:
        return later.name == failed.name and (before <= after or set() < after <= before)
    if later.name == failed.name:
        # Where the user named both subjects, they are two requests and neither corrects the other.
        return not ((before - after) & asked and (after - before) & asked)
    shared = set(later.effect.words) & set(failed.effect.words)
    same_job = 2 * len(shared) > min(len(later.effect.words), len(failed.effect.words))
    return same_job and not later.writes and not failed.writes


def _names_another_object(later: Call, failed: Call) -> bool:
    return any(
        isinstance(value, str | int)
        and " " not in str(value)
        and str(later.arguments.get(key, value)).lower() != str(value).lower()
        for key, value in _about(failed).items()
    )


def _about(call: Call) -> dict[str, Any]:
    return {key: value for key, value in call.arguments.items() if wording(key) not in _SETTINGS}


def _subject(call: Call) -> set[str]:
    """The words that say what a call is about. A rewritten query keeps its literals."""
    text = " ".join(str(value)[:_ARGUMENT_LENGTH] for value in _about(call).values()).lower()
    if call.effect.runs_program:
        text = " ".join(_LITERAL.findall(text)) or text
    return set(_TOKEN.findall(text))
