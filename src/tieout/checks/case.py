"""What every check is given, built-in or a user's own."""

from collections.abc import Callable, Iterable

from tieout.checks.binding.aliases import Alias, aliases_in
from tieout.claims.values import Claim, read_claims, terms_in
from tieout.evidence.cache import cached_property
from tieout.evidence.calls import Call, read_calls, unrecovered
from tieout.evidence.index import Evidence
from tieout.policy import Policy
from tieout.report import Finding, Source
from tieout.rules import READER_TIERS, catalogue
from tieout.run import Run
from tieout.screen.planted import without_planted
from tieout.text.passage import Sentence, read_own_passage
from tieout.values import detect_locale


class Case:
    """One answer under check. `run`, `answer`, `policy` and `findings` are public and stable."""

    def __init__(self, run: Run, policy: Policy) -> None:
        self.run, self.planted = without_planted(run, policy)  # planted text is no evidence
        self.answer = run.answer
        self.policy = policy
        self.findings: list[Finding] = []  # of the checks that ran before

    @cached_property
    def calls(self) -> list[Call]:
        return read_calls(self.run, self.policy)

    @cached_property
    def failures(self) -> list[Call]:
        return unrecovered(self.calls, self.run, self.policy)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.run, self.calls)

    @cached_property
    def claims(self) -> list[Claim]:
        """The figures, dates and identifiers of the answer."""
        if not any(token.value for sentence in self.sentences for token in sentence.tokens):
            return []  # and the question need not be read
        return read_claims(self.sentences, self.question_terms)

    @cached_property
    def aliases(self) -> list[Alias]:
        return aliases_in(self.sentences, self.evidence)

    @cached_property
    def question_terms(self) -> frozenset[str]:
        return terms_in(self.run.question)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return read_own_passage(self.answer, detect_locale(self.answer))

    def finding(
        self,
        rule: str,
        span: tuple[int, int] | None,
        reason: str,
        sources: Iterable[Source] = (),
        *,
        correction: str | None = None,
        formula: str | None = None,
        confidence: float | None = None,
    ) -> Finding:
        """A finding under a built-in rule, which gives it its verdict and its tier."""
        start, end = span or (None, None)
        listed = catalogue()[rule]
        return Finding(
            rule=rule,
            verdict=listed.verdict,
            start=start,
            end=end,
            text=self.answer[start:end] if span else None,
            reason=reason,
            correction=correction,
            formula=formula,
            sources=list(sources),
            tier=listed.check if listed.check in READER_TIERS else "rules",
            confidence=confidence,
        )


Check = Callable[[Case], Iterable[Finding] | Finding | None]
