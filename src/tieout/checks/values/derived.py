"""Figures that follow from the evidence by arithmetic."""

import math
from collections.abc import Iterable, Iterator, Sequence

from tieout.checks.binding.focus import Group, groups_of
from tieout.checks.binding.numbers import significant_digits
from tieout.checks.binding.provenance import CONSTANTS
from tieout.checks.derivation.calendar import intervals
from tieout.checks.derivation.expressions import Expression, Step, evaluate, facts_of, render
from tieout.checks.derivation.nearby import NearbyOperands
from tieout.checks.derivation.operands import Known, Operand, habit_of
from tieout.checks.derivation.request import Request
from tieout.checks.derivation.search import MAX_COST, Search
from tieout.checks.derivation.tables import TableOperands
from tieout.checks.derivation.written import written_working
from tieout.checks.values.dates import nearest_dates
from tieout.checks.values.recall import Recall
from tieout.checks.values.stated import Figure
from tieout.checks.values.tying import Ruling
from tieout.claims.direction import direction_of
from tieout.evidence.cache import cached_property
from tieout.evidence.facts import Amount, Fact, Record
from tieout.text.context import Context

_MAX_YEAR_SPAN = 12
_GROUPS = 4
_GLANCED, _OPERANDS, _TOTALS, _RECALLED = 4, 18, 8, 10  # how many of each are paired
_AS_GOOD = 0.7  # of the best group's score
_FIRM = 0.5  # the cost of a working that the words spell out
_BEYOND_FIRM = 3.5
_BEYOND_SPELLED_OUT = 2.25  # with its periods too
_AS_LIKELY = 1.5
_SMALL_TOTAL = 100
_A_SLIP = 3  # a figure that is more times off than this is rather some other working
_BY_THE_DAY = ("night", "day")

_FromTables = tuple[list[TableOperands], list[Operand], list[Operand]]  # with cells and totals


