"""What the words of a claim, and the rules' findings on it, say before any model reads it."""

from itertools import groupby, pairwise
from math import log1p

from tieout.checks.case import Case
from tieout.checks.prose.knowledge import Knowledge, is_specific
from tieout.checks.settling import is_open
from tieout.checks.statuses.standings import own_key, truth_of
from tieout.claims import clauses
from tieout.claims.remarks import HEDGES, OPINION, is_factual, is_order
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
_MANNERS = {name: listed(name) for name in ("address", "advice", "sources")} | {"hedges": HEDGES}
_ECHOED = 0.4  # what a field's name is worth, where other passages use the word too
_ROOT = 5


class Signaller:
    """Reads the signals of each claim of one case."""

    def __init__(self, case: Case, passages: list[Passage], shelf: Shelf) -> None:
        self._shelf, self._knowledge = shelf, Knowledge(case)
        self._flags = [p for p in passages if p.fact and (p.is_blank or truth_of(p.fact)[0])]
        self._has_fields = any(passage.fact for passage in shelf.passages)

    def signals(self, claim: OpenClaim, chosen: list[Passage]) -> Signals:
        """Each is about 0 where it has nothing to say, and seldom above 2."""
        return {
            **self._novelty(claim),
            **self._coverage(claim, chosen),
            **self._flagged(claim),
            **_manner(claim),
            **_earlier_findings(claim),
            "has_fields": self._has_fields,
            "short_evidence": not self._knowledge.leeway,
        }

    def new_words(self, claim: OpenClaim) -> list[str]:
        return [token.word for token in self._new(claim) if _is_telling(token)]

    def _new(self, claim: OpenClaim) -> list[Token]:
        return [t for t in claim.tokens if _is_word(t) and not self._knowledge.anywhere(t)]

    def _novelty(self, claim: OpenClaim) -> Signals:
        words, new = list(filter(_is_word, claim.tokens)), self._new(claim)
        telling = list(filter(_is_telling, new))
        runs = [len(list(run)) for is_new, run in groupby(words, new.__contains__) if is_new]
        parts = groupby(claim.tokens, lambda token: token.word in _LISTING)
        items = [list(filter(_is_word, item)) for is_mark, item in parts if not is_mark]
        new_items = [i for i in items if any(map(_is_telling, i)) and all(t in new for t in i)]
        old = [token for token in words if _is_telling(token) and token not in new]
        return {
            "new_specific": log1p(len(telling)),
            "new_everyday": log1p(len(new) - len(telling)),
            "new_share": len(new) / max(len(words), 1),
            "new_run": log1p(max(runs, default=0)),
            "new_item": log1p(len(new_items)) if len(items) > 1 else 0,
            "new_name": any(f" {t.word.capitalize()}" in claim.statement for t in telling),
            "new_noun": log1p(sum(not t.word.endswith(("ed", "ing")) for t in telling)),
            "asked_only": not all(map(self._knowledge.in_sources, old)),
            "length": log1p(len(words)),
            "specific": log1p(len(old) + len(telling)),
        }

    def _coverage(self, claim: OpenClaim, chosen: list[Passage]) -> Signals:
        numbers = [self._shelf.number_of[passage] for passage in chosen]
        holders = [self._shelf.holders(word) for word in words_of(claim.tokens)]
        total = max(len(holders), 1)
        pairs = [(a, b) for a, b in pairwise(holders) if a and b]

        def covered_by(some: list[int]) -> float:
            return sum(max((h.get(n, 0.0) for n in some), default=0.0) for h in holders) / total

        return {
            "covered": covered_by(numbers),
            "covered_best": covered_by(numbers[:1]),
            "elsewhere": log1p(sum(bool(h) and h.keys().isdisjoint(numbers) for h in holders)),
            "apart": log1p(sum(a.keys().isdisjoint(b) for a, b in pairs)),
            "loose": log1p(sum(bool(h) and max(h.values()) < 1 for h in holders)),
            "of_fields": sum(p.fact is not None for p in chosen) / max(len(chosen), 1),
            "no_passage": not chosen,
        }

    def _flagged(self, claim: OpenClaim) -> Signals:
        """A yes-or-no field that the claim names, and that is blank or says the opposite."""
        found = {"blank_field": 0.0, "false_field": 0.0, "denied_field": 0.0}
        words = [token.word for token in claim.tokens]
        spoken = [at for at, token in enumerate(claim.tokens) if token.terms]
        for flag in self._flags:
            assert flag.fact
            name = key_label(own_key(flag.fact)).words[-1:]
            terms = {term for word in name for term in word if term[0] not in (SYNONYM, INITIALS)}
            truth = None if flag.is_blank else truth_of(flag.fact)[1]
            for at, word in zip(spoken, words_of(claim.tokens), strict=True):
                if word[0] in GENERIC or terms.isdisjoint(word):
                    continue
                if truth is not None and truth != _is_denied(words, at):
                    continue
                holders = self._shelf.holders(word).items()
                is_echoed = any(m == 1 and self._shelf.passages[n] is not flag for n, m in holders)
                kind = {None: "blank_field", False: "false_field", True: "denied_field"}[truth]
                found[kind] = max(found[kind], _ECHOED if is_echoed else 1.0)
        return found


def _is_word(token: Token) -> bool:
    return bool(token.terms) and not token.value and token.terms[0] not in GENERIC


def _is_telling(token: Token) -> bool:
    return is_specific(token) and token.terms[0] not in _LOOSE


def _is_denied(words: list[str], at: int) -> bool:
    """Whether the stretch around a word, between two turns such as "but", has a denial."""
    turns = [n for n, word in enumerate(words) if word in _TURNING]
    low = max((n for n in turns if n < at), default=0)
    return not clauses.NEGATORS.isdisjoint(words[low : at + 4])


def _manner(claim: OpenClaim) -> Signals:
    words = [token.word for token in claim.tokens]
    return {
        **{name: not wordings.isdisjoint(words) for name, wordings in _MANNERS.items()},
        "denies": not clauses.NEGATORS.isdisjoint(words),
        "factual": is_factual(claim.sentence, claim.part),
        "order": is_order(words),
        "opinion": bool(OPINION.search(claim.statement.lower())),
        "item": claim.sentence.kind != "prose",
    }


def _earlier_findings(claim: OpenClaim) -> Signals:
    doubts = [finding.rule.startswith("status.") for finding in claim.findings if is_open(finding)]
    return {
        "doubted": not all(doubts),
        "doubted_status": any(doubts),
        "held": claim.is_held,
        "tied": any(finding.verdict is Verdict.SUPPORTED for finding in claim.findings),
    }
