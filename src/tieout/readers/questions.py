"""Each open claim with the passages that the model is to read it against."""

from dataclasses import dataclass

from tieout.checks.case import Case
from tieout.readers.claims import OpenClaim
from tieout.readers.passages import Passage, passages_of, written
from tieout.readers.selection import Shelf, words_of
from tieout.readers.signals import Signaller, Signals
from tieout.readers.wording import listed

_FOREIGN = listed("foreign")
_PREMISE_WORDS, _WORDS_PER_TOKEN, _LONGEST_PREMISE = 40, 2, 120
_QUOTED = 4  # passages


@dataclass(frozen=True, slots=True)
class Question:
    """A claim, ready for the model."""

    claim: OpenClaim
    passages: list[Passage]  # the best first
    deciding: list[Passage]  # those of them that a reason quotes
    premise: str
    new_words: list[str]  # specific, and in no source
    signals: Signals


def questions_on(claims: list[OpenClaim], case: Case) -> list[Question]:
    passages = passages_of(case)
    shelf = Shelf([passage for passage in passages if not passage.is_blank])
    signaller = Signaller(case, passages, shelf, len(claims))
    questions = []
    for claim in filter(_is_english, claims):
        room = min(_PREMISE_WORDS + _WORDS_PER_TOKEN * len(claim.tokens), _LONGEST_PREMISE)
        chosen = shelf.relevant(claim, room)
        premise, signals = written(shelf.in_order(chosen)), signaller.signals(claim, chosen)
        deciding, new = _deciding(claim, chosen, shelf), signaller.new_words(claim)
        questions.append(Question(claim, chosen, deciding, premise, new, signals))
    return questions


def _deciding(claim: OpenClaim, chosen: list[Passage], shelf: Shelf) -> list[Passage]:
    """The best one. A field says little alone, so with it come those that add a word."""
    left = [shelf.holders(word) for word in words_of(claim.tokens)]
    deciding: list[Passage] = []
    for passage in chosen:
        lacking = [holders for holders in left if shelf.number_of[passage] not in holders]
        if not deciding or (passage.fact and len(lacking) < len(left)):
            deciding.append(passage)
            left = lacking
    return deciding[:_QUOTED]


def _is_english(claim: OpenClaim) -> bool:
    words = [token.word for token in claim.tokens if token.word.isalpha()]
    return 5 * sum(word in _FOREIGN or not word.isascii() for word in words) < len(words)
