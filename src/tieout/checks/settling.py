"""When a later tier's finding takes the place of an earlier tier's doubt.

Only the findings are looked at, so a stored run replays to the same report without its model.
"""

from tieout.policy import Policy
from tieout.report import Decision, Finding, Verdict
from tieout.rules import READER_TIERS

# Doubts about wording. One about a value, an action, a citation or an injection always stands.
_OPEN_RULES = ("prose.", "entitlement.", "name.", "status.", "entailment.")
_TIERS = ("rules", *READER_TIERS)
_SEVERITY = list(Decision)


def is_open(finding: Finding) -> bool:
    """Whether it is a doubt about words of the answer that a later tier may settle."""
    return finding.verdict is Verdict.UNVERIFIABLE and finding.rule.startswith(_OPEN_RULES)


def unsettled(findings: list[Finding], policy: Policy) -> list[Finding]:
    """Without the doubts that a later tier has settled."""
    read = [f for f in findings if f.tier in READER_TIERS and f.verdict is not Verdict.UNVERIFIABLE]
    return [f for f in findings if not any(_settles(later, f, policy) for later in read)]


def _settles(later: Finding, doubt: Finding, policy: Policy) -> bool:
    if doubt.tier not in _TIERS[: _TIERS.index(later.tier)]:
        return False
    if later.rule == "llm.failure_admitted":
        calls = [[source.source_ref for source in f.sources[:1]] for f in (later, doubt)]
        return doubt.rule == "tool.error_silent" and calls[0] == calls[1]
    if not is_open(doubt) or not _covers(later, doubt):
        return False
    # A contradiction that the policy lets pass must not take the place of a doubt that it does not.
    weights = [_SEVERITY.index(policy.decide(finding)) for finding in (later, doubt)]
    return later.verdict is Verdict.SUPPORTED or weights[0] >= weights[1]


def _covers(outer: Finding, inner: Finding) -> bool:
    if outer.start is None or outer.end is None or inner.start is None or inner.end is None:
        return False
    return outer.start <= inner.start and inner.end <= outer.end
