"""Measures how often triage gives a log the cause that its label names.

    python benchmarks/triage.py [SET...] [--misses]
    python benchmarks/triage.py --answers FILE [--skip N]

Each set is run whole, and again with less to go on. Triage never sees a label.
`--answers` takes runs labelled as for `tieout eval`, and counts how many get a cause of failure.
"""

import argparse
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

from tieout import Policy
from tieout.audit.triage.diagnosis import triage_entry
from tieout.audit.triage.knowledge import read_knowledge_base
from tieout.audit.triage.results import Cause, Diagnosis
from tieout.audit.triage.sources import read_logs
from tieout.formats.labels import read_label
from tieout.statistics import wilson_interval

ROOT = Path(__file__).parents[1]
SETS = {
    folder.name.removeprefix("triage-"): folder
    for folder in [ROOT / "examples/insurance", *sorted(ROOT.glob("benchmarks/data/triage-*"))]
}
# The fields that are taken off, and whether the knowledge base is given.
CONDITIONS = {
    "whole": ((), True),
    "no expected answer": (("expected_answer",), True),
    "no expected answer or complaint": (("expected_answer", "complaint"), True),
    "no knowledge base": ((), False),
}


def diagnose(folder: Path, condition: str = "whole") -> list[tuple[Cause, Diagnosis]]:
    dropped, has_knowledge = CONDITIONS[condition]
    knowledge = read_knowledge_base(folder / "knowledge-base.jsonl") if has_knowledge else None
    pairs = []
    for entry in read_logs(folder / "failure-logs.jsonl"):
        record = {k: v for k, v in entry.record.items() if k not in ("label", *dropped)}
        diagnosis = triage_entry(replace(entry, record=record), knowledge, Policy())
        pairs.append((Cause(entry.record["label"]["cause"]), diagnosis))
    return pairs


def show_rates(condition: str, pairs: list[tuple[Cause, Diagnosis]]) -> None:
    right = sum(label is found.cause for label, found in pairs)
    low, high = wilson_interval(right, len(pairs))
    unknown = sum(found.cause is Cause.UNDETERMINED for _, found in pairs)
    alarms = [found.cause.is_fault for label, found in pairs if label is Cause.NO_FAILURE]
    missed = [found.cause is Cause.NO_FAILURE for label, found in pairs if label.is_fault]
    print(
        f"  {condition:<32} {right}/{len(pairs)} {right / len(pairs):4.0%}"
        f" ({low:.0%} to {high:.0%})  undetermined {unknown},"
        f" false alarms {sum(alarms)}/{len(alarms)},"
        f" failures called fine {sum(missed)}/{len(missed)}"
    )


def show_confusion(pairs: list[tuple[Cause, Diagnosis]]) -> None:
    counts = Counter((label, found.cause) for label, found in pairs)
    print(f"\n  {'label, and cause given':<26}", *(f"{cause[:6]:>6}" for cause in Cause))
    for label in Cause:
        if any(counts[label, cause] for cause in Cause):
            print(f"  {label:<26}", *(f"{counts[label, cause]:>6}" for cause in Cause))
    for level in ("high", "medium", "low"):
        hits = [label is found.cause for label, found in pairs if found.confidence == level]
        print(f"  {level} confidence: {sum(hits)}/{len(hits)} right")


def show_alarms(path: Path, skip: int) -> None:
    counts = Counter()
    for entry in islice(read_logs(path), skip, None):
        is_faulty = read_label(entry.record, entry.run.answer).grounded is False
        cause = triage_entry(replace(entry, record={}), None, Policy()).cause
        counts[is_faulty, "failure" if cause.is_fault else cause] += 1
    for is_faulty, title in ((False, "grounded"), (True, "faulty")):
        kinds = ("failure", Cause.UNDETERMINED, Cause.NO_FAILURE)
        print(f"{title}:", ", ".join(f"{counts[is_faulty, kind]} {kind}" for kind in kinds))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="*", help=f"of {', '.join(SETS)}, or a folder like theirs")
    parser.add_argument("--misses", action="store_true", help="list the logs that were missed")
    parser.add_argument("--answers", type=Path, help="runs that are labelled grounded or not")
    parser.add_argument("--skip", type=int, default=0, help="leave out the first N of them")
    options = parser.parse_args()
    if options.answers:
        show_alarms(options.answers, options.skip)
        return
    for name in options.sets or SETS:
        print(f"\n{name}")
        results = {
            condition: diagnose(SETS.get(name, Path(name)), condition) for condition in CONDITIONS
        }
        for condition, pairs in results.items():
            show_rates(condition, pairs)
        show_confusion(results["whole"])
        for label, found in results["whole"] if options.misses else ():
            if label is not found.cause:
                print(f"\n  {found.name}: {label}, given {found.cause}. {found.reason}")


if __name__ == "__main__":
    main()
