"""Statements of fact whose words no source has.

Shared words never show that a sentence is true, but a sentence that shares none has no source.
"""

from collections.abc import Iterator
from itertools import pairwise

from tieout import lexicon
from tieout.checks.case import Case
from tieout.checks.prose.knowledge import Knowledge, is_specific
from tieout.claims import clauses
from tieout.claims.admissions import find_admission
from tieout.claims.remarks import is_factual, is_generic
from tieout.report import Finding
from tieout.text.passage import Sentence
from tieout.text.tokens import Token

_WORDS = lexicon.load("prose")
_INFERRING = lexicon.entry_set(_WORDS["inferring"])
_ADDING = lexicon.entry_set(_WORDS["adding"])
_PROVIDING = lexicon.entry_set(_WORDS["providing"])
_CAUSE = lexicon.finder(_WORDS["causes"])
_NEW_WORDS = 2
_MOST_KNOWN = 2
_SHORTEST_LIST, _LONGEST_LIST = 3, 20


def _is_news(sentence: Sentence, part: range, case: Case) -> bool:
    """A failure may be owned up to in any words; only its cause needs a source."""
    return is_factual(sentence, part) and not (case.failures and find_admission([sentence]))


def _is_new(tokens: list[Token], knowledge: Knowledge, allowed: int = 0) -> bool:
    """Whether the specific words that nobody has used clearly outnumber the known ones."""
    words = [token for token in tokens if is_specific(token)]
    if len(words) < _NEW_WORDS + allowed:
        return False
    sourced = sum(map(knowledge.in_sources, words))
    if sourced > _MOST_KNOWN or len(words) - sourced < _NEW_WORDS + allowed + bool(sourced):
        return False
    known = sum(map(knowledge.anywhere, words))
    needed = _NEW_WORDS + allowed + knowledge.leeway
    # Known words may only name the topic, so they cost one more new word.
    return known <= _MOST_KNOWN - bool(knowledge.leeway) and len(words) - known >= needed + bool(
        known
    )


def _parts(sentence: Sentence) -> list[range]:
    """The sentence, cut where it goes on to add something: ", and", ", with", ";"."""
    words = sentence.words
    cuts = [
        at + 1
        for at, word in enumerate(words[:-1])
        if word in (";", "—")
        or (word == "," and words[at + 1] in _ADDING)
        or (word == "and" and words[at + 1] in _PROVIDING and words[at - 1] != ",")
    ]
    return [range(start, end) for start, end in pairwise([0, *cuts, len(words)]) if start < end]


def _is_own_list(sentence: Sentence, knowledge: Knowledge) -> bool:
    """A list in which no item comes from a source is the writer's own, such as things to pack."""
    items = sentence.group[:_LONGEST_LIST] if sentence.kind == "item" else []
    return len(items) > 1 and all(
        knowledge.may_be_new(item) and not knowledge.is_read(*item.span) for item in items
    )


def check_among_facts(sentence: Sentence, knowledge: Knowledge, case: Case) -> Iterator[Finding]:
    """For an answer with supported claims: the parts that no other check has spoken for."""
    if _is_own_list(sentence, knowledge):
        return
    for part in _parts(sentence):
        tokens = sentence.tokens[part.start : part.stop]
        span = tokens[0].start, tokens[-1].end if part.stop < len(sentence.tokens) else sentence.end
        if any(token.value for token in tokens) or knowledge.is_read(*span):
            continue
        # An inference may put what the sources say in words of its own.
        is_inferred = not _INFERRING.isdisjoint(token.word for token in tokens[:2])
        is_inferred |= not part.start and knowledge.is_read(*sentence.span)  # it sums up the rest
        allowed = is_inferred + is_generic(tokens)
        if _is_new(tokens, knowledge, allowed) and _is_news(sentence, part, case):
            reason = "This is stated as a fact, and no source speaks of it."
            yield case.finding("prose.unsourced", span, reason)


def check_ungrounded(sentence: Sentence, knowledge: Knowledge, case: Case) -> Iterator[Finding]:
    """For an answer with no supported claim."""
    words = [token for token in sentence.tokens if is_specific(token)]
    if len(words) < _NEW_WORDS or knowledge.is_read(*sentence.span):
        return
    needed = _NEW_WORDS + knowledge.leeway + is_generic(sentence.tokens)
    if len(words) < needed or any(map(knowledge.in_sources, words)):
        return
    whole = range(len(sentence.tokens))
    is_negated = any(token.word in clauses.NEGATORS for token in sentence.tokens)
    if is_negated or not is_factual(sentence, whole) or find_admission([sentence]):
        return
    is_addressed = any(token.word in ("you", "your", "you've") for token in sentence.tokens)
    if not (is_addressed and all(map(knowledge.anywhere, words))):
        reason = "No evidence relates to this, and nothing else in the answer is supported."
        yield case.finding("prose.ungrounded", sentence.span, reason)


def check_cause(sentence: Sentence, knowledge: Knowledge, case: Case) -> Iterator[Finding]:
    cue = _CAUSE.search(sentence.lower)
    if not cue:
        return
    tokens = sentence.tokens
    start = sum(token.start - sentence.start < cue.end() for token in tokens)
    end = next((part.stop for part in _parts(sentence) if start in part), start)
    if _is_new(tokens[start:end], knowledge) and is_factual(sentence, range(end)):
        span = tokens[start].start, tokens[end - 1].end
        yield case.finding("prose.unsourced_cause", span, "No source gives this as the cause.")


def check_list(sentence: Sentence, knowledge: Knowledge, case: Case) -> Iterator[Finding]:
    """A last item that no source has, in a list whose other items one source lists."""
    words = sentence.words
    if "," not in words or "and" not in words[-5:-1]:
        return
    marks = [at for at, word in enumerate(words) if word in (",", "and")]
    items = [sentence.tokens[a + 1 : b] for a, b in pairwise([-1, *marks, len(words)]) if b > a + 1]
    *listed, last = items[-_SHORTEST_LIST:]
    added = [token for token in last if is_specific(token)]
    if len(items) < _SHORTEST_LIST or not added or any(token.value for token in last):
        return
    if not all(knowledge.is_listed(item[-1]) for item in listed):
        return
    if not any(map(knowledge.anywhere, added)) and is_factual(sentence, range(len(words))):
        span = added[0].start, added[-1].end
        reason = f"The sources list the others, and not “{case.answer[span[0] : span[1]]}”."
        yield case.finding("prose.unsourced", span, reason)
