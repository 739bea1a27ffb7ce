"""The catalogue of rules: each id with its verdict and its default decision.

A check's rules are listed in `<check>.toml` beside this module, each with its meaning and an
example. `scripts/rules_page.py` runs the examples and writes docs/rules.md from them.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from tieout.report import Decision, Verdict

CHECK_NAMES = (
    "values",
    "quotes",
    "conclusions",
    "statuses",
    "actions",
    "promises",
    "tools",
    "prose",
    "citations",
    "screen",
)
# The optional tiers that read prose, in the order in which they may settle one another's doubts.
READER_TIERS = ("entailment", "llm")


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    check: str
    verdict: Verdict
    decision: Decision
    meaning: str
    example: dict[str, Any]


DEFAULT_DECISIONS = {
    Verdict.SUPPORTED: Decision.PASS,
    Verdict.UNVERIFIABLE: Decision.REVIEW,
    Verdict.CONTRADICTED: Decision.BLOCK,
}


@cache
def catalogue() -> dict[str, Rule]:
    rules = {}
    for check in (*CHECK_NAMES, *READER_TIERS, "engine"):
        listed = Path(__file__).with_name(f"{check}.toml").read_text(encoding="utf-8")
        for rule_id, entry in tomllib.loads(listed).items():
            verdict = Verdict(entry["verdict"])
            decision = Decision(entry.get("decision", DEFAULT_DECISIONS[verdict]))
            example = entry.get("example", {})
            rules[rule_id] = Rule(rule_id, check, verdict, decision, entry["meaning"], example)
    return rules
