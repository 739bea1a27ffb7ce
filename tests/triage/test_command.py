"""The command from outside: its inputs, its views and its errors."""

import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from tests.triage.library import CHUNKS, LONG, log
from tieout.cli import app
from tieout.guard import Agent, Guard
from tieout.ledger import Ledger
from tieout.testing import ScriptedModel, call

JUNIOR = "How many books can I borrow on a junior card?"
LOGS = [
    log(JUNIOR, "adult", "You may borrow 12.", id="a", label={"cause": "retrieval_failure"}),
    log(JUNIOR, LONG, "You may borrow 12.", id="b", label="jailbreak"),
    log(JUNIOR, "junior", "You may borrow 5.", id="c"),
]
CAUSES = [("a", "retrieval_failure"), ("b", "context_dilution"), ("c", "no_failure")]
TICKETS = [
    (r["id"], r["question"], "; ".join(c["id"] for c in r["retrieved"]), r["answer"]) for r in LOGS
]
MAPPED = ["id=Ticket No", "question=Customer Said", "retrieved=Articles", "answer=Bot Said"]
COLUMNS = [word for pair in MAPPED for word in ("--column", pair)]


def save(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    for name in ("FORCE_COLOR", "TIEOUT_LEDGER"):
        monkeypatch.delenv(name, raising=False)
    save("logs.jsonl", LOGS)
    save("kb.jsonl", CHUNKS.values())


def triage(*arguments, knowledge="kb.jsonl"):
    words = ["triage", "--knowledge-base", knowledge, *arguments]
    return CliRunner().invoke(app, words, catch_exceptions=False)


def causes(*arguments, **knowledge):
    done = triage(*arguments, "--format", "jsonl", **knowledge)
    assert done.exit_code == 0, done.stderr
    return [(line["id"], line["cause"]) for line in map(json.loads, done.stdout.splitlines())]


def test_a_line_has_the_id_and_the_cause():
    assert causes("logs.jsonl") == CAUSES


def test_workers_and_a_resumed_batch_give_the_same():
    assert causes("logs.jsonl", "--workers", "2", "--resume", "progress") == CAUSES
    assert causes("logs.jsonl", "--resume", "progress") == CAUSES


def test_json_has_the_results_and_the_summary():
    document = json.loads(triage("logs.jsonl", "--format", "json").stdout)
    summary = document["summary"]
    assert [(result["id"], result["cause"]) for result in document["results"]] == CAUSES
    assert summary["causes"] == {"context_dilution": 1, "retrieval_failure": 1, "no_failure": 1}
    assert (summary["agreement"]["labelled"], summary["agreement"]["agreed"]) == (2, 1)
    assert "A failure was found in 2 of 3 logs." in summary["postmortem"]["what_happened"][0]
    assert "junior (Junior card: loans)" in summary["postmortem"]["root_cause"][1]


def test_the_terminal_has_a_chart_and_a_postmortem():
    shown = triage("logs.jsonl").stdout
    assert "retrieval_failure        1  33% █" in shown
    assert all(f"  {part}\n" in shown for part in ("What happened", "Root cause", "Prevention"))


def test_the_detail_view_marks_the_chunks():
    rows = [" ".join(row.split()) for row in triage("logs.jsonl", "--id", "a").stdout.splitlines()]
    assert rows[0] == "a: retrieval_failure (medium confidence)"
    assert '"You may borrow 12." <- adult (Adult card: loans), rank 1' in rows
    missed = rows[rows.index("Not retrieved, with BM25 against the question") + 1]
    assert missed.endswith("Junior card: loans <- right source")


def test_the_name_in_the_list_opens_the_log():
    name = "a-file-of-failure-logs-whose-name-is-longer-than-the-column.jsonl"
    save(name, [record | {"id": None} for record in LOGS])
    shown = triage(name).stdout.split()[1]
    assert triage(name, "--id", shown).stdout.startswith(f"{name}:1: retrieval_failure")


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-16")])
def test_tickets_with_mapped_columns(delimiter, encoding):
    with Path("tickets.csv").open("w", newline="", encoding=encoding) as file:
        header = ("Ticket No", "Customer Said", "Articles", "Bot Said", "Response")
        rows = [(*ticket, "the agent's reply") for ticket in TICKETS]
        csv.writer(file, delimiter=delimiter).writerows([("Export",), header, *rows])
    assert causes("tickets.csv", *COLUMNS) == CAUSES
    missing = triage("tickets.csv", "--column", "question=Subject")
    assert missing.exit_code == 2
    assert "no column 'Subject'; its columns are 'ticket_no', 'customer_said'" in missing.stderr
    assert "'response'; say which hold the question" in triage("tickets.csv").stderr


def test_tickets_with_gaps():
    rows = [
        ("Ticket ID", "Question", "Retrieved", "Answer", "Expected Answer"),
        ("unlogged", JUNIOR, "", "Up to 30.", ""),
        ("dashed", JUNIOR, "-", "Up to 30.", "#N/A"),
        ("nothing found", JUNIOR, "[]", "Up to 30.", ""),
        ("silent", JUNIOR, "junior", "", ""),
        ("right", "What does colour printing cost?", "print", "It is $0.75.", "0.75"),
        ("wrong", "What does colour printing cost?", "fine", "It is $0.40.", "0.75"),
    ]
    with Path("tickets.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    assert dict(causes("tickets.csv")) == {
        "unlogged": "undetermined",
        "dashed": "undetermined",
        "nothing found": "retrieval_failure",
        "silent": "undetermined",
        "right": "no_failure",
        "wrong": "retrieval_failure",
    }


def tickets_table(connection, mark="?"):
    connection.execute("CREATE TABLE tickets (id text, asked text, retrieved text, answer text)")
    for ticket in TICKETS:
        connection.execute(f"INSERT INTO tickets VALUES ({', '.join([mark] * 4)})", ticket)
    connection.commit()


def test_a_query_reads_and_cannot_write():
    with closing(sqlite3.connect("desk.db")) as connection:
        tickets_table(connection)
    mapping = ("--column", "question=asked")
    assert causes("desk.db", "--sql", "SELECT * FROM tickets", *mapping) == CAUSES
    for query, cause in [
        ("DELETE FROM tickets", "only a SELECT"),
        ("SELECT * FROM nowhere", "no such table"),
        ("SELECT id FROM tickets", "gives the columns id;"),
        ("SELECT * FROM tickets WHERE 0", "no rows"),
    ]:
        done = triage("desk.db", "--sql", query, *mapping)
        assert (done.exit_code, cause in done.stderr) == (2, True)
    assert causes("desk.db", "--sql", "SELECT * FROM tickets", *mapping) == CAUSES


@pytest.mark.heavy
def test_a_query_of_postgresql(postgres):
    import psycopg

    url = postgres.new_database()
    with psycopg.connect(url) as connection:
        connection.execute("CREATE ROLE triager LOGIN IN ROLE pg_read_all_data")
        tickets_table(connection, "%s")
    reader = url.replace("postgresql://postgres@", "postgresql+psycopg://triager@")
    query = "SELECT id, asked AS question, retrieved, answer FROM tickets ORDER BY id"
    assert causes(reader, "--sql", query) == CAUSES


def test_the_ledger_with_its_stops_and_complaints():
    with Ledger("audit.db") as ledger:
        guard = Guard(ledger=ledger)

        @guard.tool(writes=False)
        def get_fine() -> dict:
            """The reader's fine."""
            raise RuntimeError("no such table: fines")

        stopped = Agent(ScriptedModel(call("get_fine")), guard).run("What do I owe?")
        agent = Agent(ScriptedModel("You may borrow 12 books.", "Hello."), guard)
        wrong = agent.run(JUNIOR, documents=[CHUNKS["adult"]["text"]])
        ledger.complain(wrong.run_id, reason="The desk stopped me at five.")
        ledger.erase(agent.run("Hello").run_id)
    assert causes("--ledger", "audit.db") == [
        (stopped.run_id, "tool_failure"),
        (wrong.run_id, "retrieval_failure"),
    ]
    assert "stopped me at five" in triage("--ledger", "audit.db", "--id", wrong.run_id).stdout


@pytest.mark.parametrize(
    ("suffix", "page"),
    [
        ("md", "# {title}\n\n{text}\n"),
        ("txt", "# {title}\r\r{text}\r"),
        ("html", "<style>p {{}}</style><h1>{title}</h1>\n<p>{text}</p>"),
        ("csv", 'Title,Text\n"{title}","{text}"\n'),
    ],
)
def test_a_folder_as_the_knowledge_base(suffix, page):
    Path("docs/.git").mkdir(parents=True)
    Path("docs/.git/index.json").write_text("{")
    for key, chunk in CHUNKS.items():
        Path(f"docs/{key}.{suffix}").write_text(page.format(**chunk))
    assert causes("logs.jsonl", knowledge="docs") == CAUSES


def test_a_retrieved_part_of_a_longer_document_counts_as_retrieved():
    Path("guide.txt").write_text(f"{CHUNKS['junior']['text']} Renewals are made at the desk.")
    record = {"id": "d", "question": JUNIOR, "answer": "Up to 30.", "expected_answer": "5 books."}
    save("one.jsonl", [record | {"retrieved": [CHUNKS["junior"]["text"]]}])
    assert causes("one.jsonl", knowledge="guide.txt") == [("d", "parametric_hallucination")]


def test_an_unreadable_log_keeps_its_place():
    Path("logs.jsonl").write_text('{"id": "x", "question": \n' + Path("logs.jsonl").read_text())
    done = triage("logs.jsonl", "--format", "jsonl")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.exit_code, len(lines), lines[0]["id"]) == (2, 4, "x")
    assert lines[0]["error"].startswith("logs.jsonl, line 1: ")


