"""Where a text says that something is in a state. Answers and prose evidence are read alike."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from tieout import lexicon
from tieout.claims import clauses
from tieout.claims.clauses import Clause, clauses_of, word_set
from tieout.claims.states import NOUNS, State, Wording, telltales, wordings_in
from tieout.text.context import Context, Ring, header_of
from tieout.text.passage import Sentence
from tieout.text.terms import GENERIC, Terms, terms_of
from tieout.text.tokens import Token
from tieout.values import Quantity
from tieout.values.units import DIMENSION_OF

STAND_INS = terms_of(lexicon.load("statuses")["stand_ins"]) | GENERIC
_PAST, _FUTURE, _QUANTIFIERS = word_set("past"), word_set("future"), word_set("quantifiers")
_MARKS = frozenset(":|(—–-")
_LINKS = clauses.COPULAS | clauses.AUXILIARIES
_VERB_GROUP = _LINKS | clauses.ADVERBS | clauses.NEGATORS | word_set("partly")
_SPEAKERS = frozenset(["i", "i've", "i'm", "i'll"])
_NOT_YET = frozenset(["be", "being", "to", "can", "cannot", "can't"])
_SINGULAR = frozenset(["is", "was", "isn't", "wasn't", "it's", "been"])
_PERFECT = frozenset(["you've", "we've", "they've"])
_TRANSITIVE = lexicon.entry_set(lexicon.load("statuses")["transitive"])
_TELLTALES = telltales()
_TERM_TELLTALES = telltales([name for name in NOUNS if State(name).is_term])
_MAX_ITEMS = 40


@dataclass(slots=True)
class Status:
    """One subject in one state. A list of subjects gives one each."""

    clause: Clause
    state: State
    said: range  # the tokens that name the state, with their verb
    subject: range
    rest: range  # what narrows it, as in "not covered abroad"
    others: range = range(0)  # the whole list that the subject is a member of

    @property
    def sentence(self) -> Sentence:
        return self.clause.sentence

    @property
    def span(self) -> tuple[int, int]:
        tokens = self.sentence.tokens
        if self.subject.start <= self.said.start:
            return tokens[self.said.start].start, tokens[self.said[-1]].end
        # A mark on one member of a list must not lie on the members before it.
        is_later = bool(self.others) and self.subject.start > self.others.start
        first = self.subject.start if is_later else self.said.start
        return tokens[first].start, tokens[self.subject[-1]].end

    @property
    def is_past(self) -> bool:
        if self.clause.has(_PAST, self.said.stop):
            return True
        words, low = self.clause.words, self.clause.low
        is_joined = low > 0 and words[low] == "and" and self.said.start == low + 1
        return is_joined and not _PAST.isdisjoint(words[:low])  # "was ordered and paid"

    @property
    def is_conditional(self) -> bool:
        return not clauses.CONDITIONS.isdisjoint(self.clause.words)

    @property
    def is_general(self) -> bool:
        """Whether it reads like a rule: "claims are approved by an adjuster"."""
        words = self.clause.words
        is_bare = len(self.subject) == 1 and words[self.subject[0]].endswith("s")
        return is_bare and not self.state.is_term and words[self.said.start] == "are"

    def content(self, part: range) -> list[Terms]:
        """The terms of each word in that part which says something specific."""
        tokens = self.sentence.tokens[part.start : part.stop]
        return [token.terms for token in tokens if token.terms and token.terms[0] not in STAND_INS]

    @property
    def head(self) -> list[Terms]:
        """The subject's own words: "refund" in "the refund for order 12"."""
        found: list[Terms] = []
        is_aside = False
        for at in self.subject:
            word = self.clause.words[at]
            if word == "," and is_aside:
                found, is_aside = [], False
            elif word in clauses.PREPOSITIONS or word in ",(":
                if found and not is_aside:
                    break
                is_aside = is_aside or (word in clauses.PREPOSITIONS and at <= self.subject[0] + 1)
            elif not (_is_sum(self.sentence.tokens[at]) and at < self.subject[-1]):  # "the $5 fee"
                found += self.content(range(at, at + 1))
        return found

    def context(self, question: frozenset[str]) -> Context:
        tokens = self.sentence.tokens
        context = self.clause.context(self.subject, question)
        own = {term for at in self.subject for term in tokens[at].terms}
        for at in (*self.said, *self.others):
            for term in tokens[at].terms:
                if term not in own:
                    context.pop(term, None)
        if self.sentence.header:
            above = header_of(self.sentence, self.said.start)
            context.update((term, Ring.CLAUSE) for token in above for term in token.terms)
        return context


def may_have_status(sentence: Sentence) -> bool:
    """A quick first look, which most sentences fail."""
    words = sentence.words
    if sentence.kind == "row" or (not _TELLTALES.isdisjoint(words) and any(wordings_in(words))):
        return True
    lead = sentence.parent if sentence.kind == "item" and not sentence.is_pair else None
    return lead is not None and not _TERM_TELLTALES.isdisjoint(lead.words)


