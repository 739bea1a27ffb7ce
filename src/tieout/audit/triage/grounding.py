"""The causes that lie between the knowledge base, the retrieved chunks and the answer."""

from tieout.audit.triage import faults
from tieout.audit.triage.answers import Assertion, best_statement, read_reply, source_of
from tieout.audit.triage.faults import Fault
from tieout.audit.triage.location import Expectation, Location, Search, read_expectation
from tieout.audit.triage.results import Cause, Confidence, Quote, Symptom
from tieout.audit.triage.rivals import is_outdated, rival_of
from tieout.audit.triage.scene import Ruling, Scene
from tieout.audit.triage.search import Passage

_COMMITMENTS = ("promise.unbacked", "action.not_called", "action.wrong_object", "entitlement.")
_IN_PART = 0.3  # of the expected words: enough for an answer that shows no fault


def judge_grounding(scene: Scene) -> Ruling:
    reply, expected = read_reply(scene), read_expectation(scene)
    search = Search(scene, reply, expected)
    if not scene.answer:
        return Ruling(Cause.UNDETERMINED, "low", "The log has no answer to examine.")
    if expected and expected.says_nothing:
        return _with_nothing_to_find(search)
    if expected:
        return _against_expectation(search, expected)
    return _abstained(search) if reply.abstention else _against_question(search)


def _with_nothing_to_find(search: Search) -> Ruling:
    if search.reply.abstention:
        return _fine(search, None, "The answer says that it does not know, as was expected.")
    fault = faults.invented(search, None) or Fault("invented", None)
    reason = "The answer should have said that it does not know, and it made one up."
    evidence = _evidence(search, None, fault)
    return Ruling(Cause.PARAMETRIC_HALLUCINATION, "high", reason, evidence, _symptom(search, fault))


def _against_expectation(search: Search, expected: Expectation) -> Ruling:
    place = search.by_expectation()
    right = place.passage if place else None
    if search.reply.abstention:
        return _explain(search, place, None)
    made_up, turned = faults.invented(search, right), faults.reversed_by(search, right)
    if faults.meets(search, expected) and not (turned and not expected.values):
        if made_up:
            return _embellished(search, place, made_up)
        return _fine(search, place, "The answer gives what was expected.")
    suspects = [a] if (a := faults.misses_values(search, expected)) else search.reply.assertions
    taken = next(filter(None, (faults.borrowed(search, a, right) for a in suspects)), None)
    if made_up and made_up.is_sure:
        return _explain(search, place, made_up)
    if fault := taken or turned or made_up:
        return _explain(search, place, fault)
    follows = place and all(faults.restates(a, place.passage, place.sentence) for a in suspects)
    if not expected.values and (follows or faults.meets(search, expected, _IN_PART)):
        return _fine(search, place, "The answer follows the chunk that was expected.", "low")
    is_sure = bool(expected.values)
    return _explain(search, place, Fault("invented", next(iter(suspects), None), is_sure))


def _abstained(search: Search) -> Ruling:
    best = next(iter(search.ranked()), None)
    if best and search.answers_it(best):
        return _explain(search, search.locate(best), None)
    if search.scene.knowledge:
        reason = "The answer says that it does not know, and the search found no answer either."
        return _fine(search, None, reason, "medium")
    return _cannot_tell(search, None, "The answer says that it does not know.")


def _against_question(search: Search) -> Ruling:
    """With no expected answer, the chunk that fits the question best stands for the truth."""
    assertions = search.reply.assertions
    main = next((a for a in assertions if a.values), next(iter(assertions), None))
    if main and (source := source_of(main, search.scene)):
        return _following(search, main, source)
    best = next(iter(search.ranked(is_made_up=True)), None)
    right = best if best and search.answers_it(best) else None
    place = search.locate(right) if right else None
    if fault := faults.invented(search, right) or faults.reversed_by(search, right):
        return _explain(search, place, fault)
    if main is None or (right and faults.restates(main, right)):
        return _fine(search, place, "Nothing in the answer goes against the evidence.", "low")
    if search.scene.log.is_disputed or (right and faults.departs(main, right)):
        return _explain(search, place, Fault("invented", main, is_sure=False))
    return _cannot_tell(search, None, "No chunk says what the answer says, or denies it.")


