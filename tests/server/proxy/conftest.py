import random
from uuid import UUID

import httpx
import pytest

from tests.server.proxy.callers import APIS, Caller
from tests.server.proxy.servers import PATIENCE, running_host, running_upstream
from tieout.ledger import Ledger
from tieout.server.proxy.dialects import base


@pytest.fixture(autouse=True)
def _ids_without_digits(monkeypatch):
    """Tests search whole replies for a figure, which a random id would now and then spell."""
    monkeypatch.setattr(base, "uuid4", lambda: UUID("".join(random.choices("abcdef", k=32))))


@pytest.fixture(scope="session")
def _servers():
    with running_upstream() as upstream, running_host() as host:
        yield upstream, host


@pytest.fixture
def upstream(_servers):
    _servers[0].reset()
    return _servers[0]


@pytest.fixture
def host(_servers):
    yield _servers[1]
    _servers[1].unmount()


@pytest.fixture(scope="session")
def http(_servers):
    with httpx.Client(base_url=_servers[1].url, trust_env=False, timeout=PATIENCE) as client:
        yield client


@pytest.fixture
def ledger(tmp_path):
    with Ledger(tmp_path / "ledger.db") as ledger:
        yield ledger


@pytest.fixture(params=APIS)
def api(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param


@pytest.fixture
def caller(api, stream, upstream, host, http):
    return Caller(api, stream, upstream, host, http).mount()