class Derivation:
    def __init__(self, figure: Figure, known: Sequence[Known], recall: Recall) -> None:
        self._figure, self._known, self._recall = figure, known, recall
        self._claim, self._tying = figure.claim, figure.tying
        self._context = figure.tying.context(figure.claim)
        self._search: Search | None = None
        self._tabled: dict[tuple[object, ...], _FromTables] = {}
        self.found: Expression | None = None
        self.cost = 0.0  # of what was found
        self.request = Request(figure.claim, self._context)

    @cached_property
    def groups(self) -> list[Group]:
        return self._groups(self._context)

    @property
    def is_oriented(self) -> bool:
        return isinstance(self.found, Step) and self.found.oriented

    @property
    def is_rough_guess(self) -> bool:
        """Whether a round figure is merely near a sum or a difference that no word asks for."""
        found, quantity = self.found, self._figure.quantity
        return (
            isinstance(found, Step)
            and found.operation in ("sum", "difference")
            and len(found.operands) == 2
            and self.request.cues.isdisjoint(("sum", "difference", "change"))
            and significant_digits(quantity) < 3
            and not math.isclose(abs(found.size), abs(quantity.value))
        )

    @property
    def is_exact_total(self) -> bool:
        """Whether the figure is the very sum of three or more numbers, which is never luck."""
        found = self.found
        if not isinstance(found, Step) or found.operation != "sum" or len(found.operands) < 3:
            return False
        return abs(evaluate(found).full) == abs(self._figure.quantity.value) > _SMALL_TOTAL

    def written(self) -> Ruling | None:
        """Recompute what the answer spells out."""
        figures = [c for c in self._tying.by_sentence[self._claim.sentence] if c.kind == "figure"]
        found = written_working(self._claim, figures)
        if not found:
            return None
        expression, used = found
        if not math.isfinite(expression.size):  # it divides by zero, or is beyond any real figure
            return Ruling("unverifiable", "The arithmetic written here has no result.")
        amount, formula = evaluate(expression), render(expression)
        slack = abs(amount.full) * sum(
            c.quantity.step / 2 / abs(c.quantity.value)
            for c in used
            if c.quantity.step < c.quantity.scale and c.quantity.value and c.quantity.hedge
        )
        results = (
            [amount.full, amount.full * 100]
            if self.request.is_percent
            else [amount.full, amount.number * self._figure.quantity.scale]
        )
        size = abs(self._figure.quantity.value)
        if not any(
            size - self._figure.below - slack <= abs(r) <= size + self._figure.above + slack
            for r in results
        ):
            right = self._figure.restated(
                amount._replace(unit=None) if self.request.is_percent else amount
            )
            return Ruling("wrong_arithmetic", f"{formula} is {right}.", (), right, formula)
        tied = {k.claim: k.leaf for k in self._known}
        if loose := [
            c
            for c in used
            if c not in tied and (c.quantity.unit or c.quantity.value not in CONSTANTS)
        ]:
            return Ruling(
                "unverifiable",
                f"The arithmetic holds, but no source gives {loose[0].text}.",
                formula=formula,
            )
        facts = [fact for c in used if c in tied for fact in tied[c].facts]
        self.found = expression
        return Ruling("derived", f"{formula} gives {self._claim.text}.", facts, formula=formula)

    def search(self) -> Ruling | None:
        """The likeliest working that gives the figure. It may turn out to have the other sign."""
        others = [k for k in self._known if k.claim is not self._claim]
        habits = {habit_of(k.working) for k in others if isinstance(k.working, Step)}
        stated = [abs((k.working or k.leaf).size) for k in others]
        search = self._search = Search(self.request, self._targets(), habits, stated)
        ceiling = MAX_COST
        for stage, reach in self._widening(search):
            if stage.has_hit():
                ceiling = min(ceiling, self._ceiling(search))
                if ruling := self._choose(stage.hits(min(reach, ceiling))):
                    return ruling
        return None

    def _ceiling(self, search: Search) -> float:
        """Where the words spell out a working, a far-fetched one cannot stand in for it."""
        request = self.request
        names_periods = len(request.years) > 1 and request.near - {"share", "product"}
        firm = search.cheapest(_FIRM) if names_periods or request.decisive else []
        if not firm:
            return MAX_COST
        cost = min(candidate[1] for candidate in firm)
        return max(cost, 0) + _BEYOND_SPELLED_OUT if names_periods else cost + _BEYOND_FIRM

    def _choose(self, hits: Iterable[tuple[Expression, float]]) -> Ruling | None:
        """The likeliest hit; but of those about as likely, one whose sign is known decides."""
        chosen, reach = None, MAX_COST
        for expression, cost in hits:
            if cost > reach:
                break
            if not (ruling := self._judged(expression)):
                continue
            is_oriented = isinstance(expression, Step) and expression.oriented
            if not chosen or (is_oriented and (ruling.supports or ruling.rule == "wrong_sign")):
                chosen, self.found, self.cost = ruling, expression, cost
                is_firm = is_oriented and cost <= _FIRM
                reach = min(reach, cost + (_FIRM if is_firm else _AS_LIKELY))
                if ruling.supports and (is_oriented or not direction_of(self._claim).sign):
                    break
            elif ruling.supports and chosen.rule == "doubtful":
                chosen, self.found, self.cost = ruling, expression, cost
        return chosen

    def _widening(self, search: Search) -> Iterator[tuple[Search, float]]:
        """Add operands in stages, the cheap to find first. Each settles costs up to a limit."""
        request = self.request
        nearby = NearbyOperands(request, self._known)
        figures, lists = nearby.figures(), [*nearby.totals(), *nearby.conversions()]
        glance = Search(request, self._targets())  # most workings need no look at the evidence
        if "sum" in request.near:
            glance.add(lists, 0)
        if glance.has_room():
            glance.add(figures, _GLANCED)
        yield glance, _FIRM
        tables, cells, totals = self._from_tables()
        asked = [f for origin in self._tying.evidence.last_said(1) for f in origin.sheet.amounts]
        given = {figure.size for figure in figures}
        extra = [*nearby.calendar(), *(o for o in nearby.asked(asked) if o.size not in given)]
        search.add([*_merged(figures, cells, tables), *extra], _OPERANDS)
        search.add([*lists, *totals], _TOTALS)
        search.add(self._intervals(), 2)
        yield search, MAX_COST
        if search.has_room():
            search.add(self._recall.operands(), _RECALLED)
            yield search, MAX_COST
            search.chain()
            yield search, MAX_COST

    def _from_tables(self) -> _FromTables:
        """Kept from one try to the next, until the sentence has quoted another fact."""
        sentence = self._claim.sentence
        anchors = [f for k in self._known if k.claim.sentence is sentence for f in k.leaf.facts[:2]]
        key = (*anchors, bool(self._known))
        if key not in self._tabled:
            tables = self._tables(anchors)
            cells = [cell for table in tables for cell in table.cells()]
            self._tabled[key] = tables, cells, [total for t in tables for total in t.totals()]
        return self._tabled[key]

    def _tables(self, anchors: list[Fact]) -> list[TableOperands]:
        groups, tables = self._all_groups(), []
        for group in groups:
            is_as_good = group.score >= groups[0].score * _AS_GOOD
            if group.score or self.request.cues or self._known:
                cost = 0.0 if is_as_good else 0.75 if group.score else 1.5
                tables.append(
                    TableOperands(self.request, group, cost, anchors, self._tying.columns)
                )
        if tables:
            self.request.other_measures.update(tables[0].other_measures())
        return tables

    def _targets(self) -> list[tuple[float, float]]:
        """The sizes that a working may have: the figure's own, or that under a table's scale."""
        figure = self._figure
        if self.request.is_percent:
            factors = [0.01, 0.0001, 1.0] if figure.quantity.unit == "bp" else [1.0, 0.01]
        elif figure.quantity.scale == 1:
            factors = [1.0, *map(float, figure.scales)]
        else:
            factors = [1.0, *(1 / float(scale) for scale in figure.scales)]
        return [(figure.low * factor, figure.high * factor) for factor in factors]

    def _intervals(self) -> Iterator[Operand]:
        request = self.request
        if request.dimension == "time" and request.unit:
            return intervals(nearest_dates(self._claim, self._tying), request.unit, request)
        if request.dimension == "money" and any(t in self._context for t in _BY_THE_DAY):
            return intervals(nearest_dates(self._claim, self._tying)[:3], "day", request)
        return iter(())

    def _judged(self, expression: Expression) -> Ruling | None:
        figure, amount = self._figure, evaluate(expression)
        fits = figure.fit(amount)
        if not fits and figure.dimension == "money" and _may_convert(expression):
            fits = figure.fit(amount := Amount(amount.full))
        if not fits or figure.is_too_coarse(fits[0]):
            return None
        recalled = self._recall.facts_behind(expression)
        if recalled is None:
            return None
        facts, formula = list(dict.fromkeys([*facts_of(expression), *recalled])), render(expression)
        doubt = self._tying.provenance.doubt
        if any(doubt(f) is not None for f in facts[:50] if isinstance(f.value, Amount)):
            return None
        if isinstance(expression, Step) and expression.oriented and amount.number:
            direction = direction_of(self._claim, facts[:4])
            is_signed = (
                "change" in self.request.near and len(self.request.years) > 1 and direction.is_bare
            )
            if (direction.sign or is_signed) * amount.number < 0:
                right = figure.restated(amount)
                reason = f"{formula} is {right}, which has the other sign."
                if direction.sign:
                    return Ruling(
                        "wrong_sign",
                        reason,
                        facts,
                        right,
                        formula,
                        direction.span,
                        even_if_casual=not self._claim.premise,
                    )
                return Ruling("doubtful", reason, facts, None, formula)
        elif figure.quantity.value < 0 < amount.number and not _may_turn(expression):
            return None
        return Ruling("derived", f"{formula} gives {self._claim.text}.", facts, formula=formula)

    def expected(self) -> Ruling | None:
        """What the figure should be, where its words allow just one working."""
        search, figure = self._search, self._figure
        if not search or not (self.request.decisive or "sum" in self.request.near):
            return None
        workings = {}
        for candidate in search.cheapest(_FIRM):
            expression = search.expression(candidate)
            if isinstance(expression, Step) and figure.readings(evaluate(expression)):
                workings[abs(expression.size)] = expression
        if len(workings) != 1:
            return None
        (expression,) = workings.values()
        amount, formula, facts = evaluate(expression), render(expression), facts_of(expression)
        right = figure.restated(amount)
        stated = {f for known in self._known if not known.derived for f in known.leaf.facts}
        labels = [
            label for f in facts if f not in stated for label in (f.field.label, *f.record.names)
        ]
        is_sure = not any(label.unnamed(self._context) for label in labels)
        is_sure = is_sure and figure.is_near(amount, _A_SLIP)
        is_spelled_out = len(self.request.years) > 1 or (
            expression.operation == "sum" and stated.issuperset(facts)
        )
        if (
            is_sure
            and is_spelled_out
            and not figure.quantity.hedge
            and len(self.request.near - {"share"}) == 1
        ):
            return Ruling("wrong_arithmetic", f"{formula} is {right}.", facts, right, formula)
        if not figure.is_near(amount, _A_SLIP):
            return None
        reason = f"No source gives {self._claim.text}; {formula} is {right}."
        return Ruling("unverifiable", reason, facts, formula=formula)

    def _groups(self, context: Context) -> list[Group]:
        return groups_of((o for o in self._tying.evidence.sources if o.role != "error"), context)

    def _all_groups(self) -> list[Group]:
        """The best named groups; "2017 to 2019" may also take in the year between."""
        years, groups = self.request.years, self.groups[:_GROUPS]
        if (
            len(years) != 2
            or not 1 < years[1] - years[0] <= _MAX_YEAR_SPAN
            or not self.request.cues & {"sum", "mean"}
        ):
            return groups
        between = dict.fromkeys(
            map(str, range(years[0] + 1, years[1])), self._context[str(years[0])]
        )
        return [*self._groups({**self._context, **between})[:2], *groups[:2]]


