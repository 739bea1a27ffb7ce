"""The one fact that a figure's words point at, whatever value the figure states."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from tieout.checks.binding.focus import Group, cells
from tieout.checks.binding.numbers import fit, margins
from tieout.checks.binding.rivals import nearest
from tieout.checks.derivation.request import Request
from tieout.checks.values.stated import Figure
from tieout.evidence.facts import Fact
from tieout.text.context import Ring
from tieout.text.terms import GENERIC, SYNONYM
from tieout.values.units import DIMENSION_OF

OPERATIONS = frozenset(["sum", "mean", "median", "change", "difference"])
_MAX_RECORDS = 50
_A_SLIP = 3  # a count that is more times off than this is rather a difference


class Subject(NamedTuple):
    fact: Fact
    clear: bool  # the words leave no doubt that the figure should be this fact


def subject_of(
    figure: Figure, request: Request, groups: Iterable[Group], quoted: Collection[Fact]
) -> Subject | None:
    """`quoted` are the facts that other figures of the answer state."""
    context, doubt = request.context, figure.tying.provenance.doubt
    for group in groups:
        facts = [
            fact
            for fact in cells(group.tight_records[:_MAX_RECORDS], group.tight_fields)
            if figure.differs(fact) and fact not in quoted and doubt(fact) is None
        ]
        if len({fact.amount.full for fact in facts}) != 1 or not figure.is_near(facts[-1].amount):
            continue
        fact = facts[-1]
        names: Collection[str] = fact.field.label.terms - GENERIC
        if nearest(names, context) > Ring.PARENT:  # a bare "value" is named by its row
            names = () if fact.field.label.unnamed(context) else fact.record.own
        if nearest(names, context) > Ring.PARENT:
            continue
        words = [t for t in names if context.get(t, 9) <= Ring.SEGMENT and t[0] != SYNONYM]
        if group.is_prose:
            words = [word for word in words if word.isalpha()]
            if len(words) < 2 < len(group.records):
                continue
        is_named = len(words) > group.is_prose and not fact.field.label.unnamed(context)
        return Subject(fact, is_named and _is_copy(figure, request, fact))
    return None


def is_tabled(figure: Figure, request: Request, groups: Iterable[Group]) -> bool:
    """Whether it is a cell whose row and header name one record and a field that it has."""
    return figure.claim.sentence.kind == "row" and any(
        len(group.tight_records) == 1
        and not group.is_prose
        and any(
            figure.differs(fact)
            and nearest(fact.field.label.terms - GENERIC, request.context) <= Ring.SEGMENT
            and not fact.field.label.unnamed(request.context)
            for fact in cells(group.tight_records, group.tight_fields)
        )
        for group in groups
    )


def _is_copy(figure: Figure, request: Request, fact: Fact) -> bool:
    """Whether the figure can only be meant as the fact itself: no working, bound or rounding."""
    quantity, amount = figure.quantity, fact.amount
    is_plain = figure.dimension == "time" or not (figure.dimension or quantity.scale > 1)
    if fact.record.sentence and is_plain:
        return False  # prose holds too many of these
    dimensions = (DIMENSION_OF[amount.unit], fact.field.nature, None if amount.unit else "money")
    digits = quantity.value.normalize().as_tuple().digits
    loosely = margins(replace(quantity, hedge="about"), figure.tying.case.policy.tolerance)
    return (
        figure.dimension in dimensions
        and (
            figure.is_near(amount, _A_SLIP)
            or digits == amount.number.normalize().as_tuple().digits
            or figure.dimension == "money"
            or quantity.scale > 1
        )
        and quantity.hedge not in ("over", "under")
        and not request.operations_beyond(fact.field.label.terms | fact.record.own) & OPERATIONS
        and fit(quantity, figure.readings(amount, fact)[0], *loosely) is None
    )
