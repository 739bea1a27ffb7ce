import pytest

from tests.guard.harness import MODES


@pytest.fixture(params=MODES)
def ask(request):
    """Runs an agent in each of its four ways."""
    return MODES[request.param]
