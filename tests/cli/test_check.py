"""`tieout check`, from outside."""

import gzip
import json
import os
import subprocess
import sys

import pytest

from tests.formats.builders import assistant, user, with_output
from tieout import __version__
from tieout.cli import jobs


def lines_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def process(*arguments, **settings):
    return subprocess.run([sys.executable, "-m", "tieout", *arguments], check=False, **settings)


@pytest.mark.parametrize(
    ("answer", "flags", "status"),
    [
        ("true", [], 0),
        ("doubtful", [], 0),
        ("false", [], 1),
        ("true", ["--fail-on", "review"], 0),
        ("doubtful", ["--fail-on", "review"], 1),
        ("false", ["--fail-on", "review"], 1),
        ("false", ["--fail-on", "never"], 0),
        ("doubtful", ["--strict"], 1),
    ],
)
def test_exit_status(tieout, save, answer, flags, status):
    assert tieout("check", save("true", answer), *flags).exit_code == status


def test_a_broken_line_has_its_place_in_the_output(tieout, save, folder):
    good = (folder / save("false")).read_text()
    text = f'{good}{{"id": "cut", "messages": [\n{good}'
    result = tieout("check", "-", "--format", "jsonl", "--fail-on", "never", stdin=text)
    first, broken, last = lines_of(result)
    assert first == last
    assert broken.keys() == {"id", "error"}
    assert (broken["id"], broken["error"][:31]) == ("cut", "<stdin>, line 2: not valid JSON")
    assert broken["error"] in result.stderr
    assert "2 answers: 0 pass, 0 review, 2 block, 1 unreadable" in result.stderr
    assert result.exit_code == 2


def test_a_run_that_breaks_the_engine_does_not_end_the_batch(tieout, save, monkeypatch):
    real = jobs.check
    monkeypatch.setattr(
        jobs, "check", lambda run, **k: real(run, **k) if run.id != "run-1" else 1 / 0
    )
    result = tieout("check", save("true", "true"), "--format", "jsonl")
    broken, report = lines_of(result)
    assert "a bug in tieout: ZeroDivisionError" in broken["error"]
    assert (report["decision"], result.exit_code) == ("pass", 2)


def test_json_is_an_object_for_a_file_that_is_one_run_and_else_an_array(tieout, save, folder):
    (folder / "one.json").write_text(json.dumps(with_output("5", "true")))
    report = json.loads(tieout("check", "one.json", "--format", "json").stdout)
    assert (report["schema"], report["id"], report["origin"]) == (1, None, "one.json")
    for runs in (["true"], ["true", "false", "true"]):
        listed = json.loads(tieout("check", save(*runs), "--format", "json").stdout)
        assert listed == lines_of(tieout("check", "runs.jsonl", "--format", "jsonl"))
        assert len(listed) == len(runs)


def test_gzip_on_standard_input(tieout, save, folder):
    packed = gzip.compress((folder / save("true", "false")).read_bytes())
    result = tieout("check", "-", "--format", "jsonl", stdin=packed)
    assert [line["decision"] for line in lines_of(result)] == ["pass", "block"]


def test_all_turns(tieout):
    turns = json.dumps([user(), assistant("false"), user(), assistant("true")])
    assert tieout("check", "-", stdin=turns).exit_code == 0
    result = tieout("check", "-", "--all-turns", "--format", "jsonl", stdin=turns)
    assert [(line["turn"], line["decision"]) for line in lines_of(result)] == [
        (1, "block"),
        (2, "pass"),
    ]


def test_a_named_policy_replaces_the_one_in_the_folder(tieout, save, folder):
    (folder / "tieout.toml").write_text('checks = []\n[rules]\n"custom.false" = "review"')
    (folder / "other.toml").write_text("checks = []")
    assert tieout("check", save("false")).exit_code == 0
    assert tieout("check", save("false"), "--policy", "other.toml").exit_code == 1


