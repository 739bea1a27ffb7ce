"""What each kind of entry holds: from a run or a note to an entry, and back."""

import re
import secrets
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from tieout._version import __version__
from tieout.ledger.chain import Draft, Entry, Json, Kind, decode, digest, draft
from tieout.ledger.keys import EVERY_RUN, QUEUED, REVIEWED, id_key, keys_of, words_in
from tieout.ledger.measures import as_name, measure
from tieout.ledger.records import Happening, Listing, Note, QueueReason, Status, StoredRun
from tieout.policy import Policy, deciding_settings
from tieout.report import Decision, Report
from tieout.run import Run

_BEGINNING = 200  # characters of the question and of the answer that a list shows
_LABEL = re.compile(r"[a-z][a-z_.-]{0,63}")


@dataclass(frozen=True, slots=True)
class Outturn:
    """A run, and what became of it."""

    run: Run
    reports: Sequence[Report]
    delivered: str
    status: Status = "checked"
    shadow: bool = False
    events: Sequence[Happening] = ()
    latency_ms: float | None = None
    at: datetime | None = None
    redacted: bool = False


def run_entry(turn: Outturn, policy: Policy) -> Draft:
    # Ids begin with the time, so that the index on them only ever grows at its end.
    run_id = f"{time.time_ns() // 1_000_000:011x}{secrets.token_hex(7)}"
    run, at = turn.run, (turn.at or datetime.now(UTC)).astimezone(UTC)
    decision = turn.reports[-1].decision if turn.reports else None
    queued = _queue_reason(run_id, turn, policy)
    counts = measure(run, turn.reports, turn.delivered, turn.status, turn.shadow, turn.latency_ms)
    keys = words_in(" ".join({run.question, turn.delivered, *(r.answer for r in turn.reports)}))
    keys |= keys_of(turn.reports) | {EVERY_RUN, f"status:{turn.status}", f"decision:{decision}"}
    if run.id is not None:
        keys.add(id_key(run.id))
    if queued:
        keys.add(QUEUED)
        counts["queued"] = 1
    state = {
        "at": at,
        "id": run.id,
        "decision": decision,
        "status": turn.status,
        "shadow": turn.shadow,
        "question": run.question[:_BEGINNING],
        "answer": turn.delivered[:_BEGINNING],
        "queued": queued,
    }
    content = {
        "run": {**vars(run), "steps": [vars(step) for step in run.steps]},
        "reports": [report.model_dump() for report in turn.reports],
        "delivered": turn.delivered,
        "events": [vars(event) for event in turn.events],
        "latency_ms": turn.latency_ms,
        "policy": _settings_of(policy),
        "policy_ref": turn.reports[-1].policy_ref if turn.reports else policy.ref,
        "tieout_version": __version__,
        "redacted": turn.redacted,
    }
    header = {"day": at.date().isoformat(), "counts": counts}
    return draft("run", run_id, header, {"state": state, "keys": " ".join(keys)}, content)


def _settings_of(policy: Policy) -> Json:
    return deciding_settings(policy) if policy.model_fields_set else {}


def _queue_reason(run_id: str, turn: Outturn, policy: Policy) -> QueueReason | None:
    if not turn.reports:
        return None
    if turn.reports[-1].decision is not Decision.PASS:
        return "flagged"
    share = policy.ledger.review_share
    return "sampled" if share and int(digest(run_id)[:8], 16) < share * 16**8 else None


def review_entry(history: Sequence[Entry], grounded: bool, fault: str, said: Json) -> Draft:
    """Only the latest review counts, so it takes back what the one before had added."""
    earlier = state_of(history)
    counts = Counter({"reviewed": int(earlier.get("grounded") is None)})
    if earlier.get("grounded") is False:
        counts[f"confirmed:{earlier['fault']}"] -= 1
    fault = "" if grounded else as_name(fault)
    counts[f"confirmed:{_label(fault)}"] += not grounded
    state = {"grounded": grounded, "fault": _label(fault), "queued": None}
    return _note("review", history, counts, state, {**said, "grounded": grounded, "fault": fault})


def complaint_entry(history: Sequence[Entry], fault: str, said: Json) -> Draft:
    fault = as_name(fault)
    state = {"queued": "complaint", "complained": True}
    counts = {f"complaints:{_label(fault)}": 1}
    return _note("complaint", history, counts, state, {**said, "fault": fault})


def _label(fault: str) -> str:
    """A count's name outlives an erasure, so it takes no free text, which could name somebody."""
    return fault if _LABEL.fullmatch(fault) else "other"


def report_entry(history: Sequence[Entry], report: Report) -> Draft:
    """A later check puts a run in the queue if it found a fault that the first did not."""
    first = decode(history[0].content)["reports"][-1:]
    known = {(f["rule"], f["start"]) for stored in first for f in stored["findings"]}
    is_news = any((fault.rule, fault.start) not in known for fault in report.faults)
    state = {"queued": state_of(history).get("queued") or "flagged"} if is_news else {}
    return _note("report", history, {}, state, {"report": report.model_dump()})


def erasure_entry(history: Sequence[Entry], said: Json) -> Draft:
    state = {"erased": True, "queued": None}
    erases = [entry.seq for entry in history]
    return _note("erasure", history, {"erased": 1}, state, said, erases=erases)


def _note(
    kind: Kind,
    history: Sequence[Entry],
    counts: dict[str, int],
    state: Json,
    content: Json,
    **header: Any,
) -> Draft:
    """A note counts on the day of its run, so that every rate of a day is about the same runs."""
    was_queued = bool(state_of(history).get("queued"))
    is_queued = bool(state.get("queued", was_queued))
    counts = {**counts, "queued": is_queued - was_queued}
    header |= {
        "day": decode(history[0].header)["day"],
        "counts": {name: count for name, count in counts.items() if count},
    }
    keys = {EVERY_RUN: True, QUEUED: is_queued, REVIEWED: kind == "review"}
    summary = {"state": state, "drops": QUEUED, "keys": " ".join(filter(keys.get, keys))}
    return draft(kind, history[0].run_id, header, summary, content)


def state_of(history: Sequence[Entry]) -> Json:
    """Each entry of a run overrides what it names."""
    first = history[0]
    state = {"run_id": first.run_id, "seq": first.seq, "at": decode(first.header)["at"]}
    for entry in history:
        state.update(decode(entry.summary).get("state", {}))
    return state


def listing_of(history: Sequence[Entry]) -> Listing:
    return Listing(**state_of(history))


def stored_run(history: Sequence[Entry]) -> StoredRun:
    notes = [
        Note(**{**decode(entry.content), **decode(entry.header)})
        for entry in history[1:]
        if entry.content is not None
    ]
    fields = {**decode(history[0].content), **state_of(history)}
    return StoredRun(**fields, hash=history[0].hash, notes=tuple(notes))
