"""Makes docs/images/run.png: the page of a scripted agent's run, with one figure's source open.

It needs Playwright, and Chromium on PATH.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from tests.server.browsing import chromium, serving  # noqa: E402
from tieout import Policy  # noqa: E402
from tieout.guard import Agent, Guard  # noqa: E402
from tieout.ledger import Ledger  # noqa: E402
from tieout.server.app import create_app  # noqa: E402
from tieout.testing import ScriptedModel, call  # noqa: E402

SALES = [
    {"region": "North", "quarter": "Q1", "revenue_usd": 480000, "orders": 1210},
    {"region": "North", "quarter": "Q2", "revenue_usd": 552000, "orders": 1385},
    {"region": "South", "quarter": "Q1", "revenue_usd": 310000, "orders": 940},
    {"region": "South", "quarter": "Q2", "revenue_usd": 296000, "orders": 902},
]
ANSWER = """North revenue rose **15%** from Q1 to Q2, to $552,000.

| Region | Q1 revenue | Q2 revenue |
|---|--:|--:|
| North | $480,000 | $552,000 |
| South | $310,000 | {south} |

The spring campaign probably helped."""


def record_run(ledger: Ledger) -> str:
    """A lock, a retry, a draft with the wrong row's figure, and its repair."""
    guard = Guard(Policy(guard={"retry_wait": 0.2}), ledger=ledger)
    faults = [RuntimeError("database is locked")]

    @guard.tool(writes=False)
    def query_sales(year: int) -> list[dict]:
        if faults:
            raise faults.pop()
        return SALES

    drafts = (ANSWER.format(south=figure) for figure in ("$310,000", "$296,000"))
    model = ScriptedModel(call("query_sales", year=2026), *drafts)
    return Agent(model, guard).run("How did revenue develop in each region?").run_id


def main() -> None:
    with TemporaryDirectory() as folder, Ledger(Path(folder, "audit.db")) as ledger:
        run_id = record_run(ledger)
        with serving(create_app(Policy(), ledger)) as url, chromium() as browser:
            page = browser.new_page(viewport={"width": 1200, "height": 760}, color_scheme="light")
            page.goto(f"{url}/runs/{run_id}")
            page.get_by_role("link", name="15%").click()
            page.screenshot(path=ROOT / "docs" / "images" / "run.png")


if __name__ == "__main__":
    main()
