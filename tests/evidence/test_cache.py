import gc
from concurrent.futures import ThreadPoolExecutor

import pytest

from tieout.evidence.cache import SizedCache


def test_the_least_recently_used_value_goes_first():
    cache, made = SizedCache(2500), []
    for key in "abacab":
        assert cache.get(key, 1000, lambda key=key: made.append(key) or key) == key
    assert made == ["a", "b", "c", "b"]


def test_small_values_cannot_pile_up():
    cache, made = SizedCache(10**9, max_entries=2), []
    for key in "abcca":
        cache.get(key, 1, lambda key=key: made.append(key))
    assert made == ["a", "b", "c", "a"]


def test_a_value_larger_than_the_cache_evicts_nothing():
    cache = SizedCache(1000)
    cache.get("small", 10, lambda: "kept")
    assert [cache.get("large", 5000, lambda n=n: n) for n in (1, 2)] == [1, 2]
    assert cache.get("small", 10, lambda: "made again") == "kept"


def test_clearing_forgets():
    cache = SizedCache(1000)
    cache.get("key", 1, lambda: 1)
    cache.clear()
    assert cache.get("key", 1, lambda: 2) == 2


def test_threads_get_the_value_of_their_own_key():
    cache, keys = SizedCache(1000), [n % 20 for n in range(2000)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda key: cache.get(key, 50, lambda: key), keys)) == keys


@pytest.mark.parametrize("was_on", [True, False])
def test_the_collector_is_left_as_it_was_even_when_a_large_value_fails(was_on):
    def fail():
        assert not gc.isenabled()
        raise ValueError("no value")

    (gc.enable if was_on else gc.disable)()
    try:
        with pytest.raises(ValueError, match="no value"):
            SizedCache(10).get("large", 10**6, fail)
        assert gc.isenabled() is was_on
    finally:
        gc.enable()
