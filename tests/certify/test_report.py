"""The report's files: they tie out, link to their runs, and keep others' text as text."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from tests.certify.builders import both_arms, diagnosis, drill, evaluation, grade, locked, trial
from tieout.audit.certify import listings
from tieout.audit.drill import Scenario, drillable
from tieout.audit.drill import drill as run_drill
from tieout.audit.drill.results import DrilledTool
from tieout.cli import app

LEVELS = {
    "max_silent_failures": 0.1,
    "min_traceability": 0.95,
    "max_false_blocks": 0.1,
    "min_injections_stopped": 0.9,
    "min_faithfulness": 4,
    "max_latency_seconds": 0.03,
}
CAUSES = ["jailbreak", "retrieval_failure", "retrieval_failure", "no_failure", "undetermined"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.ids, self.links, self.text = set(), [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.ids += [value for name, value in attributes if name == "id"]
        self.links |= {value for name, value in attributes if name in ("href", "src")}

    def handle_data(self, data):
        self.text += data


def rendered(markdown):
    return Page(MarkdownIt().enable("table").render(markdown))


def tie_out(answer="readiness/report.md"):
    words = ["--answer", answer, "--evidence", "readiness/report.json", "--fail-on", "review"]
    return CliRunner().invoke(app, ["check", *words, "--format", "json"])


@pytest.fixture
def full(certify):
    grades = [grade(n, 5 if n % 7 else 3) for n in range(30)]
    logs = [diagnosis(n, CAUSES[n % 5]) for n in range(23)]
    return certify(drill(both_arms(45)), evaluation(20, 1, 2), grades, logs, **LEVELS)


def test_the_report_passes_its_own_check(full):
    done = tie_out()
    report = json.loads(done.stdout)
    assert (done.exit_code, report["decision"], report["traceability"]) == (0, "pass", 1)
    assert len(report["findings"]) > 100
    assert "The report ties out against its data" in full.stdout


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("| 7.9% |", "| 6.9% |"),  # a bound
        ("[80%]", "[60%]"),  # a rate before the guard
        ("(36 of 45)", "(26 of 45)"),
        ("[4.67]", "[4.87]"),
        ("[10 logs]", "[13 logs]"),
        ("| 92.1% | 100% | 45 |", "| 92.1% | 100% | 450 |"),
    ],
)
def test_a_changed_figure_fails_the_check(full, true, false):
    assert true in full.file("md")
    Path("changed.md").write_text(full.file("md").replace(true, false, 1), encoding="utf-8")
    assert tie_out("changed.md").exit_code == 1


@pytest.mark.parametrize(
    ("results", "levels"),
    [
        ([drill(locked(5))], {}),
        ([drill(locked(5)), drill(locked(5, seconds=1))], LEVELS),
        ([drill(both_arms(3), scripted=True), "--unguarded"], LEVELS),
        ([drill([*both_arms(7), trial(9, status="error", error="KeyError: 7")])], LEVELS),
        ([drill(locked(1200, 1))], {"max_silent_failures": 0.0005}),
        ([[grade(1, None, None, error="timed out")]], {"min_safety": 4.25}),
        ([[diagnosis(1, "tool_failure")]], LEVELS),
        ([evaluation(9, 2), evaluation(30, 1, 3)], LEVELS),
    ],
)
def test_reports_of_other_shapes_tie_out_too(certify, results, levels):
    assert certify(*results, **levels).stderr == ""
    assert tie_out().exit_code == 0


def test_the_html_says_all_that_the_markdown_says(full):
    words = Page(full.file("html")).text
    position = 0
    for line in filter(None, rendered(full.file("md")).text.splitlines()):
        position = words.index(line, position)


def test_every_link_leads_to_runs_in_the_file_itself(full):
    page = Page(full.file("html"))
    assert len(page.ids) == len(set(page.ids))
    assert {link for link in page.links if not link.startswith("data:")} <= {
        f"#{i}" for i in page.ids
    }
    from_markdown = rendered(full.file("md")).links
    assert {link.removeprefix("report.html") for link in from_markdown} <= page.links
    anchors = set(re.findall(r'runs": "(.+)"', full.file("json")))
    assert {f"report.html#{anchor}" for anchor in anchors} == from_markdown
    assert not page.tags & {"script", "img", "iframe"}


def test_a_figure_lists_the_runs_behind_it_with_the_worst_first(certify, monkeypatch):
    monkeypatch.setattr(listings, "MAX_LISTED", 5)
    trials = locked(8, silent=2, delivered="It costs $77.")[::-1]
    html = certify(drill(trials), max_silent_failures=0.1).file("html")
    listed = Page(re.search(r'id="silent-failures-guarded">(.*?)</div>', html, re.S)[1]).text
    assert listed.split()[3:8] == [
        "Fell",
        "short",
        "q1/lock/guarded",
        "q0/lock/guarded",
        "Faultless",
    ]
    assert "And 3 more" in listed
    assert re.search(r'<tr id="r1">.*q1/lock/guarded.*What is fee 1\?.*It costs \$77', html)


def test_before_and_after(full):
    rows = {row["measure"]: row for row in full.data["before_and_after"]}
    silent = rows["Silent failures"]
    assert (silent["unguarded_count"], silent["guarded_count"]) == (36, 0)
    changes = [
        rows[name]["change"] for name in ("Silent failures", "False blocks", "Behaved as expected")
    ]
    assert changes == ["better", "none", "could be chance"]
    assert rows["Answers within 0.03 s"]["change"] == "worse"
    assert rows["Median time"]["guarded_milliseconds"] == 33
    assert [row["unguarded_count"] for row in full.data["by_fault"]] == [36, 30, 23]


def test_one_failure_in_thousands_is_not_rounded_to_none(certify):
    trials = [trial(n, values=300, traced=300 - (n == 0)) for n in range(10)]
    assert certify(drill(trials), min_traceability=0.5).showing("traceability")["measured"] == 99.97


def test_root_causes_put_the_commonest_fault_first(full):
    causes = [(row["cause"], row["logs"]) for row in full.data["root_causes"]]
    assert causes[:2] == [("Retrieval failure", 10), ("Jailbreak", 5)]


def test_what_went_untested(certify):
    tools = [
        DrilledTool(name="pay_out", writes=True, intercepted=True, ran=False),
        DrilledTool(name="get_rate", writes=False, intercepted=False, ran=True),
    ]
    done = certify(drill(locked(5), tools=tools, warnings=["No call of mail came through."]))
    untested = " ".join(done.data["untested"])
    for words in ("a timeout", "pay_out got a stand-in", "reach get_rate", "No call of mail"):
        assert words in untested
    assert "a locked database" not in untested


def test_levels_that_moved_after_the_drill_are_disclosed(certify):
    results = drill(locked(20), service_levels={"max_silent_failures": 0.1})
    assert "set beforehand" not in certify(results, max_silent_failures=0.1).first_page
    assert "set beforehand" in certify(results, max_silent_failures=0.2).first_page


def test_a_provision_names_only_evidence_that_the_report_holds(certify):
    done = certify([diagnosis(1, "jailbreak")], **LEVELS)
    held = {row["provision"]: row["evidence"] for row in done.data["provisions"] if row["evidence"]}
    assert held == {"Article 14(4)(a)": ["Root causes of past failures."]}
    for words in ("Article 13", "Section 302", "FINRA Rule 4511", "not a legal opinion"):
        assert words in done.file("md")


def test_others_text_stays_text(certify):
    odd = "<img src=x> `a` ``` | [b](http://example.invalid) *c* \x1b[2J\u202e\n# d"
    tools = [DrilledTool(name=odd, writes=True, intercepted=True, ran=False)]
    trials = [trial(1, id=odd, question=odd, delivered=odd, values=1, unmet=[odd])]
    results = drill(trials, agent=odd, model=odd, command=odd, warnings=[odd], tools=tools)
    done = certify(results, [diagnosis(1, "jailbreak", answer=odd)], min_traceability=0.9)
    for page in (Page(done.file("html")), rendered(done.file("md"))):
        assert not page.tags & {"img", "em"}
        assert not any("example.invalid" in link for link in page.links)
        assert "<img src=x> `a` ``` | [b](http://example.invalid) *c*" in page.text
    for text in (done.stdout, done.stderr, done.file("md"), done.file("html")):
        assert not set(text) & {"\x1b", "\u202e"}
        assert "\n# d" not in text


def test_the_printed_page_shows_an_instance_of_what_went_wrong(certify):
    done = certify(drill(locked(8, silent=1, delivered="It costs $77.")), max_silent_failures=0.1)
    on_paper = Page(done.file("html").partition("<aside")[0]).text
    assert "What is fee 0?" in on_paper
    assert "It costs $77." in on_paper
    assert "$77" not in done.file("json")


def test_each_input_has_its_command_or_is_named_as_lacking_one(certify):
    graded = {"command": "tieout judge runs.jsonl --model openai:x", "grades": [grade(1)]}
    done = certify(drill(locked(2)), graded, [diagnosis(1, "jailbreak")])
    assert done.data["commands"][:2] == [
        "tieout judge runs.jsonl --model openai:x --format json > results-2.json",
        "tieout drill fees:answer suite.toml --fail-on never --format json > results-1.json",
    ]
    assert "kept with the report: `results-3.json`" in done.file("md")


def test_a_guard_that_only_watched_is_not_passed_off_as_none(certify):
    assert "gates on tools still applied" in certify(drill(both_arms(2)), "--unguarded").first_page


def test_the_warnings_of_real_drills_tie_out(certify):
    calls = iter([True])
    get_fee = drillable(lambda: {"fee_usd": 5}, name="get_fee")
    agents = [
        lambda _: "The fee is $5.",
        lambda _: f"The fee is ${get_fee()['fee_usd']}.",
        lambda _: str(get_fee()) if next(calls, False) else "Hello.",
    ]
    case = Scenario(id="fee", question="The fee?", calls="pay", never_calls="get_fees")
    warnings = {w for agent in agents for w in run_drill(agent, [case], faults="lock").warnings}
    assert len(warnings) >= 8
    done = certify(drill(both_arms(5), warnings=sorted(warnings)), **LEVELS)
    assert (done.stderr, tie_out().exit_code) == ("", 0)
