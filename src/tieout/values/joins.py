"""Values that are written in several parts: ranges, durations and opening hours."""

import re
from decimal import Decimal

from tieout import lexicon
from tieout.lexicon import any_of
from tieout.values.moments import WEEKDAY_OF
from tieout.values.quantities import step_of
from tieout.values.types import Mention, Moment, Quantity, Value
from tieout.values.units import DIMENSION_OF, convert
from tieout.values.zones import ZONE_OF

_RANGE_JOINS = lexicon.entry_set(lexicon.load("numbers")["ranges"]["joins"])
_HOURS = {name: lexicon.entries(listed) for name, listed in lexicon.load("dates")["hours"].items()}
_BEFORE_HOURS = re.compile(
    rf"\b{any_of(_HOURS['before'])}"
    rf"(?:[ ,:*–-]+{any_of([*_HOURS['between'], *WEEKDAY_OF])}s?\b){{0,7}}[ ,:*]+$"
)
_AFTER_HOURS = re.compile(
    rf"[*_]*(?:\s*(?:$|[.,;!?()|\n])| {any_of([*_HOURS['after'], *WEEKDAY_OF, *ZONE_OF])}s?\b)"
)
_HOURS_LOOKBACK = 60
PARTS_IN: dict[tuple[str | None, str | None], int] = {
    (larger, smaller): parts
    for larger, (smaller, parts) in lexicon.load("units")["compounds"].items()
}
_PART_OF = lexicon.inverted(lexicon.load("units")["compound_spellings"])
_PART_SPELLED = re.compile(rf" ?({any_of(_PART_OF)})(?![^\W\d])")
_POUNDS = re.compile(r" pounds?(?!\w)")
_WEIGHING = lexicon.finder(lexicon.load("units")["weighing"]["words"])
_BETWEEN_PARTS = ("", ",", "and", "und", "et", "y")
# As tools print a duration: 2h30m, 3d4h, and PT2H30M of ISO 8601.
_COMPACT_DURATION = re.compile(
    r"(?:(?=\d+[dhm]\d)(\d{1,4}d)?(\d{1,3}h)?(\d{1,3}m)?(\d\d?s)?(?<=[hms])"
    r"|P(\d\d?Y)?(\d{1,3}M)?(\d{1,3}W)?(\d{1,3}D)?"
    r"(?:T(\d{1,3}(?:\.\d\d?)?H)?(\d{1,4}M)?(\d{1,6}(?:\.\d{1,9})?S)?)?(?<=[YMWDHS]))(?![\w-])"
)
_CLOCK_UNITS = ("day", "hour", "minute", "second")
_COMPACT_UNITS = (*_CLOCK_UNITS, "year", "month", "week", *_CLOCK_UNITS)  # of the groups above


def share_across_range(first: Mention, second: Mention, lower: str) -> None:
    """In "3 to 5 days" and "$10-20", what is written once holds for both ends."""
    low, high = first.value, second.value
    if not (isinstance(low, Quantity) and isinstance(high, Quantity)):
        return
    join = lower[first.end : second.start].strip()
    if join not in _RANGE_JOINS or "ordinal" in (low.form, high.form):
        return
    if join.isalpha() and low.form == "bare" and 1900 <= low.value <= 2100:
        return
    if low.unit and high.unit != low.unit and (high.unit or DIMENSION_OF[low.unit] != "money"):
        return
    if low.scale == 1 and high.scale > 1 and low.value * high.scale <= high.value:
        low.value, low.step, low.scale = low.value * high.scale, low.step * high.scale, high.scale
        low.form = "digits"
    money_first = DIMENSION_OF[high.unit] == "money" and not lower[second.start].isdigit()
    if low.unit is None and high.unit and not money_first:
        low.unit = high.unit
        low.form = "words" if low.form == "words" else "digits"
    elif high.unit is None and DIMENSION_OF[low.unit] == "money" and not join.isalpha():
        high.unit, high.form = low.unit, "digits"


