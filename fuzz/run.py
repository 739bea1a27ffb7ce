"""Fuzzes one parser with atheris, which must be installed.

    python -m fuzz.run values|evidence|formats|streams [-max_total_time=300]

An input that fails is saved in fuzz/finds, where the tests run it from then on.
"""

import hashlib
import sys
import tempfile
from pathlib import Path

import atheris

name, *flags = sys.argv[1:]
# Tracing the checks as well would slow the evidence, and steer its inputs towards the answer.
source = Path(__file__).parents[1] / "src"
untraced = [
    ".".join(file.relative_to(source).with_suffix("").parts)
    for package in (("checks", "claims", "values") if name == "evidence" else ())
    for file in (source / "tieout" / package).rglob("*.py")
]
with atheris.instrument_imports(include=["tieout"], exclude=untraced):
    import tieout.engine  # noqa: F401
    from fuzz.targets import TARGETS, seeds

finds = Path(__file__).with_name("finds")


def try_input(data):
    """libFuzzer saves a find only after Python has shut down, and its timer can kill it first."""
    try:
        TARGETS[name](data)
    except Exception:
        (finds / f"{name}-crash-{hashlib.sha1(data).hexdigest()}").write_bytes(data)
        raise


with tempfile.TemporaryDirectory() as corpus:
    for number, seed in enumerate(seeds(name)):
        Path(corpus, str(number)).write_bytes(seed)
    settings = [f"-artifact_prefix={finds / name}-", "-max_len=8000", "-timeout=20"]
    atheris.Setup([sys.argv[0], corpus, *settings, *flags], try_input)
    atheris.Fuzz()
