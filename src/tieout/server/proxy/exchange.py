"""One request to a model and its reply, the same in every API. The guard decides everything."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from typing import NamedTuple, TypeVar

from tieout.formats.parts import Json
from tieout.guard import Answer, Guard
from tieout.guard.history import read_history
from tieout.guard.relay import RelayedTurn
from tieout.guard.result import as_json
from tieout.guard.steps import Steps, Work, adrive
from tieout.guard.structured import outline
from tieout.report import Decision
from tieout.run import ToolCall
from tieout.server.proxy.dialects import Choice, Dialect, Edit, StreamFailed
from tieout.server.proxy.errors import ProxyError, unreadable_reply
from tieout.server.proxy.history import History
from tieout.server.proxy.upstream import Channel, Listener
from tieout.server.proxy.wire import (
    EVENT_STREAM,
    MISSHAPEN,
    Headers,
    Reply,
    read_events,
    read_object,
    to_json,
    write_events,
)

T = TypeVar("T")

DECISION = b"x-tieout-decision"
_SEVERITY = list(Decision)


class _Ruling(NamedTuple):
    """What became of one choice. There is no `answer` while the turn goes on."""

    edit: Edit | None
    decision: Decision
    answer: Answer | None = None


class Exchange:
    dialect: Dialect  # once it has begun

    def __init__(
        self, guard: Guard, api: type[Dialect], body: bytes, channel: Channel, history: History
    ) -> None:
        self.body, self.channel = body, channel
        self._guard, self._api, self._history = guard, api, history
        self._is_shadow = guard.policy.guard.shadow
        self._answer_tools = guard.policy.proxy.answer_tools
        self._repair_usage: list[Json] = []

    async def begin(self) -> Reply | None:
        """Reads and screens the request. Gives the reply if the model must not be called."""
        with _reading_request():
            self.dialect = self._api(read_object(self.body))
            await self.dialect.prepare(self.channel, self._history)
            if any(name in self._answer_tools for name in self.dialect.tool_names()):
                self.dialect.form = "schema"
            self._turn = await _in_thread(self._open)
            if not self._turn.stopped:
                return None
            reply = self.dialect.empty_reply()
        ruling = self._ruled(await self._turn.afinish(None), "")
        rulings = [ruling for _ in self.dialect.choices(reply)]
        return self._released(Reply(200, [], b""), reply, rulings)

    async def ask(self, listener: Listener) -> Reply:
        body = to_json(self.dialect.request) if self.dialect.is_changed else self.body
        return await self.channel.send("POST", body, listener)

    async def conclude(self, received: Reply) -> Reply:
        """The upstream's reply as the client may have it."""
        if received.status >= 300:
            return received
        try:
            reply, choices = self._read(received)
        except StreamFailed as failure:  # what came before the error is half an answer
            return received if self._is_shadow else received._replace(body=failure.body)
        if len(choices) == 1:
            rulings = [await self._rule(choices[0], self._turn)]
        else:
            rulings = await asyncio.gather(*(self._rule(choice, None) for choice in choices))
        return self._released(received, reply, rulings)

    def _open(self) -> RelayedTurn:
        self._conversation = self.dialect.conversation()
        self._steps = read_history(self._conversation)
        turn = RelayedTurn.of(self._guard, self._steps)
        tools = {step.id: step.name for step in self._steps if isinstance(step, ToolCall)}
        cuts = []
        for passage in () if turn.stopped else self.dialect.passages():
            texts, tool = passage.texts, tools.get(passage.call_id, passage.tool)
            if (shown := turn.screened(texts, passage.origin, tool)) != texts:
                cuts.append((passage, shown))
        if cuts:
            self._conversation = deepcopy(self._conversation)  # the check must see what was cut
            self.dialect.is_changed = True
        for passage, shown in cuts:
            passage.replace(shown)
        return turn

    def _read(self, received: Reply) -> tuple[Json, list[Choice]]:
        with _reading_reply():
            if received.is_stream:
                reply = self.dialect.assemble(list(read_events(received.body)))
            else:
                reply = read_object(received.body)
            return reply, self.dialect.choices(reply)

    async def _rule(self, choice: Choice, turn: RelayedTurn | None) -> _Ruling:
        if turn is None or choice.hosted or choice.calls:
            with _reading_reply():
                turn = await _in_thread(partial(self._turn_with, choice, turn))
        if not turn.stopped and (given := self._calls_of(choice, as_answers=True)):
            return await self._rule_on_arguments(given, choice, turn)
        written = "\n\n".join(choice.texts)
        # A parser reads only the last text, and what leads up to it is dropped.
        draft = choice.texts[-1] if self.dialect.form != "text" and choice.texts else written
        if not turn.stopped and not choice.is_answer:
            decision = await turn.decide_aside(written)
            return _Ruling(None if decision is Decision.PASS else Edit("", amends=True), decision)
        repair = None if choice.is_refusal else _Repairs(self, choice, draft).ask
        answer = await turn.afinish(draft, repair=repair)
        ruling = self._ruled(answer, draft)
        return ruling._replace(edit=None) if ruling.edit == Edit(written, amends=True) else ruling

    async def _rule_on_arguments(
        self, calls: list[ToolCall], choice: Choice, turn: RelayedTurn
    ) -> _Ruling:
        """An answer that comes as a call goes out whole or not at all, and without other words."""
        given = [call.arguments for call in calls]
        draft = as_json(given[0] if len(given) == 1 else given)
        ruling = self._ruled(await turn.afinish(draft), draft)
        if ruling.decision is Decision.BLOCK:
            return ruling
        return ruling._replace(edit=Edit("", amends=True) if any(choice.texts) else None)

    def _calls_of(self, choice: Choice, *, as_answers: bool) -> list[ToolCall]:
        calls = (step for step in read_history(choice.calls) if isinstance(step, ToolCall))
        return [call for call in calls if (call.name in self._answer_tools) == as_answers]

    def _turn_with(self, choice: Choice, turn: RelayedTurn | None) -> RelayedTurn:
        """The turn once it has the results of the provider's own tools, and the model's calls."""
        if choice.hosted:
            turn = RelayedTurn.of(self._guard, read_history([*self._conversation, *choice.hosted]))
        turn = turn or RelayedTurn.of(self._guard, self._steps)
        if not turn.stopped:
            turn.ask_for(self._calls_of(choice, as_answers=False))
        return turn

    def _ruled(self, answer: Answer, draft: str) -> _Ruling:
        if answer.report and answer.status in ("passed", "marked"):
            edit = Edit(answer.text, amends=not answer.repaired)
            return _Ruling(edit, answer.report.decision, answer)
        if self.dialect.form == "schema":  # no text of ours could fit it
            edit = Edit(answer.text, refuses=True)
        elif self.dialect.form == "json" or outline(draft) is not None:
            edit = Edit(as_json({"error": answer.text}))
        else:
            edit = Edit(answer.text)
        return _Ruling(edit, Decision.BLOCK, answer)

    def _released(self, received: Reply, reply: Json, rulings: Sequence[_Ruling]) -> Reply:
        edits = {} if self._is_shadow else {n: r.edit for n, r in enumerate(rulings) if r.edit}
        for position, edit in edits.items():
            self.dialect.rewrite(reply, position, edit)
        for usage in self._repair_usage:
            reply["usage"] = _sum(reply.get("usage") or {}, usage)
        self.dialect.remember(reply, rulings[0].answer if rulings else None)
        headers, body = [*received.headers, *_headers(rulings)], received.body
        if edits or (received.is_stream != self.dialect.is_streamed and not self._is_shadow):
            if self.dialect.is_streamed:
                kind, body = EVENT_STREAM, write_events(self.dialect.disassemble(reply))
            else:
                kind, body = b"application/json", to_json(reply)
            headers = [(b"content-type", kind), *(h for h in headers if h[0] != b"content-type")]
        return Reply(received.status, headers, body)

    async def another_draft(self, request: Json) -> str:
        received = await self.channel.post_another(to_json(request))
        if received.status != 200:
            raise unreadable_reply(f"the request for a repair got the status {received.status}")
        reply, choices = self._read(received)
        self._repair_usage += filter(None, [reply.get("usage")])
        if not choices or not choices[0].is_answer or not choices[0].is_whole:
            raise unreadable_reply("the request for a repair got no whole answer")
        return choices[0].texts[-1] if choices[0].texts else ""


