"""Cohen's kappa for two yes-or-no ratings, with an interval that holds for few cases."""

import random
from collections.abc import Sequence

from pydantic import BaseModel

_DRAWS = 4000
_TAIL = _DRAWS // 40  # 2.5% on each side
_JEFFREYS_PRIOR = 0.5


class Kappa(BaseModel):
    """1 is full agreement, and 0 is what chance gives. `low` to `high` is a 95% interval."""

    value: float
    low: float
    high: float


def kappa(both: int, only_first: int, only_second: int, neither: int) -> Kappa | None:
    """None unless the first rating has cases of both kinds.

    The usual standard error, and a bootstrap, give an interval of no width where a few cases all
    agree. So this one is drawn from the posterior of the four shares, with a fixed seed.
    """
    if not (both + only_first and only_second + neither):
        return None
    counts = (both, only_first, only_second, neither)
    gamma = random.Random(0).gammavariate
    drawn = sorted(
        _kappa_of([gamma(count + _JEFFREYS_PRIOR, 1) for count in counts]) for _ in range(_DRAWS)
    )
    value = _kappa_of(counts)
    return Kappa(value=value, low=min(value, drawn[_TAIL]), high=max(value, drawn[-_TAIL - 1]))


def _kappa_of(cells: Sequence[float]) -> float:
    a, b, c, d = cells
    return 2 * (a * d - b * c) / ((a + b) * (b + d) + (a + c) * (c + d))
