"""The pages, over a real ledger."""

import json
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from tests.ledger.runs import fill, invoice_run, record
from tieout import Message, Policy, Run, ToolCall
from tieout.ledger import Ledger, Receipt

REVIEW = {"grounded": "no", "kind": "wrong_value", "reason": "Not the amount.", "by": "Desk 4"}
MARKUP = '<script>alert(1)</script><img src="http://127.0.0.1:9/x.png">'


def listed(page):
    return list(dict.fromkeys(re.findall(r'href="/runs/(\w+)["#]', page.text)))


@pytest.mark.parametrize("path", ["/", "/runs", "/queue", "/trace?q=12", "/?days=365"])
def test_every_page_opens_without_runs_and_without_a_ledger(client, client_of, path):
    assert client.get(path).status_code == 200
    assert "--ledger" in client_of().get(path).text


def test_the_overview_counts_the_runs_and_draws_each_chart(audit, client):
    fill(audit, 20)
    page = client.get("/").text
    assert "58 of 60 values" in page
    for title in ("Silent-failure rate", "Traceability rate", "Blocks", "Reviews", "Complaints"):
        assert title in page


@pytest.mark.parametrize(("ages", "days"), [([0, 6], 7), ([0, 7], 30), ([45], 90), ([200], 365)])
def test_the_overview_opens_on_a_period_that_fits_the_runs(audit, client, ages, days):
    for age in ages:
        record(audit, invoice_run(), at=datetime.now(UTC) - timedelta(age))
    page = client.get("/").text
    assert f'href="/?days={days}" aria-current' in page
    assert f"{3 * len(ages)} of {3 * len(ages)} values" in page


def test_the_list_is_searched_filtered_and_paged(audit, client):
    run_ids = fill(audit, 60)
    first = client.get("/runs")
    older = client.get("/runs?before=" + re.search(r"before=(\d+)", first.text)[1])
    assert listed(first) + listed(older) == run_ids[::-1]
    assert listed(client.get("/runs?show=block")) == run_ids[9::10][::-1]
    assert listed(client.get("/runs", params={"q": "INV-7003"})) == [run_ids[2]]
    assert "No run matches" in client.get("/runs?q=zeppelin").text


@pytest.mark.parametrize("asked", ["$91.80", "91.8 USD", "Where did $91.80 come from?"])
def test_a_trace_shows_the_cell_and_the_call(audit, client, asked):
    run_id = record(audit, invoice_run())
    page = client.get("/trace", params={"q": asked})
    assert listed(page) == [run_id]
    assert re.search(r"<mark[^>]*>91\.8", page.text) and "get_invoice" in page.text


def test_a_review_leaves_the_queue_and_becomes_a_labelled_case(audit, client):
    run_id = record(audit, invoice_run(said="$7.00"))
    assert listed(client.get("/queue")) == [run_id]
    assert "The review is in the ledger" in client.post(f"/runs/{run_id}/reviews", data=REVIEW).text
    assert listed(client.get("/queue")) == []
    (case,) = map(json.loads, client.get("/reviews.jsonl").text.splitlines())
    assert (case["label"]["grounded"], case["label"]["kind"]) == (False, "wrong_value")
    assert (audit.verify().ok, audit.verify().entries) == (True, 2)


def test_a_refused_review_keeps_what_was_typed(audit, client):
    run_id = record(audit, invoice_run())
    page = client.post(f"/runs/{run_id}/reviews", data={**REVIEW, "by": " "})
    assert page.status_code == 422 and "Not the amount." in page.text
    assert audit.get(run_id).grounded is None


def test_complaints_and_a_share_of_passes_are_queued(audit, client):
    passed = record(audit, invoice_run(1))
    sampled = record(audit, invoice_run(2), Policy(ledger={"review_share": 1}))
    assert listed(client.get("/queue")) == [sampled]
    client.post(f"/runs/{passed}/complaints", data={"reason": "I paid that already."})
    assert set(listed(client.get("/queue"))) == {passed, sampled}


def test_a_run_is_found_by_its_own_id_and_gives_its_receipt(audit, client):
    run_id = record(audit, invoice_run(id="ticket/41"))
    assert "What do I owe" in client.get("/runs/ticket/41").text
    assert Receipt.model_validate_json(client.get(f"/runs/{run_id}/receipt.json").text).verify().ok
    assert client.get("/runs/nobody").status_code == 404


def test_an_erased_run_shows_nothing_and_takes_no_review(audit, client):
    run_id = record(audit, invoice_run())
    audit.erase(run_id)
    for path in (f"/runs/{run_id}", "/runs", "/trace?q=INV-7001"):
        assert "91.8" not in client.get(path).text.replace("$91.80", "")  # the search box's hint
    assert client.post(f"/runs/{run_id}/reviews", data=REVIEW).status_code == 410


def test_markup_stays_text_on_every_page(audit, client):
    call = ToolCall(name=MARKUP, arguments={MARKUP: MARKUP}, output={MARKUP: MARKUP, "due": 12.5})
    answer = f"{MARKUP} $12.50 is due. ![x](http://127.0.0.1:9/y.png) [a](javascript:alert(1))"
    run = Run(id=MARKUP, steps=(Message(role="user", text=MARKUP), call), answer=answer)
    run_id = record(audit, run)
    audit.complain(run_id, reason=MARKUP, by=MARKUP, fault=MARKUP)
    for path in ("/", "/runs", "/queue", f"/runs/{run_id}", "/trace?q=12.5", f"/runs?q={MARKUP}"):
        page = client.get(path)
        assert page.status_code == 200
        assert not re.search(r'<script>alert|<img|href="javascript', page.text), path
        assert "default-src 'none'" in page.headers["content-security-policy"]


def test_an_edited_entry_is_not_shown(tmp_path, client_of):
    with Ledger(tmp_path / "audit.db") as ledger:
        run_id = record(ledger, invoice_run())
        with closing(sqlite3.connect(ledger.name)) as db, db:
            db.execute("UPDATE tieout_entries SET content = replace(content, '91.8', '19.8')")
        page = client_of(ledger).get(f"/runs/{run_id}")
    assert page.status_code == 500
    assert "tieout ledger verify" in page.text and "19.8" not in page.text
