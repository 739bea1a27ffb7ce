"""How an `Answer` gets to a caller whose framework has no place for it."""

from collections.abc import Mapping
from typing import Any, Self

from tieout.guard import Answer, HardStop

KEY = "tieout"


class NoAnswer(HardStop):
    """The turn was stopped or withheld, and a message cannot stand for its answer.

    The caller expects structured output, or is another agent's tool. `str()` of it is the message
    for the user.
    """

    def __init__(self, answer: Answer) -> None:
        super().__init__(answer.text)
        self.answer = answer

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.answer,)


class _Stamp(dict[str, Any]):
    """Saved and sent as a plain dict, so that no blocked draft gets into a history or a stream."""

    answer: Answer

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def stamped(metadata: Mapping[str, Any] | None, answer: Answer | None) -> dict[str, Any]:
    """A message's metadata, with the status and the run id of its answer."""
    if answer is None:
        return dict(metadata or {})
    stamp = _Stamp(status=answer.status, run_id=answer.run_id)
    stamp.answer = answer
    return {**(metadata or {}), KEY: stamp}


def answer_in(metadata: Mapping[str, Any] | None) -> Answer | None:
    return getattr((metadata or {}).get(KEY), "answer", None)
