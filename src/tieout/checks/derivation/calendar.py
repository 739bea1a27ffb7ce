"""Time between two dates, and a date plus a duration."""

import calendar
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import combinations

from tieout import lexicon
from tieout.checks.derivation.expressions import Leaf, step
from tieout.checks.derivation.operands import COUNT, Operand
from tieout.checks.derivation.request import Request, succession
from tieout.evidence.facts import Amount, Fact
from tieout.values import Moment
from tieout.values.types import is_whole
from tieout.values.units import convert

_ROLES = lexicon.load("operations")["roles"]
_BACKWARDS, _INCLUSIVE = lexicon.finder(_ROLES["backwards"]), lexicon.finder(_ROLES["inclusive"])
_counts_workdays = lexicon.finder(_ROLES["workdays"]).search
_DAY = 1440
_APART = 0.5  # the cost of taking two dates from different records
_LEAP_YEAR = 2000  # for dates written without a year
_LONGEST = 40_000  # days
_DAYS_IN = {"day": 1, "week": 7}
_MONTHS_IN = {"month": 1, "year": 12}


def _moment(fact: Fact) -> Moment:
    assert isinstance(fact.value, Moment)
    return fact.value


def intervals(
    dates: Sequence[tuple[Fact, float]], unit: str, request: Request
) -> Iterator[Operand]:
    """The time between each two of the dates, which come with their costs, in the given unit."""
    for (one, one_cost), (other, other_cost) in combinations(dates, 2):
        first, second = _moment(one), _moment(other)
        start = first.as_date(second.year or _LEAP_YEAR)
        end = second.as_date(first.year or _LEAP_YEAR)
        if (start or date.min, first.minutes or 0) > (
            end or start or date.min,
            second.minutes or 0,
        ):
            start, end, first, second, one, other = end, start, second, first, other, one
        cost = one_cost + other_cost + _APART * (one.record is not other.record)
        order = succession(other.field.label.terms, one.field.label.terms)
        for rank, (number, suffix) in enumerate(
            _lengths(start, end, first, second, unit, request.claim.sentence.lower)
        ):
            signed = number * (order or 1)
            text = f"{other.text} - {one.text}" if order >= 0 else f"{one.text} - {other.text}"
            length = Leaf(float(signed), Amount(signed, unit), text + suffix, (one, other))
            expression = step("interval", length, oriented=bool(order) and not rank)
            is_factor = request.dimension != "time"
            kind = COUNT if is_factor else "time"
            yield Operand(
                expression,
                cost + rank / 2,
                kind,
                frozenset([one, other, rank]),
                is_factor=is_factor,
            )


def _lengths(
    start: date | None, end: date | None, first: Moment, second: Moment, unit: str, words: str
) -> Iterator[tuple[Decimal, str]]:
    if unit not in (*_DAYS_IN, *_MONTHS_IN):
        if first.minutes is not None and second.minutes is not None:
            minutes = second.minutes - first.minutes
            minutes += (end - start).days * _DAY if start and end else 0
            yield convert(Decimal(minutes), "minute", unit)[0], ""
            if not (start and end):
                yield convert(Decimal(_DAY - minutes), "minute", unit)[0], ", over midnight"
    elif not (start and end):
        if unit == "year" and first.year and second.year:
            yield Decimal(abs(second.year - first.year)), ""
    elif unit in _MONTHS_IN:
        months = (end.year - start.year) * 12 + end.month - start.month
        exact = (months + Decimal(end.day - start.day) / 31) / _MONTHS_IN[unit]
        yield exact, ""
        yield Decimal(int(exact)), ", completed"
    elif unit == "day" and _counts_workdays(words):
        days = min((end - start).days, _LONGEST)
        yield (
            Decimal(sum((start + timedelta(n + 1)).weekday() < 5 for n in range(days))),
            ", weekdays",
        )
    else:
        yield Decimal((end - start).days) / _DAYS_IN[unit], ""
        if unit == "day" and _INCLUSIVE.search(words):
            yield Decimal((end - start).days + 1), ", counting both days"


def shifts(
    starts: Sequence[Fact], durations: Sequence[Fact]
) -> Iterator[tuple[Moment, str, tuple[Fact, Fact]]]:
    """Each date or time moved on, or back, by each duration; with the formula and its facts."""
    for start in starts:
        for duration in durations:
            amount = duration.amount
            words = f"{duration.field.name} {duration.text}".lower().replace("_", " ")
            said = f"{words} {duration.record.sentence.lower if duration.record.sentence else ''}"
            for sign in (1, -1) if _BACKWARDS.search(said) else (1,):
                if moved := _shifted(_moment(start), sign * amount.full, amount.unit or "", words):
                    formula = (
                        f"{start.text} {'+' if sign > 0 else '-'} {amount.full:f} {amount.unit}s"
                    )
                    yield moved, formula, (start, duration)


def _shifted(moment: Moment, count: Decimal, unit: str, words: str) -> Moment | None:
    day = moment.as_date(_LEAP_YEAR)
    if abs(count) > _LONGEST or not count:
        return None
    minutes = moment.minutes
    try:
        if unit in _MONTHS_IN and day and is_whole(count):
            year, month = divmod(day.year * 12 + day.month - 1 + int(count) * _MONTHS_IN[unit], 12)
            day = date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
        elif unit == "day" and day and _counts_workdays(words):
            for _ in range(abs(int(count))):
                day += timedelta(1 if count > 0 else -1)
                while day.weekday() > 4:
                    day += timedelta(1 if count > 0 else -1)
        elif unit in _DAYS_IN and day:
            day += timedelta(int(count * _DAYS_IN[unit]))
        elif minutes is not None and unit in ("hour", "minute"):
            days, minutes = divmod(minutes + int(convert(count, unit, "minute")[0]), _DAY)
            day = day and day + timedelta(days)
        else:
            return None
    except (ValueError, OverflowError):
        return None
    if not day:
        return Moment(minutes=minutes)
    return Moment(day.year if moment.year else None, day.month, day.day, minutes)
