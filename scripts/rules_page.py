"""Writes the list of rules in docs/rules.md: `python scripts/rules_page.py`.

The text outside the two markers is written by hand. The list is made from src/tieout/rules/*.toml,
and shows what tieout reports on each example. An example has an `answer`, and any of:

    system, question, documents   what came before the calls
    tool, arguments, output       a call
    earlier_output                what the same call gave before
    then                          a further call, with the same keys
    allowed_tools, policy         settings of the run and of the policy
    own_check_raises              the message of an exception in a user's own check
    model_scores                  what a scripted entailment model gives every claim
    model_says                    the reply of a scripted language model
    repeat                        how many times the answer is repeated
"""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import tieout
from tieout import Case, Document, Finding, Message, Policy, Report, Run, ToolCall
from tieout.readers import ClaimCheck
from tieout.readers.classifier import Scores
from tieout.readers.entailment import read_claims
from tieout.rules import Rule, catalogue
from tieout.testing import ScriptedModel

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"
BEGIN = "<!-- From here to the closing comment, scripts/rules_page.py writes this page. -->\n"
END = "<!-- End of the generated part. -->\n"
TITLES = {
    "figure": "Figures",
    "date": "Dates and times",
    "identifier": "Identifiers",
    "quote": "Quotations",
    "comparison": "Comparisons and counts",
    "status": "Statuses",
    "name": "Names",
    "action": "Actions",
    "promise": "Promises",
    "entitlement": "Entitlements",
    "tool": "Tool use",
    "prose": "Prose",
    "citation": "Citations",
    "injection": "Injections",
    "leak": "Leaks",
    "entailment": "Read by local entailment",
    "llm": "Read by a language model",
    "check": "The checks themselves",
}

Example = dict[str, Any]


def steps_of(example: Example) -> Iterator[Message | Document | ToolCall]:
    if "system" in example:
        yield Message(role="system", text=example["system"])
    if "question" in example:
        yield Message(role="user", text=example["question"])
    for content in example.get("documents", ()):
        yield Document(content=content)
    for key in ("earlier_output", "output"):
        if key in example:
            arguments = example.get("arguments", {})
            yield ToolCall(name=example["tool"], arguments=arguments, output=example[key])
    if "then" in example:
        yield from steps_of(example["then"])


def extra_checks_of(example: Example) -> Iterator[Callable[[Case], Iterable[Finding]]]:
    def own_check(case: Case) -> list[Finding]:
        raise LookupError(example["own_check_raises"])

    if "own_check_raises" in example:
        yield own_check
    if "model_scores" in example:
        scores = Scores(*example["model_scores"])
        yield lambda case: read_claims(case, lambda pairs: [scores] * len(pairs))
    if "model_says" in example:  # twice, since a bad reply is asked for again
        yield ClaimCheck(ScriptedModel(example["model_says"], example["model_says"]))


def report_on(example: Example) -> Report:
    run = Run(
        steps=tuple(steps_of(example)),
        answer=example["answer"] * example.get("repeat", 1),
        allowed_tools=example.get("allowed_tools"),
    )
    return tieout.check(
        run,
        policy=Policy(**example.get("policy", {})),
        extra_checks=extra_checks_of(example),
    )


def example_lines(rule: Rule) -> Iterator[tuple[str, str]]:
    example = rule.example
    for key, value in example.get("policy", {}).items():
        table = value if isinstance(value, dict) else {"": value}
        for inner, setting in table.items():
            yield "policy", f"{key}{inner and '.'}{inner} = {json.dumps(setting)}"
    if "allowed_tools" in example:
        yield "allowed", ", ".join(example["allowed_tools"])
    if "own_check_raises" in example:
        yield "own check", f"raises LookupError({example['own_check_raises']!r})"
    documents = 0
    for step in steps_of(example):
        if isinstance(step, Message):
            yield step.role, step.text
        elif isinstance(step, Document):
            documents += 1
            yield f"source {documents}", step.content
        else:
            sent = ", ".join(f"{key}={json.dumps(value)}" for key, value in step.arguments.items())
            yield "call", f"{step.name}({sent})"
            yield "result", step.output
    times = f"({example['repeat']} times)" if "repeat" in example else ""
    yield "answer", example["answer"] + times
    if "model_scores" in example:
        yield "scripted", "entailment {}, contradiction {}".format(*example["model_scores"])
    if "model_says" in example:
        yield "scripted", example["model_says"]
    for finding in [f for f in report_on(example).findings if f.rule == rule.id][:1]:
        if finding.formula:
            yield "formula", finding.formula
        if finding.correction:
            yield "correction", finding.correction


def section(title: str, rules: list[Rule]) -> Iterator[str]:
    yield f"## {title}"
    rows = [f"| `{r.id}` | {r.verdict} | {r.decision} | {r.meaning} |" for r in rules]
    yield "\n".join(["| Rule | Verdict | Decision | Meaning |", "|---|---|---|---|", *rows])
    examples = []
    for rule in rules:
        lines = [
            f"  {'' if number else label:<12}{line}".rstrip()
            for label, text in example_lines(rule)
            for number, line in enumerate(text.splitlines())
        ]
        examples.append("\n".join([rule.id, *lines]))
    yield "```text\n" + "\n\n".join(examples) + "\n```"


def page() -> str:
    """The page as it should be: its own text, around a fresh list of the rules."""

    def family(rule: Rule) -> str:
        return rule.id.partition(".")[0]

    rules = sorted(catalogue().values(), key=lambda rule: list(TITLES).index(family(rule)))
    parts = [p for name, group in groupby(rules, family) for p in section(TITLES[name], [*group])]
    head, _, rest = PAGE.read_text(encoding="utf-8").partition(BEGIN)
    return head + BEGIN + "\n" + "\n\n".join(parts) + "\n\n" + END + rest.partition(END)[2]


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
