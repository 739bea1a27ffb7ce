"""Reports that quote a data file: tables, numbered names and commands."""

import tieout
from tieout import Run, ToolCall


def findings(answer, output):
    report = tieout.check(Run(steps=(ToolCall(name="load", output=output),), answer=answer))
    return {finding.text: finding.verdict for finding in report.findings}


def test_the_number_in_a_name_backs_no_count():
    rules = [{"provision": "Article 13(1)", "duty": "The operator keeps logs of each use. " * 3}]
    assert findings("We kept 13 logs.", rules)["13"] != "supported"
    assert findings("Article 13 says to keep the logs.", rules).get("13") != "unverifiable"


def test_a_command_draws_no_conclusion():
    files = [{"file": "a.json", "kind": "drill"}, {"file": "b.json", "kind": "drill"}]
    assert (
        "contradicted" not in findings("```sh\ndrill --fail-on never > a.json\n```", files).values()
    )
