"""`check --ledger`, `trace` and `ledger`, from outside."""

import csv
import io
import json

import pytest
from typer.testing import CliRunner

from tests.ledger.runs import invoice_run, record
from tieout import Message, Run
from tieout.cli import app

HOSTILE = ['=HYPERLINK("http://x")', "+1", "-2", "@SUM(A1)", "\t=1", " =1", "ok;=1+1", "＝1"]


@pytest.fixture
def tieout(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        done = CliRunner().invoke(app, [*map(str, words), "--ledger", db], catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run


@pytest.fixture
def checked(tieout, tmp_path):
    runs = [invoice_run(1), invoice_run(2, "50.00", "$60.00")]
    (tmp_path / "runs.jsonl").write_text("".join(f"{run.model_dump_json()}\n" for run in runs))
    return lines(tieout("check", "runs.jsonl", "--format", "jsonl", status=1))


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_trace_gives_the_finding_and_its_run(tieout, checked):
    (line,) = lines(tieout("trace", "91.8", "--format", "jsonl"))
    assert (line["id"], line["run_id"], line["text"]) == ("run-1", checked[0]["run_id"], "$91.80")
    assert (line["sources"][0]["pointer"], line["calls"][0]["name"]) == (
        "/amount_due",
        "get_invoice",
    )
    assert "[$91.80]" in tieout("trace", "$91.80").stdout
    assert json.loads(tieout("trace", "5.55", "--format", "json").stdout) == []
    assert "single quotes" in tieout("trace", "1.80").stderr


def test_tampering_fails_verify_replay_and_export(tieout, checked, sql):
    assert "2 entries as written" in tieout("ledger", "verify").stdout
    assert "2 the same" in tieout("ledger", "replay").stdout
    sql("UPDATE tieout_entries SET content = replace(content, '60.00', '50.00')")
    for command in ("verify", "replay", "export"):
        assert "entry 2 was edited" in tieout("ledger", command, status=1).output


def test_replay_under_another_policy(tieout, checked, tmp_path):
    (tmp_path / "loose.toml").write_text("[tolerance]\nabsolute = 10")
    assert (
        "1 block -> pass" in tieout("ledger", "replay", "--policy", "loose.toml", status=1).stdout
    )


def test_exports(tieout, checked, ledger):
    def export(form):
        return lines(tieout("ledger", "export", "--format", form))

    verified = [{v["text"]: v["verified"] for v in line["values"]} for line in export("jsonl")]
    assert (verified[0]["$91.80"], verified[1]["$60.00"]) == (True, False)
    record(ledger, Run(answer="It is 5."))
    azure, ragas = export("azure"), export("ragas")
    assert azure[0]["query"] == ragas[0]["user_input"] == "What do I owe on INV-7001?"
    assert "91.8" in azure[0]["context"]
    assert "91.8" in ragas[0]["retrieved_contexts"][0]
    assert azure[2]["context"] == "No evidence was available."


def test_reviews_become_cases_for_eval(tieout, checked, ledger):
    ledger.review(checked[1]["run_id"], grounded=False, by="a", reason="Wrong.", fault="fabricated")
    cases = tieout("ledger", "export", "--format", "labels").stdout
    scored = CliRunner().invoke(app, ["eval", "-", "--format", "json"], input=cases)
    assert json.loads(scored.stdout)["score"]["caught_by_kind"]["fabricated"]["count"] == 1


def test_an_empty_export_says_why(tieout, checked):
    done = tieout("ledger", "export", "--format", "labels")
    assert (done.stdout, "only a reviewed run" in done.stderr) == ("", True)
    assert tieout("ledger", "export").stderr == ""


def test_no_cell_of_the_csv_is_a_formula(tieout, ledger):
    for text in HOSTILE:
        record(ledger, Run(id=text, steps=(Message(role="user", text=text),), answer=text))
    written = tieout("ledger", "export", "--format", "csv").stdout_bytes.decode("utf-8-sig")
    for delimiter in ",;\t":
        cells = [
            cell for row in csv.reader(io.StringIO(written), delimiter=delimiter) for cell in row
        ]
        assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))] == []
    assert "'=HYPERLINK" in written


def test_a_signed_receipt_from_end_to_end(tieout, checked, tmp_path):
    assert CliRunner().invoke(app, ["ledger", "keygen", "k"]).exit_code == 0
    assert CliRunner().invoke(app, ["ledger", "keygen", "k"]).exit_code == 2
    signed = tieout("ledger", "checkpoint", "--key", "k").stdout
    (tmp_path / "points").write_text(signed * 2, encoding="utf-16")
    assert (
        "vouches"
        in tieout("ledger", "verify", "--checkpoint", "points", "--public-key", "k.pub").stdout
    )
    receipt = tieout("ledger", "export", "run-1", "--format", "receipt", "--checkpoint", "points")
    for text, status in (
        (receipt.stdout, 0),
        (receipt.stdout.replace("91.8", "19.8"), 1),
        ("{}", 2),
    ):
        (tmp_path / "receipt").write_text(text)
        tieout("ledger", "verify", "--receipt", "receipt", "--public-key", "k.pub", status=status)


def test_erase_takes_every_name_or_none(tieout, checked):
    assert "no run 'run-9'" in tieout("ledger", "erase", "run-1", "run-9", status=2).stderr
    assert len(lines(tieout("ledger", "export"))) == 2
    tieout("ledger", "erase", "run-1")
    assert [line["id"] for line in lines(tieout("ledger", "export"))] == ["run-2"]
    assert "1 run erased" in tieout("ledger", "verify").stdout


def test_reading_makes_no_ledger(tieout, tmp_path):
    for words in (["ledger", "verify"], ["trace", "5"], ["ledger", "export"]):
        tieout(*words, status=2)
    assert list(tmp_path.iterdir()) == []
