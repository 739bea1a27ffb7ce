"""A folder of runs, and a check that notes each run it sees and can kill its own process."""

import json
import os
import subprocess
import sys

import pytest

from tests.ledger.runs import invoice_run

RUNS = 330  # four shards

WITNESS = """
import os, signal
from pathlib import Path

HERE = Path(__file__).parent

def check(case):
    with open(HERE / "seen.txt", "a") as seen:
        seen.write(f"{case.run.id} {os.getpid()}\\n")
    if (once := HERE / f"die-once-at-{case.run.id}").exists():
        once.unlink()
    elif not (HERE / f"die-at-{case.run.id}").exists():
        return
    os.kill(os.getpid(), signal.SIGKILL)
"""


class Batch:
    def __init__(self, folder):
        self.folder = folder
        self.ids = [f"run-{number}" for number in range(RUNS)]
        lines = [
            json.dumps({**run.model_dump(mode="json"), "label": number % 7 > 0})
            for number in range(RUNS)
            for run in [invoice_run(number, f"{100 + number}.25", "" if number % 5 else "$7.00")]
        ]
        (folder / "runs").mkdir()
        (folder / "runs" / "a.jsonl").write_text("\n".join(lines[:150]))
        (folder / "runs" / "b.jsonl").write_text("\n".join(lines[150:]))
        (folder / "witness.py").write_text(WITNESS)

    def tieout(self, *arguments):
        return subprocess.run(
            [sys.executable, "-m", "tieout", *arguments, "--format", "jsonl"],
            cwd=self.folder,
            env={**os.environ, "PYTHONIOENCODING": "utf-8"},
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            check=False,
        )

    def check(self, *arguments):
        (self.folder / "seen.txt").write_text("")
        return self.tieout("check", "runs", "--check", "witness:check", *arguments)

    def die_at(self, run_id, once=True):
        (self.folder / f"die-{'once-' if once else ''}at-{run_id}").touch()

    @property
    def seen(self):
        """Each run that the last check worked on, with the process that did."""
        return [line.split() for line in (self.folder / "seen.txt").read_text().splitlines()]


@pytest.fixture
def batch(tmp_path):
    return Batch(tmp_path)


@pytest.fixture(scope="session")
def alone(tmp_path_factory):
    """What one process prints for the batch."""
    batch = Batch(tmp_path_factory.mktemp("alone"))
    done = batch.check()
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    assert [report["id"] for report in reports] == batch.ids
    assert sum(report["decision"] == "block" for report in reports) == RUNS // 5
    return done
