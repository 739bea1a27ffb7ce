"""Guards an agent through one changed base URL: OpenAI's, Azure's and Anthropic's APIs."""

from tieout.server.proxy.proxy import Proxy

__all__ = ["Proxy"]