def read_statuses(sentence: Sentence, wanted: frozenset[str] = _TELLTALES) -> list[Status]:
    """The states that a sentence asserts, leaving out what it supposes, plans or asks.

    Prose is parsed only if it has one of the `wanted` words, which `telltales` gives.
    """
    if len(sentence.tokens) > clauses.MAX_TOKENS:
        return []
    if sentence.kind == "row":
        return list(_in_row(sentence))
    words = sentence.words
    if wanted.isdisjoint(words) or not any(wordings_in(words)):
        return _in_list(sentence, wanted) if sentence.parent else []
    found: list[Status] = []
    for clause in clauses_of(sentence):
        wordings = list(wordings_in(clause.words, clause.low, clause.high))
        for wording in wordings:
            if status := _status(clause, wording):
                is_joined = words[status.said.start - 1] == "and" and not status.state.is_term
                if is_joined and found and found[-1].clause is clause:  # "is open and merged"
                    status.subject = found[-1].others or found[-1].subject
                found += _for_each_subject(status)
        if found and not wordings and (echo := _echo(clause, found[-1].state)):
            found += _for_each_subject(echo)
    return found


def _status(clause: Clause, wording: Wording) -> Status | None:
    words, start = clause.words, wording.start
    while start > clause.low and words[start - 1] in _VERB_GROUP:
        start -= 1
    group = words[start : wording.start]
    if clause.is_unsure(wording.start):
        return None
    if not wording.state.is_term and not (_NOT_YET.isdisjoint(group) and _FUTURE.isdisjoint(group)):
        return None
    if words[start - 1 : start] == ["to"] or _SPEAKERS & {
        *words[max(0, start - 1) : wording.start]
    }:
        return None
    said, before, after = (
        range(start, wording.end),
        range(clause.low, start),
        range(wording.end, clause.high),
    )
    denials = clause.negators(clause.low, wording.start)
    if denials and group:
        denials = [at for at in denials if at >= start or not clause.describes(at, start)]
    if any(at < start and words[at] not in ("no", "neither", "nor") for at in denials):
        return None  # it denies another verb: "it does not mean that X is covered"
    state = wording.state.negated() if denials else wording.state
    following = words[wording.end : min(clause.high, wording.end + 2)]
    if following[:1] == [":"] and (answer := clauses.ANSWERS.get(following[-1])) is not None:
        state = state if answer else state.negated()  # "Refundable: no"
        return Status(clause, state, range(start, wording.end + 2), before, range(0))
    if wording.form != "word" or following[:1] == [":"]:
        if not after or following[0] == "to" or is_some_of_many(clause, before):
            return None
        state = state.negated() if following[0] in ("no", "neither") else state
        return Status(clause, state, said, after, range(0))
    if clause.sentence.lower.rstrip("*_").endswith(":") and not state.is_term:
        return None  # it is about the list below
    if _has_object(clause, wording, group):
        is_sum = isinstance(clause.sentence.tokens[wording.end].value, Quantity)
        return None if is_sum else Status(clause, state, said, after, range(0))
    if not _is_predicate(clause, wording, group):
        return None
    status = Status(clause, state, said, before, after)
    if state.is_term and following[:1] in (["for"], ["against"]) and not status.content(before):
        return Status(clause, state, said, after[1:], range(0)) if after[1:] else None
    return status


def _has_object(clause: Clause, wording: Wording, group: list[str]) -> bool:
    """In "the bank has approved your loan" the state is that of the loan."""
    if wording.end == clause.high or wording.start == clause.low:
        return False
    verb, following = clause.words[wording.end - 1], clause.sentence.tokens[wording.end]
    is_active = verb.endswith("ing") or clauses.COPULAS.isdisjoint(group)
    is_sum = isinstance(following.value, Quantity) and not _PERFECT.isdisjoint(group)
    is_thing = following.word in ("the", "your", "our") and wording.state.name in _TRANSITIVE
    return is_active and (is_sum or is_thing)


def _is_predicate(clause: Clause, wording: Wording, group: list[str]) -> bool:
    """ "The order is cancelled" states it; "your cancelled order" only names the order."""
    tokens = clause.sentence.tokens
    following = tokens[wording.end] if wording.end < clause.high else None
    if following and _opens_a_noun(following):
        is_linked = not clauses.COPULAS.isdisjoint(group) and "there" not in clause.words
        if clause.words[wording.end - 1].endswith("ed") and not _SINGULAR.isdisjoint(group):
            return True  # a singular noun would need its article
        return wording.state.is_term and (
            is_linked or clause.words[wording.start - 1] in ("an", "a")
        )
    if not _LINKS.isdisjoint(group) or wording.start == clause.low:
        return True
    before = clause.words[wording.start - len(group) - 1]
    if before in _MARKS or before in clauses.JOINS:
        return True
    is_bare_verb = clause.words[wording.end - 1].endswith(("ed", "through", "ies", "ify"))
    is_bare_verb |= following is not None and following.word == "successfully"
    return is_bare_verb and not clause.has(_LINKS)


def _is_sum(token: Token) -> bool:
    return isinstance(token.value, Quantity) and DIMENSION_OF[token.value.unit] == "money"


