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
from tieout.run import Document, Message, Run, make_source_ref
from tieout.views.excerpts import Content, Excerpt

_SPEAKERS = {"system": "The system prompt", "user": "The user's message"}
_LONGEST_ARGUMENT = 600
_MAX_SOURCES = 60  # of one finding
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
        return Content(decode(self.data) if self.kind == "Document" else self.data)

    @property
    def arguments(self) -> list[tuple[str, str]]:
        sent = self.call.arguments if self.call else {}
        return [(name, _argument(value)) for name, value in sent.items()]


class Citation(NamedTuple):
    """A finding's sources in one step. `origin` is None if the run does not hold them."""

    origin: Origin | None
    sources: list[Source]
    excerpts: list[Excerpt]


class Origins:
    def __init__(self, run: Run, reports: Sequence[Report], policy: Policy) -> None:
        self.by_step: dict[int, Origin] = {}
        self._by_name: dict[str, list[Origin]] = defaultdict(list)
        for origin in _origins(run, reports, policy):
            self.by_step.setdefault(origin.position, origin)
            self._by_name[_name(origin.source_ref)].append(origin)

    def citations(self, sources: Sequence[Source]) -> list[Citation]:
        grouped: dict[Origin | None, list[Source]] = defaultdict(list)
        for source in sources[:_MAX_SOURCES]:
            grouped[self._origin_of(source)].append(source)
        return [
            Citation(
                origin, cited, origin.content.excerpts([s.pointer for s in cited]) if origin else []
            )
            for origin, cited in grouped.items()
        ]

    def _origin_of(self, source: Source) -> Origin | None:
        """Redaction and screening change a text, and so its hash. Then its value must agree."""
        kin = self._by_name[_name(source.source_ref)]
        exact = [origin for origin in kin if origin.source_ref == source.source_ref]
        latest_first = sorted(exact or kin, key=lambda origin: -origin.position)
        values = [(origin, origin.content.value_at(source.pointer)) for origin in latest_first]
        held = [(origin, value) for origin, value in values if value is not None]
        agreeing = (
            origin for origin, value in held if value[:_COMPARED] == source.value[:_COMPARED]
        )
        return next(agreeing, held[0][0] if held and exact else None)


def _origins(run: Run, reports: Sequence[Report], policy: Policy) -> Iterator[Origin]:
    # The references are those of the time of the check, whatever was redacted since.
    recorded = max((report.tool_calls for report in reports), key=len, default=[])
    for number, call in enumerate(read_calls(run, policy)):
        is_recorded = number < len(recorded) and recorded[number].name == call.name
        ref = recorded[number].source_ref if is_recorded else call.source_ref
        kind = "Error" if call.outcome.failed else "Result"
        yield Origin(call.name, kind, ref, call.position, call.data, call)
        if call.outcome.failed:  # its error may be read apart from what came with it
            for error in (call.error, {"error": call.error}):
                yield Origin(call.name, kind, ref, call.position, error, call)
        yield Origin(
            call.name, "Arguments", f"{ref}:arguments", call.position, call.arguments, call
        )
    for position, step in enumerate(run.steps):
        if isinstance(step, Document):
            ref = make_source_ref(step.name, step.content)
            yield Origin(step.name, "Document", ref, position, step.content)
        elif isinstance(step, Message) and step.role in _SPEAKERS:
            ref = make_source_ref(step.role, step.text)
            yield Origin(_SPEAKERS[step.role], "Message", ref, position, step.text)


def _name(source_ref: str) -> str:
    return source_ref.rpartition(":")[0] or source_ref


def _argument(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return shorten(text, _LONGEST_ARGUMENT)
