"""Where the right answer stands: in a retrieved chunk, only in the knowledge base, or nowhere."""

import re
from dataclasses import dataclass, replace

from tieout import lexicon
from tieout.audit.triage.answers import ABSTAINING, Reply, best_statement
from tieout.audit.triage.chunks import Chunk, squeezed
from tieout.audit.triage.scene import Scene, words_of
from tieout.audit.triage.search import Passage, Query, Word, read_chunk, value_word
from tieout.audit.triage.statements import (
    EVERYDAY,
    FILLER,
    Stated,
    Statement,
    is_same,
    kind_of,
    read_statements,
)
from tieout.audit.triage.words import LISTS, pattern
from tieout.checks.screen.words import lowered
from tieout.values import Quantity, Value

_NOTHING = pattern("expected", "nothing")
_ASKS_FOR = {kind: lexicon.finder(cues) for kind, cues in LISTS["questions"].items()}
_ONLY_A_NUMBER = re.compile(r"\d[\d,.]*")
_CANDIDATES = 30
# How much a word counts in the search, by where it stands.
_RESTATED, _IN_ANSWER, _IN_COMPLAINT, _COMMON, _EXPECTED_VALUE = 1.5, 0.4, 0.2, 0.6, 2.0
_OTHER_KIND = 0.7  # for a chunk with no value of the kind that was asked for
_UNKNOWN_ASIDE = 0.3  # for a word that no chunk has and the answer passes over
_TIE = 1.3
_LEEWAY = 0.12
_ANSWERS_IT = 0.4  # of the question's weight, for a chunk to count as answering it


@dataclass(frozen=True, slots=True)
class Expectation:
    """The log's expected answer."""

    statements: tuple[Statement, ...]
    values: list[Stated]
    passage: Passage
    says_nothing: bool  # it says that the knowledge base has no answer


@dataclass(frozen=True, slots=True)
class Location:
    passage: Passage
    sentence: str
    rank: int | None  # None where it was not retrieved
    is_sure: bool  # the expected answer points to it, not the question alone


def read_expectation(scene: Scene) -> Expectation | None:
    if not (text := scene.log.expected):
        return None
    statements, passage = read_statements(text), read_chunk(Chunk("", "", text))
    given = [stated.value for s in scene.question for stated in s.values]
    values = [
        v for s in statements for v in s.values if not any(is_same(v.value, g) for g in given)
    ]
    says_nothing = bool(_NOTHING.search(lowered(text)) or ABSTAINING.search(lowered(text)))
    if _ONLY_A_NUMBER.fullmatch(text):
        values = [v._replace(value=_in_the_answers_unit(v.value, scene)) for v in values]
        passage = replace(passage, values=(*passage.values, *(v.value for v in values)))
    return Expectation(statements, values, passage, says_nothing)


def _in_the_answers_unit(number: Value, scene: Scene) -> Value:
    """A spreadsheet keeps a currency sign in the cell's format, and may save the number alone."""
    said = [v.value for s in scene.answer for v in s.values if isinstance(v.value, Quantity)]
    if not (said and isinstance(number, Quantity)):
        return number
    nearest = next((value for value in said if value.value == number.value), said[0])
    return replace(number, unit=nearest.unit) if kind_of(nearest) in ("money", "ratio") else number


