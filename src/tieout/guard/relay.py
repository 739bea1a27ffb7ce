"""A turn as a proxy sees it, between a model and a client that runs the tools itself."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Self

from tieout.guard.attempt import Attempt, Request
from tieout.guard.effects import on_other_objects
from tieout.guard.guard import Guard
from tieout.guard.release import checked
from tieout.guard.screening import objection, screened_step
from tieout.guard.state import Next
from tieout.guard.steps import adrive
from tieout.guard.turn import Turn
from tieout.guard.untold import SILENT
from tieout.guard.wording import message
from tieout.report import Decision
from tieout.run import Document, Message, Outcome, Run, Step, ToolCall
from tieout.screen.cutting import notice

Origin = Literal["user", "tool", "document"]

# What only a final answer owes the user.
_NOT_YET_DUE = (SILENT, "action.unrecorded", "check.low_coverage", "citation.missing")


class RelayedTurn(Turn):
    """No code here can retry a call, so the model may, once, where that is safe."""

    _is_about_to_write = False

    @classmethod
    def of(cls, guard: Guard, steps: Sequence[Step]) -> Self:
        start = Run(steps=tuple(steps), answer="").turn_start
        return cls(guard._begin(steps[:start]), steps[start:], set())

    def screened(self, texts: list[str], origin: Origin, tool: str = "") -> list[str]:
        """The blocks of one message, result or document, as the model may see them."""
        if self._state.shadow or self._state.declared(tool).trusted:
            return texts
        shown = [self._screened(text, origin) for text in texts]
        if len(shown) > 1 and self._screened(whole := "\n".join(shown), origin) != whole:
            return [notice()] * len(shown)  # the instruction runs across blocks
        return shown

    def ask_for(self, calls: Sequence[ToolCall]) -> None:
        """Takes the calls that the model wants. If one must not run, the turn stops."""
        state = self._state
        for call in calls:
            request = state.request(call.name, call.arguments, call.id)
            if not state.allows(call.name):
                reason = f"{call.name} is not among the allowed tools"
                self._turn_down(request, request.refused(reason, Outcome.SCOPE), "")
            elif self._may_repeat(request):
                reason = "an earlier try may have taken effect, so this one was withheld"
                self._turn_down(request, request.refused(reason), "")
            elif found := objection(request, state.steps, state.full_policy()):
                told = message(state.policy, "unfinished")
                self._turn_down(request, request.refused(found), told)
            self._is_about_to_write |= bool(request.writes)
        if not self.stopped:
            state.steps += calls

    async def decide_aside(self, text: str) -> Decision:
        """On text that is no answer yet, such as that beside a call. The turn goes on."""
        if not text.strip():
            return Decision.PASS
        report = await adrive(checked(text, self._state))
        if report is None:
            return Decision.BLOCK
        # "I'll refund it now" is no empty promise beside the call that does so.
        excused = (*_NOT_YET_DUE, "promise.unbacked") if self._is_about_to_write else _NOT_YET_DUE
        due = {fault.decision for fault in report.faults if fault.rule not in excused}
        return next((d for d in (Decision.BLOCK, Decision.REVIEW) if d in due), Decision.PASS)

    def _settle(self, request: Request, attempt: Attempt) -> Next:
        # A first passing fault stops nothing yet: `ask_for` withholds a repeat that is not safe.
        if attempt.result.outcome is Outcome.TRANSIENT:
            result = attempt.result.model_copy(update={"is_retryable": True})
            attempt = replace(attempt, result=result)
        return super()._settle(request, attempt)

    def _screened(self, text: str, origin: Origin) -> str:
        policy = self._state.policy
        if origin == "user":
            return screened_step(Message(role="user", text=text), policy).text
        if origin == "document":
            return str(screened_step(Document(content=text), policy).content)
        return str(screened_step(ToolCall(name=origin, output=text), policy).output)

    def _may_repeat(self, request: Request) -> bool:
        """Whether a call of unknown outcome comes again, if in other words or by a fallback."""
        state, name = self._state, request.call.name
        for step in state.steps:
            if not (isinstance(step, ToolCall) and step.outcome and step.outcome.failed):
                continue
            first = state.request(step.name, step.arguments)
            if not state.effects.in_doubt(first) or (name == step.name and first.repeatable):
                continue
            if first.key == request.key:
                return True
            is_alike = name == step.name or name in first.declared.fallbacks
            elsewhere = on_other_objects(first.call.arguments, request.call.arguments)
            if is_alike and first.writes is not False and not elsewhere:
                return True
        return False

    def _turn_down(self, request: Request, refusal: Attempt, told: str) -> None:
        state = self._state
        state.settle(request, refusal, state.course(request), ran=False)
        state.stop(told, refusal)
