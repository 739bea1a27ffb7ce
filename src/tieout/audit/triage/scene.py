"""A log with all that has been read from it, and the ruling that a line of reasoning gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tieout.audit.triage.chunks import Chunk
from tieout.audit.triage.logs import Log
from tieout.audit.triage.results import Cause, Confidence, Quote, Role, Symptom
from tieout.audit.triage.search import Index, Passage, read_chunk
from tieout.audit.triage.statements import Statement, read_statements, without_citations
from tieout.policy import Policy
from tieout.report import Finding, Report

_LONG_CHUNKS, _LONG_CHARACTERS = 8, 8000
_MAX_QUOTE = 400


class Ruling(NamedTuple):
    cause: Cause
    confidence: Confidence
    reason: str
    evidence: Iterable[Quote] = ()
    symptom: Symptom | None = None
    secondary: tuple[Cause, ...] = ()


@dataclass
class Scene:
    log: Log
    report: Report  # the checker's
    knowledge: Index | None
    policy: Policy

    @cached_property
    def retrieved(self) -> list[Passage]:
        return [read_chunk(chunk) for chunk in self.log.chunks]

    @cached_property
    def prompt(self) -> Passage:
        return read_chunk(Chunk("system prompt", "", self.log.system_prompt))

    @cached_property
    def sources(self) -> list[Passage]:
        """All that the model was shown."""
        return [*self.retrieved, self.prompt]

    @cached_property
    def index(self) -> Index:
        """What says how rare a word is."""
        return self.knowledge or Index(self.log.chunks)

    @cached_property
    def question(self) -> tuple[Statement, ...]:
        return read_statements(self.log.run.question)

    @cached_property
    def answer(self) -> tuple[Statement, ...]:
        return read_statements(without_citations(self.log.run.answer))

    @cached_property
    def spoken(self) -> Passage:
        """The answer, to look words up in."""
        return read_chunk(Chunk("answer", "", self.log.run.answer))

    @cached_property
    def is_long(self) -> bool:
        chunks = self.log.chunks
        return len(chunks) >= _LONG_CHUNKS or sum(len(c.text) for c in chunks) >= _LONG_CHARACTERS

    @cached_property
    def _ranks(self) -> dict[str, int]:
        ranked = reversed(list(enumerate(self.log.chunks, start=1)))
        return {chunk.key: rank for rank, chunk in ranked}

    def rank_of(self, chunk: Chunk) -> int | None:
        return self._ranks.get(chunk.key)

    def found(self, *rules: str) -> list[Finding]:
        """The checker's findings under these rules. A name may also be a rule's start or end."""
        findings = self.report.findings
        return [f for f in findings if f.rule.startswith(rules) or f.rule.endswith(rules)]

    def quote(self, role: Role, text: str, source: Chunk | str | None = None) -> Quote:
        text = text.strip()[:_MAX_QUOTE]
        if isinstance(source, Chunk):
            return Quote(role=role, text=text, source=source.name, rank=self.rank_of(source))
        return Quote(role=role, text=text, source=source)

    def words_at(self, statement: Statement) -> str:
        """A statement of the answer as it was written, with its citations."""
        return self.log.run.answer[statement.start : statement.start + len(statement.text)]

    def sentence_at(self, offset: int | None) -> str | None:
        before = [s for s in self.answer if offset is not None and s.start <= offset]
        return self.words_at(before[-1]) if before else None

    def quote_answer(self, words: str | None = None) -> Quote:
        return self.quote("answer", words or self.log.run.answer)


def words_of(statements: Iterable[Statement]) -> list[tuple[str, ...]]:
    """Each word once, in order."""
    return list({word[0]: word for s in statements for word in s.words}.values())
