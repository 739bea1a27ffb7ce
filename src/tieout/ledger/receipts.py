"""One run's part of the chain, which verifies without the ledger and shows no other run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tieout.errors import InputError, LedgerError
from tieout.formats.text_files import read_text
from tieout.ledger.chain import Entry, decode, digest, link
from tieout.ledger.checkpoints import Checkpoint, KeyFile
from tieout.ledger.contents import stored_run
from tieout.ledger.records import StoredRun
from tieout.ledger.schema import entries, head
from tieout.ledger.store import hash_before
from tieout.ledger.verification import FaultError, Verification, Walk


class _Shown(BaseModel):
    seq: int
    run_id: str
    hash: str
    header: str
    summary: str | None
    content: str | None


class Receipt(BaseModel):
    """`chain` has the run's entries, and for each other entry only the hash of its header."""

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True, extra="forbid")

    schema_version: Literal[1] = Field(1, alias="schema")
    ledger_id: str
    previous: str = Field(description="The hash of the entry before the run's.")
    chain: list[_Shown | str] = Field(min_length=1)
    checkpoint: Checkpoint | None = None

    @classmethod
    def load(cls, path: Path) -> "Receipt":
        try:
            return cls.model_validate_json(read_text(path))
        except ValidationError:
            raise InputError(f"{path}: it is not a receipt of `tieout ledger export`") from None

    @property
    def stored(self) -> StoredRun:
        """What it says. That is worth something only once it verifies."""
        return stored_run([Entry(**vars(part)) for part in self.chain if isinstance(part, _Shown)])

    def verify(self, public_key: KeyFile | None = None) -> Verification:
        """Without a key, this shows only that the receipt agrees with itself."""
        first, signed = self.chain[0], self.checkpoint
        walk = Walk(self.previous, first.seq - 1 if isinstance(first, _Shown) else 0)
        try:
            self._follow(walk)
            if signed and (signed.ledger_id, signed.seq, signed.hash) != (
                self.ledger_id,
                walk.seq,
                walk.hash,
            ):
                raise FaultError(None, "the receipt does not lead to its checkpoint")
            if public_key and not (signed and signed.is_signed_by(public_key)):
                raise FaultError(None, "the receipt is not signed by this key")
        except FaultError as fault:
            return walk.result(self.ledger_id, fault)
        result = walk.result(self.ledger_id)
        result.vouched_to = walk.seq if public_key else 0
        return result

    def _follow(self, walk: Walk) -> None:
        first = self.chain[0]
        for part in self.chain:
            if not isinstance(first, _Shown):
                raise FaultError(None, "the receipt does not begin with a run")
            if isinstance(part, str):
                walk.seq, walk.hash = walk.seq + 1, link(walk.hash, part)
                continue
            walk.take(Entry(**vars(part)))
            if part.run_id != first.run_id or (part is first) != (
                decode(part.header)["kind"] == "run"
            ):
                raise FaultError(part.seq, "is not about the receipt's run")
        walk.expect_erasures_recorded()


def make_receipt(
    connection: sa.Connection, history: Sequence[Entry], checkpoint: Checkpoint | None
) -> Receipt:
    first, last = history[0].seq, checkpoint.seq if checkpoint else history[-1].seq
    if last < history[-1].seq:
        raise LedgerError("the checkpoint is older than the run's last entry; use a later one")
    own = {entry.seq: _Shown(**entry._asdict()) for entry in history}
    between = sa.select(entries.c.seq, entries.c.header).where(entries.c.seq.between(first, last))
    rows = connection.execute(between.order_by(entries.c.seq).execution_options(yield_per=1000))
    receipt = Receipt(
        chain=[own.get(seq) or digest(header) for seq, header in rows],
        ledger_id=connection.execute(sa.select(head.c.ledger_id)).scalar_one(),
        previous=hash_before(connection, [first])[first],
        checkpoint=checkpoint,
    )
    if problem := receipt.verify().problem:
        raise LedgerError(f"{problem}; run `tieout ledger verify` with that checkpoint")
    return receipt
