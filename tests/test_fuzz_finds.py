"""Every input that once broke a parser, and some seeds, so that the fuzzers stay runnable."""

import random
import re
from itertools import islice

import pytest

from fuzz.targets import ROOT, TARGETS, seeds

FINDS = sorted((ROOT / "fuzz" / "finds").iterdir())
# Changing bytes at random seldom spells one of these.
ODD_NUMBERS = [
    "0",
    "9999",
    "9" * 30,
    "1" * 130,
    f"0.{'0' * 30}1",
    "1e99",
    "1e-400",
    "NaN",
    "1²",
    "٣",
]


@pytest.mark.parametrize("find", FINDS, ids=lambda find: find.name)
def test_a_find_stays_mended(find):
    TARGETS[find.name.partition("-")[0]](find.read_bytes())


@pytest.mark.parametrize("name", TARGETS)
def test_the_seeds_hold(name):
    first = list(islice(seeds(name), 6))
    assert len(first) == 6
    for seed in first:
        TARGETS[name](seed)


@pytest.mark.parametrize("odd", ODD_NUMBERS, ids=lambda odd: odd[:8])
def test_no_check_crashes_on_an_odd_number(odd):
    rng = random.Random(odd)
    for seed in rng.sample(list(seeds("evidence")), 40):
        swapped = re.sub(r"\d+", lambda n: odd if rng.random() < 0.2 else n[0], seed.decode())
        TARGETS["evidence"](swapped.encode())
