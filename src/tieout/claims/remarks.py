"""What tells a report of fact from advice, opinion and talk about the conversation."""

from tieout import lexicon
from tieout.claims import clauses
from tieout.claims.sentences import mood_of
from tieout.text.passage import Sentence
from tieout.text.terms import STOP_WORDS
from tieout.text.tokens import Token

_WORDS = lexicon.load("prose")


def _listed(name: str) -> frozenset[str]:
    return lexicon.entry_set(_WORDS[name])


_HEDGES, _IMPERATIVES, _OBJECTS = _listed("hedges"), _listed("imperatives"), _listed("objects")
_POINTING, _NEWS, _OPENERS = _listed("pointing"), _listed("news"), _listed("openers")
_TALK = _listed("talk") | clauses.ABOUT_SOURCES | _HEDGES
_OPINION = lexicon.finder(_WORDS["opinion"])
_INSTRUCTING = lexicon.finder(_WORDS["instructing"])
_READER = frozenset(["you're", "you'd"])
_SHORTEST_STATEMENT = 4  # words


def is_factual(sentence: Sentence, part: range) -> bool:
    """Not a refusal, a request, an apology, advice, an opinion or a lead-in."""
    if sentence.kind not in ("prose", "item") or len(part) < _SHORTEST_STATEMENT:
        return False
    tokens = sentence.tokens
    words = [token.word for token in tokens]
    own = words[part.start : part.stop]
    if _is_order(words) or _is_order(own) or sentence.lower.endswith(("!", ":")):
        return False
    if not (_TALK.isdisjoint(own) and _HEDGES.isdisjoint(words[: part.start])):
        return False
    if own[0] in clauses.CONDITIONS or not _READER.isdisjoint(own[:3]):
        return False
    if not clauses.NEGATORS.isdisjoint(own[:-3]):
        return False  # what the sources lack may be named in any words
    if "can" in own and _NEWS.isdisjoint(own):
        return False  # what somebody can do is advice, unless it is offered as one more fact
    start, end = tokens[part.start].start, tokens[part[-1]].end
    if _OPINION.search(sentence.lower, start - sentence.start, end - sentence.start):
        return False
    lead = sentence.parent
    if lead and not _TALK.isdisjoint(token.word for token in lead.tokens):
        return False
    return not _is_under_instructions(sentence) and mood_of(sentence) == "statement"


def is_generic(tokens: list[Token]) -> bool:
    """Whether it tells how such things go, as "ice forms on bridges" does, and of no one thing."""
    words = [token.word for token in tokens]
    subject = [word for word in words[:3] if word not in _OPENERS][:1]
    is_event = any(word.endswith("ed") for word in words[1:])
    return _POINTING.isdisjoint(subject) and _NEWS.isdisjoint(words) and not is_event


def _is_order(words: list[str]) -> bool:
    """A known verb opens it, or any plain word with an object behind: "Reseat the cable"."""
    verb, following = [*(word for word in words[:5] if word not in _OPENERS), "", ""][:2]
    is_plain = verb.isalpha() and verb not in STOP_WORDS and not verb.endswith(("ed", "ing", "s"))
    is_function = verb in clauses.PREPOSITIONS or verb in _NEWS or verb.endswith("ly")
    return verb in _IMPERATIVES or (is_plain and not is_function and following in _OBJECTS)


def _is_under_instructions(sentence: Sentence) -> bool:
    above = (sentence.parent, sentence.heading) if sentence.kind == "item" else ()
    return any(line and _INSTRUCTING.search(line.lower) for line in above)
