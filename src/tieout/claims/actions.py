"""Where an answer says that something was done."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from tieout import lexicon
from tieout.claims.changes import changed_state
from tieout.claims.sentences import Sentence
from tieout.evidence import verbs
from tieout.evidence.verbs import ANY, NO_KINDS, Kinds
from tieout.text.terms import word_terms
from tieout.text.tokens import Token
from tieout.values import Code, Moment, Quantity

_WORDS = lexicon.load("actions")


def _listed(name: str) -> frozenset[str]:
    return lexicon.entry_set(_WORDS[name])


_ADVERBS, _UNREAL, _JOINS = _listed("adverbs"), _listed("unreal"), _listed("joins")
_FOUND, _SOUGHT, _INERT = _listed("found"), _listed("sought"), _listed("inert")
_AUTHORING, _DISCOURSE = _listed("authoring"), _listed("discourse")
_FINISHED, _FORMER = _listed("finished"), _listed("former")
_ALL_DONE = _listed("all_done")
_IDIOMS = {tuple(p.split()): verb for p, verb in lexicon.inverted(_WORDS["idioms"]).items()}
_PHRASE_STARTS = frozenset(phrase[0] for phrase in _IDIOMS)
_PHRASAL = {tuple(p.split()): verb for p, verb in lexicon.inverted(_WORDS["phrasal"]).items()}
_PHRASAL_STARTS = frozenset(phrase[0] for phrase in _PHRASAL)
_CANDIDATES = frozenset(verbs.VERB_OF_PAST).union(
    _FINISHED, _FOUND, _PHRASE_STARTS, _PHRASAL_STARTS, ["able"]
)
_BE = frozenset(["is", "are", "was", "were", "it's", "that's", "you're", "they're", "everything's"])
_HAVE = frozenset(["have", "has", "had"])
_BREAKS = frozenset([";", "—", "–", "-", "|", ":"])
_PREPOSITIONS = frozenset(
    ["for", "to", "of", "on", "from", "with", "in", "at", "by", "under", "as"]
)
_CONDITIONS = frozenset(["if", "once", "when", "unless", "suppose", "assuming"])
_QUOTATION = re.compile(r"\"[^\"]*\"?|“[^”]*”?")
_REACH = 40  # tokens either side of a verb


class Voice(Enum):
    """How squarely the words claim that the agent acted."""

    OWN = auto()  # "I've cancelled it"
    REPORT = auto()  # "It has been cancelled", "It is now cancelled"
    STATE = auto()  # "It was cancelled", "It is cancelled", "Done"
    CHANGE = auto()  # "It is now in your name"
    FOUND = auto()  # "I found", "I verified"
    SOUGHT = auto()  # "I checked"


@dataclass(slots=True)
class ActionClaim:
    span: tuple[int, int]
    voice: Voice
    verb: str  # in its base form; empty where the words name no action, as in "Done"
    kinds: Kinds  # empty where the verb is not a known one
    terms: frozenset[str]  # of its subject and object
    identifiers: dict[str, str]  # each key, as it was written
    words: frozenset[str]  # of its clause, as written

    @property
    def is_authoring(self) -> bool:
        """Whether the verb could be about work on a text, which takes no tool."""
        return self.verb in _AUTHORING

    @property
    def is_vague(self) -> bool:
        """Whether any action at all could be meant."""
        return not self.kinds or ANY in self.kinds


def read_actions(sentences: list[Sentence]) -> Iterator[ActionClaim]:
    """The claims of action, leaving out questions, conditions, denials and quoted speech."""
    for sentence in sentences:
        if sentence.kind == "header":
            continue
        if len(sentence.tokens) < 5 and sentence.lower.strip(" .!*_✅") in _ALL_DONE:
            nothing: frozenset[str] = frozenset()
            yield ActionClaim(sentence.span, Voice.STATE, "", NO_KINDS, nothing, {}, nothing)
            continue
        words = sentence.words
        places = [i for i, word in enumerate(words) if word in _CANDIDATES or word[-2:] == "ed"]
        claims = list(_Reader(sentence, words).claims(places)) if places else []
        yield from claims
        if not any(claim.kinds for claim in claims) and (span := changed_state(sentence, words)):
            tokens = [token for token in sentence.tokens if token.end <= span[1]]
            terms = frozenset(term for token in tokens for term in token.terms)
            named, said = _identifiers(tokens, sentence), frozenset(words[: len(tokens)])
            yield ActionClaim(span, Voice.CHANGE, "", NO_KINDS, terms, named, said)


@dataclass(slots=True)
class _Verb:
    at: int
    first: int  # the first token of its auxiliaries, or its "I"
    voice: Voice
    base: str
    joined: bool = False  # "... and refunded it"


class _Reader:
    def __init__(self, sentence: Sentence, words: list[str]) -> None:
        self.sentence, self.tokens, self.words = sentence, sentence.tokens, words

    def claims(self, places: list[int]) -> Iterator[ActionClaim]:
        quoted = self._quoted_places()
        found: list[_Verb] = []
        for at in places:
            verb = None if at in quoted else self._verb_at(at, found[-1] if found else None)
            if verb and self._is_asserted(verb):
                found.append(verb)
        subject: list[Token] = []
        floor = 0
        for index, verb in enumerate(found):
            start = verb.first
            if not verb.joined:
                if self.words[start] not in ("i", "i've", "we", "we've"):
                    start = self._subject_start(verb.first, floor)
                subject = self.tokens[start : verb.first]
                if self._word(verb.first + 1) == "got":
                    subject = self.tokens[verb.first + 2 : verb.at]
            following = found[index + 1] if index + 1 < len(found) else None
            floor = end = self._clause_end(verb.at, following)
            if claim := self._claim(verb, subject, start, end):
                yield claim

    def _quoted_places(self) -> set[int]:
        text, offset = self.sentence.text, self.sentence.start
        if '"' not in text and "“" not in text:
            return set()
        inside = {i + offset for q in _QUOTATION.finditer(text) for i in range(*q.span())}
        return {at for at, token in enumerate(self.tokens) if token.start in inside}

    def _before(self, at: int) -> int:
        """The position of the word before, passing over adverbs. It is -1 where there is none."""
        limit = max(-1, at - 7)
        at -= 1
        while at > limit and self.words[at] in _ADVERBS:
            at -= 1
        return at

    def _word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def _verb_at(self, at: int, previous: _Verb | None) -> _Verb | None:
        word, lead = self.words[at], self._before(at)
        if word in ("able", "managed") and self._word(at + 1) == "to":
            return self._achieved(at, lead)
        if word in _PHRASE_STARTS and (idiom := self._idiom(at, lead)):
            return idiom
        if f"{word} {self._word(at + 1)}" in _INERT:
            return None
        phrasal = self._phrasal(at) if word in _PHRASAL_STARTS else None
        is_read = word in _FOUND or word in _SOUGHT
        base = phrasal or verbs.VERB_OF_PAST.get(word) or ("" if word in _FINISHED else word)
        is_unlisted = base == word and word not in verbs.VERB_OF_PAST and not is_read
        if is_unlisted and (word in _INERT or not word.endswith("ed") or self.tokens[at].value):
            return None
        between = self.words[lead + 1 : at]
        first, voice = self._voice(lead, between)
        if voice is None and previous and ("and" in between or self._word(lead) == ","):
            # After a comma alone it may describe the object: "your lamp, bought in May".
            describes = self._word(at + 1) in ("by", "on", "in", "at", "from", "under", "")
            continues = not describes or previous.voice in (Voice.REPORT, Voice.STATE)
            if word in verbs.VERB_OF_PAST and (continues or "and" in between):
                own = previous.voice in (Voice.FOUND, Voice.SOUGHT)
                return _Verb(at, at, Voice.OWN if own else previous.voice, base, joined=True)
        if voice is None and word in verbs.VERB_OF_PAST:
            return self._arranged(at, base) or self._headline(at, lead, base)
        if voice is None:
            return None
        if is_read or (word == "confirmed" and voice is Voice.OWN):
            if voice is not Voice.OWN and not (word == "verified" and voice is Voice.REPORT):
                return None
            return _Verb(at, first, Voice.FOUND if word in _FOUND else Voice.SOUGHT, word)
        return _Verb(at, first, voice, base)

    def _voice(self, lead: int, between: list[str]) -> tuple[int, Voice | None]:
        """Reads the auxiliaries that end at `lead`, and gives the place of the first."""
        word, earlier = self._word(lead), self._before(lead)
        if between[:1] == ["and"]:
            return lead, None
        if word in ("i", "i've", "we've"):
            return lead, Voice.OWN if word != "we've" else Voice.REPORT
        if word in _HAVE and self._word(earlier) in ("i", "we"):
            return earlier, Voice.OWN if self.words[earlier] == "i" else Voice.REPORT
        if word in ("we", "you've"):
            return lead, Voice.STATE
        if word == "been":
            auxiliary = self._word(earlier)
            is_perfect = auxiliary in ("has", "have") or auxiliary.endswith(("'s", "'ve"))
            return earlier, Voice.REPORT if is_perfect and auxiliary != "i've" else None
        if word in _BE:
            is_news = "successfully" in between or "now" in between
            return lead, Voice.REPORT if is_news else Voice.STATE
        return lead, None

    def _idiom(self, at: int, lead: int) -> _Verb | None:
        """The verb that "has gone out" or "is on its way" stands for."""
        phrases = (tuple(self.words[at : at + length]) for length in (1, 2, 3))
        base = next((_IDIOMS[phrase] for phrase in phrases if phrase in _IDIOMS), None)
        has_auxiliary = self._word(lead) in _BE | _HAVE | {"been"}
        if base is None or not (has_auxiliary or self.words[at] in ("went", "succeeded")):
            return None
        voice = Voice.REPORT if self._word(lead) in ("has", "have") else Voice.STATE
        return _Verb(at, lead if has_auxiliary else at, voice, base)

    def _phrasal(self, at: int) -> str | None:
        """The verb that "took it off" stands for."""
        for place in range(at + 1, at + 6):
            if verb := _PHRASAL.get((self.words[at], self._word(place))):
                return verb
            if self._word(place) in _PREPOSITIONS or self._word(place) in _JOINS:
                break
        return None

    def _arranged(self, at: int, base: str) -> _Verb | None:
        """The verb of "I got the fee waived"."""
        if self._word(at - 1) in ("the", "a", "an", "your", "be", "was", "is", "not", "been"):
            return None
        for place in range(at - 2, max(0, at - 9), -1):
            if self.words[place] in _JOINS or self.words[place] in _BREAKS | {",", "that"}:
                break
            if self.words[place] == "got" and self.words[place - 1] in ("i", "i've"):
                is_object = self.words[place + 1] in ("the", "your", "it", "that", "you", "them")
                return _Verb(at, place - 1, Voice.STATE, base) if is_object else None
        return None

    def _achieved(self, at: int, lead: int) -> _Verb | None:
        """The verb of "I was able to cancel" and of "I managed to cancel"."""
        while self._word(lead) in ("was", "been", "have"):
            lead = self._before(lead)
        place = at + 2 + (self._word(at + 2) == "successfully")
        verb = self._word(place)
        if self._word(lead) in ("i", "i've") and verb in verbs.KINDS_OF_VERB:
            return _Verb(place, lead, Voice.OWN, verb)
        return None

    def _headline(self, at: int, lead: int, base: str) -> _Verb | None:
        """A claim with no auxiliary: "Booked!", "Sent the invoice", "Refund issued."."""
        is_last = all(word in _ADVERBS for word in self.words[at + 1 : at + 3])
        if (lead < 0 or self._word(lead) in _BREAKS | {","}) and at < 4:
            acts = is_last or self._word(at + 1) in ("the", "your", "a", "an", "it", "you")
            acts = acts or (at == 0 and self._names_object(1))
            is_news = acts or "successfully" in self.words[max(0, at - 1) : at + 2]
            if self._word(at + 1) != ":":
                return _Verb(at, at, Voice.REPORT if is_news and lead < 0 else Voice.STATE, base)
        elif (
            (is_last or self._is_caption(at))
            and at < 6
            and not self._word(lead).endswith(("be", "not", "n't", "never"))
        ):
            return _Verb(at, at, Voice.STATE, base)
        return None

    def _is_caption(self, at: int) -> bool:
        """ "Message sent to Ana": a thing, what was done with it, and no other verb."""
        has_verb = not (_BE | _HAVE | _UNREAL).isdisjoint(self.words)
        return (
            at < 3 and self._word(at + 1) in ("to", "for") and len(self.words) < 9 and not has_verb
        )

    def _names_object(self, at: int) -> bool:
        token, offset = self.tokens[at], self.sentence.start
        return isinstance(token.value, Code) or self.sentence.text[token.start - offset - 1] == "#"

    def _is_asserted(self, verb: _Verb) -> bool:
        after = self._word(verb.at + 1)
        is_chance = after == "into" and (verb.base in ("run", "bump") or verb.voice is Voice.SOUGHT)
        if is_chance or after in ("no", "nothing", "none", "neither"):
            return verb.voice is Voice.SOUGHT
        if verb.joined:
            return True
        if self.words[0] in _CONDITIONS and verb.voice is not Voice.OWN:
            return False
        for at in range(verb.first - 1, max(-1, verb.first - _REACH), -1):
            word = self.words[at]
            if word in _UNREAL or word.endswith("n't"):
                # "the only seat", "in May": these words also have a harmless sense.
                if self._word(at - 1) not in ("the", "in", "your"):
                    return False
            elif word in _BREAKS or word == "," or word in _JOINS - {"and"}:
                break
        is_question = self.sentence.lower.rstrip("*_ )").endswith("?")
        return not is_question or verb.voice is Voice.OWN

    def _subject_start(self, first: int, floor: int) -> int:
        """A subject reaches back to a break, over its own commas and brackets."""
        start = first
        while start > max(floor, first - _REACH):
            word = self.words[start - 1]
            opens_clause = self._word(start) in ("the", "your", "a", "an", "it", "you")
            after_comma = word == "," or (word == "and" and self._word(start - 2) == ",")
            in_brackets = ")" in self.words[start:first] and "(" not in self.words[start:first]
            breaks = word in _BREAKS or word in _JOINS - {"and", "which"}
            if (breaks or (after_comma and opens_clause)) and not in_brackets:
                break
            start -= 1
        while start < first and self.words[start] in ("and", ","):
            start += 1
        return start

    def _clause_end(self, at: int, following: _Verb | None) -> int:
        limit = min(len(self.words), at + _REACH, following.first if following else at + _REACH)
        end = at + 1
        while end < limit:
            word, after = self.words[end], self._word(end + 1)
            if word in (";", "—", "|") or word in _JOINS - {"and"}:
                break
            starts_clause = after in ("i", "i've", "i'll", "you", "you'll", "it", "we", "they")
            if word == "and" and (starts_clause or self.words[end - 1] == ","):
                break
            if word in ("and", ",") and following and not following.joined:
                break
            end += 1
        while end > at + 1 and self.words[end - 1] in (",", "and", "also", "then", ":", "("):
            end -= 1
        return end

    def _claim(self, verb: _Verb, subject: list[Token], start: int, end: int) -> ActionClaim | None:
        rest = self.tokens[verb.at + 1 : end]
        about = [*subject, *rest]
        words = frozenset(token.word for token in (*subject, *self.tokens[verb.first : end]))
        head = _head_nouns(subject or rest)
        introduces = self.sentence.lower.rstrip("*").endswith(":") and not rest
        is_about_text = words & {"below", "above"} or not _DISCOURSE.isdisjoint(head)
        if verb.base in _AUTHORING and (is_about_text or (introduces and not subject)):
            verb.voice = Voice.STATE
        if verb.voice is Voice.REPORT and any(_is_year(token) for token in about):
            verb.voice = Voice.REPORT if words & {"your", "successfully", "you"} else Voice.STATE
        is_read = verb.voice in (Voice.FOUND, Voice.SOUGHT)
        is_known = not verb.base or verb.base in verbs.KINDS_OF_VERB
        kinds = verbs.kinds_of_action(verb.base, head) if is_known else NO_KINDS
        last = self.tokens[verb.at if is_read else end - 1]
        terms = {term for token in about for term in token.terms}
        if verb.base not in verbs.KINDS_OF_VERB:
            terms.update(word_terms(verb.base) if verb.base else ())
        return ActionClaim(
            self._span(self.tokens[start].start, last.end),
            verb.voice,
            verb.base,
            kinds,
            frozenset(terms),
            _identifiers(about, self.sentence),
            words,
        )

    def _span(self, start: int, end: int) -> tuple[int, int]:
        """Takes in the marks that the first and last words stand between."""
        text, offset = self.sentence.text, self.sentence.start
        while start > offset and text[start - offset - 1] in "*`#":
            start -= 1
        while end < self.sentence.end and text[end - offset] in '*`"”':
            end += 1
        return start, end


def _identifiers(tokens: list[Token], sentence: Sentence) -> dict[str, str]:
    found = {}
    text, offset = sentence.text, sentence.start
    for position, token in enumerate(tokens):
        value, written = token.value, text[token.start - offset : token.end - offset]
        before = [earlier.word for earlier in tokens[max(0, position - 2) : position]]
        if value is None or not _FORMER.isdisjoint(before):
            continue
        if isinstance(value, Code):
            found[value.key] = written
        elif written.isdigit() and (
            len(written) > 5 or text.endswith("#", 0, token.start - offset)
        ):
            found[written] = written
        elif written.isdigit() and position and tokens[position - 1].terms:
            is_bare = not isinstance(value, Quantity) or value.form == "bare"
            if is_bare and not tokens[position - 1].value:
                found[written] = written
    return found


def _head_nouns(tokens: list[Token]) -> list[str]:
    """The words of a noun phrase, up to its first preposition."""
    words: list[str] = []
    for token in tokens:
        if token.word in _PREPOSITIONS and words:
            break
        words.append(token.word)
    return words


def _is_year(token: Token) -> bool:
    return isinstance(token.value, Moment) and bool(token.value.year) and not token.value.day
