"""The `[proxy]` table."""

from pydantic import Field

from tieout.policy.settings import Settings


class ProxyPolicy(Settings):
    """The limits of the proxy, and the tools that carry an answer. Times are in seconds."""

    answer_tools: tuple[str, ...] = ("final_result",)  # Pydantic AI's name
    max_body_mb: float = Field(32.0, gt=0, allow_inf_nan=False)
    timeout: float = Field(600.0, gt=0, allow_inf_nan=False)
    keep_alive: float = Field(10.0, gt=0, allow_inf_nan=False)
    history_mb: float = Field(16.0, ge=0, allow_inf_nan=False)
