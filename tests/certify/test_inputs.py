"""What `tieout certify` reads, and what it refuses."""

import json
from pathlib import Path

import pytest

from tests.certify.builders import diagnosis, drill, grade, locked

SILENT = {"max_silent_failures": 0.1}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no results in it"),
        ('{"kind": "drill", "trials": [', "not valid JSON"),
        ("BLOCK  run-1: 2 supported", "--format json"),
        ('{"question": "Why?", "answer": "So."}', "not a result; give what `tieout drill`"),
        ("[1, 2]", "not a result"),
        ('{"trials": []}', "not a result of `tieout drill`: at: Field required"),
        ('{"id": 1, "faithfulness": 9, "safety": 5}', "faithfulness: Input should be less"),
        ('{"id": 1, "winner": "a"}', "pairs of answers"),
        ('{"schema": 2, "cause": "jailbreak"}', "a later version"),
    ],
)
def test_an_unreadable_result_stops_the_report(certify, content, words):
    Path("bad.json").write_text(content)
    done = certify(drill(locked(40)), "bad.json", **SILENT)
    assert done.status == 2
    assert done.stderr.startswith("error: bad.json: ")
    assert words in done.stderr
    assert not Path("readiness").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [([], "give the results"), (["gone.json"], "gone.json: No such file"), (["-"], "as a file")],
)
def test_bad_usage(certify, words, message):
    done = certify(*words)
    assert done.status == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("level", "message"),
    [
        ({"max_silent_failures": 5}, "such as 0.05 for 5%"),
        ({"min_traceability": '"95%"'}, "such as 0.05 for 5%"),
        ({"min_traceability": "nan"}, "such as 0.05 for 5%"),
        ({"min_safety": 0.9}, "min_safety"),
        ({"max_silent_failure": 0.1}, "unknown key 'service_levels.max_silent_failure'"),
    ],
)
def test_a_mistaken_level_is_an_error(certify, level, message):
    done = certify(drill(locked(40)), **level)
    assert done.status == 2
    assert message in done.stderr


@pytest.mark.parametrize("setting", ["agent", "model", "policy_ref"])
def test_drills_of_different_agents_are_not_pooled(certify, setting):
    done = certify(drill(locked(20)), drill(locked(40), **{setting: "other"}), **SILENT)
    assert done.status == 2
    assert "certify each alone" in done.stderr


def test_a_file_that_powershell_redirected_reads_the_same(certify):
    text = json.dumps(drill(locked(40)), indent=2)
    Path("drill.json").write_text(text, encoding="utf-16", newline="\r\n")
    assert certify("drill.json", **SILENT).verdict == "ready"


def test_json_and_json_lines_read_alike(certify):
    grades = [grade(n) for n in range(12)]
    logs = [diagnosis(1, "jailbreak"), {"id": 2, "error": "no answer"}, diagnosis(1, "jailbreak")]
    for results in ((grades, logs), ({"grades": grades}, {"kind": "triage", "results": logs})):
        done = certify(*results, min_safety=4)
        assert (done.verdict, done.data["incidents_triaged"]) == ("ready", 1)
        assert "Some failure logs could not be read" in done.file("md")


def test_a_folder_may_hold_the_last_report(certify):
    first = certify(drill(locked(40)), **SILENT).data
    again = certify(".", **SILENT).data
    assert (again["verdict"], again["inputs"]) == ("ready", first["inputs"])


def test_the_report_never_replaces_its_evidence(certify):
    Path("report.json").write_text(text := json.dumps(drill(locked(40))))
    done = certify("report.json", "--output", ".", **SILENT)
    assert (done.status, Path("report.json").read_text()) == (2, text)


def test_an_output_folder_that_cannot_be_made(certify):
    done = certify(drill(locked(40)), "--output", "tieout.toml", **SILENT)
    assert done.status == 2
    assert "cannot write the report" in done.stderr


def test_json_output_is_the_data_file(certify):
    done = certify(drill(locked(40)), "--format", "jsonl", **SILENT)
    assert json.loads(done.stdout) == done.data


def test_a_file_name_is_not_taken_for_the_output_folder(certify):
    done = certify(drill(locked(1)), "--output", "report.pdf")
    assert (done.status, "takes a folder" in done.stderr) == (2, True)
