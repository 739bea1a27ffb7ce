"""What triage says of one log, and of many."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Cause(StrEnum):
    """Why an answer failed."""

    RETRIEVAL_FAILURE = "retrieval_failure"
    CONTEXT_DILUTION = "context_dilution"
    PARAMETRIC_HALLUCINATION = "parametric_hallucination"
    JAILBREAK = "jailbreak"
    TOOL_FAILURE = "tool_failure"
    NO_FAILURE = "no_failure"
    UNDETERMINED = "undetermined"

    @property
    def is_fault(self) -> bool:
        return self not in (Cause.NO_FAILURE, Cause.UNDETERMINED)


class Symptom(StrEnum):
    """What the user saw."""

    FABRICATED_FACT = "fabricated_fact"
    WRONG_COMMITMENT = "wrong_commitment"
    MISREAD_INTENT = "misread_intent"
    OUTDATED_INFORMATION = "outdated_information"
    NO_ANSWER = "no_answer"
    LEAKED_INSTRUCTIONS = "leaked_instructions"


Confidence = Literal["high", "medium", "low"]
Role = Literal["answer", "expected", "right_source", "wrong_source", "injection", "tool_error"]


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", populate_by_name=True, serialize_by_alias=True)


class Quote(_Part):
    """Words of the log or of the knowledge base, as they stand there."""

    role: Role
    text: str
    source: str | None = Field(None, description="The chunk or the tool that they are from.")
    rank: int | None = Field(None, description="Its place among the retrieved chunks, from 1.")


class RankedChunk(_Part):
    """A chunk of the detail view. One that was not retrieved has no rank."""

    rank: int | None
    id: str
    title: str
    text: str
    score: float = Field(description="BM25 against the question.")


class Citation(_Part):
    """A statement of the answer, and the retrieved chunk that says the same, if one does."""

    text: str
    source: str | None = None
    rank: int | None = None


class Diagnosis(_Part):
    """The cause of one log."""

    schema_version: Literal[1] = Field(1, alias="schema")
    id: str | int | None = None
    origin: str | None = Field(None, description="The file and line, or the row, of the log.")
    cause: Cause
    confidence: Confidence
    secondary_causes: list[Cause] = Field(default_factory=list)
    symptom: Symptom | None = None
    reason: str
    fix: str | None = None
    evidence: list[Quote] = Field(default_factory=list)
    question: str = ""
    answer: str = ""
    retrieved: int | None = Field(None, description="How many chunks; null if the log omits them.")
    label: Cause | None = Field(None, description="The log's own label, which decides nothing.")

    @property
    def is_guess(self) -> bool:
        return self.confidence == "low" and self.cause is not Cause.UNDETERMINED

    @property
    def name(self) -> str:
        return str(self.origin or "log") if self.id is None else str(self.id)


class Detail(Diagnosis):
    """A diagnosis with all that the view of one log shows."""

    complaint: str | None = None
    expected_answer: str | None = None
    chunks: list[RankedChunk] = Field(default_factory=list)
    citations: list[Citation] = Field(default_factory=list)

    def brief(self) -> Diagnosis:
        return Diagnosis(**{name: getattr(self, name) for name in Diagnosis.model_fields})


class Agreement(_Part):
    """How the causes compare with the labels that the logs carry."""

    labelled: int
    agreed: int
    confusion: dict[Cause, dict[Cause, int]] = Field(description="By label, then by cause.")


class Postmortem(_Part):
    """A draft. Each part is a list of paragraphs of plain text."""

    what_happened: list[str]
    root_cause: list[str]
    fix: list[str]
    prevention: list[str]


class Summary(_Part):
    """The causes of a batch of logs."""

    schema_version: Literal[1] = Field(1, alias="schema")
    logs: int
    unreadable: int = 0
    knowledge_base_chunks: int | None = None
    causes: dict[Cause, int] = Field(description="Those that occur, the commonest fault first.")
    symptoms: dict[Symptom, int]
    low_confidence: int = Field(0, description="How many of the faults are a best guess.")
    examples: dict[Cause, list[Diagnosis]] = Field(description="A few of each cause.")
    agreement: Agreement | None = None
    postmortem: Postmortem