class _Repairs:
    """Asks again for one choice. The drafts and the feedback are for the model alone."""

    def __init__(self, exchange: Exchange, choice: Choice, draft: str) -> None:
        self._exchange, self._choice, self._draft = exchange, choice, draft
        self._messages: list[Json] = []

    async def ask(self, feedback: str) -> str:
        if self._draft.strip():
            self._messages.append({"role": "assistant", "content": self._draft})
        self._messages.append({"role": "user", "content": feedback})
        request = self._exchange.dialect.repair_request(self._choice, self._messages)
        self._draft = await self._exchange.another_draft(request)
        return self._draft


def _headers(rulings: Sequence[_Ruling]) -> Headers:
    if not rulings:
        return []
    answers = [ruling.answer for ruling in rulings if ruling.answer]
    values = {
        DECISION: max((ruling.decision for ruling in rulings), key=_SEVERITY.index).value,
        b"x-tieout-status": ",".join(answer.status for answer in answers),
        b"x-tieout-run-id": ",".join(answer.run_id for answer in answers if answer.run_id),
        b"x-tieout-repaired": "true" if any(answer.repaired for answer in answers) else "",
    }
    return [(name, value.encode()) for name, value in values.items() if value]


def _sum(usage: Json, more: Json) -> Json:
    total = {**more, **{key: value for key, value in usage.items() if value is not None}}
    for key, value in more.items():
        own = usage.get(key)
        if isinstance(own, dict) and isinstance(value, dict):
            total[key] = _sum(own, value)
        elif type(own) in (int, float) and type(value) in (int, float):
            total[key] = own + value
    return total


async def _in_thread(function: Callable[[], T]) -> T:
    """The screen may be a model, and must hold up no other request."""

    def steps() -> Steps[T]:
        value: T = yield Work(function)
        return value

    return await adrive(steps())


@contextmanager
def _reading_request() -> Iterator[None]:
    try:
        yield
    except MISSHAPEN as error:
        raise ProxyError(
            400, "invalid_body", f"the request cannot be read: {_why(error)}"
        ) from None


@contextmanager
def _reading_reply() -> Iterator[None]:
    try:
        yield
    except MISSHAPEN as error:
        raise unreadable_reply(_why(error)) from None


def _why(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"the field {error} is missing"
    return str(error) if isinstance(error, ValueError) else f"a field is mistyped ({error})"
