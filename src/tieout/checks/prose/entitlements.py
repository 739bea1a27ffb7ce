"""Benefits and permissions that an answer grants or denies, and that no source mentions."""

from collections.abc import Iterator

from tieout import lexicon
from tieout.checks.case import Case
from tieout.checks.prose.knowledge import Knowledge, is_specific
from tieout.claims import clauses
from tieout.claims.clauses import Clause, clauses_of, is_assertion
from tieout.claims.states import telltales
from tieout.claims.statuses import read_statuses
from tieout.report import Finding
from tieout.text.passage import Sentence
from tieout.text.terms import terms_of
from tieout.text.tokens import Token

_WORDS = lexicon.load("prose")
_GRANTING = lexicon.finder(_WORDS["granting"])
_LISTING = lexicon.entry_set(_WORDS["listing"])
_HOLDERS = terms_of(_WORDS["holders"])
_ENTITLING = lexicon.entry_set(_WORDS["entitling_states"])
_TELLTALES = telltales(_ENTITLING)
_FILLERS = _HOLDERS | terms_of(_WORDS["benefit_fillers"])
_ENDS_A_NAME = (clauses.PREPOSITIONS - {"of"}) | {"(", ",", "—"}


def check_entitlements(sentence: Sentence, knowledge: Knowledge, case: Case) -> Iterator[Finding]:
    """The user's asking about a benefit does not make it one, so only sources count."""
    reported = set()
    for benefit in _benefits(sentence):
        name = _own_name(benefit)
        words = [t for t in name if is_specific(t) and t.terms[0] not in _FILLERS]
        if not words or words[0].start in reported:
            continue
        if any(t.value and knowledge.is_read(t.start, t.end) for t in name):
            continue  # the check of its figure says whether there is such a thing
        missing = sum(not knowledge.in_sources(word) for word in words)
        if 3 * missing >= 2 * len(words) and is_assertion(sentence):
            reported.add(words[0].start)
            span = words[0].start, words[-1].end
            reason = f"No source mentions “{case.answer[span[0] : span[1]]}”."
            yield case.finding("entitlement.unverifiable", span, reason)


def _benefits(sentence: Sentence) -> Iterator[list[Token]]:
    tokens = sentence.tokens
    for status in read_statuses(sentence, _TELLTALES):
        is_subject = status.subject.start <= status.said.start
        ahead = status.clause.words[status.others.start : status.subject.start]
        if status.rest and tokens[status.rest[0]].value and len(status.said) == 1:
            continue  # "costs included $5 in tax" lists, and grants nothing
        if status.others and "to" in ahead:
            continue  # in "damage to the roof and walls", the walls are no benefit
        if status.state.name in _ENTITLING and (is_subject or not status.state.holds):
            yield tokens[status.subject.start : status.subject.stop]
    if not _GRANTING.search(sentence.lower):
        return
    for clause in clauses_of(sentence):
        if start := _granted_from(clause):
            for item in clause.items(start, clause.high):
                yield tokens[item.start : item.stop]


def _granted_from(clause: Clause) -> int | None:
    """Where the things begin that a clause grants."""
    sentence, tokens = clause.sentence, clause.sentence.tokens
    low, high = (offset - sentence.start for offset in clause.span)
    cue = _GRANTING.search(sentence.lower, low, high)
    if not cue:
        return None
    inside = range(clause.low, clause.high)
    start = next((at for at in inside if tokens[at].start - sentence.start >= cue.end()), None)
    if start is None or clause.is_unsure(start):
        return None
    if cue[0] in _LISTING:
        subject = tokens[clause.low : start - 1]
        is_pronoun = bool(subject) and not any(token.terms for token in subject)
        if is_pronoun:
            subject = [
                *tokens[: clause.low],
                *(sentence.previous.tokens if sentence.previous else ()),
            ]
        if all(_HOLDERS.isdisjoint(token.terms) for token in subject):
            return None
    return start


def _own_name(benefit: list[Token]) -> list[Token]:
    """ "Acupuncture" of "acupuncture at any clinic"."""
    has_begun = False
    for at, token in enumerate(benefit):
        if has_begun and token.word in _ENDS_A_NAME:
            return benefit[:at]
        has_begun = has_begun or (is_specific(token) and token.terms[0] not in _FILLERS)
    return benefit
