"""What the back ends have in common that reach a service through its SDK."""

from copy import copy
from typing import Any, Self

from tieout.models.chat import Json, fingerprint_of


class HostedModel:
    _client: Any
    _options: Json

    @property
    def fingerprint(self) -> str:
        """Changes with the endpoint and the options, which shape a reply as the name does."""
        return fingerprint_of(getattr(self._client, "base_url", ""), self._options)

    def _single_try(self, timeout: float) -> Self:
        """The same model without the SDK's retries, for a caller that makes and counts its own."""
        model = copy(self)
        if hasattr(self._client, "with_options"):  # a wrapper around a client may lack it
            model._client = self._client.with_options(max_retries=0, timeout=timeout)
        return model
