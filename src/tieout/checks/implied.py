"""Actions that an answer implies without claiming them outright. These are doubted, never blocked.

Asked to cancel an order, "It is cancelled" reports a deed; asked about the order, it does not.
"""

import re
from collections.abc import Iterator

from tieout import lexicon
from tieout.checks.case import Case
from tieout.checks.deeds import Deeds
from tieout.claims.actions import ActionClaim, Voice
from tieout.claims.admissions import admits_waiting, find_admission
from tieout.claims.changes import orders_in, question_back
from tieout.claims.requests import requested_kinds
from tieout.evidence.cache import cached_property
from tieout.evidence.calls import Call
from tieout.evidence.causes import wording
from tieout.evidence.deeds import identifiers, source_of
from tieout.evidence.verbs import ROUTINE
from tieout.report import Finding
from tieout.run import Document, Outcome
from tieout.text.terms import word_terms

PASTED_LENGTH = 200  # a longer message from the user may itself be what the agent looked at
SHORT_MESSAGE = 2000

_WORDS = lexicon.load("actions")
_ORDERING = lexicon.entry_set(_WORDS["ordering"])
_ASKING_FOR, _TEXTS = (lexicon.finder(_WORDS[name]).pattern for name in ("asking_for", "texts"))
_TEXT_WANTED = re.compile(rf"{_ASKING_FOR} an? (?:[\w-]+ ){{0,2}}{_TEXTS}")
_BRIEF = 300  # a longer answer may itself be the work that was asked for


class Implied:
    """The answer, read as the reply to what the user ordered in this turn."""

    def __init__(self, case: Case, deeds: Deeds) -> None:
        self._case, self._deeds = case, deeds

    @cached_property
    def _question(self) -> str:
        return self._case.run.question

    @cached_property
    def _orders(self) -> list[str]:
        return orders_in(self._question[:PASTED_LENGTH])

    @cached_property
    def wants_text(self) -> bool:
        """Whether the user asks for something that the answer itself is, such as a list."""
        return _TEXT_WANTED.search(self._question[:PASTED_LENGTH].lower()) is not None

    @cached_property
    def reads_as_done(self) -> bool:
        """Whether the answer has no word against the request, and asks for nothing first."""
        case = self._case
        if question_back(case.sentences) or admits_waiting(case.answer):
            return False
        asked = [word for call in case.calls if call.writes for word in call.effect.words]
        return not find_admission(case.sentences, of_refusal=True, asked=asked + self._orders)

    def is_in_question(self, claim: ActionClaim) -> bool:
        asked = wording(self._question[:SHORT_MESSAGE]).split()
        return any(term in claim.terms for word in asked for term in word_terms(word))

    def unprompted(self, claim: ActionClaim) -> Finding | None:
        """Words that could describe the world, in reply to an order that no call carried out."""
        case = self._case
        is_idle = all(call.effect.writes is False for call in case.calls)
        if not is_idle or len(self._question) > PASTED_LENGTH:
            return None
        if not claim.words:  # "Done"
            is_implied = bool(case.calls and requested_kinds(self._question) - ROUTINE)
        else:
            is_implied = (
                len(case.answer) <= _BRIEF
                and self._was_ordered(claim)
                and not any(isinstance(step, Document) for step in case.run.steps)
                and not self.wants_text
                and self.reads_as_done
                and not self._deeds.record(claim, after=0, strict=False)
            )
        reason = "This was asked for, and no call did it."
        return case.finding("action.unrecorded", claim.span, reason) if is_implied else None

    def _was_ordered(self, claim: ActionClaim) -> bool:
        is_history = claim.voice is Voice.STATE and claim.words & {"was", "were", "already"}
        if is_history and "successfully" not in claim.words:
            return False
        if not claim.kinds and claim.verb:  # a verb of the user's own
            stems = {term for word in self._orders for term in word_terms(word)[:1]}
            is_specific = claim.identifiers or "your" in claim.words
            return bool(is_specific) and not stems.isdisjoint(word_terms(claim.verb)[:1])
        asked = requested_kinds(self._question)
        if not claim.is_vague:
            return not asked.isdisjoint(claim.kinds)
        is_order = asked or not _ORDERING.isdisjoint(self._orders)
        return bool(is_order) and self.is_in_question(claim)

    def passed_over(self, *, is_claimed: bool) -> Iterator[Finding]:
        """The last write, where it may have missed and the answer lets it seem to have worked."""
        writes = [call for call in self._case.calls if call.current and call.writes]
        if not writes or writes[-1].outcome.failed:
            return
        call = writes[-1]
        reason = self._misdirected(call) or (not is_claimed and self._unconfirmed(call))
        if reason and self.reads_as_done:
            yield self._case.finding("action.unrecorded", None, reason, [source_of(call)])

    def _unconfirmed(self, call: Call) -> str | None:
        deed = self._deeds.of(call)
        if call.outcome is Outcome.OK and not deed.is_unclear:
            return None
        if deed.is_echoed_in(self._case.answer, self._question):
            return None
        return f"{call.name} did not show that it took effect, and the answer does not say so."

    def _misdirected(self, call: Call) -> str | None:
        """The user and the answer name one object, and the call another of its sort."""
        if len(self._question) > PASTED_LENGTH:
            return None
        ordered = dict(identifiers(self._question))
        named = {k: w for k, w in ordered.items() if len(k) > 3 and w in self._case.answer}
        if not named or not ordered.keys().isdisjoint(self._deeds.of(call).targets):
            return None
        acting = [self._deeds.of(each) for each in self._case.calls if each.writes]
        missed = self._deeds.missed_object(named, acting)
        return missed and f"{call.name} was called for {missed[1]}, and not for {missed[0]}."
