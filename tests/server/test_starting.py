"""What `tieout serve` does and says before its first request."""

import subprocess
import sys

import pytest
from typer.testing import CliRunner

from tests.ledger.runs import fill
from tieout.cli import app
from tieout.ledger import Ledger
from tieout.server import serving

# Tests and the other extras bring these, and the extra `server` does not.
WITHOUT_OTHERS = """
import sys
sys.modules.update(dict.fromkeys(["httpx", "httpx2", "python_multipart", "cryptography"]))
from tieout.cli import main
from tieout.server import serving
serving.serve = lambda *_: None
main()
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(serving, "serve", lambda *_: None)
    return lambda db, port=0: CliRunner().invoke(app, ["serve", "--ledger", db, f"--port={port}"])


def test_the_server_extra_is_all_that_it_needs(tmp_path):
    flags = ["--ledger", tmp_path / "audit.db", "--port=0", "--upstream=http://localhost/v1"]
    command = [sys.executable, "-c", WITHOUT_OTHERS, "serve", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, "proxy  http" in done.stderr) == (0, True), done.stderr


def test_it_names_its_ledger_and_says_when_that_is_empty(start):
    with Ledger("audit.db") as ledger:
        fill(ledger, 1)
    assert "(audit.db)" in start("audit.db").stderr
    assert "(adit.db holds no run yet)" in start("adit.db").stderr


def test_an_empty_name_is_not_taken_for_no_ledger(start):
    assert start("").exit_code == 2


def test_a_start_that_fails_makes_no_ledger(start, tmp_path):
    with serving.listen("127.0.0.1", 0) as taken:
        assert start("audit.db", taken.getsockname()[1]).exit_code == 2
    assert list(tmp_path.iterdir()) == []
