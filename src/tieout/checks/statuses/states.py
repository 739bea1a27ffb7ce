"""Sets each claimed state against the state of the thing that it is about."""

from tieout import lexicon
from tieout.checks.binding.succession import successor
from tieout.checks.case import Case
from tieout.checks.statuses.binding import as_reason, is_said, may_have_changed, quoted
from tieout.checks.statuses.candidates import NAMING_FIELDS, Candidates, all_terms, is_among
from tieout.checks.statuses.setbacks import glossed_over, is_good_news, takes_a_turn
from tieout.checks.statuses.standings import Standing, is_text, read_key
from tieout.claims.admissions import find_admission
from tieout.claims.clauses import ADVERBS
from tieout.claims.states import NOUNS, State, bears_out, may_coexist, wordings_in, words_of
from tieout.claims.statuses import Status, read_statuses
from tieout.evidence.calls import Call
from tieout.evidence.verbs import VERB_OF_PAST
from tieout.report import Finding
from tieout.text.terms import GENERIC, Terms, terms_of

_MAX_SOURCES = 5
_MAX_PARTS = 50
_FEW = 6  # states; an answer about so few would not pass over one that went wrong
_ANSWER_LENGTH = 5000
_SETBACKS = frozenset(map(State, ("denied", "failed", "cancelled")))
_DECIDERS = terms_of(lexicon.load("statuses")["deciders"])
_PRELIMINARY = lexicon.entry_set(lexicon.load("statuses")["preliminary"])
_CANCELLED = State("cancelled")


