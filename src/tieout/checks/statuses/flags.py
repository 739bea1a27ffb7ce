"""Yes-or-no fields that an answer asserts by naming them: "it has a pool", "there is no lift"."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tieout import lexicon
from tieout.checks.case import Case
from tieout.checks.heard import terms_heard
from tieout.checks.per_sheet import per_sheet
from tieout.checks.statuses.binding import (
    as_reason,
    best_named,
    is_proposal,
    may_have_changed,
    quoted,
)
from tieout.checks.statuses.standings import own_key, read_key, truth_of
from tieout.claims import clauses
from tieout.claims.clauses import Clause, clauses_of, is_assertion, terms_among
from tieout.claims.states import wordings_in
from tieout.claims.statuses import STAND_INS, answers_in, cells_of, is_some_of_many
from tieout.evidence.facts import Fact
from tieout.evidence.sheet import SMALL, Sheet
from tieout.report import Finding
from tieout.text.context import Ring, header_of
from tieout.text.passage import Sentence
from tieout.text.terms import GENERIC, INITIALS, SYNONYM, Terms, terms_of
from tieout.text.tokens import key_label
from tieout.values import Code

_WORDS = lexicon.load("statuses")
_POSSESSIVE = lexicon.entry_set(_WORDS["possessive"])
_VAGUE = GENERIC | terms_of(_WORDS["flag_fillers"])
_TECHNICAL = terms_of(_WORDS["technical_flags"])
_EVERYDAY = terms_of(lexicon.load("everyday")["words"])
_ASSERTING = clauses.HAVING | clauses.COPULAS | {"with", "no"}
_NOT_NOW = clauses.word_set("future") | clauses.word_set("past") | {"add", "be", "adding", "came"}
_BEFORE_VERB = frozenset(["it", "will", "won't", "does", "doesn't", "not", "it'll"])
_ABLE = lexicon.entry_set(_WORDS["able"])
_FILLING = clauses.ADVERBS | {"no", "not", "to"}
_SAMPLE = 20
_SLACK = 2  # words that may come between those of a flag's name


class Flag(NamedTuple):
    key: str
    words: tuple[Terms, ...]  # that name it
    group: frozenset[str]  # the terms of the keys above it
    is_inverse: bool  # `smoking_banned: true` says that there is no smoking
    in_prose: bool  # the sheet's prose speaks of it too


@per_sheet
def _flags_of(sheet: Sheet) -> dict[str, list[Flag]]:
    """The flags of a sheet, under each term of their last word."""
    index = defaultdict(list)
    for flag in _read_flags(sheet):
        for term in flag.words[-1]:
            index[term].append(flag)
    return dict(index)


def _read_flags(sheet: Sheet) -> Iterator[Flag]:
    columns = [c for c in sheet.columns.values() if truth_of(c[0])[0] and _is_flag(c)]
    if not columns:
        return
    labels = [key_label(own_key(column[0])) for column in columns]
    # A word that opens several keys is their namespace, and nobody says it.
    prefixes = Counter(label.words[0][0] for label in labels if len(label.words) > 1)
    prose = [r.own for r in sheet.records[:SMALL] if r.sentence]
    for column, label in zip(columns, labels, strict=True):
        fact = column[0]
        key = read_key(own_key(fact))
        if key.state and not (key.state.name in _POSSESSIVE and key.topic):
            continue
        words = [
            tuple(term for term in word if term[0] not in (SYNONYM, INITIALS))
            for word in (key.topic if key.state else label.words)
            if word[0] not in _VAGUE
        ]
        if len(words) > 1 and prefixes[words[0][0]] > 2:
            del words[0]
        if words and not any(word[0] in _TECHNICAL for word in words):
            in_prose = any(all(not own.isdisjoint(word) for word in words) for own in prose)
            is_inverse = bool(key.state and not key.state.holds)
            group = fact.field.label.terms - label.terms
            yield Flag(fact.field.key, tuple(words), group, is_inverse, in_prose)


def _is_flag(column: list[Fact]) -> bool:
    """A null counts where the field is a yes or no elsewhere, or stands among such fields."""
    truths = [truth_of(fact) for fact in column[:_SAMPLE]]
    if not all(is_truth for is_truth, _ in truths):
        return False
    if any(truth is not None for _, truth in truths):
        return True
    fact = column[0]
    key = read_key(own_key(fact))
    if key.is_event or key.state or own_key(fact).startswith(("has", "is_")):
        return not key.is_event
    above = fact.place.rpartition("/")[0] + "/"
    beside = [f for f in fact.record.facts[:SMALL] if f.place.startswith(above)]
    return above != "/" and 2 * sum(truth_of(f)[0] for f in beside) > len(beside) > 2


def check_flags(case: Case) -> Iterator[Finding | None]:
    """One item for each flag that the answer asserts: its finding, or None if it is unsettled."""
    flagged = {o.sheet: _flags_of(o.sheet) for o in case.evidence.sources if o.role != "error"}
    sheets = [sheet for sheet, index in flagged.items() if index]
    if not sheets:
        return
    indexes = [flagged[sheet] for sheet in sheets]
    last_words = set[str]().union(*indexes)
    for sentence in case.sentences:
        if len(sentence.tokens) > clauses.MAX_TOKENS:
            continue
        terms = terms_among(sentence.tokens) if "-" in sentence.text else {*sentence.terms}
        terms.update(sentence.header.terms if sentence.header else ())
        if last_words.isdisjoint(terms):
            continue
        named: dict[str, Flag] = {}
        for index in indexes:
            for term in index.keys() & terms:
                named.update((flag.key, flag) for flag in index[term] if _is_named(flag, terms))
        if named and is_assertion(sentence):
            for flag in sorted(named.values()):
                for clause, place, claimed in _mentions(sentence, flag):
                    yield _weigh(flag, clause, place, claimed, sheets, case)


def _is_named(flag: Flag, terms: set[str]) -> bool:
    if any(terms.isdisjoint(word) for word in flag.words):
        return False
    is_everyday = len(flag.words) == 1 and flag.words[0][0] in _EVERYDAY
    return not (is_everyday and flag.group and terms.isdisjoint(flag.group))


def _mentions(sentence: Sentence, flag: Flag) -> Iterator[tuple[Clause, range, bool]]:
    """Each place that asserts or denies the flag."""
    if sentence.header:
        words = sentence.words
        first = [sentence.tokens[at] for cell in cells_of(sentence)[:1] for at in cell]
        for cell, answer in answers_in(sentence):
            if _is_named(flag, terms_among([*header_of(sentence, cell.start), *first])):
                yield Clause(sentence, words, 0, len(words)), cell, answer
        return
    for clause in clauses_of(sentence):
        place = _place(clause, flag)
        if place and (claimed := _stance(clause, place)) is not None:
            yield clause, place, claimed


def _place(clause: Clause, flag: Flag) -> range | None:
    """The shortest stretch of the clause that has every word of the flag."""
    tokens = clause.sentence.tokens
    for width in range(1, len(flag.words) + _SLACK + 1):
        for start in range(clause.low, clause.high - width + 1):
            terms = terms_among(tokens[start : start + width])
            if all(not terms.isdisjoint(word) for word in flag.words):
                return range(start, start + width)
    return None


def _stance(clause: Clause, place: range) -> bool | None:
    """Whether the clause says that the thing is there, or is not; None if it says neither."""
    words = clause.words
    after = words[place.stop : clause.high]
    if ":" in after[:2]:
        return clauses.ANSWERS.get("".join(after[after.index(":") + 1 :][:1]))
    if clause.is_unsure(place.start) or not clauses.CONDITIONS.isdisjoint({*words} - {"without"}):
        return None
    if _is_verb(clause, place) or _is_enabled(clause, place):
        return not clause.negators(clause.low, place.start)
    if clause.has(_NOT_NOW) or not clause.has(_ASSERTING):
        return None
    verb = next(
        (at for at in range(clause.low, place.start) if words[at] in _ASSERTING), clause.low
    )
    if is_some_of_many(clause, range(clause.low, verb)):
        return None
    denials = clause.negators(clause.low, place.start)
    if (
        denials
        and words[denials[-1]] in ("no", "without")
        and "and" in words[denials[-1] : place.start]
    ):
        return None  # "no pool and a gym" may deny both, or one
    if denials and "even" in words[denials[-1] : place.start] and "with" in words[: place.start]:
        return None  # a concession, which no denial before it reaches
    if clause.has(_ASSERTING, place.start):
        is_within_subject = words[verb] == "with" and verb > clause.low + (words[clause.low] == ",")
        return None if is_within_subject and not clauses.COPULAS.isdisjoint(after) else not denials
    # The thing is the subject, and its predicate decides: "parking is not available".
    wording = next(wordings_in(words, place.stop, clause.high), None)
    if not wording or wording.state.name not in _POSSESSIVE:
        return None
    if any(token.value for token in clause.sentence.tokens[wording.end : clause.high]):
        return None  # it is on offer: "insurance is available for $30"
    return wording.state.holds != bool(clause.negators(clause.low, wording.start))


def _is_verb(clause: Clause, place: range) -> bool:
    """Whether the flag's words are what the subject does: "it won't auto-renew"."""
    before = clause.words[place.start - 1] if place.start > clause.low else ""
    return len(place) > 1 and before in _BEFORE_VERB and not clause.has(clauses.COPULAS)


