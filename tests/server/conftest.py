import pytest

from tieout import Policy
from tieout.ledger import Ledger


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.heavy)])
def audit(request, tmp_path):
    is_sqlite = request.param == "sqlite"
    db = tmp_path / "audit.db" if is_sqlite else request.getfixturevalue("postgres").new_database()
    with Ledger(db) as opened:
        yield opened


@pytest.fixture
def client_of():
    from fastapi.testclient import TestClient

    from tieout.server.app import create_app

    def client(ledger=None, policy=None, **parts):
        app = create_app(policy or Policy(), ledger, **parts)
        return TestClient(app, base_url="http://localhost")

    return client


@pytest.fixture
def client(audit, client_of):
    return client_of(audit)
