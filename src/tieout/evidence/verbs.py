"""The verbs of action, in every form, and the kinds of action that each one names."""

from collections.abc import Iterable, Iterator

from tieout import lexicon

Kinds = frozenset[str]

ANY = "any"  # the kind of "process" and "submit", which leave the action to their object
NO_KINDS: Kinds = frozenset()

_WORDS = lexicon.load("verbs")
_CARRIERS = lexicon.entry_set(_WORDS["grammar"]["carriers"])


def _grouped(groups: dict[str, str]) -> dict[str, Kinds]:
    kinds: dict[str, Kinds] = {}
    for kind, listed in groups.items():
        for word in lexicon.entries(listed):
            kinds[word] = kinds.get(word, NO_KINDS) | {kind}
    return kinds


def _past_forms(verb: str) -> Iterator[str]:
    """Every spelling that the past could have. Those that are no word do no harm."""
    if verb in _WORDS["irregular"]:
        yield from lexicon.entries(_WORDS["irregular"][verb])
    elif verb.endswith("e"):
        yield f"{verb}d"
    else:
        yield from (f"{verb}ed", f"{verb}{verb[-1]}ed", f"{verb[:-1]}ied")


KINDS_OF_VERB = _grouped(_WORDS["kinds"])
VERB_OF_PAST = {form: verb for verb in KINDS_OF_VERB for form in _past_forms(verb)}
ALSO_NOUNS = lexicon.entry_set(_WORDS["also_nouns"])
ROUTINE = lexicon.entry_set(_WORDS["grammar"]["routine"])
_KINDS_OF_NOUN = _grouped(_WORDS["nouns"])
_REPORTED_AS = {kind: lexicon.entries(listed) for kind, listed in _WORDS["reported_as"].items()}


def kinds_of_noun(word: str) -> Kinds:
    """The actions that a noun such as "refund" or "cancellations" names."""
    return _KINDS_OF_NOUN.get(word) or _KINDS_OF_NOUN.get(word.removesuffix("s"), NO_KINDS)


def kinds_of_word(word: str) -> Kinds:
    """The actions that a word names, as a verb in any form or as a noun."""
    return KINDS_OF_VERB.get(VERB_OF_PAST.get(word, word), NO_KINDS) | kinds_of_noun(word)


def kinds_of_action(verb: str, nouns: Iterable[str]) -> Kinds:
    """What a verb does to its object: "issue a refund" refunds, "cancel a refund" does not."""
    kinds = KINDS_OF_VERB.get(verb, NO_KINDS)
    if kinds and kinds.isdisjoint(_CARRIERS):
        return kinds
    named = NO_KINDS.union(*map(kinds_of_noun, nouns))
    return (kinds | named) - {ANY} if named else kinds


def reported_as(kinds: Kinds) -> Kinds:
    """The other kinds under which an action of these kinds can fairly be reported."""
    return frozenset(other for kind in kinds for other in _REPORTED_AS.get(kind, ()))