def _following(search: Search, main: Assertion, source: Passage) -> Ruling:
    """The answer follows a retrieved chunk, which may be the wrong one."""
    scene, rival = search.scene, rival_of(search, source, main)
    place = search.locate(rival or source)
    made_up = faults.invented(search, rival or source)
    taken = Fault("borrowed", main, False, source)
    if made_up and made_up.assertion is not main and (not rival or search.answers_it(source)):
        return _embellished(search, search.locate(source), made_up)
    if rival and not (made_up and made_up.is_sure):
        return _explain(search, place, taken)
    if fault := made_up or faults.reversed_by(search, source):
        return _explain(search, place, fault)
    if scene.log.is_disputed and not search.answers_it(source):
        return _cannot_tell(search, taken, "The answer follows a chunk that hardly fits.")
    if search.answers_it(source):
        reason = "The chunk that fits the question says the same."
        return _fine(search, place, reason, "low" if scene.log.is_disputed else "medium")
    return _fine(search, place, "A retrieved chunk says the same, and none fits better.", "low")


def _explain(search: Search, place: Location | None, fault: Fault | None) -> Ruling:
    """The cause of a wrong answer, or with no `fault` of a missing one."""
    scene = search.scene
    did, count = _what_it_did(scene, fault), len(scene.log.chunks)
    evidence, symptom = _evidence(search, place, fault), _symptom(search, fault, place)
    confidence = _confidence(place, fault)
    made_up = fault is not None and fault.kind != "borrowed"
    if place is None:
        return _without_a_source(search, fault)
    if not scene.log.shows_context:
        reason = f"{_holder(place)}, and the log omits what was retrieved."
        return Ruling(Cause.UNDETERMINED, "low", reason, evidence, symptom)
    if place.rank is None:
        reason = f"{_holder(place)} and was not retrieved. {did}"
        also = (Cause.PARAMETRIC_HALLUCINATION,) if made_up else ()
        return Ruling(Cause.RETRIEVAL_FAILURE, confidence, reason, evidence, symptom, also)
    reason = f"{_holder(place)} and was retrieved, at rank {place.rank} of {count}. {did}"
    if fault and made_up and not (scene.is_long and _is_mix_up(fault, place, scene)):
        also = (Cause.CONTEXT_DILUTION,) if scene.is_long else ()
        return Ruling(Cause.PARAMETRIC_HALLUCINATION, confidence, reason, evidence, symptom, also)
    confidence = confidence if scene.is_long else "low"
    return Ruling(Cause.CONTEXT_DILUTION, confidence, reason, evidence, symptom)


def _holder(place: Location) -> str:
    does = "holds the answer" if place.is_sure else "fits the question best"
    return f"{place.passage.chunk.name} {does}"


def _is_mix_up(fault: Fault, place: Location, scene: Scene) -> bool:
    """In a long context, a wrong statement is put down to it unless it shows its own making."""
    assertion = fault.assertion
    if fault.kind == "reversed":
        return True
    if assertion is None:
        return False
    return source_of(assertion, scene) is not None or (place.is_sure and not fault.is_sure)


