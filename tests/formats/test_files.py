"""Files as people, Windows and exporters save them."""

import gzip
import json

import pytest

from tests.formats.builders import assistant, documents_of, sample, user, with_output
from tieout import InputError
from tieout.formats import files, json_files, json_text, text_files
from tieout.formats.files import entry_of, find_files, read_answer_and_evidence, read_entries

ANSWERS = ["Größe: 5 €.", "It is “6”."]
RUNS = [{"id": n, "messages": with_output("5", answer)} for n, answer in enumerate(ANSWERS)]


def lines(values, end="\n", **style):
    return "".join(json.dumps(value, ensure_ascii=False, **style) + end for value in values)


@pytest.fixture
def read(tmp_path):
    def read(content, name="runs.jsonl"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_entries(path))

    return read


def answers(entries):
    return [entry.run.answer if entry.run else entry.error for entry in entries]


@pytest.mark.parametrize("name", ["runs.jsonl", "runs.json", "runs.log"])
@pytest.mark.parametrize(
    "text",
    [
        lines(RUNS),
        lines(RUNS, "\r\n\r\n"),
        lines(RUNS, "\r"),
        lines(RUNS).rstrip(),
        lines([RUNS]),
        lines([RUNS], indent=2),
        lines(RUNS, indent=2),
        lines([run["messages"] for run in RUNS]),
        lines([run["messages"] for run in RUNS], indent=2),
        lines([[run["messages"] for run in RUNS]]),
        "[\n" + lines(RUNS, ",\n")[:-2] + "\n]",
    ],
    ids=range(11),
)
def test_layouts_are_told_by_content(read, text, name):
    assert answers(read(text, name)) == ANSWERS


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings(read, encoding, pack):
    assert answers(read(pack(lines(RUNS).encode(encoding)))) == ANSWERS


@pytest.mark.parametrize("name", ["runs.jsonl", "runs"])
@pytest.mark.parametrize("position", [0, 1, 2])
@pytest.mark.parametrize(
    "broken", ['{"id": "x", "messages": [', "oops", "[" * 5000, "7", "{}"], ids=range(5)
)
def test_a_broken_line_is_reported_and_the_rest_are_read(read, broken, position, name):
    text = lines(RUNS).splitlines()
    text.insert(position, broken)
    entries = read("\n".join(text), name)
    bad = entries.pop(position)
    assert f"{name}, line {position + 1}: " in bad.problem
    assert bad.id == ("x" if "x" in broken else None)
    assert answers(entries) == ANSWERS


def test_values_that_cross_the_edge_of_the_buffer(read, monkeypatch):
    monkeypatch.setattr(json_files, "PIECE_CHARS", 7)
    monkeypatch.setattr(text_files, "PIECE_CHARS", 7)
    for text, name in ((lines([RUNS * 20]), "runs.json"), (lines(RUNS * 20), "runs.jsonl")):
        assert answers(read(text, name)) == ANSWERS * 20


def test_bad_syntax_in_a_document_names_its_line(read):
    text = lines([RUNS], indent=1).replace('"id": 1', '"id": oops')
    first, bad = read(text, "runs.json")
    assert first.run.answer == ANSWERS[0]
    assert f"at line {text[: text.index('oops')].count(chr(10)) + 1}" in bad.error


def test_a_conversation_that_is_cut_short_is_not_checked(read):
    turns = [user(), assistant("First."), user(), assistant("Second.")]
    (cut,) = read(json.dumps(turns, indent=1)[:-70], "run.json")
    assert cut.run is None
    (damaged,) = read(lines(turns[:2]) + "{oops\n" + lines(turns[2:]))
    assert (damaged.run, damaged.line) == (None, 3)


def test_one_message_on_each_line(read):
    assert answers(read(lines(with_output("5")))) == ["It is 5."]
    mixed = [{**m, "session_id": s} for m in with_output("5") for s in "ab"]
    assert [(entry.id, entry.run.answer) for entry in read(lines(mixed))] == [
        ("a", "It is 5."),
        ("b", "It is 5."),
    ]


@pytest.mark.parametrize("layout", [lines, json.dumps, lambda spans: lines(spans, indent=4)])
def test_spans_are_gathered_by_trace(read, layout):
    other = {"context": {"trace_id": "0x1"}, "attributes": {"http.method": "GET"}}
    pairs = zip(sample("otel-genai-ok"), sample("openinference-failed"), strict=True)
    entries = read(layout([other, *(span for pair in pairs for span in pair)]))
    assert [entry.run.answer[:4] for entry in entries] == ["META", "Your"]
    assert entries[1].id == "5c73057b0e6ccc2a1f1bfe0a251a0593"