def _opens_a_noun(token: Token) -> bool:
    if token.word in ("the", "a", "an", "your", "their", "his", "her", "its", "it"):
        return True
    is_function = token.word in _VERB_GROUP or token.word in clauses.PREPOSITIONS
    return bool(token.terms) and not (token.value or is_function or token.word.endswith("ly"))


def _echo(clause: Clause, earlier: State) -> Status | None:
    """A clause that leaves its state to the one before: "X is covered, but Y isn't"."""
    start = clause.high
    while start > clause.low and clause.words[start - 1] in _VERB_GROUP:
        start -= 1
    if clauses.COPULAS.isdisjoint(clause.words[start : clause.high]) or clause.has(clauses.UNSURE):
        return None
    if not earlier.holds:
        return None  # "X is excluded, but Y isn't" and "X isn't covered, but Y is" differ
    state = earlier.negated() if clause.negators(start, clause.high) else earlier
    return Status(clause, state, range(start, clause.high), range(clause.low, start), range(0))


def is_some_of_many(clause: Clause, subject: range) -> bool:
    words = clause.words[subject.start : subject.stop]
    if words[:1] in (["but"], ["except"]) and clause.words[subject.start - 1] in _QUANTIFIERS:
        return True  # "all but X"
    tokens = clause.sentence.tokens[subject.start : subject.stop]
    return not _QUANTIFIERS.isdisjoint(words) or any(
        isinstance(token.value, Quantity) and (token.value.form == "words" or following == "of")
        for token, following in zip(tokens, [*words[1:], ""], strict=False)
        if not clause.sentence.text.startswith("-", token.end - clause.sentence.start)
    )


def _for_each_subject(status: Status) -> list[Status]:
    clause, whole = status.clause, status.subject
    if is_some_of_many(clause, whole):
        return []
    items = clause.items(whole.start, whole.stop)
    if len(items) == 1:
        return [status]
    named = [item for item in items[:_MAX_ITEMS] if status.content(item)]
    return [replace(status, subject=item, others=whole) for item in named] or [status]


def _in_row(row: Sentence) -> Iterator[Status]:
    """A cell that is a state, or a yes or no under a header that is one."""
    words = [token.word for token in row.tokens]
    clause = Clause(row, words, 0, len(words))
    cells = cells_of(row)
    for cell in cells[1:]:
        subject = cells[0] if len(row.tokens[cells[0].start].word) > 2 else range(cell.start)
        opening = cell.start + (words[cell.start] in ("not", "non"))
        wording = next(wordings_in(words, opening, cell.stop), None)
        if wording and wording.start == opening and wording.form == "word":
            state = wording.state.negated() if opening > cell.start else wording.state
            said = range(cell.start, wording.end)
            if wording.end == cell.stop or not _opens_a_noun(row.tokens[wording.end]):
                yield Status(clause, state, said, subject, range(wording.end, cell.stop))
    for cell, answer in answers_in(row) if cells else ():
        for heading in wordings_in([token.word for token in header_of(row, cell.start)]):
            state = heading.state if answer else heading.state.negated()
            yield Status(clause, state, cell, cells[0], range(0))


def answers_in(row: Sentence) -> Iterator[tuple[range, bool]]:
    """The cells that are a yes or a no. A tick is no token, so the bars around it stand for it."""
    tokens = row.tokens
    bars = [at for at, token in enumerate(tokens) if token.word == "|"]
    for left, right in pairwise(bars):
        text = row.lower[tokens[left].end - row.start : tokens[right].start - row.start]
        words = text.replace("*", "").split()
        answers = {clauses.ANSWERS.get(word) for word in words}
        if len(answers) == 1 and (answer := answers.pop()) is not None:
            yield (range(left + 1, right) or range(left, right + 1)), answer


def cells_of(row: Sentence) -> list[range]:
    """The tokens of each cell that has any."""
    bars = [-1, *(at for at, token in enumerate(row.tokens) if token.word == "|"), len(row.tokens)]
    return [range(a + 1, b) for a, b in pairwise(bars) if b > a + 1]


def _in_list(item: Sentence, wanted: frozenset[str]) -> list[Status]:
    """A bare item takes its state from the line above its list: "Not covered:"."""
    lead = item.parent
    if item.kind != "item" or not lead or not item.tokens or len(lead.tokens) > clauses.MAX_TOKENS:
        return []
    if item.is_pair or wanted.isdisjoint(lead.words):
        return []
    above = clauses_of(lead)[-1]
    wordings = list(wordings_in(above.words, above.low, above.high))
    words = [token.word for token in item.tokens]
    if len(wordings) != 1 or not wordings[0].state.is_term or above.has(clauses.CONDITIONS):
        return []
    if not (_LINKS | clauses.NEGATORS).isdisjoint(words):
        return []
    state = wordings[0].state
    state = state.negated() if above.negators(above.low, wordings[0].start) else state
    whole = range(len(words))
    return _for_each_subject(
        Status(Clause(item, words, 0, len(words)), state, whole, whole, range(0))
    )