class Weighing:
    """One claimed state, against the standings that it is about."""

    def __init__(self, status: Status, case: Case) -> None:
        self.status, self.case = status, case
        self.candidates = Candidates(status, case)

    def finding(self) -> Finding | None:
        return self._direct() or self._glossed()

    def _glossed(self) -> Finding | None:
        if len(self.candidates.standings) < 2 or not is_good_news(self.status):
            return None
        origin = self.case.evidence.origin
        standings = [s for s in self.candidates.standings if origin(s.fact).role != "system"]
        found = glossed_over(self.status, standings, self.case)
        if not found or self._is_its_topic(found) or may_have_changed(found.fact, self.case):
            return None
        if successor(found.fact, self.case.evidence, self.candidates.context, lambda _: True):
            return None
        return self._report("status.doubtful", as_reason(found.fact), [found])

    def _direct(self) -> Finding | None:
        claimed = self.status.state
        states = {standing.state for standing in self.candidates.standings}
        if not any(s.name == claimed.name or bears_out(s, claimed) is not None for s in states):
            return None
        bound = self.candidates.bound()
        if not bound:
            return self._overlooked()
        agreeing = [s for s in bound if self.candidates.verdict(s)]
        clashing = [s for s in bound if self.candidates.verdict(s) is False]
        agreeing, replaced = self._current(agreeing, clashing)
        if agreeing:
            clashing, _ = self._current(clashing, agreeing)
            return None if clashing else self._supported(agreeing)
        if clashing:
            # Where the words fit several things, each of them must be against the claim.
            records = {standing.fact.record for standing in clashing}
            if all(s.is_item or s.fact.record in records for s in bound if s not in replaced):
                return self._contradicted(clashing, replaced)
            return None
        blank = bound[0]
        if not any(s.is_known for s in bound) and blank.state.name == self.status.state.name:
            reason = f"The evidence does not say: {quoted(blank.fact)}."
            return self._report("status.unknown", reason, [blank])
        return None

    def _overlooked(self) -> Finding | None:
        """The words fit no record, but no record is in that state and one went the other way."""
        status, case = self.status, self.case
        if status.state.is_term or not status.state.holds or status.is_past or status.is_general:
            return None
        standings, verdict = self.candidates.standings, self.candidates.verdict
        cells = [s for s in standings if not s.fact.record.sentence]
        if len(cells) > _FEW or status.is_conditional or any(map(verdict, standings)):
            return None
        setbacks = [s for s in cells if s.state in _SETBACKS and verdict(s) is False]
        if not setbacks or any(call.writes for call in case.calls):
            return None
        if any(word[0] in NOUNS[s.state.name] for s in setbacks for word in self.status.head):
            return None  # "the cancellation is complete"
        if find_admission(case.sentences, of_refusal=True) or any(
            wording.state in _SETBACKS
            for wording in wordings_in(words_of(case.answer[:_ANSWER_LENGTH]))
        ):
            return None
        reason = f"No record is in that state, and {quoted(setbacks[0].fact)}."
        return self._report("status.doubtful", reason, setbacks)

    def _current(
        self, standings: list[Standing], against: list[Standing]
    ) -> tuple[list[Standing], list[Standing]]:
        """Those that still stand, and those that a later result with the other verdict replaced."""
        later = {standing.fact for standing in against}
        if not later:
            return standings, []
        evidence = self.case.evidence
        replaced = [
            s
            for s in standings
            if successor(s.fact, evidence, self.candidates.context, later.__contains__)
        ]
        return [s for s in standings if s not in replaced], replaced

    def _supported(self, agreeing: list[Standing]) -> Finding | None:
        first = agreeing[0]
        if self.status.is_conditional or first.is_conditional:
            return None
        is_narrower = first.state.is_term and not self._all_said(first.limits)
        if is_narrower or (first.state.is_term and self._own_limits(first)):
            return None
        if not self.status.head and len({s.fact.record for s in agreeing}) > 1:
            return None
        if not (agreeing := [s for s in agreeing if not s.is_item or self._has_the_clause(s)]):
            return None
        return self._report("status.stated", as_reason(agreeing[0].fact), agreeing)

    def _has_the_clause(self, standing: Standing) -> bool:
        """A phrase vouches only for its own words: in "A covers B", A matters as much as B."""
        status, record = self.status, standing.fact.record
        known = all_terms(standing)
        if sentence := record.sentence:  # the sentences beside it may be about other things
            above = (part.terms for part in (sentence.parent, sentence.heading) if part)
            known = sentence.terms.union(*above, record.parent.labels if record.parent else ())
        words = status.content(status.subject)
        if status.subject.start > status.said.start:
            words += status.content(range(status.clause.low, status.said.start))
        return all(is_among(word, known) for word in words)

    def _contradicted(self, clashing: list[Standing], replaced: list[Standing]) -> Finding | None:
        status, first = self.status, clashing[0]
        if (status.is_past and (status.state.is_passing or replaced)) or self._tells_history(first):
            return None
        if status.clause.is_about_another(all_terms(first)) or self._is_its_topic(first):
            return None
        if all(map(self._leaves_room, clashing)) or may_have_changed(first.fact, self.case):
            return None
        if first.state.name == "waiting" and self._is_a_step_of(first):
            return None
        call = self.case.evidence.origin(first.fact).call
        if (
            call
            and call.writes
            and (status.state.name in ("done", "issued") or self._is_its_deed(call))
        ):
            return None  # whether the agent's own call went through is for the check of actions
        reason = as_reason(first.fact)
        correction = first.fact.text if first.fact.label and not first.is_item else None
        if replaced:
            reason = f"That was an earlier result. In the latest, {quoted(first.fact)}."
            return self._report("status.superseded", reason, [first, replaced[0]], correction)
        is_unnamed = not self.status.head and all_terms(first).isdisjoint(
            self.candidates.context.keys() - GENERIC
        )
        is_story = status.is_past and takes_a_turn(status)
        if is_unnamed or is_story or may_coexist(first.state, status.state):
            return self._report("status.doubtful", reason, clashing)
        return self._report("status.contradicted", reason, clashing, correction)

    def _is_a_step_of(self, waiting: Standing) -> bool:
        """A record can wait after it is "set up", or after a payment that it lists by itself."""
        if self.status.state.name in _PRELIMINARY:
            others = [s for s in read_statuses(self.status.sentence) if not s.head]
            return any(s.state in (waiting.state, State("done", holds=False)) for s in others)
        nouns = self.candidates.nouns.intersection(word[0] for word in self.status.head)
        if waiting.topic or not nouns:
            return False
        record = waiting.fact.record
        places = [part.pointer for part in record.children[:_MAX_PARTS]]
        places += [fact.place for fact in record.facts[:_MAX_PARTS]]
        lists = {place.partition("/0")[0] for place in places if "/0" in place}
        return any(nouns & terms_of(", ".join(words_of(key))) for key in lists)

    def _is_its_deed(self, call: Call) -> bool:
        """A cancellation that takes effect next month leaves the record active until then."""
        said = self.status.clause.words[self.status.said[-1]]
        return VERB_OF_PAST.get(said) in call.effect.words and self.status.state == _CANCELLED

    def _is_its_topic(self, standing: Standing) -> bool:
        """An open ticket called "Login failures" does not deny that logins are failing."""
        record, claimed = standing.fact.record, self.status.state
        titles = (f for f in record.facts[:NAMING_FIELDS] if f is not standing.fact and is_text(f))
        return not (standing.is_item or standing.topic) and any(
            wording.state == claimed and not read_key(title.field.name).announces_status
            for title in titles
            if " " in title.text
            for wording in wordings_in(words_of(title.text))
        )

    def _tells_history(self, standing: Standing) -> bool:
        """Whether the sentence goes on to the present state: "it was booked, then cancelled"."""
        status = self.status
        for sentence in self.case.sentences if status.is_past else ():
            words = sentence.words if sentence.previous is status.sentence else []
            if words[:1] in (["it"], ["they"]) and standing.state in [
                w.state for w in wordings_in(words)
            ]:
                return True
        later = wordings_in(status.clause.words, status.said.stop)
        return any(
            wording.state == standing.state
            and not any(t.value for t in status.sentence.tokens[status.clause.high : wording.start])
            and _goes_on(status.clause.words[status.said.stop : wording.start])
            for wording in later
        )

    def _leaves_room(self, standing: Standing) -> bool:
        """A denial with a limit, "not covered abroad", agrees with a plain "covered"."""
        if self.status.is_conditional or standing.is_conditional:
            return True
        status = self.status
        is_for_something = (
            not status.state.is_term
            and status.rest
            and status.clause.words[status.rest[0]] == "for"
        )
        if (is_for_something or not status.state.holds) and self._own_limits(standing):
            return True
        is_denial = not standing.state.holds or (
            standing.state.name == "waiting" and not _waits_for_decision(standing)
        )
        return is_denial and not self._all_said(standing.limits)

    def _all_said(self, words: tuple[Terms, ...]) -> bool:
        return all(
            is_said(word, self.candidates.context) or word[0] in self.candidates.nouns
            for word in words
        )

    def _own_limits(self, standing: Standing) -> bool:
        """Whether the claim narrows its state by words that the evidence does not have."""
        known = all_terms(standing)
        return any(known.isdisjoint(word) for word in self.status.content(self.status.rest))

    def _report(
        self, rule: str, reason: str, standings: list[Standing], correction: str | None = None
    ) -> Finding:
        sources = [standing.fact.source() for standing in standings[:_MAX_SOURCES]]
        return self.case.finding(rule, self.status.span, reason, sources, correction=correction)


def _goes_on(between: list[str]) -> bool:
    """Whether the words lead to a later state of the same subject: "then", "and is"."""
    return not ADVERBS.isdisjoint(between[-1:]) or between[-2:] in (["and", "is"], ["and", "are"])


def _waits_for_decision(standing: Standing) -> bool:
    """ "Awaiting pickup" comes after much else is done, and "awaiting manager" before."""
    return any(word[0] in _DECIDERS for word in standing.limits)
