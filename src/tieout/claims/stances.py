"""What a clause grants or withholds, in whichever grammar: "we do not pay for", "may be moved"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tieout import lexicon
from tieout.claims import clauses
from tieout.claims.clauses import Clause, clauses_of
from tieout.claims.statuses import STAND_INS
from tieout.text.passage import Sentence
from tieout.text.terms import terms_of
from tieout.text.tokens import Token

_WORDS = lexicon.load("statuses")
_MATTER_OF = {
    word: (matter, side == "granting")
    for side in ("granting", "withholding")
    for word, matter in lexicon.inverted(_WORDS[side]).items()
}
_PERMITTING = frozenset(["can", "cannot", "can't", "may"])
_PERMISSION = re.compile(r"(?<!\bi )\b(?:can|cannot|may)(?:'t)? [a-z]")
_LABEL = re.compile(r"""(?<=[ (])['"“‘]\w+(?: \w+){0,2}['"”’]$""")
_MATTERS = terms_of(", ".join(_MATTER_OF))
_BETWEEN = clauses.ADVERBS | clauses.NEGATORS | {"be"}
_LIMITING = lexicon.entry_set(_WORDS["limiting"])
_SPEAKERS = frozenset(["i", "i've", "i'm", "i'll", "me"])


class Stance(NamedTuple):
    clause: Clause
    at: int  # its verb
    matter: str
    grants: bool

    @property
    def topic(self) -> list[Token]:
        """The words that say what is granted."""
        return self._subject + self._content(self.at + 1, self.clause.high)

    @property
    def narrowing(self) -> list[Token]:
        """The word behind a verb whose subject is the thing itself: "not covered abroad"."""
        is_passive = self.clause.words[self.at].endswith("ed") and self._subject
        is_ended = self.clause.words[self.at + 1 : self.at + 2] in (["or"], ["and"])
        return self._content(self.at + 1, self.clause.high) if is_passive and not is_ended else []

    @property
    def _subject(self) -> list[Token]:
        """In "X is final and cannot be undone" it stands in the clause before."""
        low, words = self.clause.low, self.clause.words
        own = self._content(low, self.at)
        if own or "and" not in words[low : low + 2]:
            return own
        return self._content(0, next((n for n in range(low) if words[n] in clauses.COPULAS), 0))

    def _content(self, start: int, end: int) -> list[Token]:
        tokens = self.clause.sentence.tokens[start:end]
        named = (token for token in tokens if token.terms and token.word not in _LIMITING)
        return [token for token in named if token.terms[0] not in STAND_INS]

    @property
    def is_limited(self) -> bool:
        """ "Not after 30 days" leaves the thing granted before them."""
        return self.clause.has(_LIMITING - {"before"} if self.matter == "require" else _LIMITING)


def may_take_stance(sentence: Sentence) -> bool:
    """A quick first look, which most sentences fail."""
    if sentence.kind == "row" or len(sentence.tokens) > clauses.MAX_TOKENS:
        return False
    is_permitting = ("can" in sentence.lower or "may " in sentence.lower) and bool(
        _PERMISSION.search(sentence.lower)
    )
    return is_permitting or not _MATTERS.isdisjoint(sentence.terms)


def read_stances(sentence: Sentence) -> Iterator[Stance]:
    for clause in clauses_of(sentence):
        words = clause.words
        found = [] if clause.has(_SPEAKERS) else list(_verbs(clause))
        if len(found) == 1:
            ((at, matter, grants),) = found
            is_denied = bool(clause.negators(clause.low, min(at + 2, clause.high)))
            yield Stance(clause, at, matter, grants != is_denied)
            if is_denied and "without" in words[at : clause.high]:  # what it takes is required
                yield Stance(clause, words.index("without", at), "require", grants=True)


def _ends_a_label(clause: Clause, at: int) -> bool:
    """In "choose 'not needed'" the words are an option's name, and say nothing."""
    sentence = clause.sentence
    end = sentence.tokens[at].end - sentence.start
    return _LABEL.search(sentence.lower, max(0, end - 25), end + 1) is not None


def _verbs(clause: Clause) -> Iterator[tuple[int, str, bool]]:
    words, tokens = clause.words, clause.sentence.tokens
    for at in range(clause.low, clause.high):
        if words[at] in _MATTER_OF:
            if not _ends_a_label(clause, at):
                yield at, *_MATTER_OF[words[at]]
        elif words[at] in _PERMITTING:
            verb = next((n for n in range(at + 1, clause.high) if words[n] not in _BETWEEN), at)
            if tokens[verb].terms and verb > at and words[verb] not in _MATTER_OF:
                yield verb, tokens[verb].terms[0], True
