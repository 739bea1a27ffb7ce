"""What happened in a turn, in order: its calls, retries, checks and stops."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from tieout.report import Decision, Report
from tieout.run import Message, Outcome, Run
from tieout.views.sources import Origin, Origins

_OUTCOMES = {
    Outcome.OK: ("good", "Succeeded"),
    Outcome.EMPTY: ("plain", "Returned nothing"),
    Outcome.PENDING: ("warn", "Pending, not done"),
    Outcome.REJECTED: ("warn", "Refused"),
    Outcome.TRANSIENT: ("bad", "Failed: a temporary fault"),
    Outcome.PERMANENT: ("bad", "Failed"),
    Outcome.SCOPE: ("bad", "Failed: not permitted"),
}
_DECISIONS = {
    Decision.PASS: ("good", "Passed"),
    Decision.REVIEW: ("warn", "Needs review"),
    Decision.BLOCK: ("bad", "Blocked"),
}
_ROLES = {"system": "System prompt", "user": "User", "assistant": "Agent"}


class Event(Protocol):
    """What the guard records of a turn's progress."""

    @property
    def kind(self) -> str: ...
    @property
    def tool(self) -> str | None: ...
    @property
    def outcome(self) -> Outcome | None: ...
    @property
    def at(self) -> datetime: ...


class Entry(NamedTuple):
    tone: str
    title: str
    detail: str = ""
    origin: Origin | None = None  # what opens under it
    text: str = ""  # of a message
    at: datetime | None = None
    seconds: float | None = None


class Timeline(NamedTuple):
    earlier: list[Entry]  # before the current turn
    turn: list[Entry]

    @property
    def times(self) -> dict[int, datetime]:
        """When each call returned, by its position in the run."""
        return {entry.origin.position: entry.at for entry in self.turn if entry.origin and entry.at}


def timeline(
    run: Run, reports: Sequence[Report], events: Sequence[Event], origins: Origins
) -> Timeline:
    steps = list(_steps(run, origins))
    earlier, turn = steps[: run.turn_start], steps[run.turn_start :]
    if events:
        return Timeline(earlier, _with_events(turn, events, reports))
    return Timeline(earlier, turn + [_checked(reports, n) for n in range(len(reports))])


def _steps(run: Run, origins: Origins) -> Iterator[Entry]:
    failed: list[object] = []
    for position, step in enumerate(run.steps):
        if isinstance(step, Message):
            failed = [] if step.role == "user" else failed
            yield Entry("plain", _ROLES[step.role], text=step.text)
            continue
        origin = origins.by_step[position]
        if (call := origin.call) is None:
            yield Entry("plain", origin.name, "Document", origin)
            continue
        tone, words = _OUTCOMES[call.outcome]
        again = " (a retry)" if (call.name, call.arguments) in failed else ""
        yield Entry(tone, call.name, words + again, origin)
        if call.outcome.failed:
            failed.append((call.name, call.arguments))


def _with_events(
    steps: list[Entry], events: Sequence[Event], reports: Sequence[Report]
) -> list[Entry]:
    """Steps keep their order, and take their times from the events that reported them."""
    waiting = deque(steps)
    began: dict[str | None, deque[datetime]] = defaultdict(deque)
    entries: list[Entry] = []
    checks = 0
    reported = {(event.tool, event.outcome) for event in events if event.kind == "result"}
    for event in events:
        while waiting and _ending(waiting[0]) not in reported:
            entries.append(waiting.popleft())
        if event.kind == "call":
            began[event.tool].append(event.at)
        elif event.kind == "result":
            ending = (event.tool, event.outcome)
            ahead = next((n for n, step in enumerate(waiting) if _ending(step) == ending), None)
            if ahead is None:
                entries.append(Entry("plain", event.tool or "", "Not run again", at=event.at))
                continue
            entries += [waiting.popleft() for _ in range(ahead)]
            start = began[event.tool].popleft() if began[event.tool] else None
            seconds = (event.at - start).total_seconds() if start else None
            entries.append(waiting.popleft()._replace(at=event.at, seconds=seconds))
        elif event.kind == "check":
            entries.append(_checked(reports, checks)._replace(at=event.at))
            checks += 1
        elif entry := _intervention(event):
            entries.append(entry._replace(at=event.at))
    return [*entries, *waiting, *(_checked(reports, n) for n in range(checks, len(reports)))]


def _ending(step: Entry) -> tuple[str, Outcome] | None:
    call = step.origin.call if step.origin else None
    return (call.name, call.outcome) if call else None


def _intervention(event: Event) -> Entry | None:
    if event.kind == "retry":
        return Entry("plain", "Retry", f"Code tries {event.tool}, without asking the model")
    if event.kind == "stop":
        cause = f"After the call of {event.tool}. " if event.tool else ""
        return Entry("bad", "Stop", f"{cause}The guard ends the turn")
    if event.kind == "repair":
        return Entry("plain", "Repair", "The model is told what did not tie out")
    if event.kind == "injection":
        return Entry("bad", "Prompt injection", f"Found in {event.tool or 'the question'}")
    return None


def _checked(reports: Sequence[Report], number: int) -> Entry:
    if number >= len(reports):
        return Entry("warn", "Check", "The draft could not be checked")
    tone, words = _DECISIONS[reports[number].decision]
    return Entry(tone, f"Check of draft {number + 1}" if len(reports) > 1 else "Check", words)
