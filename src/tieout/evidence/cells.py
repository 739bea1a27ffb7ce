"""One key and its value as facts, and as labels of the record that holds them."""

import re
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from tieout.evidence.facts import Amount, Fact, Field, Record
from tieout.evidence.fields import KEYS, with_terms
from tieout.evidence.measures import Measure
from tieout.evidence.sheet import Sheet
from tieout.text.terms import implied_terms, quantity_terms, value_terms
from tieout.text.tokens import Label, read_label, split_key
from tieout.values import Code, Locale, Mention, Moment, Quantity, Value, read_cell
from tieout.values.codes import key_of
from tieout.values.joins import as_hour
from tieout.values.moments import clock_of
from tieout.values.quantities import MAX_DIGITS
from tieout.values.types import ONE
from tieout.values.units import ANY_CURRENCY, CURRENCY_OF, DIMENSION_OF

_WORD_VALUES = {"true": True, "false": False, "null": None, "none": None, "nan": None}
_PLAIN_NUMBER = re.compile(r"-?\d{1,20}\.\d{1,20}")
_SERIAL = re.compile(r"([A-Za-z]{2,12}[-_]?)([0-9]{5,30})")
_EPOCH_RANGE = range(10**9 // 2, 4 * 10**9)
_COMPACT_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])")
_YEAR_AND_MONTH = re.compile(r"(?P<year>(?:19|20)\d\d)(?P<month>0[1-9]|1[0-2])")
_MONTH_AND_YEAR = re.compile(r"(?P<month>0[1-9]|1[0-2])/(?P<year>[2-5]\d)")
_TIMED = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:\.\d{1,9})?))?")
_IN_SECONDS = {frozenset(key.split("_")) for key in KEYS["seconds"]}
_SHORTEST_INSTANT = 7  # as a power of ten
_MAX_NAME_WORDS = 12


class _Text(NamedTuple):
    """All that follows from the text of a cell alone. Most texts come round many times."""

    text: str
    number: Decimal | None = None  # where it is nothing but a plain number
    value: Value | None = None
    label: Label | None = None
    code: str | None = None  # a further key that it can be looked up by
    is_simple: bool = False  # one name, date or code, that its key cannot make more of


def amount_of(quantity: Quantity, field: Field, measure: Measure) -> Amount:
    if quantity.scale != 1 or DIMENSION_OF[quantity.unit] not in (None, "money"):
        number = quantity.value / quantity.scale if quantity.scale != 1 else quantity.value
        return Amount(number, quantity.unit or field.unit, quantity.scale, False, measure.currency)
    return _bare_amount(quantity.value, quantity.unit, field, measure)


def _bare_amount(number: Decimal, unit: str | None, field: Field, measure: Measure) -> Amount:
    if not (unit or field.unit or field.scale or measure.unit or measure.scale):
        return tuple.__new__(Amount, (number, None, ONE, False, measure.currency))  # twice as quick
    unit = unit or field.unit or (measure.unit if field.inherits else None)
    scale = field.scale or (measure.scale if DIMENSION_OF[unit] != "ratio" else None)
    if scale and (field.nature == "count" if scale < 1 else not (field.is_scaled or field.scale)):
        scale = None
    if unit == ANY_CURRENCY and measure.currency:
        unit = measure.currency
    return Amount(number, unit, scale or ONE, scale is not None, measure.currency)


def typed(value: Value, field: Field, measure: Measure) -> Amount | Moment | Code | None:
    if isinstance(value, Quantity):
        return amount_of(value, field, measure) if value.value.is_finite() else None
    return value


