"""The bounds keep their promise when the runs of a case are alike."""

import random

import pytest

from tieout.statistics import cases_needed, clustered_interval, percentile, wilson_interval


def test_single_runs_give_the_wilson_interval():
    assert clustered_interval([(1, 1)] * 8 + [(0, 1)] * 2) == pytest.approx(wilson_interval(8, 10))


def test_more_runs_of_each_case_narrow_nothing():
    assert clustered_interval([(70, 70)] * 5) == pytest.approx(wilson_interval(5, 5))


@pytest.mark.parametrize("rate", [0.05, 0.3])
def test_the_interval_covers_the_true_rate_when_whole_cases_fail(rate):
    chance, covered, covered_by_runs = random.Random(1), 0, 0
    for _ in range(1000):
        sizes = [chance.randint(1, 12) for _ in range(50)]
        cases = [(size * (chance.random() < rate), size) for size in sizes]
        low, high = clustered_interval(cases)
        covered += low <= rate <= high
        low, high = wilson_interval(sum(hits for hits, _ in cases), sum(sizes))
        covered_by_runs += low <= rate <= high
    assert covered >= 935
    assert covered_by_runs < 600


@pytest.mark.parametrize(("share", "limit"), [(1, 0.9), (1, 0.99), (0.98, 0.95)])
def test_the_cases_needed_just_reach_the_limit(share, limit):
    needed = cases_needed(share, limit)
    fewer, enough = (wilson_interval(share * n, n)[0] for n in (needed - 1, needed))
    assert fewer < limit <= enough


def test_no_number_of_cases_proves_perfection_or_a_tie():
    assert cases_needed(1, 1) is cases_needed(0.9, 0.9) is None


def test_percentiles_are_values_that_occurred():
    assert [percentile(range(1, 21), rank) for rank in (50, 95, 100)] == [10, 19, 20]
