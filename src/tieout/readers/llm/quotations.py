"""Whether words that a model quotes are really there."""

import re
from functools import cached_property

from tieout.claims import clauses
from tieout.text.tokens import read_label

GAP = "…"

_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrt])")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # scripts that do not space their words
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(
    rf"(?:(?<!\w)[-−](?=[$€£¥]?\d))?(?:[$€£¥]|{_LETTER}+(?:(?:['’]|(?<=\d)[.,](?=\d)){_LETTER}+)*)"
    rf"|[{_UNSPACED}%<>≤≥{GAP}]"
)
_PLAIN = str.maketrans("’−", "'-")


class Quotable:
    """A text that is quoted by whole words, whatever their case, spacing and punctuation."""

    def __init__(self, text: str) -> None:
        self.text = text

    def find(self, quotation: str) -> tuple[int, int] | None:
        """Its span. Words with no content prove nothing, nor do words cut off from their "not"."""
        quotation = unescaped(quotation).strip().strip(GAP)
        wanted = Quotable(quotation)._words
        if not wanted or not (read_label(quotation).terms or any(map(str.isdigit, quotation))):
            return None
        words, size = self._words, len(wanted)
        for at, word in enumerate(words):
            if word == wanted[0] and words[at : at + size] == wanted and not self._is_negated(at):
                return self._spans[at][0], self._spans[at + size - 1][1]
        return None

    def _is_negated(self, at: int) -> bool:
        if not at or self._words[at - 1] not in clauses.NEGATORS:
            return False
        return self.text[self._spans[at - 1][1] : self._spans[at][0]] in (" ", "_", "-")

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        return [word.span() for word in _WORD.finditer(self.text)]

    @cached_property
    def _words(self) -> list[str]:
        return [self.text[start:end].casefold().translate(_PLAIN) for start, end in self._spans]


def unescaped(text: str) -> str:
    """A model may copy JSON's escapes as they stand, or write the characters that they mean."""
    plain = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)
    return plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
