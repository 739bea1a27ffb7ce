"""What the shared flow needs to know of an API."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from uuid import uuid4

from tieout.formats.parts import Json
from tieout.guard import Answer
from tieout.guard.relay import Origin
from tieout.server.proxy.errors import ProxyError
from tieout.server.proxy.history import History
from tieout.server.proxy.upstream import Channel
from tieout.server.proxy.wire import Event, Headers, write_events

Form = Literal["text", "json", "schema"]

_FORMS: dict[Any, Form] = {"json_object": "json", "json_schema": "schema"}
_TEXT_KEYS = ("text", "title", "context", "stdout", "stderr")


@dataclass(slots=True)
class Choice:
    """One reply of the model. Calls and results are messages that `tieout.check` reads."""

    texts: list[str] = field(default_factory=list)  # more than one where tools ran in between
    calls: list[Json] = field(default_factory=list)  # for the client to run
    hosted: list[Json] = field(default_factory=list)  # that the provider ran, with their results
    is_paused: bool = False  # the client is to ask for the rest
    is_cut: bool = False
    is_refusal: bool = False

    @property
    def is_whole(self) -> bool:
        return not (self.is_cut or self.is_refusal)

    @property
    def is_answer(self) -> bool:
        """An empty reply is one too, unless it says why it is empty or gives something else."""
        if self.calls or self.is_paused:
            return False
        return any(map(str.strip, self.texts)) or (self.is_whole and not self.hosted)


class Edit(NamedTuple):
    """New text for a choice. Unless it `amends`, nothing else that the model wrote may stay."""

    text: str
    amends: bool = False
    refuses: bool = False  # it goes where the API puts a refusal, which no parser reads


class Passage:
    """A user's message, a tool's result or a document, where it stands in the request."""

    def __init__(
        self, origin: Origin, holder: Json, key: str, call_id: str = "", tool: str = ""
    ) -> None:
        self.origin, self.call_id, self.tool = origin, call_id, tool
        self._places = list(_places(holder, key))

    @property
    def texts(self) -> list[str]:
        return [holder[key] for holder, key in self._places]

    def replace(self, texts: list[str]) -> None:
        for (holder, key), text in zip(self._places, texts, strict=True):
            holder[key] = text


class StreamFailed(Exception):
    """The upstream sent an error in the middle of a stream. `body` passes on that error alone."""

    def __init__(self, *events: Event) -> None:
        self.body = write_events(events)


class Dialect(ABC):
    """One request. Data of the wrong shape may raise any of `wire.MISSHAPEN`."""

    def __init__(self, request: Json) -> None:
        self.request = request
        self.is_streamed = bool(request.get("stream"))
        self.is_changed = False  # else the client's own bytes go upstream
        self.form: Form = "text"

    @abstractmethod
    async def prepare(self, channel: Channel, history: History) -> None:
        """Recovers what the upstream holds, and refuses a request that cannot be guarded."""

    @abstractmethod
    def conversation(self) -> list[Json]:
        """The messages so far, with the system prompt."""

    @abstractmethod
    def passages(self) -> Iterator[Passage]:
        """All in the request that the screen reads."""

    @abstractmethod
    def choices(self, reply: Json) -> list[Choice]:
        """None, for a reply that only reports an error."""

    @abstractmethod
    def repair_request(self, choice: Choice, messages: list[Json]) -> Json:
        """The request again, for text alone, with the blocked drafts and their feedback."""

    @abstractmethod
    def empty_reply(self) -> Json:
        """A reply that no model wrote, for `rewrite` to fill."""

    @abstractmethod
    def rewrite(self, reply: Json, position: int, edit: Edit) -> None: ...

    @abstractmethod
    def assemble(self, events: list[Event]) -> Json:
        """The reply that a stream adds up to. Raises `StreamFailed`."""

    @abstractmethod
    def disassemble(self, reply: Json) -> Iterator[Event]: ...

    def tool_names(self) -> list[str]:
        """Of the tools that the request offers."""
        tools = self.request.get("tools") or ()
        return [(tool.get("function") or tool).get("name", "") for tool in tools]

    def remember(self, reply: Json, answer: Answer | None) -> None:
        """Keeps what a later request may refer to."""
        return

    @staticmethod
    def steer(headers: Headers, body: bytes) -> None:
        """Even in shadow mode, refuses what the client will at once send again in a better form."""
        return

    @staticmethod
    def error(error: ProxyError) -> Json:
        """In OpenAI's shape, which two of the APIs share."""
        kind = "server_error" if error.status >= 500 else "invalid_request_error"
        details = {"message": str(error), "type": kind, "param": error.param, "code": error.code}
        return {"error": details}


def form_of(response_format: Json | None) -> Form:
    return _FORMS.get((response_format or {}).get("type"), "text")


def own_id(prefix: str) -> str:
    return f"{prefix}tieout_{uuid4().hex}"


def moved_citation(citation: Json, old: str, new: str) -> Json | None:
    """A citation of some words by their offsets, once marks have been put into the text."""
    start, end = citation.get("start_index"), citation.get("end_index")
    if start is None or end is None:
        return citation
    at = new.find(old[start:end], start)
    return {**citation, "start_index": at, "end_index": at + end - start} if at >= 0 else None


def _places(holder: Json, key: str) -> Iterator[tuple[Json, str]]:
    """Each text of some content. Images and files are left as they are."""
    content = holder.get(key)
    if isinstance(content, str):
        yield holder, key
        return
    for block in content if isinstance(content, list) else [content]:
        if not isinstance(block, dict):
            continue
        yield from ((block, name) for name in _TEXT_KEYS if isinstance(block.get(name), str))
        if block.get("type") == "text" and isinstance(block.get("data"), str):
            yield block, "data"
        for inner in ("content", "source"):
            if inner == "content" or isinstance(block.get(inner), dict):
                yield from _places(block, inner)
