"""The pages that find runs: the list, the review queue and the trace of a value."""

import re
from typing import Annotated, Any, Literal, NamedTuple

from fastapi import APIRouter, Query
from starlette.responses import Response

from tieout.ledger import Listing, Traced
from tieout.report import Decision
from tieout.server.service import Served
from tieout.views.run_view import Claim, claim_anchor, claim_of
from tieout.views.sources import Origins

router = APIRouter(include_in_schema=False)

Before = Annotated[int | None, Query(ge=1, lt=2**62)]
Show = Literal["", "pass", "review", "block", "stopped", "reviewed"]

_PAGE = 50
_HITS = 10
_MAX_WORDS = 12
_ASKED = re.compile(r"(?:where (?:did|does) )?(.*?)(?: come from)?\??", re.IGNORECASE)


class Hit(NamedTuple):
    traced: Traced
    claim: Claim
    around: tuple[str, str]  # the words before and after it, on its line


@router.get("/runs")
def runs(service: Served, q: str = "", show: Show = "", before: Before = None) -> Response:
    found = service.ledger.search(
        _shortened(q),
        decision=show if show in tuple(Decision) else None,
        status="stopped" if show == "stopped" else None,
        reviewed=show == "reviewed",
        before=before,
        limit=_PAGE + 1,
    )
    return service.page("runs.html", q=q.strip(), show=show, **_paged(found, before))


@router.get("/queue")
def queue(service: Served, before: Before = None) -> Response:
    found = service.ledger.search(queued=True, before=before, limit=_PAGE + 1)
    return service.page("queue.html", totals=service.ledger.totals(), **_paged(found, before))


@router.get("/trace")
def trace(service: Served, q: str = "") -> Response:
    ledger, sought = service.ledger, _ASKED.sub(r"\1", _shortened(q), count=1)
    found = ledger.trace(sought, limit=_HITS + 1) if sought else []
    origins: dict[str, Origins] = {}
    hits = [_hit(traced, origins) for traced in found[:_HITS]]
    return service.page("trace.html", q=sought, hits=hits, has_more=len(found) > _HITS)


def _shortened(text: str) -> str:
    """Half a pasted answer finds its run as well as all of it."""
    return " ".join(text.split()[:_MAX_WORDS])


def _paged(found: list[Listing], before: int | None) -> dict[str, Any]:
    older = found[_PAGE - 1].seq if len(found) > _PAGE else None
    return {"listings": found[:_PAGE], "older": older, "is_first": before is None}


def _hit(traced: Traced, origins: dict[str, Origins]) -> Hit:
    stored, report, finding = traced.stored, traced.report, traced.finding
    assert stored.run  # an erased run holds no value
    if stored.run_id not in origins:
        origins[stored.run_id] = Origins(stored.run, stored.reports, stored.policy)
    draft = [each is report for each in stored.reports].index(True)
    anchor = claim_anchor(draft, report.findings.index(finding))
    before = report.answer[: finding.start].rpartition("\n")[2] if finding.text else ""
    after = report.answer[finding.end :].partition("\n")[0] if finding.text else ""
    return Hit(traced, claim_of(finding, anchor, origins[stored.run_id]), (before, after))
