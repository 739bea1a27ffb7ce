"""A real Dask scheduler with two workers, on loopback."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.batch.test_workers import LOGS, said
from tests.postgres import free_port

pytestmark = pytest.mark.heavy

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def cluster(batch, tmp_path_factory):
    """Its workers can import the check, but run in a folder that has none of the runs."""
    from distributed import Client

    address = f"tcp://127.0.0.1:{(port := free_port())}"
    settings = {
        "cwd": tmp_path_factory.mktemp("cluster"),
        "env": {**os.environ, "PYTHONPATH": str(batch.folder)},
        "stderr": subprocess.DEVNULL,
    }
    worker = ("worker", address, "--nthreads", "1", "--no-nanny")
    with ExitStack() as running:
        for arguments in (("scheduler", "--port", str(port)), worker, worker):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            running.callback(running.enter_context(subprocess.Popen(command, **settings)).kill)
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield address


def test_a_cluster_gives_the_same_results_also_when_a_worker_is_killed(
    batch, alone, cluster, pytestconfig
):
    assert said(batch.check("--scheduler", cluster)) == said(alone)
    assert len({process for _, process in batch.seen}) == 2

    for asked in (("eval", "runs"), ("triage", pytestconfig.rootpath / LOGS)):
        assert said(batch.tieout(*asked, "--scheduler", cluster)) == said(batch.tieout(*asked))

    refused = batch.check("--scheduler", cluster, "--check", "missing:check")
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (2, "", 1)
    assert "cannot do the job" in refused.stderr and "missing" in refused.stderr

    batch.die_at("run-170")
    assert said(batch.check("--scheduler", cluster)) == said(alone)
    assert [run_id for run_id, _ in batch.seen].count("run-170") == 2


def test_no_scheduler_is_one_line_of_error(batch, closed_port):
    done = batch.check("--scheduler", f"tcp://127.0.0.1:{closed_port}")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "no Dask scheduler answers" in done.stderr
