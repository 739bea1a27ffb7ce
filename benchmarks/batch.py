"""Time and peak memory of a batch of 10,000 runs and of 100,000, with one worker and with two.

    python -m benchmarks.batch [--runs 10000]

The runs are the answers of benchmarks/data, each with white space of its own after every text, so
that no cache holds it.
"""

import argparse
import json
import tempfile
import time
from itertools import cycle
from pathlib import Path

from benchmarks.cases import read_cases
from benchmarks.measuring import cost_of
from tieout.formats.files import find_runs

GROWTH = 10


def write_runs(path, count):
    cases = cycle(read_cases(Path(__file__).with_name("data") / "answers.jsonl"))
    with path.open("w", encoding="utf-8") as file:
        for number, case in zip(range(count), cases, strict=False):
            blank = "\n" + f"{number:b}".translate({ord("0"): " ", ord("1"): "\t"})
            messages = [
                {**message, "content": message["content"] + blank}
                if message["role"] != "user" and message["content"]
                else message
                for message in case["messages"]
            ]
            print(json.dumps({"id": number, "messages": messages}), file=file)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=10_000, help="of the smaller batch")
    runs = parser.parse_args().runs
    print("| Runs | Workers | Seconds | Runs a second | Peak MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "runs.jsonl")
        for count in (runs, runs * GROWTH):
            write_runs(path, count)
            for workers in (1, 2):
                seconds, peak, _ = cost_of("check", path, "--format", "jsonl", "--workers", workers)
                row = f"{count:,} | {workers} | {seconds:.1f} | {count / seconds:.0f} | {peak:.0f}"
                print(f"| {row} |", flush=True)
        began = time.perf_counter()
        rate = sum(1 for _ in find_runs(path)) / (time.perf_counter() - began)
        size = path.stat().st_size // count
        print(f"\nReading alone: {rate:,.0f} runs a second, of {size:,} bytes")


if __name__ == "__main__":
    main()
