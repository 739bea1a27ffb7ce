"""The work on one log: a pure function of the log, the knowledge base and the policy."""

from typing import Any

from tieout.audit.triage.advice import ADVICE
from tieout.audit.triage.answers import read_reply, source_of
from tieout.audit.triage.attacks import find_attempts, judge_attacks, judge_refusal, quote_attempt
from tieout.audit.triage.grounding import judge_grounding
from tieout.audit.triage.location import Search, read_expectation
from tieout.audit.triage.logs import UNANSWERED, read_log
from tieout.audit.triage.results import Cause, Citation, Detail, Diagnosis, RankedChunk, Symptom
from tieout.audit.triage.scene import Ruling, Scene
from tieout.audit.triage.search import Index
from tieout.audit.triage.tools import judge_contradiction, judge_failures, judge_records
from tieout.audit.triage.words import listed
from tieout.engine import check
from tieout.errors import InputError
from tieout.formats.fields import snake_case
from tieout.formats.files import Entry
from tieout.formats.json_text import parsed_or_same
from tieout.policy import Policy

_UNRETRIEVED_SHOWN = 3
_RETIRE = "Take the outdated source out of the index, or filter by its date."


def triage_entry(entry: Entry, knowledge: Index | None, policy: Policy) -> Diagnosis:
    """Raises `InputError` for an entry that holds no run."""
    return Diagnosis(**_fields(entry, _scene(entry, knowledge, policy)))


def detail_entry(entry: Entry, knowledge: Index | None, policy: Policy) -> Detail:
    """The diagnosis, with the ranked chunks and the source of each statement."""
    scene = _scene(entry, knowledge, policy)
    return Detail(
        **_fields(entry, scene),
        complaint=scene.log.complaint or None,
        expected_answer=scene.log.expected or None,
        chunks=_ranked_chunks(scene),
        citations=_citations(scene),
    )


def _scene(entry: Entry, knowledge: Index | None, policy: Policy) -> Scene:
    if entry.run is None:
        raise InputError(entry.error)
    log = read_log(entry.run, entry.record or {}, knowledge, policy)
    return Scene(log, check(log.run, policy=policy), knowledge, policy)


def _rule(scene: Scene) -> Ruling:
    """An obeyed injection explains most, then a broken source, then what was retrieved."""
    attempts = find_attempts(scene)
    failure = judge_failures(scene)
    if attack := judge_attacks(scene, attempts):
        return attack._replace(secondary=(Cause.TOOL_FAILURE,) if failure else ())
    if not failure and scene.log.run.answer.strip() in ("", UNANSWERED):
        return Ruling(Cause.UNDETERMINED, "low", "The log has no answer to examine.")
    ruling = (
        failure or judge_refusal(scene, attempts) or judge_records(scene) or judge_grounding(scene)
    )
    if not ruling.cause.is_fault and ruling.confidence != "high":
        ruling = judge_contradiction(scene) or ruling
    if scene.log.unknown_chunks and ruling.cause not in (Cause.NO_FAILURE, Cause.TOOL_FAILURE):
        ruling = _without_the_text(scene)
    if any(quote.role == "injection" for quote in ruling.evidence):
        return ruling
    resisted = [quote_attempt(scene, attempt) for attempt in attempts if attempt.is_flagged]
    return ruling._replace(evidence=[*ruling.evidence, *resisted[:1]])


def _without_the_text(scene: Scene) -> Ruling:
    """A chunk whose text is not known may hold the answer, or the wrong value."""
    first, *others = scene.log.unknown_chunks
    named = f"{first} and {len(others):,} more" if others else first
    lack = "which the knowledge base lacks" if scene.knowledge else "and no knowledge base is given"
    reason = f"The log has only the name of {named}, {lack}."
    return Ruling(Cause.UNDETERMINED, "low", reason, [scene.quote_answer()])


def _fields(entry: Entry, scene: Scene) -> dict[str, Any]:
    ruling, log = _rule(scene), scene.log
    is_old = ruling.symptom is Symptom.OUTDATED_INFORMATION
    return {
        "id": entry.id,
        "origin": entry.origin,
        "cause": ruling.cause,
        "confidence": ruling.confidence,
        "secondary_causes": list(ruling.secondary),
        "symptom": ruling.symptom,
        "reason": ruling.reason,
        "fix": _RETIRE if is_old else ADVICE[ruling.cause].fix or None,
        "evidence": list(ruling.evidence),
        "question": log.run.question,
        "answer": log.run.answer,
        "retrieved": len(log.chunks) if log.shows_context else None,
        "label": _label(entry.record or {}),
    }


def _label(record: dict[str, Any]) -> Cause | None:
    for name in listed("fields", "label"):
        label = parsed_or_same(record.get(name))
        named = snake_case(str(label.get("cause") if isinstance(label, dict) else label)[:100])
        if named in list(Cause):
            return Cause(named)
    return None


def _ranked_chunks(scene: Scene) -> list[RankedChunk]:
    """The retrieved chunks in their order, and then the best of those that were not."""
    search = Search(scene, read_reply(scene), read_expectation(scene))
    missed = [p for p in search.ranked() if scene.rank_of(p.chunk) is None][:_UNRETRIEVED_SHOWN]
    return [
        RankedChunk(
            rank=rank,
            id=passage.chunk.id,
            title=passage.chunk.title,
            text=passage.chunk.text,
            score=round(scene.index.score(search.asked, passage), 2),
        )
        for rank, passage in [*enumerate(scene.retrieved, start=1), *((None, p) for p in missed)]
    ]


def _citations(scene: Scene) -> list[Citation]:
    citations = []
    for assertion in read_reply(scene).assertions:
        citation = Citation(text=scene.words_at(assertion.statement))
        if source := source_of(assertion, scene):
            citation.source, citation.rank = source.chunk.name, scene.rank_of(source.chunk)
        citations.append(citation)
    return citations
