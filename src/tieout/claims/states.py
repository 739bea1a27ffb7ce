"""The states that words can name, and which of them agree or clash."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from tieout import lexicon
from tieout.text.terms import STOP_WORDS, terms_of

Form = Literal["word", "verb", "heading", "closing"]

_STATES = lexicon.load("states")
_PARTLY = lexicon.entry_set(lexicon.load("clauses")["partly"])
_PARTS = _PARTLY & {"half", "part"}  # "has paid half"
_LINKS = frozenset(["is", "are", "still", "now", "currently", "not", "isn't", ":"])
_LISTS: tuple[tuple[str, Form, bool], ...] = (
    ("words", "word", True),
    ("opposites", "word", False),
    ("closing", "closing", True),
    ("closing_opposites", "closing", False),
    ("verbs", "verb", True),
    ("barring", "verb", False),
    ("headings", "heading", True),
    ("barred", "heading", False),
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+(?:'t)?|[,;(]")


class State(NamedTuple):
    name: str
    holds: bool = True

    def negated(self) -> "State":
        return State(self.name, not self.holds)

    @property
    def is_passing(self) -> bool:
        """Whether it can have been so, and be so no longer."""
        return not self.holds or bool(_STATES[self.name].get("passing"))

    @property
    def is_term(self) -> bool:
        """Whether it is a standing rule, such as "covered", and no event."""
        return bool(_STATES[self.name].get("terms"))


class Wording(NamedTuple):
    """Words that name a state. `end` is exclusive."""

    start: int
    end: int
    state: State
    form: Form


def _listed(name: str, key: str) -> list[str]:
    return lexicon.entries(_STATES[name].get(key, ""))


def _phrases() -> dict[tuple[str, ...], tuple[State, Form]]:
    phrases: dict[tuple[str, ...], tuple[State, Form]] = {}
    for name in _STATES:
        for key, form, holds in _LISTS:
            for phrase in _listed(name, key):
                phrases.setdefault(tuple(phrase.split()), (State(name, holds), form))
        for word in _listed(name, "words"):
            for prefix in ("un", "non") if " " not in word else ():
                phrases.setdefault((prefix + word,), (State(name, False), "word"))
    return phrases


def _implied(name: str) -> frozenset[str]:
    return frozenset([name]).union(*map(_implied, _listed(name, "implies")))


_PHRASES = _phrases()
_LONGEST = {words[0]: len(words) for words in sorted(_PHRASES, key=len)}
_OPENERS = frozenset(_LONGEST)
_PAIRS = frozenset(words[:2] for words in _PHRASES)
_IMPLIED = {name: _implied(name) for name in _STATES}
_EXCLUSIVE = {frozenset((name, other)) for name in _STATES for other in _listed(name, "excludes")}
_UNEASY = {frozenset((name, other)) for name in _STATES for other in _listed(name, "sits_ill_with")}
_AHEAD = {(earlier, name) for name in _STATES for earlier in _listed(name, "comes_after")}
_AT_ODDS = _EXCLUSIVE | _UNEASY
_CLASHES = frozenset(
    (first, second)
    for first in _STATES
    for second in _STATES
    if any(frozenset((a, b)) in _AT_ODDS for a in _IMPLIED[first] for b in _IMPLIED[second])
)
NOUNS = {name: terms_of(state.get("nouns", "")) for name, state in _STATES.items()}


def telltales(names: Collection[str] = _STATES.keys()) -> frozenset[str]:
    """One word of each phrase for these states. A text with none of them need not be parsed."""
    phrases = [words for words, (state, _) in _PHRASES.items() if state.name in names]
    return frozenset(max(words, key=lambda w: (w not in STOP_WORDS, len(w))) for words in phrases)


def bears_out(known: State, claimed: State) -> bool | None:
    """Whether what is known makes the claim true or false; None if it says nothing of it."""
    if known.name not in _IMPLIED:
        return None
    if not known.holds:
        return not claimed.holds if known.name in _IMPLIED[claimed.name] else None
    if claimed.name in _IMPLIED[known.name]:
        return claimed.holds
    if claimed.holds and (known.name, claimed.name) in _AHEAD:
        return False
    return not claimed.holds if (known.name, claimed.name) in _CLASHES else None


def may_coexist(known: State, claimed: State) -> bool:
    """Whether two states that clash are sometimes both said of one thing."""
    names = known.name, claimed.name
    return frozenset(names) in _UNEASY or (known.holds and names in _AHEAD)


def wordings_in(words: Sequence[str], start: int = 0, end: int | None = None) -> Iterator[Wording]:
    """The longest phrases that name a state. Negation before them is the caller's to read."""
    end = len(words) if end is None else end
    free = start
    if _OPENERS.isdisjoint(words):
        return
    for at in [at for at in range(start, end) if words[at] in _OPENERS]:
        if at < free or ((words[at],) not in _PHRASES and tuple(words[at : at + 2]) not in _PAIRS):
            continue
        for stop in range(min(end, at + _LONGEST[words[at]]), at, -1):
            if found := _PHRASES.get(tuple(words[at:stop])):
                if found[1] == "closing":
                    if stop == end and (at == start or words[at - 1] in _LINKS):
                        yield Wording(at, stop, found[0], "word")
                elif at > start and words[at - 1] in _PARTLY and not found[0].is_term:
                    yield Wording(at - 1, stop, State("partial"), "word")
                elif stop < end and words[stop] in _PARTS and not found[0].is_term:
                    yield Wording(at, stop + 1, State("partial"), "word")
                else:
                    yield Wording(at, stop, *found)
                free = stop
                break


def words_of(name: str) -> list[str]:
    """The words of a key or of an enumerated value, such as `PAST_DUE` or `RolledBack`."""
    return _WORD.findall(_HUMP.sub(" ", name).lower())
