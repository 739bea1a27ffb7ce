"""A figure that no source plainly states: is it a working, the user's, or a mistake, and which?"""

import re
from collections.abc import Sequence

from tieout.checks.binding.history import MAX_FACTS
from tieout.checks.binding.rivals import Rival
from tieout.checks.derivation.expressions import render
from tieout.checks.derivation.operands import Known
from tieout.checks.derivation.search import MAX_COST
from tieout.checks.values.derived import Derivation
from tieout.checks.values.echo import from_user
from tieout.checks.values.misreadings import mismeasured
from tieout.checks.values.recall import Recall
from tieout.checks.values.stated import Figure
from tieout.checks.values.subject import OPERATIONS, Subject, is_tabled, subject_of
from tieout.checks.values.tying import SEARCH, Ruling
from tieout.claims.direction import direction_of
from tieout.evidence.cache import cached_property
from tieout.evidence.facts import Fact
from tieout.run import Outcome
from tieout.text.context import Ring
from tieout.values.units import DIMENSION_OF

_OWN_PARTS = 3  # "two options" may count the answer's own parts; "fifteen visits" does not
# How many times the true figure may differ from a user's: at all, and where no word names it.
_ECHO_APART, _MISREMEMBERED = 10, 1.3
_SHORT_CODE = 4  # digits
_MISPLACED = ("wrong_record", "wrong_field", "wrong_period")
# The most that a working may cost where the words point at a fact with another value: by whether
# they clearly do, and whether they also name an operation.
_CEILINGS = {(True, False): 1.25, (True, True): 2.5, (False, False): 4.0, (False, True): MAX_COST}


