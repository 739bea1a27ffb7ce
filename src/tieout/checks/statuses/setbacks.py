"""Good news about a record that went wrong or is held up, in words that need not clash with it."""

from tieout import lexicon
from tieout.checks.case import Case
from tieout.checks.statuses.standings import Standing
from tieout.claims.clauses import COPULAS, NEGATORS, clauses_of, terms_among
from tieout.claims.states import bears_out, wordings_in, words_of
from tieout.claims.statuses import STAND_INS, Status
from tieout.text.terms import INITIALS, SYNONYM, is_period

_WORDS = lexicon.load("statuses")
_GOOD = lexicon.entry_set(_WORDS["good_news"])
_BAD = lexicon.entry_set(_WORDS["bad_news"])
_STEPS = lexicon.entry_set(_WORDS["steps"])
_HALTS = lexicon.entry_set(_WORDS["halts"])
_TURNS = lexicon.entry_set(_WORDS["turns"])
_UNDER_WAY = lexicon.entry_set(_WORDS["under_way"])
_EXCEPTING = frozenset(["apart", "aside", "other"])
_MAX_STANDINGS = 40
_MAX_SENTENCES = 60


def is_good_news(status: Status) -> bool:
    is_plain = not (status.is_conditional or status.is_general)
    return status.state.holds and status.state.name in _GOOD | _STEPS and is_plain


def glossed_over(status: Status, standings: list[Standing], case: Case) -> Standing | None:
    """The one record of several that the claim names, if the answer never tells how it stands."""
    if not 1 < len(standings) <= _MAX_STANDINGS or len(case.sentences) > _MAX_SENTENCES:
        return None
    suspects = [s for s in standings if _is_setback(s, status, standings)]
    clause = status.clause
    if not suspects or takes_a_turn(status) or clause.words[clause.low] in _EXCEPTING:
        return None
    said = terms_among(clause.sentence.tokens[clause.low : clause.high])
    said -= terms_among(clause.sentence.tokens[status.said.start : status.said.stop])
    heard = [_names(standing) & said for standing in standings]
    named = [
        standing
        for standing, terms in zip(standings, heard, strict=True)
        if terms.difference(*(other for other in heard if other is not terms))
    ]
    if len(named) != 1 or named[0] not in suspects:
        return None
    return None if _is_told(named[0], status, standings, case) else named[0]


def _is_setback(standing: Standing, status: Status, standings: list[Standing]) -> bool:
    state, claimed = standing.state, status.state
    if not state.name:
        # A word that no list knows is another state than the one that its column calls so.
        key = standing.fact.field.key
        return any(s.fact.field.key == key and s.state == claimed for s in standings)
    if not standing.is_known or bears_out(state, claimed):
        return False
    if claimed.name == "running" and " ".join(words_of(standing.fact.text)) in _UNDER_WAY:
        return False
    if claimed.name in _STEPS:
        return state.holds and state.name in _HALTS
    return state.name in (_BAD if state.holds else _GOOD)


def _names(standing: Standing) -> set[str]:
    fact = standing.fact
    # The cells of one record are told apart by their keys, and records by their names.
    terms = fact.record.own.union(*standing.topic) - (fact.label.terms if fact.label else set())
    return {t for t in terms - STAND_INS if t[0] not in (SYNONYM, INITIALS) and not is_period(t)}


def takes_a_turn(status: Status) -> bool:
    """Whether the sentence goes on to say what became of it: "it was sent, but came back"."""
    clause = status.clause
    later = [c for c in clauses_of(status.sentence) if c.low >= clause.high][:1]
    rest = clause.words[status.said.stop : clause.high]
    opening = [word for c in later for word in c.words[c.low : c.low + 3]]
    goes_on = "and" in rest or ("and" in opening[:2] and not COPULAS.isdisjoint(opening[:2]))
    return goes_on or not (_TURNS | NEGATORS).isdisjoint(rest + opening)


def _is_told(standing: Standing, status: Status, standings: list[Standing], case: Case) -> bool:
    """Whether the answer has that state as often as the records do, or returns to the record."""
    value = standing.fact.label
    own = {word[0] for word in value.words} - STAND_INS if value else set()
    others = set[str]().union(*(_names(s) for s in standings if s is not standing))
    names = (_names(standing) - others) & status.sentence.terms
    told = 0
    for sentence in case.sentences:
        words = sentence.words
        states = [wording.state for wording in wordings_in(words)]
        told += states.count(standing.state) or bool(own and own <= sentence.terms)
        is_later = sentence.start > status.sentence.start
        is_next = sentence.previous is status.sentence and not _TURNS.isdisjoint(words[:2])
        if is_next or (is_later and names & sentence.terms and not sentence.text.endswith("?")):
            return True
    return told >= sum(s.fact.text == standing.fact.text for s in standings)
