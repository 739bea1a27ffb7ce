"""What a run can be found by. An entry stores its keys, so no later release need agree on them.

A word is its own key, and every other key has a colon. None has a space.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal

from tieout.ledger.chain import digest
from tieout.report import Finding, Report
from tieout.values import Code, Locale, Moment, Quantity, Value, detect_locale, read_cell, scan
from tieout.values.types import ONE

EVERY_RUN, QUEUED, REVIEWED = "is:run", "is:queued", "is:reviewed"

_WORD = re.compile(r"[^\W_]{1,40}")
_TRACED_RULES = ("figure.", "identifier.", "date.", "comparison.counted")
_LONGEST_KEY = 80


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def id_key(own_id: str | int) -> str:
    return f"id:{digest(str(own_id))[:32]}"


def value_keys(value: Value) -> list[str]:
    """The same for every spelling of a value. The first is the most exact."""
    if isinstance(value, Quantity):
        keys = [f"number:{abs(value.value).normalize()}"]
    elif isinstance(value, Code):
        keys = [f"code:{'_'.join(value.key.split())}"]
    else:
        keys = [key for reading in value.readings() for key in _moment_keys(reading)]
    return [key if len(key) <= _LONGEST_KEY and key.isprintable() else id_key(key) for key in keys]


def _moment_keys(moment: Moment) -> Iterator[str]:
    """A date is also found without its time, and without its year."""
    day = f"{moment.month}-{moment.day}"
    yield f"date:{moment.year}-{day}-{moment.period}-{moment.minutes}"
    if moment.day:
        yield f"date:{moment.year}-{day}-None-None"
        yield f"date:None-{day}-None-None"


def said_in(report: Report) -> Iterator[tuple[Finding, list[Value]]]:
    """Each value of a draft as it was written, and as its source has it before any rounding."""
    findings = [f for f in report.findings if f.text and f.rule.startswith(_TRACED_RULES)]
    locale = detect_locale(report.answer) if findings else Locale()
    for finding in findings:
        values = [mention.value for mention in scan(finding.text or "", locale)]
        if finding.verdict == "supported" and not finding.formula and finding.sources:
            values += _plain_number(finding.sources[0].value)
        yield finding, values


def keys_of(reports: Iterable[Report]) -> set[str]:
    values = (value for report in reports for _, said in said_in(report) for value in said)
    return {key for value in values for key in value_keys(value)}


def read_value(text: str) -> Value | None:
    """The value that a search asks for, if it is no more than one."""
    text = text.strip()
    mentions = scan(text, detect_locale(text))
    if (
        len(mentions) == 1
        and len(words_in(text)) <= len(words_in(text[slice(*mentions[0][:2])])) + 1
    ):
        return mentions[0].value
    return read_cell(text, detect_locale(text))


def _plain_number(text: str) -> list[Value]:
    with suppress(ArithmeticError):
        if (number := Decimal(text)).is_finite():
            return [Quantity(number, ONE)]
    return []
