"""The `[ledger]` and `[telemetry]` tables."""

from typing import Literal

from pydantic import Field, field_validator

from tieout.policy.settings import Settings


class LedgerPolicy(Settings):
    """What is stored about a run, and which runs a person should look at."""

    on_failure: Literal["withhold", "release"] = "withhold"
    redact: tuple[str, ...] = ()
    review_share: float = Field(0.0, ge=0, le=1)

    @field_validator("redact")
    @classmethod
    def _no_blank_name(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not all(any(map(str.isalnum, name)) for name in names):
            raise ValueError("a field name has no letter or digit")
        return names


class TelemetryPolicy(Settings):
    """What goes to the OpenTelemetry provider that the user's own program has set up."""

    enabled: bool = True
    content: bool = False
