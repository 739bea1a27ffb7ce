"""Words that the answer quotes must stand in a source, in that order.

Only words are compared, so case, spacing, punctuation and emphasis make no difference.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from tieout import lexicon
from tieout.checks.case import Case
from tieout.claims.quotes import Quotation, read_quotations
from tieout.evidence.cache import cached_property
from tieout.evidence.decode import decode
from tieout.evidence.deeds import is_worded, leaves
from tieout.evidence.facts import shorten
from tieout.report import Finding, Source
from tieout.run import Document, Message, make_source_ref

MAX_QUOTATIONS = 200

_NEGATIONS = lexicon.entry_set(lexicon.load("quotes")["negation"])
_WORD = re.compile(r"[^\W_]+(?:(?:['’\u00ad]|[\u0300-\u036f]+|(?<=\d)[.,](?=\d))[^\W_]+)*|[%$€£¥]")
_UNSEEN = re.compile(r"['’\u00ad\u0300-\u036f]")
# An ellipsis, or an insertion together with the word that it touches: "[t]he", "cover[s]".
_GAP = re.compile(r"(\. ?\. ?\.|…|(?<!\w)\w*+\[[^\[\]]{0,80}\]\w*)")
_STOP = re.compile(r"[.!?:]|\n\s*\n")
_SHORT_GAP = 3  # words; a longer omission may hold a negation of its own
_NEAR = 0.65  # the share of words that a near copy keeps
_FEWEST_KEPT = 3
_LONGEST_ALIGNED = 400  # words
_ANCHORS, _PLACES, _ALIGNED = 5, 40, 3  # the rarest words, places of each, and best places tried


class _Text:
    """One string of the evidence."""

    def __init__(self, source_ref: str, pointer: str, text: str) -> None:
        self.source_ref, self.pointer, self.text = source_ref, pointer, text
        self.words = _words(text)
        self.joined = _joined(self.words)

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return [word.span() for word in _WORD.finditer(self.text)]

    def runs_on(self, position: int) -> bool:
        """Whether there is a word at the position, in the same sentence as the one before it."""
        return 0 < position < len(self.words) and not _STOP.search(
            self.text, self.spans[position - 1][1], self.spans[position][0]
        )


class _Match(NamedTuple):
    text: _Text
    first: int  # in words, and the last is exclusive
    last: int
    is_faithful: bool

    @property
    def span(self) -> tuple[int, int]:
        return self.text.spans[self.first][0], self.text.spans[self.last - 1][1]

    @property
    def wording(self) -> str:
        return " ".join(self.text.text[slice(*self.span)].split())

    def source(self) -> Source:
        start, end = self.span
        pointer = f"{self.text.pointer}#char={start},{end}"
        value = shorten(self.wording, 200)
        return Source(source_ref=self.text.source_ref, pointer=pointer, value=value, label="text")


class _Corpus:
    def __init__(self, sources: Iterable[tuple[str, Any]]) -> None:
        self._sources = sources

    @cached_property
    def _texts(self) -> list[_Text]:
        first: dict[str, _Text] = {}
        for ref, data in self._sources:
            for leaf in leaves(data):
                if is_worded(leaf.value) and leaf.value not in first:
                    first[leaf.value] = _Text(ref, leaf.pointer, leaf.value)
        return list(first.values())

    @cached_property
    def _places(self) -> dict[str, list[tuple[_Text, int]]]:
        places: dict[str, list[tuple[_Text, int]]] = defaultdict(list)
        for text in self._texts:
            for position, word in enumerate(text.words):
                if len(places[word]) <= _PLACES:
                    places[word].append((text, position))
        return dict(places)

    def copy_of(self, quoted: str) -> _Match | None:
        """Where the pieces between its ellipses and insertions stand, in their order."""
        parts = _GAP.split(quoted)
        pieces = [_joined(words) for words in map(_words, parts[::2]) if words]
        inserted = _NEGATIONS.intersection(_words(" ".join(parts[1::2])))
        twisted = None
        for text in self._texts if pieces else ():
            if pieces[0] in text.joined and (match := _in_order(text, pieces, bool(inserted))):
                if match.is_faithful:
                    return match
                twisted = twisted or match
        return twisted

    def near_copy_of(self, quoted: str) -> _Match | None:
        words = _words(_GAP.sub(" ", quoted))
        if not _FEWEST_KEPT <= len(words) <= _LONGEST_ALIGNED:
            return None
        wanted, slack = set(words), len(words) // 2 + 1
        anchors = sorted(
            (len(self._places[word]), at) for at, word in enumerate(words) if word in self._places
        )
        windows = {
            (text, max(0, position - at - slack), position - at + len(words) + slack): None
            for _, at in anchors[:_ANCHORS]
            for text, position in self._places[words[at]]
        }
        likeliest = sorted(windows, key=lambda w: -len(wanted & {*w[0].words[w[1] : w[2]]}))
        aligned = [_aligned(words, *window) for window in likeliest[:_ALIGNED]]
        kept, match = max(aligned, key=lambda pair: pair[0], default=(0, None))
        return match if kept >= _NEAR else None


def check_quotes(case: Case) -> Iterator[Finding]:
    quotations = read_quotations(case.answer, case.run.question)
    if not quotations:
        return
    evidence, conversation = _Corpus(_sources(case)), _Corpus(_own_words(case))
    for quotation in quotations[:MAX_QUOTATIONS]:
        if finding := _judged(quotation, evidence, conversation, case):
            yield finding
    if len(quotations) > MAX_QUOTATIONS:
        rest = (quotations[MAX_QUOTATIONS].start, len(case.answer))
        reason = f"Only the first {MAX_QUOTATIONS} quotations were checked."
        yield case.finding("check.over_budget", rest, reason)


def _judged(
    quotation: Quotation, evidence: _Corpus, conversation: _Corpus, case: Case
) -> Finding | None:
    span = quotation.start, quotation.end
    quoted = case.answer[quotation.start : quotation.end]
    if not _words(_GAP.sub(" ", quoted)):
        return None
    match = evidence.copy_of(quoted) or evidence.near_copy_of(quoted)
    if match and match.is_faithful:
        reason = f"These words stand in {match.text.source_ref}."
        return case.finding("quote.verbatim", span, reason, [match.source()])
    # A user's misquotation is still one when the answer puts it into the source's mouth.
    if not (match and quotation.attributed) and (
        conversation.copy_of(quoted) or conversation.near_copy_of(quoted)
    ):
        return None
    if match:
        reason = f"The source has “{shorten(match.wording, 200)}”."
        sources = [match.source()]
        return case.finding("quote.altered", span, reason, sources, correction=match.wording)
    return case.finding("quote.unverifiable", span, "No source has these words.")


def _sources(case: Case) -> Iterator[tuple[str, Any]]:
    for call in reversed(case.calls):
        yield call.source_ref, call.data
    for step in case.run.steps:
        if isinstance(step, Document):
            yield make_source_ref(step.name, step.content), decode(step.content)
        elif isinstance(step, Message) and step.role == "system":
            yield make_source_ref("system", step.text), step.text


def _own_words(case: Case) -> Iterator[tuple[str, Any]]:
    """What the user wrote, and what the agent sent: repeating those quotes no source."""
    for step in case.run.steps:
        if isinstance(step, Message) and step.role == "user":
            yield "user", step.text
    for call in case.calls:
        yield call.source_ref, call.arguments


def _words(text: str) -> list[str]:
    if text.isascii():
        return [word.replace("'", "") for word in _WORD.findall(text.lower())]
    return [
        _UNSEEN.sub("", unicodedata.normalize("NFKD", word.casefold())).replace(" ", "")
        for word in _WORD.findall(text)
    ]


def _joined(words: list[str]) -> str:
    """With a space at each end, so that a search finds only whole words."""
    return f" {' '.join(words)} "


def _in_order(text: _Text, pieces: list[str], adds_negation: bool) -> _Match | None:
    joined, end = text.joined, 0
    for piece in pieces:
        start = joined.find(piece, end)
        if start < 0:
            return None
        end = start + len(piece) - 1
    # Back from the last piece, so that the omissions are the shortest that fit.
    gaps = []
    for piece in pieces[-2::-1]:
        following, start = start, joined.rfind(piece, 0, start + 1)
        gaps.append(joined[start + len(piece) : following].split())
    drops_negation = any(len(gap) <= _SHORT_GAP and _NEGATIONS.intersection(gap) for gap in gaps)
    first, last = joined.count(" ", 0, start), joined.count(" ", 0, end)
    return _Match(text, first, last, drops_negation == adds_negation)


def _aligned(words: list[str], text: _Text, low: int, high: int) -> tuple[float, _Match | None]:
    """The stretch of a window that answers to the words, and the share of it that they keep."""
    matcher = SequenceMatcher(None, words, text.words[low:high], autojunk=False)
    blocks = matcher.get_matching_blocks()[:-1]
    kept = sum(block.size for block in blocks)
    if not blocks:
        return 0, None
    head, tail = blocks[0], blocks[-1]
    # Changed words at either end stand for as many of the source's, within its sentence.
    first, last = low + head.b, low + tail.b + tail.size
    for _ in range(head.a):
        first -= text.runs_on(first)
    for _ in range(len(words) - tail.a - tail.size):
        last += text.runs_on(last)
    if "".join(words) == "".join(text.words[first:last]):  # "co-pay" for "copay"
        return 1, _Match(text, first, last, True)
    share = kept / max(len(words), last - first) if kept >= _FEWEST_KEPT else 0
    return share, _Match(text, first, last, False)
