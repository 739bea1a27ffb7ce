"""`POST /v1/check`, complaints and health."""

import pytest

import tieout
from tieout import Policy
from tieout.ledger import Ledger
from tieout.server import bodies

ROW = {
    "id": "run-17",
    "question": "What is due on INV-2041?",
    "context": "Invoice INV-2041 has $1,284.50 due.",
    "answer": "INV-2041 has $1,824.50 due.",
}


def test_it_gives_the_report_that_the_library_gives(client_of):
    assert client_of().post("/v1/check", json=ROW).json() == tieout.check(ROW).to_dict()


def test_a_check_is_recorded_unless_the_caller_declines(audit, client):
    run_id = client.post("/v1/check", json=ROW).json()["run_id"]
    client.post("/v1/check?record=false", json=ROW)
    assert [stored.run_id for stored in audit.runs()] == [run_id]
    told = client.post("/v1/runs/run-17/complaints", json={"reason": "Wrong amount."})
    assert (told.status_code, told.json()) == (201, {"run_id": run_id})
    assert audit.get(run_id).complained


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        (b"{", 400, "invalid_json"),
        (b'{"a": "\xff"}', 400, "invalid_json"),
        (b"[" * 5000, 400, "invalid_json"),
        (b'{"weather": "fine"}', 422, "unreadable_transcript"),
        (b" " * 20_000, 413, "too_large"),
    ],
    ids=["cut", "encoding", "nesting", "no transcript", "large"],
)
def test_a_bad_body_is_refused_with_its_cause(client_of, monkeypatch, body, status, code):
    monkeypatch.setattr(bodies, "MAX_TRANSCRIPT_BYTES", 10_000)
    reply = client_of().post("/v1/check", content=body)
    assert (reply.status_code, reply.json()["error"]["type"]) == (status, code)


def test_no_report_goes_out_unrecorded_unless_the_policy_allows_it(tmp_path, client_of):
    (tmp_path / "audit.db").write_text("not a database" * 100)
    with Ledger(tmp_path / "audit.db") as broken:
        client = client_of(broken)
        assert client.post("/v1/check", json=ROW).status_code == 503
        assert client.get("/healthz").status_code == 503
        policy = Policy(ledger={"on_failure": "release"})
        lenient = client_of(broken, policy)
        assert (
            lenient.post("/v1/check", json=ROW).json() == tieout.check(ROW, policy=policy).to_dict()
        )


def test_the_description_has_an_example_that_works(client_of):
    client = client_of()
    described = client.get("/openapi.json").json()
    assert set(described["paths"]) == {"/v1/check", "/v1/runs/{run_id}/complaints", "/healthz"}
    body = described["paths"]["/v1/check"]["post"]["requestBody"]["content"]["application/json"]
    assert client.post("/v1/check", json=body["schema"]["examples"][0]).status_code == 200