def _merged(
    figures: list[Operand], cells: list[Operand], tables: list[TableOperands]
) -> list[Operand]:
    """A cell that the answer has quoted is one operand, at the lower of its two costs."""
    by_fact: dict[object, Operand] = {}
    for operand in sorted(cells, key=lambda operand: operand.cost):
        by_fact.setdefault(operand.used, operand)
    for figure in figures:
        if cell := by_fact.pop(figure.used, None):
            figure.cost, figure.table = min(figure.cost, cell.cost), cell.table
        if isinstance(figure.row, Record):
            figure.is_aside = any(table.sets_aside(figure.row) for table in tables[:1])
    return [*figures, *by_fact.values()]


def _may_convert(expression: Expression) -> bool:
    """Whether an amount is multiplied or divided by what can only be a rate of exchange."""
    if not isinstance(expression, Step) or expression.operation not in ("product", "quotient"):
        return False
    return any(round(operand.size, 2) != operand.size for operand in expression.operands)


def _may_turn(expression: Expression) -> bool:
    """Whether the result could as well have the other sign, since the order is not known."""
    return (
        isinstance(expression, Step)
        and expression.operation in ("difference", "growth", "part", "sum")
        and (
            expression.operation != "sum"
            or all(operand.size > 0 for operand in expression.operands)
        )
    )
