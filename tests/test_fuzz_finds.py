"""Every input that once broke a parser, and some seeds, so that the fuzzers stay runnable."""

from itertools import islice

import pytest

from fuzz.targets import ROOT, TARGETS, seeds

FINDS = sorted((ROOT / "fuzz" / "finds").iterdir())


@pytest.mark.parametrize("find", FINDS, ids=lambda find: find.name)
def test_a_find_stays_mended(find):
    TARGETS[find.name.partition("-")[0]](find.read_bytes())


@pytest.mark.parametrize("name", TARGETS)
def test_the_seeds_hold(name):
    first = list(islice(seeds(name), 6))
    assert len(first) == 6
    for seed in first:
        TARGETS[name](seed)
