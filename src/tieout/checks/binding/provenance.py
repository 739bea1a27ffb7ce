"""Whether a result is the tool's own knowledge, or only hands back what the model put in."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from tieout import lexicon
from tieout.evidence.calls import Call
from tieout.evidence.facts import Fact
from tieout.evidence.index import Evidence, Origin
from tieout.text.terms import terms_of
from tieout.text.tokens import key_label
from tieout.values.quantities import step_of
from tieout.values.types import is_whole

_COMPUTING = terms_of(lexicon.load("fields")["operations"]["words"])
_EXPRESSION = re.compile(r"[\d\s.,()+*/^%$x×-]+")
_OPERATOR = re.compile(r"\d[\s)]*(?:[+*^×]|\s[-/x]\s)|\.\d+[-/]|\)[-/]")
_NUMBER = re.compile(r"(?<![\w.])(?<![A-Z]-)\d{1,30}(?:\.\d{1,30})?(?![\w])")
_GROUPING = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
# What arithmetic needs without a source: small counts, and the sizes of units and of the calendar.
CONSTANTS = frozenset(
    map(Decimal, (*range(13), 24, 26, 30, 52, 60, 100, 360, 365, 1000, 10**6, 10**9))
)


def computes(call: Call) -> bool:
    """Whether the tool works on what it is handed, and knows nothing of its own."""
    texts = (value for value in call.arguments.values() if isinstance(value, str))
    if any(_EXPRESSION.fullmatch(text) and _OPERATOR.search(text) for text in texts):
        return True
    return not call.writes and not _COMPUTING.isdisjoint(key_label(call.name).terms)


class Provenance:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._loose: dict[int, list[Decimal]] = {}
        self._given: dict[int, set[Decimal] | None] = {}

    def doubt(self, fact: Fact) -> Decimal | None:
        """The argument without a source that a number rests on, if there is one."""
        origin = self._evidence.origin(fact)
        call = origin.call
        if not call or not call.arguments:
            return None
        given = self._looked_up_by(origin, call)
        if given is None:
            return next(iter(self._loose_operands(origin, call)), None)
        number = abs(fact.amount.number)
        return number if number in given and number in self._loose_operands(origin, call) else None

    def _looked_up_by(self, origin: Origin, call: Call) -> set[Decimal] | None:
        """The numbers that a read was given, and may hand back. None if the call computes."""
        if origin.position not in self._given:
            numbers = () if call.writes else _numbers(call.arguments, whole=True)
            self._given[origin.position] = None if computes(call) else set(numbers)
        return self._given[origin.position]

    def _loose_operands(self, origin: Origin, call: Call) -> list[Decimal]:
        if origin.position not in self._loose:
            numbers = set(_numbers(call.arguments, whole=False)) - CONSTANTS
            self._loose[origin.position] = [
                n for n in sorted(numbers) if not self._known(n, origin.position)
            ]
        return self._loose[origin.position]

    def _origins(self) -> Iterator[Origin]:
        yield from self._evidence.sources
        yield from self._evidence.said_in_numbers  # read only if the sources do not suffice

    def _known(self, number: Decimal, before: int) -> bool:
        # A rate is handed over as 0.15, 1.15 or 0.85 where the source says 15%.
        forms = {number, number * 100, abs(number - 1) * 100, abs(number - 1), number / 100}
        half = Decimal(0) if is_whole(number) else step_of(number) / 2
        sizes = [(float(form), float(half) if form == number else 1e-9) for form in forms]
        written, may_be_year = str(number), 1900 <= number <= 2100
        for origin in self._origins():
            if origin.position >= before:
                continue
            sheet = origin.sheet
            if written in sheet.codes or (may_be_year and written in sheet.vocabulary):
                return True
            for size, slack in sizes if sheet.amounts else ():
                found = sheet.amounts_between(size - slack, size + slack)
                if found and any(self.doubt(fact) is None for fact in found[:20]):
                    return True
        return False


def _numbers(value: Any, *, whole: bool) -> Iterator[Decimal]:
    """The numbers among arguments; unless `whole`, also those inside text."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _numbers(item, whole=whole)
    elif not isinstance(value, bool):
        text = _GROUPING.sub("", str(value)[:2000]).lstrip("-$")
        if not whole or _NUMBER.fullmatch(text):
            yield from map(Decimal, _NUMBER.findall(re.sub(r"\d{4}-\d\d-\d\d\S*", "", text)))
