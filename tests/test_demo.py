"""`tieout demo`, as a new user runs it."""

import os
import subprocess
import sys

from tieout.demo.scenes import play
from tieout.ledger import Ledger


def run_demo(folder, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "tieout", "demo", *arguments],
        cwd=folder,
        env={**os.environ, "COLUMNS": "80", "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def test_each_scene_ends_as_it_should():
    lock, gain, no_gain, copay, refund = play()
    assert "| NFLX   | 83.1% |" in lock.unguarded.text
    assert "Could not set lock" in lock.guarded.run.steps[-1].output
    assert (lock.guarded.status, refund.guarded.status) == ("stopped", "stopped")
    derived = next(f for f in gain.guarded.report.findings if f.text == "42.86%")
    assert derived.formula and sorted(float(s.value) for s in derived.sources) == [350, 500]
    assert gain.guarded.status == "passed"
    assert no_gain.guarded.repaired and "%" not in no_gain.guarded.text
    assert copay.guarded.repaired and "$40" in copay.guarded.text
    assert "outcome is unknown" in refund.guarded.text


def test_it_says_that_it_is_scripted_fits_the_terminal_and_tells_how_to_open_its_runs(tmp_path):
    done = run_demo(tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "The model is scripted" in done.stdout
    assert "Could not set lock on file [path]" in done.stdout and "PID" not in done.stdout
    assert "42.86% = " in done.stdout and "/rows/0/close" in done.stdout
    shown, commands = done.stdout.split("open them in a browser:")
    assert max(map(len, shown.splitlines())) <= 80
    assert "tieout serve --ledger tieout-demo.db" in commands
    assert [file.name for file in tmp_path.iterdir()] == ["tieout-demo.db"]
    with Ledger(tmp_path / "tieout-demo.db") as ledger:
        assert ledger.verify().ok and ledger.trace("42.86%")


def test_a_bad_model_is_one_line_of_error(tmp_path):
    done = run_demo(tmp_path, "--model", "small")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
