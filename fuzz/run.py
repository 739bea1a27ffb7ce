"""Fuzzes one parser with atheris, which must be installed.

    python -m fuzz.run values|evidence|formats|streams [-max_total_time=300]

An input that fails is saved in fuzz/finds, where the tests run it from then on.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tieout"]):
    import tieout.engine  # noqa: F401
    from fuzz.targets import TARGETS, seeds

name, *flags = sys.argv[1:]
finds = Path(__file__).with_name("finds")
with tempfile.TemporaryDirectory() as corpus:
    for number, seed in enumerate(seeds(name)):
        Path(corpus, str(number)).write_bytes(seed)
    settings = [f"-artifact_prefix={finds / name}-", "-max_len=8000", "-timeout=20"]
    atheris.Setup([sys.argv[0], corpus, *settings, *flags], TARGETS[name])
    atheris.Fuzz()
