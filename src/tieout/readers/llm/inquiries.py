"""A question about an answer, together with what its reply leads to."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import create_model

from tieout import lexicon
from tieout.checks.case import Case
from tieout.models.asking import Question
from tieout.models.dossier import Exhibit, fenced
from tieout.models.forms import Form
from tieout.report import Finding

_LONGEST_QUOTE = 400


@dataclass(frozen=True, slots=True)
class Inquiry:
    subject: str  # what goes unread if there is no reply
    question: Question[Any]
    findings: Callable[[Any], Iterable[Finding]]


def question_of(
    case: Case, prompt: str, exhibits: Iterable[Exhibit], form: type[Form]
) -> Question[Any]:
    instructions = lexicon.load("prompts")["check"][prompt]
    return Question(instructions, fenced(exhibits), form, case.policy.llm.reply_tokens)


@cache
def one_for_each(name: str, form: type[Form], count: int) -> type[Form]:
    """A field for each item, so that a reply which skips one is malformed and asked for again."""
    fields: dict[str, Any] = {f"{name}_{n}": (form, ...) for n in range(1, count + 1)}
    return create_model(f"{form.__name__}s", __base__=Form, **fields)


def brief(text: str) -> str:
    words = " ".join(text.split()).encode("utf-8", "replace").decode()  # no half of a character
    return words if len(words) <= _LONGEST_QUOTE else f"{words[: _LONGEST_QUOTE - 3]}..."


def voided(case: Case, span: tuple[int, int] | None, verdict: str, quotation: str) -> Finding:
    flaw = (
        f'it quotes "{brief(quotation)}", which is not there' if quotation else "it quotes nothing"
    )
    reason = f"The model's verdict, {verdict.replace('_', ' ')}, is void: {flaw}."
    return case.finding("llm.misquoted", span, reason)
