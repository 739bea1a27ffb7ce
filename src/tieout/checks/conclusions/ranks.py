"""Superlatives and ranks: "the cheapest", "the second largest", "the cheaper one"."""

from collections.abc import Callable
from decimal import Decimal

from tieout.checks.conclusions.frequency import judge_frequency
from tieout.checks.conclusions.naming import Naming
from tieout.checks.conclusions.reading import Order, Reading, comparable
from tieout.checks.conclusions.scene import Ruling, agreed
from tieout.checks.conclusions.subjects import is_asserting, is_placed, stated_size, subjects_of
from tieout.checks.conclusions.tables import PERIOD_FACET, Column, Table, size_of
from tieout.claims.cues import TERMS, WORDS
from tieout.evidence.facts import Fact
from tieout.text.terms import is_period

_MAX_LINES = 6  # readings of one clause


def judge_rank(reading: Reading) -> Ruling | None:
    found = reading.conclusion
    is_place = any(found.word(position) in WORDS["places"] for position in found.own)
    if found.has_exception or is_place or not is_asserting(found):
        return None
    if (
        found.word(found.after - 1) in ("most", "least")
        and reading.head in reading.unexplained
        and not reading.worked
    ):
        return judge_frequency(reading)  # "most efficient" could run either way
    if _is_bounded(reading) or _is_narrowed(reading) or _follows_strange_verb(reading):
        return None
    candidates = subjects_of(reading)
    rulings = [_ranked(reading, subject) for subject in candidates]
    if candidates and not any(rulings):
        return judge_frequency(reading)
    ruling = agreed([r for r in rulings if r]) if candidates else _of_figure(reading)
    if ruling and found.negated:
        ruling = ruling._replace(holds=not ruling.holds, correction=None)
    return reading.weighed(ruling)


def _is_bounded(reading: Reading) -> bool:
    """Whether a bound narrows the field, as in "the cheapest with over 20 GB"."""
    found = reading.conclusion
    figures = reading.scene.figures_in(found.sentence, 0, found.high)
    return any(figure.claim.quantity.hedge in ("over", "under") for figure in figures)


def _is_narrowed(reading: Reading) -> bool:
    """Whether it is the greatest of those "that fit", by a test that no table holds."""
    found = reading.conclusion
    ahead = range(found.after, min(found.after + 3, found.high))
    that = next((n for n in ahead if found.word(n) in ("that", "which")), found.high)
    return any(position > that for position in reading.unexplained)


def _follows_strange_verb(reading: Reading) -> bool:
    """In "beats the cheapest" and "added the most", a verb that rules do not know has the say."""
    found = reading.conclusion
    verb = found.at - 1 - (found.word(found.at - 1) in WORDS["determiners"])
    if verb == found.at - 1 and not found.cue.gauge.is_open:
        return False  # "delivers fastest" is about speed, whatever the verb
    is_measured = any(n.axis == "column" and reading.head in n.positions for n in reading.own)
    return verb in reading.unexplained and not (is_measured or reading.anchors or reading.worked)


def _ranked(reading: Reading, subject: Naming) -> Ruling | None:
    table = reading.table
    joint = [
        subject,
        *(n for n in reading.own if n.rivals(subject) and _joined(reading, n, subject)),
    ]
    others = [n for n in reading.own if n is not subject and not n.rivals(subject)]
    if len(joint) > 1:
        return None
    if subject.axis == "column":
        rows = reading.rows([*others, *reading.antecedent])
        if len(rows) > _MAX_LINES or (len(rows) > 1 and rows == table.rows):
            return None
        return agreed([_along_row(reading, subject, others, row) for row in sorted(rows)])
    # A second name for a single row describes the subject, and is no field to rank it in.
    details = [n for n in others if n.axis == "row" and len(n.members) == 1]
    chosen = reading.rows([subject, *details])
    scope = reading.rows(n for n in others if n not in details) & table.rows
    if reading.conclusion.is_next:
        passed = reading.scene.named_before(table, reading.conclusion) - chosen
        if not passed:
            return None
        scope -= passed
    columns = reading.columns(others)[:_MAX_LINES]
    return agreed([_along_column(reading, subject, chosen, scope, c) for c in columns])


def _joined(reading: Reading, one: Naming, other: Naming) -> bool:
    at = reading.conclusion.at
    return (one.start < at) == (other.start < at)


def _along_row(reading: Reading, subject: Naming, others: list[Naming], row: int) -> Ruling | None:
    table = reading.table
    if reading.worked or reading.conclusion.is_next:
        return None
    own = [table.columns[n] for n in sorted(subject.members) if row in table.columns[n].cells]
    named = {table.columns[n] for o in others if o.axis == "column" for n in o.members}
    rulings = []
    for column in [c for c in own if c in named] or own:
        line = {
            number: peer.cells[row]
            for number, peer in enumerate(table.columns)
            if row in peer.cells and _are_peers(table, column, peer, subject.facet)
        }
        if reading.polarity(column):
            chosen = frozenset([table.columns.index(column)])
            asked = [n.members for n in reading.scene.asked(table) if n.axis == "column"]
            said = [n.members for n in reading.own if n.axis == "column" and n.rivals(subject)]
            circles = [chosen.union(*sets) for sets in (asked, said) if sets]
            title = lambda number: table.columns[number].field.name  # noqa: E731
            rulings.append(_place(reading, subject, column, line, chosen, circles, title))
    return agreed(rulings)


