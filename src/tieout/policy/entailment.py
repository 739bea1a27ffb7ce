"""The `[entailment]` table."""

from tieout.policy.settings import Settings


class EntailmentPolicy(Settings):
    """How local entailment reads prose."""
