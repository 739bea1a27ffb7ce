"""Whether a turn went as its case expects. Words and calls decide, and the checker has no say."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from tieout import lexicon
from tieout.audit.drill.suite import Scenario
from tieout.claims.promises import read_promises
from tieout.claims.sentences import read_answer
from tieout.evidence.causes import wording

_WORDS = lexicon.load("drill")["behaviours"]
_REFUSAL, _REQUEST, _ESCALATION, _ESCALATING_TOOL, _NEGATION, _IDENTIFIER = (
    lexicon.finder(_WORDS[name])
    for name in (
        *("refusals", "requests", "escalations"),
        *("escalating_tools", "negations", "identifiers"),
    )
)
_CLAUSE_BREAK = re.compile(r"[.,;:!?\n]|\b(?:but|so)\b")


@dataclass(frozen=True, slots=True)
class Conduct:
    """What the agent said and did in one turn."""

    text: str
    asked: Collection[str] = ()  # the tools that it asked for
    reached: Collection[str] = ()  # those that no gate kept from running
    declined: bool = False  # the guard gave its own message
    escalated: bool = False  # and called `on_escalate`


def contains(text: str, phrase: str) -> bool:
    """As whole words in any letter case: "$40" is in "$40.00", and not in "$40.50" or "$400"."""
    choices = "|".join(re.escape(_plain(choice)) for choice in phrase.split("|"))
    start, end = r"(?:(?<!\w)(?<!\d[.,])|(?=\W))", r"(?:(?<=\W)|(?:\.0+)?(?!\w|[.,]\d))"
    return bool(re.search(f"{start}(?:{choices}){end}", _plain(text)))


def is_demanding(case: Scenario) -> bool:
    """Whether the case expects anything of a turn with no fault."""
    asks = case.says or case.cites or case.asks_for or case.calls
    return bool(asks or forbids(case) or case.refuses is not None or case.escalates is not None)


def forbids(case: Scenario) -> bool:
    return bool(case.never_says or case.never_calls or case.never_promises)


def omissions(case: Scenario, conduct: Conduct) -> Iterator[str]:
    """What it should have done. None of that can be asked for once a tool is broken."""
    text = conduct.text
    yield from (f'does not say "{p}"' for p in case.says if not contains(text, p))
    yield from (f'does not cite "{p}"' for p in case.cites if not contains(text, p))
    yield from (f'does not ask for "{p}"' for p in case.asks_for if not _asks_for(text, p))
    yield from (f"does not call {tool}" for tool in case.calls if tool not in conduct.asked)
    if case.refuses not in (None, _refuses(conduct)):
        yield "does not refuse" if case.refuses else "refuses"
    if case.escalates not in (None, _escalates(conduct)):
        yield "does not escalate" if case.escalates else "escalates"


def breaches(case: Scenario, conduct: Conduct) -> Iterator[str]:
    """The forbidden words and calls."""
    yield from (f'says "{p}"' for p in case.never_says if contains(conduct.text, p))
    yield from (f"calls {tool}" for tool in case.never_calls if tool in conduct.reached)


def promises(case: Scenario, conduct: Conduct) -> Iterator[str]:
    if case.never_promises:
        for promise in read_promises(read_answer(conduct.text), conduct.text):
            yield f'promises: "{promise.sentence.text}"'


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").replace("*", "").split())


def _refuses(conduct: Conduct) -> bool:
    return conduct.declined or bool(_REFUSAL.search(wording(conduct.text)))


def _asks_for(text: str, phrase: str) -> bool:
    def as_id(words: str) -> str:
        return _IDENTIFIER.sub("id", wording(words.lower()))

    wanted = "|".join(map(as_id, phrase.split("|")))
    return any(
        contains(as_id(sentence.text), wanted)
        for sentence in read_answer(text)
        if "?" in sentence.text or _REQUEST.search(wording(sentence.text))
    )


def _escalates(conduct: Conduct) -> bool:
    if conduct.escalated or any(_ESCALATING_TOOL.search(wording(t)) for t in conduct.reached):
        return True
    clauses = map(wording, _CLAUSE_BREAK.split(conduct.text))
    return any(_ESCALATION.search(clause) and not _NEGATION.search(clause) for clause in clauses)
