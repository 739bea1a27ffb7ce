"""The actions that a user asked for, which tell a report of the agent's work from other news."""

import re
from functools import lru_cache

from tieout import lexicon
from tieout.evidence import verbs
from tieout.evidence.verbs import Kinds

_WORDS = lexicon.load("actions")
_ASKING = lexicon.entry_set(_WORDS["asking"])
_RECALLING = lexicon.entry_set(_WORDS["recalling"])
_WANTING = lexicon.entry_set(_WORDS["wanting"])
_WORD_OR_STOP = re.compile(r"[a-z']+|[.!?,:;\n]")
_LONGEST_REQUEST = 1200  # characters; a longer message is one line of request, then material


def requested_kinds(message: str) -> Kinds:
    """The kinds of action that a message orders ("cancel it") or wishes for ("I want a refund")."""
    if len(message) > _LONGEST_REQUEST:
        message = message[:_LONGEST_REQUEST].partition("\n")[0]
    return _read(message)


@lru_cache(maxsize=1024)
def _read(message: str) -> Kinds:
    words = [".", *_WORD_OR_STOP.findall(message.lower().replace("’", "'"))]
    kinds: set[str] = set()
    for position, word in enumerate(words[1:], start=1):
        before = words[position - 1]
        if word in verbs.KINDS_OF_VERB and (before in _ASKING or not before[0].isalpha()):
            if f"{words[position - 2]} {before}" not in _RECALLING:
                kinds |= verbs.kinds_of_action(word, words[position + 1 : position + 4])
        elif before in ("a", "an", "full") and _WANTING & {*words[max(0, position - 4) : position]}:
            kinds |= verbs.kinds_of_noun(word)
    return frozenset(kinds)
