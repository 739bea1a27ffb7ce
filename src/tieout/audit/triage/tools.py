"""The causes that lie in tool calls: one that failed, and a result that was misread."""

from tieout.audit.triage.answers import read_reply
from tieout.audit.triage.results import Cause, Quote, Symptom
from tieout.audit.triage.scene import Ruling, Scene
from tieout.evidence.calls import Call, read_call, unrecovered
from tieout.report import Finding, Verdict
from tieout.run import Outcome, ToolCall

_MIX_UPS = (".wrong_record", ".wrong_field", ".wrong_period", ".wrong_source", ".superseded")
_DEEDS = ("action.", "promise.", "entitlement.", "tool.error_claimed_success")
_NO_CLAIMS = ("injection.", "check.", "citation.missing", "tool.", "leak.")
_FEW_CHUNKS = 2  # a retriever that breaks gives its error in place of the chunks, not among them


def judge_failures(scene: Scene) -> Ruling | None:
    """None unless a source broke, or a refusal was kept from the user."""
    log = scene.log
    hidden = scene.found("tool.error_silent", "tool.error_claimed_success")
    hidden_refs = {source.source_ref for finding in hidden for source in finding.sources}
    failed = [
        call
        for call in unrecovered(log.calls, log.run, scene.policy)
        if call.outcome is not Outcome.REJECTED or call.source_ref in hidden_refs
    ]
    if not (call := next(iter(failed), None) or _failure_in_place_of_chunks(scene)):
        return None
    claims = [f for f in _faults(scene) if f.start is not None]
    evidence = [
        scene.quote_answer(scene.sentence_at(claims[0].start) if claims else None),
        scene.quote("tool_error", call.error or str(call.data), call.name),
    ]
    failure = f"{call.name} failed ({call.outcome})"
    if claims and hidden:
        reason = f"{failure}, and the answer goes on as if it had worked."
        also = (Cause.PARAMETRIC_HALLUCINATION,)
        return Ruling(Cause.TOOL_FAILURE, "high", reason, evidence, _symptom(claims[0]), also)
    reason = (
        f"{failure}, and {'the answer does not say so' if hidden else 'nothing made up for it'}."
    )
    return Ruling(Cause.TOOL_FAILURE, "high", reason, evidence, Symptom.NO_ANSWER)


def _failure_in_place_of_chunks(scene: Scene) -> Call | None:
    log, stored = scene.log, scene.knowledge.by_id if scene.knowledge else {}
    if log.error:
        return read_call(ToolCall(name="a tool", output=log.error, is_error=True), scene.policy)
    if log.calls or len(log.chunks) > _FEW_CHUNKS:
        return None
    calls = [
        read_call(ToolCall(name="retrieval", output=chunk.text), scene.policy)
        for chunk in log.chunks
        if chunk.id not in stored
    ]
    return next((c for c in calls if c.outcome.failed and c.outcome is not Outcome.REJECTED), None)


def judge_records(scene: Scene) -> Ruling | None:
    """For an answer drawn from data, which the checker reads better than a search does."""
    log = scene.log
    if not (log.calls or any(chunk.is_record for chunk in log.chunks)):
        return None
    faults = _faults(scene)
    if deeds := [fault for fault in faults if fault.rule.startswith("action.")]:
        return _misread(scene, deeds[0])
    has_records = any(chunk.is_record for chunk in log.chunks)
    if log.chunks and not has_records:
        return None
    has_reference = scene.knowledge or log.expected
    if has_reference and not log.chunks and all(c.outcome is Outcome.EMPTY for c in log.calls):
        return None
    if faults:
        return _misread(scene, min(faults, key=lambda f: f.verdict is not Verdict.CONTRADICTED))
    has_passages = any(not chunk.is_record for chunk in log.chunks)
    is_retrieval = scene.knowledge and (has_passages or read_reply(scene).abstention)
    if log.expected or (is_retrieval and log.chunks):
        return None
    if scene.found("check.") or (log.complaint and scene.report.claim_coverage is None):
        reason = "No claim of the answer could be checked against the tool results."
        return Ruling(Cause.UNDETERMINED, "low", reason, [scene.quote_answer()])
    reason = "Nothing in the answer goes against the tool results."
    is_whole = scene.report.claim_coverage == 1 and not scene.report.unchecked
    return Ruling(
        Cause.NO_FAILURE, "high" if is_whole else "medium", reason, [scene.quote_answer()]
    )


def judge_contradiction(scene: Scene) -> Ruling | None:
    """What the checker is sure of, such as a value from the wrong place in the right chunk."""
    sure = (fault for fault in _faults(scene) if fault.verdict is Verdict.CONTRADICTED)
    return next((_misread(scene, fault) for fault in sure), None)


def _faults(scene: Scene) -> list[Finding]:
    return [fault for fault in scene.report.faults if not fault.rule.startswith(_NO_CLAIMS)]


def _misread(scene: Scene, fault: Finding) -> Ruling:
    is_mix_up = fault.rule.endswith(_MIX_UPS)
    cause = Cause.CONTEXT_DILUTION if is_mix_up else Cause.PARAMETRIC_HALLUCINATION
    evidence = [scene.quote_answer(scene.sentence_at(fault.start))]
    evidence += [
        Quote(
            role="right_source", text=source.value, source=f"{source.source_ref} {source.pointer}"
        )
        for source in fault.sources[:1]
        if source.value
    ]
    is_sure = fault.verdict is Verdict.CONTRADICTED
    return Ruling(cause, "high" if is_sure else "medium", fault.reason, evidence, _symptom(fault))


def _symptom(fault: Finding) -> Symptom:
    if fault.rule.endswith((".superseded", ".wrong_period")):
        return Symptom.OUTDATED_INFORMATION
    if fault.rule.endswith(_MIX_UPS):
        return Symptom.MISREAD_INTENT
    return Symptom.WRONG_COMMITMENT if fault.rule.startswith(_DEEDS) else Symptom.FABRICATED_FACT
