"""Whether a stated figure agrees with a number of the evidence, by its own precision and hedge."""

from collections.abc import Collection
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from enum import IntEnum

from tieout.evidence.facts import Amount
from tieout.policy import Tolerance
from tieout.values import Quantity
from tieout.values.types import ONE
from tieout.values.units import DIMENSION_OF, convert, same_currency

_ABOUT_AT_MOST = Decimal("0.1")
_FIVES_AT_MOST = Decimal("0.03")
_BOUND_AT_MOST = Decimal("0.25")
_LARGEST_RATIO = 20
_ANY_LENGTH = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)


class Fit(IntEnum):
    EXACT = 0
    ROUNDED = 1
    BOUND = 2  # "over 2 million" for 2.1 million


def significant_digits(quantity: Quantity) -> int:
    digits = f"{abs(quantity.value) / quantity.step:.0f}"
    return len(digits if quantity.step < quantity.scale else digits.rstrip("0"))


def margins(claim: Quantity, tolerance: Tolerance) -> tuple[Decimal, Decimal]:
    """How far below and above the stated size the true one may lie."""
    size = abs(claim.value)
    half = max(claim.step / 2, tolerance.absolute, tolerance.relative * size)
    if not claim.hedge or not size:
        return half, half
    digits = size.normalize().as_tuple()
    place = max(claim.step, ONE.scaleb(int(digits.exponent)))
    loose = min(place / 2, size * _ABOUT_AT_MOST)
    if digits.digits[-1] == 5:  # "about 175" may be rounded to fives
        loose = max(loose, min(place * 5 / 2, size * _FIVES_AT_MOST))
    loose = max(half, loose)
    if claim.hedge == "about":
        return loose, loose
    beyond = max(loose, claim.step, min(place, size * _BOUND_AT_MOST))
    return (
        (Decimal(0), beyond)
        if claim.hedge == "over"
        else (beyond, half if claim.hedge == "nearly" else Decimal(0))
    )


def readings(claim: Quantity, amount: Amount, scales: Collection[Decimal] = ()) -> list[Decimal]:
    """What the amount may be in the claim's unit, likeliest first; none if it cannot be that."""
    full = amount.full
    claimed, held = DIMENSION_OF[claim.unit], DIMENSION_OF[amount.unit]
    if claim.unit and amount.unit:
        found = list(convert(full, amount.unit, claim.unit))
        if (
            claimed == held == "money"
            and amount.currency
            and not same_currency(amount.currency, claim.unit)
        ):
            return [] if len(amount.unit) == 1 else found
    elif claim.unit and claimed == "ratio":
        as_percent = [amount.number]
        if abs(amount.number) <= _LARGEST_RATIO:
            as_percent.insert(abs(amount.number) > 1, amount.number * 100)
        return [convert(n, "%", claim.unit)[0] for n in as_percent] + [amount.number] * (
            claim.unit == "bp"
        )
    elif claim.unit and claimed == "money" and amount.currency:
        found = [full] if same_currency(amount.currency, claim.unit) else []
    elif held == "ratio":
        return [full, full / 100] if claim.value != 0 and claim.step < Decimal("0.1") else [full]
    else:
        found = [full, amount.number] if amount.scale < 1 else [full]
    if amount.scale == 1 and claim.scale != 1 and found:
        found += [found[0] * scale for scale in scales]
    return found


def fit(claim: Quantity, reading: Decimal, below: Decimal, above: Decimal) -> Fit | None:
    """Compares sizes only; the sign is judged with the claim's words."""
    gap = abs(reading) - abs(claim.value)
    if not gap:
        return Fit.EXACT
    if not -below <= gap <= above:
        return None
    return Fit.BOUND if claim.hedge in ("over", "under") else Fit.ROUNDED


def restate(text: str, claim: Quantity, value: Decimal, decimal_comma: bool) -> str:
    """The right value, written the way that the claim wrote the wrong one."""
    digits = [position for position, c in enumerate(text) if c.isdigit()]
    is_cents = claim.unit == "¤"
    number = abs(value) * 100 if is_cents else abs(value) / claim.scale
    places = max(0, -(claim.step / claim.scale).adjusted()) if not is_cents else 0
    exact = max(0, -int(number.normalize().as_tuple().exponent))
    if exact > places and (exact <= 2 or number < 10**-places * 10):
        places = (
            2
            if DIMENSION_OF[claim.unit] == "money" and claim.scale == 1 and number >= 1
            else min(exact, max(2, 2 - number.adjusted()))
        )
    rounded = (
        _ANY_LENGTH.quantize(number, ONE.scaleb(-places)) if number.adjusted() < 20 else number
    )
    written = f"{rounded:,f}" if claim.form != "bare" else f"{rounded:f}"
    if decimal_comma:
        written = written.translate(str.maketrans(",.", ".,"))
    sign = "-" if value < 0 else "+" if text[0] == "+" else ""
    if not digits or " " in text[digits[0] : digits[-1]].strip("0123456789,. "):
        return f"{sign}{written} {claim.unit or ''}".strip()
    prefix = "".join(c for c in text[: digits[0]] if c not in "+-−–(")
    return sign + prefix + written + text[digits[-1] + 1 :].rstrip(")")