@pytest.mark.parametrize("flags", [["a.csv", "b.json"], ["a.csv", "--evidence", "b.json"]])
def test_an_answer_against_several_evidence_files(tieout, folder, flags):
    for name, text in {"a.csv": "price\n5", "b.json": "{}", "text.md": "It is false."}.items():
        (folder / name).write_text(text)
    rest = ("--answer", "text.md", "--format", "json", "--check", "scripted:documents")
    result = tieout("check", "--evidence", *flags, *rest)
    report = json.loads(result.stdout)
    assert (report["id"], report["answer"], result.exit_code) == ("text.md", "It is false.", 1)
    assert [f["reason"] for f in report["findings"][1:]] == ["a.csv=price\n5", "b.json={}"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give a PATH"),
        (["missing.json"], "missing.json: No such file"),
        (["-"], "<stdin>: no runs"),
        (["--answer", "tieout.toml"], "go together"),
        (["runs.jsonl", "--evidence", "tieout.toml"], "go together"),
        (["--answer", "tieout.toml", "--evidence", "gone.csv"], "gone.csv: No such file"),
        (["runs.jsonl", "--policy", "gone.toml"], "gone.toml: No such file"),
        (["runs.jsonl", "--check", "scripted"], "MODULE:NAME"),
        (["runs.jsonl", "--check", "nowhere:f"], "No module named 'nowhere'"),
        (["runs.jsonl", "--check", "scripted:not_callable"], "not callable"),
        (["runs.jsonl", "--format", "xml"], "'xml' is not one of"),
    ],
)
def test_bad_usage(tieout, save, arguments, cause):
    save("true")
    result = tieout("check", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_batch_gives_a_line_for_a_pass_the_working_for_a_fault_and_a_summary(tieout, save):
    assert tieout("check", save("It is true.", "Hello.", "It is false.")).stdout.splitlines() == [
        "PASS   run-1: 1 supported",
        "PASS   run-2: no claim was checked, so nothing is verified",
        "",
        "BLOCK  run-3: 1 contradicted",
        "",
        "  It is [false ✗1].",
        "",
        '  ✗1 "false"  (custom.false, block)',
        "     So.",
        "",
        "  tool calls:  look ok",
        "",
        "3 answers: 2 pass, 0 review, 1 block",
        "  1 passed with no claim checked",
        "  1 custom.false",
    ]


@pytest.mark.parametrize("output", ["text", "jsonl"])
def test_half_a_character_in_a_tool_s_json_text(tieout, folder, output):
    (folder / "tieout.toml").unlink()
    run = with_output('{"error": "timeout \\ud83d", "\\ud83d": 5}', "I've cancelled it.")
    result = tieout("check", "-", "--format", output, stdin=json.dumps(run))
    assert (result.exit_code, result.stderr) == (1, "")


def test_the_version():
    assert process("--version", capture_output=True, text=True).stdout == f"tieout {__version__}\n"


def test_a_narrow_encoding_gets_plain_marks(save):
    narrow = {**os.environ, "PYTHONIOENCODING": "ascii"}
    arguments = ("check", save("Größe: false"), "--check", "scripted:words")
    done = process(*arguments, capture_output=True, text=True, env=narrow)
    assert r"Gr\xf6\xdfe: [false X1]" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_progress_bar_stays_out_of_the_results(save):
    screen, terminal = os.openpty()
    arguments = ("check", save("true", "true", "true"), "--format", "jsonl")
    done = process(
        *arguments, stdout=subprocess.PIPE, stderr=terminal, env={**os.environ, "TERM": "xterm"}
    )
    shown = os.read(screen, 1 << 16).decode()
    os.close(terminal)
    os.close(screen)
    assert "3 runs" in shown
    assert [line["id"] for line in lines_of(done)] == ["run-1", "run-2", "run-3"]


@pytest.mark.parametrize("command", ["check", "eval"])
def test_a_check_may_print_and_may_return_one_finding(command, tieout, save, folder):
    (folder / f"chatty_{command}.py").write_text(
        "from tieout import Finding\n"
        "print('loaded')\n"
        "def one(case):\n"
        "    print('called')\n"
        "    return Finding(rule='custom.one', verdict='contradicted', reason='So.')\n"
    )
    runs = save(("true", {"label": "pass"}))
    result = tieout(command, runs, "--check", f"chatty_{command}:one", "--format", "jsonl")
    assert len(lines_of(result)) == 1 and "loaded\ncalled\n" in result.stderr
    assert "custom.one" in result.stdout and "check.crashed" not in result.stdout


@pytest.mark.parametrize("content", ["", " \n"])
def test_an_empty_evidence_file_is_named(content, tieout, folder):
    (folder / "answer.md").write_text("true")
    (folder / "sales.csv").write_text(content)
    result = tieout("check", "--answer", "answer.md", "--evidence", "sales.csv")
    assert (result.exit_code, result.stderr) == (
        2,
        "error: sales.csv: the evidence file is empty\n",
    )


@pytest.mark.parametrize(
    ("key", "shape"), [("allowed_tools", "a list"), ("tools", "a table"), ("guard", "a table")]
)
def test_a_setting_of_the_wrong_shape_is_told_in_the_words_of_toml(
    key, shape, tieout, save, folder
):
    (folder / "tieout.toml").write_text(f'{key} = "x"')
    assert f"{key}: it should be {shape}" in tieout("check", save("true")).stderr


def test_an_empty_ledger_name_is_refused(tieout, save):
    result = tieout("check", save("true"), "--ledger", "")
    assert result.exit_code == 2 and "it is empty" in result.stderr
