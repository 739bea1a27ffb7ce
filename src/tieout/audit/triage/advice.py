"""What each cause means, and what to do about it."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from tieout.audit.triage.results import Cause


class Advice(NamedTuple):
    title: str
    meaning: str
    fix: str
    prevention: str


_TEXTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
ADVICE = {cause: Advice(**_TEXTS[cause]) for cause in Cause}
