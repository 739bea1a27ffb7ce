"""Charts as inline SVG, for a page that extends `base.html`.

Series differ by pattern, dash and marker as well as by colour, so a chart reads in black and white.
Each chart holds its figures as a table too.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from tieout.views.environment import number, render

Values = Sequence[float | None]  # one for each label; None where there is nothing to measure
Show = Callable[[float | None], str]

_WIDTH, _HEIGHT = 480, 196
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 468, 10, 170
_MAX_LABELS = 5
_MAX_MARKERS = 45
_WIDEST_BAR = 34
_STYLES = 6  # the patterns and dashes that the stylesheet has


class _Point(NamedTuple):
    x: float
    y: float
    text: str


class _Line(NamedTuple):
    path: str
    markers: list[_Point]


class _Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    text: str


class _Plot:
    """Where labels and values fall in the drawing."""

    def __init__(self, labels: Sequence[str], values: Values, top: float | None, show: Show):
        known = [value for value in values if value is not None]
        highest = max(top or 0, max(known, default=0)) or 1
        step = _round_step(highest / 4)
        if show is number and all(value == int(value) for value in known):
            step = math.ceil(step)  # no gridline at half a run
        steps = math.ceil(round(highest / step, 6))
        self.top = steps * step
        self.slot = (_RIGHT - _LEFT) / max(len(labels), 1)
        self.is_empty = not known
        self.gridlines = [
            _Point(0, self.y(n * step), show(n * step) if n else "0") for n in range(steps + 1)
        ]
        every = math.ceil(len(labels) / _MAX_LABELS) or 1
        self.ticks = [
            _Point(self.x(n), _HEIGHT - 6, labels[n]) for n in range(len(labels) - 1, -1, -every)
        ]

    def x(self, position: int) -> float:
        return round(_LEFT + (position + 0.5) * self.slot, 1)

    def y(self, value: float) -> float:
        return round(_BOTTOM - value / self.top * (_BOTTOM - _TOP), 1)


def line_chart(
    title: str,
    labels: Sequence[str],
    series: Mapping[str, Values],
    *,
    show: Show = number,
    top: float | None = None,
    note: str = "",
) -> Markup:
    """Lines over the labels, broken where a value is None. The axis reaches at least `top`."""
    plot = _Plot(labels, [value for values in series.values() for value in values], top, show)
    lines = [_line(plot, name, labels, values, show) for name, values in series.items()]
    return _figure(title, note, labels, series, show, plot, lines=lines, bars=[])


def bar_chart(
    title: str,
    labels: Sequence[str],
    series: Mapping[str, Values],
    *,
    show: Show = number,
    top: float | None = None,
    note: str = "",
) -> Markup:
    """One bar for each label, with the series stacked in it."""
    totals = [sum(filter(None, stack)) for stack in zip(*series.values(), strict=True)]
    plot = _Plot(labels, totals if any(totals) else [], top, show)
    width = round(min(plot.slot * 0.72, _WIDEST_BAR), 1)
    floors = [0.0] * len(labels)
    bars: list[list[_Bar]] = []
    for name, values in series.items():
        bars.append([])
        for position, (label, value) in enumerate(zip(labels, values, strict=True)):
            if value:
                foot, head = plot.y(floors[position]), plot.y(floors[position] + value)
                left, text = plot.x(position) - width / 2, f"{label}, {name}: {show(value)}"
                bars[-1].append(_Bar(round(left, 1), head, width, round(foot - head, 1), text))
                floors[position] += value
    return _figure(title, note, labels, series, show, plot, lines=[], bars=bars)


def ranked_bars(
    title: str,
    values: Mapping[str, float],
    *,
    show: Show = number,
    top: float | None = None,
    details: Mapping[str, str] | None = None,
    note: str = "",
) -> Markup:
    """Horizontal bars in the order given. `details` are words beside a value, such as "of 80"."""
    longest = max(top or 0, max(values.values(), default=0)) or 1
    rows = [
        (name, round(100 * value / longest, 1), show(value), (details or {}).get(name, ""))
        for name, value in values.items()
    ]
    return Markup(render("ranked_bars.html", title=title, note=note, rows=rows))


def _round_step(rough: float) -> float:
    power = 10.0 ** math.floor(math.log10(rough))
    return next(size * power for size in (1, 2, 2.5, 5, 10) if size * power >= rough)


def _line(plot: _Plot, name: str, labels: Sequence[str], values: Values, show: Show) -> _Line:
    points = [
        None if value is None else _Point(plot.x(n), plot.y(value), f"{at}, {name}: {show(value)}")
        for n, (at, value) in enumerate(zip(labels, values, strict=True))
    ]
    path, markers = "", []
    for _, unbroken in groupby(points, bool):
        if stretch := [point for point in unbroken if point]:
            path += "M" + "L".join(f"{point.x} {point.y}" for point in stretch)
            if len(stretch) == 1 or len(labels) <= _MAX_MARKERS:
                markers += stretch
    return _Line(path, markers)


def _figure(
    title: str,
    note: str,
    labels: Sequence[str],
    series: Mapping[str, Values],
    show: Show,
    plot: _Plot,
    *,
    lines: list[_Line],
    bars: list[list[_Bar]],
) -> Markup:
    rows = [
        (label, [show(value) for value in values])
        for label, *values in zip(labels, *series.values(), strict=True)
    ]
    return Markup(
        render(
            "chart.html",
            title=title,
            note=note,
            names=list(series),
            rows=rows,
            plot=plot,
            lines=lines,
            bars=bars,
            styles=_STYLES,
            box={"width": _WIDTH, "height": _HEIGHT, "left": _LEFT, "right": _RIGHT},
        )
    )
