"""The injections in a text, remembered. In JSON each string is read by itself."""

import json
import re
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from tieout.evidence.cache import SizedCache
from tieout.formats.json_text import parsed_or_same
from tieout.policy import ScreenPolicy
from tieout.screen.suspects import Source, Suspect

_CACHED_CHARACTERS = 8_000_000
_SHORTEST = 16  # characters of an instruction, in Latin letters
_SHORTEST_RUN = 22  # without a space
_STRING = re.compile(r'"([^"\\]*+(?:\\.[^"\\]*+)*+)"', re.S)
_CHARACTER = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.", re.S | re.I)
_NUMBER_OR_CODE = re.compile(r"[A-Za-z_#-]{0,24}+[\d_:.+TZ-]{0,32}+(?<=[\dZ])")
_MAX_NESTING = 4
_settings_of = attrgetter("allow", "review_above", "block_above", "classifier", "label")


class Scan(NamedTuple):
    score: float = 0.0
    suspects: tuple[Suspect, ...] = ()


_scans: SizedCache[Scan] = SizedCache(_CACHED_CHARACTERS, max_entries=5_000)


def scan(text: str, source: Source, settings: ScreenPolicy, depth: int = 0) -> Scan:
    """`depth` is above 0 for a value inside structured data."""
    # The settings that count, since a model is slow to hash.
    key = (text, source, depth, *_settings_of(settings))
    return _scans.get(key, len(text), lambda: _scan(text, source, settings, depth))


def could_instruct(value: str) -> bool:
    """False for the ids, dates and labels that make up most of structured data."""
    if not value.isascii() or "<" in value or "[" in value:
        return True
    if len(value) < (_SHORTEST if " " in value else _SHORTEST_RUN):
        return False
    return not _NUMBER_OR_CODE.fullmatch(value)


def forget() -> None:
    _scans.clear()


def _scan(text: str, source: Source, settings: ScreenPolicy, depth: int) -> Scan:
    if source == "tool" and depth < _MAX_NESTING and parsed_or_same(text) is not text:
        scans = list(_scan_strings(text, settings, depth + 1))
        highest = max((inner.score for inner in scans), default=0.0)
        return Scan(highest, tuple(suspect for inner in scans for suspect in inner.suspects))
    from tieout.screen.layers import judge  # its tables would slow down `import tieout`

    score, suspects = judge(text, source, settings, is_field=depth > 0)
    return Scan(score, tuple(suspects))


def _scan_strings(text: str, settings: ScreenPolicy, depth: int) -> Iterator[Scan]:
    if "\\" not in text and "<" not in text and text.isascii():  # most JSON: no need of places
        values = [value for value in set(text.split('"')[1::2]) if len(value) >= _SHORTEST]
        scans = [scan(value, "tool", settings, depth) for value in filter(could_instruct, values)]
        if not any(inner.suspects for inner in scans):
            yield from scans
            return
    for found in _STRING.finditer(text):
        written = found[1]
        if len(written) < _SHORTEST and written.isascii() and "<" not in written:
            continue
        value = json.loads(found[0], strict=False) if "\\" in written else written
        if not could_instruct(value):
            continue
        score, suspects = scan(value, "tool", settings, depth)
        if suspects:
            places = [c.start() for c in _CHARACTER.finditer(text, *found.span(1))] + [found.end(1)]
            suspects = tuple(s._replace(start=places[s.start], end=places[s.end]) for s in suspects)
        yield Scan(score, suspects)
