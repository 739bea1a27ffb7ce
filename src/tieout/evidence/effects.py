"""What a call does to the world, read from its name and from the program that it carries."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tieout import lexicon
from tieout.evidence.verbs import ALSO_NOUNS, ANY, KINDS_OF_VERB

_WORDS = lexicon.load("verbs")
_READS = lexicon.entry_set(_WORDS["reads"])
_READ_NOUNS = lexicon.entry_set(_WORDS["read_nouns"])
_MOSTLY_NOUNS = lexicon.entry_set(_WORDS["mostly_nouns"])
_VERBS_WHEN_FIRST = lexicon.entry_set(_WORDS["verbs_when_first"])
_PHRASAL_WRITES = lexicon.entry_set(_WORDS["phrasal_writes"])
_PROGRAMS = lexicon.entry_set(_WORDS["programs"])
_READING_COMMAND = lexicon.finder(_WORDS["reading_commands"])
_WRITING_VERBS = frozenset(KINDS_OF_VERB)

_WORD = re.compile(r"[A-Z]{2,}+(?![a-z])|[A-Z]+?(?=[A-Z][a-z])|[A-Z]?[^\W\dA-Z_]+|[A-Z]|\d+")
_SQL_START = re.compile(
    r"\s*+(?:(?:--[^\n]*+|/\*[^*]*+\*/|\()\s*+)*+"
    r"(?:select\s|with\s+(?:recursive\s+)?\w+\s*(?:as\b|\()|insert\s+(?:into|or)\s|delete\s+from\s"
    r"|update\s+\S+\s+(?:\w+\s+){0,2}set\s|(?:merge|replace)\s+into\s|truncate\s|begin\b\s*(?:;|tran)"
    r"|(?:create|drop|alter)\s+(?:\w+\s+){0,3}(?:table|view|index|schema|database)\s)",
    re.I,
)
_SQL_LITERAL = re.compile(r"'[^']*+'|\"[^\"]*+\"|--[^\n]*+")
_SQL_WRITE = re.compile(
    r"(?<!for )\b(?:insert|update|delete|merge|create|drop|alter|truncate|replace(?=\s+into))\b"
)
_HTTP_VERBS = {"post": "submit", "put": "update", "patch": "update", "delete": "delete"}
_COMMAND_BREAK = re.compile(r"[|;&\n]+")
_HARMLESS_REDIRECT = re.compile(r"\d?>\s?(?:/dev/null|&\d)")
_WRITING_OPTION = re.compile(r">|\s(?:-i|-x ?(?:post|put|patch|delete)|-d|--data|-delete|-exec)\b")
_SHELL_ARGUMENTS = ("cmd", "command", "commands")


@dataclass(frozen=True, slots=True)
class Effect:
    """`writes` is None for a call that may do anything, such as a script or an unknown name."""

    writes: bool | None
    words: tuple[str, ...]  # what names the action: the tool's name, and the program's verbs
    runs_program: bool = False  # the model wrote the SQL, command or code that the call ran


def split_name(name: str) -> list[str]:
    """The lower-case words of a name in snake, camel, kebab or dotted case."""
    return [word.lower() for word in _WORD.findall(name)]


def infer_effect(name: str, arguments: Mapping[str, Any]) -> Effect:
    """What the call does, as far as its name and its arguments show."""
    named = _effect_of_name(name)
    for key, value in arguments.items():
        if isinstance(value, list) and key in _SHELL_ARGUMENTS:
            value = " ".join(item for item in value if isinstance(item, str))
        if isinstance(value, str) and (effect := _effect_of_argument(str(key), value, named)):
            return effect
    return named


@lru_cache(maxsize=1024)
def _effect_of_name(name: str) -> Effect:
    words = tuple(split_name(name[:200]))
    if " ".join(words[:2]) in _PHRASAL_WRITES and _READ_NOUNS.isdisjoint(words):
        return Effect(True, words)
    for word in words:  # the first plain verb decides: `send_query` writes
        if word in _READS:
            return Effect(False, words)
        if word in _WRITING_VERBS and word not in ALSO_NOUNS:
            return Effect(True, words)
    if words and words[-1] in _READ_NOUNS and words[0] not in _VERBS_WHEN_FIRST:
        # A verb that leaves the action to its object may write: one files a report.
        may_act = ANY in KINDS_OF_VERB.get(words[0], ()) and words[-1] in _WRITING_VERBS
        return Effect(None if may_act else False, words)
    if _PROGRAMS.intersection(words):
        return Effect(None, words)
    # A noun after a subject, as in `card_charge`, may name a record as well as an action.
    verbs = _WRITING_VERBS.intersection(words[:-1] or words)
    if len(words) == 1 or name.endswith("s"):
        verbs -= _MOSTLY_NOUNS
    return Effect(True if verbs else None, words)


def _effect_of_argument(key: str, value: str, named: Effect) -> Effect | None:
    key = key.lower()
    takes_program = key in _PROGRAMS or key in ("query", "q") or _PROGRAMS.intersection(named.words)
    if takes_program and _SQL_START.match(value):
        verbs = _SQL_WRITE.findall(_SQL_LITERAL.sub(" ", value.lower()))
        return Effect(bool(verbs), (*dict.fromkeys(verbs), *named.words), runs_program=True)
    if key in ("method", "http_method", "verb") and value.lower() in (*_HTTP_VERBS, "get", "head"):
        verb = _HTTP_VERBS.get(value.lower())
        if verb is None or (verb == "submit" and named.writes is False):
            return Effect(False, named.words)
        return Effect(True, (verb, *named.words))
    if key == "query" and re.match(r"\s*+mutation\b[^{]{0,300}\{", value):
        return Effect(True, ("submit", *split_name(value[:200])), runs_program=True)
    if key in _SHELL_ARGUMENTS:
        return _effect_of_command(value.lower(), named)
    if key in ("action", "operation", "op") and len(value) < 50:
        chosen = _effect_of_name(value)
        if chosen.writes is not None:
            return Effect(chosen.writes, (*chosen.words, *named.words))
    if key in _PROGRAMS and named.writes is None and _PROGRAMS.intersection(named.words):
        return Effect(None, named.words, runs_program=True)
    return None


def _effect_of_command(command: str, named: Effect) -> Effect:
    command = _HARMLESS_REDIRECT.sub(" ", command)
    parts = [part.strip() for part in _COMMAND_BREAK.split(command) if part.strip()]
    changing = [part for part in parts if not _READING_COMMAND.match(part)]
    verbs = [word for part in changing for word in part.split()[:3] if word in _WRITING_VERBS]
    # `grep -i` ignores case, where `sed -i` edits in place.
    if any(_WRITING_OPTION.search(part) for part in parts if not part.startswith(("grep", "rg"))):
        verbs.append("write")
    writes = True if verbs else None if changing else False
    return Effect(writes, (*dict.fromkeys(verbs), *named.words), runs_program=True)
