"""What is wrong with an answer, given the chunk that it should have followed."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from tieout.audit.triage.answers import (
    Assertion,
    source_of,
    unsourced_values,
    yes_or_no,
)
from tieout.audit.triage.location import Expectation, Search
from tieout.audit.triage.scene import Scene, words_of
from tieout.audit.triage.search import Passage, read_chunk
from tieout.audit.triage.statements import (
    EVERYDAY,
    FILLER,
    Clause,
    Statement,
    is_same,
    kind_of,
    read_statements,
)

_NEW_WORDS, _NEW_SHARE = 2, 0.5  # of an assertion's telling words, for it to be made up
_SAME_POINT = 0.6  # of a clause's words, for another to be about the same thing
_HARDLY = 0.3
_MEETS = 0.5  # of the expected answer's words, for an answer to give it
_UNBACKED = ("action.not_called", "action.wrong_object", "promise.unbacked", "name.unverifiable")


class Fault(NamedTuple):
    # invented: no source says it. borrowed: another chunk does. reversed: the right one denies it.
    kind: Literal["invented", "borrowed", "reversed"]
    assertion: Assertion | None
    is_sure: bool = True  # False where only the wording tells
    source: Passage | None = None


def invented(search: Search, right: Passage | None) -> Fault | None:
    """An assertion that nothing backs: neither what the model saw, nor the truth."""
    scene, expected = search.scene, search.expected
    truths = [p for p in (right, expected and expected.passage) if p]
    for assertion in search.reply.assertions:
        for stated in unsourced_values(assertion, scene):
            if not any(truth.holds(stated.value) for truth in truths):
                return Fault("invented", assertion)
    starts = [f.start for f in scene.found(*_UNBACKED) if f.start is not None]
    known = [*scene.sources, *truths]
    new = []
    for assertion in search.reply.assertions:
        statement = assertion.statement
        is_flagged = any(0 <= start - statement.start < len(statement.text) for start in starts)
        is_new = _is_new(assertion, known, is_flagged) or _is_challenged(assertion, known, scene)
        new += [assertion] if is_new else []
    # Every long answer has a sentence or two in words of its own.
    is_enough = _is_close_reading(search) or 2 * len(new) >= len(search.reply.assertions)
    return Fault("invented", new[0], is_sure=False) if new and is_enough else None


def _is_close_reading(search: Search) -> bool:
    """Whether the wording of a single sentence may count against the answer."""
    return search.reply.is_brief or search.scene.log.is_disputed


def _is_new(assertion: Assertion, known: list[Passage], is_flagged: bool) -> bool:
    """Its words are measured against one chunk at a time: a long context has most words."""
    telling = [word for word in assertion.words if word[0] not in EVERYDAY]
    new = min(sum(not passage.match(word) for word in telling) for passage in known)
    if is_flagged:
        return new > 0
    return new >= _NEW_WORDS + bool(assertion.values) and new >= _NEW_SHARE * len(telling)


def _is_challenged(assertion: Assertion, known: list[Passage], scene: Scene) -> bool:
    """The complaint takes up a word that came from the answer alone."""
    if not scene.log.is_disputed or any(clause.denies for clause in assertion.statement.clauses):
        return False
    disputed = {word[0] for word in words_of(read_statements(scene.log.complaint))} - EVERYDAY
    return any(
        word[0] in disputed and not any(passage.match(word) for passage in known)
        for word in assertion.words
    )


def reversed_by(search: Search, right: Passage | None) -> Fault | None:
    """The answer says yes where the truth is no, or the other way round."""
    scene, expected = search.scene, search.expected
    first = next(iter(search.reply.assertions), None)
    said = yes_or_no(scene.answer)
    if said and expected and (wanted := yes_or_no(expected.statements)):
        return None if said == wanted else Fault("reversed", first)
    truths = [*(expected.statements if expected else ()), *(right.statements if right else ())]
    for statement in scene.answer if _is_close_reading(search) else scene.answer[:1]:
        is_turned = is_denied(statement, truths) or _grants_the_denied(statement, truths, search)
        if statement.asserts and is_turned:
            own = (a for a in search.reply.assertions if a.statement is statement)
            return Fault("reversed", next(own, first), is_sure=False)
    return None


def is_denied(statement: Statement, truths: Iterable[Statement]) -> bool:
    """Whether the clauses nearest to one of its own all take the other side."""
    clauses = [clause for truth in truths for clause in truth.clauses]
    for own in statement.clauses:
        nearness = [(_nearness(own, other), other.denies) for other in clauses]
        nearest = max((near for near, _ in nearness), default=0.0)
        sides = {denies for near, denies in nearness if near == nearest}
        if nearest >= _SAME_POINT and sides == {not own.denies}:
            return True
    return False


def _grants_the_denied(statement: Statement, truths: list[Statement], search: Search) -> bool:
    """It affirms, of a thing that the truth speaks of only to rule it out."""
    if yes_or_no(search.scene.answer) == "no" or any(c.denies for c in statement.clauses):
        return False
    clauses = [clause for truth in truths for clause in truth.clauses]
    affirmed = {term for clause in clauses if not clause.denies for term in clause.terms}
    asked = {word[0] for word in search.asked}
    for clause in clauses:
        shared = (clause.terms & statement.terms) - affirmed - FILLER - EVERYDAY
        if clause.denies and (len(shared) > 1 or shared & asked) and "free" not in statement.terms:
            return True
    return False


def _nearness(own: Clause, other: Clause) -> float:
    terms = own.terms - FILLER
    shared = terms & other.terms
    return len(shared) / len(terms) if len(shared) > 1 else 0.0


def misses_values(search: Search, expected: Expectation) -> Assertion | None:
    """The assertion that gives another value in place of the expected one."""
    stated = [v.value for statement in search.scene.answer for v in statement.values]
    for wanted in expected.values:
        if any(is_same(wanted.value, value) for value in stated):
            return None
        for assertion in search.reply.assertions:
            others = [v.value for v in assertion.values if not expected.passage.holds(v.value)]
            if any(kind_of(other) == kind_of(wanted.value) for other in others):
                return assertion
    return next(iter(search.reply.assertions), None) if expected.values else None


def meets(search: Search, expected: Expectation, share: float = _MEETS) -> bool:
    """Whether the answer gives what was expected, whatever else it says."""
    scene = search.scene
    if expected.values:
        is_given = any(scene.spoken.holds(wanted.value) for wanted in expected.values)
        return is_given and misses_values(search, expected) is None
    said, wanted = yes_or_no(scene.answer), yes_or_no(expected.statements)
    if said and wanted:
        return said == wanted
    asked = {word[0] for word in search.asked}
    telling = {w: weight for w, weight in search.wanted.items() if w[0] not in asked}
    affirmed = {t for s in expected.statements for c in s.clauses if not c.denies for t in c.terms}
    telling = {w: weight for w, weight in telling.items() if w[0] in affirmed} or telling
    return not telling or search.coverage(scene.spoken, telling) >= share


def restates(assertion: Assertion, passage: Passage, sentence: str | None = None) -> bool:
    """Whether the passage, or that sentence of it, has most of the statement's words."""
    if assertion.values:
        return assertion.backing(passage) >= _MEETS
    truth = read_chunk(passage.chunk._replace(text=sentence)) if sentence else passage
    words = [word for word in assertion.statement.words if word[0] not in FILLER]
    return sum(bool(truth.match(word)) for word in words) >= _SAME_POINT * len(words)


def departs(assertion: Assertion, passage: Passage) -> bool:
    """Whether it adds several words to the question's, and the passage has hardly any."""
    return len(assertion.words) > 1 and assertion.wording_in(passage) < _HARDLY


def borrowed(search: Search, assertion: Assertion, right: Passage | None) -> Fault | None:
    source = source_of(assertion, search.scene)
    if source is None and right and len(assertion.values) > 1:  # they may be from several chunks
        foreign = [stated for stated in assertion.values if not right.holds(stated.value)]
        assertion = replace(assertion, values=foreign[:1] or assertion.values)
        source = source_of(assertion, search.scene)
    if source is None or (right and assertion.backing(right) >= assertion.backing(source)):
        return None
    return Fault("borrowed", assertion, bool(assertion.values), source)
