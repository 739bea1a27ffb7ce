"""The conversation behind a `previous_response_id`: from memory, the upstream or the ledger."""

import asyncio
import json
import re
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlencode

from tieout.formats.parts import Json
from tieout.ledger import Ledger, StoredRun
from tieout.ledger.ledger import NoSuchRunError
from tieout.models.chat import as_message, as_text, call_id
from tieout.policy.proxy import ProxyPolicy
from tieout.run import Message, ToolCall
from tieout.server.proxy.errors import PassedOn, ProxyError
from tieout.server.proxy.upstream import Channel
from tieout.server.proxy.wire import MEGABYTE, MISSHAPEN, read_object, to_json

OWN_RESPONSE = "resp_tieout_"  # begins the id of a response that the upstream does not hold

_ID = re.compile(r"[\w=-]+", re.ASCII)
_LINK_OVERHEAD = 400  # bytes
_PAGE = 100
_MAX_FETCHES = 400
_NOT_STORED = (400, 404, 405, 501)


@dataclass(slots=True)
class Past:
    held: list[Json] = field(default_factory=list)  # the items that the upstream has
    held_under: str | None = None
    unsent: list[Json] = field(
        default_factory=list
    )  # those that follow, and must go with the input


class _Link(NamedTuple):
    """One response. Its items are kept as JSON, which is small and which no request can change."""

    parent: str | None
    given: bytes
    output: bytes

    @property
    def items(self) -> list[Json]:
        return [*json.loads(self.given), *json.loads(self.output)]

    @property
    def size(self) -> int:
        return len(self.given) + len(self.output) + _LINK_OVERHEAD


class History:
    def __init__(self, settings: ProxyPolicy, ledger: Ledger | None) -> None:
        self._room, self._ledger = int(settings.history_mb * MEGABYTE), ledger
        self._links: OrderedDict[str, _Link] = OrderedDict()

    def add(self, response_id: str, parent: str | None, given: bytes, output: list[Json]) -> None:
        if response_id in self._links:
            self._room += self._links.pop(response_id).size
        link = self._links[response_id] = _Link(parent, given, to_json(output))
        self._room -= link.size
        while self._room < 0:
            self._room += self._links.popitem(last=False)[1].size

    async def recover(self, last: str, channel: Channel, *, has_instructions: bool) -> Past:
        past, seen = Past(), set[str]()
        response_id: str | None = last
        while response_id:
            if response_id in seen or not _ID.fullmatch(response_id):
                raise _not_found("it is not a response's id")
            seen.add(response_id)
            is_own = response_id.startswith(OWN_RESPONSE)
            if not is_own:
                past.held_under = past.held_under or response_id
            if link := self._links.get(response_id):
                self._links.move_to_end(response_id)
                items, response_id = link.items, link.parent
            else:
                if is_own:
                    items = await self._from_ledger(response_id, has_instructions)
                else:
                    items = await _Fetch(channel).chain(response_id)
                self.add(response_id, None, b"[]", items)
                response_id = None
            (past.held if past.held_under else past.unsent)[:0] = items
        return past

    async def _from_ledger(self, response_id: str, has_instructions: bool) -> list[Json]:
        """Another replica wrote this response, or this one before it was restarted."""
        if self._ledger is None:
            raise _not_found("the proxy wrote that response, and has no ledger to recall it from")
        try:
            run_id = response_id.removeprefix(OWN_RESPONSE)
            stored = await asyncio.to_thread(self._ledger.get, run_id)
        except NoSuchRunError:
            raise _not_found("the ledger does not hold it") from None
        if stored.run is None or stored.redacted:
            raise _not_found("its run was erased or redacted")
        items = list(_as_items(stored))
        # Instructions hold for one request, and the record has them as its first message.
        return items[1:] if has_instructions and items[0].get("role") == "system" else items


class _Fetch:
    """Reads stored responses with the client's own credentials."""

    def __init__(self, channel: Channel) -> None:
        self._channel, self._fetches = channel, 0

    async def chain(self, last: str) -> list[Json]:
        """A response's input may list that of its parents too, so each item is taken once."""
        found: list[Json] = []
        response_id: str | None = last
        try:
            while response_id:
                if not _ID.fullmatch(response_id):
                    raise ValueError("not an id")
                response = await self._get(f"/{response_id}")
                if response.get("conversation") or response.get("prompt"):
                    raise _not_found("it rests on a stored conversation or prompt")
                found[:0] = [*await self._input_of(response_id), *response["output"]]
                response_id = response.get("previous_response_id")
            return list({item.get("id") or n: item for n, item in enumerate(found)}.values())
        except MISSHAPEN:
            raise _not_found("the upstream's copy of it cannot be read") from None

    async def _input_of(self, response_id: str) -> list[Json]:
        items: list[Json] = []
        query: Json = {"order": "asc", "limit": _PAGE}
        while True:
            page = await self._get(f"/{response_id}/input_items", urlencode(query))
            items += page["data"]
            if not page.get("has_more"):
                return items
            query["after"] = items[-1]["id"]

    async def _get(self, below: str, query: str = "") -> Json:
        self._fetches += 1
        if self._fetches > _MAX_FETCHES:
            raise _not_found("its conversation is too long to fetch")
        reply = await self._channel.get(below, query)
        if reply.status in _NOT_STORED:
            raise _not_found(f"the upstream gave the status {reply.status} for it")
        if reply.status != 200:
            raise PassedOn(reply)
        return read_object(reply.body)


def _as_items(stored: StoredRun) -> Iterator[Json]:
    assert stored.run
    for position, step in enumerate(
        (*stored.run.steps, Message(role="assistant", text=stored.delivered))
    ):
        if not isinstance(step, ToolCall):
            yield as_message(step)
            continue
        same = {"call_id": call_id(step, position)}
        output = {"error": step.output} if step.outcome and step.outcome.failed else step.output
        yield {
            "type": "function_call",
            **same,
            "name": step.name,
            "arguments": as_text(step.arguments),
        }
        yield {"type": "function_call_output", **same, "output": as_text(output)}


def _not_found(why: str) -> ProxyError:
    problem = f"the earlier turns cannot be recovered, since {why}; send the whole conversation"
    return ProxyError(400, "previous_response_not_found", problem, "previous_response_id")
