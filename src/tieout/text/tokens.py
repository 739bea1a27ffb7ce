"""A text as words, values and punctuation, each with the terms it contributes as a label."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from tieout import lexicon
from tieout.text.terms import (
    CAPITALISED,
    GENERIC,
    INITIALS,
    PHRASES,
    PREFIXES,
    Terms,
    implied_terms,
    number_term,
    stem,
    value_terms,
    word_terms,
)
from tieout.values import Code, Locale, Mention, Quantity, Value, scan
from tieout.values.locale import ENGLISH, fold_case
from tieout.values.spelled import WEEK, values_in_code
from tieout.values.units import DIMENSION_OF

_PIECE = re.compile(r"[^\W\d_]+(?:['’][a-zA-Z]{1,2}(?!\w))?|[,;:()|—=×÷+/]|^[-–*]$")
_DASHES = frozenset("-–*")  # these count only between spaces
_MAX_CHUNKS = 50_000
_LONG_CHUNK = 60
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ASCII_RUN = re.compile(r"[A-Za-z]+")
_LONG_NUMBER = re.compile(r"\d{5}")
_WINDOW = re.compile(r"(?<![\w.])(\d{1,3}) ?([a-zA-Z])(?!\w)")
_WINDOWS = lexicon.inverted(lexicon.load("units")["windows"])
_BAND_JOINS = lexicon.entry_set(lexicon.load("numbers")["ranges"]["bands"])
_BAND = re.compile(r"\d+(?:\+|-\d*)")
_OPEN_ENDS = {"over": "+", "under": "-"}
_BAND_IN_KEY = re.compile(r"(?<!\d )(?<!\w)(\d{1,3}) (?:(?=[1-9]\d{0,2}\b(?! \d))|(plus)\b)")
_WEEK = stem("week")
_LETTER_RUNS = re.compile(r"[^\W\d_]{3,}")
_JOINERS = PREFIXES | _DASHES | {words[0] for words in PHRASES}
_PHRASE_STARTS = frozenset(words[:2] for words in PHRASES)
_LONGEST_PHRASE = max(map(len, PHRASES))

# Its offset, length, word and terms, and whether its neighbours matter.
_Piece = tuple[int, int, str, Terms, bool]


@dataclass(slots=True)
class Token:
    start: int
    end: int
    word: str  # lower case, as written
    terms: Terms
    value: Value | None = None


def tokenize(text: str, lower: str, start: int, end: int, mentions: list[Mention]) -> list[Token]:
    """The tokens of `text[start:end]`, given the values that it holds."""
    tokens: list[Token] = []
    joins: list[int] = []
    last = None  # the value before
    for mention in (*mentions, None):
        stop = mention.start if mention else end
        if start < stop:
            for chunk in text[start:stop].split(" "):
                for offset, length, word, terms, may_join in _CHUNKS[chunk]:
                    if may_join:
                        if word in _DASHES and not _stands_alone(text, start, stop):
                            continue
                        joins.append(len(tokens))
                    tokens.append(Token(start + offset, start + offset + length, word, terms))
                start += len(chunk) + 1
        if mention:
            token = _value_token(mention, lower, tokens[-1] if tokens else None, last)
            last = token
            if token.word in _JOINERS:
                joins.append(len(tokens))
            tokens.append(token)
            start = mention.end
    for index in joins:
        _join(tokens, index)
    return tokens


def _stands_alone(text: str, at: int, stop: int) -> bool:
    return at + 1 < stop and text[at - 1 : at] == " "


class _Chunks(dict[str, tuple[_Piece, ...]]):
    """The pieces of each run of text between spaces. A plain look-up is the quickest of caches."""

    def __missing__(self, chunk: str) -> tuple[_Piece, ...]:
        pieces: tuple[_Piece, ...]
        if chunk[-1:] in (".", "!", "?") and chunk[:-1].isalpha():
            pieces = self[chunk[:-1]]  # a stop is no token
        else:
            pieces = tuple(map(_piece, _PIECE.finditer(chunk)))
        if len(self) >= _MAX_CHUNKS:
            self.clear()
        return self.setdefault(chunk, pieces) if len(chunk) <= _LONG_CHUNK else pieces


_CHUNKS = _Chunks()


def _piece(found: re.Match[str]) -> _Piece:
    lower = fold_case(found[0])
    return found.start(), len(lower), lower, _written_terms(found[0], lower), lower in _JOINERS


def _written_terms(written: str, lower: str) -> Terms:
    word = lower.partition("'")[0]
    if not word.isalpha() or lower.endswith("n't"):
        return ()
    if written in CAPITALISED:
        return CAPITALISED[written]
    if written[: len(word)].isupper() and 1 < len(word) <= 5:
        return (*(word_terms(word) or (word,)), INITIALS + word)
    return word_terms(word)


def _value_token(mention: Mention, lower: str, before: Token | None, last: Token | None) -> Token:
    value, word = mention.value, lower[mention.start : mention.end]
    terms = value_terms(value)
    if isinstance(value, Code) and value.kind == "letters":
        terms = (*word_terms(word), *terms, INITIALS + word)
    elif isinstance(value, Code) and (week := WEEK.fullmatch(word)):
        terms = (f"{_WEEK} {int(week[2])}", f"w{week[2]}", *terms, week[1])
    elif isinstance(value, Quantity) and not terms and not value.unit and before and before.terms:
        terms = (f"{before.terms[0]} {number_term(value.value)}",)  # "tier 2"
    if isinstance(value, Quantity) and (bucket := _bucket(value, mention.start, lower, last)):
        terms = (bucket, *terms)
        if before:  # a value is bound by the words around it, never by its own
            before.terms += (bucket,)
    return Token(mention.start, mention.end, word, terms, value)


def _bucket(quantity: Quantity, start: int, lower: str, last: Token | None) -> str | None:
    """One term for each spelling of a band: "31-60" and "31 to 60 days", "90+" and "over 90"."""
    if DIMENSION_OF[quantity.unit] in ("money", "ratio") or quantity.step != 1:
        return None
    if quantity.hedge in _OPEN_ENDS:
        return number_term(quantity.value) + _OPEN_ENDS[quantity.hedge]
    if last and isinstance(last.value, Quantity) and lower[last.end : start].strip() in _BAND_JOINS:
        return f"{number_term(last.value.value)}-{number_term(quantity.value)}"
    return None


def _join(tokens: list[Token], index: int) -> None:
    """Give a set phrase, or a prefix and its word, one term in place of several."""
    words = tuple([token.word for token in tokens[index : index + _LONGEST_PHRASE]])
    for length in range(len(words) if words[:2] in _PHRASE_STARTS else 1, 0, -1):
        if term := PHRASES.get(words[:length]):
            for token in tokens[index : index + length]:
                token.terms = ()
            tokens[index + length - 1].terms = (term,)
            return
    if words[0] in PREFIXES and len(words) > 1 and words[1].isalpha():
        tokens[index].terms, tokens[index + 1].terms = (), word_terms(words[0] + words[1])


@dataclass(slots=True, unsafe_hash=True)  # never changed, but a frozen one is slow to make
class Label:
    """A key, header or name. `words` has the alternative terms of each telling word."""

    terms: frozenset[str]
    words: tuple[Terms, ...]
    mentions: tuple[Mention, ...] = ()

    @property
    def bands(self) -> frozenset[str]:
        """Its terms for a range or an open end, such as 31-60 and 90+."""
        return frozenset(filter(_BAND.fullmatch, self.terms))

    def unnamed(self, named: dict[str, int] | frozenset[str] | set[str]) -> int:
        """How many of its specific words are missing from the given terms."""
        missing = 0
        for word in self.words:
            if word[0] not in GENERIC:
                for term in word:
                    if term in named:
                        break
                else:
                    missing += 1
        return missing


def split_key(key: str) -> str:
    """A key with spaces where its humps and underscores part words."""
    if " " not in key and not key.islower() and not key.isupper() and key.isascii():
        key = _ASCII_RUN.sub(lambda run: " ".join(_HUMP.findall(run[0])), key)
    return key.replace("_", " ") if "_" in key and not _LONG_NUMBER.search(key) else key


@lru_cache(maxsize=10_000)
def key_label(key: str) -> Label:
    words = split_key(key)
    if " " not in key and not key.isalpha():
        words = _BAND_IN_KEY.sub(_spelled_band, _WINDOW.sub(_spelled_window, words))
    return read_label(words, ENGLISH)


def _spelled_band(found: re.Match[str]) -> str:
    """A key has no hyphen or plus sign, so it writes days_31_60 and days_90_plus."""
    return found[1] + ("+" if found[2] else "-")


def _spelled_window(found: re.Match[str]) -> str:
    """In a key, 12m and 52w are spans of time, and never millions or watts."""
    unit = _WINDOWS.get(found[2].lower()) or _WINDOWS.get(found[0].lower())
    return f"{found[1]} {unit}" if unit else found[0]


@lru_cache(maxsize=10_000)
def read_label(text: str, locale: Locale = ENGLISH) -> Label:
    lower = fold_case(text)
    mentions = scan(text, locale, lower)
    tokens = [t for t in tokenize(text, lower, 0, len(text), mentions) if t.terms]
    words: list[Terms] = []
    terms: set[str] = set()
    initials = ""
    for token in tokens:
        words.append(token.terms + implied_terms(token.value) if token.value else token.terms)
        terms.update(words[-1])
        if token.value is None:
            initials += token.word[0]
        elif isinstance(token.value, Code):
            if "_" in token.word:  # red_pen_71 is a red pen
                for run in _LETTER_RUNS.findall(token.word):
                    terms.update(word_terms(run))
            for value in values_in_code(lower, token.start, token.end):
                mentions.append(Mention(token.start, token.end, value))
                terms.update(value_terms(value))
    if 1 < len(initials) <= 4:
        words = [(*word, INITIALS + initials) for word in words]
        terms.add(INITIALS + initials)
        for index, (first, second) in enumerate(pairwise(tokens)):  # "take out" is "takeout"
            if first.value is None and second.value is None:
                compound = stem(first.word + second.word)
                words[index] += (compound,)
                words[index + 1] += (compound,)
                terms.add(compound)
    return Label(frozenset(terms), tuple(words), tuple(mentions))