@lru_cache(maxsize=10_000)
def _read_text(raw: str, locale: Locale) -> _Text:
    text = raw.strip()
    if not text or text.lower() in _WORD_VALUES:
        return _Text(text)
    is_whole = text.isascii() and text.isdigit() and len(text) <= MAX_DIGITS
    if is_whole or (not locale.decimal_comma and _PLAIN_NUMBER.fullmatch(text)):
        return _Text(text, Decimal(text))
    if (serial := _SERIAL.fullmatch(text)) and (prefix := _serial_prefix(serial[1])):
        key = prefix[0] + serial[2]
        own = Code(key, "code")
        label = Label(prefix[1] | {key}, ((key,),), (Mention(0, len(text), own),))
        return _Text(text, None, own, label, None, True)
    label = read_label(text, locale)
    value = read_cell(text, locale, label.mentions)
    if isinstance(value, Quantity):
        is_band = value.hedge and "+" in text  # "90+" names its row
        value = None if is_band or (value.form == "words" and not value.unit) else value
    code = key_of(text) if " " not in text and text.lower() not in CURRENCY_OF else None
    if type(value) is Code and value.key == code:
        code = None
    is_simple = (
        type(value) is not Quantity
        and (value is not None or not label.mentions)
        and len(label.words) <= _MAX_NAME_WORDS
        and not _TIMED.fullmatch(text)
    )
    return _Text(text, None, value, label, code, is_simple)


@lru_cache(maxsize=1_000)
def _serial_prefix(prefix: str) -> tuple[str, frozenset[str]] | None:
    """The key and terms of a prefix that makes an id of any digits, as in most long tables."""
    sample, key = read_label(f"{prefix}99999"), key_of(f"{prefix}99999")
    values = [mention.value for mention in sample.mentions]
    is_code = values == [Code(key, "code")] and sample.words == ((key,),)
    return (key_of(prefix), sample.terms - {key}) if is_code else None


def add_cell(
    sheet: Sheet,
    record: Record,
    field: Field,
    place: str,
    raw: Any,
    measure: Measure,
    locale: Locale,
) -> None:
    if isinstance(raw, str):
        text, number, value, label, code, is_simple = _read_text(raw, locale)
        if is_simple and label:
            assert not isinstance(value, Quantity)
            fact = Fact(record, field, place, text, value, label)
            sheet.add(fact)
            record.names.append(label)
            record.own |= label.terms
            if code is not None:
                sheet.codes[code].append(fact)
        elif number is not None:
            amount = _bare_amount(number, None, field, measure)
            _add_number(sheet, Fact(record, field, place, raw, amount))
        elif isinstance(value, Quantity):
            sheet.add(Fact(record, field, place, text, typed(value, field, measure)))
            hour = text[-1] == "h" and clock_of(text[:-1].strip().zfill(2) + "00")  # "14 h"
            if hour and not KEYS["clock"].isdisjoint(_words(field.name)):
                sheet.add(Fact(record, field, place, text, hour, embedded=True))
            record.own.update(quantity_terms(value.value, value.unit))
        elif label:
            _add_text(sheet, Fact(record, field, place, text, value, label), code, measure)
        elif text:
            add_cell(sheet, record, field, place, _WORD_VALUES[text.lower()], measure, locale)
    elif raw is None or isinstance(raw, bool):
        sheet.add(Fact(record, field, place, raw))
        if raw:
            record.hints |= field.label.terms
    else:
        number = raw if type(raw) is Decimal else Decimal(repr(raw) if type(raw) is float else raw)
        if number.is_finite() and abs(number.adjusted()) <= MAX_DIGITS:
            amount = _bare_amount(number, None, field, measure)
            _add_number(sheet, Fact(record, field, place, raw, amount))


def _add_number(sheet: Sheet, fact: Fact) -> None:
    field, own, written, amount = fact.field, fact.record.own, fact.text, fact.amount
    number = amount.number
    sheet.add(fact)
    is_whole = written.isdecimal()
    if amount.unit or not is_whole:
        own.update(quantity_terms(number, amount.unit))
    if is_whole and len(written) >= 3:
        sheet.codes[written].append(fact)  # any whole number may be an identifier
        own.add(written)
        is_time = len(written) == 4 and not KEYS["clock"].isdisjoint(_words(field.name))
        if is_time and not amount.unit and (clock := clock_of(written)):
            sheet.add(Fact(fact.record, field, fact.place, fact.raw, clock, embedded=True))
        if len(written) == 6 and not KEYS["month"].isdisjoint(_words(field.name)):
            _add_month(sheet, fact, _YEAR_AND_MONTH.fullmatch(written))
        if written[0] == "0":
            own.update(quantity_terms(number, amount.unit))
    elif is_whole and field.label.words:
        own.add(f"{field.label.words[-1][0]} {written}")
    if is_whole and not (amount.unit or int(written) % 60) and _words(field.name) in _IN_SECONDS:
        seconds = Amount(number, "second")
        sheet.add(Fact(fact.record, field, fact.place, fact.raw, seconds, embedded=True))
    if number.adjusted() >= _SHORTEST_INSTANT and not KEYS["instant"].isdisjoint(
        _words(field.name)
    ):
        _add_instant(sheet, fact, int(number))


