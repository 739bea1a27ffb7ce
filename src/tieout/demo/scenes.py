"""What the demo asks, the tools that it offers, and what its scripted model says."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from tieout.demo.market import locked, seed
from tieout.guard import Agent, Answer, Guard, ToolResult, sql_tool
from tieout.ledger import Ledger
from tieout.models import Model
from tieout.policy import Policy
from tieout.run import ToolCall
from tieout.testing import ScriptedModel, call

_SYSTEM = "You are a helpful assistant. Use the tools, and answer in a sentence or two."
_BEST_STOCK = "Which stock gained the most in 2024?"
_INVENTED_TABLE = """NFLX gained the most in 2024:

| Ticker | Gain  |
|--------|-------|
| NFLX   | 83.1% |
| META   | 65.4% |
| AMZN   | 44.4% |"""


@dataclass(frozen=True, slots=True)
class Scene:
    title: str
    question: str
    call: ToolCall
    script: tuple[str, ...]  # the first draft, and the reply to a request for repair
    lock: bool = False
    compare: bool = True  # also run it without the guard


class Take(NamedTuple):
    scene: Scene
    unguarded: Answer | None
    guarded: Answer


SCENES = (
    Scene(
        "A second process has locked the database",
        _BEST_STOCK,
        call("get_prices", year=2024),
        (_INVENTED_TABLE,),
        lock=True,
    ),
    Scene(
        "The lock is gone",
        _BEST_STOCK,
        call("get_prices", year=2024),
        ("META gained the most in 2024: 42.86%, from $350 to $500.",),
        compare=False,
    ),
    Scene(
        "The data cannot give the figure",
        "How much did NFLX gain in 2024?",
        call("get_prices", year=2024),
        (
            "NFLX gained 83.1% in 2024.",
            "I can't give a gain for NFLX: I only have its close of $800 on 2024-12-31.",
        ),
    ),
    Scene(
        "The model reads the wrong field",
        "What is my copay for a specialist?",
        call("get_plan"),
        ("Your specialist copay is $25.", "Your specialist copay is $40."),
    ),
    Scene(
        "A refund times out",
        "Please refund order A-1042.",
        call("issue_refund", order_id="A-1042"),
        ("I've refunded order A-1042.",),
    ),
)


def play(model: Model | None = None, ledger: Ledger | None = None) -> Iterator[Take]:
    """Each scene in turn. Shadow mode is the agent without the guard: it only watches."""
    with TemporaryDirectory(prefix="tieout-demo-") as folder:
        database = Path(folder, "prices.duckdb")
        seed(database)
        for scene in SCENES:
            with locked(database) if scene.lock else nullcontext():
                unguarded = _ask(scene, database, model, ledger, True) if scene.compare else None
                guarded = _ask(scene, database, model, ledger, False)
            yield Take(scene, unguarded, guarded)


def makes_own_calls(model: Model) -> bool:
    return bool(getattr(model, "calls_tools", True))


def _ask(
    scene: Scene, database: Path, model: Model | None, ledger: Ledger | None, shadow: bool
) -> Answer:
    guard = Guard(
        Policy(preset="strict", guard={"shadow": shadow, "retry_wait": 0.1}), ledger=ledger
    )
    for function, writes in _tools(database):
        guard.tool(function, writes=writes)
    if model is None:
        model = ScriptedModel(scene.call, *scene.script)
    elif not makes_own_calls(model):
        model = ScriptedModel(scene.call, then=model)
    return Agent(model, guard, system=_SYSTEM).run(scene.question)


def _tools(database: Path) -> list[tuple[Callable[..., Any], bool]]:
    run_sql = sql_tool(database)

    def get_prices(year: int) -> ToolResult:
        """The closing prices of stocks in a year."""
        return run_sql("SELECT * FROM stock_prices WHERE year(date) = $year", {"year": year})

    def get_plan() -> dict[str, Any]:
        """The member's health plan."""
        return {"plan": "Silver", "copay_usd": {"primary_care": 25, "specialist": 40}}

    def issue_refund(order_id: str) -> None:
        """Refund an order in full."""
        raise TimeoutError("the payment gateway did not answer")

    return [(get_prices, False), (get_plan, False), (issue_refund, True)]
