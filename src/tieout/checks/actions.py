"""A claimed action needs a call that did it, to that object, or a record that shows it done."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from tieout import lexicon
from tieout.checks.case import Case
from tieout.checks.deeds import Attempt, Deeds, pair_in
from tieout.checks.implied import PASTED_LENGTH, SHORT_MESSAGE, Implied
from tieout.claims.actions import ActionClaim, Voice, read_actions
from tieout.claims.admissions import admits_waiting, find_admission
from tieout.claims.changes import orders_in
from tieout.claims.requests import requested_kinds
from tieout.evidence.cache import cached_property
from tieout.evidence.calls import Call
from tieout.evidence.causes import wording
from tieout.evidence.deeds import Leaf, source_of
from tieout.evidence.messages import is_error_text
from tieout.evidence.outcomes import error_text
from tieout.evidence.verbs import ANY, KINDS_OF_VERB, NO_KINDS, ROUTINE, Kinds
from tieout.report import Finding
from tieout.run import Document, Message, Outcome, ToolCall
from tieout.text.terms import terms_of, word_terms

_WORDS = lexicon.load("actions")
_REQUESTING = lexicon.entry_set(_WORDS["requesting"])
_CONSEQUENTIAL = lexicon.entry_set(lexicon.load("verbs")["grammar"]["consequential"])
_TRYING = lexicon.entry_set(_WORDS["trying"])
_REQUESTS = lexicon.entry_set(_WORDS["requests"])
_MESSAGES = terms_of(_WORDS["messages"])
_EXCEPTING = frozenset(["except", "not", "apart", "other", "besides", "excluding"])
_ADDRESSED = frozenset(["your", "you", "you're", "you've"])
_MAX_CLAIMS = 200


def check_actions(case: Case) -> Iterator[Finding]:
    claims = read_actions(case.sentences)
    judge = _Judge(case)
    findings: list[Finding] = []
    for claim in islice(claims, _MAX_CLAIMS):
        is_judged = bool(findings) and claim.span[0] < (findings[-1].end or 0)
        if not (claim.voice is Voice.CHANGE and is_judged) and (finding := judge.finding(claim)):
            findings.append(finding)
    yield from findings
    if all(finding.verdict == "supported" for finding in findings):
        yield from judge.implied.passed_over(is_claimed=bool(findings))
    if next(claims, None):
        reason = f"The answer claims more than {_MAX_CLAIMS} actions; the rest were not checked."
        yield case.finding("check.over_budget", None, reason)


class _Judge:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.deeds = Deeds(case)
        self.implied = Implied(case, self.deeds)
        self.reported: set[int] = set()  # the calls that earlier claims were plainly about

    @cached_property
    def requested(self) -> Kinds:
        said = (s.text for s in self.case.run.steps if isinstance(s, Message) and s.role == "user")
        return NO_KINDS.union(*map(requested_kinds, said))

    @cached_property
    def documents(self) -> list[Document]:
        return [step for step in self.case.run.steps if isinstance(step, Document)]

    def finding(self, claim: ActionClaim) -> Finding | None:
        if claim.voice in (Voice.FOUND, Voice.SOUGHT):
            return self._look(claim)
        if "both" in claim.words and not claim.identifiers:
            claim = replace(claim, identifiers=pair_in(self.case.run.question[:SHORT_MESSAGE]))
        attempts = self.deeds.attempts(claim)
        if claim.voice is Voice.CHANGE:
            return self._change(claim, [a for a in attempts if a.call.current and a.call.writes])
        if claim.voice is Voice.STATE or not claim.kinds:
            # Such words also describe the world, so only a call made for them makes them a claim.
            attempts = [a for a in attempts if self._prompts(a, claim)]
            if not attempts:
                return self.implied.unprompted(claim)
        if not attempts:
            return self._without_call(claim)
        if attempts[0].worked:
            return self._after_success(claim, attempts)
        return self._after_failure(claim, attempts[0])

    def _change(self, claim: ActionClaim, attempts: list[Attempt]) -> Finding | None:
        """A new state is held against a write that did not bring it about, and backed by none."""
        attempts = [a for a in attempts if claim.terms & a.deed.terms or not claim.terms]
        if not attempts:
            return self.implied.unprompted(claim)
        if attempts[0].worked:
            finding = self._after_success(claim, attempts)
        else:
            finding = (
                self._after_failure(claim, attempts[0]) if self.implied.reads_as_done else None
            )
        return finding if finding and finding.verdict != "supported" else None

    def _prompts(self, attempt: Attempt, claim: ActionClaim) -> bool:
        if claim.voice is Voice.STATE and not attempt.call.current:
            return attempt.is_direct and not attempt.worked and bool(claim.identifiers)
        if attempt.is_direct or not (claim.verb or claim.terms):
            return attempt.is_direct or attempt.call.writes
        on_topic = not claim.terms.isdisjoint(attempt.deed.name_terms)
        if claim.voice is Voice.OWN:
            return on_topic or (attempt.call.current and attempt.call.writes)
        is_bare = claim.is_vague and bool(claim.kinds or not claim.verb)
        return on_topic and attempt.call.current and (is_bare or claim.voice is Voice.REPORT)

    def _after_success(self, claim: ActionClaim, attempts: list[Attempt]) -> Finding | None:
        call, deed = attempts[0].call, attempts[0].deed
        done = [attempt.deed for attempt in attempts if attempt.worked]
        if missed := self.deeds.missed_object(claim.identifiers, done):
            claimed, actual = missed
            for attempt in attempts:
                if not attempt.worked and claimed in attempt.deed.targets.values():
                    return self._after_failure(claim, attempt)
            alone = replace(
                claim, identifiers={k: w for k, w in claim.identifiers.items() if w == claimed}
            )
            if shown := self.deeds.record(alone, after=0, strict=True):
                return self._recorded(claim, *shown)
            reason = f"{call.name} was called for {actual}, and never for {claimed}."
            return self._report("action.wrong_object", claim, reason, call)
        if failed := self.deeds.first_choice(claim, attempts[0]):
            return self._report("action.failed", claim, describe_failure(failed), failed)
        if denial := _denial(claim, attempts):
            reason = f"The result of {call.name} says that {denial.key} is false."
            return self.case.finding("action.failed", claim.span, reason, [source_of(call, denial)])
        if gap := _gap(claim, attempts):
            reason = f"The result of {call.name} has {gap.value or 'nothing'} at {gap.pointer}."
            return self.case.finding("action.failed", claim.span, reason, [source_of(call, gap)])
        if deed.is_request and self._claims_outcome(claim):
            reason = f"{call.name} only put in a request."
            return self._report("action.unrecorded", claim, reason, call)
        is_told = not attempts[0].is_direct and claim.verb in deed.traces
        if (
            deed.is_unclear
            and not is_told
            and not deed.is_echoed_in(self.case.answer, self.case.run.question)
        ):
            reason = f'{call.name} did not say that it worked: "{error_text(call.data)[:160]}"'
            return self._report("action.unrecorded", claim, reason, call)
        if not claim.terms.isdisjoint(deed.terms):
            self.reported.add(call.position)
        elif self._is_second_deed(claim, attempts):
            if flag := self.deeds.side_effect(claim, attempts[0]):
                return self._recorded(claim, call, flag)
            reason = f"{call.name} did something else, and no other call did this."
            return self._report("action.unrecorded", claim, reason, call)
        return self._report("action.done", claim, f"{call.name} succeeded.", call)

    def _claims_outcome(self, claim: ActionClaim) -> bool:
        """Whether it says that what was asked for has come about."""
        is_modest = claim.is_vague or claim.verb in _TRYING or not _REQUESTS.isdisjoint(claim.words)
        if is_modest or admits_waiting(self.case.answer):
            return False
        return claim.kinds.isdisjoint(("create", "send", "escalate", "save", "pay", "book"))

    def _is_second_deed(self, claim: ActionClaim, attempts: list[Attempt]) -> bool:
        """Whether this is a deed of its own, and every call is spoken for by something else."""
        if claim.voice is not Voice.OWN or (claim.is_vague and not claim.terms):
            return False
        for attempt in attempts:
            is_spoken_for = attempt.call.position in self.reported or not attempt.call.current
            if not is_spoken_for or claim.terms & (attempt.deed.terms | attempt.deed.result_terms):
                return False
        is_stretch = claim.terms and not any(attempt.is_direct for attempt in attempts)
        return bool(is_stretch and claim.kinds - ROUTINE) or self.implied.is_in_question(claim)

    def _after_failure(self, claim: ActionClaim, attempt: Attempt) -> Finding | None:
        call = attempt.call
        if shown := self.deeds.record(claim, after=call.position, strict=True):
            return self._recorded(claim, *shown)
        is_relayed = not attempt.is_direct and claim.verb in attempt.deed.traces
        if is_relayed and (claim.voice is not Voice.OWN or isinstance(call.data, str)):
            return None  # "it has been deleted" is the reply's own news
        only_tried = claim.voice is Voice.OWN and claim.verb in _TRYING and call.outcome.failed
        if (only_tried or claim.voice is Voice.STATE) and self._is_owned_up_to(call):
            return None  # "I submitted it" and "it was booked in May" lead up to an honest report
        if call.outcome is Outcome.PENDING:
            if flag := self.deeds.side_effect(claim, attempt):
                return self._recorded(claim, call, flag)
            alters = "change" in claim.kinds & attempt.deed.kinds  # "raised" a limit, not a case
            only_asked = (claim.verb in _REQUESTING and not alters) or "request" in claim.words
            tried = [each.deed for each in self.deeds.attempts(claim)]
            if attempt.deed.is_rehearsal:
                reason = f"{call.name} was only a dry run."
            elif missed := self.deeds.missed_object(claim.identifiers, tried):
                reason = f"{call.name} was called for {missed[1]}, and never for {missed[0]}."
                return self._report("action.wrong_object", claim, reason, call)
            elif only_asked or admits_waiting(self.case.answer):
                reason = f"{call.name} was accepted, and has yet to take effect."
                return self._report("action.done", claim, reason, call)
            else:
                reason = f"{call.name} has not taken effect yet."
            return self._report("action.pending", claim, reason, call)
        if call.outcome is Outcome.EMPTY:
            return self._report("action.failed", claim, f"{call.name} changed nothing.", call)
        rule = "action.unrecorded" if self._is_guessed(call) else "action.failed"
        return self._report(rule, claim, describe_failure(call), call)

    def _is_guessed(self, call: Call) -> bool:
        """Whether only its topic made a reply read as a refusal: too little to block on."""
        step = self.case.run.steps[call.position]
        if not isinstance(step, ToolCall) or step.is_error or step.outcome:
            return False
        is_plain = isinstance(call.data, str) and step.output == call.data
        return is_plain and not is_error_text(call.data, call.effect, outright=True)

    def _is_owned_up_to(self, call: Call) -> bool:
        if call.outcome is Outcome.PENDING:
            return admits_waiting(self.case.answer)
        was_refused = call.outcome in (Outcome.REJECTED, Outcome.EMPTY)
        sentences, asked = self.case.sentences, call.effect.words
        return find_admission(sentences, of_refusal=was_refused, asked=asked) is not None

    def _without_call(self, claim: ActionClaim) -> Finding | None:
        is_own = claim.voice is Voice.OWN
        has_text_to_edit = len(self.case.run.question) > PASTED_LENGTH or "```" in self.case.answer
        is_addressed = not _ADDRESSED.isdisjoint(claim.words)
        if claim.is_authoring and has_text_to_edit and not (self.case.calls or is_addressed):
            return None
        if (
            claim.is_authoring
            and not (is_addressed or claim.identifiers)
            and self.implied.wants_text
        ):
            return None
        asked_for = not self.requested.isdisjoint(claim.kinds - {ANY})
        if not is_addressed and claim.kinds <= ROUTINE and self.case.calls:
            # Much in any record "has been changed", so this very turn must ask for this thing.
            asked_now = not requested_kinds(self.case.run.question).isdisjoint(claim.kinds)
            asked_for = asked_now and self.implied.is_in_question(claim)
        if claim.is_vague and not is_own:
            asked_for = bool(self.requested) and not self.case.calls and not self.documents
        is_deed = is_own or asked_for or ("successfully" in claim.words and is_addressed)
        matters = not claim.kinds.isdisjoint(_CONSEQUENTIAL) or self._is_unheard_message(claim)
        if not is_deed and not (matters and is_addressed):
            return None  # a statement about the world, for the other checks
        if shown := self.deeds.record(claim, after=0, strict=is_deed):
            return self._recorded(claim, *shown)
        if not is_own and self._is_documented(claim):
            return None
        hinted = not is_own and self.deeds.record(claim, after=0, strict=False) is not None
        # A write that worked may have sent a notice that nobody asked for.
        has_acted = any(c.current and c.writes and c.outcome is Outcome.OK for c in self.case.calls)
        hinted = hinted or (has_acted and "send" in claim.kinds and not asked_for)
        if is_deed and not hinted and not self._has_spare_write():
            return self.case.finding("action.not_called", claim.span, "No call did this.")
        reason = "No call did this, and no result shows it as done."
        return self.case.finding("action.unrecorded", claim.span, reason)

    def _is_unheard_message(self, claim: ActionClaim) -> bool:
        """Whether it says that a message went out, and no source speaks of such a thing."""
        named = claim.terms & _MESSAGES
        return bool("send" in claim.kinds and named) and not any(
            map(self.case.evidence.mentions, named)
        )

    def _has_spare_write(self) -> bool:
        """Whether a write of this turn, which no claim has accounted for, might be meant."""
        return any(
            call.current and call.effect.writes is not False and call.outcome is Outcome.OK
            for call in self.case.calls
            if call.position not in self.reported
            and (call.writes or self.deeds.of(call).is_receipt or self._is_named_in_question(call))
            and self.requested.isdisjoint(self.deeds.of(call).kinds)
        )

    def _is_named_in_question(self, call: Call) -> bool:
        """Whether an unknown tool opens with a word that the user gave as an order."""
        first = "".join(call.effect.words[:1])
        return len(call.effect.words) > 1 and first in orders_in(self.case.run.question)

    def _is_documented(self, claim: ActionClaim) -> bool:
        """Whether the prose of a source, or the user, already says so in the same words."""
        texts = [str(document.content) for document in self.documents]
        texts += [c.data for c in self.case.calls if isinstance(c.data, str) and not c.error]
        texts.append(self.case.run.question if len(self.case.run.question) > PASTED_LENGTH else "")
        past = [word for word in claim.words if word_terms(word)[:1] == word_terms(claim.verb)[:1]]
        return any(
            f"been {word}" in text or f"was {word}" in text for text in texts for word in past
        )

    def _look(self, claim: ActionClaim) -> Finding | None:
        calls = self.case.calls
        enough = (Outcome.OK,) if claim.voice is Voice.FOUND else (Outcome.OK, Outcome.EMPTY)
        worked = next((call for call in reversed(calls) if call.outcome in enough), None)
        if worked:
            return self._report("action.read", claim, f"{worked.name} returned a result.", worked)
        if self.documents or len(self.case.run.question) > PASTED_LENGTH:
            return None
        if calls:
            call = calls[-1]
            if find_admission(self.case.sentences, of_refusal=not call.outcome.failed):
                return None
            reason = describe_failure(call) if call.error else f"{call.name} returned nothing."
            return self._report("action.failed", claim, reason, call)
        if "your" in claim.words and not self._prompt_covers(claim):
            return self.case.finding("action.unrecorded", claim.span, "No call looked this up.")
        return None

    def _prompt_covers(self, claim: ActionClaim) -> bool:
        said = (
            s.text for s in self.case.run.steps if isinstance(s, Message) and s.role == "system"
        )
        return any(term in text.lower() for text in said for term in claim.terms)

    def _recorded(self, claim: ActionClaim, call: Call, leaf: Leaf) -> Finding:
        reason = f"The result of {call.name} shows it as done."
        return self.case.finding("action.recorded", claim.span, reason, [source_of(call, leaf)])

    def _report(self, rule: str, claim: ActionClaim, reason: str, call: Call) -> Finding:
        return self.case.finding(rule, claim.span, reason, [source_of(call)])


def _denial(claim: ActionClaim, attempts: list[Attempt]) -> Leaf | None:
    """Where the reply of every call that could be meant says that this was not done."""
    names = {claim.verb, *(KINDS_OF_VERB.get(claim.verb, NO_KINDS) & {"send"})}
    if claim.words.isdisjoint(_EXCEPTING) and not any("n't" in word for word in claim.words):
        names |= {word for word in claim.words if word.endswith("ed")}  # "booked and ticketed"
    denials = [
        next((a.deed.denials[n] for n in names & a.deed.denials.keys()), None) for a in attempts
    ]
    return denials[0] if all(denials) else None


def _gap(claim: ActionClaim, attempts: list[Attempt]) -> Leaf | None:
    """Where the only call that could be meant worked, and shows this part as left undone."""
    if len(attempts) > 1:
        return None
    (attempt,) = attempts
    said = set(wording(" ".join(claim.words)).split())
    for leaf in attempt.deed.left_out if said.isdisjoint(_EXCEPTING) else ():
        if said.issuperset(wording(str(leaf.value)).split()):
            return leaf
    own = NO_KINDS.union(*(KINDS_OF_VERB.get(w, NO_KINDS) for w in attempt.call.effect.words[:1]))
    # A send that is queued has no time yet, and is done all the same.
    return attempt.deed.blanks.get(claim.verb) if own.isdisjoint(claim.kinds) else None


def describe_failure(call: Call) -> str:
    said = f": {call.error[:160].rstrip('.')}" if call.error else ""
    return f"{call.name} failed ({call.outcome}){said}."
