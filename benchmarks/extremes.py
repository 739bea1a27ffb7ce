"""Time and peak memory of `tieout check` on extreme inputs, and the time to import tieout.

python -m benchmarks.extremes
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import cost_of
from tests.extremes import EXTREMES

FIRST_CHECK = "tieout.check({'question': 'Fee?', 'context': 'It is $5.', 'answer': 'It is $5.'})"


def milliseconds_of(code):
    timed = f"import time; began = time.perf_counter(); {code}; print(time.perf_counter() - began)"
    seconds = (float(subprocess.check_output([sys.executable, "-c", timed])) for _ in range(11))
    return 1000 * statistics.median(seconds)


def main():
    print(f"import tieout: {milliseconds_of('import tieout'):.0f} ms")
    print(f"and a first check: {milliseconds_of(f'import tieout; {FIRST_CHECK}'):.0f} ms\n")
    print("| Input | Result | Seconds | MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, make in EXTREMES.items():
            (path := Path(folder, name)).write_bytes(make())
            cost = cost_of("check", path, "--format", "jsonl")
            result = json.loads(cost.first_line).get("decision", "refused")
            print(f"| {name} | {result} | {cost.seconds:.1f} | {cost.megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
