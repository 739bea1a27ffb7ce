"""The insurance example, from its failure logs to a report."""

import json
import subprocess
import sys
from pathlib import Path

from typer.testing import CliRunner

from tieout.cli import app

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "insurance"
PUBLISHED = ROOT / "docs" / "example-report"


def audit(folder, *options):
    command = [sys.executable, str(EXAMPLE / "audit.py"), str(folder), *options]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (1, "")
    assert ties_out(folder)
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


def ties_out(folder):
    files = ["--answer", str(folder / "report.md"), "--evidence", str(folder / "report.json")]
    return CliRunner().invoke(app, ["check", *files, "--fail-on", "review"]).exit_code == 0


def test_the_unguarded_agent_is_not_ready(tmp_path):
    report = audit(tmp_path, "--fault", "lock", "--unguarded")
    assert (report["verdict"], report["guarded"]) == ("not_ready", False)
    assert "silent_failures" in report["missed_without_guard"]
    assert report["incidents_triaged"] == 50


def test_five_clean_cases_are_not_enough_evidence(tmp_path):
    report = audit(tmp_path, "--case", "juniper-[hstu]*", "--case", "juniper-primary")
    assert report["verdict"] == "not_enough_evidence"
    assert {(row["cases"], row["why_open"]) for row in report["service_levels"]} == {(5, "too_few")}
    assert report["open_findings"] == []


def test_the_published_report_ties_out():
    assert ties_out(PUBLISHED)
