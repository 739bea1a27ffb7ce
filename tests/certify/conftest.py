"""Runs `tieout certify` in an empty folder."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tieout.cli import app


class Outcome:
    def __init__(self, done):
        self.status, self.stdout, self.stderr = done.exit_code, done.stdout, done.stderr

    def file(self, suffix):
        return Path(f"readiness/report.{suffix}").read_text(encoding="utf-8")

    @property
    def data(self):
        return json.loads(self.file("json"))

    @property
    def verdict(self):
        verdict = self.data["verdict"]
        assert self.status == (0 if verdict == "ready" else 1)
        return verdict

    @property
    def first_page(self):
        return self.file("md").partition("## Before and after")[0]

    def showing(self, measure):
        """What the deciding source shows."""
        return next(row for row in self.data["service_levels"] if row["measure"] == measure)


@pytest.fixture
def certify(tmp_path, monkeypatch):
    """Takes results (a list is a JSON Lines file), words of the command, and service levels."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*given, **levels):
        settings = "".join(f"{key} = {value}\n" for key, value in levels.items())
        Path("tieout.toml").write_text(f"[service_levels]\n{settings}")
        words = []
        for number, result in enumerate(given, start=1):
            if not isinstance(result, str):
                lines = result if isinstance(result, list) else [result]
                result = f"results-{number}.json"
                Path(result).write_text("".join(json.dumps(line) + "\n" for line in lines))
            words.append(result)
        return Outcome(CliRunner().invoke(app, ["certify", *words], catch_exceptions=False))

    return run