def _is_enabled(clause: Clause, place: range) -> bool:
    """Whether the flag's words are what somebody can or cannot do: "you can still change it"."""
    before = [word for word in clause.words[clause.low : place.start] if word not in _FILLING]
    return len(place) > 1 and not _ABLE.isdisjoint(before[-1:])


def _is_about(fact: Fact, clause: Clause, place: range) -> bool:
    """Whether the subject is a pronoun, or has a word of the record's."""
    verbs = (at for at in range(clause.low, place.start) if clause.words[at] in _ASSERTING)
    subject = terms_among(clause.sentence.tokens[clause.low : next(verbs, clause.low)]) - STAND_INS
    return not subject or not subject.isdisjoint(fact.record.reach)


def _is_in_another_name(flag: Flag, clause: Clause, place: range) -> bool:
    """Whether it is said to be something, as a "street vendor" is, and not to have something."""
    before = clause.words[max(clause.low, place.start - 2) : place.start]
    following = clause.sentence.tokens[place.stop : clause.high][:1]
    is_noun = any(token.terms and flag.group.isdisjoint(token.terms) for token in following)
    return is_noun and before in (["as", "a"], ["as", "an"])


def _names_another(facts: list[Fact], clause: Clause) -> bool:
    """Whether the sentence has an identifier, and none of these records has any of them."""
    codes = {token.value.key for token in clause.sentence.tokens if isinstance(token.value, Code)}
    codes = {code for code in codes if not code.isalpha()}
    return bool(codes) and all(codes.isdisjoint(fact.record.reach) for fact in facts)


