"""Accuracy of local entailment beside the rules alone, and its time beside the naive method.

    python benchmarks/entailment.py [--part held-out] [--cache FILE] CASES...
    python benchmarks/entailment.py --scenes --part held-out
    python benchmarks/entailment.py --time 12 CASES...

The naive method gives the same model each sentence with the two windows of raw evidence that share
most words with it, and raises an alarm unless one of them entails it.
"""

import argparse
import re
import statistics
import sys
import time
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from accuracy import share, tally
from cases import PARTS, read_cases

import tieout
from tieout.claims.sentences import read_answer
from tieout.readers.classifier import Classifier
from tieout.readers.entailment import DEFAULT_MODEL, read_claims
from training.entailment.scenes import scene_cases
from training.entailment.score_cache import CachedScorer

WINDOW = 800  # characters, which overlap by half


def by_tieout(messages, scorer=None):
    readers = [partial(read_claims, scorer=scorer)] if scorer else []
    report = tieout.check(messages, extra_checks=readers)
    if crashes := [f.reason for f in report.findings if f.rule == "check.crashed"]:
        raise SystemExit(crashes[0])
    doubts = [f for f in report.findings if f.verdict != "supported" and f.start is not None]
    return report.decision.value, [(f.start, f.end) for f in doubts]


def by_naive_method(messages, scorer):
    text = "\n".join(m["content"] for m in messages if m["role"] in ("tool", "system"))
    starts = range(0, max(len(text) - WINDOW // 2, 1), WINDOW // 2)
    words_in = {window: words_of(window) for window in (text[n : n + WINDOW] for n in starts)}
    asked = []
    for sentence in read_answer(messages[-1]["content"]):
        shared = {w: len(words & words_of(sentence.text)) for w, words in words_in.items()}
        asked += [(window, sentence) for window in sorted(shared, key=shared.get)[-2:]]
    scored = zip(asked, scorer([(window, s.text) for window, s in asked]), strict=True)
    entailed = {s for (_, s), scores in scored if scores and scores.entailed > 0.5}
    doubts = [s.span for _, s in asked if s not in entailed]
    return "review" if doubts else "pass", doubts


def words_of(text):
    return set(re.findall(r"\w{3,}", text.lower()))


def result_of(method, cases):
    faulty, caught, others = tally(method, cases)
    alarms = others.total() - others["pass"]
    rates = caught.total() / max(faulty.total(), 1) - alarms / max(others.total(), 1)
    return (
        f"caught {share(caught.total(), faulty.total())}, alarms {share(alarms, others.total())}, "
        f"balanced {50 + 50 * rates:.1f}"
    )


def vouched_for(cases, scorer):
    """Of the claims that the model calls supported, those that touch a faulty span."""
    reader, wrong, total = partial(read_claims, scorer=scorer), 0, 0
    for case in cases:
        spans = case["label"]["spans"] if case["label"]["grounded"] is False else ()
        for f in tieout.check(case["messages"], extra_checks=[reader]).findings:
            if f.rule == "entailment.supported":
                total += 1
                wrong += any(f.start < span["end"] and span["start"] < f.end for span in spans)
    return share(wrong, total)


def print_times(cases, scorer):
    """Each answer goes to both methods in turn, so that a busy machine slows both alike."""
    seconds = {by_tieout: [], by_naive_method: []}
    by_tieout(cases[0]["messages"], scorer)  # the first call compiles kernels
    for case in cases:
        for method, taken in seconds.items():
            start = time.process_time()
            method(case["messages"], scorer)
            taken.append(time.process_time() - start)
    ours, naive = map(statistics.median, seconds.values())
    print(f"median CPU time for one of {len(cases)} answers")
    print(f"  rules and entailment {ours:.2f} s, naive {naive:.2f} s, ratio {ours / naive:.2f}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--scenes", action="store_true", help="also the project's own scenes")
    parser.add_argument("--part", choices=PARTS, default="all")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--cache", default=":memory:", help="a file that keeps the model's scores")
    parser.add_argument("--naive", action="store_true", help="also score the naive method")
    parser.add_argument("--time", type=int, metavar="N", help="time N answers of each set instead")
    arguments = parser.parse_args()
    sets = {str(path): read_cases(path, arguments.part) for path in arguments.paths}
    if arguments.scenes:
        sets["scenes"] = scene_cases(arguments.part)
    if not sets:
        parser.error("name a file of cases, or --scenes")
    if arguments.time:
        timed = [case for cases in sets.values() for case in cases[: arguments.time]]
        print_times(timed, Classifier(arguments.model))
        return
    scorer = CachedScorer(arguments.model, arguments.cache)
    methods = {"rules": by_tieout, "entailment": partial(by_tieout, scorer=scorer)}
    if arguments.naive:
        methods["naive"] = partial(by_naive_method, scorer=scorer)
    for name, cases in sets.items():
        print(name)
        for label, method in methods.items():
            print(f"  {label:11}{result_of(method, cases)}", flush=True)
        print(f"  wrongly supported {vouched_for(cases, scorer)}", flush=True)


if __name__ == "__main__":
    main()
