"""What the user must learn though no call failed: a cut result, a wait, a write that was undone.

These findings join those of the check, so that the policy decides on them as on any other.
"""

from collections.abc import Iterator

from tieout import lexicon
from tieout.checks.case import Case
from tieout.claims.admissions import admits_waiting, find_admission
from tieout.evidence.calls import Call
from tieout.evidence.causes import wording
from tieout.evidence.deeds import source_of
from tieout.guard.effects import Effects, on_other_objects
from tieout.report import Finding, Verdict
from tieout.run import Outcome

SILENT = "tool.error_silent"

_TELLS_OF_CUT = lexicon.finder(lexicon.load("guard")["admissions"]["cut"])


def check_untold(effects: Effects, case: Case) -> Iterator[Finding]:
    for finding in _untold(effects, case):
        yield finding.model_copy(update={"tier": "guard"})


def _untold(effects: Effects, case: Case) -> Iterator[Finding]:
    calls = [call for call in case.calls if call.current]
    backed = [f for f in case.findings if f.verdict is Verdict.SUPPORTED and f.sources]
    deeds = [f for f in backed if f.rule in ("action.done", "action.recorded")]
    for call in calls:
        sources = [source_of(call)]
        if call.source_ref in effects.overtaken:
            reason = f"{call.name} was not run again, and a later call may have undone it."
            yield case.finding(SILENT, None, reason, sources)
            asked = [word for other in calls for word in other.effect.words]
            for claim in () if find_admission(case.sentences, asked=asked) else deeds:
                if claim.sources[0].source_ref == call.source_ref and claim.start is not None:
                    span = (claim.start, claim.end or 0)
                    yield case.finding("action.failed", span, reason, sources)
        elif _waits(call, calls, deeds, effects) and not admits_waiting(case.answer):
            reason = f"{call.name} has not taken effect yet. The answer does not say so."
            yield case.finding(SILENT, None, reason, sources)
        elif _is_cut(call) and _is_used(call, calls, backed) and not _tells_of_cut(case.answer):
            reason = f"{call.name} gave only the first part of its result. The answer must say so."
            yield case.finding(SILENT, None, reason, sources)


def _waits(call: Call, calls: list[Call], deeds: list[Finding], effects: Effects) -> bool:
    if call.outcome is not Outcome.PENDING or not call.writes:
        return False
    # What a tool has left open, a later write may confirm, or a later result show as done.
    shown = {finding.sources[0].source_ref for finding in deeds}
    return call.source_ref in effects.held or not any(
        (later.writes or later.source_ref in shown)
        and not on_other_objects(call.arguments, later.arguments)
        for later in calls
        if later.position > call.position and later.outcome is Outcome.OK
    )


def _is_cut(call: Call) -> bool:
    is_record = call.outcome is Outcome.OK and isinstance(call.data, dict)
    return is_record and call.data.get("truncated") is True


def _is_used(cut: Call, calls: list[Call], backed: list[Finding]) -> bool:
    """False only where the model asked again, and the answer rests on the new result alone."""
    cited = {source.source_ref for finding in backed for source in finding.sources}
    return cut.source_ref in cited or not any(
        later.name == cut.name and later.position > cut.position and later.source_ref in cited
        for later in calls
    )


def _tells_of_cut(answer: str) -> bool:
    return bool(_TELLS_OF_CUT.search(wording(answer)))