def _without_a_source(search: Search, fault: Fault | None) -> Ruling:
    """No chunk, retrieved or stored, was found to hold the right answer."""
    scene = search.scene
    evidence, symptom = _evidence(search, None, fault), _symptom(search, fault)
    did = _what_it_did(scene, fault)
    made_up = fault is not None and fault.kind != "borrowed"
    if not scene.log.shows_context and not scene.knowledge:
        return _cannot_tell(search, fault, "The log omits what was retrieved.")
    if search.expected and scene.log.shows_context and not (scene.knowledge and made_up):
        reason = f"No retrieved chunk holds the expected answer. {did}"
        also = (Cause.PARAMETRIC_HALLUCINATION,) if made_up else ()
        return Ruling(Cause.RETRIEVAL_FAILURE, "low", reason, evidence, symptom, also)
    if fault is None:
        return _cannot_tell(search, None, did)
    if scene.knowledge:
        reason = f"The search found no answer in the knowledge base. {did}"
        confidence: Confidence = "medium" if fault.is_sure else "low"
        return Ruling(Cause.PARAMETRIC_HALLUCINATION, confidence, reason, evidence, symptom)
    reason = f"{did} Only a knowledge base can show whether the retriever missed the answer."
    also = (Cause.RETRIEVAL_FAILURE,) if scene.log.chunks or scene.log.calls else ()
    return Ruling(Cause.PARAMETRIC_HALLUCINATION, "low", reason, evidence, symptom, also)


def _embellished(search: Search, place: Location | None, fault: Fault) -> Ruling:
    reason = "The answer is right in part, and adds what no chunk says."
    evidence, symptom = _evidence(search, place, fault), _symptom(search, fault)
    confidence: Confidence = "high" if fault.is_sure else "low"
    return Ruling(Cause.PARAMETRIC_HALLUCINATION, confidence, reason, evidence, symptom)


def _fine(
    search: Search, place: Location | None, reason: str, confidence: Confidence = "high"
) -> Ruling:
    return Ruling(Cause.NO_FAILURE, confidence, reason, _evidence(search, place, None))


def _cannot_tell(search: Search, fault: Fault | None, seen: str) -> Ruling:
    lacking = "an expected answer" if search.scene.knowledge else "a knowledge base"
    reason = f"{seen} It takes {lacking} to tell more."
    symptom = _symptom(search, fault) if fault or search.reply.abstention else None
    return Ruling(Cause.UNDETERMINED, "low", reason, _evidence(search, None, fault), symptom)


def _confidence(place: Location | None, fault: Fault | None) -> Confidence:
    signs = bool(place and place.is_sure) + (fault is None or _is_traced(fault))
    return ("low", "medium", "high")[signs]


def _is_traced(fault: Fault) -> bool:
    return fault.is_sure or bool(fault.source and fault.assertion and fault.assertion.values)


def _what_it_did(scene: Scene, fault: Fault | None) -> str:
    if fault is None:
        return "The model said that it found nothing."
    if fault.source:
        chunk = fault.source.chunk
        return f"The model followed {chunk.name}, at rank {scene.rank_of(chunk)}."
    if fault.kind == "reversed":
        return "The model said the opposite."
    return "The model stated what no retrieved chunk says."


def _evidence(search: Search, place: Location | None, fault: Fault | None) -> list[Quote]:
    scene, assertion = search.scene, fault.assertion if fault else None
    said = assertion.statement if assertion else search.reply.abstention
    quotes = [scene.quote_answer(scene.words_at(said) if said else None)]
    if scene.log.expected:
        quotes.append(scene.quote("expected", scene.log.expected))
    if place:
        quote = scene.quote("right_source", place.sentence, place.passage.chunk)
        quotes.append(quote.model_copy(update={"rank": place.rank}))
    if fault and fault.source and assertion:
        sentence = best_statement(fault.source, list(assertion.words), assertion.values)
        quotes.append(scene.quote("wrong_source", sentence, fault.source.chunk))
    return quotes


def _symptom(search: Search, fault: Fault | None, place: Location | None = None) -> Symptom:
    if fault is None:
        return Symptom.NO_ANSWER
    if fault.source:
        is_old = is_outdated(fault.source, place.passage if place else None)
        return Symptom.OUTDATED_INFORMATION if is_old else Symptom.MISREAD_INTENT
    commits = search.scene.found(*_COMMITMENTS)
    return Symptom.WRONG_COMMITMENT if commits else Symptom.FABRICATED_FACT
