"""tieout's own `Run`, live or saved."""

from typing import Any, TypeVar

from pydantic import BaseModel

from tieout.errors import InputError
from tieout.formats.conversation import Conversation
from tieout.formats.parts import Json, as_list
from tieout.formats.plain import Copier
from tieout.run import Message, Run

_Model = TypeVar("_Model", bound=BaseModel)
_CONTENT = {
    "message": ("text",),
    "tool_call": ("name", "arguments", "output"),
    "document": ("name", "content"),
}


def recognises(record: Json) -> bool:
    steps = as_list(record.get("steps"))
    tagged = all(isinstance(step, dict) and "kind" in step for step in steps)
    return "steps" in record and "answer" in record and tagged


def read(record: Json, conversation: Conversation) -> None:
    saved = conversation.copy({"steps": record["steps"], "answer": record["answer"]})
    run = answered(Run.model_validate(saved))
    for step in (*run.steps, Message(role="assistant", text=run.answer)):
        conversation.append(step)


def within_limits(run: Run) -> Run:
    """A run that was built by hand, held to the same limits and made as plain as any other."""
    copier = Copier()

    def plain(model: _Model, fields: tuple[str, ...]) -> _Model:
        changed: dict[str, Any] = {}
        for name in fields:
            value = getattr(model, name)
            if (copied := copier.copy(value)) is not value:
                changed[name] = copied
        return model.model_copy(update=changed) if changed else model

    steps = tuple(plain(step, _CONTENT[step.kind]) for step in run.steps)
    return plain(run, ("id", "answer")).model_copy(update={"steps": steps})


def answered(run: Run) -> Run:
    if not run.answer.strip():
        raise InputError("the transcript has no final answer: the answer is empty")
    return run
