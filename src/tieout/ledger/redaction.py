"""Takes the values of named fields out of a run before it is stored, wherever they recur."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from tieout.checks.case import Case
from tieout.evidence.decode import split_prose, to_plain
from tieout.ledger.contents import Outturn
from tieout.ledger.keys import read_value, value_keys
from tieout.ledger.records import StoredRun
from tieout.policy import Policy
from tieout.report import Report
from tieout.run import Document, Message, Run, Step, ToolCall, make_source_ref
from tieout.values import detect_locale, scan

MASK = "█"

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W_][^\W_A-Z]*")
_SHORTEST = 3  # a shorter value is masked in its own source only, or no digit would be left
_QUOTED = 40  # a report may quote no more than the beginning of a long value
_MOST_PARTS = 6
_HASH = re.compile(r"(?<=:)[0-9a-f]{10}\b")
_REPORT_WORDS = {"text", "reason", "correction", "formula", "value", "label", "pointer"}


def redacted(turn: Outturn, policy: Policy) -> Outturn:
    """The very same turn if it holds none of the fields."""
    if not policy.ledger.redact:
        return turn
    fields = _Fields(policy.ledger.redact)
    case = Case(turn.run, policy)
    own = fields.secrets_by_step(case)
    if not (secrets := set[str]().union(*own.values())):
        return turn
    everywhere = {secret for secret in secrets if len(secret) >= _SHORTEST}
    everywhere |= {words for report in turn.reports for words in _restated(report, secrets)}
    masker = _Masker(everywhere)
    # A finding may quote a part of a secret, and a mark in the delivered text may split one.
    pieces = {piece for report in turn.reports for piece in masker.words_hidden_in(report.answer)}
    finer = _Masker(everywhere | pieces)
    steps = [
        _step(step, fields, _Masker(everywhere | own[position]) if position in own else masker)
        for position, step in enumerate(turn.run.steps)
    ]
    run = turn.run.model_copy(
        update={"steps": tuple(steps), "answer": masker.text(turn.run.answer)}
    )
    masked = replace(
        turn,
        run=run.model_copy(update={"id": masker.data(run.id)}),
        reports=[_report(report, masker, finer, secrets) for report in turn.reports],
        delivered=finer.text(turn.delivered),
        redacted=True,
    )
    return _with_new_references(masked, case)


def without_quotations(report: Report, stored: StoredRun) -> Report:
    """A later report on a redacted run. The values are no longer known, so it may quote nothing."""
    answer = stored.run.answer if stored.run else ""
    kept = {"rule", "verdict", "start", "end", "decision", "tier", "confidence"}
    findings = [
        {
            **finding.model_dump(include=kept),
            "text": None if finding.start is None else answer[finding.start : finding.end],
            "reason": "The reason is not stored, because the run has redacted fields.",
        }
        for finding in report.findings
    ]
    unchecked = [{**vars(span), "text": answer[span.start : span.end]} for span in report.unchecked]
    safe = {"answer": answer, "findings": findings, "unchecked": unchecked, "tool_calls": []}
    return Report.model_validate({**report.model_dump(), **safe, "id": stored.id})


class _Fields:
    """`date_of_birth` also names `dateOfBirth` and `Member date of birth`."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {"".join(_WORD.findall(name)).lower() for name in names}

    def names(self, key: str) -> bool:
        words = [word.lower() for word in _WORD.findall(key)][-_QUOTED:]
        return any("".join(words[start:]) in self._names for start in range(len(words)))

    def secrets_by_step(self, case: Case) -> dict[int, set[str]]:
        found: dict[int, set[str]] = {}
        for position, step in enumerate(case.run.steps):
            found[position] = {*self._under_keys([*map(_opened, _parts(step).values())])}
        # Tables and `name: value` lines have no keys, but their facts have fields.
        for origin in (*case.evidence.sources, *case.evidence.said):
            found[origin.position].update(
                fact.text
                for record in origin.sheet.records
                for fact in record.facts
                if fact.raw is not None and self.names(fact.field.name)
            )
        return {position: secrets - {""} for position, secrets in found.items() if secrets - {""}}

    def _under_keys(self, data: Any, inside: bool = False) -> Iterator[str]:
        if isinstance(data, dict):
            for key, item in data.items():
                yield from self._under_keys(item, inside or self.names(key))
        elif isinstance(data, list):
            for item in data:
                yield from self._under_keys(item, inside)
        elif (
            inside and isinstance(data, str | int | float | Decimal) and not isinstance(data, bool)
        ):
            yield str(data).strip()

    def emptied(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {k: MASK * 4 if self.names(k) else self.emptied(v) for k, v in data.items()}
        return [self.emptied(item) for item in data] if isinstance(data, list) else data


class _Masker:
    """A mask is as long as what it hides, so that every offset still holds."""

    def __init__(self, secrets: set[str]) -> None:
        values = filter(None, map(read_value, secrets))
        self._keys = {value_keys(value)[0] for value in values}
        spellings = [spelling for secret in secrets for spelling in _spellings(secret)]
        longest_first = "|".join(sorted(spellings, key=len, reverse=True)) or "(?!)"
        self._written = re.compile(rf"(?<![^\W_])(?:{longest_first})(?![^\W_])", re.IGNORECASE)

    def text(self, text: str) -> str:
        spans = [found.span() for found in self._written.finditer(text)]
        if self._keys:
            mentions = scan(text, detect_locale(text))
            spans += [(a, b) for a, b, value in mentions if self._keys & {*value_keys(value)}]
        characters = list(text) if spans else []
        for start, end in spans:
            characters[start:end] = MASK * (end - start)
        return "".join(characters) or text

    def words_hidden_in(self, text: str) -> list[str]:
        pairs = zip(text, self.text(text), strict=True)
        return "".join(shown if masked == MASK else " " for shown, masked in pairs).split()

    def data(self, data: Any) -> Any:
        if isinstance(data, dict):
            masked: dict[str, Any] = {}
            for key, item in data.items():
                key = self.text(key)
                masked[f"{key} {len(masked)}" if key in masked else key] = self.data(item)
            return masked
        if isinstance(data, list):
            return [self.data(item) for item in data]
        if data is None or isinstance(data, bool):
            return data
        text = self.text(str(data))
        return data if text == str(data) else text


def _spellings(secret: str) -> Iterator[str]:
    """With any separators; the beginning of a long one; and each part of a name."""
    parts = re.findall(r"[^\W_]+", secret)
    digits = "".join(parts)
    if digits.isdigit() and 2 * _SHORTEST <= len(digits) <= _QUOTED:
        yield "[ .-]?".join(digits)
    yield re.escape(secret)
    if len(secret) > _QUOTED:
        yield rf"{re.escape(secret[:_QUOTED])}[^…]{{0,200}}…"
    if len(parts) <= _MOST_PARTS:
        yield from (f"(?-i:{part})" for part in parts if part.istitle() and len(part) >= _SHORTEST)


def _restated(report: Report, secrets: set[str]) -> Iterator[str]:
    """The words of the answer that the check tied to a secret, as when they round it."""
    for finding in report.findings:
        is_value = finding.rule.startswith(("figure.", "identifier.", "date."))
        if is_value and any(source.value in secrets for source in finding.sources):
            yield from filter(None, (finding.text, finding.correction))


def _parts(step: Step) -> dict[str, Any]:
    if isinstance(step, ToolCall):
        return {"arguments": step.arguments, "output": step.output}
    return {"content": step.content} if isinstance(step, Document) else {"text": step.text}


def _opened(part: Any) -> Any:
    return split_prose(to_plain(part))


def _step(step: Step, fields: _Fields, masker: _Masker) -> Step:
    if isinstance(step, Message):
        return step.model_copy(update={"text": masker.text(step.text)})
    changes = {}
    for name, part in _parts(step).items():
        opened = _opened(part)  # since JSON text may spell a value with escapes
        if (masked := masker.data(fields.emptied(opened))) != opened:
            changes[name] = masked
    return step.model_copy(update=changes) if changes else step


def _report(report: Report, masker: _Masker, finer: _Masker, secrets: set[str]) -> Report:
    def masked(data: Any, key: str = "") -> Any:
        if isinstance(data, dict):
            cited = {source["value"] for source in data.get("sources", ())} & secrets
            if cited:  # a short value too is masked where it is the subject
                data = {**data, "reason": _Masker(cited).text(data["reason"])}
            return {name: masked(item, name) for name, item in data.items()}
        if isinstance(data, list):
            return [masked(item) for item in data]
        if key == "value" and data in secrets:
            return MASK * len(data)
        return finer.text(data) if key in _REPORT_WORDS and data else data

    fields = {**masked(report.model_dump()), "answer": masker.text(report.answer)}
    for span in (*fields["findings"], *fields["unchecked"]):
        if span["start"] is not None:
            span["text"] = fields["answer"][span["start"] : span["end"]]
    return Report.model_validate({**fields, "id": masker.data(report.id)})


def _with_new_references(turn: Outturn, before: Case) -> Outturn:
    """A reference hashes its source, so the old one would confirm a guess at what was masked."""
    calls = {call.position: call for call in before.calls}
    after = Case(turn.run, before.policy).run.steps  # as the check sees them
    steps, renamed = list(turn.run.steps), dict[str, str]()
    for position, (old, new) in enumerate(zip(before.run.steps, after, strict=True)):
        if call := calls.get(position):
            reference = _reference(new) if _parts(old) != _parts(new) else call.source_ref
            renamed[call.source_ref[-10:]] = reference[-10:]
            pinned = {"source_ref": call.source_ref, "outcome": call.outcome}
            steps[position] = steps[position].model_copy(update=pinned)
        else:
            renamed[_reference(old)[-10:]] = _reference(new)[-10:]

    def rewritten(data: Any) -> Any:
        if isinstance(data, dict):
            return {key: rewritten(item) for key, item in data.items()}
        if isinstance(data, list | tuple):
            return [rewritten(item) for item in data]
        is_text = type(data) is str
        return _HASH.sub(lambda found: renamed.get(found[0], found[0]), data) if is_text else data

    return replace(
        turn,
        run=Run(**rewritten({**vars(turn.run), "steps": [vars(step) for step in steps]})),
        reports=[Report(**rewritten(report.model_dump())) for report in turn.reports],
        events=[event.model_copy(update=rewritten(vars(event))) for event in turn.events],
        delivered=rewritten(turn.delivered),
    )


def _reference(step: Step) -> str:
    return make_source_ref(
        step.role if isinstance(step, Message) else step.name, *_parts(step).values()
    )