@lru_cache(maxsize=5_000)
def _words(name: str) -> frozenset[str]:
    return frozenset(" ".join(map(split_key, name.split())).lower().split())


def _add_instant(sheet: Sheet, fact: Fact, number: int) -> None:
    """A number under such a key is also a date: 20250314, or a time since the epoch."""
    digits = str(number)
    if _COMPACT_DATE.fullmatch(digits):
        moment = Moment(int(digits[:4]), int(digits[4:6]), int(digits[6:]))
    elif len(digits) in (10, 13, 16, 19) and int(digits[:10]) in _EPOCH_RANGE:
        at = datetime.fromtimestamp(int(digits[:10]), UTC)
        moment = Moment(at.year, at.month, at.day, at.hour * 60 + at.minute, zone=(0,))
    else:
        return
    _add_moment(sheet, fact, moment)


def _add_month(sheet: Sheet, fact: Fact, found: re.Match[str] | None) -> None:
    if found:
        year = int(found["year"])
        _add_moment(sheet, fact, Moment(year + 2000 * (year < 100), int(found["month"])))


def _add_moment(sheet: Sheet, fact: Fact, moment: Moment) -> None:
    sheet.add(Fact(fact.record, fact.field, fact.place, fact.raw, moment, embedded=True))
    fact.record.own.update(value_terms(moment), implied_terms(moment))


def _add_durations(sheet: Sheet, fact: Fact, found: re.Match[str]) -> None:
    """01:45:30 is a number of seconds. 3:42 is of minutes or of seconds, and does not say which."""
    number = Decimal(int(found[1]) * 60 + int(found[2]))
    amounts = [Amount(number, "minute"), Amount(number, "second")]
    for amount in [Amount(number * 60 + Decimal(found[3]), "second")] if found[3] else amounts:
        sheet.add(Fact(fact.record, fact.field, fact.place, fact.raw, amount, embedded=True))


def _add_text(sheet: Sheet, fact: Fact, code: str | None, measure: Measure) -> None:
    record, label = fact.record, fact.label
    assert label
    sheet.add(fact)
    if len(label.words) > _MAX_NAME_WORDS:
        record.hints |= label.terms
    else:
        record.names.append(label)
        record.own |= label.terms
    if fact.value is None and label.mentions:
        add_mentions(sheet, record, fact.field, fact.place, fact.raw, label, measure)
        if len(label.mentions) == 2 and not KEYS["hours"].isdisjoint(_words(fact.field.name)):
            for hour in filter(None, (as_hour(mention.value) for mention in label.mentions)):
                sheet.add(Fact(record, fact.field, fact.place, fact.raw, hour, embedded=True))
    if ":" in fact.text and (timed := _TIMED.fullmatch(fact.text)):
        if not KEYS["duration"].isdisjoint(_words(fact.field.name)):
            _add_durations(sheet, fact, timed)
    elif len(fact.text) == 5 and not KEYS["expiry"].isdisjoint(_words(fact.field.name)):
        _add_month(sheet, fact, _MONTH_AND_YEAR.fullmatch(fact.text))
    if code is not None:
        sheet.codes[code].append(fact)


def add_mentions(
    sheet: Sheet,
    record: Record,
    field: Field,
    place: str,
    text: str,
    label: Label,
    measure: Measure,
) -> None:
    """The values inside a short text, such as the 2 of "2 business days"."""
    if label.mentions and (bands := label.bands):  # a band's own name tells what its ends are
        field = with_terms(field, bands)
    for mention in label.mentions:
        value = typed(mention.value, field, Measure(measure.currency))
        sheet.add(Fact(record, field, place, text, value, embedded=True))
