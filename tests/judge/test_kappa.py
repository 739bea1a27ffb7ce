"""Kappa and its interval."""

import pytest

from tieout.judge.kappa import kappa


def test_it_fits_the_definition_and_the_large_sample_interval():
    found = kappa(200, 50, 100, 150)  # 70% agree, and 50% would by chance
    assert found.value == pytest.approx(0.4)
    error = (0.7 * 0.3 / 500) ** 0.5 / 0.5
    assert (found.low, found.high) == pytest.approx(
        (0.4 - 1.96 * error, 0.4 + 1.96 * error), abs=0.01
    )


def test_a_few_cases_that_all_agree_prove_little():
    few, many = kappa(3, 0, 0, 3), kappa(100, 0, 0, 100)
    assert few.value == few.high == many.value == 1
    assert few.low < 0.4 < 0.95 < many.low


def test_a_judge_that_always_says_the_same_is_no_better_than_chance():
    assert kappa(10, 0, 30, 0).value == kappa(0, 10, 0, 30).value == 0


def test_labels_of_one_kind_give_none():
    assert kappa(5, 1, 0, 0) is kappa(0, 0, 0, 9) is kappa(0, 0, 0, 0) is None
