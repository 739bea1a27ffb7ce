"""Many logs keep only the ids or the titles of their chunks, which the knowledge base fills in."""

import re
from typing import Any

from tieout.audit.triage.chunks import Chunk
from tieout.audit.triage.search import Index
from tieout.audit.triage.words import listed
from tieout.formats.fields import with_plain_keys
from tieout.run import Document, Run, Step

_BETWEEN = re.compile(r"\s*[,;|\n]\s*")
_ID_LIKE = re.compile(r"(?=.*[\d_/#-]|.*\.\w)\w[\w./:#?=&%-]*")
_SENTENCE_END = re.compile(r"[.!](?:\s|$)")
_LONGEST = 200
_NAMING = listed("chunk", "id") + listed("chunk", "title")
_PARTICULARS = frozenset(_NAMING + listed("chunk", "ranking"))


def fill_in(run: Run, knowledge: Index | None) -> tuple[Run, list[str]]:
    """The run with its chunks in full, and the names of those whose text is not known."""
    steps: list[Step] = []
    unknown: list[str] = []
    named: list[str] = []
    has_text = False
    for step in run.steps:
        names = _names(step.content, knowledge) if isinstance(step, Document) else []
        chunks = [knowledge.named(name) if knowledge else None for name in names]
        if any(chunks) or (names and all(map(_ID_LIKE.fullmatch, names))):
            steps += [_document(chunk) for chunk in chunks if chunk]
            named += names
            unknown += [name for name, chunk in zip(names, chunks, strict=True) if not chunk]
        else:
            steps.append(step)
            has_text |= isinstance(step, Document)
    if has_text and len(unknown) == len(named):
        return run, []  # among passages, a number or a code is only a short one
    return run.model_copy(update={"steps": tuple(steps)}), unknown


def _names(content: Any, knowledge: Index | None) -> list[str]:
    """Empty where the content is more than a list of names."""
    if not isinstance(content, str):
        names = [_name(member) for member in (content if isinstance(content, list) else [content])]
        return names if all(names) else []
    if knowledge and knowledge.named(content.strip()):  # a title may have a comma
        return [content.strip()]
    names = [name for name in _BETWEEN.split(content.strip()) if name]
    unknown = [name for name in names if not (knowledge and knowledge.named(name))]
    # A passage may open with its title, on a line of its own.
    has_sentence = any(" " in name and _SENTENCE_END.search(name) for name in unknown)
    return [] if has_sentence or any(len(name) > _LONGEST for name in unknown) else names


def _name(member: Any) -> str:
    if isinstance(member, dict):
        fields = with_plain_keys(member)
        is_bare = fields.keys() <= _PARTICULARS
        member = next((fields[key] for key in _NAMING if key in fields and is_bare), "")
    return str(member) if isinstance(member, str | int) else ""


def _document(chunk: Chunk) -> Document:
    content = {"id": chunk.id, "title": chunk.title, "text": chunk.text}
    return Document(name=chunk.id, content=content)
