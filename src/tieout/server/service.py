"""What the routes of one server share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.responses import HTMLResponse

from tieout.checks.case import Check
from tieout.ledger import Ledger
from tieout.policy import Policy
from tieout.server.access import Access
from tieout.server.refusals import NO_LEDGER, Refusal
from tieout.views.environment import render

_MAX_NAMED = 5


@dataclass(frozen=True, slots=True)
class Service:
    policy: Policy
    given_ledger: Ledger | None
    extra_checks: Sequence[Check]
    access: Access

    @property
    def ledger(self) -> Ledger:
        if self.given_ledger is None:
            problem = "this server has no ledger; start tieout serve with --ledger DB"
            raise Refusal(409, NO_LEDGER, problem)
        return self.given_ledger

    def run_id_of(self, name: str) -> str:
        """The one run that has this `run_id`, or this id of its own."""
        found = self.ledger.named(name)
        if not found:
            raise Refusal(404, "no_such_run", f"the ledger holds no run {name[:80]!r}")
        if len(found) > 1:
            newest = ", ".join(found[:_MAX_NAMED])
            problem = f"{len(found):,} runs have this id; give a run_id, such as one of {newest}"
            raise Refusal(409, "ambiguous_run", problem)
        return found[0]

    def page(self, template: str, *, status: int = 200, **context: Any) -> HTMLResponse:
        can_sign_out = self.access.token is not None
        html = render(template, "tieout.server", can_sign_out=can_sign_out, **context)
        return HTMLResponse(html, status)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