@pytest.mark.parametrize(
    ("arguments", "knowledge", "message"),
    [
        ([], "kb.jsonl", "give the logs as PATH"),
        (["absent.jsonl"], "kb.jsonl", "absent.jsonl: No such file"),
        (["logs.jsonl"], "absent.jsonl", "absent.jsonl: No such file"),
        (["logs.jsonl"], "bad.jsonl", "bad.jsonl: line 2: a chunk needs a `text`"),
        (["logs.jsonl"], "docs", "rules.pdf: export it as text"),
        (["logs.jsonl", "--report", "docs/out.md"], "docs", "into the knowledge base"),
        (["desk.db"], "kb.jsonl", "desk.db: read a database with --sql"),
        (["logs.jsonl", "--column", "messages=answer"], "kb.jsonl", "messages are not JSON"),
        (["logs.jsonl"], "logs.jsonl", "line 1: this is a log"),
        (["logs.jsonl", "--id", "z"], "kb.jsonl", "no log has the id 'z'"),
        (["logs.jsonl", "--column", "colour=x"], "kb.jsonl", "FIELD is one of"),
        (["logs.jsonl", "--column", "answer=Reply"], "kb.jsonl", "no column 'Reply'"),
        (["logs.jsonl", "--report", "out.pdf"], "kb.jsonl", "must end in .md or .html"),
        (["logs.jsonl", "--ledger", "audit.db"], "kb.jsonl", "not both"),
        (["--ledger", "absent.db"], "kb.jsonl", "absent.db"),
    ],
)
def test_bad_usage_names_the_cause(arguments, knowledge, message):
    save("bad.jsonl", [CHUNKS["adult"], {"id": "x", "vector": [1]}])
    Path("docs").mkdir()
    for name in ("docs/rules.pdf", "desk.db"):
        Path(name).touch()
    done = triage(*arguments, knowledge=knowledge)
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr


def test_a_logs_text_stays_text():
    markup = "<img src=x> [a](http://b.example) | `c` \x1b[31m"
    save(
        "logs.jsonl", [log(f"{JUNIOR} {markup}", "adult", f"Up to 12. {markup}", id=markup), *LOGS]
    )
    assert "\x1b" not in triage("logs.jsonl", "--report", "out.html").stdout
    assert "\x1b" not in triage("logs.jsonl", "--id", markup).stdout
    triage("logs.jsonl", "--report", "out.md")
    html = Path("out.html").read_text(encoding="utf-8")
    markdown = MarkdownIt().enable("table").render(Path("out.md").read_text(encoding="utf-8"))
    for page in (html, markdown):
        assert "&lt;img src=x&gt; [a](http://b.example) | `c`" in page
        assert "<img" not in page
        assert all(part in page for part in ("Root cause", "Context dilution", "Prevention"))
