"""Fits the risk of a claim, and writes src/tieout/readers/weights.toml.

    python -m training.entailment.fit --cache scores.db CASES...

Only the tuning half of each file is used, with that of the project's own scenes. The published
weights had benchmarks/data/answers.jsonl, a field set of support answers, tau and the three
RAGTruth sets. FaithBench is refused, since its licence forbids commercial use.

Labels mark spans, and one doubt on a faulty span is enough. So the loss is that of whole answers:
a faulty one wants one of its faulty claims flagged, and a faithful one wants none.
"""

import argparse
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import torch

import tieout
from benchmarks.cases import read_cases
from tieout.checks.settling import is_open
from tieout.readers.calibration import WEIGHTS_FILE, features_of
from tieout.readers.claims import open_claims
from tieout.readers.entailment import DEFAULT_MODEL, scored
from tieout.readers.questions import questions_on
from training.entailment.scenes import scene_cases
from training.entailment.score_cache import CachedScorer

DECAY = 0.003
FULL_SET = 100  # answers; a smaller set counts for less
RARE = 5  # faulty answers; with fewer, a set is only a measure of false alarms
DECIDED = 0.3  # the weight of an answer whose fate the rules have sealed


class Example(NamedTuple):
    is_faulty: bool
    claims: list[dict[str, float]]  # of a faulty answer, only those on its faulty spans
    weight: float


def example_of(case, scorer):
    is_faulty = case["label"]["grounded"] is False
    claims = []

    def counts(start, end):
        spans = case["label"]["spans"] if is_faulty else ()
        return not is_faulty or any(start < s["end"] and s["start"] < end for s in spans)

    def collect(checked):
        for question, scores in scored(questions_on(open_claims(checked), checked), scorer):
            if counts(*question.claim.span):
                claims.append(features_of(question.signals, scores))

    faults = tieout.check(case["messages"], extra_checks=[collect]).faults
    if crashes := [fault.reason for fault in faults if fault.rule == "check.crashed"]:
        raise SystemExit(crashes[0])
    is_decided = any(not is_open(f) and counts(f.start or 0, f.end or 0) for f in faults)
    return Example(is_faulty, claims, DECIDED if is_decided else 1.0)


def balanced(examples):
    """The faulty and the faithful answers of a set weigh the same."""
    sizes = Counter(example.is_faulty for example in examples)
    share = min(len(examples) / FULL_SET, 1)
    if sizes[True] < RARE:
        examples = [example for example in examples if not example.is_faulty]
    return [e._replace(weight=e.weight * share / sizes[e.is_faulty]) for e in examples]


def fit(examples):
    total = sum(example.weight for example in examples)
    examples = [example for example in examples if example.claims]
    names = list(examples[0].claims[0])
    rows = [[float(claim[name]) for name in names] for e in examples for claim in e.claims]
    features = torch.tensor(rows, dtype=torch.float64)
    owners = torch.tensor([number for number, e in enumerate(examples) for _ in e.claims])
    is_faulty = torch.tensor([example.is_faulty for example in examples])
    shares = torch.tensor([example.weight / total for example in examples])
    decays = torch.tensor([DECAY * (name != "bias") for name in names])
    weights = torch.zeros(len(names), dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")

    def loss():
        optimiser.zero_grad()
        each = torch.nn.functional.softplus(features @ weights)
        unflagged = -features.new_zeros(len(examples)).index_add(0, owners, each)  # as a log
        flagged = torch.log(-torch.expm1(unflagged - 1e-9))
        value = (decays * weights**2).sum()
        value = value - (shares * torch.where(is_faulty, flagged, unflagged)).sum()
        value.backward()
        return value

    optimiser.step(loss)
    return dict(zip(names, weights.tolist(), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--cache", default=":memory:", help="a file that keeps the model's scores")
    arguments = parser.parse_args()
    if any("faithbench" in path.name.lower() for path in arguments.paths):
        parser.error("no weights are fitted on FaithBench")
    scorer = CachedScorer(DEFAULT_MODEL, arguments.cache)
    sets = [scene_cases("tuning"), *(read_cases(path, "tuning") for path in arguments.paths)]
    weights = fit([e for cases in sets for e in balanced([example_of(c, scorer) for c in cases])])
    lines = [f"# Written by training/entailment/fit.py, for {DEFAULT_MODEL}."]
    lines += [f"{name} = {weight:.2f}" for name, weight in weights.items()]
    WEIGHTS_FILE.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
