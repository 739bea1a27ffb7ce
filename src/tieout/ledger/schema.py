"""The tables, and the migrations that lead to them."""

import secrets
from collections.abc import Callable

import sqlalchemy as sa

from tieout.errors import LedgerError
from tieout.ledger.chain import DamagedError, origin_of

_SEQ = sa.BigInteger().with_variant(sa.Integer(), "sqlite")  # which is then the row's own key
_tables = sa.MetaData()

# One row. Writers lock it, so the chain never forks.
head = sa.Table(
    "tieout_head",
    _tables,
    sa.Column("ledger_id", sa.Text, primary_key=True),
    sa.Column("format", sa.Integer, nullable=False),
    sa.Column("seq", _SEQ, nullable=False),
    sa.Column("hash", sa.Text, nullable=False),
)

entries = sa.Table(
    "tieout_entries",
    _tables,
    sa.Column("seq", _SEQ, primary_key=True, autoincrement=False),
    sa.Column("run_id", sa.Text, nullable=False, index=True),
    sa.Column("hash", sa.Text, nullable=False),
    sa.Column("header", sa.Text, nullable=False),
    sa.Column("summary", sa.Text),
    sa.Column("content", sa.Text),
)

# The two lookup tables hold nothing that does not follow from the entries.
postings = sa.Table(
    "tieout_postings",
    _tables,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("block", _SEQ, primary_key=True),
    sa.Column("places", sa.LargeBinary, nullable=False),
    sqlite_with_rowid=False,
)

counts = sa.Table(
    "tieout_counts",
    _tables,
    sa.Column("day", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("count", sa.BigInteger, nullable=False),
    sqlite_with_rowid=False,
)


def _create(connection: sa.Connection) -> None:
    _tables.create_all(connection, checkfirst=False)
    ledger_id = secrets.token_hex(16)
    connection.execute(
        head.insert().values(ledger_id=ledger_id, format=0, seq=0, hash=origin_of(ledger_id))
    )


# Migration n leads to format n. None may change what an entry's hash covers.
MIGRATIONS: tuple[Callable[[sa.Connection], None], ...] = (_create,)


def stored_format(connection: sa.Connection) -> int:
    """0 for a database that holds no ledger."""
    missing = set(_tables.tables) - set(sa.inspect(connection).get_table_names())
    if missing == set(_tables.tables):
        return 0
    if head.name in missing:
        raise DamagedError(f"the table {head.name} was removed")
    formats = connection.scalars(sa.select(head.c.format)).all()
    if len(formats) != 1 or not isinstance(formats[0], int) or formats[0] < 1:
        raise DamagedError(f"the table {head.name} must hold exactly one row, with the format")
    if formats[0] > len(MIGRATIONS):
        raise LedgerError(
            f"it has format {formats[0]}, and this tieout reads up to {len(MIGRATIONS)}; upgrade"
        )
    if missing and formats[0] == len(MIGRATIONS):
        raise DamagedError(f"the table {min(missing)} was removed")
    return formats[0]


def migrate(connection: sa.Connection) -> None:
    """The caller holds the lock, and commits all the steps together."""
    for migration in MIGRATIONS[stored_format(connection) :]:
        migration(connection)
    connection.execute(head.update().values(format=len(MIGRATIONS)))
