"""Hours that are claimed for several days of the week must hold on each of them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from tieout import lexicon
from tieout.checks.case import Case
from tieout.checks.per_sheet import per_sheet
from tieout.evidence.facts import Fact, Record
from tieout.evidence.sheet import SMALL, Sheet
from tieout.report import Finding
from tieout.text.passage import Sentence
from tieout.text.tokens import Token
from tieout.values import Moment, Quantity
from tieout.values.moments import WEEKDAY_OF, WEEKDAYS, covers

_WORDS = lexicon.load("dates")["weeks"]
_SETS = {name: frozenset(map(int, days)) for name, days in lexicon.inverted(_WORDS["sets"]).items()}
_DAY = lexicon.any_of(WEEKDAY_OF)
_THROUGH = lexicon.any_of(lexicon.entries(_WORDS["through"]))
_DAYS = re.compile(
    rf"(?<!\w)(?:(?P<set>{lexicon.any_of(_SETS)})"
    rf"|between (?P<opening>{_DAY})s? and (?P<closing>{_DAY})s?"
    rf"|(?P<first>{_DAY})s?(?:\.? ?{_THROUGH} ?(?P<last>{_DAY})s?)?)(?!\w)"
)
_PER_WEEK = re.compile(rf" {lexicon.any_of(lexicon.entries(_WORDS['per_week']))}(?!\w)")
_LOOSENING = lexicon.finder(_WORDS["loosening"])
_FEWEST_DAYS = 3  # with times, for a result to be a timetable

_Timetable = dict[int, list[Fact]]  # the times of each day; Monday is 0


class _Mention(NamedTuple):
    """Some days, or else a time of day."""

    start: int
    end: int
    days: frozenset[int] = frozenset()
    time: Moment | None = None


def check_timetables(case: Case) -> Iterator[Finding]:
    tables = [table for origin in case.evidence.sources for table in _timetables_on(origin.sheet)]
    if not tables:
        return
    mentions = [_mentions_in(sentence) for sentence in case.sentences]
    named = [mention.days for found in mentions for mention in found if mention.days]
    for sentence, found in zip(case.sentences, mentions, strict=True):
        if len(tables) == 1:
            yield from _counted_days(sentence, tables[0], case)
        if not _LOOSENING.search(sentence.lower):
            yield from _misfits(found, named, tables, case)


def _counted_days(sentence: Sentence, table: _Timetable, case: Case) -> Iterator[Finding]:
    """ "Six days a week". A day that opens and closes at one time may be shut, or never be."""
    is_plain = all(len({fact.value for fact in times}) > 1 for times in table.values())
    for token in sentence.tokens:
        if is_plain and _days_a_week(token, sentence) == len(table):
            reason = f"The source gives hours for {len(table)} days of the week."
            sources = [times[0].source() for times in table.values()]
            yield case.finding("comparison.counted", (token.start, token.end), reason, sources)


def _days_a_week(token: Token, sentence: Sentence) -> int | None:
    is_weekly = _PER_WEEK.match(sentence.lower, token.end - sentence.start)
    if is_weekly and isinstance(token.value, Quantity) and token.value.unit == "day":
        return int(token.value.value) if token.value.value.is_finite() else None
    return None


def _misfits(
    found: list[_Mention], named: list[frozenset[int]], tables: list[_Timetable], case: Case
) -> Iterator[Finding]:
    """Times may belong to the days before them or to those after, and either will do."""
    groups = [list(group) for _, group in groupby(found, lambda mention: bool(mention.days))]
    for at, group in enumerate(groups):
        times = [mention.time for mention in group if mention.time]
        beside = [*groups[max(at - 1, 0) : at], *groups[at + 1 : at + 2]] if times else []
        holding = [t for t in tables if all(any(_has(t, day, m) for day in t) for m in times)]
        odd = [(t, _odd_day(t, days, named, times), days) for t in holding for days in beside]
        if odd and all(day is not None for _, day, _ in odd):
            table, day, days = odd[0]
            assert day is not None
            stated = ", ".join(dict.fromkeys(fact.text for fact in table.get(day, ())))
            reason = f"For {WEEKDAYS[day].capitalize()} the source gives {stated or 'no hours'}."
            span = min(group[0].start, days[0].start), max(group[-1].end, days[-1].end)
            sources = [fact.source() for fact in table.get(day, ())[:2]]
            yield case.finding("comparison.doubtful", span, reason, sources)


def _odd_day(
    table: _Timetable, mentions: list[_Mention], named: list[frozenset[int]], times: list[Moment]
) -> int | None:
    """Days that the answer also names in a smaller set are exceptions to the larger one."""
    days = {
        day
        for mention in mentions
        for day in mention.days.difference(*(d for d in named if d < mention.days))
    }
    return next((d for d in sorted(days) if not all(_has(table, d, time) for time in times)), None)


def _has(table: _Timetable, day: int, time: Moment) -> bool:
    return any(isinstance(f.value, Moment) and covers(f.value, time) for f in table.get(day, ()))


def _mentions_in(sentence: Sentence) -> list[_Mention]:
    found = [
        _Mention(sentence.start + match.start(), sentence.start + match.end(), _days_of(match))
        for match in _DAYS.finditer(sentence.lower)
    ]
    for token in sentence.tokens:
        if _is_time_of_day(token.value):
            assert isinstance(token.value, Moment)
            found.append(_Mention(token.start, token.end, time=token.value))
        elif _days_a_week(token, sentence) == len(WEEKDAYS):
            found.append(_Mention(token.start, token.end, frozenset(range(len(WEEKDAYS)))))
    return sorted(found, key=lambda mention: mention.start)


def _days_of(match: re.Match[str]) -> frozenset[int]:
    if match["set"]:
        return _SETS[match["set"]]
    first = WEEKDAY_OF[match["first"] or match["opening"]]
    last = WEEKDAY_OF.get(match["last"] or match["closing"], first)
    return frozenset((first + n) % 7 for n in range((last - first) % 7 + 1))


def _is_time_of_day(value: object) -> bool:
    return isinstance(value, Moment) and value.minutes is not None and not value.day


@per_sheet
def _timetables_on(sheet: Sheet) -> list[_Timetable]:
    """The days are the keys of one record, or name its rows."""
    tables: dict[Record | None, _Timetable] = defaultdict(lambda: defaultdict(list))
    for fact in sheet.moments[:SMALL]:
        if not _is_time_of_day(fact.value) or fact.record.sentence:
            continue
        if days := _days_in(re.sub("[_/]", " ", fact.field.name)):
            table = tables[fact.record]
        elif days := _days_in(fact.record.describe()):
            table = tables[fact.record.parent]
        for day in days:
            table[day].append(fact)
    return [dict(table) for table in tables.values() if len(table) >= _FEWEST_DAYS]


def _days_in(name: str) -> set[int]:
    return {day for match in _DAYS.finditer(name.lower()) for day in _days_of(match)}
