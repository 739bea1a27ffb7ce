"""The `[proxy]` table."""

from tieout.policy.settings import Settings


class ProxyPolicy(Settings):
    """The limits of the proxy."""
