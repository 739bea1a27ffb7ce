"""Whether a short text with no error's label is a notice about the call, judged by its topic.

A tool for invoices has no cause to speak of servers or of the caller's rights, and a write that
worked has no cause to object.
"""

import re

from tieout import lexicon
from tieout.evidence.causes import has_setback, names_fault, shows_source_fault, shuts_out, wording
from tieout.evidence.effects import Effect
from tieout.evidence.verbs import ANY, KINDS_OF_VERB, NO_KINDS, ROUTINE, VERB_OF_PAST, reported_as

_WORDS, _TEXT = lexicon.load("notices"), lexicon.load("results")["text"]
_GENERALITY, _OBJECTION, _HARMLESS, _VERDICT = (
    lexicon.finder(_WORDS[name]) for name in ("generalities", "objections", "harmless", "verdicts")
)
_CONFIRMING = lexicon.finder(f"{_TEXT['success']}, {_TEXT['confirming']}, {_TEXT['kept']}")
_SUBJECTS = lexicon.entry_set(_WORDS["subjects"])
_COLLECTING, _JUDGING = (lexicon.entry_set(_WORDS[n]) for n in ("collecting", "judging"))
_DEFINING = lexicon.entry_set(_WORDS["defining"])
_GENERAL = lexicon.entry_set(_WORDS["general"])
_UNREAL = lexicon.entry_set(lexicon.load("verbs")["grammar"]["unreal"]) | {"already"}

_INPUTS, _CONSTRAINTS, _SUPPLYING, _MISHAPS, _AILING = (
    lexicon.finder(_WORDS[name]).pattern
    for name in ("inputs", "constraints", "supplying", "mishaps", "ailing")
)
# "Order 61120: ..." and "Printer 4F (Leeds), ..." introduce a record.
_RECORD = re.compile(r"[A-Z][a-z]+ (?:[a-z]+ )?#?[A-Z-]*\d[\w-]*(?: \([^()]*\))?[:,] |\d+\. ")
_ROW = re.compile(r"[A-Z][A-Z ]{10,}$")  # the header of a table
_BAD_INPUT = re.compile(rf"(?:\w+ ){{0,2}}{_INPUTS} (?:\w+ ){{0,3}}" + _CONSTRAINTS)
_OTHER_TIME = lexicon.finder(_WORDS["other_times"])
_ERRAND = re.compile(  # what the caller is to do next: the same again, or with better input
    r"^(?:please )?(?:\w+ (?:it |that )?(?:again|once more)\b"
    rf"|{_SUPPLYING} (?:\w+ ){{0,3}}{_INPUTS})"
)
_MISHAP = re.compile(
    rf"(?:we|i) (?:\w+ ){{1,4}}{_MISHAPS}"
    rf"|(?:[a-z]+ ){{1,4}}(?:is|are|was|seems|has|keeps) (?:\w+ )?{_AILING}"
)
_LEAD_END = re.compile(r"(?<=[a-z\d]{2})[.!] |[,;] (?=no |not )")  # an aside may follow: ", no fee"
_ENDING = frozenset(["cancel", "delete", "disable"])
_CANNOT_END = re.compile(r"no longer (?:be|possible|eligible|available|exists?|\w+able)\b")
_REDIRECTION = lexicon.finder(_WORDS["redirections"])
_NONE_OF = re.compile(r"\b(?:no|0|zero|without) (?:\w+ )?(?:errors?|timeouts?|outages?|issues)\b")
_SETTING = re.compile(r"\b(?:timeout|limit|limits|quota) (?:is |of |set to |to )?\d")


def collects(effect: Effect) -> bool:
    """Whether the call asks for a collection, which may well have nothing in it."""
    last = "".join(effect.words[-1:])
    is_plural = last.endswith("s") and not last.endswith(("ss", "us", "is", "details"))
    is_list = not _COLLECTING.isdisjoint(effect.words) or (is_plural and not hands_on_prose(effect))
    return is_list and not effect.writes


