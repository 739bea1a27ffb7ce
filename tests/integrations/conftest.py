from importlib.util import find_spec

import pytest

from tests.integrations.scenarios import Desk, shared_ledger

# These import their framework, which is installed only where the heavy tests run.
collect_ignore_glob = [] if find_spec("langchain") else ["frameworks/*"]


@pytest.fixture
def desk(kind, tmp_path_factory):
    return Desk(kind, shared_ledger(tmp_path_factory.getbasetemp()))
