"""What they cost is in benchmarks/extremes.py."""

import json

import pytest
from typer.testing import CliRunner

from tests.extremes import EXTREMES
from tieout.cli import app


@pytest.mark.parametrize("name", EXTREMES)
def test_a_verdict_or_a_refusal_and_never_a_pass(name, tmp_path):
    (path := tmp_path / name).write_bytes(EXTREMES[name]())
    arguments = ["check", str(path), "--format", "jsonl", "--fail-on", "review"]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    result = json.loads(done.stdout)
    if "error" in result:
        assert done.exit_code == 2 and name in result["error"] and "a bug" not in result["error"]
    else:
        assert done.exit_code == 1
        assert "check.crashed" not in {finding["rule"] for finding in result["findings"]}
