"""Each open claim with the passages that the model is to read it against."""

from dataclasses import dataclass

from tieout.checks.case import Case
from tieout.readers.claims import OpenClaim
from tieout.readers.passages import Passage, passages_of, written
from tieout.readers.selection import Shelf
from tieout.readers.signals import Signaller, Signals
from tieout.readers.wording import listed

_FOREIGN = listed("foreign")
_PREMISE_WORDS, _WORDS_PER_TOKEN, _LONGEST_PREMISE = 40, 2, 120


@dataclass(frozen=True, slots=True)
class Question:
    """A claim, ready for the model."""

    claim: OpenClaim
    passages: list[Passage]  # the best first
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
        questions.append(Question(claim, chosen, premise, signaller.new_words(claim), signals))
    return questions


def _is_english(claim: OpenClaim) -> bool:
    words = [token.word for token in claim.tokens if token.word.isalpha()]
    return 5 * sum(word in _FOREIGN or not word.isascii() for word in words) < len(words)
