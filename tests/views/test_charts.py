import pytest

from tests.views.parsed import parse
from tieout.views.charts import bar_chart, line_chart, ranked_bars
from tieout.views.environment import duration, gist, number, percent

DAYS = ["Mon", "Tue", "Wed", "Thu"]


def axis(chart):
    return [text.text for text in chart.all("text") if text["text-anchor"] == "end"]


def test_a_line_breaks_where_nothing_was_measured_and_its_table_has_every_figure():
    chart = parse(line_chart("Rate", DAYS, {"A": [0.5, 0, None, 0.9]}, show=percent, top=1))
    assert chart.one("path.line")["d"].count("M") == 2
    assert axis(chart) == ["0", "25%", "50%", "75%", "100%"]
    assert chart.rows() == [["", "A"], ["Mon", "50%"], ["Tue", "0%"], ["Wed", "–"], ["Thu", "90%"]]


def test_bars_stack_in_proportion_and_series_differ_in_more_than_colour():
    chart = parse(bar_chart("Runs", ["Mon"], {"A": [1], "B": [3]}))
    low, high = chart.one(".plot").all("rect")
    assert float(high["height"]) == pytest.approx(3 * float(low["height"]))
    assert float(high["y"]) + float(high["height"]) == pytest.approx(float(low["y"]))
    assert [group["class"] for group in chart.one(".legend").all("g")] == ["bars s0", "bars s1"]


def test_an_axis_of_counts_has_whole_numbers():
    assert axis(parse(bar_chart("Runs", ["Mon"], {"A": [1]}))) == ["0", "1"]


@pytest.mark.parametrize(
    "chart",
    [
        line_chart("A", [], {}),
        line_chart("A", ["Mon"], {"A": [None]}),
        bar_chart("A", DAYS, {}),
        bar_chart("A", ["Mon"], {"A": [0]}),
        ranked_bars("A", {}),
    ],
)
def test_a_chart_of_nothing_says_so(chart):
    assert parse(chart).one(".chart-empty").text.startswith("None")


def test_names_stay_text():
    name = '"><script>'
    charts = [draw(name, [name], {name: [1]}, note=name) for draw in (line_chart, bar_chart)]
    for chart in map(parse, [*charts, ranked_bars(name, {name: 1}, details={name: name})]):
        assert chart.all("script") == [] and name in chart.text


def test_figures_are_never_rounded_to_none_or_all():
    assert [percent(s) for s in (0, 1e-5, 0.125, 0.99999, 1)] == [
        "0%",
        "<0.1%",
        "12.5%",
        ">99.9%",
        "100%",
    ]
    assert [number(n) for n in (0, 1200, 2.5)] == ["0", "1,200", "2.5"]
    assert [duration(s) for s in (0.0002, 0.25, 12.34)] == ["<1 ms", "250 ms", "12.3 s"]


def test_a_gist_drops_markdown_but_no_sign_of_a_figure():
    assert gist("# Net\n**-5**\n| a | b |\n|---|--:|\n| -1 | 2") == "Net\n-5\n· a · b · -1 · 2"
