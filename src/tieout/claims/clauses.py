"""A sentence as clauses: each with its verb, its lists, and whether it asserts or denies."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from tieout import lexicon
from tieout.claims.sentences import mood_of
from tieout.claims.states import wordings_in
from tieout.text.context import Context, Ring, surroundings
from tieout.text.passage import Sentence
from tieout.text.terms import stem
from tieout.text.tokens import Token

_WORDS = lexicon.load("clauses")


def word_set(name: str) -> frozenset[str]:
    return lexicon.entry_set(_WORDS[name])


JOINS, COPULAS, HAVING = word_set("joins"), word_set("copulas"), word_set("having")
AUXILIARIES, ADVERBS = word_set("auxiliaries"), word_set("adverbs")
PREPOSITIONS, CONDITIONS = word_set("prepositions"), word_set("conditions")
NEGATORS = word_set("negators") | {word for word in COPULAS | AUXILIARIES if word.endswith("n't")}
UNSURE, ABOUT_SOURCES = word_set("unsure"), word_set("about_sources")
ANSWERS = {
    word: {"yes": True, "no": False, "unknown": None}[meaning]
    for word, meaning in lexicon.inverted(_WORDS["cells"]).items()
}
_SEQUENCING, _CONTRASTING = word_set("sequencing"), word_set("contrasting")
_BREAKS = word_set("breaks") | {";", "|"}
_VERBS = COPULAS | AUXILIARIES | (HAVING - {"including", "feature", "features", "support"})
_VERBS |= word_set("receiving")
_SEPARATORS = JOINS | {",", "—", "–", "-"}
_MAY_CUT = _SEPARATORS | _BREAKS | {"that"}
_STATEMENT_OPENER = lexicon.finder(_WORDS["statement_openers"])
_RECENT = 32  # sentences; several checks read the same ones in turn
MAX_TOKENS = 200  # a longer sentence is a dump of data, and has no grammar to read


@dataclass(slots=True)
class Clause:
    """The tokens of a sentence from `low` up to `high`. `words` are those of the whole sentence."""

    sentence: Sentence
    words: list[str]
    low: int
    high: int

    @property
    def span(self) -> tuple[int, int]:
        tokens = self.sentence.tokens
        low, high = self.low, self.high - 1
        while low < high and (self.words[low] in _SEPARATORS or self.words[low] in _BREAKS):
            low += 1
        return tokens[low].start, tokens[high].end

    def has(self, listed: frozenset[str], end: int | None = None) -> bool:
        return not listed.isdisjoint(self.words[self.low : self.high if end is None else end])

    def is_unsure(self, end: int) -> bool:
        """Whether what stands at `end` is supposed, reported or awaited, and not asserted."""
        if self.has(UNSURE, end) or self.has(ABOUT_SOURCES):
            return True
        commas = [at for at in range(self.low, end) if self.words[at] == ","]
        return not _SEQUENCING.isdisjoint(self.words[max(commas, default=self.low) : end])

    def is_about_another(self, known: frozenset[str]) -> bool:
        """Whether it says "new" or "instead", in a word that the record does not have."""
        tokens = self.sentence.tokens[self.low : self.high]
        return any(t.word in _CONTRASTING and known.isdisjoint(t.terms[:1]) for t in tokens)

    def negators(self, start: int, end: int) -> list[int]:
        """Where it denies. The "No," of a reply, "not only" and "no. 5" deny nothing."""
        words, tokens = self.words, self.sentence.tokens
        return [
            at
            for at in range(start, end)
            if words[at] in NEGATORS
            and words[at + 1 : at + 2] not in ([","], ["—"], ["only"], ["just"])
            and not self.sentence.lower.startswith("no.", tokens[at].start - self.sentence.start)
        ]

    def describes(self, at: int, verb: int) -> bool:
        """Whether a denial only describes the subject: "a room (no view)", "one with no view"."""
        before, after = self.words[self.low : at], self.words[at:verb]
        if before.count("(") > before.count(")") and ")" in after:
            return True
        return self.words[at] == "no" and "with" in before[1:] and _VERBS.isdisjoint(before)

    def items(self, start: int, end: int) -> list[range]:
        """The members of a list such as "A, B and C", or the whole stretch if it is none."""
        if JOINS.isdisjoint(self.words[start + 1 : end]):
            return [range(start, end)]
        cuts, depth = [start - 1], 0
        for at in range(start, end):
            word = self.words[at]
            depth += (word == "(") - (word == ")")
            if depth <= 0 and (word in JOINS or word == ","):
                cuts.append(at)
        return [range(a + 1, b) for a, b in pairwise([*cuts, end]) if b > a + 1]

    def context(self, focus: range, question: frozenset[str]) -> Context:
        """What the tokens in focus are about: themselves, their clause, then what surrounds it."""
        context = surroundings(self.sentence, question)
        tokens = self.sentence.tokens
        for ring, part in (
            (Ring.LATER, tokens[self.high :]),
            (Ring.EARLIER, tokens[: self.low]),
            (Ring.SEGMENT, tokens[self.low : self.high]),
            (Ring.CLAUSE, tokens[focus.start : focus.stop]),
        ):
            context.update(dict.fromkeys(terms_among(part), ring))
        return context


def terms_among(tokens: list[Token]) -> set[str]:
    """Their terms, and for two words with a hyphen or a space between also the one word."""
    terms = {term for token in tokens for term in token.terms}
    for first, second in pairwise(tokens):
        if second.start - first.end == 1 and len(first.word) <= 4 and len(second.word) <= 3:
            terms.add(stem(first.word + second.word))
    return terms


@lru_cache(maxsize=_RECENT)
def is_assertion(sentence: Sentence) -> bool:
    """Whether it may state something. "Good news, it has shipped" does."""
    if sentence.kind == "header" or len(sentence.tokens) > MAX_TOKENS:
        return False
    if sentence.parent and mood_of(sentence.parent) in ("question", "hypothetical", "offer"):
        return False
    mood = mood_of(sentence)
    return mood in ("statement", "pleasantry") or (
        mood == "offer" and _STATEMENT_OPENER.search(sentence.lower) is not None
    )


@lru_cache(maxsize=_RECENT)
def clauses_of(sentence: Sentence) -> list[Clause]:
    words = sentence.words
    if words and _MAY_CUT.isdisjoint(words):
        return [Clause(sentence, words, 0, len(words))]
    predicates = {at for at, word in enumerate(words) if word in _VERBS}
    predicates.update(
        wording.start
        for wording in wordings_in(words)
        if wording.form == "verb"
        or wording.end == len(words)
        or not sentence.tokens[wording.end].terms
    )
    cuts = [0, *_cuts(words, predicates), len(words)]
    return [Clause(sentence, words, low, high) for low, high in pairwise(cuts) if low < high]


def _cuts(words: list[str], predicates: set[int]) -> Iterator[int]:
    """A comma or an "and" parts clauses only where each side has a predicate of its own."""
    has_predicate, cut, is_firm = False, 0, False
    for at, word in enumerate(words):
        if word in _BREAKS or (word == "that" and at and words[at - 1] in ("is", "was")):
            yield at
            # "When you arrive, ..." is complete, whichever verb it has.
            has_predicate, cut, is_firm = word in CONDITIONS, 0, False
        elif word in _SEPARATORS and has_predicate:
            after_comma = words[at - 1] == ","
            if after_comma or not is_firm:
                cut, is_firm = at - after_comma, after_comma
        elif at in predicates or (word == "with" and cut == at - 1):
            if cut and words[at - 1] not in ("or", "nor"):  # "not approved or denied" denies both
                yield cut
            has_predicate, cut, is_firm = True, 0, False
