"""The `[service_levels]` table."""

from tieout.policy.settings import Settings


class ServiceLevels(Settings):
    """What an agent must reach to be ready."""
