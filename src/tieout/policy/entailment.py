"""The `[entailment]` table."""

from pydantic import Field

from tieout.policy.settings import Settings


class EntailmentPolicy(Settings):
    """How local entailment reads prose."""

    model: str | None = Field(None, min_length=1)
    review_above: float = Field(0.45, ge=0, le=1)
    max_claims: int = Field(100, ge=1)