class Inquiry:
    """`accusation` is what a source with the figure's digits has against it."""

    def __init__(
        self, figure: Figure, accusation: Ruling | None, known: Sequence[Known], recall: Recall
    ) -> None:
        self.figure, self.claim, self._accusation = figure, figure.claim, accusation
        self._known, self._recall = known, recall
        self._ruling: Ruling | None = None
        self._tried_with = -1
        self._is_arguable = False  # a working gives it, but one too dear to be believed

    @cached_property
    def derivation(self) -> Derivation:
        return Derivation(self.figure, self._known, self._recall)

    @cached_property
    def echo(self) -> Ruling | None:
        """What to make of it if the user gave it."""
        figure, tying = self.figure, self.figure.tying
        said = next(iter(figure.holders(figure.near(tying.evidence.said_in_numbers))), None)
        if not said:
            return None
        others = (
            fact
            for origin in tying.evidence.sources
            for fact in origin.sheet.amounts[:MAX_FACTS]
            if figure.differs(fact) and figure.is_near(fact.amount, _ECHO_APART)
            if figure.dimension or not (fact.embedded or _is_money(fact))
        )

        def is_close(fact: Fact) -> bool:
            return figure.is_near(fact.amount, _MISREMEMBERED)

        return from_user(self.claim, said, tying, others, figure.correction, is_close)

    def derive(self) -> Ruling | None:
        """Search, if more is known than at the last try. Gives a ruling that newly supports it."""
        is_settled = self._ruling and self._ruling.rule in ("derived", "wrong_sign")
        if is_settled or self._is_accused_of("superseded") or self._tried_with == len(self._known):
            return None
        self._tried_with = len(self._known)
        self._ruling = self.derivation.written() or self._searched() or self._repeated()
        return self._ruling if self._ruling and self._ruling.supports else None

    def ruling(self) -> Ruling:
        if self._ruling:
            return self._ruling
        if self.echo and not self._is_accused_of("superseded", "wrong_sign"):
            return self.echo
        if self._accusation:
            return self._weighed(self._accusation)
        ruling = self._in_a_name() or self._sent() or mismeasured(self.figure)
        if ruling or self._tried_with < 0:
            reason = f"No source states {self.claim.text}, and too many figures came before it "
            return ruling or Ruling("unverifiable", reason + "to look for a working.")
        return self.derivation.expected() or self._without_source()

    def _is_accused_of(self, *rules: str) -> bool:
        return bool(self._accusation and self._accusation.rule in rules)

    def _subject(self) -> Subject | None:
        quoted = {k.leaf.facts[0] for k in self._known if k.leaf.facts and not k.derived}
        return subject_of(self.figure, self.derivation.request, self.derivation.groups[:2], quoted)

    def _searched(self) -> Ruling | None:
        """A working, if it is likelier than the mistake that the figure otherwise looks like."""
        derivation, accusation = self.derivation, self._accusation
        if not self._needs_working() or not (ruling := derivation.search()):
            return None
        if self._is_accused_of("wrong_sign") and not derivation.is_oriented:
            return None  # only a working whose order is known can say which sign is right
        if accusation and self._is_accused_of("wrong_field", "doubtful"):
            meant, held = accusation.facts[0], accusation.facts[-1]
            if meant is not held and meant.record is held.record and meant in ruling.facts:
                return None  # the cells of a record add up, so each follows from the one meant
        if accusation and self._is_accused_of("wrong_field"):
            named = derivation.request.operations_beyond(accusation.facts[0].field.label.terms)
            if not named & derivation.request.near:
                return None  # the words name a cell, and no working
        if derivation.cost <= min(_CEILINGS.values()):
            return ruling
        if derivation.is_rough_guess:
            return None
        if derivation.cost <= self._ceiling() or (derivation.is_exact_total and not accusation):
            return ruling
        self._is_arguable |= ruling.supports and derivation.cost <= _CEILINGS[False, False]
        return None

    def _repeated(self) -> Ruling | None:
        """A total that an earlier answer worked out, unless the words now point at a cell."""
        if not self._needs_working() or not (known := self._recall.working_of(self.claim)):
            return None
        if not known.working or self._ceiling() <= _CEILINGS[True, False]:
            return None
        formula = render(known.working)
        reason = f"{formula} gives {self.claim.text}, as in an earlier answer."
        return Ruling("derived", reason, known.leaf.facts, formula=formula)

    def _needs_working(self) -> bool:
        """The user's own figure does not, nor "two options" where no cell is named."""
        if self.echo and self.echo.supports:
            return False
        is_meant = self.claim.asserted or self.figure.quantity.value > _OWN_PARTS
        return is_meant or bool(direction_of(self.claim).sign)

    def _ceiling(self) -> float:
        if (self.echo and not self.echo.supports) or mismeasured(self.figure):
            return _CEILINGS[True, False]
        subject = self._subject()
        is_accused = bool(self._accusation) and not self._is_accused_of("unverifiable")
        request, groups = self.derivation.request, self.derivation.groups[:1]
        is_clear = subject.clear if subject else is_tabled(self.figure, request, groups)
        if not (subject or is_clear or is_accused):
            return MAX_COST
        return _CEILINGS[is_clear or is_accused, bool(request.near & OPERATIONS)]

    def _weighed(self, accusation: Ruling) -> Ruling:
        """A total whose parts were not found may equal some cell by chance."""
        if accusation.rule in _MISPLACED:
            meant, request = accusation.facts[0], self.derivation.request
            named = request.operations_beyond(meant.field.label.terms | meant.record.own)
            if request.near & named & {"sum", "mean"}:
                return accusation._replace(rule="doubtful", correction=None)
        return accusation

    def _in_a_name(self) -> Ruling | None:
        """Plain digits that a source has inside a code, or after the same word: "Vista 27in"."""
        claim, tying = self.claim, self.figure.tying
        if not claim.text.isdigit():
            return None
        sheets = (origin.sheet for origin in tying.evidence.sources)
        coded = (f for sheet in sheets for f in sheet.tails.get(claim.text, ()))
        fact = next(coded, None) if len(claim.text) > _SHORT_CODE else None
        before = claim.sentence.tokens[claim.index - 1] if claim.index else None
        if not fact and before and before.terms:
            fact = tying.text_with(rf"(?i:{re.escape(before.word)}) {claim.text}[a-z]{{0,2}}")
        if not fact:
            return None
        return Ruling("stated", f"{claim.text} is in the {fact.describe()}.", [fact])

    def _sent(self) -> Ruling | None:
        figure, evidence = self.figure, self.figure.tying.evidence
        for fact in figure.holders(figure.near(evidence.sent)):
            call = evidence.origin(fact).call
            assert call
            is_window = figure.dimension == "time" == DIMENSION_OF[fact.amount.unit]
            went_through = (call.writes or is_window) and call.outcome is Outcome.OK
            if went_through or SEARCH.search(self.claim.before):
                reason = f"{fact.text} was sent to {call.name} as {fact.field.name}."
                return Ruling("sent", reason, [fact])
        return None

    def _without_source(self) -> Ruling:
        figure, claim, quantity = self.figure, self.claim, self.figure.quantity
        if not (subject := self._subject()):
            return Ruling("unverifiable", f"No source gives {claim.text}.")
        fact = subject.fact
        is_meant = not claim.premise and (quantity.form == "ordinal" or quantity.value > _OWN_PARTS)
        if subject.clear and (copied := _copied_from(figure, fact)):
            return figure.tying.outvoted(claim, copied, figure.correction(fact))
        if subject.clear and not self._is_arguable:
            reason = f"The {fact.describe()} is {fact.text}."
            right = figure.correction(fact)
            return Ruling("wrong_value", reason, [fact], right, even_if_casual=is_meant)
        reason = f"No source gives {claim.text}; the {fact.describe()} is {fact.text}."
        is_count = quantity.form == "words" and not figure.dimension
        return Ruling("unverifiable", reason, [fact], even_if_casual=is_meant and is_count)


def _copied_from(figure: Figure, subject: Fact) -> Rival | None:
    """The cell in the subject's row or column that the wrong figure is, to say so."""
    for fact in figure.holders(figure.near(figure.tying.evidence.sources)):
        if fact.record is subject.record and not fact.record.sentence:
            return Rival(subject, fact, "field", Ring.CLAUSE, True)
        if fact.field is subject.field:
            return Rival(subject, fact, "record", Ring.CLAUSE, True)
    return None


def _is_money(fact: Fact) -> bool:
    is_price = fact.amount.currency and "per" in fact.field.name
    return DIMENSION_OF[fact.amount.unit] == "money" or bool(is_price)
