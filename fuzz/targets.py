"""What must hold for any bytes, for each parser that tieout has of its own, and their seeds."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path

import tieout
from tests.server.proxy import replies
from tieout.formats.files import read_entries
from tieout.models import Reply
from tieout.server.proxy.dialects import Chat, Edit, Messages, Responses, StreamFailed
from tieout.server.proxy.wire import MISSHAPEN, read_events, write_events
from tieout.values import detect_locale, scan

ROOT = Path(__file__).parents[1]
_SUFFIXES = (".json", ".jsonl", ".csv", ".json.gz")
_DIALECTS = {"completions": Chat, "responses": Responses, "messages": Messages}
_PART = "\x1e"  # between an answer and its evidence


def values(data):
    text = data.decode("utf-8", "replace")
    end = 0
    for mention in scan(text, detect_locale(text)):
        assert end <= mention.start < mention.end <= len(text)
        end = mention.end


def evidence(data):
    answer, _, output = data.decode("utf-8", "replace").partition(_PART)
    with suppress(tieout.InputError):
        _check(tieout.Run(steps=(tieout.ToolCall(name="look", output=output),), answer=answer))


def formats(data):
    """The first byte chooses the file's suffix."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"runs{_SUFFIXES[sum(data[:1]) % len(_SUFFIXES)]}")
        path.write_bytes(data[1:])
        for entry in read_entries(path):
            assert "a bug in tieout" not in (entry.error or ""), entry.error
            if entry.run:
                with suppress(tieout.InputError):
                    _check(entry.run)


def streams(data):
    """The first byte chooses the API. A stream that is rewritten must hold only the new text."""
    dialect = [*_DIALECTS.values()][sum(data[:1]) % len(_DIALECTS)]({"stream": True})
    try:
        reply = dialect.assemble(list(read_events(data[1:])))
        choices = dialect.choices(reply)
        for position in range(len(choices)):
            dialect.rewrite(reply, position, Edit("Replaced."))
        rewritten = write_events(dialect.disassemble(reply))
        again = dialect.choices(dialect.assemble(list(read_events(rewritten))))
    except (*MISSHAPEN, StreamFailed):
        return  # the proxy answers with an error, and releases nothing
    assert all(choice.texts == ["Replaced."] for choice in again)


def _check(run):
    report = tieout.check(run)
    crashes = [f.reason for f in report.findings if f.rule == "check.crashed"]
    assert not crashes, crashes
    for span in (*report.findings, *report.unchecked):
        assert span.start is None or run.answer[span.start : span.end] == span.text
    assert tieout.Report.model_validate(json.loads(json.dumps(report.to_dict()))) == report


def seeds(name):
    """From the project's own examples and cases."""
    if name == "formats":
        for file in sorted([*ROOT.glob("tests/data/transcripts/*"), *ROOT.glob("examples/*.*")]):
            if file.suffix in _SUFFIXES:
                yield bytes([_SUFFIXES.index(file.suffix)]) + file.read_bytes()
    elif name == "streams":
        asked = tieout.ToolCall(id="call_1", name="look", arguments={"ticker": "META"})
        for number, api in enumerate(_DIALECTS):
            for reply in (Reply("META closed at $500."), Reply("One moment.", (asked,))):
                pieces = replies.sse(replies.EVENTS[api](replies.WHOLE[api](reply)))
                yield bytes([number]) + b"".join(pieces)
    else:
        for line in (ROOT / "benchmarks/data/answers.jsonl").read_bytes().splitlines()[::2]:
            *earlier, answer = json.loads(line)["messages"]
            outputs = [message["content"] for message in earlier if message["role"] == "tool"]
            yield _PART.join([answer["content"], *outputs[-1:]]).encode()


TARGETS = {target.__name__: target for target in (values, evidence, formats, streams)}
