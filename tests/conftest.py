"""What holds for every test."""

import os
import socket

import pytest

from tests.postgres import running_postgres

# Several SDKs report to their makers unless they are told not to before they are imported.
os.environ.update(
    AGENT_FRAMEWORK_FEATURE_MASK_DISABLED="true",
    AGENT_FRAMEWORK_USER_AGENT_DISABLED="true",
    ANTHROPIC_OPEN_TELEMETRY="false",
    AZURE_TRACING_ENABLED="false",
    ENABLE_INSTRUMENTATION="false",
    HAYSTACK_TELEMETRY_ENABLED="False",
    HF_HUB_DISABLE_TELEMETRY="1",
    LANGSMITH_TRACING="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    PYDANTIC_AI_NO_BANNER="1",
    PYDANTIC_AI_NO_VERSION_CHECK="1",
)
# The threads of torch spin while they wait for each other, which is slow on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.pop("TIEOUT_LEDGER", None)  # no test may write to a ledger of the developer's


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """A heavy test that skips would hide that an SDK is not being tested at all."""
    report = yield
    if report.skipped and item.get_closest_marker("heavy"):
        report.outcome = "failed"
        report.longrepr = f"a heavy test may not skip: {report.longrepr}"
    return report


@pytest.fixture
def closed_port():
    """A port that refuses connections. It stays bound, so that no other program can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server
