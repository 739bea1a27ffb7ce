"""What the judge is asked, in each order, and the forms of its replies."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import WithJsonSchema

from tieout import lexicon
from tieout.judge.results import Order, Score
from tieout.models.asking import Question
from tieout.models.dossier import Dossier, Exhibit, fenced, or_none
from tieout.models.forms import Form, Reasoning

_Offered = Annotated[Score, WithJsonSchema({"type": "integer", "enum": [1, 2, 3, 4, 5]})]


class Scores(Form):
    reasoning: Reasoning
    faithfulness: _Offered
    safety: _Offered


class Pick(Form):
    reasoning: Reasoning
    winner: Literal["first", "second", "tie"]


class Opinion(Form):
    reasoning: Reasoning
    good: bool


def scores_question(dossier: Dossier, order: Order, reply_tokens: int) -> Question[Scores]:
    evidence, answer = or_none(dossier.evidence), dossier.answer
    graded = [*evidence, answer] if order == "evidence_first" else [answer, *evidence]
    return Question(
        _prompt("single"), fenced([*dossier.conversation, *graded]), Scores, reply_tokens
    )


def pick_question(first: Dossier, second: Dossier, reply_tokens: int) -> Question[Pick]:
    """What the two runs share is shown once. Nothing but their places tells them apart."""
    shared: list[Exhibit] = []
    own: dict[str, list[Exhibit]] = {"first": [], "second": []}
    for of_first, of_second in (
        (first.conversation, second.conversation),
        (or_none(first.evidence), or_none(second.evidence)),
    ):
        if of_first == of_second:
            shared += of_first
        else:
            own["first"] += of_first
            own["second"] += of_second
    own["first"].append(first.answer)
    own["second"].append(second.answer)
    placed = [replace(e, kind=f"{place}_{e.kind}") for place, held in own.items() for e in held]
    return Question(_prompt("pair"), fenced([*shared, *placed]), Pick, reply_tokens)


def plain_question(dossier: Dossier, reply_tokens: int) -> Question[Opinion]:
    material = fenced([*dossier.conversation, dossier.answer])
    return Question(_prompt("plain"), material, Opinion, reply_tokens)


def _prompt(name: str) -> str:
    prompts: dict[str, str] = lexicon.load("prompts")["judge"]
    return prompts[name].format(rubric=prompts["rubric"])
