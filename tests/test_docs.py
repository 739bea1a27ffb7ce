"""Runs the examples in README.md and docs/*.md, and compares what they print.

A fenced block opts in by its language:

    console   Each `$ command` runs in a shell, and must print the lines under it (standard output
              and standard error together, at 80 columns). `$ echo $?` gives the last exit status.
    python    Runs, and must print what its `#> ` comments say. With none, it must print the `text`
              block that directly follows it, or else nothing. A page's blocks share their names.
    toml      Must be a valid policy.

A block of another language, such as `sh`, is not run. `<!-- no-run -->` on the line before a block
opts it out. A block of any language with `title="name"` is saved as that file instead of being run.
In expected output `...` stands for any text. Each page runs in a new folder that has `examples/`.
A page that begins with `<!-- needs: all -->` runs among the heavy tests.
"""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tieout import Policy, limits

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r"(?P<skip><!-- no-run -->\n+)?^```(?P<language>\w*)(?P<info>[^\n]*)\n(?P<body>.*?)^```$"
    r"(?=\n+```text\n(?P<printed>.*?)^```$|)",
    re.MULTILINE | re.DOTALL,
)


def assert_prints(actual, expected, example):
    actual, expected = (re.sub(r" +$", "", t.strip("\n"), flags=re.M) for t in (actual, expected))
    pattern = ".*".join(map(re.escape, expected.split("...")))
    if not re.fullmatch(pattern, actual, re.DOTALL):
        assert actual == expected, example


def run_console(session):
    status = 0
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session, re.M):
        done = subprocess.run(
            command.replace("$?", str(status)),
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        status = done.returncode
        assert_prints(done.stdout, expected, command)


def with_its_needs(page):
    is_heavy = page.read_text(encoding="utf-8").startswith("<!-- needs: all -->")
    return pytest.param(page, id=page.name, marks=[pytest.mark.heavy] if is_heavy else [])


@pytest.mark.parametrize("page", [*map(with_its_needs, PAGES)])
def test_examples_print_what_the_page_says(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    names = {}
    for block in BLOCK.finditer(page.read_text(encoding="utf-8")):
        language, body = block["language"], block["body"]
        if block["skip"]:
            continue
        if title := re.search(r'title="(.+?)"', block["info"]):
            Path(title[1]).write_text(body, encoding="utf-8")
        elif language == "console":
            run_console(body)
        elif language == "python":
            exec(compile(body, page.name, "exec"), names)
            commented = "\n".join(re.findall(r"# ?> ?(.*)", body))
            assert_prints(capsys.readouterr().out, commented or block["printed"] or "", body)
        elif language == "toml":
            Policy(**tomllib.loads(body))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_limit_is_stated():
    page = (ROOT / "docs" / "inputs.md").read_text(encoding="utf-8")
    stated = re.findall(r"^\| [^|]+ \| ([\d,]+)", page, re.MULTILINE)
    values = [f"{value:,}" for name, value in vars(limits).items() if name.isupper()]
    assert sorted(stated) == sorted(values)
