"""A limit on calls and tokens that holds across threads."""

from threading import Condition

from tieout.errors import ModelError


class OverBudget(ModelError):
    """The next call does not fit in what is left."""


class Budget:
    """Each call reserves the most that it may use, and then settles for what it did use."""

    def __init__(self, max_calls: int | None = None, max_tokens: int | None = None) -> None:
        self._max_calls, self._max_tokens = max_calls, max_tokens
        self.calls = self.tokens = 0
        self._reserved = 0
        self._changed = Condition()

    def reserve(self, tokens: int) -> None:
        """Waits for the calls under way if what they give back may make room."""
        with self._changed:
            self._changed.wait_for(lambda: not self._reserved or self._fits(tokens))
            if self._max_calls is not None and self.calls >= self._max_calls:
                raise OverBudget(f"the budget of calls ({self._max_calls:,}) is spent")
            if not self._fits(tokens):
                raise OverBudget(
                    f"the budget of tokens ({self._max_tokens:,}) has no room for another call "
                    "and its longest reply"
                )
            self.calls += 1
            self._reserved += tokens

    def settle(self, reserved: int, used: int) -> None:
        with self._changed:
            self._reserved -= reserved
            self.tokens += used
            self._changed.notify_all()

    def _fits(self, tokens: int) -> bool:
        return self._max_tokens is None or self.tokens + self._reserved + tokens <= self._max_tokens
