"""Trades the access token for a browser's session."""

import re

from fastapi import APIRouter, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from tieout.server.access import SESSION_COOKIE, SESSION_SECONDS
from tieout.server.bodies import Form
from tieout.server.gate import SIGN_IN
from tieout.server.service import Served
from tieout.views.environment import render

router = APIRouter(include_in_schema=False)

_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")


@router.get(SIGN_IN)
def sign_in_form(service: Served, next: str = "/") -> Response:
    return _form(next) if service.access.token else RedirectResponse("/", 303)


@router.post(SIGN_IN)
def sign_in(request: Request, service: Served, form: Form) -> Response:
    wanted = form.get("next", "/")
    if not service.access.is_token(form.get("token", "")):
        return _form(wanted, is_refused=True)
    response = RedirectResponse(wanted if _OWN_PAGE.fullmatch(wanted) else "/", 303)
    is_https = request.headers.get("origin", str(request.url)).startswith("https:")
    session = service.access.new_session()
    response.set_cookie(SESSION_COOKIE, session, SESSION_SECONDS, httponly=True, secure=is_https)
    return response


@router.post("/sign-out")
def sign_out() -> Response:
    response = RedirectResponse(SIGN_IN, 303)
    response.delete_cookie(SESSION_COOKIE)
    return response


def _form(wanted: str, *, is_refused: bool = False) -> Response:
    page = render("sign_in.html", "tieout.server", next=wanted, is_refused=is_refused)
    return HTMLResponse(page, 401 if is_refused else 200)
