"""What the words of a claim, and the rules' findings on it, say before any model reads it."""

from itertools import groupby, pairwise
from math import log, log1p

from tieout.checks.case import Case
from tieout.checks.prose.knowledge import Knowledge, is_specific
from tieout.checks.prose.names import spelled_out
from tieout.checks.settling import is_open
from tieout.checks.statuses.standings import own_key, truth_of
from tieout.claims import clauses
from tieout.claims.remarks import is_factual
from tieout.readers.claims import OpenClaim
from tieout.readers.passages import Passage
from tieout.readers.selection import Shelf, words_of
from tieout.readers.wording import listed
from tieout.report import Verdict
from tieout.text.terms import GENERIC, INITIALS, SYNONYM, terms_of
from tieout.text.tokens import Token, key_label

Signals = dict[str, float]

_LOOSE = terms_of(", ".join(listed("loose")))
_LISTING, _TURNING = listed("listing") | {","}, listed("contrasts")
_ADVICE, _SOURCES = listed("advice"), listed("sources")
_ECHOED = 0.4  # what a field's name is worth, where other passages use the word too
_LATE_DENIAL = 4  # words, as in "parking is not available"


class Signaller:
    """Reads the signals of each claim of one case."""

    def __init__(self, case: Case, passages: list[Passage], shelf: Shelf, claims: int) -> None:
        self._case, self._shelf, self._knowledge = case, shelf, Knowledge(case)
        self._flags = [flag for passage in passages if (flag := _as_flag(passage))]
        self._of_the_case: Signals = {
            "has_fields": any(passage.fact for passage in shelf.passages),
            "short_evidence": not self._knowledge.leeway,
            "claims": log(max(claims, 1)),  # each is one more chance of a false alarm
        }

    def signals(self, claim: OpenClaim, chosen: list[Passage]) -> Signals:
        """Each is 0 where it has nothing to say, and seldom above 3."""
        return {
            **self._of_the_case,
            **self._novelty(claim),
            **self._coverage(claim, chosen),
            **self._flagged(claim),
            **_manner(claim),
            **_earlier_findings(claim),
        }

    def new_words(self, claim: OpenClaim) -> list[str]:
        return [token.word for token in self._new(claim) if _is_telling(token)]

    def _new(self, claim: OpenClaim) -> list[Token]:
        known = spelled_out(claim.sentence, self._knowledge, self._case)
        words = (t for t in claim.tokens if _is_word(t) and t.word not in known)
        return [token for token in words if not self._knowledge.anywhere(token)]

    def _novelty(self, claim: OpenClaim) -> Signals:
        """Words that no source has: how many, in how long a run, and as whole items of a list."""
        words, new = list(filter(_is_word, claim.tokens)), self._new(claim)
        telling = list(filter(_is_telling, new))
        runs = [len(list(run)) for is_new, run in groupby(words, new.__contains__) if is_new]
        parts = groupby(claim.tokens, lambda token: token.word in _LISTING)
        items = [list(filter(_is_word, item)) for is_mark, item in parts if not is_mark]
        new_items = [i for i in items if any(map(_is_telling, i)) and all(t in new for t in i)]
        return {
            "specific": log1p(sum(map(_is_telling, words))),
            "new_specific": log1p(len(telling)),
            "new_share": len(new) / max(len(words), 1),
            "new_run": log1p(max(runs, default=0)),
            "new_item": log1p(len(new_items)) if len(items) > 1 else 0,
            "new_name": any(f" {t.word.capitalize()}" in claim.statement for t in telling),
        }

    def _coverage(self, claim: OpenClaim, chosen: list[Passage]) -> Signals:
        """Where the sources have its other words: in the chosen passages, or scattered."""
        numbers = [self._shelf.number_of[passage] for passage in chosen]
        holders = [self._shelf.holders(word) for word in words_of(claim.tokens)]
        pairs = [(a, b) for a, b in pairwise(holders) if a and b]

        def covered_by(some: list[int]) -> float:
            found = sum(max((h.get(n, 0.0) for n in some), default=0.0) for h in holders)
            return found / max(len(holders), 1)

        return {
            "covered": covered_by(numbers),
            "covered_best": covered_by(numbers[:1]),
            "elsewhere": log1p(sum(bool(h) and h.keys().isdisjoint(numbers) for h in holders)),
            "apart": log1p(sum(a.keys().isdisjoint(b) for a, b in pairs)),
            "loose": log1p(sum(bool(h) and max(h.values()) < 1 for h in holders)),
            "of_fields": sum(p.fact is not None for p in chosen) / max(len(chosen), 1),
        }

    def _flagged(self, claim: OpenClaim) -> Signals:
        """It names a field that is blank, or asserts one that is false."""
        found = {"blank_field": 0.0, "false_field": 0.0}
        words = [token.word for token in claim.tokens]
        spoken = [at for at, token in enumerate(claim.tokens) if token.terms]
        for at, word in zip(spoken, words_of(claim.tokens), strict=True):
            for kind, terms, flag in self._flags:
                if word[0] in GENERIC or terms.isdisjoint(word):
                    continue
                if kind == "blank_field" or not _is_denied(words, at):
                    exact = (n for n, match in self._shelf.holders(word).items() if match == 1)
                    is_echoed = any(self._shelf.passages[n] is not flag for n in exact)
                    found[kind] = max(found[kind], _ECHOED if is_echoed else 1.0)
        return found


def _as_flag(passage: Passage) -> tuple[str, set[str], Passage] | None:
    """A blank or false field, with its signal and the terms of the last word of its name."""
    if not passage.fact or not (passage.is_blank or truth_of(passage.fact)[1] is False):
        return None
    name = key_label(own_key(passage.fact)).words[-1:]
    terms = {term for word in name for term in word if term[0] not in (SYNONYM, INITIALS)}
    return "blank_field" if passage.is_blank else "false_field", terms, passage


def _is_word(token: Token) -> bool:
    return bool(token.terms) and not token.value and token.terms[0] not in GENERIC


def _is_telling(token: Token) -> bool:
    return is_specific(token) and token.terms[0] not in _LOOSE


def _is_denied(words: list[str], at: int) -> bool:
    """A denial reaches a word unless a turn such as "but" lies between them."""
    turn = max((n for n, word in enumerate(words[:at]) if word in _TURNING), default=0)
    return not clauses.NEGATORS.isdisjoint(words[turn : at + _LATE_DENIAL])


def _manner(claim: OpenClaim) -> Signals:
    words = [token.word for token in claim.tokens]
    return {
        "factual": is_factual(claim.sentence, claim.part),
        "advice": not _ADVICE.isdisjoint(words),
        "about_sources": not _SOURCES.isdisjoint(words),
    }


def _earlier_findings(claim: OpenClaim) -> Signals:
    of_status = [f.rule.startswith("status.") for f in claim.findings if is_open(f)]
    return {
        "doubted": not all(of_status),
        "doubted_status": any(of_status),
        "held": claim.is_held,
        "tied": any(finding.verdict is Verdict.SUPPORTED for finding in claim.findings),
    }
