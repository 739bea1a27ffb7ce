"""A request that cannot be met: JSON for a program, and a page for a person."""

from http import HTTPStatus

from pydantic import BaseModel, Field
from starlette.responses import HTMLResponse, JSONResponse, Response

from tieout.views.environment import render
from tieout.views.terminal import printable

NO_LEDGER = "no_ledger"
_FOR_PROGRAMS = ("/v1/", "/openai/", "/openapi.json", "/healthz")


class Problem(BaseModel):
    type: str = Field(description="A stable name for the kind of error.")
    message: str = Field(description="The cause, and the remedy where there is one.")


class Error(BaseModel):
    error: Problem


class Refusal(Exception):
    def __init__(self, status: int, kind: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.problem = Problem(type=kind, message=printable(message))

    def response(self, path: str) -> Response:
        if is_for_program(path):
            return JSONResponse(Error(error=self.problem).model_dump(), self.status)
        if self.problem.type == NO_LEDGER:  # nothing is wrong, so the page says what to do next
            return HTMLResponse(render("no_ledger.html", "tieout.server", can_sign_out=False))
        title = HTTPStatus(self.status).phrase.capitalize()
        page = render("refusal.html", "tieout.server", title=title, problem=self.problem)
        return HTMLResponse(page, self.status)


def is_for_program(path: str) -> bool:
    return path.startswith(_FOR_PROGRAMS)