def test_otlp_batches_on_lines(read):
    entries = read(lines([sample("otel-genai-otlp-ok"), sample("otel-genai-otlp-failed")]))
    assert [entry.run.answer[:4] for entry in entries] == ["META", "Your"]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("above", ["", "sep=@\r\n", "Export of March@@\r\n@@\r\n\r\n"])
def test_csv(read, delimiter, above):
    first = 'How?@"[""a, 1"", ""b""]"@"One;\r\ntwo."'
    rows = above + "\r\n".join(["Question @ Contexts@ANSWER", first, "@@", "Why?@c@Größe.", ""])
    entries = read(rows.replace("@", delimiter).encode("cp1252"), "runs.csv")
    assert answers(entries) == ["One;\r\ntwo.", "Größe."]
    assert documents_of(entries[0].run) == [("context 1", "a, 1"), ("context 2", "b")]
    assert entries[1].line == above.count("\n") + 5


def test_bad_csv_rows_are_reported_and_the_rest_are_read(read):
    rows = 'id,context,answer\n1,a,It is 1,000.\n2,b,"x"y\n3,c,Fine.\n4,d,"open\n'
    entries = read(rows, "runs.csv")
    assert [(entry.line, bool(entry.run)) for entry in entries] == [
        (2, False),
        (3, False),
        (4, True),
        (5, False),
    ]
    assert (entries[0].id, entries[0].error[:23]) == ("1", "4 cells under 3 headers")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no runs"),
        (b" \n", "no runs"),
        (b"[]", "no runs"),
        (b"a,b\n1,2\n", "formats understood"),
        (b"context,answer,Answer\n", "'answer' twice"),
        (b"PK\x03\x04....", "such as .xlsx"),
        (b"%PDF-1.7", "a PDF cannot be read; export it"),
        (bytes(range(256)), "a binary file"),
        (gzip.compress(lines(RUNS).encode())[:-20], "cut short"),
        (gzip.compress(b" " * 20_000_000), "500 times its size"),
    ],
    ids=range(10),
)
def test_files_that_hold_no_run(read, content, cause):
    (entry,) = read(content, "input")
    assert cause in entry.error


def test_an_overlong_line_is_refused_and_the_next_is_read(read, monkeypatch):
    monkeypatch.setattr(text_files, "PIECE_CHARS", 64)
    for module in (text_files, json_text):
        monkeypatch.setattr(module, "MAX_RUN_CHARS", 1000)
    long, *rest = read(lines([with_output("x" * 5000), *RUNS]))
    assert "longer than the limit" in long.error
    assert [(entry.line, entry.run.answer) for entry in rest] == [(2, ANSWERS[0]), (3, ANSWERS[1])]


def test_a_file_of_nothing_but_errors_is_given_up(read):
    entries = read("{}\n" * 5000)
    assert len(entries) == files.MAX_ERRORS_IN_A_ROW + 1
    assert "gave up" in entries[-1].error


def test_what_is_held_until_the_end_of_a_file_is_bounded(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_HELD_PARTS", 5)
    for parts in (sample("otel-genai-ok"), with_output("5")):
        (entry,) = read(lines(parts * 2))
        assert "split the file" in entry.error


def test_folders(tmp_path):
    wanted = ["a.JSON", "b.csv", "deep/c.jsonl.gz"]
    for name in [*wanted, "README.md", ".git/d.json"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_files([tmp_path]) == [tmp_path / name for name in wanted]
    (tmp_path / "empty").mkdir()
    (folder,) = find_files([tmp_path / "empty"])
    assert "the folder has no .json" in next(read_entries(folder)).error
    assert "No such file" in next(read_entries(tmp_path / "missing")).error


def test_an_answer_with_evidence_files(tmp_path):
    answer, prices, sheet = (tmp_path / name for name in ("a.md", "prices.csv", "b.xlsx"))
    answer.write_text("It is 5 €.", encoding="utf-16")
    prices.write_bytes("item;price\r\nlamp;5 €\r\n".encode("cp1252"))
    sheet.write_bytes(b"PK\x03\x04")
    run = entry_of(*read_answer_and_evidence(answer, [prices])).run
    assert (run.id, run.answer) == ("a.md", "It is 5 €.")
    assert documents_of(run) == [("prices.csv", "item;price\r\nlamp;5 €\r\n")]
    with pytest.raises(InputError, match=r"b\.xlsx: .* export it as CSV"):
        read_answer_and_evidence(answer, [sheet])
    with pytest.raises(InputError, match="its own evidence"):
        read_answer_and_evidence(answer, [prices, answer])
