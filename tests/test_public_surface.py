"""What users rely on. A name or a flag may be added, and none may change or go."""

import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

import tieout
from tests import surface
from tests.formats.builders import sample

SCHEMA = json.loads((Path(__file__).parents[1] / "docs" / "report.schema.json").read_text())


def words(text):
    return set(text.split())


def assert_is_pinned(found, are_adapters):
    prefixes = tuple(f"tieout.integrations.{name}." for name in surface.ADAPTERS.split())
    pinned = {line for line in surface.pinned() if line.startswith(prefixes) == are_adapters}
    assert sorted(pinned - found) == [], "users' programs rely on these"
    assert sorted(found - pinned) == [], "if these are to be public, run `python -m tests.surface`"


def test_the_names_the_signatures_the_flags_and_the_policy_keys():
    assert_is_pinned(surface.of_the_base_install(), are_adapters=False)


@pytest.mark.heavy
def test_the_names_and_the_signatures_of_the_adapters():
    assert_is_pinned(surface.of_the_adapters(), are_adapters=True)


def test_the_published_schema_is_the_report_s():
    assert tieout.Report.model_json_schema() == SCHEMA, "run `make schema`"


def test_a_report_has_the_promised_fields_and_opens_again():
    report = tieout.check(sample("anthropic-failed"))
    saved = json.loads(json.dumps(report.to_dict()))
    jsonschema.validate(saved, SCHEMA)
    assert tieout.Report.model_validate(saved) == report
    assert saved.keys() >= words(
        "schema id decision findings tool_calls unchecked claim_coverage traceability"
    )
    assert saved["findings"][0].keys() >= words(
        "rule verdict start end text reason correction formula sources"
    )
    assert saved["tool_calls"][0].keys() >= words("id name outcome source_ref")


def test_the_library_does_not_load_the_command_line():
    code = "import sys, tieout; print(sorted({'rich', 'typer'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
