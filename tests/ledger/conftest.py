"""Every test of the ledger runs on SQLite, and among the heavy tests on PostgreSQL."""

import pytest
import sqlalchemy as sa

from tieout.ledger import Ledger
from tieout.ledger.checkpoints import write_keys


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.heavy)])
def db(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "ledger.db")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def ledger(db):
    with Ledger(db) as opened:
        yield opened


@pytest.fixture
def sql(db):
    """Runs a statement behind the ledger's back."""
    url = db.replace("postgresql:", "postgresql+psycopg:") if "://" in db else f"sqlite:///{db}"
    engine = sa.create_engine(url, poolclass=sa.NullPool)

    def run(statement, **parameters):
        with engine.begin() as connection:
            result = connection.execute(sa.text(statement), parameters)
            return result.all() if result.returns_rows else result.rowcount

    return run


@pytest.fixture
def keys(tmp_path):
    private = tmp_path / "audit.key"
    return private, write_keys(private)
