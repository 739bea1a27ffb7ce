"""Which words of an answer the conversation has already used, and who used them."""

from bisect import bisect_left
from collections.abc import Iterable

from tieout import lexicon
from tieout.checks.case import Case
from tieout.checks.heard import terms_heard
from tieout.checks.per_sheet import per_sheet
from tieout.claims.paraphrases import with_paraphrases
from tieout.evidence.cache import cached_property
from tieout.evidence.facts import is_in_list
from tieout.evidence.sheet import SMALL, Sheet
from tieout.text.passage import Sentence
from tieout.text.terms import GENERIC, INITIALS, Terms, terms_of
from tieout.text.tokens import Token

EVERYDAY = terms_of(lexicon.load("everyday")["words"]) | GENERIC
_ROOT = 5  # letters that two forms of a word share, where stemming leaves them apart
_MAX_CODES = 2000
_LONG_PROSE = 8  # sentences
_LEEWAY = 2


def is_specific(token: Token) -> bool:
    """Whether a word says something that only a source could have supplied."""
    if not token.terms or token.terms[0] in EVERYDAY or token.value:
        return False
    return len(token.word) > 2 and token.terms[0][0].isalpha() and not token.word.endswith("ly")


class Knowledge:
    def __init__(self, case: Case) -> None:
        self._case, self._evidence = case, case.evidence
        self._in_sources: dict[tuple[str, Terms], bool] = {}

    @cached_property
    def _sheets(self) -> list[Sheet]:
        """The system prompt is first: it has the most words, and has been read before."""
        return [origin.sheet for origin in reversed(self._evidence.sources)]

    @cached_property
    def _heard_roots(self) -> str:
        return _as_roots(terms_heard(self._case))

    @cached_property
    def _starts(self) -> list[int]:
        return sorted(f.start for f in self._case.findings if f.start is not None)

    def is_read(self, start: int, end: int) -> bool:
        """Whether an earlier check has a finding that begins in this part of the answer."""
        return bisect_left(self._starts, start) < bisect_left(self._starts, end)

    def may_be_new(self, sentence: Sentence) -> bool:
        """A quick first look: every fault of prose has a specific word that no source has."""
        terms = self._unknown & sentence.terms
        return bool(terms) and any(
            is_specific(token) and not self.in_sources(token)
            for token in sentence.tokens
            if token.terms and token.terms[0] in terms
        )

    @cached_property
    def _unknown(self) -> frozenset[str]:
        tokens = [t for s in self._case.sentences for t in s.tokens if t.terms and not t.value]
        terms = frozenset([token.terms[0] for token in tokens]) - EVERYDAY
        for sheet in self._sheets:
            if terms:
                terms -= sheet.vocabulary
        return terms

    def is_listed(self, token: Token) -> bool:
        """Whether the word is in a member of a plain list, such as `features: ["lift"]`."""
        return any(not _listed_on(sheet).isdisjoint(token.terms) for sheet in self._sheets)

    def in_sources(self, token: Token) -> bool:
        key = token.word, token.terms
        if key not in self._in_sources:
            self._in_sources[key] = self._look_up(token)
        return self._in_sources[key]

    def _look_up(self, token: Token) -> bool:
        terms = with_paraphrases(token.terms) | {token.word.removesuffix("s")}  # "MRIs" has no stem
        for sheet in self._sheets:
            if not sheet.vocabulary.isdisjoint(terms):
                return True
        root = _root(token)
        return len(root) == _ROOT and any(f"\n{root}" in _roots_of(s) for s in self._sheets)

    def anywhere(self, token: Token) -> bool:
        """Whether a source, the user or a call's arguments used the word."""
        if self.in_sources(token):
            return True
        root = _root(token)
        return not terms_heard(self._case).isdisjoint(with_paraphrases(token.terms) | {root}) or (
            len(root) == _ROOT and f"\n{root}" in self._heard_roots
        )

    @cached_property
    def leeway(self) -> int:
        """Further new words to allow where results are long prose, which invites paraphrase."""
        sheets = [origin.sheet for origin in self._evidence.sources if origin.role != "system"]
        sentences = sum(bool(r.sentence) for sheet in sheets for r in sheet.records[:SMALL])
        return _LEEWAY if sentences > _LONG_PROSE else 0

    @cached_property
    def codes(self) -> list[str]:
        """The short words in capitals, which may be the codes of names: a ticker, an airport."""
        origins = (*self._evidence.sources, *self._evidence.said, *self._evidence.sent)
        return [code for origin in origins for code in _codes_of(origin.sheet)]


def _root(token: Token) -> str:
    return token.terms[0][:_ROOT] if token.terms else ""


def _as_roots(terms: Iterable[str]) -> str:
    """One term a line: a few searches cost less than a set of every root."""
    return "\n" + "\n".join(filter(str.isalpha, terms))


@per_sheet
def _roots_of(sheet: Sheet) -> str:
    return _as_roots(sheet.vocabulary)


@per_sheet
def _listed_on(sheet: Sheet) -> frozenset[str]:
    facts = (fact for record in sheet.records[:SMALL] for fact in record.facts[:SMALL])
    return frozenset[str]().union(*(f.label.terms for f in facts if f.label and is_in_list(f)))


@per_sheet
def _codes_of(sheet: Sheet) -> list[str]:
    terms = sheet.vocabulary
    codes = {term[1:] for term in terms if term[0] == INITIALS and term[1:] in terms}
    codes.update(key for key in sheet.codes if key.isalpha() and 1 < len(key) <= _ROOT)
    return sorted(codes)[:_MAX_CODES]
