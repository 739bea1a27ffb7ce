"""Measures that no column holds: the answer works them out, or its words define them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from tieout.checks.conclusions.tables import Column, Table
from tieout.checks.derivation.expressions import evaluate, leaf, step
from tieout.checks.derivation.periods import when_of
from tieout.claims.cues import TERMS, WORDS
from tieout.evidence.facts import Amount, Fact, Field
from tieout.text.tokens import Label
from tieout.values.types import is_whole

_MAX_ROWS = 2000


def worked_column(name: str, terms: Iterable[str]) -> Column:
    return Column(Field(name, "", Label(frozenset(terms), ())), is_derived=True)


def _combined(table: Table, operation: str, first: Column, second: Column) -> Column:
    joint = {"difference": "less", "growth": "against"}.get(operation, "per")
    name = f"{first.field.name} {joint} {second.field.name}"
    column = worked_column(name, first.field.label.terms)
    for row in first.cells.keys() & second.cells.keys():
        operands = first.cells[row], second.cells[row]
        if operation == "difference" or operands[1].amount.number:
            amount = evaluate(step(operation, *map(leaf, operands)))
            text = f"{float(amount.number):.6g}"
            column.cells[row] = Fact(table.records[row], column.field, "", text, amount)
            column.backing[column.cells[row]] = [fact.source() for fact in operands]
    return column


def defined(table: Table, words: set[str], named: Sequence[Column]) -> list[Column]:
    """Each way to work out what the words ask for, from the columns that they name."""
    if len(table.records) > _MAX_ROWS:
        return []
    numeric = [column for column in table.columns if not column.is_date]
    named = [column for column in named if column in numeric]
    ways: list[tuple[str, Column, Column]] = []
    if words <= WORDS["quotients"] and len(named) == 2:
        ways = [("quotient", named[0], named[1])]
    elif words <= TERMS["rates"] and len(named) == 1:
        wholes = [column for column in numeric if _is_part(named[0], column)]
        ways = [("share", named[0], wholes[0])] if len(wholes) == 1 else []
    elif words <= TERMS["unspent"] and (pair := limit_and_actual(table)):
        ways = [("difference", *pair)]
    elif words <= TERMS["moves"] and (pair := new_and_old(named or numeric)):
        ways = [("difference", *pair), ("growth", *pair)]
    return [column for way in ways if (column := _combined(table, *way)).cells]


def _is_part(part: Column, whole: Column) -> bool:
    """Whether one column counts some of what the other counts."""
    return (
        part is not whole
        and part.dimension is None
        and whole.dimension is None
        and all(
            row in whole.cells
            and is_whole(fact.amount.full)
            and is_whole(whole.cells[row].amount.full)
            and 0 <= fact.amount.full <= whole.cells[row].amount.full
            for row, fact in part.cells.items()
        )
    )


def limit_and_actual(table: Table) -> tuple[Column, Column] | None:
    limits = [column for column in table.columns if column.has("limits")]
    others = [c for c in table.columns if c not in limits and not c.is_date]
    actuals = [column for column in others if column.has("actuals")] or [
        column for column in others if limits and column.dimension == limits[0].dimension
    ]
    return (limits[0], actuals[0]) if len(limits) == len(actuals) == 1 else None


def _stems(column: Column) -> set[str]:
    return {word[0] for word in column.field.label.words}


def new_and_old(columns: Sequence[Column]) -> tuple[Column, Column] | None:
    """Two states of one measure: `new_price` and `old_price`, or just two periods."""
    by_age = defaultdict(list)
    for column in columns:
        if isinstance(column.first.value, Amount):
            by_age[column.has("later") - column.has("earlier")].append(column)
    if len(by_age[1]) == len(by_age[-1]) == 1:
        return by_age[1][0], by_age[-1][0]
    # `revenue` beside `prev_revenue`
    pairs = [
        (new, old)
        for new, old in product(by_age[0], by_age[-1])
        if _stems(new) == _stems(old) - TERMS["earlier"]
    ]
    if len(pairs) == 1:
        return pairs[0]
    numbered = [c for c in by_age[0] if not c.is_dated and c.field.name[-1:].isdigit()]
    if len(numbered) == 2 and len({c.field.name[:-1] for c in numbered}) == 1:
        old, new = sorted(numbered, key=lambda column: column.field.name)  # `week1`, `week2`
        return new, old
    dated = [(when_of(c.first), c) for c in by_age[0] if c.is_dated]
    if len(dated) == 2 and dated[0][1].measure == dated[1][1].measure:
        (one, first), (other, second) = dated
        if one and other and one != other:
            return (first, second) if one > other else (second, first)
    return None
