"""The audit ledger: every run with its evidence, in a chain that shows any later change."""

from tieout.errors import LedgerError
from tieout.ledger.checkpoints import Checkpoint
from tieout.ledger.ledger import Ledger
from tieout.ledger.receipts import Receipt
from tieout.ledger.records import Listing, Note, StoredRun, Traced
from tieout.ledger.verification import Verification

__all__ = [
    "Checkpoint",
    "Ledger",
    "LedgerError",
    "Listing",
    "Note",
    "Receipt",
    "StoredRun",
    "Traced",
    "Verification",
]
