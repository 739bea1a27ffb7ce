"""The words that the terminal, the Markdown and the HTML share."""

from tieout.audit.triage.chunks import Chunk
from tieout.audit.triage.results import Diagnosis, Quote, RankedChunk, Role

SECTIONS = {
    "what_happened": "What happened",
    "root_cause": "Root cause",
    "fix": "Fix",
    "prevention": "Prevention",
}
ROLES: dict[Role, str] = {
    "answer": "answer",
    "expected": "expected",
    "right_source": "right source",
    "wrong_source": "wrong source",
    "injection": "injection",
    "tool_error": "tool error",
}


def spaced(name: str) -> str:
    return name.replace("_", " ")


def place_of(quote: Quote) -> str:
    if not quote.source:
        return ""
    return f"in {quote.source}, rank {quote.rank}" if quote.rank else f"from {quote.source}"


def marks_of(chunk: RankedChunk, diagnosis: Diagnosis) -> list[str]:
    """The parts that a chunk plays in the evidence."""
    name = Chunk(chunk.id, chunk.title, chunk.text).name
    return [
        ROLES[quote.role]
        for quote in diagnosis.evidence
        if quote.rank == chunk.rank and (chunk.rank or quote.source == name)
    ]
