"""What the checks of conclusions share while they work on one answer."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from tieout.checks.case import Case
from tieout.checks.conclusions.families import Family, families_in
from tieout.checks.conclusions.naming import Naming, namings
from tieout.checks.conclusions.shortlists import shortlists
from tieout.checks.conclusions.tables import Column, Table
from tieout.checks.conclusions.worked import worked_column
from tieout.claims.conclusions import Conclusion
from tieout.claims.cues import TERMS
from tieout.claims.direction import direction_of
from tieout.claims.sentences import read_answer
from tieout.claims.values import Claim
from tieout.evidence.cache import cached_property
from tieout.evidence.facts import Amount, Fact
from tieout.report import Finding, Source, Verdict
from tieout.run import Outcome
from tieout.text.context import Ring
from tieout.text.passage import Sentence
from tieout.text.terms import Terms
from tieout.values.units import DIMENSION_OF, in_base_unit

_MAX_ADDRESSED_ROWS = 2000
_MAX_SENTENCES = 60
_QUESTION_LENGTH = 600


class Ruling(NamedTuple):
    """Whether a conclusion holds. `positions` are tokens that its span takes in beside the cue."""

    holds: bool
    reason: str
    sources: Sequence[Source] = ()
    positions: Iterable[int] = ()
    correction: str | None = None
    is_sure: bool = True


def agreed(rulings: Sequence[Ruling | None]) -> Ruling | None:
    """The first of several readings, if each could be judged and all come out the same."""
    outcomes = {ruling and ruling.holds for ruling in rulings}
    return rulings[0] if len(outcomes) == 1 else None


class Figure(NamedTuple):
    """A figure of the answer, with the finding that ties it out, if one does."""

    claim: Claim
    finding: Finding | None

    @property
    def size(self) -> Decimal:
        return in_base_unit(self.claim.quantity.value, self.claim.quantity.unit)

    @property
    def dimension(self) -> str | None:
        return DIMENSION_OF[self.claim.quantity.unit]

    @property
    def sources(self) -> list[Source]:
        return self.finding.sources if self.finding else []


class Scene:
    def __init__(self, case: Case) -> None:
        self.case = case
        self._tables: dict[Family, Table] = {}
        self.read_at: dict[Table, int] = {}  # the step of its earliest source
        self._cells: dict[Table, dict[Claim, tuple[int, Column]]] = {}
        self._named: dict[tuple[Table, Sentence], list[Naming]] = {}

    @cached_property
    def figures(self) -> dict[Sentence, list[Figure]]:
        tied = {f.end: f for f in self.case.findings if f.verdict is Verdict.SUPPORTED}
        found: dict[Sentence, list[Figure]] = defaultdict(list)
        for claim in self.case.claims:
            if claim.kind == "figure" and claim.quantity.value.is_finite():
                found[claim.sentence].append(Figure(claim, tied.get(claim.token.end)))
        return dict(found)

    def figures_in(self, sentence: Sentence, low: int, high: int) -> list[Figure]:
        """The figures between two positions that measure something, unlike "the other two"."""
        return [
            figure
            for figure in self.figures.get(sentence, ())
            if low <= figure.claim.index < high
            and (figure.claim.quantity.form in ("digits", "bare") or figure.dimension)
        ]

    def fact_of(self, figure: Figure) -> Fact | None:
        """The one fact that a figure was tied to."""
        size = abs(float(figure.claim.quantity.value))
        sheets = {origin.sheet.source_ref: origin.sheet for origin in self.case.evidence.sources}
        for source in figure.sources if len(figure.sources) == 1 else ():
            sheet = sheets.get(source.source_ref)
            for fact in sheet.amounts_between(size, size) if sheet else ():
                if fact.record.pointer + fact.place == source.pointer:
                    return fact
        return None

    @cached_property
    def _families(self) -> list[Family]:
        return families_in(self.case.evidence.sources)

    def families(self, words: list[Terms], fewest_rows: int) -> list[Family]:
        """Those that know the most of some words."""
        known = [family.knows(words) for family in self._families]
        enough = max(1, max(known, default=0))
        return [
            family
            for family, count in zip(self._families, known, strict=True)
            if count >= enough and family.size >= fewest_rows
        ]

    def table(self, family: Family) -> Table:
        if family not in self._tables:
            table = self._tables[family] = family.table()
            self.read_at[table] = family.position
        return self._tables[family]

    @cached_property
    def written_at(self) -> int:
        """The step of the last write that worked. What was read before it may be out of date."""
        calls = self.case.calls
        return max((c.position for c in calls if c.writes and c.outcome is Outcome.OK), default=-1)

    def cells(self, table: Table) -> dict[Claim, tuple[int, Column]]:
        """The row and column that each figure of the answer was tied to."""
        if table not in self._cells:
            self._cells[table] = self._place_figures(table)
        return self._cells[table]

    def named(self, table: Table, sentence: Sentence) -> list[Naming]:
        if (table, sentence) not in self._named:
            self._named[table, sentence] = namings(table, sentence, range(len(sentence.tokens)))
        return self._named[table, sentence]

    def asked(self, table: Table) -> list[Naming]:
        return [naming for sentence in self._question for naming in self.named(table, sentence)]

    @cached_property
    def _question(self) -> list[Sentence]:
        return read_answer(self.case.run.question[-_QUESTION_LENGTH:])

    def framing(self, table: Table, found: Conclusion) -> list[list[Naming]]:
        """What is named ahead of a clause, the nearest first and the question last."""
        sentence = found.sentence
        above = [s for s in (sentence.previous, sentence.parent, sentence.heading) if s]
        return [
            [naming for naming in self.named(table, sentence) if naming.start < found.low],
            *(self.named(table, other) for other in above),
            self.asked(table),
        ]

    def singled_out_for(self, table: Table, found: Conclusion) -> frozenset[int]:
        """The single rows of the nearest framing that names any."""
        return next(filter(None, map(_singled_out, self.framing(table, found))), frozenset())

    def named_before(self, table: Table, found: Conclusion) -> frozenset[int]:
        """The rows that the answer has singled out ahead of a clause."""
        earlier = [s for s in self.case.sentences[:_MAX_SENTENCES] if s.end <= found.sentence.start]
        named = [naming for sentence in earlier for naming in self.named(table, sentence)]
        return _singled_out(named + self.framing(table, found)[0])

    def circles(self, table: Table, conclusion: Conclusion) -> list[frozenset[int]]:
        """Sets of rows that a clause may be confined to without saying so."""
        sentence, sentences = conclusion.sentence, self.case.sentences
        place = sentences.index(sentence)
        before = sentences[max(0, place - _MAX_SENTENCES) : place]
        listed = next((s.group for s in reversed(before) if len(s.group) > 1), [])
        framing = self.framing(table, conclusion)
        found = [
            _singled_out(n for s in part[:_MAX_SENTENCES] for n in self.named(table, s))
            for part in (before, listed, sentence.children)
        ]
        found += map(_singled_out, framing)
        found += [naming.members for part in framing for naming in part if naming.axis == "row"]
        found += shortlists(table, [*self._question, sentence])
        by_parent = defaultdict(list)
        for row, record in enumerate(table.records):
            by_parent[record.parent].append(row)
        found += map(frozenset, list(by_parent.values())[:_MAX_SENTENCES])
        return [circle for circle in found if 1 < len(circle) < len(table.records)]

    def _place_figures(self, table: Table) -> dict[Claim, tuple[int, Column]]:
        """Find each figure's cell. What the answer works out for a row becomes a new column."""
        if len(table.records) > _MAX_ADDRESSED_ROWS:
            return {}
        cell_at = {
            (fact.record.source_ref, fact.record.pointer + fact.place): (row, column)
            for column in table.columns
            for row, fact in column.cells.items()
        }
        placed = {}
        derived: dict[tuple[str | None, frozenset[Column]], dict[int, Figure]] = defaultdict(dict)
        for figure in (f for figures in self.figures.values() for f in figures if f.finding):
            cells = [cell_at.get((s.source_ref, s.pointer)) for s in figure.sources]
            own = [cell for cell in cells if cell]
            if len(own) == len(cells) == 1:
                placed[figure.claim] = own[0]
            elif len({row for row, _ in own}) == 1:
                kind = (figure.dimension, frozenset(column for _, column in own))
                derived[kind].setdefault(own[0][0], figure)
        for (_, operands), by_row in derived.items():
            column = _as_column(table, by_row, operands)
            placed.update({figure.claim: (row, column) for row, figure in by_row.items()})
        return placed


def _singled_out(found: Iterable[Naming]) -> frozenset[int]:
    return frozenset(
        row for n in found if n.axis == "row" and len(n.members) == 1 for row in n.members
    )


def _as_column(table: Table, by_row: dict[int, Figure], operands: frozenset[Column]) -> Column:
    terms = {
        term
        for figure in by_row.values()
        for term, ring in figure.claim.context.items()
        if ring == Ring.CLAUSE
    }
    signs = {row: direction_of(figure.claim).sign for row, figure in by_row.items()}
    if any(signs.values()):
        terms |= TERMS["changes"] | TERMS["moves"]
    elif next(iter(by_row.values())).dimension == "ratio":
        terms |= TERMS["rates"]
    column = worked_column("figure", terms.union(*(c.field.label.terms for c in operands)))
    for row, figure in by_row.items():
        quantity = figure.claim.quantity
        amount = Amount(abs(quantity.value) * (signs[row] or 1), quantity.unit)
        column.cells[row] = Fact(table.records[row], column.field, "", figure.claim.text, amount)
        column.backing[column.cells[row]] = figure.sources
    return column