def read_compact_duration(text: str, at: int) -> Mention | None:
    found = _COMPACT_DURATION.match(text, at)
    if not found:
        return None
    written = zip(found.groups(), _COMPACT_UNITS, strict=True)
    parts = [(Decimal(part[:-1]), unit) for part, unit in written if part]
    if not parts:
        return None
    if text[at] == "P":  # P1Y0M0D is a year
        parts = [part for part in parts if part[0]] or parts
    last, smallest = parts[-1]
    total = sum((convert(number, unit, smallest)[0] for number, unit in parts), Decimal(0))
    return Mention(at, found.end(), Quantity(total, step_of(last), smallest))


def join_parts(mentions: list[Mention], lower: str) -> list[Mention]:
    """Read "2 hours and 30 minutes" or "7 lb 4 oz" as one quantity, in its smaller unit."""
    joined = mentions[:1]
    for mention in mentions[1:]:
        first, second = joined[-1].value, mention.value
        if isinstance(first, Quantity) and isinstance(second, Quantity):
            larger, between = _as_part(first, joined[-1].end, lower)
            smaller, end = _as_part(second, mention.end, lower) if larger else (None, 0)
            parts = PARTS_IN.get((larger, smaller))
            gap = lower[between : mention.start].strip() if parts else None
            # "1 hour, 90 minutes" is a list, and so is "6 ft and 2 in stock".
            is_whole = second.value >= (parts or 0)
            is_list = (gap == "," and is_whole) if second.unit else (gap or is_whole)
            if parts and gap in _BETWEEN_PARTS and not is_list:
                second.value += first.value * parts
                second.unit, second.hedge = smaller, first.hedge
                second.form = "words" if second.form == "words" else "digits"
                joined[-1] = Mention(joined[-1].start, end, second)
                continue
        joined.append(mention)
    return joined


def _as_part(quantity: Quantity, end: int, lower: str) -> tuple[str | None, int]:
    """Its unit as one part of a compound, and where that ends. Here "m" is a minute."""
    if quantity.unit:
        return "minute" if quantity.unit == "m" else quantity.unit, end
    spelled = _PART_SPELLED.match(lower, end)
    return (_PART_OF[spelled[1]], spelled.end()) if spelled else (None, end)


def read_pounds(mentions: list[Mention], lower: str) -> None:
    """Pounds are as often money, unless the text speaks of weight."""
    if not _WEIGHING.search(lower):
        return
    for index, (start, end, value) in enumerate(mentions):
        if isinstance(value, Quantity) and not value.unit and (unit := _POUNDS.match(lower, end)):
            value.unit, value.form = "lb", "words" if value.form == "words" else "digits"
            mentions[index] = Mention(start, unit.end(), value)


def as_hour(value: Value) -> Moment | None:
    """A bare number as the hour of the day that it could be."""
    if isinstance(value, Quantity) and value.form == "bare" and 1 <= value.value <= 24:
        return Moment(minutes=int(value.value) % 24 * 60, half_day=value.value <= 12)
    return None


def read_hours(mentions: list[Mention], lower: str) -> None:
    """In "open from 8 to 5" and "closes at 6" the bare numbers are times."""
    for index, (start, end, value) in enumerate(mentions):
        hour = as_hour(value)
        if not hour or not _BEFORE_HOURS.search(lower, max(0, start - _HOURS_LOOKBACK), start):
            continue
        last = mentions[index + 1] if index + 1 < len(mentions) else None
        until = last and lower[end : last.start].strip() in _HOURS["joins"] and as_hour(last.value)
        if last and until and _AFTER_HOURS.match(lower, last.end):
            mentions[index + 1] = last._replace(value=until)
        elif not (
            lower.endswith(tuple(_HOURS["alone"]), 0, start - 1) and _AFTER_HOURS.match(lower, end)
        ):
            continue
        mentions[index] = Mention(start, end, hour)
