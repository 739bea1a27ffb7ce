"""Intervals and tests for rates."""

import math
from collections.abc import Collection

from pydantic import BaseModel

_Z_95 = 1.959963984540054


class Rate(BaseModel):
    """A count out of a total, with its 95% Wilson interval. Shares are null for a total of 0."""

    count: int
    total: int
    rate: float | None = None
    low: float | None = None
    high: float | None = None


def rate_of(count: int, total: int) -> Rate:
    if not total:
        return Rate(count=0, total=0)
    low, high = wilson_interval(count, total)
    return Rate(count=count, total=total, rate=count / total, low=low, high=high)


def wilson_interval(hits: float, total: float) -> tuple[float, float]:
    """The 95% Wilson score interval, which stays honest near 0 and 1 and for few cases."""
    share, spread = hits / total, _Z_95**2 / total
    centre = (share + spread / 2) / (1 + spread)
    reach = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return (centre - reach if hits else 0.0), (centre + reach if hits < total else 1.0)


def clustered_interval(clusters: Collection[tuple[float, float]]) -> tuple[float, float]:
    """The 95% interval of a share, from each case's (hits, total), where runs of a case are alike.

    It assumes the worst, that they all stand or fall together: it is the Wilson interval for the
    effective number of cases.
    """
    sizes = [size for _, size in clusters]
    share = math.fsum(hits for hits, _ in clusters) / math.fsum(sizes)
    cases = effective_size(sizes)
    return wilson_interval(share * cases, cases)


def effective_size(weights: Collection[float]) -> float:
    """Kish's measure of how many equal cases these are worth. It is at most their number."""
    return math.fsum(weights) ** 2 / math.fsum(weight**2 for weight in weights)


def cases_needed(share: float, limit: float) -> int | None:
    """How many cases at this share put the whole 95% interval on its side of the limit.

    None where no number does: at the limit itself, and for a limit of 0 or 1.
    """
    if math.isclose(share, limit) or not 0 < limit < 1:
        return None
    return math.ceil(_Z_95**2 * limit * (1 - limit) / (share - limit) ** 2)


def percentile(values: Collection[float], rank: float) -> float:
    """The least of the values that `rank` percent of them do not exceed."""
    return sorted(values)[max(math.ceil(len(values) * rank / 100) - 1, 0)]


def mcnemar_p(only_first: int, only_second: int) -> float:
    """The exact two-sided McNemar test: could a fair coin split the disagreements so unevenly?"""
    total = only_first + only_second
    # In logarithms, since 2**total is beyond a float from about a thousand cases on.
    whole = math.lgamma(total + 1) - total * math.log(2)
    tail = math.fsum(
        math.exp(whole - math.lgamma(k + 1) - math.lgamma(total - k + 1))
        for k in range(min(only_first, only_second) + 1)
    )
    return min(1.0, 2 * tail)
