"""The one flow: a transcript becomes a run, checks report on it, and the policy decides."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from types import GeneratorType
from typing import Any

from tieout.checks import BUILT_IN
from tieout.checks.case import Case, Check
from tieout.checks.settling import unsettled
from tieout.claims.sentences import mood_of
from tieout.formats import to_run
from tieout.policy import Policy
from tieout.report import CallSummary, Decision, Finding, Report, Span, Verdict
from tieout.rules import READER_TIERS
from tieout.run import Run
from tieout.text.passage import Sentence, unlink

_DEFAULT_POLICY = Policy()
_DEFAULT_REF = _DEFAULT_POLICY.ref
_SEVERITY = list(Decision)
_VALUE_RULES = ("figure.", "identifier.", "date.")
_NOT_CLAIMS = (
    *("tool.", "check.", "injection.", "leak."),
    *("llm.failure_", "llm.off_role", "llm.unread"),
)


def check(
    transcript: Any, *, policy: Policy | None = None, extra_checks: Iterable[Check] = ()
) -> Report:
    """Tie the last answer of a transcript to its evidence.

    `transcript` is a `Run`, or a conversation in any format that tieout reads, as plain data or
    as the framework's own objects. Raises `InputError` if it cannot be read.
    """
    return _check_run(to_run(transcript), policy or _DEFAULT_POLICY, tuple(extra_checks))


def check_turns(
    transcript: Any, *, policy: Policy | None = None, extra_checks: Iterable[Check] = ()
) -> list[Report]:
    """Check every assistant message, each against only what came before it."""
    checks = tuple(extra_checks)
    return [
        _check_run(run, policy or _DEFAULT_POLICY, checks, turn)
        for turn, run in enumerate(to_run(transcript).turns(), start=1)
    ]


def _check_run(
    run: Run, policy: Policy, extra_checks: tuple[Check, ...], turn: int | None = None
) -> Report:
    case = Case(run, policy)
    chosen = [function for name, function in BUILT_IN.items() if name in policy.checks]
    for function in chosen:
        case.findings.extend(list(_findings_of(function, case)))
    for function in extra_checks:
        case.findings.extend([_with_tier(found) for found in _findings_of(function, case)])
        case.findings[:] = unsettled(case.findings, policy)

    counted = {f.start for f in case.findings if f.rule == "comparison.counted"}
    findings = [
        f for f in case.findings if f.rule != "figure.unverifiable" or f.start not in counted
    ]
    claims = [f for f in findings if f.start is not None and not f.rule.startswith(_NOT_CLAIMS)]
    coverage = _share([f.verdict is not Verdict.UNVERIFIABLE for f in claims])
    values = [f for f in claims if f.rule.startswith(_VALUE_RULES)]
    if coverage is not None and coverage < policy.min_claim_coverage:
        reason = (
            f"{coverage:.0%} of the claims were settled; "
            f"the policy asks for {policy.min_claim_coverage:.0%}."
        )
        findings.append(case.finding("check.low_coverage", None, reason))

    findings.sort(key=lambda f: (f.start is None, f.start or 0))
    decisions = [policy.decide(finding) for finding in findings]
    for finding, decision in zip(findings, decisions, strict=True):
        finding.decision = decision
    unchecked = _unchecked(case)
    unlink(case.sentences)
    return Report(
        id=run.id,
        decision=max(decisions, key=_SEVERITY.index, default=Decision.PASS),
        findings=findings,
        tool_calls=[
            CallSummary(id=c.id, name=c.name, outcome=c.outcome, source_ref=c.source_ref)
            for c in case.calls
        ],
        unchecked=unchecked,
        claim_coverage=coverage,
        traceability=_share([f.verdict is Verdict.SUPPORTED for f in values]),
        answer=run.answer,
        turn=turn,
        policy_ref=_DEFAULT_REF if policy is _DEFAULT_POLICY else policy.ref,
    )


def _findings_of(function: Check, case: Case) -> Iterator[Finding]:
    """A check that raises keeps what it had found, and the answer cannot pass unseen."""
    try:
        found: object = function(case) or ()
        for finding in _each(found):
            yield _located(finding, case.answer)
    except Exception as error:
        name = getattr(function, "__name__", type(function).__name__)
        reason = f"The check {name} did not finish: {type(error).__name__}: {error}"
        yield case.finding("check.crashed", None, reason)


def _with_tier(finding: Finding) -> Finding:
    """Only the built-in checks speak for the rules."""
    return finding.model_copy(update={"tier": "custom"}) if finding.tier == "rules" else finding


def _each(found: object) -> Iterable[object]:
    if isinstance(found, GeneratorType):  # the usual case, and far the quickest to tell
        return found
    is_one = isinstance(found, Finding | str)  # which can be iterated too
    return found if isinstance(found, Iterable) and not is_one else [found]


def _located(finding: object, answer: str) -> Finding:
    if not isinstance(finding, Finding):
        raise TypeError(f"it gave a {type(finding).__name__}, not a Finding")
    if finding.start is None and finding.end is None:
        return finding
    if finding.start is None or finding.end is None:
        raise ValueError("a finding needs both `start` and `end`, or neither")
    if not 0 <= finding.start <= finding.end <= len(answer):
        raise ValueError(f"the span {finding.start} to {finding.end} is outside the answer")
    text = answer[finding.start : finding.end]
    return finding if finding.text == text else finding.model_copy(update={"text": text})


def _share(hits: list[bool]) -> float | None:
    return sum(hits) / len(hits) if hits else None


def _unchecked(case: Case) -> list[Span]:
    """The sentences that assert something and that no finding touches, and what a reader left."""
    touched, read = bytearray(len(case.answer)), bytearray(len(case.answer))
    for finding in case.findings:
        if finding.start is not None and finding.end is not None:
            for marks in (touched, read) if finding.tier in READER_TIERS else (touched,):
                marks[finding.start : finding.end] = b"\1" * (finding.end - finding.start)
    return [
        Span(start=start, end=end, text=case.answer[start:end])
        for sentence in case.sentences
        for start, end in _unread(sentence, read)
        if touched.find(1, start, end) < 0 and mood_of(sentence) not in ("question", "pleasantry")
    ]


def _unread(sentence: Sentence, read: bytearray) -> Iterator[tuple[int, int]]:
    """A reader's verdict on one statement says nothing of the others in its sentence."""
    if read.find(1, *sentence.span) < 0:
        yield sentence.span
        return
    for is_read, group in groupby(sentence.tokens, lambda token: read[token.start]):
        words = [token for token in group if token.word[0].isalnum()]
        if not is_read and any(token.terms for token in words):
            yield words[0].start, words[-1].end