class Search:
    """Weighs every chunk, retrieved or not, against one log."""

    def __init__(self, scene: Scene, reply: Reply, expected: Expectation | None) -> None:
        self.scene, self.reply, self.expected = scene, reply, expected
        self._restated = {word[0] for word in words_of(scene.answer)}
        names = [name for statement in scene.question for name in scene.index.names_in(statement)]
        self.asked = _weighted(words_of(scene.question) + names, 1.0)
        for word in self.asked:
            self.asked[word] *= _RESTATED if word[0] in self._restated else 1.0
        self.wanted = _weighted(words_of(expected.statements), 1.0) if expected else {}
        for place, stated in enumerate(expected.values if expected else ()):
            self.wanted[value_word(stated.value)] = _EXPECTED_VALUE / (1 + bool(place))
        # The answer often has the knowledge base's word for what the user put otherwise.
        spoken = [reply.abstention] if reply.abstention else scene.answer
        self.query = {
            **_weighted(words_of(read_statements(scene.log.complaint)), _IN_COMPLAINT),
            **_weighted(words_of(spoken), 1.0 if reply.abstention else _IN_ANSWER),
            **{value_word(v.value): _IN_ANSWER for s in scene.question for v in s.values},
            **self.wanted,
            **self.asked,
        }

    def ranked(self, *, is_made_up: bool = False) -> list[Passage]:
        """The likeliest holder of the right answer first.

        A model seldom overlooks the answer among a few chunks, and many chunks seldom lack it. So
        a near tie goes to a chunk that was missed only where a short context left the model stuck.
        """
        scene = self.scene
        stored = scene.knowledge.candidates(self.query, _CANDIDATES) if scene.knowledge else []
        unseen = [read_chunk(chunk) for chunk in stored if scene.rank_of(chunk) is None]
        favour = _TIE if scene.is_long or is_made_up else 1 / _TIE
        scored = [(self.fit(p) * (1.0 if self.expected else favour), p) for p in scene.retrieved]
        scored += [(self.fit(passage), passage) for passage in unseen]
        return [passage for _, passage in sorted(scored, key=lambda pair: -pair[0])]

    def fit(self, passage: Passage) -> float:
        score = self.scene.index.score(self.query, passage)
        kind = self.kind_asked()
        return score if not kind or passage.has_kind(kind) else score * _OTHER_KIND

    def kind_asked(self) -> str | None:
        if self.expected:
            return None
        if values := [v for a in self.reply.assertions for v in a.values]:
            return None if self.reply.abstention else kind_of(values[0].value)
        question = lowered(self.scene.log.run.question)
        return next((kind for kind, cues in _ASKS_FOR.items() if cues.search(question)), None)

    def coverage(self, passage: Passage, query: Query) -> float:
        """The share of the query that the passage has, with rare words counting for more."""
        index, found, total = self.scene.index, 0.0, 0.0
        for word, weight in query.items():
            is_aside = not index.knows(word) and (
                word[0] not in self._restated or word[0] in EVERYDAY
            )
            weight *= index.rarity(word[0]) * (_UNKNOWN_ASIDE if is_aside else 1.0)
            found += weight * passage.match(word)
            total += weight
        return found / total if total else 0.0

    def answers_it(self, passage: Passage) -> bool:
        """Whether the passage is about what was asked.

        It needs less where its title names the subject, or an answer that found nothing drew a
        complaint. It needs more where question and answer share a word that no chunk has.
        """
        scene, abstention = self.scene, self.reply.abstention
        subject = self.asked | (_weighted(words_of([abstention]), 1.0) if abstention else {})
        if any(
            word[0] in self._restated and word[0] not in EVERYDAY and not scene.index.knows(word)
            for word in self.asked
        ):
            needed = _ANSWERS_IT + _LEEWAY
        else:
            is_titled = any(passage.is_titled(w) and scene.index.is_rare(w) for w in subject)
            needed = _ANSWERS_IT - _LEEWAY * is_titled
        if abstention and (scene.log.is_disputed or scene.is_long):
            needed -= _LEEWAY
        return max(self.coverage(passage, self.asked), self.coverage(passage, subject)) >= needed

    def by_expectation(self) -> Location | None:
        """The chunk that says what was expected."""
        assert self.expected
        ranked = self.ranked()
        for stated in self.expected.values:
            holders = (p for p in ranked if p.holds(stated.value))
            if holder := next((p for p in holders if self._is_on_topic(p, ranked[0])), None):
                return self.locate(holder, is_sure=True)
        is_worked_out = any(statement.values for statement in self.scene.question)
        if self.expected.values and not (is_worked_out or self.scene.knowledge):
            return None
        both = self.wanted | self.asked
        words = {word: weight for word, weight in both.items() if not word[0].startswith("=")}
        if ranked and self.coverage(ranked[0], words) >= _ANSWERS_IT:
            return self.locate(ranked[0], is_sure=not self.expected.values)
        return None

    def _is_on_topic(self, holder: Passage, best: Passage) -> bool:
        """A round figure turns up in chunks about anything."""
        has_word = any(holder.match(word) for word in self.query if not word[0].startswith("="))
        return has_word and self.fit(holder) >= self.fit(best) / 2

    def locate(self, passage: Passage, is_sure: bool = False) -> Location:
        values = self.expected.values if self.expected else []
        sentence = best_statement(passage, list(self.wanted | self.asked), values)
        rank = self.scene.rank_of(passage.chunk)
        if rank is None:  # the retriever may cut the documents up otherwise
            rank = next(
                (
                    place
                    for place, other in enumerate(self.scene.retrieved, start=1)
                    if squeezed(sentence) in other.chunk.key and _may_be_one(passage, other)
                ),
                None,
            )
        return Location(passage, sentence, rank, is_sure)


def _may_be_one(first: Passage, second: Passage) -> bool:
    """Two products' pages may share a sentence, under titles that differ."""
    return first.title_terms <= second.title_terms or second.title_terms <= first.title_terms


def _weighted(words: list[Word], weight: float) -> Query:
    return {
        word: weight * (_COMMON if word[0] in EVERYDAY else 1.0)
        for word in words
        if word[0] not in FILLER
    }
