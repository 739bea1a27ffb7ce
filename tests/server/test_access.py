"""Who gets in."""

import pytest
from typer.testing import CliRunner

from tieout.cli import app
from tieout.server.access import Access

TOKEN = "a-long-random-secret-for-tests"
BROWSER = {"accept": "text/html"}


@pytest.fixture
def guarded(client_of):
    return client_of(access=Access.for_address("127.0.0.1", TOKEN, ["audit.example"]))


def test_a_name_that_was_not_declared_is_refused(client_of, guarded):
    assert client_of().get("/healthz", headers={"host": "audit.example"}).status_code == 400
    assert guarded.get("/healthz", headers={"host": "audit.example"}).status_code == 200
    assert guarded.get("/healthz", headers={"host": "other.example"}).status_code == 400


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://other.example"},
        {"origin": "http://localhost:9"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ],
)
def test_another_site_cannot_post(client_of, headers):
    assert client_of().post("/v1/check", json={}, headers=headers).status_code == 403


@pytest.mark.parametrize("flags", [["--host", "0.0.0.0"], ["--allow-host", "audit.example"]])
def test_it_does_not_start_for_other_machines_without_a_token(flags):
    done = CliRunner().invoke(app, ["serve", *flags], env={"TIEOUT_TOKEN": None})
    assert done.exit_code == 2 and "needs an access token" in done.output


def test_a_program_sends_the_token(guarded):
    def status(**headers):
        return guarded.get("/openapi.json", headers=headers).status_code

    assert (status(), status(authorization="Bearer wrong")) == (401, 401)
    assert status(authorization=f"Bearer {TOKEN}") == status(**{"x-tieout-token": TOKEN}) == 200


def test_a_browser_signs_in_and_out(guarded):
    assert guarded.get("/queue", headers=BROWSER).url.path == "/sign-in"
    assert guarded.post("/sign-in", data={"token": "wrong"}).status_code == 401
    assert guarded.post("/sign-in", data={"token": TOKEN, "next": "/queue"}).url.path == "/queue"
    assert TOKEN not in str(dict(guarded.cookies))
    guarded.post("/sign-out")
    assert guarded.get("/queue").status_code == 401


@pytest.mark.parametrize("elsewhere", ["//other.example", "/\\other.example", "http://a.example"])
def test_signing_in_leads_only_to_our_own_pages(guarded, elsewhere):
    form = {"token": TOKEN, "next": elsewhere}
    assert guarded.post("/sign-in", data=form, follow_redirects=False).headers["location"] == "/"


@pytest.mark.parametrize("cookie", ["9999999999.00", "x.y", ""])
def test_a_forged_session_is_refused(guarded, cookie):
    assert guarded.get("/", headers={"cookie": f"tieout_session={cookie}"}).status_code == 401
