"""Which checks run, how strict they are, and what each finding leads to."""

import difflib
import tomllib
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, field_validator

from tieout.errors import PolicyError
from tieout.policy.entailment import EntailmentPolicy
from tieout.policy.guard import GuardPolicy
from tieout.policy.ledger import LedgerPolicy, TelemetryPolicy
from tieout.policy.llm import LlmPolicy
from tieout.policy.proxy import ProxyPolicy
from tieout.policy.screen import ScreenPolicy
from tieout.policy.service_levels import ServiceLevels
from tieout.policy.settings import Settings
from tieout.report import Decision, Finding, Verdict
from tieout.rules import CHECK_NAMES, DEFAULT_DECISIONS, catalogue
from tieout.run import make_source_ref

__all__ = ["GuardPolicy", "Policy", "ScreenPolicy", "Tolerance", "ToolPolicy"]

CUSTOM_FAMILY = "custom"
_NOT_DECIDING = {"ledger", "proxy", "service_levels", "telemetry"}
_SHAPES = {
    "tuple_type": "a list, in square brackets",
    "dict_type": "a table",
    "model_type": "a table",
}


class Tolerance(Settings):
    """How far a figure may be from its source, beyond its own rounding."""

    absolute: Decimal = Field(Decimal(0), ge=0)
    relative: Decimal = Field(Decimal(0), ge=0, lt=1)


class ToolPolicy(Settings):
    """What tieout cannot tell about a tool from a transcript. None means: infer it."""

    writes: bool | None = None
    actions: tuple[str, ...] = ()
    idempotent: bool = False
    optional: bool = False
    fallbacks: tuple[str, ...] = ()
    timeout: float | None = Field(None, gt=0, allow_inf_nan=False)
    trusted: bool = False


class Policy(Settings):
    """The settings of `tieout.toml`. An unknown key is an error."""

    version: Literal[1] = 1
    preset: Literal["default", "strict"] = "default"
    checks: tuple[str, ...] = CHECK_NAMES
    rules: dict[str, Decision] = Field(default_factory=dict)
    tolerance: Tolerance = Tolerance()
    min_claim_coverage: float = Field(0.0, ge=0, le=1)
    allowed_tools: tuple[str, ...] | None = None
    tools: dict[str, ToolPolicy] = Field(default_factory=dict)
    require_citations: bool = False
    guard: GuardPolicy = GuardPolicy()
    screen: ScreenPolicy = ScreenPolicy()
    ledger: LedgerPolicy = LedgerPolicy()
    telemetry: TelemetryPolicy = TelemetryPolicy()
    entailment: EntailmentPolicy = EntailmentPolicy()
    llm: LlmPolicy = LlmPolicy()
    proxy: ProxyPolicy = ProxyPolicy()
    service_levels: ServiceLevels = ServiceLevels()

    def __init__(self, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            raise PolicyError("; ".join(map(_describe, error.errors()))) from None

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a `tieout.toml`."""
        try:
            data = Path(path).read_bytes()
            encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
            return cls(**tomllib.loads(data.decode(encoding)))
        except OSError as error:
            raise PolicyError(f"{path}: {error.strerror}") from None
        except UnicodeError:
            raise PolicyError(f"{path}: not UTF-8 text; save it as UTF-8") from None
        except (tomllib.TOMLDecodeError, PolicyError) as error:
            raise PolicyError(f"{path}: {error}") from None

    @field_validator("checks")
    @classmethod
    def _known_checks(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name not in CHECK_NAMES:
                raise ValueError(f"unknown check {name!r}; choose from {', '.join(CHECK_NAMES)}")
        return names

    @field_validator("rules", mode="before")
    @classmethod
    def _known_rules(cls, rules: Any) -> Any:
        if not isinstance(rules, dict):
            return rules
        flat = {}
        for key, value in rules.items():  # TOML reads an unquoted dotted key as a table
            nested = isinstance(value, dict)
            flat.update({f"{key}.{k}": v for k, v in value.items()} if nested else {key: value})
        known = [*catalogue(), *{f"{_family(rule)}.*" for rule in catalogue()}]
        for rule in map(str, flat):
            if rule not in known and _family(rule) != CUSTOM_FAMILY:
                close = difflib.get_close_matches(rule, known, n=1)
                hint = f"did you mean {close[0]!r}?" if close else "name your own 'custom.<name>'"
                raise ValueError(f"unknown rule {rule!r}; {hint}")
        return flat

    def tool(self, name: str) -> ToolPolicy:
        """What is declared about a tool."""
        return self.tools.get(name, _UNDECLARED)

    def decide(self, finding: Finding) -> Decision:
        """What one finding leads to: by its rule, else its family, else the preset."""
        if finding.rule in self.rules:
            return self.rules[finding.rule]
        if finding.verdict is Verdict.SUPPORTED:
            return Decision.PASS
        if by_family := self.rules.get(f"{_family(finding.rule)}.*"):
            return by_family
        rule = catalogue().get(finding.rule)
        decision = rule.decision if rule else DEFAULT_DECISIONS[finding.verdict]
        if self.preset == "strict" and decision is Decision.REVIEW:
            return Decision.BLOCK
        return decision

    @property
    def ref(self) -> str:
        """A hash of the settings that differ from the defaults, and bear on an answer."""
        return make_source_ref("policy", deciding_settings(self))


def deciding_settings(policy: Policy) -> dict[str, Any]:
    return policy.model_dump(mode="json", exclude_defaults=True, exclude=_NOT_DECIDING)


_UNDECLARED = ToolPolicy()


def _family(rule: str) -> str:
    return rule.partition(".")[0]


def _describe(error: Any) -> str:
    place = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        return f"unknown key {place!r}"
    if shape := _SHAPES.get(error["type"]):
        return f"{place}: it should be {shape}"
    return f"{place}: {error['msg'].removeprefix('Value error, ')}"
