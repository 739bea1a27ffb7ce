"""What the words of a claim, and the rules' findings on it, say before any model reads it."""

from dataclasses import dataclass
from itertools import groupby, pairwise
from math import log1p

from tieout.checks.case import Case
from tieout.checks.prose.knowledge import Knowledge, is_specific
from tieout.checks.settling import is_open
from tieout.claims import clauses
from tieout.claims.remarks import _HEDGES, _OPINION, _is_order, is_factual
from tieout.readers.claims import OpenClaim
from tieout.readers.passages import Passage, passages_of, written
from tieout.readers.selection import Shelf, words_of
from tieout.readers.wording import listed
from tieout.report import Verdict
from tieout.text.terms import GENERIC, terms_of
from tieout.values import Moment

Signals = dict[str, float]

_ADVICE, _FOREIGN = listed("advice"), listed("foreign")
_LOOSE = terms_of(", ".join(listed("loose")))
_ADDRESS = listed("address")
_PREMISE_WORDS, _WORDS_PER_TOKEN, _LONGEST_PREMISE = 40, 2, 120


@dataclass(frozen=True, slots=True)
class Question:
    """A claim, ready for the model."""

    claim: OpenClaim
    passages: list[Passage]  # the best first
    premise: str
    new_words: list[str]  # specific, and in no source
    signals: Signals


def questions_on(claims: list[OpenClaim], case: Case) -> list[Question]:
    passages = passages_of(case)
    shelf = Shelf([passage for passage in passages if not passage.is_blank])
    flags = [p for p in passages if p.is_blank or (p.fact and p.fact.raw is False)]
    knowledge = Knowledge(case)
    questions = []
    for claim in filter(is_english, claims):
        room = min(_PREMISE_WORDS + _WORDS_PER_TOKEN * len(claim.tokens), _LONGEST_PREMISE)
        chosen = shelf.relevant(claim, room)
        premise = written(shelf.in_order(chosen))
        new = [t for t in claim.tokens if _is_word(t) and not knowledge.anywhere(t)]
        signals = {
            **_novelty(claim, new, knowledge),
            **_coverage(claim, chosen, premise, shelf),
            **_flags(claim, flags, shelf),
            **_manner(claim),
            "records": float(not knowledge.leeway),
            "nopass": float(not chosen),
        }
        questions.append(
            Question(claim, chosen, premise, [t.word for t in new if is_specific(t)], signals)
        )
    return questions


def is_english(claim):
    words = [token.word for token in claim.tokens if token.word.isalpha()]
    return 5 * sum(word in _FOREIGN or not word.isascii() for word in words) < len(words)


def _telling(token):
    return is_specific(token) and token.terms[0] not in _LOOSE


def _is_word(token):
    return bool(token.terms) and not token.value and token.terms[0] not in GENERIC


def _novelty(claim, new, knowledge):
    words = [t for t in claim.tokens if _is_word(t)]
    specific = [t for t in new if _telling(t)]
    runs = [len(list(g)) for is_new, g in groupby(words, lambda t: t in new) if is_new]
    items = [
        [t for t in g if _is_word(t)]
        for is_mark, g in groupby(
            claim.tokens, lambda t: t.word in (",", "and", "or", "(", ")", "including", "as")
        )
        if not is_mark
    ]
    return {
        "new_specific": log1p(len(specific)),
        "new_everyday": log1p(len(new) - len(specific)),
        "new_share": len(new) / max(len(words), 1),
        "new_run": log1p(max(runs, default=0)),
        "new_item": float(
            len(items) > 1
            and any(i and all(t in new for t in i) and any(map(_telling, i)) for i in items)
        ),
        "new_name": float(any(f" {t.word.capitalize()}" in claim.statement for t in specific)),
        "new_noun": log1p(sum(not t.word.endswith(("ed", "ing")) for t in specific)),
        "asked_only": float(
            any(_telling(t) and t not in new and not knowledge.in_sources(t) for t in words)
        ),
        "length": log1p(len(words)),
    }


def _coverage(claim, chosen, premise, shelf):
    numbers = {shelf._number_of[p] for p in chosen}
    holders = [shelf.holders(w) for w in words_of(claim.tokens)]
    total = max(len(holders), 1)
    best = shelf._number_of[chosen[0]] if chosen else -1
    pairs = [(a, b) for a, b in pairwise(holders) if a and b]
    denies = not clauses.NEGATORS.isdisjoint(t.word for t in claim.tokens)
    return {
        "covered": sum(max((h.get(n, 0) for n in numbers), default=0) for h in holders) / total,
        "covered_best": sum(h.get(best, 0) for h in holders) / total,
        "elsewhere": log1p(sum(bool(h) and numbers.isdisjoint(h) for h in holders)),
        "apart": log1p(sum(a.keys().isdisjoint(b) for a, b in pairs)),
        "loose": log1p(sum(bool(h) and max(h.values()) < 1 for h in holders)),
        "fields": sum(p.fact is not None for p in chosen) / max(len(chosen), 1),
        "fields_all": float(any(p.fact is not None for p in shelf.passages)),
        "denies": float(denies),
        "clock": float(
            any(isinstance(t.value, Moment) and t.value.minutes is not None for t in claim.tokens)
        ),
    }


def _flags(claim, flags, shelf):
    words = words_of(claim.tokens)
    denies = not clauses.NEGATORS.isdisjoint(t.word for t in claim.tokens)
    blank = false = 0.0
    for flag in flags:
        last = flag.fact.field.label.words[-1:]
        for word in words:
            if (
                last
                and word[0] not in GENERIC
                and {t for t in last[0] if t[0] not in "^~"} & set(word)
            ):
                others = [
                    n
                    for n, m in shelf.holders(word).items()
                    if m == 1 and shelf.passages[n] is not flag
                ]
                weight = 0.4 if others else 1.0
                if flag.is_blank:
                    blank = max(blank, weight)
                elif not denies:
                    false = max(false, weight)
    return {"blank_field": blank, "false_field": false}


def _manner(claim):
    return {
        "factual": float(is_factual(claim.sentence, claim.part)),
        "addressed": float(not _ADDRESS.isdisjoint(t.word for t in claim.tokens)),
        "doubted": float(
            any(is_open(f) and not f.rule.startswith("status") for f in claim.findings)
        ),
        "doubted_status": float(
            any(is_open(f) and f.rule.startswith("status") for f in claim.findings)
        ),
        "held": float(claim.is_held),
        "tied": float(any(f.verdict is Verdict.SUPPORTED for f in claim.findings)),
        "advice": float(not _ADVICE.isdisjoint(t.word for t in claim.tokens)),
        "order": float(_is_order([t.word for t in claim.tokens])),
        "opinion": float(bool(_OPINION.search(claim.statement.lower()))),
        "hedged": float(not _HEDGES.isdisjoint(t.word for t in claim.tokens)),
        "meta": float(not listed("sources").isdisjoint(t.word for t in claim.tokens)),
        "short": float(sum(map(_telling, claim.tokens)) < 2),
        "spec": log1p(sum(map(_telling, claim.tokens))),
        "item": float(claim.sentence.kind != "prose"),
    }
