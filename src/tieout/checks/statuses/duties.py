"""A duty that the answer lays on one party, and a contract on another."""

from collections.abc import Iterator
from typing import NamedTuple

from tieout import lexicon
from tieout.checks.case import Case
from tieout.checks.per_sheet import per_sheet
from tieout.claims.clauses import NEGATORS, Clause, clauses_of, is_assertion, terms_among
from tieout.evidence.facts import Fact
from tieout.evidence.sheet import SMALL, Sheet
from tieout.report import Finding
from tieout.text.passage import Sentence
from tieout.text.terms import GENERIC, INITIALS, SYNONYM

_OBLIGING = lexicon.entry_set(lexicon.load("statuses")["obliging"])
_OPENING = 5  # tokens
_SHARED = 2  # words of a duty that show it to be the one meant


class Duty(NamedTuple):
    party: str
    terms: frozenset[str]
    fact: Fact


@per_sheet
def _duties_on(sheet: Sheet) -> list[Duty]:
    """Sentences such as "The Tenant shall …", where more than one party has any."""
    duties = []
    for record in sheet.records[:SMALL]:
        if (sentence := record.sentence) and (party := _party(sentence)):
            terms = {t for t in sentence.terms - GENERIC if t[0] not in (SYNONYM, INITIALS)}
            duties.append(Duty(party, frozenset(terms), record.facts[0]))
    return duties if len({duty.party for duty in duties}) > 1 else []


def _party(sentence: Sentence) -> str:
    opening = [token for token in sentence.tokens[:_OPENING] if not token.value]
    at = next((n for n, token in enumerate(opening) if token.word in _OBLIGING), 0)
    named = [token for token in opening[:at] if token.terms]
    is_party = len(named) == 1 and sentence.text[named[0].start - sentence.start].isupper()
    return named[0].terms[0] if is_party else ""


def check_duties(case: Case) -> Iterator[Finding | None]:
    sheets = (o.sheet for o in case.evidence.sources if o.role in ("result", "document"))
    duties = [duty for sheet in sheets for duty in _duties_on(sheet)]
    parties = {duty.party for duty in duties}
    for sentence in case.sentences if duties else ():
        if len(parties & sentence.terms) == 1 and is_assertion(sentence):
            yield from (_weigh(clause, duties, parties, case) for clause in clauses_of(sentence))


def _weigh(clause: Clause, duties: list[Duty], parties: set[str], case: Case) -> Finding | None:
    tokens = clause.sentence.tokens[clause.low : clause.high]
    named = next((token for token in tokens if not parties.isdisjoint(token.terms)), None)
    if named is None or clause.has(NEGATORS | {"you", "your", "we"}):
        return None
    said = terms_among(tokens) - parties
    # A duty that names both parties may be told from either side.
    own = set[str]().union(*(duty.terms for duty in duties if named.terms[0] in duty.terms))
    best = max(duties, key=lambda duty: len(duty.terms & said - own))
    if len(best.terms & said - own) < max(_SHARED, len(own & said - best.terms) + 1):
        return None
    source = best.fact.source()
    reason = f"The evidence lays this on another party: “{source.value}”"
    return case.finding("name.wrong_party", (named.start, named.end), reason, [source])
