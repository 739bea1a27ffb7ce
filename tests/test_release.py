"""Installs tieout as a user does, in a new environment outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import urllib.request
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.heavy

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "fabricated-figure.json"
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd, status=0):
    done = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def install(requirement, home):
    pins = ROOT / "requirements" / "dev.txt"
    python = home / "env" / "bin" / "python"
    pip = (sys.executable, "-m", "pip", "--python", python)
    run(*pip, "install", "--no-compile", "--constraint", pins, requirement, cwd=home)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that whatever git ignores is missing from it too."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "src", folder / "src")
    for name in (".gitignore", "LICENSE", "README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "All"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture
def home(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    return tmp_path


def assert_the_base_install_works(home):
    tieout = home / "env" / "bin" / "tieout"
    assert "tieout serve" in run(tieout, "demo", cwd=home)
    assert "should be: $1,284.50" in run(tieout, "check", EXAMPLE, cwd=home, status=1)
    assert "<html" in run(tieout, "check", EXAMPLE, "--format", "html", cwd=home, status=1)
    assert "[server]" in run(tieout, "serve", cwd=home, status=2)


def test_from_a_git_url(repository, home):
    install(f"git+{repository.as_uri()}", home)
    assert_the_base_install_works(home)


def test_from_a_wheel_and_then_with_the_server(repository, home):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", repository, cwd=home)
    [wheel] = home.glob("tieout-*.whl")
    install(wheel, home)
    assert_the_base_install_works(home)

    install(f"{wheel}[server]", home)
    command = [home / "env/bin/tieout", "serve", "--ledger", "tieout-demo.db", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=home, env=ENVIRONMENT, **pipes) as server:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
            url = next(filter(None, addresses))[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(f"{url}/runs", timeout=60) as page:
                assert "A-1042" in page.read().decode()
            with direct.open(f"{url}/v1/check", EXAMPLE.read_bytes(), timeout=60) as reply:
                assert json.load(reply)["decision"] == "block"
        finally:
            server.terminate()
