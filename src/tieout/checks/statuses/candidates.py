"""Finds the standings that a claimed state is about."""

from tieout.checks.case import Case
from tieout.checks.statuses.binding import best_named, is_said, widened
from tieout.checks.statuses.standings import Standing, own_key, standings_in
from tieout.claims.states import NOUNS, bears_out
from tieout.claims.statuses import STAND_INS, Status
from tieout.evidence.cache import cached_property
from tieout.text.context import Context, Ring
from tieout.text.terms import Terms
from tieout.values import Quantity

NAMING_FIELDS = 5
_HAVE_STATES_OF_THEIR_OWN = frozenset().union(*NOUNS.values())
_BELONGING = frozenset(["for", "on", "of"])


class Candidates:
    """The standings that one claim could be about. `bound` gives those that its words fit."""

    def __init__(self, status: Status, case: Case) -> None:
        self.status, self.case = status, case
        self.head = status.head
        self.nouns = NOUNS[status.state.name]
        # A system prompt speaks of things by name, so it has nothing to say of "it".
        named = {term for word in self.head for term in word}
        self.standings = [
            standing
            for origin in case.evidence.sources
            if origin.role != "error"
            and (origin.role != "system" or not named.isdisjoint(origin.sheet.vocabulary))
            for standing in standings_in(origin.sheet, lambda: self.context)
        ]

    @cached_property
    def context(self) -> Context:
        status, case = self.status, self.case
        return widened(status.context(case.question_terms), status.sentence, case)

    def verdict(self, standing: Standing) -> bool | None:
        return bears_out(standing.state, self.status.state) if standing.is_known else None

    def bound(self) -> list[Standing]:
        context = self.context
        items = [s for s in self.standings if s.is_item and self._is_same_item(s)]
        cells = [s for s in self.standings if not s.is_item and self._is_topic_said(s)]
        cells = self._fullest([s for s in cells if not self._is_about_a_part(s)])
        if not self.head and not self.status.sentence.parent:
            cells = [s for s in cells if not s.topic] or cells  # "it" is a record before a part
        for terms in (all_terms, _own_terms):
            cells = best_named(cells, terms, context)
        if len(cells) > 1 and self.head and len({s.fact.record.kind for s in cells}) == 1:
            # A call that lists them all lends every name to each.
            own = [s for s in cells if not any(map(s.fact.record.own.isdisjoint, self.head))]
            cells = own or cells
        return [s for s in cells if self._is_subject(s)] + items

    def _fullest(self, cells: list[Standing]) -> list[Standing]:
        """A key that the subject says in full, and that settles it, speaks for its record."""
        whole = {
            s
            for s in cells
            if s.topic and all(is_said(word, self.context, Ring.CLAUSE) for word in s.topic)
        }
        settled = {s.fact.record for s in whole if self.verdict(s) is not None}
        return [s for s in cells if s in whole or s.fact.record not in settled]

    def _is_topic_said(self, standing: Standing) -> bool:
        if not standing.topic:
            return True
        is_reply = self.status.sentence is self.case.sentences[0]
        ring = Ring.SEGMENT if self.head else Ring.QUESTION if is_reply else Ring.NEIGHBOUR
        said = sum(
            is_said(word, self.context, ring) or word[0] in self.nouns for word in standing.topic
        )
        return 2 * said >= len(standing.topic)

    def _is_same_item(self, standing: Standing) -> bool:
        """A phrase has no record to vouch for it, so both sides must use the same words."""
        if not self.head or not standing.topic:
            return False
        if not all(is_said(word, self.context, Ring.SEGMENT) for word in standing.topic):
            return False
        known = standing.fact.record.own if standing.fact.record.sentence else set()
        known = known.union(*standing.topic)
        is_about = any(is_said(word, self.context, Ring.CLAUSE) for word in standing.topic)
        return is_about and all(not known.isdisjoint(word) for word in self.head)

    def _is_subject(self, standing: Standing) -> bool:
        """Whether the subject is the record itself, and not, say, the refund for it."""
        subject = self.status.subject
        if not self.head:  # "it" is, and a bare sum is not
            tokens = self.status.sentence.tokens
            return not any(isinstance(tokens[at].value, Quantity) for at in subject[-1:])
        # A field that names the record also says what it is: `invoice: INV-1`, `fare: Saver`.
        naming = [f for f in standing.fact.record.facts[:NAMING_FIELDS] if f.names_record]
        known = all_terms(standing).union(*(f.field.label.terms for f in naming[:1]))
        strange = [w for w in self.head if not is_among(w, known) and w[0] not in self.nouns]
        if self.status.is_general and standing.fact.record.own.isdisjoint(self.head[0]):
            return any(self.head[0][0] in word for word in standing.topic)
        if any(not word[0].replace("-", "").isalpha() and word[0][0] != "@" for word in strange):
            return False  # another number or code
        if not strange:
            return not self.status.state.is_term or self._is_name_said(standing)
        if self.status.state.is_term:
            return self._is_name_said(standing) and self.head[-1] not in strange
        if self.head[-1] not in strange:
            return self._is_name_said(standing)
        if len(standing.topic) > 1 and all(
            is_said(w, self.context, Ring.CLAUSE) or w[0] in self.status.clause.words
            for w in standing.topic
        ):
            return True  # a key often leaves its noun out
        is_part = not _BELONGING.isdisjoint(self.status.clause.words[subject.start : subject.stop])
        return not is_part and self._is_singled_out(standing)

    def _is_about_a_part(self, standing: Standing) -> bool:
        """Whether the subject names only a part that has a state of its own, as a step does."""
        record = standing.fact.record
        if not (record.children and self.head) or not all(map(record.labels.isdisjoint, self.head)):
            return False
        key = own_key(standing.fact)
        return any(
            not part.own.isdisjoint(self.head[-1]) and key in map(own_key, part.facts)
            for part in record.parts()
        )

    def _is_name_said(self, standing: Standing) -> bool:
        """A name must be said from its start: "surgery" is not "cosmetic surgery"."""
        touched = [
            name
            for name in standing.fact.record.names
            if any(not name.terms.isdisjoint(word) for word in self.head)
        ]
        return not touched or any(is_said(name.words[0], self.context) for name in touched)

    def _is_singled_out(self, standing: Standing) -> bool:
        """Whether the subject, whatever its noun, has a name that only this record has."""
        fact = standing.fact
        near = {t for t in fact.record.own if self.context.get(t, Ring.LATER) == Ring.CLAUSE}
        column = [s for s in self.standings if s.fact.field.key == fact.field.key]
        # An order's payment has a state of its own, unless this field tells how payments went.
        if self.head[-1][0] in _HAVE_STATES_OF_THEIR_OWN and not any(map(self.verdict, column)):
            return False
        shared = [s.fact.record.own for s in column if s.fact.record is not fact.record]
        return bool(near.difference(STAND_INS, *shared))


def is_among(word: Terms, known: frozenset[str]) -> bool:
    """Also where a key cuts the word short, as `auth` does."""
    return not known.isdisjoint(word) or (
        word[0].isalpha() and any(word[0][:n] in known for n in range(4, len(word[0])))
    )


def all_terms(standing: Standing) -> frozenset[str]:
    return _without_value(standing, standing.fact.record.reach)


def _own_terms(standing: Standing) -> frozenset[str]:
    return _without_value(standing, standing.fact.record.labels)


def _without_value(standing: Standing, terms: frozenset[str]) -> frozenset[str]:
    """A state does not name its own record, or an old result would always outbid a new one."""
    fact = standing.fact
    named = terms - fact.label.terms if fact.label else terms
    return named.union(fact.field.label.terms, *standing.topic)
