"""Word lists, kept as TOML files beside this module so that logic holds no vocabulary."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any


@cache
def load(name: str) -> dict[str, Any]:
    """The contents of `<name>.toml`."""
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def entries(listed: str) -> list[str]:
    """The entries of a comma-separated list, which may span lines."""
    return [" ".join(entry.split()) for entry in listed.split(",") if entry.strip()]


def entry_set(listed: str) -> frozenset[str]:
    return frozenset(entries(listed))


def inverted(groups: dict[str, str]) -> dict[str, str]:
    """Each entry of each group, mapped to the name of its group."""
    return {entry: name for name, listed in groups.items() for entry in entries(listed)}


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for any of the phrases, longest match first, factored so that it fails fast."""
    tails: dict[str, list[str]] = {}
    optional = False
    for phrase in sorted(set(phrases)):
        if phrase:
            tails.setdefault(phrase[0], []).append(phrase[1:])
        else:
            optional = True
    if not tails:
        return ""
    branches = [re.escape(head) + any_of(rest) for head, rest in tails.items()]
    if len(branches) == 1 and not optional:
        return branches[0]
    return f"(?:{'|'.join(branches)}){'?' if optional else ''}"


def finder(listed: str) -> re.Pattern[str]:
    """Finds any entry of a comma-separated list as whole words, in lower-case text."""
    return re.compile(rf"(?<!\w)(?:{any_of(entries(listed))})(?!\w)")
