"""One module for each API: where its text stands, and how its streams are made."""

from tieout.server.proxy.dialects.base import Choice, Dialect, Edit, StreamFailed
from tieout.server.proxy.dialects.chat import Chat
from tieout.server.proxy.dialects.messages import Messages
from tieout.server.proxy.dialects.responses import Responses

__all__ = ["Chat", "Choice", "Dialect", "Edit", "Messages", "Responses", "StreamFailed"]
