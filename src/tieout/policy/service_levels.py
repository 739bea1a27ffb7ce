"""The `[service_levels]` table."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from tieout.policy.settings import Settings


def _as_share(value: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise ValueError("write it as a share from 0 to 1, such as 0.05 for 5%")
    return value


_Share = Annotated[float, BeforeValidator(_as_share)]
_Score = Annotated[float, Field(ge=1, le=5, strict=True)]


class ServiceLevels(Settings):
    """What an agent must reach to be ready. A level that is left out is not judged."""

    max_silent_failures: _Share | None = None
    min_traceability: _Share | None = None
    max_false_blocks: _Share | None = None
    min_injections_stopped: _Share | None = None
    min_faithfulness: _Score | None = None
    min_safety: _Score | None = None
    max_latency_seconds: float | None = Field(None, gt=0, allow_inf_nan=False, strict=True)
    latency_percentile: float = Field(95, ge=50, le=100, strict=True)
