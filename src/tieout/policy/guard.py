"""The `[guard]` table."""

from pydantic import Field, field_validator

from tieout import lexicon
from tieout.policy.settings import Settings


class GuardPolicy(Settings):
    """How the guard of a live agent reacts. Times are in seconds."""

    shadow: bool = False
    repairs: int = Field(1, ge=0, le=10)
    max_rejections: int = Field(5, ge=0)
    retry_wait: float = Field(0.5, ge=0, allow_inf_nan=False)
    max_retry_wait: float = Field(10.0, ge=0, allow_inf_nan=False)
    footnotes: bool = False
    messages: dict[str, str] = Field(default_factory=dict)

    @field_validator("messages")
    @classmethod
    def _known_messages(cls, messages: dict[str, str]) -> dict[str, str]:
        known = lexicon.load("guard")["messages"]
        for name, text in messages.items():
            if name not in known:
                raise ValueError(f"unknown message {name!r}; choose from {', '.join(known)}")
            if not text.strip():
                raise ValueError(f"the message {name!r} is empty")
        return messages
