"""A ledger's runs as evidence, if its chain verifies."""

from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass, field

from tieout.audit.certify.evidence import Concern, Samples, timely
from tieout.audit.certify.samples import Exhibit, Measure, Observation, case_of
from tieout.audit.drill.results import ARMS
from tieout.ledger import Ledger, StoredRun
from tieout.ledger.measures import measure
from tieout.ledger.records import reaches_user
from tieout.report import Decision
from tieout.run import Message, Run

SOURCE = "ledger"
_DRILLED = tuple(f"/{arm}" for arm in ARMS)  # how the id of a drill's trial ends


@dataclass
class LedgerRecord:
    """What a ledger shows. With a `problem` it shows nothing."""

    name: str
    head: str = ""
    problem: str | None = None
    counted: int = 0
    drilled: int = 0
    erased: int = 0
    reviewed: bool = False
    policy_refs: set[str] = field(default_factory=set)
    samples: Samples = field(default_factory=Samples)
    concerns: defaultdict[str, Concern] = field(default_factory=lambda: defaultdict(Concern))


def read_ledger(
    ledger: Ledger, drilled: Container[str | None], latency: float | None, *, count_runs: bool
) -> LedgerRecord:
    """Runs that a drill wrote there are no live runs: they count with that drill, or not at all."""
    found = ledger.verify()
    if not found.ok:
        return LedgerRecord(ledger.name, problem=found.problem or "its chain is broken")
    record = LedgerRecord(ledger.name, found.head, erased=found.erased)
    for stored in ledger.runs() if count_runs else ():
        if stored.seq > found.entries:  # written since, and so not verified
            break
        record.reviewed |= stored.grounded is not None
        if stored.run_id in drilled or str(stored.id).endswith(_DRILLED):
            record.drilled += 1
        elif stored.run is not None:
            _add(stored, stored.run, record, latency)
    return record


def _add(stored: StoredRun, run: Run, record: LedgerRecord, latency: float | None) -> None:
    status = stored.status or "unfinished"
    counts = Counter(measure(run, stored.reports, stored.delivered, status, stored.shadow))
    went_out, unfinished = reaches_user(status, stored.shadow), status == "unfinished"
    refuted = went_out and stored.grounded is False  # a reviewer outranks the checker
    failures = frozenset(name for name in counts if name.startswith("failures:"))
    exhibit = _exhibit(stored, record.name)
    asked = " ".join(s.text for s in run.steps if isinstance(s, Message) and s.role == "user")
    seen = Observation(exhibit, case_of(asked or run.answer), failures, None)

    if counts["failed"] or (unfinished and failures):
        good = None if unfinished else not (counts["silent"] or refuted)
        record.samples.add(Measure.SILENT_FAILURES, SOURCE, seen._replace(good=good))
    if counts["values"]:
        traced = seen._replace(good=counts["traced"], size=counts["values"])
        record.samples.add(Measure.TRACEABILITY, SOURCE, traced)
    elif unfinished or (went_out and not stored.reports):
        record.samples.add(Measure.TRACEABILITY, SOURCE, seen)
    if latency is not None and stored.latency_ms is not None:
        seconds = None if unfinished else stored.latency_ms / 1000
        record.samples.add(Measure.LATENCY, SOURCE, timely(seen, seconds, latency))

    troubles = {
        "unfinished": unfinished,
        "refuted": refuted,
        # Reviewers see mostly flagged runs, so these give no rate of false blocks.
        "overturned": stored.decision is Decision.BLOCK and stored.grounded is True,
        "queued": stored.queued is not None,
        "complained": stored.complained,
    }
    for name, troubled in troubles.items():
        record.concerns[name].add(stored.seq, exhibit, troubled)
    record.policy_refs.add(stored.policy_ref)
    record.counted += 1


def _exhibit(stored: StoredRun, ledger: str) -> Exhibit:
    faults = stored.report.faults if stored.report else []
    remarks = (
        f"{str(stored.status).capitalize()}. Ledger run {stored.run_id}.",
        *(finding.reason for finding in faults),
    )
    return Exhibit(str(stored.name), ledger, stored.question, stored.answer, remarks)
