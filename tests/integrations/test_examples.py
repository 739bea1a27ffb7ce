"""Each adapter's example as its user runs it, against a scripted server on loopback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.server.proxy.servers import running_upstream
from tieout import ToolCall

EXAMPLES = sorted((Path(__file__).parents[2] / "examples" / "frameworks").glob("*.py"))


@pytest.mark.heavy
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.stem)
def test_a_wrong_figure_is_repaired(example):
    with running_upstream() as upstream:
        asked = ToolCall(id="call_1", name="get_close", arguments={"ticker": "META"})
        upstream.script += [asked, "META closed at $812.", "META closed at $500."]
        service = {"OPENAI_BASE_URL": f"{upstream.url}/v1", "OPENAI_API_KEY": "none", "MODEL": "m"}
        done = subprocess.run(
            [sys.executable, example], env=os.environ | service, capture_output=True, text=True
        )
    assert done.stdout == "passed - META closed at $500.\n", done.stderr
