"""The word lists of triage, ready to search with."""

import re

from tieout import lexicon

LISTS = lexicon.load("triage")


def listed(section: str, name: str) -> list[str]:
    return lexicon.entries(LISTS[section][name])


def pattern(section: str, name: str) -> re.Pattern[str]:
    """Finds any pattern of the list, in lower-case text."""
    given = LISTS[section][name]
    return re.compile(given if isinstance(given, str) else "|".join(f"(?:{p})" for p in given))
