"""The public surface, one fact a line, so that whatever is added to it only adds lines.

`python -m tests.surface`, with every extra installed, adds the new lines to the pinned file.
"""

import dataclasses
import enum
import importlib
import inspect
import typing
from pathlib import Path

import typer
from pydantic import BaseModel

import tests.conftest  # noqa: F401  (it switches off the SDKs' telemetry)
import tieout
from tieout.cli import app

PINNED = Path(__file__).with_name("data") / "public-surface.txt"
MODULES = "tieout tieout.audit.drill tieout.guard tieout.integrations tieout.judge tieout.ledger"
MODULES += " tieout.models tieout.readers tieout.screen tieout.testing"
ADAPTERS = "agent_framework haystack langchain mcp openai_agents pydantic_ai"


def pinned():
    return set(PINNED.read_text(encoding="utf-8").splitlines())


def of_the_base_install():
    names = {line for module in MODULES.split() for line in _of_module(module)}
    command = typer.main.get_command(app)
    return {*names, *_of_command("command tieout", command), *_of_table("policy ", tieout.Policy)}


def of_the_adapters():
    return {line for name in ADAPTERS.split() for line in _of_module(f"tieout.integrations.{name}")}


def _of_module(name):
    module = importlib.import_module(name)
    for member in module.__all__:
        yield from _of_object(f"{name}.{member}", getattr(module, member))


def _of_object(name, value):
    yield name
    if inspect.isfunction(value):
        yield from _of_parameters(name, value)
    elif inspect.isclass(value):
        yield from (f"{name}.{field}" for field in _fields(value))
        own = [kind for kind in value.__mro__ if kind.__module__.startswith("tieout")]
        for member in {member for kind in own for member in vars(kind)}:
            if member == "__init__" and not dataclasses.is_dataclass(value):
                yield from _of_parameters(name, value.__init__)
            elif not member.startswith(("_", "model_config", "model_post_init")):
                found = getattr(value, member, None)
                yield from _of_object(f"{name}.{member}", getattr(found, "__func__", found))


def _fields(kind):
    if issubclass(kind, BaseModel):
        return kind.model_fields
    if issubclass(kind, enum.Enum):
        return [f"{member.name} = {member.value}" for member in kind]
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return [field.name for field in fields if not field.name.startswith("_")]


def _of_parameters(name, function):
    parameters = inspect.signature(function).parameters.values()
    for position, parameter in enumerate(p for p in parameters if p.name not in ("self", "cls")):
        is_positional = parameter.kind < parameter.VAR_POSITIONAL
        place = position if is_positional else parameter.kind.description
        yield f"{name}({parameter.name}) {place}"
        if parameter.default is not parameter.empty:
            yield f"{name}({parameter.name}) optional"


def _of_command(name, command):
    yield name
    for parameter in command.params:
        for flag in parameter.opts:
            yield f"{name} {flag}"
            if isinstance(parameter.default, enum.Enum):
                yield from (f"{name} {flag} {choice.value}" for choice in type(parameter.default))
    for part in command.list_commands(None) if hasattr(command, "list_commands") else ():
        yield from _of_command(f"{name} {part}", command.get_command(None, part))


def _of_table(prefix, table):
    for key, field in table.model_fields.items():
        yield prefix + key
        for kind in (field.annotation, *typing.get_args(field.annotation)):
            if inspect.isclass(kind) and issubclass(kind, BaseModel):
                yield from _of_table(f"{prefix}{key}.", kind)


if __name__ == "__main__":
    lines = {*pinned(), *of_the_base_install(), *of_the_adapters()}
    PINNED.write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")
