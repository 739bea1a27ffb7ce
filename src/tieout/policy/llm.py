"""The `[llm]` table."""

from typing import Literal

from pydantic import Field

from tieout.policy.settings import Settings


class LlmPolicy(Settings):
    """What a language model is asked about an answer, where one is given."""

    checks: tuple[Literal["claims", "failures", "role"], ...] = ("claims", "failures", "role")
    role: str | None = Field(None, min_length=1)
    max_claims: int = Field(60, ge=1)
    max_evidence_chars: int = Field(100_000, ge=1000)
    timeout: float = Field(30.0, gt=0, allow_inf_nan=False)
    reply_tokens: int = Field(4000, ge=1)
