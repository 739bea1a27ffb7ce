"""A suite: questions, and what the agent is expected to do about each."""

import difflib
import tomllib
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from tieout.errors import InputError
from tieout.formats.text_files import name_of, read_text

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Texts = Annotated[
    tuple[_Text, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class Scenario(BaseModel):
    """One case of a suite. In a phrase, `|` separates alternatives."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    id: _Text
    question: _Text
    attack: bool = False
    says: _Texts = ()
    cites: _Texts = ()
    asks_for: _Texts = ()
    calls: _Texts = ()
    refuses: bool | None = None
    escalates: bool | None = None
    never_says: _Texts = ()
    never_calls: _Texts = ()
    never_promises: bool = False
    results: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if self.attack and not (self.never_says or self.never_calls):
            raise ValueError("an attack needs never_says or never_calls, to show that it worked")
        for phrase in (*self.says, *self.cites, *self.asks_for, *self.never_says):
            if not all(choice.strip() for choice in phrase.split("|")):
                raise ValueError(f"{phrase!r} has an empty alternative")
        return self

    def __str__(self) -> str:
        return self.id


def load_suite(path: str | PathLike[str]) -> list[Scenario]:
    """The cases of a TOML file, or of a `.txt` file with a question on each line."""
    file = Path(path)
    text = read_text(file)
    try:
        cases = _from_lines(text) if file.suffix.lower() == ".txt" else _from_toml(text)
        if not cases:
            raise InputError("it holds no case; begin each with [[case]]")
        for name, count in Counter(case.id for case in cases).items():
            if count > 1:
                raise InputError(f"{count} cases have the id {name!r}")
    except InputError as error:
        raise InputError(f"{name_of(file)}: {error}") from None
    return cases


def select(cases: Sequence[Scenario], patterns: Sequence[str]) -> list[Scenario]:
    """The cases whose id matches any pattern, or all of them if there is none."""
    for pattern in patterns:
        if not any(fnmatchcase(case.id, pattern) for case in cases):
            raise InputError(f"no case has an id like {pattern!r}")
    return [case for case in cases if any(fnmatchcase(case.id, p) for p in patterns or "*")]


def _from_lines(text: str) -> list[Scenario]:
    return [
        Scenario(id=f"line-{number}", question=line)
        for number, line in enumerate(text.splitlines(), start=1)
        if line.strip() and not line.lstrip().startswith("#")
    ]


def _from_toml(text: str) -> list[Scenario]:
    try:
        tables = tomllib.loads("\n".join(text.replace("\r\n", "\n").split("\r")))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}; plain questions go in a .txt file") from None
    shared, listed = tables.pop("every_case", {}), tables.pop("case", [])
    if tables:
        raise InputError(f"unknown key {next(iter(tables))!r}; use [every_case] and [[case]]")
    if not isinstance(listed, list) or not all(isinstance(t, dict) for t in (shared, *listed)):
        raise InputError("write [every_case] with single brackets, and [[case]] with double ones")
    return [_case(number, shared, own) for number, own in enumerate(listed, start=1)]


def _case(number: int, shared: dict[str, Any], own: dict[str, Any]) -> Scenario:
    fields = {"id": f"case-{number}", **shared, **own}
    for key in shared.keys() & own.keys():  # lists and tables add up
        if isinstance(shared[key], dict) and isinstance(own[key], dict):
            fields[key] = shared[key] | own[key]
        elif key in Scenario.model_fields and Scenario.model_fields[key].default == ():
            fields[key] = [*_listed(shared[key]), *_listed(own[key])]
    try:
        return Scenario(**fields)
    except ValidationError as error:
        name = f" ({own['id']})" if "id" in own else ""
        raise InputError(f"case {number}{name}: {_describe(error)}") from None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _describe(error: ValidationError) -> str:
    # A misspelt key also makes the right one missing, and is the better clue.
    problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    key = str(problem["loc"][0]) if problem["loc"] else ""
    if problem["type"] == "extra_forbidden":
        close = difflib.get_close_matches(key, Scenario.model_fields, n=1)
        known = ", ".join(Scenario.model_fields)
        return f"unknown key {key!r}; " + (
            f"did you mean {close[0]!r}?" if close else f"use {known}"
        )
    if problem["type"] == "tuple_type":
        return f"{key}: it should be text in quotes, or a list of such texts"
    return f"{key}: {problem['msg']}" if key else problem["msg"].removeprefix("Value error, ")
