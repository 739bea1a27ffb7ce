"""The HTTP API, for programs in any language."""

import json
import logging
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel
from starlette.responses import Response

from tieout.engine import check
from tieout.errors import InputError, LedgerError
from tieout.formats import to_run
from tieout.report import Report
from tieout.server.bodies import NoteBody, TranscriptBody, json_of
from tieout.server.feedback import Complaint
from tieout.server.gate import HEALTH
from tieout.server.refusals import Error, Refusal
from tieout.server.service import Served

log = logging.getLogger("tieout.server")
router = APIRouter(responses={"default": {"model": Error, "description": "A refusal"}})

_TRANSCRIPT = {
    "description": "One conversation that ends with the answer, in any format that "
    "`tieout check` reads: OpenAI or Anthropic messages, a framework's history, or a RAG row.",
    "anyOf": [{"type": "object", "additionalProperties": True}, {"type": "array", "items": {}}],
    "examples": [
        {
            "id": "run-17",
            "question": "What is due on INV-2041?",
            "context": "Invoice INV-2041 has $1,284.50 due.",
            "answer": "INV-2041 has $1,824.50 due.",
        }
    ],
}


class Recorded(BaseModel):
    run_id: str


class Health(BaseModel):
    status: Literal["ok", "failing"]
    ledger: Literal["ok", "down", "none"]


def _takes(schema: dict[str, Any]) -> dict[str, Any]:
    """Describes a body that the route reads for itself, within a limit and to the last digit."""
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


@router.post("/v1/check", response_model=Report, openapi_extra=_takes(_TRANSCRIPT))
def check_answer(
    service: Served,
    body: TranscriptBody,
    record: Annotated[
        bool | None, Query(description="Whether to record it. Default: if there is a ledger.")
    ] = None,
) -> Response:
    """Tie the last answer to its evidence. The status is 200 whatever the `decision`."""
    ledger = service.ledger if record else service.given_ledger if record is None else None
    try:
        run = to_run(json_of(body))
        report = check(run, policy=service.policy, extra_checks=service.extra_checks)
    except InputError as error:
        raise Refusal(422, "unreadable_transcript", str(error)) from None
    try:
        if ledger:
            report.run_id = ledger.record(run, report, policy=service.policy)
    except LedgerError as error:
        if record or service.policy.ledger.on_failure == "withhold":
            raise
        log.error("a report went out unrecorded: %s", error)
    return Response(json.dumps(report.to_dict()), media_type="application/json")


@router.post(
    "/v1/runs/{run_id:path}/complaints",
    status_code=201,
    openapi_extra=_takes(Complaint.model_json_schema()),
)
def add_complaint(
    service: Served,
    run_id: Annotated[str, Path(description="The ledger's name for the run, or its own id.")],
    body: NoteBody,
) -> Recorded:
    """Record a customer's complaint, which puts the run in the review queue."""
    complaint = Complaint.read(json_of(body))
    found = service.run_id_of(run_id)
    complaint.record(service.ledger, found)
    return Recorded(run_id=found)


@router.get(HEALTH, responses={503: {"model": Health}}, openapi_extra={"security": []})
def health(service: Served, response: Response) -> Health:
    """Whether the server and its ledger answer. It needs no token."""
    if service.given_ledger is None:
        return Health(status="ok", ledger="none")
    try:
        service.ledger.ping()
    except LedgerError:
        response.status_code = 503
        return Health(status="failing", ledger="down")
    return Health(status="ok", ledger="ok")
