"""Refuses a conversation that the provider keeps, and the framework does not show."""

from collections.abc import Mapping
from typing import Any

from tieout.errors import GuardError

_SETTINGS = ("previous_response_id", "auto_previous_response_id", "conversation", "conversation_id")


def refuse_held_history(settings: Mapping[str, Any], remedy: str) -> None:
    """`remedy` is how this framework passes the whole conversation."""
    for name, value in settings.items():
        # With "auto", Pydantic AI takes the id from messages that it has in full.
        if name.removeprefix("openai_") in _SETTINGS and value and value != "auto":
            raise GuardError(
                f"with {name} the provider keeps the blocked drafts and hides the evidence; "
                f"pass {remedy}"
            )
