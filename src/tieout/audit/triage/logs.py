"""A failure log: a run, and what was noted beside it. Its label is no part of it."""

import re
from dataclasses import dataclass
from typing import Any

from tieout.audit.triage.chunks import Chunk, chunks_in, is_prose
from tieout.audit.triage.search import Index
from tieout.audit.triage.words import LISTS, listed
from tieout.checks.screen.words import lowered
from tieout.evidence.calls import Call, read_calls
from tieout.formats.fields import is_missing
from tieout.formats.rag import context_keys
from tieout.lexicon import finder
from tieout.policy import Policy
from tieout.run import Document, Message, Outcome, Run, Step

_DISPLEASED = finder(LISTS["complaints"]["displeased"])
_BETWEEN_IDS = re.compile(r"\s*[,;|\n]\s*")


@dataclass(frozen=True, slots=True)
class Log:
    run: Run
    calls: list[Call]
    chunks: list[Chunk]  # in the order in which the model saw them
    shows_context: bool  # False where the log does not say what was retrieved
    expected: str
    complaint: str
    error: str  # as noted beside the conversation

    @property
    def is_disputed(self) -> bool:
        """Whether its complaint may mean that the answer was untrue."""
        return bool(self.complaint) and not _DISPLEASED.search(lowered(self.complaint))

    @property
    def system_prompt(self) -> str:
        messages = (step for step in self.run.steps if isinstance(step, Message))
        return "\n".join(message.text for message in messages if message.role == "system")


def read_log(run: Run, record: dict[str, Any], knowledge: Index | None, policy: Policy) -> Log:
    if knowledge:
        steps = tuple(found for step in run.steps for found in _looked_up(step, knowledge))
        run = run.model_copy(update={"steps": steps})
    calls = read_calls(run, policy)
    results = {call.position: call for call in calls if call.outcome is Outcome.OK}
    chunks: list[Chunk] = []
    for position, step in enumerate(run.steps):
        if isinstance(step, Document):
            chunks += chunks_in(step.content, step.name)
        elif call := results.get(position):
            given = chunks_in(call.data, call.name)
            chunks += (c._replace(is_record=c.is_record or not is_prose(c.text)) for c in given)
    contexts = [record[key] for key in context_keys(record)]
    is_omitted = bool(contexts) and all(map(is_missing, contexts)) and not (chunks or calls)
    expected, complaint, error = (_noted(record, n) for n in ("expected", "complaint", "error"))
    return Log(run, calls, chunks, not is_omitted, expected, complaint, error)


def _looked_up(step: Step, knowledge: Index) -> list[Step]:
    """Many logs keep only the ids of their chunks."""
    if not isinstance(step, Document):
        return [step]
    given = step.content
    members = _BETWEEN_IDS.split(given.strip()) if isinstance(given, str) else given
    ids = [
        str(member.get("id") if isinstance(member, dict) else member)
        for member in (members if isinstance(members, list) else [members])
    ]
    has_text = isinstance(given, dict)
    if has_text or not all(chunk_id in knowledge.by_id for chunk_id in ids):
        return [step]
    return [
        Document(name=chunk.id, content={"id": chunk.id, "title": chunk.title, "text": chunk.text})
        for chunk in (knowledge.by_id[chunk_id] for chunk_id in ids)
    ]


def _noted(record: dict[str, Any], part: str) -> str:
    for name in listed("fields", part):
        value = record.get(name)
        if isinstance(value, dict):
            value = value.get("message") or value.get("text")
        if isinstance(value, list):
            value = next(iter(value), None)
        is_plain = isinstance(value, str | int | float) and not isinstance(value, bool)
        if is_plain and not is_missing(value) and (text := str(value).strip()):
            return text.encode("utf-8", "replace").decode()
    return ""
