"""Reads a knowledge base: a file of chunks, a document, or a folder of either."""

from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from tieout.audit.triage.chunks import Chunk, as_passage, chunks_in, cut_up
from tieout.audit.triage.search import Index
from tieout.audit.triage.words import listed
from tieout.errors import InputError
from tieout.formats.csv_files import Columns
from tieout.formats.fields import with_plain_keys
from tieout.formats.files import read_items
from tieout.formats.text_files import name_of, read_text

_DOCUMENTS = listed("chunk", "documents")
_UNREADABLE = listed("chunk", "unreadable")
_CHUNK_FILES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_TEXT_NAMES = listed("chunk", "text")
_COLUMNS = Columns(
    lambda header: any(name in header for name in _TEXT_NAMES),
    "neither JSON nor CSV with a `text` column",
)


def read_knowledge_base(path: Path) -> Index:
    """Raises `InputError` for any part that cannot be read, since a gap would change causes."""
    if path.is_dir():
        files = sorted(
            file
            for file in path.rglob("*")
            if _suffix(file) in (*_DOCUMENTS, *_CHUNK_FILES, *_UNREADABLE)
            and file.is_file()
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        )
        chunks = [chunk for file in files for chunk in _chunks(file, file.relative_to(path))]
    else:
        chunks = list(_chunks(path, Path(path.name)))
    if not chunks:
        kinds = ", ".join((*_DOCUMENTS, *_CHUNK_FILES))
        raise InputError(f"{name_of(path)}: the knowledge base has no text; it reads {kinds}")
    return Index(chunks)


def _suffix(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def _chunks(file: Path, short: Path) -> Iterator[Chunk]:
    name = name_of(short)
    if _suffix(file) in _UNREADABLE:
        raise InputError(
            f"{name_of(file)}: export it as text, or take it out of the knowledge base"
        )
    if _suffix(file) in _DOCUMENTS:
        text = read_text(file)
        text = _Outline.of(text) if _suffix(file).startswith(".htm") else text
        title = name_of(Path(short.stem)).replace("-", " ").replace("_", " ")
        yield from (chunk._replace(title=chunk.title or title) for chunk in cut_up(text, name))
        return
    try:
        for item in read_items(file, columns=_COLUMNS):
            place = f"line {item.line}: " if item.line else ""
            if item.error:
                raise InputError(f"{place}{item.error}")
            if isinstance(item.value, dict) and _is_log(with_plain_keys(item.value)):
                raise InputError(f"{place}this is a log, and not a chunk of a knowledge base")
            own = f"{name}:{item.line}" if item.line else name
            passage = as_passage(item.value, own)
            found = [passage] if passage else list(chunks_in(item.value, own))
            if any(chunk.is_record for chunk in found):
                raise InputError(f"{place}a chunk needs a `text`")
            yield from found
    except InputError as error:
        raise InputError(f"{name_of(file)}: {error}") from None


def _is_log(record: dict[str, Any]) -> bool:
    """A question with its answer alone is an entry of a FAQ."""
    return "answer" in record and any(name in record for name in ("retrieved", "expected_answer"))


class _Outline(HTMLParser):
    """A page's text, with its headings as Markdown writes them."""

    _BLOCKS = frozenset(["p", "div", "ul", "ol", "table", "section", "article", "body"])
    _HIDDEN = frozenset(["script", "style", "title", "nav"])

    def __init__(self) -> None:
        super().__init__()
        self._parts: list[str] = []
        self._is_hidden = False

    @classmethod
    def of(cls, page: str) -> str:
        outline = cls()
        outline.feed(page)
        outline.close()
        return "".join(outline._parts)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_hidden |= tag in self._HIDDEN
        if tag in ("h1", "h2", "h3", "h4", "h5", "h6"):
            self._parts.append(f"\n\n{'#' * int(tag[1])} ")
        elif tag in ("li", "tr", "br", "td", "th"):
            self._parts.append(" " if tag in ("td", "th") else "\n")

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden &= tag not in self._HIDDEN
        if tag in self._BLOCKS or (tag[0] == "h" and tag[1:].isdigit()):
            self._parts.append("\n\n")

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self._parts.append(data.replace("\r", "").replace("\n", " "))
