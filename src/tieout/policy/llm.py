"""The `[llm]` table."""

from tieout.policy.settings import Settings


class LlmPolicy(Settings):
    """How a language model is asked."""
