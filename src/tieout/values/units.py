"""Currencies and measures, and how they convert."""

from decimal import Decimal

from tieout import lexicon

_UNITS = lexicon.load("units")
ANY_CURRENCY = "¤"
CURRENCY_OF = lexicon.inverted(_UNITS["currencies"])
MEASURE_OF = lexicon.inverted({unit: entry[2] for unit, entry in _UNITS["measures"].items()})
MINOR_WORDS = lexicon.entry_set(_UNITS["minor"]["words"])
_FAMILY_OF = lexicon.inverted(_UNITS["families"])
_SIZES = {unit: Decimal(entry[1]) for unit, entry in _UNITS["measures"].items()}
DIMENSION_OF: dict[str | None, str | None] = {
    None: None,
    ANY_CURRENCY: "money",
    **dict.fromkeys(_UNITS["currencies"], "money"),
    **{unit: entry[0] for unit, entry in _UNITS["measures"].items()},
}
_BINARY = {"KB": "KiB", "MB": "MiB", "GB": "GiB", "TB": "TiB", "PB": "PiB"}
_CALENDAR_DAYS = {"month": Decimal(30), "year": Decimal(365)}


def same_currency(first: str, second: str) -> bool:
    return (
        first == second
        or ANY_CURRENCY in (first, second)
        or _FAMILY_OF.get(first) == second
        or _FAMILY_OF.get(second) == first
    )


def convert(value: Decimal, source: str, target: str) -> tuple[Decimal, ...]:
    """The value in another unit of its dimension: more than one where usage differs."""
    if source == target:
        return (value,)
    if source == "m" and DIMENSION_OF[target] == "time":  # "15m" and "12m"
        source = "month" if target in _CALENDAR_DAYS else "minute"
    elif target == "m" and DIMENSION_OF[source] == "time":
        target = "month" if source in _CALENDAR_DAYS else "minute"
    dimension = DIMENSION_OF[source]
    if dimension != DIMENSION_OF[target]:
        return ()
    if dimension == "money":
        return (value,) if same_currency(source, target) else ()
    if dimension == "temperature":
        return (value * 9 / 5 + 32,) if target == "°F" else ((value - 32) * 5 / 9,)
    exact = value * _SIZES[source] / _SIZES[target]
    if dimension == "data":
        binary = _SIZES[_BINARY.get(source, source)] / _SIZES[_BINARY.get(target, target)]
        return exact, value * binary
    if source == "day" and target in _CALENDAR_DAYS:
        return exact, value / _CALENDAR_DAYS[target]
    if target == "day" and source in _CALENDAR_DAYS:
        return exact, value * _CALENDAR_DAYS[source]
    return (exact,)


def in_base_unit(value: Decimal, unit: str | None) -> Decimal:
    """The value in the unit that its dimension is measured in; money stays as it is."""
    if unit == "°F":
        return convert(value, unit, "°C")[0]
    return value * _SIZES[unit] if unit in _SIZES else value
