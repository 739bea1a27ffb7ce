"""The ledger as its users see it."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from itertools import groupby, islice
from os import PathLike
from typing import Any, Self

import sqlalchemy as sa

from tieout.errors import LedgerError
from tieout.formats.native import within_limits
from tieout.ledger import contents, store, verification
from tieout.ledger.appending import Head, append, append_note, lock_head
from tieout.ledger.chain import DamagedError, Draft, Entry
from tieout.ledger.checkpoints import Checkpoint, KeyFile, sign
from tieout.ledger.database import ConnectionLostError, Database
from tieout.ledger.keys import EVERY_RUN, QUEUED, REVIEWED, id_key
from tieout.ledger.lookup import BLOCK, Lookup
from tieout.ledger.receipts import Receipt, make_receipt
from tieout.ledger.records import Happening, Listing, Status, StoredRun, Traced
from tieout.ledger.redaction import redacted, without_quotations
from tieout.ledger.schema import head
from tieout.ledger.tracing import Sought
from tieout.ledger.verification import Verification
from tieout.policy import Policy
from tieout.report import Decision, Report
from tieout.run import Run

_DEFAULT_POLICY = Policy()
_RUNS_AT_ONCE = 20
_MAX_SEARCH_WORDS = 30


class NoSuchRunError(LedgerError):
    """The ledger holds no run of that name."""


class Ledger:
    """An append-only, hash-chained record of runs. Threads and processes may share one.

    `db` is the path of a SQLite file, or a PostgreSQL URL. It connects on first use, and with
    `create` makes the ledger if there is none. Every failure is a `LedgerError`.
    """

    def __init__(self, db: str | PathLike[str], *, create: bool = True) -> None:
        self._database = Database(db, create=create)
        self._last: Head | None = None  # where the head is, unless another writer has moved it

    @property
    def name(self) -> str:
        """Its path, or its URL without the password."""
        return self._database.name

    def record(
        self,
        run: Run,
        reports: Report | Sequence[Report],
        *,
        policy: Policy | None = None,
        delivered: str | None = None,
        status: Status = "checked",
        shadow: bool = False,
        events: Sequence[Happening] = (),
        latency_ms: float | None = None,
        at: datetime | None = None,
    ) -> str:
        """Store a run with the report on each draft, and give its `run_id` once that is durable.

        `delivered` defaults to the run's answer, and `at`, when the run took place, to now.
        """
        drafts = [reports] if isinstance(reports, Report) else reports
        turn = contents.Outturn(
            run,
            drafts,
            run.answer if delivered is None else delivered,
            status,
            shadow,
            events,
            latency_ms,
            at,
        )
        draft = entry_for(turn, policy or _DEFAULT_POLICY)
        with suppress(ConnectionLostError), self._database.writing() as connection:
            entry = append(connection, self._last, draft)
            self._last = Head(entry.seq, entry.hash)
            return draft.run_id
        return self._append_once(*draft)

    def _append_once(self, *parts: Any) -> str:
        """For an entry that may be there already: a commit was cut off, or a batch resumes."""
        draft = Draft(*parts)
        with self._database.writing(ping=True) as connection:
            last = lock_head(connection)
            if not store.has_run(connection, draft.run_id):
                append(connection, last, draft)
        return draft.run_id

    def review(self, run_id: str, *, grounded: bool, by: str, reason: str, fault: str = "") -> None:
        """A person's decision on a run's last draft. `fault` is the kind of hallucination."""
        if not by.strip() or not reason.strip():
            raise LedgerError("a review needs the reviewer's name and a reason")
        said = {"by": by, "reason": reason}
        self._note(run_id, lambda history: contents.review_entry(history, grounded, fault, said))

    def complain(self, run_id: str, *, reason: str = "", fault: str = "", by: str = "") -> None:
        """A customer's complaint, of the kind `fault`. It puts the run in the review queue."""
        said = {"by": by, "reason": reason}
        self._note(run_id, lambda history: contents.complaint_entry(history, fault, said))

    def add_report(self, run_id: str, report: Report) -> None:
        """What a later check found. A new fault puts the run in the review queue."""

        def entry(history: Sequence[Entry]) -> Draft:
            stored = contents.stored_run(history)
            safe = without_quotations(report, stored) if stored.redacted else report
            return contents.report_entry(history, safe)

        self._note(run_id, entry)

    def erase(self, run_id: str, *, by: str = "", reason: str = "") -> None:
        """Remove all that a run and its notes say, for good, and record that it was removed."""
        if not self.get(run_id).erased:
            said = {"by": by, "reason": reason}
            self._note(run_id, lambda history: contents.erasure_entry(history, said))
        self._database.forget_old_pages(run_id)

    def get(self, run_id: str) -> StoredRun:
        with self._database.reading() as connection:
            return contents.stored_run(_history(connection, run_id))

    def named(self, name: str) -> list[str]:
        """The `run_id` of each run that has this `run_id` or this id of its own, newest first."""
        with self._database.reading() as connection:
            if _is_run_id(name) and store.has_run(connection, name):
                return [name]
            return store.run_ids_at(connection, [*Lookup(connection).runs_with([id_key(name)])])

    def runs(self) -> Iterator[StoredRun]:
        """Every run, oldest first, a few at a time."""
        with self._database.reading() as connection:
            last = connection.execute(sa.select(head.c.seq)).scalar_one()
        for block in range(last // BLOCK + 1):
            with self._database.reading() as connection:
                run_ids = store.runs_in_block(connection, block, last)
            for start in range(0, len(run_ids), _RUNS_AT_ONCE):
                with self._database.reading() as connection:
                    found = store.read_histories(connection, run_ids[start : start + _RUNS_AT_ONCE])
                yield from map(contents.stored_run, found)

    def search(
        self,
        text: str = "",
        *,
        decision: Decision | str | None = None,
        status: Status | None = None,
        queued: bool = False,
        reviewed: bool = False,
        before: int | None = None,
        limit: int = 50,
    ) -> list[Listing]:
        """The newest runs with this id or value, or all these words in their question or drafts.

        For the next page, give the `seq` of the last one as `before`.
        """
        filters = {f"decision:{decision}"} if decision else set()
        filters |= {f"status:{status}"} if status else set()
        filters |= {QUEUED} if queued else set()
        filters |= {REVIEWED} if reviewed else set()
        choices = [set[str]()]
        if text := text.strip():
            sought = Sought(text)
            choices = [{id_key(text)}, *sought.alternatives, *filter(None, [sought.words])]
        with self._database.reading() as connection:
            seqs = _newest(connection, [keys | filters for keys in choices], before)
            run_ids = store.run_ids_at(connection, list(islice(seqs, limit)))
            if not run_ids and before is None and _is_run_id(text):
                run_ids = [text]
            found = store.read_histories(connection, run_ids, in_full=False)
        return [contents.listing_of(history) for history in found]

    def trace(self, text: str, *, limit: int = 20) -> list[Traced]:
        """Where a value was said, newest first, each with its formula, cells and calls."""
        sought, hits = Sought(text), list[Traced]()
        with self._database.reading() as connection:
            seqs = _newest(connection, sought.alternatives)
            while len(hits) < limit and (some := list(islice(seqs, min(limit, _RUNS_AT_ONCE)))):
                for history in store.read_histories(connection, store.run_ids_at(connection, some)):
                    hits += sought.traced_in(contents.stored_run(history))
        return hits[:limit]

    def daily(
        self, since: date | None = None, until: date | None = None
    ) -> dict[date, Counter[str]]:
        """The counts of each day that has runs, in UTC. Both ends are included."""
        with self._database.reading() as connection:
            return Lookup(connection).daily(since, until)

    def totals(self) -> Counter[str]:
        """The counts of all days together."""
        with self._database.reading() as connection:
            return Lookup(connection).totals()

    def verify(
        self, checkpoints: Iterable[Checkpoint] = (), *, public_key: KeyFile | None = None
    ) -> Verification:
        """Check every entry and both lookup tables, and that the checkpoints still hold."""
        checkpoints = list(checkpoints)
        if checkpoints and public_key is None:
            raise LedgerError("a checkpoint proves nothing without the public key that signed it")
        if public_key and not all(point.is_signed_by(public_key) for point in checkpoints):
            return Verification(
                ok=False, problem="a checkpoint was edited, or signed by another key"
            )
        try:
            with self._database.reading() as connection:
                return verification.verify(connection, checkpoints)
        except DamagedError as error:
            return Verification(ok=False, problem=str(error))

    def checkpoint(self, private_key: KeyFile) -> Checkpoint:
        """Verify the ledger, and sign where it stands."""
        found = self.verify()
        if not found.ok:
            raise DamagedError(f"{self.name}: {found.problem}; so nothing was signed")
        if not found.entries:
            raise LedgerError(f"{self.name}: it has no entry to sign for yet")
        return sign(found.ledger_id, found.entries, found.head, private_key)

    def receipt(self, run_id: str, checkpoint: Checkpoint | None = None) -> Receipt:
        """One run's entries, and the hashes that lead from them to the checkpoint."""
        with self._database.reading() as connection:
            return make_receipt(connection, _history(connection, run_id), checkpoint)

    def ping(self) -> None:
        """Raises `LedgerError` unless the ledger can be read."""
        with self._database.reading() as connection:
            connection.execute(sa.select(head.c.seq))

    def reviewed(self) -> Iterator[StoredRun]:
        """Every run that has a review, newest first."""
        before = None
        while True:
            with self._database.reading() as connection:
                seqs = list(islice(_newest(connection, [{REVIEWED}], before), _RUNS_AT_ONCE))
                found = store.read_histories(connection, store.run_ids_at(connection, seqs))
            if not found:
                return
            yield from map(contents.stored_run, found)
            before = seqs[-1]

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _note(self, run_id: str, entry: Callable[[Sequence[Entry]], Draft]) -> None:
        with self._database.writing(ping=True) as connection:
            last = lock_head(connection)
            history = _history(connection, run_id)
            if history[0].content is None:
                raise LedgerError(f"the run {run_id} was erased")
            append_note(connection, last, history, entry(history))


def entry_for(turn: contents.Outturn, policy: Policy) -> Draft:
    plain = replace(turn, run=within_limits(turn.run))
    return contents.run_entry(redacted(plain, policy), policy)


def _is_run_id(text: str) -> bool:
    return text.isascii() and text.isalnum()


def _history(connection: sa.Connection, run_id: str) -> list[Entry]:
    found = store.read_histories(connection, [run_id]) if _is_run_id(run_id) else []
    if not found:
        raise NoSuchRunError(f"it holds no run {run_id[:80]!r}")
    return found[0]


def _newest(
    connection: sa.Connection, choices: Iterable[set[str]], before: int | None = None
) -> Iterator[int]:
    """The runs that have all the keys of any one choice."""
    lookup = Lookup(connection)
    distinct = {frozenset(keys or {EVERY_RUN}) for keys in choices}
    if any(len(keys) > _MAX_SEARCH_WORDS for keys in distinct):
        raise LedgerError(f"a search takes at most {_MAX_SEARCH_WORDS} words")
    merged = heapq.merge(*(lookup.runs_with(keys, before) for keys in distinct), reverse=True)
    return (seq for seq, _ in groupby(merged))
