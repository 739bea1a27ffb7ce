"""The pieces of text that a retriever or a tool gave, and that a knowledge base is made of."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tieout.audit.triage.words import listed
from tieout.formats.fields import with_plain_keys

_TEXT, _TITLE, _ID = (listed("chunk", name) for name in ("text", "title", "id"))
_HEADING = re.compile(r"^(#{1,6}) +(.+?)[ #]*$", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n\s*\n")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|\n")
_LONGEST = 1200  # characters; a longer text is cut up
_RECORD_START = 5000  # characters; the checker reads the whole of a record
_SHORTEST = 80  # a shorter paragraph leads into the next
_PROSE_WORDS, _PROSE_LETTERS = 5, 0.85


class Chunk(NamedTuple):
    id: str
    title: str
    text: str
    is_record: bool = False  # fields and values, not prose

    @property
    def name(self) -> str:
        return f"{self.id} ({self.title})" if self.title and self.title != self.id else self.id

    @property
    def key(self) -> str:
        """The same for two copies of a text."""
        return squeezed(self.text)


def squeezed(text: str) -> str:
    return " ".join(text.lower().split())


def chunks_in(data: Any, name: str) -> Iterator[Chunk]:
    """The passages in any data, in order. Data with no passage in it is one record."""
    if isinstance(data, str):
        yield from cut_up(data, name) if len(data) > _LONGEST else [Chunk(name, "", data)]
    elif passage := as_passage(data, name):
        yield passage
    elif members := _passage_list(data):
        for number, member in enumerate(members, start=1):
            yield from chunks_in(member, f"{name} {number}")
    elif data not in (None, [], {}):
        text = json.dumps(data, ensure_ascii=False, default=str)
        yield Chunk(name, "", text[:_RECORD_START], is_record=True)


def is_prose(text: str) -> bool:
    """As against a table, a log or a list of fields."""
    letters = sum(character.isalpha() or character == " " for character in text)
    return len(text.split()) >= _PROSE_WORDS and letters >= _PROSE_LETTERS * len(text)


def as_passage(data: Any, name: str) -> Chunk | None:
    if not isinstance(data, dict):
        return None
    fields = with_plain_keys(data)
    about = next((v for k in ("metadata", "meta") if isinstance(v := fields.get(k), dict)), {})
    text = next((v for key in _TEXT if isinstance(v := fields.get(key), str) and v.strip()), None)
    if text is None:
        return None
    fields = with_plain_keys(about) | fields
    return Chunk(_first(fields, _ID) or name, _first(fields, _TITLE), text)


def _first(fields: dict[str, Any], keys: list[str]) -> str:
    named = (fields.get(key) for key in keys)
    return next((str(v).strip() for v in named if isinstance(v, str | int) and v != ""), "")


def _passage_list(data: Any) -> list[Any]:
    """The list that holds the passages, also where it lies inside a wrapper."""
    if isinstance(data, dict):
        return next(filter(None, map(_passage_list, data.values())), [])
    is_listed = isinstance(data, list) and all(
        len(member.split()) >= _PROSE_WORDS if isinstance(member, str) else as_passage(member, "")
        for member in data
    )
    return data if is_listed else []


def cut_up(document: str, name: str) -> Iterator[Chunk]:
    """A document by its paragraphs, each under the headings above it."""
    lines = "\n".join(document.splitlines())
    pieces = [(title, text) for title, section in _sections(lines) for text in _paragraphs(section)]
    for number, (title, text) in enumerate(pieces, start=1):
        yield Chunk(f"{name}#{number}" if len(pieces) > 1 else name, title, text)


def _sections(document: str) -> Iterator[tuple[str, str]]:
    above: dict[int, str] = {}
    start = 0
    for heading in _HEADING.finditer(document):
        yield ": ".join(above.values()), document[start : heading.start()]
        level, start = len(heading[1]), heading.end()
        above = {depth: title for depth, title in above.items() if depth < level}
        above[level] = heading[2].strip()
    yield ": ".join(above.values()), document[start:]


def _paragraphs(section: str) -> Iterator[str]:
    held = ""
    for paragraph in _BLANK_LINE.split(section):
        is_long = len(paragraph) > _LONGEST
        for part in _SENTENCE_END.split(paragraph) if is_long else [paragraph]:
            held = f"{held}\n{part}".strip()
            if len(held) >= (_LONGEST // 2 if is_long else _SHORTEST):
                yield held
                held = ""
    if held:
        yield held
