"""Picks the few passages that bear on a claim."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import log

from tieout.claims.clauses import terms_among
from tieout.claims.paraphrases import with_paraphrases
from tieout.readers.claims import OpenClaim
from tieout.readers.passages import Passage
from tieout.text.terms import INITIALS, SYNONYM, Terms
from tieout.text.tokens import Token, read_label

_ROOT = 5  # letters that two forms of a word share, where stemming leaves them apart
_LOOSE = 0.5  # what a synonym, a shared root or a word from the claim's context is worth
_AGAIN = 0.25  # what a word is worth once a chosen passage has it
_CANDIDATES = 60
_FIELD = 3  # words to allow for the punctuation and the owner of a field
_FAINT = 0.2  # a passage that adds less than this share of the best one's score only distracts
_SURROUNDED = 2  # the best passages, whose neighbours say what their pronouns mean

_Wanted = list[dict[int, float]]


class Shelf:
    """The passages of one case, indexed by their terms."""

    def __init__(self, passages: list[Passage]) -> None:
        self.passages = passages
        self.number_of = {passage: number for number, passage in enumerate(passages)}
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, passage in enumerate(passages):
            for key in {*passage.terms, *map(_root, passage.terms)}:
                self._holders[key].append(number)
        self._sizes = [p.text.count(" ") + (_FIELD if p.fact else 1) for p in passages]
        self._size = sum(self._sizes)

    def holders(self, terms: Iterable[str]) -> dict[int, float]:
        """The passages that have a word, each with how closely: 1 for the word itself."""
        own = [term for term in terms if term[0] != INITIALS]
        loose = [*with_paraphrases(own), *map(_root, own)]
        found = {n: _LOOSE for key in loose for n in self._holders.get(key, ())}
        exact = (term for term in own if term[0] != SYNONYM)
        return found | {n: 1.0 for term in exact for n in self._holders.get(term, ())}

    def relevant(self, claim: OpenClaim, words: int, *, fill: bool = False) -> list[Passage]:
        """The best first, up to about so many words. Each adds what the ones before it lack.

        With `fill`, the room that is left goes to weaker matches and to neighbours.
        """
        wanted = self._wanted(claim)
        totals: Counter[int] = Counter()
        for weights in wanted:
            totals.update(weights)
        candidates = sorted(totals, key=lambda n: (-totals[n], -n))[:_CANDIDATES]
        chosen: list[int] = []
        self._choose(candidates, wanted, chosen, words, _FAINT)
        if self._size <= words:
            chosen += [number for number in range(len(self.passages)) if number not in chosen]
        elif fill:
            for number in _beside(chosen[:_SURROUNDED]):
                if number not in chosen and self._fits(number, chosen, words):
                    chosen.append(number)
            self._choose(candidates, wanted, chosen, words, 0.0)
        return [self.passages[number] for number in chosen]

    def _choose(
        self, candidates: list[int], wanted: _Wanted, chosen: list[int], words: int, faint: float
    ) -> None:
        best = 0.0
        while left := [n for n in candidates if n not in chosen and self._fits(n, chosen, words)]:
            gains = {number: self._gain(number, wanted, chosen) for number in left}
            number = max(gains, key=gains.__getitem__)
            best = max(best, gains[number])
            if gains[number] < faint * best:
                return
            chosen.append(number)

    def _fits(self, number: int, chosen: list[int], words: int) -> bool:
        if not 0 <= number < len(self._sizes):
            return False
        return not chosen or sum(self._sizes[n] for n in (*chosen, number)) <= words

    def in_order(self, passages: Iterable[Passage]) -> list[Passage]:
        """As their sources have them, and each once."""
        return sorted(set(passages), key=self.number_of.__getitem__)

    def _wanted(self, claim: OpenClaim) -> _Wanted:
        """For each word of the claim, what it is worth in each passage. Rare words count most."""
        own = dict.fromkeys(words_of(claim.tokens), 1.0)
        said = terms_among(claim.tokens)
        lent = {word: _LOOSE for word in read_label(claim.statement).words if word[0] not in said}
        wanted = []
        for terms, weight in (lent | own).items():
            if holders := self.holders(terms):
                rarity = log(1 + len(self.passages) / sum(holders.values()))
                wanted.append({n: weight * rarity * match for n, match in holders.items()})
        return wanted

    def _gain(self, number: int, wanted: _Wanted, chosen: list[int]) -> float:
        gain = 0.0
        for weights in wanted:
            if worth := weights.get(number):
                had = max((weights.get(other, 0.0) for other in chosen), default=0.0)
                gain += max(worth - had, _AGAIN * worth)
        record = self.passages[number].record
        is_beside = any(abs(n - number) == 1 or self.passages[n].record is record for n in chosen)
        return gain * (1 + _AGAIN * is_beside) / (1 + self._sizes[number] / 100)


def words_of(tokens: list[Token]) -> list[Terms]:
    """The terms of each word that has any, with the one word that it may form with a neighbour."""
    own = {term for token in tokens for term in token.terms}
    words = []
    for at, token in enumerate(tokens):
        if token.terms:
            joined = terms_among(tokens[max(at - 1, 0) : at + 2]) - own
            words.append((*token.terms, *sorted(joined)))
    return words


def _root(term: str) -> str:
    return f"{term[:_ROOT]}*" if len(term) >= _ROOT and term.isalpha() else term


def _beside(chosen: list[int]) -> list[int]:
    return list(dict.fromkeys(number + step for number in chosen for step in (-1, 1)))
