"""The pages that find runs: the list, the review queue and the trace of a value."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import Annotated, Any, Literal, NamedTuple

from fastapi import APIRouter, Query
from starlette.responses import Response

from tieout.ledger import Listing, Traced
from tieout.report import Decision
from tieout.server.service import Served
from tieout.views.run_view import Claim, claim_anchor, claim_of
from tieout.views.sources import Origins
from tieout.views.timeline import timeline

router = APIRouter(include_in_schema=False)

Before = Annotated[int | None, Query(ge=1, lt=2**62)]
Show = Literal["", "pass", "review", "block", "stopped", "reviewed"]

_PAGE = 50
_HITS = 20
_MAX_WORDS = 12
_ASKED = re.compile(r"^(?:where (?:did|does) )?(.*?)(?: come from)?\??$", re.IGNORECASE)


class Hit(NamedTuple):
    traced: Traced
    claim: Claim
    before: str  # the words beside it, on its line
    after: str
    times: dict[int, datetime]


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
    sought = _ASKED.sub(r"\1", _shortened(q))
    found = service.ledger.trace(sought, limit=_HITS + 1) if sought else []
    by_run = groupby(found[:_HITS], lambda traced: traced.stored.run_id)
    hits = [hit for _, in_run in by_run for hit in _hits(list(in_run))]
    return service.page("trace.html", q=sought, hits=hits, has_more=len(found) > _HITS)


def _shortened(text: str) -> str:
    """Half a pasted answer finds its run as well as all of it."""
    return " ".join(text.split()[:_MAX_WORDS])


def _paged(found: list[Listing], before: int | None) -> dict[str, Any]:
    older = found[_PAGE - 1].seq if len(found) > _PAGE else None
    return {"listings": found[:_PAGE], "older": older, "is_first": before is None}


def _hits(in_run: list[Traced]) -> Iterator[Hit]:
    """A value that a run says again, on the same grounds, is shown once."""
    stored = in_run[0].stored
    assert stored.run  # an erased run holds no value
    origins = Origins(stored.run, stored.reports, stored.policy)
    times = timeline(stored.run, stored.reports, stored.events, origins).times
    seen = []
    for traced in in_run:
        report, finding = traced.report, traced.finding
        if (grounds := (finding.verdict, finding.formula, finding.sources)) in seen:
            continue
        seen.append(grounds)
        anchor = claim_anchor(stored.reports.index(report), report.findings.index(finding))
        before = report.answer[: finding.start].rpartition("\n")[2] if finding.text else ""
        after = report.answer[finding.end :].partition("\n")[0] if finding.text else ""
        yield Hit(traced, claim_of(finding, anchor, origins), before, after, times)
