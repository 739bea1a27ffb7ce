"""The page of one run, the forms on it, and the downloads."""

import json
from typing import Any
from urllib.parse import quote, unquote, urlencode

from fastapi import APIRouter, Request
from starlette.responses import RedirectResponse, Response, StreamingResponse

from tieout.ledger import StoredRun
from tieout.ledger.exports import as_labelled_case
from tieout.server.bodies import Form
from tieout.server.feedback import KINDS, Complaint, Review
from tieout.server.refusals import Refusal
from tieout.server.service import Served, Service
from tieout.views.marked_text import marked_html
from tieout.views.run_view import run_view

router = APIRouter(include_in_schema=False)

_JSON_LINES = "application/x-ndjson"
_REVIEWER = "tieout_reviewer"
_A_YEAR = 365 * 24 * 60 * 60


@router.get("/runs/{run_id}/receipt.json")
def receipt(service: Served, run_id: str) -> Response:
    found = service.ledger.receipt(run_id).model_dump_json()
    return Response(found, media_type="application/json", headers=_saved_as(f"{run_id}.json"))


@router.get("/runs/{name:path}")
def run(request: Request, service: Served, name: str, saved: str = "") -> Response:
    """A run's own id leads to its page too, or to a list if several have it."""
    found = service.ledger.named(name)
    if len(found) > 1:
        return RedirectResponse(f"/runs?{urlencode({'q': name})}", 303)
    reviewer = unquote(request.cookies.get(_REVIEWER, ""))
    run_id = found[0] if found else service.run_id_of(name)
    return _page(service, run_id, saved=saved, review={"by": reviewer})


@router.post("/runs/{run_id}/reviews")
def add_review(service: Served, run_id: str, form: Form) -> Response:
    try:
        review = Review.read(form)
    except Refusal as refusal:
        return _page(service, run_id, review=form, refused=("review", refusal.problem.message))
    review.record(service.ledger, run_id)
    response = RedirectResponse(f"/runs/{run_id}?saved=review", 303)
    response.set_cookie(_REVIEWER, quote(review.by), _A_YEAR, path="/runs", httponly=True)
    return response


@router.post("/runs/{run_id}/complaints")
def add_complaint(service: Served, run_id: str, form: Form) -> Response:
    try:
        complaint = Complaint.read(form)
    except Refusal as refusal:
        refused = ("complaint", refusal.problem.message)
        return _page(service, run_id, complaint=form, refused=refused)
    complaint.record(service.ledger, run_id)
    return RedirectResponse(f"/runs/{run_id}?saved=complaint", 303)


@router.get("/reviews.jsonl")
def labelled_cases(service: Served) -> Response:
    """Every reviewed run, as `tieout eval` reads it."""
    service.ledger.ping()  # a ledger that is down gives an error, and no empty file
    cases = (case for stored in service.ledger.reviewed() for case in as_labelled_case(stored))
    lines = (f"{json.dumps(case)}\n" for case in cases)
    return StreamingResponse(lines, headers=_saved_as("reviews.jsonl"), media_type=_JSON_LINES)


def _saved_as(name: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{name}"'}


def _page(
    service: Service,
    run_id: str,
    *,
    saved: str = "",
    review: dict[str, str] | None = None,
    complaint: dict[str, str] | None = None,
    refused: tuple[str, str] | None = None,
) -> Response:
    """A form that was refused comes back with what had been typed into it."""
    stored = service.ledger.get(run_id)
    if stored.run is None:
        return service.page("erased.html", stored=stored)
    waiting = service.ledger.search(queued=True, limit=1) if saved == "review" else []
    return service.page(
        "run.html",
        status=422 if refused else 200,
        stored=stored,
        saved=saved,
        next_waiting=waiting[0] if waiting else None,
        review=review or {},
        complaint=complaint or {},
        problems=dict([refused] if refused else []),
        kinds=KINDS,
        **_drawn(stored),
    )


def _drawn(stored: StoredRun) -> dict[str, Any]:
    assert stored.run
    later = [note.report for note in stored.notes if note.report]
    view = run_view(stored.run, stored.reports, stored.policy, later=later, events=stored.events)
    last = stored.report
    is_checked = last is not None and last.answer == stored.run.answer
    is_unread = not is_checked and stored.run.answer != stored.delivered
    return {
        "view": view,
        "went_out": last is not None and is_checked and stored.was_delivered(last),
        "delivered": marked_html(stored.delivered),
        "unread_draft": marked_html(stored.run.answer) if is_unread else "",
    }
