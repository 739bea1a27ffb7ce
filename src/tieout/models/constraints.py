"""Keeps a local model to a JSON Schema, token by token, as the hosted services do."""

from collections.abc import Callable, Mapping
from typing import Any

from tieout.errors import ModelError
from tieout.extras import import_extra

# With free white space, a small model may write nothing else until its tokens run out.
_LAYOUT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class Constraints:
    """For one tokenizer, whose vocabulary takes about a second to index."""

    def __init__(self, tokenizer: Any, endings: list[int]) -> None:
        self._torch = import_extra("torch", "local")
        self._matchers = import_extra("llguidance", "local").LLMatcher
        self._vocabulary = import_extra("llguidance.hf", "local").from_tokenizer(
            tokenizer, eos_token=endings
        )

    def for_schema(self, schema: Mapping[str, Any]) -> Callable[[Any, Any], Any]:
        """A logits processor for one sequence."""
        grammar = self._matchers.grammar_from_json_schema(
            dict(schema), defaults={**_LAYOUT, "lenient": True}
        )
        matcher = self._matchers(self._vocabulary, grammar, log_level=0)
        has_begun = False

        def constrain(written: Any, scores: Any) -> Any:
            nonlocal has_begun
            if has_begun:
                matcher.consume_token(int(written[0, -1]))
            has_begun = True
            bias = bytearray(matcher.compute_logit_bias())
            if matcher.is_error():
                raise ModelError(f"the schema cannot be enforced: {matcher.get_error()[:200]}")
            size = scores.shape[-1]  # a model may have spare rows that no token uses
            allowed = self._torch.frombuffer(
                bias.ljust(size, b"\0")[:size], dtype=self._torch.uint8
            )
            return scores.masked_fill(allowed.to(scores.device) == 0, float("-inf"))

        return constrain
