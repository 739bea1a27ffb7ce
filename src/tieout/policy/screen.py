"""The `[screen]` table."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from tieout.policy.settings import Settings

_SHORTEST_CANARY = 8


class ScreenPolicy(Settings):
    """What counts as an injection, and how a leak of the system prompt is known."""

    allow: tuple[str, ...] = ()
    review_above: float = Field(0.6, ge=0, le=1)
    block_above: float = Field(0.85, ge=0, le=1)
    classifier: str | None = Field(None, min_length=1)
    label: str | None = None
    canary: str | None = None

    @field_validator("allow")
    @classmethod
    def _no_blank_phrase(cls, phrases: tuple[str, ...]) -> tuple[str, ...]:
        if not all(phrase.strip() for phrase in phrases):
            raise ValueError("a phrase is empty")
        return phrases

    @field_validator("canary")
    @classmethod
    def _unlike_chance(cls, canary: str | None) -> str | None:
        if canary is not None and sum(map(str.isalnum, canary)) < _SHORTEST_CANARY:
            raise ValueError(f"it needs at least {_SHORTEST_CANARY} letters or digits")
        return canary

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.review_above > self.block_above:
            raise ValueError("review_above must not be more than block_above")
        if self.label and not self.classifier:
            raise ValueError("label goes with classifier")
        return self