def _is_users_choice(flag: Flag, case: Case) -> bool:
    """Whether the answer may be reading back what the user chose, for their approval."""
    return is_proposal(case) and not terms_heard(case).isdisjoint(flag.words[-1])


def _weigh(
    flag: Flag, clause: Clause, place: range, claimed: bool, sheets: list[Sheet], case: Case
) -> Finding | None:
    context = clause.context(place, case.question_terms)
    if clause.sentence.header:  # each column may be a record
        above = header_of(clause.sentence, place.start)
        context.update(dict.fromkeys(terms_among(above), Ring.CLAUSE))
    for word in flag.words:  # a true flag lends its name to its record, and must not win by that
        for term in key_label(flag.key).terms.union(word):
            context.pop(term, None)
    facts = [fact for sheet in sheets for fact in sheet.column(flag.key, context)]
    facts = best_named(facts, lambda fact: fact.record.reach, context)
    truths = {truth_of(fact)[1] for fact in facts}
    if len(truths) != 1 or not truth_of(facts[0])[0] or _names_another(facts, clause):
        return None
    truth, fact = truths.pop(), facts[0]
    tokens = clause.sentence.tokens
    span, sources = (tokens[place.start].start, tokens[place[-1]].end), [fact.source()]
    if truth is not None and (truth != flag.is_inverse) == claimed:
        return case.finding("status.stated", span, as_reason(fact), sources)
    if clause.is_about_another(fact.record.reach | fact.field.label.terms):
        return None
    if flag.in_prose or _is_in_another_name(flag, clause, place) or may_have_changed(fact, case):
        return None
    if clause.sentence.is_pair and _is_users_choice(flag, case):
        return None
    # The fault is in the verb as much as in the name.
    lead = range(max(clause.low, place.start - _SLACK), place.start)
    verb = next((at for at in lead if clause.words[at] in _ASSERTING), place.start)
    span = tokens[verb].start, span[1]
    if truth is None:
        reason = f"The evidence does not say: {quoted(fact)}."
        return case.finding("status.unknown", span, reason, sources)
    rule = "status.contradicted" if _is_about(fact, clause, place) else "status.doubtful"
    return case.finding(rule, span, as_reason(fact), sources)
