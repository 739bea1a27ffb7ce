"""Whether the claim's words point at another fact than the one that holds its value.

A rival wins when the nearest word that names only the rival is nearer than any word that names
only the holder. There are no weights to fit, and a tie always goes to the answer.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Set
from itertools import islice
from typing import Literal, NamedTuple

from tieout.checks.binding.odds import Names, at_odds, comparable, names_of
from tieout.evidence.facts import Amount, Fact, Record
from tieout.evidence.index import Evidence
from tieout.text.context import Context, Ring
from tieout.text.terms import CLOSE_SYNONYMS, GENERIC, INITIALS, SYNONYM, VAGUE, is_period
from tieout.text.tokens import Label

_NOWHERE = 99
_WEIGHTS = (8, 6, 4, 4, 3, 2, 1, 1)  # by ring; they only order candidates
_MAX_HOLDERS = 40
_MAX_FIELDS = 400
_PROSE_LEAD = 2


class Rival(NamedTuple):
    fact: Fact
    holder: Fact
    differs_in: Literal["record", "field", "period"]
    ring: int
    clear: bool  # the words leave no real doubt


def affinity(fact: Fact, context: Context) -> int:
    weight = 0
    for terms in (fact.field.label.terms, fact.record.reach):
        for term in terms.intersection(context):
            weight += _WEIGHTS[context[term]]
    return weight


def nearest(terms: Iterable[str], context: Context) -> int:
    least = _NOWHERE
    for term in terms:  # a plain loop, since no function runs more often
        if term in context and context[term] < least:
            least = context[term]
    return least


def is_named(label: Label, context: Context) -> bool:
    """Whether enough of a label is said: "card" alone does not name "Annual card fee waiver"."""
    return 3 * label.unnamed(context) <= 2 * len(label.words)


def _is_word(term: str) -> bool:
    return term[0] not in (SYNONYM, INITIALS)


class Contest:
    """One claim's search for a better fact.

    `competes` says whether a fact is of the holder's kind and has another value. `limit` gives the
    farthest ring that may speak for a rival. `passive` terms defend a holder, and accuse none.
    `period` is the one year that the whole sentence is about, wherever it stands.
    """

    def __init__(
        self,
        evidence: Evidence,
        context: Context,
        competes: Callable[[Fact], bool],
        limit: Callable[[Fact, Set[str], Set[str]], int],
        passive: Collection[str] = (),
        period: str | None = None,
    ) -> None:
        self._evidence, self._context = evidence, context
        self._competes, self._limit, self._period = competes, limit, period
        self._active = context.keys() - passive - VAGUE
        self._accusers = {t for t in self._active if context[t] != Ring.LATER or t == period}

    def settle(self, holders: list[Fact]) -> Fact | Rival:
        """The holder that the words fit, or else the rival that beats them all."""
        if len(holders) > 1:
            holders = sorted(holders, key=lambda fact: -affinity(fact, self._context))
        first: Rival | None = None
        for holder in holders[:_MAX_HOLDERS]:
            if first and self._outshines(first.fact, holder):
                continue
            rival = self._best_rival(holder)
            if rival is None:
                return holder
            first = first or rival
        assert first
        return first

    def _outshines(self, rival: Fact, holder: Fact) -> bool:
        """Whether a further holder has nothing on its side that the rival lacks."""
        mine = holder.field.label.terms if holder.record.sentence else names_of(holder)
        theirs = names_of(rival)
        ring = nearest((theirs - mine) & self._active, self._context)
        return ring < nearest((mine - theirs) & self._active, self._context)

    def _best_rival(self, holder: Fact) -> Rival | None:
        found = [r for fact in self._beside(holder) if (r := self._beats(fact, holder))]
        if not found:
            return self._without_the_field(holder)
        best = max(found, key=lambda r: (r.clear, affinity(r.fact, self._context)))
        for _ in range(2):  # the right cell may differ in both row and column
            better = [fact for fact in self._beside(best.fact) if self._beats(fact, best.fact)]
            if better:
                best = best._replace(fact=max(better, key=lambda f: affinity(f, self._context)))
        return best._replace(clear=False) if best.fact.raw is None else best  # no figure is right

    def _without_the_field(self, holder: Fact) -> Rival | None:
        """The clause names a record beside the holder's, which has no such value at all."""
        record, context = holder.record, self._context
        if record.sentence or not record.parent or not isinstance(holder.value, Amount):
            return None
        if len(record.parent.children) < 2:
            return None
        strange = {t for t in self._active - record.reach if context[t] == Ring.CLAUSE}
        for other in record.parent.children[:_MAX_HOLDERS] if strange else ():
            if strange.isdisjoint(other.own) or other.kind != record.kind:
                continue
            said = strange & other.own
            if nearest(record.own - other.own, context) <= Ring.PARENT or any(
                fact.field.key == holder.field.key for fact in other.facts
            ):
                continue
            for fact in other.facts[:_MAX_HOLDERS]:
                if fact.label and fact.label.terms & said and not fact.label.unnamed(context):
                    return Rival(fact, holder, "record", Ring.CLAUSE, False)
        return None

    def _beside(self, holder: Fact) -> Iterator[Fact]:
        """Those of its record's other fields, and of its field elsewhere, that a word names."""
        record, context, accusers = holder.record, self._context, self._accusers
        for_fields = accusers - holder.field.label.terms
        for fact in record.facts[:_MAX_FIELDS] if for_fields else ():
            if not for_fields.isdisjoint(fact.field.label.terms):
                yield fact
        if record.sentence:
            yield from self._in_other_records(holder, for_fields)
            return
        names = names_of(holder)
        if nearest(names.intersection(context) - VAGUE, context) > Ring.LATER:
            yield from self._spelled_out(holder)
        yield from self._in_other_records(holder, accusers - names)

    def _in_other_records(self, holder: Fact, accusers: set[str]) -> Iterator[Fact]:
        record, context = holder.record, self._context
        is_loose = isinstance(holder.value, Amount) and _loose_name(record, context)
        is_plain = not (record.sentence or record.title or is_loose)
        defenders = context.keys() & record.own if is_plain else set()
        # No word outweighs a defender that is as near as the nearest of the accusers.
        closest = nearest(accusers, context) if defenders else 0
        firm = {term for term in defenders if context[term] <= closest}
        for origin in self._evidence.sources:
            sheet = origin.sheet
            if not (record.sentence or holder.field.key in sheet.columns):
                continue
            is_own = sheet.source_ref == record.source_ref
            if origin.role == "error" or (origin.role == "system" and not is_own):
                continue
            said = accusers & sheet.vocabulary
            for fact in sheet.beside(holder, context) if said or (is_own and is_loose) else ():
                other, label = fact.record, fact.field.label.terms
                if other is record or (firm and firm.difference(other.own, label)):
                    continue
                names = other.reach if other.children else other.labels
                if is_loose and other.parent is record.parent:
                    yield fact
                elif not (said.isdisjoint(names) and said.isdisjoint(label)):
                    left = defenders.difference(other.own, label)
                    against = said & names | said & label
                    if not left or nearest(against, context) < nearest(left, context):
                        yield fact

    def _spelled_out(self, holder: Fact) -> Iterator[Fact]:
        """A field that stands once on the holder's sheet, and that the clause names in full."""
        clause = {term for term in self._active if self._context[term] == Ring.CLAUSE}
        columns = self._evidence.origin(holder).sheet.columns.values()
        for fact, *others in islice((c[:2] for c in columns), _MAX_FIELDS):
            label = fact.field.label
            is_named_alone = not others and not clause.isdisjoint(label.terms)
            if is_named_alone and fact.record is not holder.record and not label.unnamed(clause):
                yield fact

    def _beats(self, rival: Fact, holder: Fact) -> Rival | None:
        if rival.raw is None and isinstance(holder.value, Amount):
            is_meant = not holder.embedded and not rival.field.label.unnamed(self._context)
            found = self._outweighs(rival, holder) if is_meant else None
            return found and found._replace(clear=False)
        if self._competes(rival) and comparable(rival, holder):
            return self._outweighs(rival, holder)
        return None

    def _outweighs(self, rival: Fact, holder: Fact) -> Rival | None:
        context = self._context
        in_prose = bool(holder.record.sentence or rival.record.sentence)
        same_record = rival.record is holder.record
        mine, theirs, defending, against = at_odds(rival, holder, same_record, in_prose)
        accusing = {t for t in against & self._active if not (t[0] == INITIALS and t[1:] in mine)}
        is_row = not same_record and not in_prose
        if accusing and is_row:  # the holder's other fields explain a word
            for fact in holder.record.facts[:40]:
                if not accusing.isdisjoint(fact.field.label.terms):
                    accusing -= fact.field.label.terms - rival.field.label.terms
        if is_row and not any(map(is_period, mine)):  # what has no date is of no other date
            accusing = {term for term in accusing if not is_period(term)}
        defended = nearest(defending, context)
        if not is_row and nearest(accusing, context) >= defended:
            return None  # before the dearer question of which words may accuse
        accusing = self._admissible(rival, holder, accusing)
        if not accusing:
            plainer = is_row and defended > Ring.PARENT and self._is_plainer(rival, holder)
            return Rival(rival, holder, "record", Ring.CLAUSE, False) if plainer else None
        ring = nearest(accusing, context)
        if ring >= defended or ring > self._limit(rival, accusing, defending):
            return None
        is_by_period = nearest(filter(is_period, accusing), context) <= max(ring, Ring.PARENT)
        if is_by_period and any(map(is_period, mine - theirs)):
            is_clear = ring <= Ring.PARENT or ring == Ring.QUESTION
            return Rival(rival, holder, "period", ring, is_clear)
        words = sum(_is_word(term) and context[term] <= Ring.PARENT for term in accusing)
        if in_prose:
            return self._in_prose(Rival(rival, holder, "record", ring, False), words, mine, theirs)
        if same_record:
            found = Rival(rival, holder, "field", ring, False)
            return self._in_same_record(found, words, accusing, defending)
        is_own = not accusing.isdisjoint(rival.record.own | rival.field.label.terms)
        is_holder_named = nearest(defending & holder.record.own, context) <= Ring.NEIGHBOUR
        if is_holder_named and not is_own and all(map(str.isalpha, accusing)):
            return None  # a word about the record above does not outweigh the holder's own name
        if ring >= Ring.NEIGHBOUR and not any(term[0].isalpha() for term in defending):
            return None  # no word could have named the holder
        if rival.field.key != holder.field.key:
            return Rival(rival, holder, "field", ring, False) if words else None
        is_carried = (
            ring in (Ring.NEIGHBOUR, Ring.HEADING)
            and defended == _NOWHERE
            and any(map(_is_word, accusing))
            and nearest(holder.field.label.terms - GENERIC, context) <= Ring.SEGMENT
        )
        return Rival(rival, holder, "record", ring, words > 0 or is_carried)

    def _in_same_record(
        self, rival: Rival, words: int, accusing: Set[str], defending: Set[str]
    ) -> Rival | None:
        """Between two fields of one record, only their labels can decide."""
        context = self._context
        mine, theirs = rival.holder.field.label, rival.fact.field.label
        said = {term for term, at in context.items() if at <= Ring.PARENT or _is_word(term)}
        if not mine.unnamed(said):  # all is said of the holder's field
            clause = {term for term, at in context.items() if at == Ring.CLAUSE}
            is_narrower = (
                len(theirs.words) > len(mine.words) > 0
                and theirs.words[-1][0] == mine.words[-1][0]
                and not theirs.unnamed(clause)
            )
            return rival if is_narrower and words else None
        defended = nearest(defending, context)
        is_synonym = defended == _NOWHERE and not CLOSE_SYNONYMS.isdisjoint(accusing)
        if not (words or is_synonym):
            is_loose = rival.ring == Ring.CLAUSE and defended > Ring.SEGMENT
            is_loose = is_loose and self._limit(rival.fact, accusing, defending) == Ring.QUESTION
            return rival if is_loose else None
        near = {term for term, at in context.items() if at <= Ring.PARENT}
        return rival._replace(clear=not theirs.unnamed(near) and rival.ring <= Ring.SEGMENT)

    def _in_prose(self, rival: Rival, words: int, mine: Names, theirs: Names) -> Rival | None:
        """Loose words prove little, except between two values that are worded alike."""
        context = self._context
        if rival.fact.record is rival.holder.record and not any(map(str.isalpha, mine - theirs)):
            return None  # the end of a range has no words of its own
        is_parallel = 2 * len(mine & theirs) >= min(len(mine), len(theirs)) > 1
        if rival.fact.record is not rival.holder.record and not is_parallel:
            said = sum(term.isalpha() and context.get(term, 9) <= Ring.SEGMENT for term in mine)
            return rival if words >= max(_PROSE_LEAD, said) else None
        own, other = (set(filter(str.isalpha, t)) for t in (theirs - mine, mine - theirs))
        is_clear = (
            is_parallel
            and all(context.get(term) == Ring.CLAUSE for term in own)
            and context.keys().isdisjoint(other)
            and bool(own and other)
        )
        return rival._replace(clear=is_clear) if words else None

    def _admissible(self, rival: Fact, holder: Fact, terms: Collection[str]) -> set[str]:
        """The terms that may accuse: from a name that the claim really says, and near enough.

        Words outside the value's own part of the sentence carry its subject over only where that
        part has none. Periods carry over always.
        """
        if not terms:
            return set()
        context = self._context
        terms = [term for term in terms if context[term] != Ring.LATER or term == self._period]
        if rival.record is holder.record:
            has_own_words = any(
                ring == Ring.CLAUSE
                and term in self._active
                and term.isalpha()
                and term not in ("up", "down")
                and term not in holder.record.labels
                and term not in holder.field.label.terms & rival.field.label.terms
                for term, ring in context.items()
            )
            farthest = Ring.CLAUSE if has_own_words else Ring.EARLIER
            admitted = {
                t
                for t in terms
                if context[t] <= farthest
                and (holder.record.sentence or is_named(rival.field.label, context))
            }
            return admitted | set(filter(is_period, terms))
        said = holder.record.labels.intersection(context) - VAGUE - holder.field.label.terms
        named_at = nearest(filter(_is_word, said), context)
        near = {
            t
            for t in terms
            if is_period(t)
            or context[t] in (Ring.CLAUSE, Ring.SEGMENT, Ring.PARENT)
            or named_at > (Ring.SEGMENT if context[t] <= Ring.LATER else Ring.PARENT)
        }
        if rival.record.sentence or not near:
            return near
        owners = [*rival.record.lineage(), *rival.record.parts()]
        named = {term for term in near if not term.isalpha() and _is_word(term)}
        for label in (rival.field.label, *(name for owner in owners for name in owner.names)):
            if not near.isdisjoint(label.terms) and is_named(label, context):
                named |= near & label.terms
        return named

    def _is_plainer(self, rival: Fact, holder: Fact) -> bool:
        """ "Revenue" means the row Revenue sooner than the row Deferred revenue."""
        if rival.record.parent is not holder.record.parent or not isinstance(holder.value, Amount):
            return False
        if not (loose := _loose_name(holder.record, self._context)):
            return False
        said = {word[0] for word in loose.words if word[0] in self._context}
        return any({word[0] for word in name.words} == said for name in rival.record.names)


def _loose_name(record: Record, context: Context) -> Label | None:
    """A name of the record that the claim's clause says only in part."""
    for name in record.names:
        if (
            len(name.words) > 1
            and not name.mentions
            and 0 < name.unnamed(context) < len(name.words)
            and nearest(name.terms, context) == Ring.CLAUSE
        ):
            return name
    return None
