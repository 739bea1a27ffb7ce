"""A failure log: a run, and what was noted beside it. Its label is no part of it."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from tieout.audit.triage.chunks import Chunk, chunks_in, is_prose
from tieout.audit.triage.references import fill_in
from tieout.audit.triage.search import Index
from tieout.audit.triage.words import LISTS, listed
from tieout.checks.screen.words import lowered
from tieout.evidence.calls import Call, read_calls
from tieout.formats.fields import is_missing
from tieout.formats.rag import context_keys
from tieout.lexicon import finder
from tieout.policy import Policy
from tieout.run import Document, Message, Outcome, Run

UNANSWERED = "[no answer]"  # stands in for a blank answer, since a run must have one
_BLANKS = frozenset(["", *listed("fields", "blank")])
_NO_ERROR = frozenset(listed("fields", "no_error"))
_DISPLEASED = finder(LISTS["complaints"]["displeased"])


@dataclass(frozen=True, slots=True)
class Log:
    run: Run
    calls: list[Call]
    chunks: list[Chunk]  # in the order in which the model saw them
    shows_context: bool  # False where the log does not say what was retrieved
    unknown_chunks: list[str]  # named in the log, and not in the knowledge base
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
    run, unknown = fill_in(run, knowledge)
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
    is_omitted = bool(contexts) and all(map(is_blank, contexts)) and not (chunks or calls)
    expected, complaint, error = (_noted(record, n) for n in ("expected", "complaint", "error"))
    error = "" if error.lower() in _NO_ERROR else error
    return Log(run, calls, chunks, not (is_omitted or unknown), unknown, expected, complaint, error)


def is_blank(cell: Any) -> bool:
    """A blank cell says nothing, whereas an empty list says that nothing was retrieved."""
    return is_missing(cell) or (isinstance(cell, str) and cell.strip().lower() in _BLANKS)


def _noted(record: dict[str, Any], part: str) -> str:
    for name in listed("fields", part):
        value = record.get(name)
        if isinstance(value, dict):
            value = value.get("message") or value.get("text")
        if isinstance(value, list):
            value = next(iter(value), None)
        is_plain = isinstance(value, str | int | float | Decimal) and not isinstance(value, bool)
        if is_plain and not is_blank(value):
            return str(value).strip().encode("utf-8", "replace").decode()
    return ""