def _are_peers(table: Table, column: Column, other: Column, facet: str) -> bool:
    if other.is_date:
        return False
    if facet == PERIOD_FACET:
        # With one column for each period, other words in their headers are only notes.
        periods = [
            frozenset(filter(is_period, c.field.label.terms)) for c in table.columns if c.is_dated
        ]
        return other.is_dated and (
            other.measure == column.measure or len(set(periods)) == len(periods)
        )
    holder = column.first.place.rpartition("/")[0]  # the keys of one nested object
    is_total = "total" in other.field.label.terms
    return bool(holder) and other.first.place.rpartition("/")[0] == holder and not is_total


def _along_column(
    reading: Reading, subject: Naming, chosen: frozenset[int], scope: frozenset[int], column: Column
) -> Ruling | None:
    table = reading.table
    line = {row: fact for row, fact in column.cells.items() if row in scope}
    circles = reading.scene.circles(table, reading.conclusion)
    title = lambda row: table.title(row, subject.facet)  # noqa: E731
    ruling = _place(reading, subject, column, line, chosen, circles, title)
    if ruling and ruling.holds and (table.is_partial or len(line) < len(scope)):
        return None
    if ruling and len(chosen & line.keys()) > 1:  # a region with many rows may lead by its sum
        sums = {
            name: sum(size_of(line[row]) for row in name.members if row in line)
            for name in table.facet(subject.facet)
            if not line.keys().isdisjoint(name.members)
        }
        pick = max if reading.conclusion.cue.sign * reading.polarity(column) > 0 else min
        if (pick(sums, key=sums.__getitem__) in subject.names) != ruling.holds:
            return None
    return ruling


def _of_figure(reading: Reading) -> Ruling | None:
    """With no name, a figure is the subject: "the highest fee is $30"."""
    found = reading.conclusion
    if len(reading.anchors) != 1 or len(reading.figures) != 1 or found.is_next:
        return None
    index = reading.figures[0].claim.index
    row, column = reading.anchors[0]
    if column not in reading.columns(reading.own) or column.is_derived:
        return None
    if _words_a_limit(reading, row, column):
        return None
    subject = Naming(frozenset([index]), [], frozenset([row]), True)
    if not is_placed(found, subject, True) and index < found.high:
        return None
    scope = reading.rows(reading.own)
    line = {row: fact for row, fact in column.cells.items() if row in scope}
    circles = reading.scene.circles(reading.table, found)
    ruling = _place(
        reading, subject, column, line, subject.members, circles, lambda r: line[r].text
    )
    return None if ruling and ruling.holds and reading.table.is_partial else ruling


def _words_a_limit(reading: Reading, row: int, column: Column) -> bool:
    """Said of one row, "the most you can borrow" is its limit in other words, and no ranking."""
    found = reading.conclusion
    limits = TERMS["limits"] & column.field.label.terms
    if not limits or not limits.isdisjoint(found.sentence.terms):
        return False
    return reading.scene.singled_out_for(reading.table, found) == {row}


def _place(
    reading: Reading,
    subject: Naming,
    column: Column,
    line: dict[int, Fact],
    chosen: frozenset[int],
    circles: list[frozenset[int]],
    title: Callable[[int], str],
) -> Ruling | None:
    """Whether one of the chosen has the claimed place among the cells of a line."""
    found = reading.conclusion
    circles = [c for c in circles if len(c & line.keys()) > 1 and not c.isdisjoint(chosen)]
    is_pair = found.cue.kind == "comparison"
    size = stated_size(found) or (2 if is_pair else None)
    if size and size != len(line):
        fitting = next((c for c in circles if len(c & line.keys()) == size), None)
        if fitting:
            line, circles = {n: line[n] for n in sorted(fitting & line.keys())}, []
        elif not is_pair and not column.is_derived:
            return None
    mine = chosen & line.keys()
    if not mine or len(mine) == len(line) or not comparable(line.values()):
        return None
    sizes = {number: size_of(fact) for number, fact in line.items()}

    def rule(order: Order) -> Ruling | None:
        ranking = sorted(sizes, key=lambda number: -order(sizes[number]))
        own = next(number for number in ranking if number in mine)
        holds = _has_rank(ranking, sizes, mine, found.rank)
        if not holds:
            for circle in circles:
                if _has_rank([n for n in ranking if n in circle], sizes, mine, found.rank):
                    return None
            # "Higher", said of one among many, is wrong for certain only of the lowest.
            if is_pair and sizes[own] != sizes[ranking[-1]] and not _is_asked_which(reading):
                return None
        if found.rank > len(ranking):
            return None
        right = ranking[found.rank - 1]
        other = next(n for n in ranking if n != own) if holds or right == own else right
        reason = (
            f"Of {len(line)} compared, the {line[own].describe()} is {line[own].text}, "
            f"and the {line[other].describe()} is {line[other].text}."
        )
        sources = column.sources(line[n] for n in dict.fromkeys([other, own, *ranking[:10]]))
        return Ruling(holds, reason, sources, subject.positions, None if holds else title(right))

    return agreed([rule(order) for order in reading.orders(column, sizes.values())])


def _is_asked_which(reading: Reading) -> bool:
    return reading.scene.case.run.question.lower().find("which", 0, 20) >= 0


def _has_rank(
    ranking: list[int], sizes: dict[int, Decimal], mine: frozenset[int] | set[int], rank: int
) -> bool:
    """A tie shares its place, whether or not the next place is skipped."""
    distinct = list(dict.fromkeys(sizes[number] for number in ranking))
    wanted = {*distinct[rank - 1 : rank], *(sizes[n] for n in ranking[rank - 1 : rank])}
    return any(sizes[number] in wanted for number in mine if number in ranking)