def hands_on_prose(effect: Effect) -> bool:
    """Whether the tool returns what others wrote, or reports on systems."""
    return not _SUBJECTS.isdisjoint(effect.words)


def defines(effect: Effect) -> bool:
    """Whether the tool explains words, of which "timeout" and "fatal" are two."""
    return not _DEFINING.isdisjoint(effect.words)


def is_verdict(words: str, effect: Effect) -> bool:
    """Whether a check answers "no", as it is there to do."""
    judges = not effect.writes and not _JUDGING.isdisjoint(effect.words)
    return judges and _VERDICT.fullmatch(words) is not None


def is_notice(sentences: list[str], effect: Effect) -> bool:
    """Whether the source tells of its own trouble, turns the caller away or faults the input."""
    words = _NONE_OF.sub("", wording(" ".join(sentences)))
    if effect.writes:
        if confirms(words, effect):
            return False
    elif hands_on_prose(effect) or _RECORD.match(sentences[0]):
        return False
    first = _NONE_OF.sub("", wording(sentences[0]))
    if _ERRAND.search(wording(re.split(r"[.;,?] (?:so )?", " ".join(sentences))[-1])):
        return not _GENERALITY.search(first)
    if _GENERALITY.search(first) or _SETTING.search(words) or _ROW.match(sentences[0]):
        return False
    if has_setback(first) or shuts_out(first) or _BAD_INPUT.match(first) or _MISHAP.match(first):
        return True
    return shows_source_fault(first, plainly=True) or names_fault(words)


def leads_with_objection(text: str, effect: Effect) -> bool:
    """Whether the first sentence has a word against, other than one that the call asked for."""
    lead = _HARMLESS.sub("", wording(_LEAD_END.split(text, maxsplit=1)[0]))
    asked = tuple(word[:4] for word in effect.words if len(word) > 3)
    return any(not word.startswith(asked) for word in _OBJECTION.findall(lead))


def is_objection(text: str, effect: Effect) -> bool:
    """Whether a write answers with a reason against it, and no sign of success."""
    words = _HARMLESS.sub("", wording(text))
    objects = leads_with_objection(text, effect)
    return (objects or bool(_REDIRECTION.search(words))) and not confirms(
        words, effect, loosely=True
    )


def confirms(words: str, effect: Effect, *, loosely: bool = False) -> bool:
    """Whether a write's reply says that it worked. `loosely`, any related verb will do."""
    own = NO_KINDS.union(*(KINDS_OF_VERB.get(word, NO_KINDS) for word in effect.words))
    kinds = (own | reported_as(own) | ROUTINE | {"send"} if loosely else own) - {ANY}
    if _OTHER_TIME.search(words) or words.endswith(" before"):
        return False
    if "no longer" in words and own & _ENDING and not _CANNOT_END.search(words):
        return True  # "the key is no longer valid" is what revoking it is for
    said = ["", "", "", *words.split()]
    roots = tuple(word[:-1] for word in effect.words[:1] if len(word) > 3)
    for at, word in enumerate(said):
        verb = VERB_OF_PAST.get(word, "")
        is_own = verb in effect.words or (word.endswith("ed") and word.startswith(roots))
        is_general = verb in _GENERAL or (verb == "request" and said[at - 1] in effect.words)
        is_akin = (
            not kinds.isdisjoint(KINDS_OF_VERB.get(verb, NO_KINDS)) and "that" not in said[:at]
        )
        if at == 3 and said[5:6] in (["are"], ["cannot"], ["can"], ["must"]):
            continue  # it describes the subject: "posted entries are final"
        if (is_own or is_general or is_akin) and _UNREAL.isdisjoint(said[at - 3 : at]):
            return True
    return any(
        _UNREAL.isdisjoint(words[: found.start()].split()[-2:])
        and not words.endswith(("right ", "for ", "just "), 0, found.start())
        and not words.startswith(" not", found.end())
        for found in _CONFIRMING.finditer(words)
    )
