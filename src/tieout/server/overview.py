"""The first page: the measures of a period, and their charts."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from markupsafe import Markup
from starlette.responses import Response

from tieout.ledger.measures import LATENCY_LIMITS
from tieout.server.service import Served
from tieout.views.charts import Values, bar_chart, line_chart, ranked_bars
from tieout.views.environment import duration, number, percent

router = APIRouter(include_in_schema=False)

Counts = Counter[str]

_WEEK, _LONGER_PERIODS = 7, (30, 90, 365)
_MOST_POINTS = 92
_MOST_SERIES = 5
_MOST_RANKED = 8


@router.get("/")
def overview(service: Served, days: Annotated[int | None, Query(ge=1, le=3660)] = None) -> Response:
    last = datetime.now(UTC).date()
    for length in (days,) if days else _LONGER_PERIODS:
        if daily := service.ledger.daily(last - timedelta(length - 1), last):
            break
    if days is None:  # a young ledger would be a dot in the corner of each chart
        days = _WEEK if (last - min(daily, default=last)).days < _WEEK else length
    period = Period(daily, last - timedelta(days - 1), last)
    has_runs = bool(period.total["runs"] or service.ledger.search(limit=1))
    return service.page("overview.html", days=days, period=period, has_runs=has_runs)


class Period:
    """The counts of some days, by day or, where those are too many to draw, by weeks."""

    def __init__(self, daily: Mapping[date, Counts], first: date, last: date) -> None:
        days = (last - first).days + 1
        self.first, self.last = first, last
        self.step = 1 if days <= _MOST_POINTS else 7 * -(-days // (7 * _MOST_POINTS))
        starts = [first + timedelta(n) for n in range(0, days, self.step)]
        written = "%b" if self.step == 1 else "%b %y"
        self.labels = [f"{start.day} {start:{written}}" for start in starts]
        self.points = [Counts() for _ in starts]
        self.total = Counts()
        for day, counts in daily.items():
            self.points[(day - first).days // self.step].update(counts)
            self.total.update(counts)

    def share(self, part: str, whole: str) -> float | None:
        return _share(self.total, part, whole)

    def kinds(self, group: str) -> Counts:
        return _kinds(self.total, group)

    def charts(self) -> list[Markup]:
        return [*self._accuracy(), *self._outcomes(), *self._reviews(), *self._tools()]

    def _accuracy(self) -> list[Markup]:
        silent = {
            "Reached the user": self._rate("silent", "failed"),
            "In the first draft": self._rate("silent_drafts", "failed"),
        }
        traced = {"Values with a source": self._rate("traced", "values")}
        return [
            self._shares(
                "Silent-failure rate",
                "Of runs with a failed call, those that then gave a confident answer",
                silent,
                top=1,
            ),
            self._shares(
                "Traceability rate",
                "Of the figures, ids and dates that went out, those with a source",
                traced,
                top=1,
            ),
        ]

    def _outcomes(self) -> list[Markup]:
        decisions = {
            "Pass": self._count("decision:pass"),
            "Review": self._count("decision:review"),
            "Block": self._count("decision:block"),
            "No draft checked": self._each(lambda c: c["runs"] - _kinds(c, "decision").total()),
        }
        blocks = {
            "Repaired": self._count("repaired"),
            "Not repaired": self._each(lambda c: max(c["blocked_drafts"] - c["repaired"], 0)),
        }
        honest = {
            "Said “I don’t know”": self._rate("dont_know", "runs"),
            "Escalated": self._rate("escalated", "runs"),
        }
        latency = {"Mean": self._each(_mean), "95th percentile, at most": self._each(_slow)}
        return [
            self._bars("Decisions", "Runs, by the decision on their last draft", decisions),
            self._bars("Blocks", "Runs in which a draft was blocked", blocks),
            self._shares(
                "“I don’t know” and escalation rate",
                "Escalated: withheld, stopped or handed to a person",
                honest,
            ),
            line_chart("Latency", self.labels, latency, show=duration, note="Of a guarded turn"),
        ]

    def _reviews(self) -> list[Markup]:
        reviews = {
            "Found grounded": self._each(lambda c: c["reviewed"] - _kinds(c, "confirmed").total()),
            "Waiting": self._count("queued"),
            "Hallucination": self._each(lambda c: _kinds(c, "confirmed").total()),
        }
        rules = dict(self.kinds("rule").most_common(_MOST_RANKED))
        return [
            self._bars("Reviews", "On the day of the run", reviews),
            ranked_bars("Commonest faults", rules, note="Runs with the fault in any draft"),
            self._bars("Confirmed hallucinations", "By kind", self._in_words("confirmed")),
            self._bars("Complaints", "By kind", self._in_words("complaints")),
        ]

    def _tools(self) -> list[Markup]:
        failures, calls = self.kinds("failures"), self.kinds("calls")
        worst = dict(failures.most_common(_MOST_RANKED))
        shares = {tool: count / max(calls[tool], count) for tool, count in worst.items()}
        details = {tool: f"{number(n)} of {number(calls[tool])}" for tool, n in worst.items()}
        return [
            self._bars("Failures by tool", "Failed calls, retries too", self._by_kind("failures")),
            ranked_bars(
                "Failure rate by tool",
                dict(sorted(shares.items(), key=lambda item: -item[1])),
                show=percent,
                details=details,
                note="Of the tools that failed most often",
            ),
        ]

    def _bars(self, title: str, note: str, series: Mapping[str, Values]) -> Markup:
        return bar_chart(title, self.labels, series, note=note)

    def _shares(
        self, title: str, note: str, series: Mapping[str, Values], top: float | None = None
    ) -> Markup:
        return line_chart(title, self.labels, series, show=percent, top=top, note=note)

    def _each(self, measure: Callable[[Counts], float | None]) -> Values:
        return [measure(counts) for counts in self.points]

    def _count(self, name: str) -> Values:
        return self._each(lambda counts: counts[name])

    def _rate(self, part: str, whole: str) -> Values:
        return self._each(lambda counts: _share(counts, part, whole))

    def _by_kind(self, group: str) -> dict[str, Values]:
        """The commonest kinds, and the rest together."""
        ranked = [kind for kind, _ in self.kinds(group).most_common()]
        series = {kind: self._count(f"{group}:{kind}") for kind in ranked[:_MOST_SERIES]}
        if rest := ranked[_MOST_SERIES:]:
            others = self._each(lambda counts: sum(counts[f"{group}:{kind}"] for kind in rest))
            series[f"({len(rest)} more)"] = others
        return series

    def _in_words(self, group: str) -> dict[str, Values]:
        return {kind.replace("_", "\xa0"): values for kind, values in self._by_kind(group).items()}


def _kinds(counts: Counts, group: str) -> Counts:
    prefix = f"{group}:"
    return +Counter({n.removeprefix(prefix): c for n, c in counts.items() if n.startswith(prefix)})


def _share(counts: Counts, part: str, whole: str) -> float | None:
    return counts[part] / counts[whole] if counts[whole] else None


def _mean(counts: Counts) -> float | None:
    return counts["latency_ms"] / counts["timed"] / 1000 if counts["timed"] else None


def _slow(counts: Counts) -> float | None:
    """The upper limit of the bucket that holds the 95th percentile."""
    seen = 0
    for limit in LATENCY_LIMITS if counts["timed"] else ():
        seen += counts[f"latency:{limit}"]
        if seen >= 0.95 * counts["timed"]:
            return float(limit) / 1000
    return None
