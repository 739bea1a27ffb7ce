"""A run as a model is shown it: without the agent's reasoning, and each text fenced as data."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tieout import lexicon
from tieout.evidence.calls import read_call
from tieout.formats.fields import snake_case
from tieout.models.chat import as_text, without_reasoning
from tieout.policy import Policy
from tieout.run import Document, Message, Run, ToolCall, make_source_ref

_MARK_LENGTH = 16


@dataclass(frozen=True, slots=True)
class Exhibit:
    """One fenced text. Its `heading` says where it came from, and is no evidence itself."""

    kind: str
    text: str
    heading: str = ""
    source_ref: str = ""


@dataclass(frozen=True, slots=True)
class Dossier:
    conversation: tuple[Exhibit, ...]
    evidence: tuple[Exhibit, ...]
    answer: Exhibit


def dossier_of(run: Run, policy: Policy) -> Dossier:
    answer = Exhibit("answer", without_reasoning(run.answer))
    return Dossier(tuple(_conversation(run)), tuple(_evidence(run, policy)), answer)


def fenced(exhibits: Iterable[Exhibit]) -> str:
    """The fences bear a hash of all that they hold, so no text can hold the end of its own."""
    shown = [(e.kind, f"{e.heading}\n{e.text}" if e.heading else e.text) for e in exhibits]
    mark = hashlib.sha256(json.dumps(sorted(shown)).encode()).hexdigest()[:_MARK_LENGTH]
    words = lexicon.load("prompts")["fence"]
    blocks = [f"<{kind} {mark}>\n{text}\n</{kind} {mark}>" for kind, text in shown]
    return "\n\n".join([words["before"].format(mark=mark), *blocks, words["after"]])


def or_none(evidence: Sequence[Exhibit], kind: str = "evidence") -> Sequence[Exhibit]:
    """A model must be told that there is no evidence, and not be left to assume some."""
    return evidence or [Exhibit(kind, "", lexicon.load("prompts")["no_evidence"])]


def _conversation(run: Run) -> Iterator[Exhibit]:
    """What an agent says between its calls is thinking aloud: only its replies are shown."""
    reply: Message | None = None
    for step in run.steps:
        if isinstance(step, ToolCall):
            reply = None
        elif isinstance(step, Message) and step.role == "assistant":
            reply = step
        elif isinstance(step, Message) and step.role == "user":
            if reply:
                yield Exhibit("earlier_reply", without_reasoning(reply.text))
            reply = None
            yield Exhibit("user_message", step.text)


def _evidence(run: Run, policy: Policy) -> Iterator[Exhibit]:
    start = run.turn_start
    for position, step in enumerate(run.steps):
        if isinstance(step, Document):
            source_ref = make_source_ref(step.name, step.content)
            yield Exhibit("evidence", as_text(step.content), f"Document: {step.name}", source_ref)
        elif isinstance(step, Message):
            if step.role == "system":
                source_ref = make_source_ref("system", step.text)
                yield Exhibit("evidence", step.text, "The agent's instructions:", source_ref)
        elif not _is_reasoning(step.name, "tools"):
            call = read_call(step, policy)
            sent = {k: v for k, v in step.arguments.items() if not _is_reasoning(k, "arguments")}
            when = "" if position >= start else " in an earlier turn"
            ending = "failed" if call.outcome.failed else call.outcome.value
            heading = f"Tool call{when}: {step.name}({as_text(sent)})\nResult ({ending}):"
            yield Exhibit("evidence", as_text(step.output), heading, call.source_ref)


def _is_reasoning(name: str, group: str) -> bool:
    own_name = name.rpartition("__")[2]  # a host may put its server's name in front
    return snake_case(own_name) in lexicon.entries(lexicon.load("prompts")["reasoning"][group])
