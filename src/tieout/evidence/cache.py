"""A cache bounded by the number and the size of its values, safe to share between threads."""

import gc
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from threading import Lock
from typing import TYPE_CHECKING, Generic, TypeVar

Value = TypeVar("Value")

_LARGE = 200_000
_MANY_OBJECTS = 400_000


if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property:
        """That of `functools`, less the lock that makes it slow in Python 3.11."""

        def __init__(self, make):
            self._make, self.__doc__ = make, make.__doc__

        def __set_name__(self, owner, name):
            self._name = name

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = self._make(instance)
            setattr(instance, self._name, value)  # to touch `__dict__` would slow every attribute
            return value


def _without_collector(make: Callable[[], Value]) -> Value:
    """A large value is very many objects, all of which stay: to walk them again is waste."""
    if not gc.isenabled():
        return make()
    gc.disable()
    try:
        return make()
    finally:
        if gc.get_count()[0] > _MANY_OBJECTS:
            gc.collect()  # one walk, where each of the generations would take its own
        gc.enable()


@dataclass(slots=True)
class _Entry(Generic[Value]):
    value: Value
    size: int
    is_used: bool = False  # since it was last up for eviction


class SizedCache(Generic[Value]):
    """Keeps the recently used values. They are shared, so callers must not change them."""

    def __init__(self, max_size: int, max_entries: int = 1_000) -> None:
        self._max_size = max_size
        self._max_entries = max_entries  # a small value weighs far more than its text
        self._size = 0
        self._entries: OrderedDict[Hashable, _Entry[Value]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable, size: int, make: Callable[[], Value]) -> Value:
        """The value kept under `key`, else what `make` gives, which is kept if `size` fits."""
        if (entry := self._entries.get(key)) is not None:
            entry.is_used = True  # a mark needs no lock, as a move to the end would
            return entry.value
        # Outside the lock: a slow value must not hold up other threads.
        value = make() if size < _LARGE else _without_collector(make)
        with self._lock:
            if size <= self._max_size and key not in self._entries:
                self._make_room(size)
                self._entries[key] = _Entry(value, size)
                self._size += size
        return value

    def _make_room(self, size: int) -> None:
        """The oldest goes first, but one that has been used gets another round."""
        while self._size + size > self._max_size or len(self._entries) >= self._max_entries:
            key, oldest = self._entries.popitem(last=False)
            if oldest.is_used:
                oldest.is_used = False
                self._entries[key] = oldest
            else:
                self._size -= oldest.size

    def clear(self) -> None:
        """Forget every value."""
        with self._lock:
            self._entries.clear()
            self._size = 0
