"""Reads what `drill`, `eval`, `judge` and `triage` wrote, and tells them apart by their shape."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from tieout.audit.drill.results import Drill
from tieout.audit.evaluation import Evaluation
from tieout.audit.triage.results import Diagnosis
from tieout.errors import InputError
from tieout.formats.files import find_files
from tieout.formats.json_files import json_document
from tieout.formats.text_files import name_of, read_pieces
from tieout.judge.results import Grade

_Result = TypeVar("_Result")
_SIGNS = {"trials": "drill", "score": "eval", "faithfulness": "judge", "cause": "triage"}
_ENVELOPES = ("grades", "results", "preferences")
_EXPECTED = "give what `tieout drill`, `eval`, `judge` or `triage` prints with `--format json`"


class Found(NamedTuple, Generic[_Result]):
    origin: str
    result: _Result


class ResultFile(NamedTuple):
    name: str
    kind: str
    sha256: str


@dataclass
class Results:
    """All that was read. A file with the same bytes as an earlier one is only named in `copies`."""

    files: list[ResultFile] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)
    drills: list[Found[Drill]] = field(default_factory=list)
    evaluations: list[Found[Evaluation]] = field(default_factory=list)
    grades: list[Found[Grade]] = field(default_factory=list)
    diagnoses: list[Found[Diagnosis]] = field(default_factory=list)
    unreadable_logs: list[Found[str]] = field(default_factory=list)
    commands: dict[str, str] = field(default_factory=dict)  # by file, where it says what made it


def read_results(paths: Iterable[Path]) -> Results:
    """Raises `InputError` for anything that it cannot read, since that might have shown a miss."""
    results = Results()
    for path in find_files(paths):
        name = name_of(path)
        try:
            digest = _digest(path)
            if any(file.sha256 == digest for file in results.files):
                results.copies.append(name)
            elif kinds := _read_file(path, results):
                results.files.append(ResultFile(name, ", ".join(sorted(kinds)), digest))
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    _refuse_several_agents(results.drills)
    return results


def _digest(path: Path) -> str:
    if path.is_dir():
        raise InputError(f"the folder has no results; {_EXPECTED}")
    if str(path) == "-" or (path.exists() and not path.is_file()):
        raise InputError("save it as a file first, since the report names its evidence by hash")
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None


def _read_file(path: Path, results: Results) -> set[str]:
    """The kinds of result in the file. An earlier report's own data, in a folder, has none."""
    kinds, empty = set(), True
    for line, record in _records(path, results.commands):
        empty = False
        if record.get("kind") == "certify":
            continue
        origin = name_of(path) if line is None else f"{name_of(path)}:{line}"
        try:
            kinds.add(_add(record, origin, results))
        except InputError as error:
            raise InputError(f"line {line}: {error}" if line else str(error)) from None
    if empty:
        raise InputError("no results in it; did the command that wrote it fail?")
    return kinds


def _records(path: Path, commands: dict[str, str]) -> Iterator[tuple[int | None, dict[str, Any]]]:
    try:
        for line, value, _ in json_document(read_pieces(path)):
            if not isinstance(value, dict):
                raise InputError("not a result")
            inner = next((value[k] for k in _ENVELOPES if isinstance(value.get(k), list)), [value])
            if not all(isinstance(record, dict) for record in inner):
                raise InputError("not a result")
            if inner != [value] and isinstance(value.get("command"), str):
                commands[name_of(path)] = value["command"]
            yield from ((line, record) for record in inner)
    except InputError as error:
        raise InputError(f"{error}; {_EXPECTED}") from None


def _add(record: dict[str, Any], origin: str, results: Results) -> str:
    if record.get("schema", 1) != 1:
        raise InputError("a later version of tieout wrote it; upgrade to read it")
    kind = next((kind for key, kind in _SIGNS.items() if key in record), None)
    if kind == "drill":
        results.drills.append(Found(origin, _validated(Drill, record, kind)))
    elif kind == "eval":
        results.evaluations.append(Found(origin, _validated(Evaluation, record, kind)))
    elif kind == "judge":
        results.grades.append(Found(origin, _validated(Grade, record, kind)))
    elif kind == "triage":
        results.diagnoses.append(Found(origin, _validated(Diagnosis, record, kind)))
    elif record.keys() == {"id", "error"}:
        results.unreadable_logs.append(Found(origin, str(record["error"])))
    elif "winner" in record:
        raise InputError("it compares pairs of answers, and has no scores; judge without --against")
    else:
        raise InputError(f"not a result; {_EXPECTED}")
    return kind or "triage"


_Model = TypeVar("_Model", bound=BaseModel)


def _validated(model: type[_Model], record: dict[str, Any], kind: str) -> _Model:
    try:
        return model.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"not a result of `tieout {kind}`: {place}: {first['msg']}") from None


def _refuse_several_agents(drills: list[Found[Drill]]) -> None:
    for origin, drill in drills[1:]:
        for setting in ("agent", "model", "policy_ref"):
            ours, theirs = getattr(drills[0].result, setting), getattr(drill, setting)
            if ours != theirs:
                raise InputError(
                    f"{origin}: its {setting.removesuffix('_ref')} is {theirs}, and that of "
                    f"{drills[0].origin} is {ours}; a report is about one, so certify each alone"
                )
