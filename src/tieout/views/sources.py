"""Finds the step of a run that a finding cites, and the place in it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from tieout.evidence.calls import Call, read_calls
from tieout.evidence.decode import decode
from tieout.evidence.facts import shorten
from tieout.policy import Policy
from tieout.report import Report, Source
from tieout.run import Document, Message, Run, ToolCall, make_source_ref
from tieout.views.excerpts import Content, Excerpt
from tieout.views.grids import MAX_HITS

_SPEAKERS = {"system": "The system prompt", "user": "The user's message"}
_LONGEST_ARGUMENT = 600
_COMPARED = 60


@dataclass(eq=False)
class Origin:
    """Something that a finding can cite."""

    name: str
    kind: str
    source_ref: str
    position: int  # in Run.steps
    data: Any
    call: Call | None = None

    @cached_property
    def content(self) -> Content:
        return Content(self.data)

    @property
    def arguments(self) -> list[tuple[str, str]]:
        sent = self.call.arguments if self.call else {}
        return [(name, _argument(value)) for name, value in sent.items()]


class Citation(NamedTuple):
    """A finding's sources in one step. `origin` is None if the run does not hold them."""

    origin: Origin | None
    sources: list[Source]
    excerpts: list[Excerpt]

    def shows(self, source: Source) -> bool:
        """Whether the value that the check recorded is among what is highlighted."""
        hits = (hit for excerpt in self.excerpts for hit in excerpt.hits)
        return any(_opening(source.value) in _folded(hit) for hit in hits)


class Origins:
    def __init__(self, run: Run, reports: Sequence[Report], policy: Policy) -> None:
        self.by_step: dict[int, Origin] = {}
        self._by_name: dict[str, list[Origin]] = defaultdict(list)
        for origin in _origins(run, reports, policy):
            self.by_step.setdefault(origin.position, origin)
            self._by_name[_name(origin.source_ref)].append(origin)

    def citations(self, sources: Sequence[Source]) -> list[Citation]:
        grouped: dict[Origin | None, list[Source]] = defaultdict(list)
        for source in sources[:MAX_HITS]:
            grouped[self._origin_of(source)].append(source)
        return [
            Citation(origin, cited, origin.content.excerpts(cited) if origin else [])
            for origin, cited in grouped.items()
        ]

    def _origin_of(self, source: Source) -> Origin | None:
        """Redaction and screening change a text, and so its hash. Then its value must agree."""
        kin = self._by_name[_name(source.source_ref)]
        exact = [origin for origin in kin if origin.source_ref == source.source_ref]
        holder = None
        for origin in sorted(exact or kin, key=lambda origin: -origin.position):
            if (value := origin.content.value_at(source.pointer)) is not None:
                if _opening(value) == _opening(source.value):
                    return origin
                holder = holder or origin
        return holder if exact else None


def _origins(run: Run, reports: Sequence[Report], policy: Policy) -> Iterator[Origin]:
    # The references are those of the time of the check, whatever was redacted since.
    recorded = max((report.tool_calls for report in reports), key=len, default=[])
    for number, call in enumerate(read_calls(run, policy)):
        is_recorded = number < len(recorded) and recorded[number].name == call.name
        ref = recorded[number].source_ref if is_recorded else call.source_ref
        kind = "Error" if call.outcome.failed else "Result"
        step = run.steps[call.position]
        assert isinstance(step, ToolCall)
        # A pointer is into the decoded result, the error alone, or the result as it was screened.
        errors = (call.error, {"error": call.error}) if call.outcome.failed else ()
        for data in (call.data, *errors, step.output):
            yield Origin(call.name, kind, ref, call.position, data, call)
        sent = f"{ref}:arguments"
        yield Origin(call.name, "Arguments", sent, call.position, call.arguments, call)
    for position, step in enumerate(run.steps):
        if isinstance(step, Document):
            ref = make_source_ref(step.name, step.content)
            for data in (decode(step.content), step.content):
                yield Origin(step.name, "Document", ref, position, data)
        elif isinstance(step, Message) and step.role in _SPEAKERS:
            ref = make_source_ref(step.role, step.text)
            yield Origin(_SPEAKERS[step.role], "Message", ref, position, step.text)


def _folded(text: str) -> str:
    return " ".join(text.lower().split())


def _opening(value: str) -> str:
    """A report quotes only the beginning of a long value."""
    return _folded(value)[:_COMPARED]


def _name(source_ref: str) -> str:
    return source_ref.rpartition(":")[0] or source_ref


def _argument(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return shorten(text, _LONGEST_ARGUMENT)
