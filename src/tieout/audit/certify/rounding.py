"""Rounding that never makes a figure look better, or surer, than it is."""

import math

_NOISE = 6  # decimal places, beyond which a float's error lies


def rounded(value: float, digits: int) -> float:
    """With more digits where fewer would make some look like none, or most like all."""
    while round(value, digits) in (0, 100) and round(value, digits) != round(value, _NOISE):
        digits += 1
    return round(value, digits)


def outwards(one: float, other: float, digits: int) -> tuple[float, float]:
    """Two bounds in order, so that neither is printed inside a level that it lies outside."""
    low, high = (round(bound * 10**digits, _NOISE) for bound in sorted((one, other)))
    return math.floor(low) / 10**digits, math.ceil(high) / 10**digits
