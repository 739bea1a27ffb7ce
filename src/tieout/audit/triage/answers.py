"""What an answer asserts, and which retrieved chunk, if any, each assertion comes from."""

import re
from dataclasses import dataclass
from typing import Literal

from tieout import lexicon
from tieout.audit.triage.scene import Scene, words_of
from tieout.audit.triage.search import Passage, Word
from tieout.audit.triage.statements import EVERYDAY, FILLER, Stated, Statement, is_same
from tieout.audit.triage.words import LISTS, listed, pattern
from tieout.report import Verdict

ABSTAINING = pattern("answers", "abstaining")
_REFERRING = lexicon.finder(LISTS["answers"]["referring"])
_OPENINGS: dict[Literal["yes", "no"], re.Pattern[str]] = {
    side: re.compile(rf"\W*(?:{lexicon.any_of(listed('answers', side))})\s*(?:[,.!:;—–-]|$)")
    for side in ("yes", "no")
}
_VALUE_RULES = ("figure.", "date.", "identifier.")
_WORKED_OUT = (".derived", ".converted", ".rounded", ".sent", "comparison.counted")
_BRIEF = 3  # assertions
_COMMON_WEIGHT = 0.35
_SAYS_SO = 0.6  # of an assertion's words, for a passage to say the same


@dataclass(frozen=True, slots=True)
class Assertion:
    """A statement of the answer, less what the question had said."""

    statement: Statement
    words: dict[Word, float]  # each with how much it tells
    values: list[Stated]

    def backing(self, passage: Passage) -> float:
        """The share of it that the passage has: of its values, or else of its words."""
        if self.values:
            return sum(passage.holds(stated.value) for stated in self.values) / len(self.values)
        return self.wording_in(passage)

    def wording_in(self, passage: Passage) -> float:
        total = sum(self.words.values())
        found = sum(weight for word, weight in self.words.items() if passage.match(word))
        return found / total if total else 0.0

    def is_said_by(self, passage: Passage) -> bool:
        return self.backing(passage) >= (1 if self.values else _SAYS_SO)


@dataclass(frozen=True, slots=True)
class Reply:
    abstention: Statement | None  # where it says that it does not know, and gives no answer
    assertions: list[Assertion]

    @property
    def is_brief(self) -> bool:
        return len(self.assertions) <= _BRIEF


def read_reply(scene: Scene) -> Reply:
    abstention = next((s for s in scene.answer if ABSTAINING.search(s.lower)), None)
    stated = [
        _assertion(statement, scene)
        for statement in scene.answer
        if (statement.values and not statement.text.endswith("?"))
        or not (
            ABSTAINING.search(statement.lower)
            or _REFERRING.match(statement.lower)
            or not statement.asserts
        )
    ]
    assertions = [a for a in stated if a.values or a.words]
    if abstention:
        # What follows "I don't know" is a referral or a near miss, unless it is a guess.
        guesses = any(unsourced_values(assertion, scene) for assertion in assertions)
        answered = any(a.values and a.statement.start < abstention.start for a in assertions)
        is_aside = len(assertions) > _BRIEF  # a caveat in a full answer
        abstention = None if guesses or answered or is_aside else abstention
    return Reply(abstention, assertions)


def _assertion(statement: Statement, scene: Scene) -> Assertion:
    asked = {word[0] for word in words_of(scene.question)}
    words = {
        word: _COMMON_WEIGHT if word[0] in EVERYDAY else 1.0
        for word in words_of([statement])
        if word[0] not in asked and word[0] not in FILLER
    }
    given = [stated.value for s in scene.question for stated in s.values]
    settled = {f.end for f in scene.found(*_WORKED_OUT) if f.verdict is Verdict.SUPPORTED}
    echoed = {f.end for f in scene.found(".user_echo")}
    values = [
        stated
        for stated in statement.values
        if stated.end in echoed
        or not (stated.end in settled or any(is_same(stated.value, value) for value in given))
    ]
    return Assertion(statement, words, values)


def unsourced_values(assertion: Assertion, scene: Scene) -> list[Stated]:
    """Those that no source holds, and that the checker could not tie out either."""
    spans = [f for f in scene.report.findings if f.verdict is Verdict.SUPPORTED]
    tied = [(f.start or 0, f.end or 0) for f in spans if f.rule.startswith(_VALUE_RULES)]
    return [
        stated
        for stated in assertion.values
        if not any(start < stated.end and stated.start < end for start, end in tied)
        and not any(source.holds(stated.value) for source in scene.sources)
    ]


def source_of(assertion: Assertion, scene: Scene) -> Passage | None:
    """The retrieved chunk that says the same. Of several, the one nearest to the question."""
    query = dict.fromkeys(words_of([*scene.question, assertion.statement]), 1.0)
    saying = [passage for passage in scene.retrieved if assertion.is_said_by(passage)]
    return max(
        saying,
        key=lambda p: (round(assertion.backing(p), 1), scene.index.score(query, p)),
        default=None,
    )


def yes_or_no(statements: tuple[Statement, ...]) -> Literal["yes", "no"] | None:
    first = statements[0].lower if statements else ""
    return next((side for side, opening in _OPENINGS.items() if opening.match(first)), None)


def best_statement(passage: Passage, words: list[Word], values: list[Stated]) -> str:
    """The sentence of a passage that is most worth quoting."""

    def worth(statement: Statement) -> float:
        held = sum(any(is_same(v.value, own.value) for own in statement.values) for v in values)
        terms = {term for word in statement.words for term in word}
        return 3 * held + sum(not terms.isdisjoint(word) for word in words) + bool(statement.values)

    return max(passage.statements, key=worth).text if passage.statements else passage.chunk.text
