"""BM25 over chunks. A word of the query also matches, for less, the words that are like it."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tieout.audit.triage.chunks import Chunk, squeezed
from tieout.audit.triage.statements import Statement, is_same, kind_of, read_statements
from tieout.audit.triage.words import LISTS
from tieout.claims.paraphrases import with_paraphrases
from tieout.text.terms import INITIALS, SYNONYM, number_term, stem, terms_of
from tieout.values import Code, Quantity, Value

# A low k1, since which words match says more than how often.
_K1, _B = 0.6, 0.4
_TITLE_COUNTS = 3
_CACHED_LENGTH = 5000
_RARE_SHARE = 0.12  # of the chunks
_ROOT, _ROOT_LENGTH = "*", 6  # "electrician" and "electrical" share a root, and no stem
_STRENGTH = {SYNONYM: 0.7, INITIALS: 0.9, _ROOT: 0.8}
_PARAPHRASE = 0.5
_HYPHENATED = re.compile(r"\b([a-z]{1,12})-([a-z]{1,12})\b")
_ALIKE = [terms_of(group) for group in LISTS["search"]["alike"].strip().splitlines()]

Word = tuple[str, ...]
Query = dict[Word, float]  # each word with its weight


@dataclass(frozen=True, slots=True)
class Passage:
    """A chunk, read."""

    chunk: Chunk
    statements: tuple[Statement, ...]
    counts: Counter[str]
    length: int
    title_terms: frozenset[str]
    values: tuple[Value, ...]

    def holds(self, value: Value) -> bool:
        return any(is_same(value, own) for own in self.values)

    def has_kind(self, kind: str) -> bool:
        return any(kind_of(own) == kind for own in self.values)

    def is_titled(self, word: Word) -> bool:
        return any(term in self.title_terms for term, _ in alternatives(word))

    def match(self, word: Word) -> float:
        """1 where it has the word itself, less for one like it, and 0 for none."""
        return max((s for term, s in alternatives(word) if term in self.counts), default=0.0)


def read_chunk(chunk: Chunk) -> Passage:
    return _cached(chunk) if len(chunk.text) <= _CACHED_LENGTH else _read(chunk)


def _read(chunk: Chunk) -> Passage:
    statements, titles = read_statements(chunk.text), read_statements(chunk.title)
    words = [word for statement in statements for word in statement.words]
    title = [word for statement in titles for word in statement.words]
    values = tuple(stated.value for s in (*titles, *statements) for stated in s.values)
    counts = Counter(term for word in words + title * _TITLE_COUNTS for term in _indexed(word))
    counts.update(_initials(title))
    joined = _HYPHENATED.findall(f"{chunk.title} {chunk.text}".lower())  # "e-mail" is "email"
    counts.update(stem(first + second) for first, second in joined)
    counts.update(value_word(value)[0] for value in values)
    numbering = [value_word(stated.value) for s in titles for stated in s.values]
    title_terms = frozenset(word[0] for word in title + numbering)
    return Passage(chunk, statements, counts, len(words) + len(title), title_terms, values)


_cached = lru_cache(maxsize=2048)(_read)  # a batch meets the same chunks again and again


def value_word(value: Value) -> Word:
    if isinstance(value, Quantity):
        return (f"={number_term(value.value)}",)
    return (f"={value.key if isinstance(value, Code) else value[1:4]}",)


def _indexed(word: Word) -> Word:
    return (*word, _ROOT + word[0][:_ROOT_LENGTH]) if len(word[0]) >= _ROOT_LENGTH else word


def _initials(title: list[Word]) -> Iterator[str]:
    letters = "".join(word[0][0] for word in title)
    for length in (2, 3, 4):
        yield from (INITIALS + letters[at : at + length] for at in range(len(letters) - length + 1))


@lru_cache(maxsize=20_000)
def alternatives(word: Word) -> tuple[tuple[str, float], ...]:
    """The terms that match a word, each with how well."""
    alike = with_paraphrases(word[:1]).union(*(group for group in _ALIKE if word[0] in group))
    strengths = dict.fromkeys(sorted(alike), _PARAPHRASE)
    strengths.update({term: _STRENGTH.get(term[0], 1.0) for term in _indexed(word)})
    return tuple(strengths.items())


class Index:
    """A searchable set of chunks. It holds plain data only, so it can be pickled."""

    def __init__(self, chunks: Iterable[Chunk]) -> None:
        self.chunks: Sequence[Chunk] = list(chunks)
        self.by_id = {chunk.id: chunk for chunk in self.chunks}
        self._by_title: dict[str, Chunk | None] = {}  # None where several share it
        for chunk in self.chunks:
            title = squeezed(chunk.title)
            self._by_title[title] = None if not title or title in self._by_title else chunk
        postings: defaultdict[str, list[int]] = defaultdict(list)
        self._titles: set[frozenset[str]] = set()  # those with a number or a code
        total = 0
        for position, passage in enumerate(map(read_chunk, self.chunks)):
            total += passage.length
            if any(term.startswith("=") for term in passage.title_terms):
                self._titles.add(passage.title_terms)
            for term in passage.counts:
                postings[term].append(position)
        self._postings = dict(postings)
        self._average_length = max(total / max(len(self.chunks), 1), 1.0)

    def named(self, name: str) -> Chunk | None:
        """The chunk with that id, or the only one with that title."""
        return self.by_id.get(name) or self._by_title.get(squeezed(name))

    def knows(self, word: Word) -> bool:
        return any(term in self._postings for term, _ in alternatives(word))

    def names_in(self, statement: Statement) -> list[Word]:
        """Its values that are part of a name: a title has them beside another of its words."""
        titles = [title for title in self._titles if title & statement.terms]
        values = (value_word(stated.value) for stated in statement.values)
        return [word for word in values if any(word[0] in title for title in titles)]

    def is_rare(self, word: Word) -> bool:
        return len(self._postings.get(word[0], ())) <= max(2, _RARE_SHARE * len(self.chunks))

    def rarity(self, term: str) -> float:
        """The inverse document frequency. An absent term is as rare as one that occurs once."""
        holders = max(len(self._postings.get(term, ())), 1)
        return math.log(1 + (max(len(self.chunks), holders) - holders + 0.5) / (holders + 0.5))

    def score(self, query: Query, passage: Passage) -> float:
        damping = _K1 * (1 - _B + _B * passage.length / self._average_length)
        total = 0.0
        for word, weight in query.items():
            best, own = 0.0, self.rarity(word[0])
            for term, strength in alternatives(word):
                if count := passage.counts.get(term):
                    saturated = count * (_K1 + 1) / (count + damping)
                    best = max(best, strength * min(own, self.rarity(term)) * saturated)
            total += weight * best
        return total

    def candidates(self, query: Query, limit: int) -> list[Chunk]:
        """The chunks worth scoring, found without reading any."""
        rough: defaultdict[int, float] = defaultdict(float)
        for word, weight in query.items():
            gains: dict[int, float] = {}
            for term, strength in alternatives(word):
                gain = weight * strength * self.rarity(term)
                for position in self._postings.get(term, ()):
                    gains[position] = max(gain, gains.get(position, 0.0))
            for position, gain in gains.items():
                rough[position] += gain
        best = heapq.nlargest(limit, rough, key=lambda position: (rough[position], -position))
        return [self.chunks[position] for position in best]
