"""Figures that a source states: as they are, rounded, or in another unit."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from tieout.checks.binding.numbers import Fit, fit, margins, readings, restate, significant_digits
from tieout.checks.binding.rivals import Rival, nearest
from tieout.checks.values.tying import Tying
from tieout.claims.values import Claim
from tieout.evidence.cache import cached_property
from tieout.evidence.facts import Amount, Fact
from tieout.evidence.index import Origin
from tieout.text.context import Ring, unit_terms
from tieout.text.terms import terms_of
from tieout.values import detect_locale
from tieout.values.types import ONE
from tieout.values.units import DIMENSION_OF, in_base_unit

_SCALE_WORDS = terms_of("thousand, million, billion, k, m, bn")
_DISTINCTIVE_DIGITS = 3
_PLAIN_ROUNDING = Decimal("0.2")
_SIZE_APART = 100
_NUMBERED_NAME = re.compile(r"[A-Z][a-z]+ (\d{1,4})(?:\(\w+\))*")
_FEW = 2
_THOUSANDS = 9999  # prose may give so long a number in the scale of its tables
_MILLION = 10**6
_CONVERSION_SLACK = 0.11  # a month is 30 days or a twelfth of a year; a gigabyte has two sizes


class Held(NamedTuple):
    fact: Fact
    reading: Decimal  # in the claim's unit
    fit: Fit


class Figure:
    """One figure of the answer, and how it compares with numbers of the evidence."""

    def __init__(self, claim: Claim, tying: Tying) -> None:
        self.claim, self.tying, self.quantity = claim, tying, claim.quantity
        self.dimension = DIMENSION_OF[self.quantity.unit]
        self.below, self.above = margins(self.quantity, tying.case.policy.tolerance)
        size = abs(self.quantity.value)
        self.low, self.high = (
            float(size - self.below) * (1 - 1e-12),
            float(size + self.above) * (1 + 1e-12),
        )

    @cached_property
    def scales(self) -> set[Decimal]:
        """The scales that the evidence mentions; a table without its own note may be in any."""
        return {scale for origin in self.tying.evidence.sources for scale in origin.sheet.scales}

    def readings(self, amount: Amount, fact: Fact | None = None) -> list[Decimal]:
        in_table = fact is None or not fact.record.sentence or abs(amount.number) > _THOUSANDS
        found = readings(
            self.quantity, amount, self.scales if in_table and self.quantity.scale != 1 else ()
        )
        if (
            found
            and amount.scale_noted
            and self.quantity.scale == 1
            and not _SCALE_WORDS.isdisjoint(self.claim.context)
        ):
            found.append(amount.number)
        may_be_cents = amount.currency and not amount.unit and self.dimension == "money"
        if found and may_be_cents and amount.scale == 1 and amount.number.same_quantum(ONE):
            is_exact = abs(amount.number) == abs(self.quantity.value) * 100
            if self.quantity.step < 1 or (is_exact and self.quantity.scale == 1):
                found.append(amount.number / 100)  # payment systems count in cents, unsaid
        if amount.unit == "m" and self.quantity.scale == _MILLION:
            found.append(amount.number * _MILLION)
        if amount.unit == "bp" and not self.quantity.unit:
            found.append(amount.number / 100)  # in points
        if (
            fact
            and len(found) == 2
            and self.dimension == "ratio"
            and fact.field.nature == "ratio"
            and not amount.unit
            and abs(amount.number) < Decimal("0.2")
        ):
            found.pop()  # a rate of 0.04 is 4%, never 0.04%
        return found

    def fit(self, amount: Amount, fact: Fact | None = None) -> tuple[Decimal, Fit] | None:
        for reading in self.readings(amount, fact):
            if (how := fit(self.quantity, reading, self.below, self.above)) is not None:
                return reading, how
        return None

    def differs(self, fact: Fact) -> bool:
        """Whether the fact could be what this figure is about, and has another value."""
        amount = fact.value
        if not isinstance(amount, Amount) or not self.is_of_kind(fact):
            return False
        found = self.readings(amount, fact)
        for reading in found:
            if fit(self.quantity, reading, self.below, self.above) is not None:
                return False
        return bool(found)

    def is_of_kind(self, fact: Fact) -> bool:
        amount, nature = fact.amount, fact.field.nature
        if amount.unit == "m" and (self.dimension == "time" or self.quantity.scale == _MILLION):
            return True
        if amount.unit == "bp" and not self.dimension:
            return "point" in self.claim.context
        if amount.unit:
            return DIMENSION_OF[amount.unit] == self.dimension or (
                not self.dimension and not fact.record.sentence
            )
        if self.quantity.form == "words" and not self.dimension and nature == "money":
            return False
        if fact.record.sentence:
            has_cents = amount.number.as_tuple().exponent == -2
            return not self.dimension or (self.dimension == "money" and has_cents)
        if self.dimension == "ratio":
            return nature not in ("money", "count", "technical") or abs(amount.number) < 1
        return not (self.dimension and nature in ("count", "technical")) and not (
            self.dimension not in (None, "money") and nature == "money"
        )

    def near(self, origins: Iterable[Origin]) -> list[Fact]:
        """The facts whose digits could be this figure's, under some unit or scale."""
        quantity = self.quantity
        factors = {1.0, 1 / float(quantity.scale)}
        if self.dimension == "ratio":
            factors |= {0.01, 0.0001} if quantity.unit == "bp" else {0.01}
        elif quantity.scale == 1:
            in_hundredths = self.dimension == "money" or "point" in self.claim.context
            factors.add(100.0 if in_hundredths else 1.0)
        else:
            factors.update(1 / float(scale) for scale in self.scales)
        ranges = [(self.low * factor, self.high * factor) for factor in factors]
        if self.dimension not in (None, "money", "ratio"):
            ends = [
                abs(float(in_base_unit(Decimal(end), quantity.unit)))
                for end in (self.low, self.high)
            ]
            ranges.append(
                (min(ends) * (1 - _CONVERSION_SLACK), max(ends) * (1 + _CONVERSION_SLACK))
            )
        found: dict[Fact, None] = {}
        context = self.tying.context(self.claim)
        for origin in origins:
            if origin.sheet.amounts:
                for low, high in ranges:
                    for fact in origin.sheet.amounts_between(low, high, context):
                        found[fact] = None
        return list(found)

    def holders(self, facts: Iterable[Fact]) -> dict[Fact, Held]:
        found = {fact: Held(fact, *how) for fact in facts if (how := self.fit(fact.amount, fact))}
        return {fact: held for fact, held in found.items() if not self.is_too_coarse(held.reading)}

    def is_too_coarse(self, reading: Decimal) -> bool:
        """Eighteen months round to two years, but nobody who says "two years" means that."""
        size = abs(self.quantity.value)
        return (
            not self.quantity.hedge
            and abs(abs(reading) - size) > size * _PLAIN_ROUNDING
            and self.below == self.quantity.step / 2
        )

    def is_near(self, amount: Amount, apart: float = _SIZE_APART) -> bool:
        """Whether the figure is of a size to be a wrong copy of the amount."""
        size = abs(float(self.quantity.value))
        return any(
            size / apart <= abs(r) <= size * apart for r in map(float, self.readings(amount))
        )

    def is_credible(self, held: Held) -> bool:
        """Under a fitting label or unit, or too distinctive to be chance."""
        fact, context = held.fact, self.tying.context(self.claim)
        if nearest(fact.field.label.terms, context) <= Ring.QUESTION:
            return self.is_of_kind(fact) or bool(fact.field.key) or held.fit is Fit.EXACT
        digits = significant_digits(self.quantity)
        if self.dimension == "money" and fact.field.nature == "ratio" and not fact.amount.unit:
            return "rate" in fact.field.label.terms and digits > 1  # only a rate may be a price
        if not self.is_of_kind(fact):
            # Text often leaves a number's unit to its header: "YTM 5.18".
            is_bare = fact.record.sentence and not fact.amount.unit and self.quantity.step < 1
            is_unit_named = (self.quantity.unit or "").lower() in fact.record.reach
            is_enough = digits > _DISTINCTIVE_DIGITS or (digits > 1 and (is_bare or is_unit_named))
            return bool(is_enough) and held.fit is Fit.EXACT
        if digits >= _DISTINCTIVE_DIGITS:
            return True
        if fact.field.nature == "technical" and not fact.amount.unit:
            return False
        same_unit = self.dimension and self.dimension in (
            DIMENSION_OF[fact.amount.unit],
            fact.field.nature,
        )
        is_in_name = _ends_a_name(fact)  # so it counts nothing, whatever else its record speaks of
        names = fact.record.own if is_in_name else fact.record.reach
        labelled = nearest(names, context) <= Ring.QUESTION
        if (
            self.dimension not in (None, "money")
            and digits < 2
            and not (same_unit and self.dimension == "ratio")
            and fact.field.label.unnamed(context)
        ):
            labelled = False  # a 6 in the right record is not yet 6 GB
        if held.fit is Fit.EXACT:
            written = len(str(int(abs(self.quantity.value))))
            is_telling = written > 2 and digits > 1 if self.dimension else written > 1
            is_telling |= held.reading < 0 and self.quantity.value < 0
            is_telling |= self.dimension == "ratio" and 0 < abs(fact.amount.number) < 1
            is_in_text = fact.record.sentence or is_in_name
            return bool(same_unit or labelled or (is_telling and not is_in_text))
        if digits > 1:
            return bool(same_unit or labelled)
        return bool(same_unit) and (labelled or self._has_few_chances())

    def _has_few_chances(self) -> bool:
        """Whether so few numbers are of the figure's kind that a rough match is no accident."""
        amounts = (f for origin in self.tying.evidence.sources for f in origin.sheet.amounts[:50])
        return bool(self.quantity.hedge) and sum(map(self.is_of_kind, amounts)) <= _FEW

    def is_telling(self, held: Held) -> bool:
        """Whether the figure was likely copied from this fact: 6 need not come from 6.2."""
        return held.fit is Fit.EXACT or significant_digits(self.quantity) > 1

    def may_be_chance(self, holder: Fact) -> bool:
        """A round figure that names no field may equal a cell and have nothing to do with it."""
        label, context = holder.field.label, self.tying.context(self.claim)
        is_short = significant_digits(self.quantity) < _DISTINCTIVE_DIGITS
        if holder.embedded and not holder.amount.unit and not holder.record.sentence:
            return True
        if is_short and holder.embedded and not holder.amount.unit:
            return True
        return (
            is_short
            and self.dimension != "money"
            and label.unnamed(context) > 0
            and nearest(label.terms - set(unit_terms(self.claim.token)), context) > Ring.QUESTION
        )

    def settle(self, holders: dict[Fact, Held]) -> Held | Rival:
        exact = [fact for fact, held in holders.items() if held.fit is Fit.EXACT]
        ordered = [*exact, *(fact for fact, held in holders.items() if held.fit is not Fit.EXACT)]
        winner = self.tying.settle(self.claim, ordered, self.differs)
        return holders[winner] if isinstance(winner, Fact) else winner

    def restated(self, amount: Amount, fact: Fact | None = None) -> str:
        """The evidence's number, written as the figure was."""
        found = self.readings(amount, fact) or [amount.full]
        size = abs(self.quantity.value) or Decimal(1)
        closest = min(found, key=lambda reading: abs((abs(reading) / size or Decimal("1e-9")).ln()))
        comma = detect_locale(self.tying.case.answer).decimal_comma
        return restate(self.claim.text, self.quantity, closest, comma)

    def correction(self, fact: Fact) -> str:
        return self.restated(fact.amount, fact)


def _ends_a_name(fact: Fact) -> bool:
    """As the 13 of the cell "Article 13(1)" does."""
    if not fact.embedded or fact.record.sentence or fact.amount.unit:
        return False
    found = _NUMBERED_NAME.fullmatch(fact.text)
    return found is not None and int(found[1]) == fact.amount.number
