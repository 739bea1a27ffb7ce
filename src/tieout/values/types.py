"""The kinds of value. Each keeps how it was written, so that rounding is judged from the claim."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

ONE = Decimal(1)


def is_whole(number: Decimal) -> bool:
    """`number % 1` raises on a number with more digits than Decimal works to."""
    return number == number.to_integral_value()


@dataclass(slots=True)
class Quantity:
    value: Decimal  # with the scale applied: 2.4M is 2400000
    step: Decimal  # the place of the last written digit, with the scale applied
    unit: str | None = None
    scale: Decimal = ONE
    hedge: str | None = None  # about, nearly, over or under
    signed: bool = False  # a plus or minus was written
    form: Literal["digits", "bare", "words", "ordinal"] = "digits"  # bare: nothing but digits


class Moment(NamedTuple):
    """A date, a time or a period. Parts that were not written are None."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    minutes: int | None = None  # since midnight
    period: str | None = None  # q1 to q4, h1 or h2
    swappable: bool = False  # 01/02/2024: the day and the month may be the other way round
    half_day: bool = False  # 3:30 with no a.m. or p.m.
    weekday: int | None = None  # as written beside the date; Monday is 0
    zone: tuple[int, ...] = ()  # minutes east of UTC; two are those of winter and of summer

    def as_date(self, default_year: int | None = None) -> date | None:
        year = self.year or default_year
        try:
            return date(year, self.month, self.day) if year and self.month and self.day else None
        except ValueError:
            return None

    def readings(self) -> tuple["Moment", ...]:
        if self.swappable:
            return self, self._replace(month=self.day, day=self.month)
        return (self,)


class Code(NamedTuple):
    """An identifier. `key` is the same for every spelling of it."""

    key: str
    kind: Literal["code", "short", "letters", "email", "url", "phone", "suffix"]


Value = Quantity | Moment | Code


class Mention(NamedTuple):
    start: int
    end: int
    value: Value
