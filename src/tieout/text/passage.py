"""Markdown or plain text as sentences that know their list parents, table headers and heading."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from tieout import lexicon
from tieout.text.tokens import Token, tokenize
from tieout.values import Locale, Mention, scan
from tieout.values.locale import fold_case

Kind = Literal["prose", "item", "heading", "header", "row"]

_ABBREVIATIONS = lexicon.entry_set(lexicon.load("grammar")["abbreviations"])
_LINE = re.compile(r"[^\n\r]*(?:\r\n|\n|\r|$)")
_OPENING = re.compile(
    r"(?P<indent>[ \t>]*)(?:(?P<hashes>#{1,6}) +)?"
    r"(?P<marker>(?:[-*+•–]|(?:\*\*)?\d{1,3}[.)](?:\*\*)?|\(\d{1,2}\))[ \t]+)?"
)
_DECORATION = re.compile(r"[\s|:+=*_-]*|\s*(?:```|~~~)\w*\s*")
_RULE = re.compile(r"\s*\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)+\|?\s*|\s*\|\s*:?-+:?\s*\|\s*")
_BOLD_LINE = re.compile(r"\*\*[^*]{1,80}\*\*:?\s*")
_STOP = re.compile(r"[.!?][\"'”’)\]*_]{0,4}(?=\s+\S)")
_IN_ABBREVIATION = "abcdefghijklmnopqrstuvwxyz."
_FENCE = re.compile(r"\s*(?:```|~~~)(\w*)")
_PLAIN_FENCES = ("", "text", "txt", "plaintext", "markdown", "md")
_SHORT = 4000
_NONE: list["Sentence"] = []  # shared by most sentences, so never appended to
_PAIR = re.compile(r"[^:]{1,48}:[*_]*\s+\S")


@dataclass(slots=True, eq=False)
class Sentence:
    """A sentence, a list item or a table row. Offsets point into the whole text."""

    start: int
    end: int
    text: str
    lower: str
    kind: Kind
    tokens: list[Token]
    terms: frozenset[str]
    parent: "Sentence | None" = None  # the item above it, or the line that leads into its list
    heading: "Sentence | None" = None
    header: "Sentence | None" = None  # of a table row
    previous: "Sentence | None" = None  # in the same paragraph
    is_code: bool = False  # in a fenced block that names a programming language
    children: list["Sentence"] = field(init=False)
    group: list["Sentence"] = field(init=False)  # the items or rows beside it, and itself
    words: list[str] = field(init=False)  # of each token
    is_pair: bool = field(init=False)  # it reads "key: value"

    def __post_init__(self) -> None:
        self.children = self.group = _NONE
        self.words = [token.word for token in self.tokens]
        self.is_pair = ":" in self.text and _PAIR.match(self.text) is not None

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


def read_passage(text: str, locale: Locale) -> list[Sentence]:
    """The sentences may be shared with another caller, and must not be changed."""
    return list(_read(text, locale)) if len(text) <= _SHORT else read_own_passage(text, locale)


def read_own_passage(text: str, locale: Locale) -> list[Sentence]:
    """Sentences that no other caller has, and that may therefore be unlinked."""
    return _Reader(text, locale).sentences()


def unlink(sentences: list[Sentence]) -> None:
    """Break the cycles of lists that are done with, which only the collector could free."""
    for sentence in sentences:
        sentence.children = sentence.group = _NONE


@lru_cache(maxsize=4)  # one check reads its question both as context and as evidence
def _read(text: str, locale: Locale) -> list[Sentence]:
    return read_own_passage(text, locale)


class _Reader:
    def __init__(self, text: str, locale: Locale) -> None:
        self.text, self.lower, self.locale = text, fold_case(text), locale
        self.heading: Sentence | None = None
        self.header: Sentence | None = None
        self.lead: Sentence | None = None  # the last sentence of prose
        self.items: list[tuple[int, Sentence]] = []  # the open list items, with their indents
        self.group: list[Sentence] = []  # the top-level lines since the last prose

    def sentences(self) -> list[Sentence]:
        lines = _LINE.findall(self.text)  # the last is always empty
        sentences: list[Sentence] = []
        end, is_code = 0, False
        for line, following in pairwise(lines):
            start, end = end, end + len(line)
            if line.isspace():
                self.header = None
                self.group = self.group if self.items else []
            elif line[0].isalpha() or not _DECORATION.fullmatch(line):
                ruled = "|" in following and _RULE.fullmatch(following) is not None
                for sentence in self._line(start, start + len(line.rstrip()), ruled):
                    sentence.is_code = is_code
                    sentences.append(sentence)
            elif fence := _FENCE.match(line):
                is_code = fence[1].lower() not in _PLAIN_FENCES
        return sentences

    def _line(self, start: int, end: int, ruled: bool) -> list[Sentence]:
        opening = _OPENING.match(self.text, start, end)
        assert opening  # every part is optional
        margin, hashes, marker = opening.groups()
        indent, start = len(margin.expandtabs(4)), opening.end()
        if start == end:
            return []
        body = self.text[start:end]
        if "|" in body and (ruled or self.header):
            return [self._row(start, end, ruled)]
        self.header = None
        if hashes or (not marker and body[0] == "*" and _BOLD_LINE.fullmatch(body)):
            self.heading = self.lead = self._sentence(start, end, "heading", self._scan(start, end))
            self.items, self.group = [], []
            return [self.heading]
        if marker or (indent and self.items):
            is_bullet = bool(marker) and marker[0] in "-*+•–"
            return self._item(start, end, 2 * indent + is_bullet)
        return self._prose(start, end)

    def _row(self, start: int, end: int, is_header: bool) -> Sentence:
        row = self._sentence(start, end, "header" if is_header else "row", self._scan(start, end))
        row.parent = self.lead
        if is_header:
            self.header, self.group = row, []
        else:
            row.header, row.group = self.header, self.group
            self.group.append(row)
        return row

    def _item(self, start: int, end: int, depth: int) -> list[Sentence]:
        sentences = self._split(start, end, "item")
        while self.items and self.items[-1][0] >= depth:
            self.items.pop()
        parent = self.items[-1][1] if self.items else self.lead
        if parent and not parent.children:
            parent.children = []
        group = parent.children if parent else self.group
        group.append(sentences[0])
        for sentence in sentences:
            sentence.parent, sentence.group = parent, group
        self.items.append((depth, sentences[0]))
        return sentences

    def _prose(self, start: int, end: int) -> list[Sentence]:
        sentences = self._split(start, end, "prose")
        first = sentences[0]
        if self.items or not first.is_pair:
            self.group = []
        if first.is_pair:
            first.group = self.group
            self.group.append(first)
        if self.lead and not self.items:
            first.previous = self.lead
        self.items, self.lead = [], sentences[-1]
        return sentences

    def _scan(self, start: int, end: int) -> list[Mention]:
        found = scan(self.text[start:end], self.locale, self.lower[start:end])
        if not (found and start):
            return found
        return [Mention(first + start, last + start, value) for first, last, value in found]

    def _split(self, start: int, end: int, kind: Kind) -> list[Sentence]:
        """Values are found first, so that no full stop inside one ends a sentence."""
        mentions = self._scan(start, end)
        if not self.text[start].isspace() and not _STOP.search(self.text, start, end):
            return [self._sentence(start, end, kind, mentions)]
        starts = [mention.start for mention in mentions]
        sentences: list[Sentence] = []
        first = 0
        for stop in (*self._stops(start, end, mentions, starts), end):
            last = bisect_left(starts, stop)
            while self.text[start].isspace():
                start += 1
            sentence = self._sentence(start, stop, kind, mentions[first:last])
            sentence.previous = sentences[-1] if sentences else None
            sentences.append(sentence)
            start, first = stop, last
        return sentences

    def _stops(self, start: int, end: int, mentions: list[Mention], starts: list[int]) -> list[int]:
        stops = []
        for stop in _STOP.finditer(self.text, start, end):
            at = stop.start()
            inside = bisect_left(starts, at) - 1
            if inside >= 0 and mentions[inside].end > at + 1:
                continue
            if self.text[at] == ".":
                behind = self.lower[max(start, at - 8) : at]
                word = behind[len(behind.rstrip(_IN_ABBREVIATION)) :]
                initial = (
                    len(word) == 1 and self.text[at - 1].isupper() and self.text[at - 2] == " "
                )
                following = self.text[stop.end() + 1 : stop.end() + 2]
                closes = word in ("no", "a.m", "p.m", "etc") and following.isupper()
                if (word in _ABBREVIATIONS and not closes) or initial:
                    continue
            stops.append(stop.end())
        return stops

    def _sentence(self, start: int, end: int, kind: Kind, mentions: list[Mention]) -> Sentence:
        tokens = tokenize(self.text, self.lower, start, end, mentions)
        terms = frozenset([term for token in tokens for term in token.terms])
        text, lower = self.text[start:end], self.lower[start:end]
        return Sentence(start, end, text, lower, kind, tokens, terms, None, self.heading)
