import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.views.parsed import parse
from tieout.views.marked_text import Mark, marked_html

SAFE_TAGS = {
    *("a", "i", "span", "small", "p", "br", "hr", "h4", "ul", "ol", "li", "blockquote", "div"),
    *("table", "thead", "tbody", "tr", "th", "td", "strong", "em", "s", "code", "pre"),
}


def mark(text, words, tone="good", anchor="c1"):
    start = text.rindex(words)
    return Mark(start, start + len(words), tone, tone, anchor)


@pytest.mark.parametrize(
    ("text", "words", "inside", "shown"),
    [
        ("It is **$91.80** today.", "$91.80", "strong", "$91.80"),
        ("It is _$91.80_ today.", "$91.80", "em", "$91.80"),
        ("It is \\$91.80 today.", "$91.80", "p", "$91.80"),
        ("Use `INV-7` here.", "INV-7", "code", "INV-7"),
        ("1. 1 item\n2. more", "1", "ol", "1"),
        ("- **Done:** refunded\n- more", "- **Done:** refunded", "ul", "Done: refunded"),
        ("# 2024 in short", "# 2024", "h4", "2024"),
        ("Order #58213 shipped.", "#58213", "p", "#58213"),
        ("| a | b |\r\n|---|--:|\r\n| 5 | 5 |", "5", "td.num", "5"),
        ('```json\n{"due": 12}\n```', "12", "pre", "12"),
        ("[500](https://shop.example/500) is 500", "500", "p", "500"),
        ("😀 \U000f0000 costs 5 €", "5 €", "p", "5 €"),
    ],
)
def test_a_mark_lands_on_its_words_and_keeps_the_markdown(text, words, inside, shown):
    page = parse(marked_html(text, [mark(text, words)]))
    assert "".join(a.raw_text for a in page.one(inside).all("a.claim")) == shown
    assert page.raw_text == parse(marked_html(text)).raw_text


def test_a_claim_inside_another_has_its_own_link_and_each_has_one_tab_stop():
    text = "I refunded order 58213"
    page = parse(marked_html(text, [mark(text, text, "bad", "deed"), mark(text, "58213")]))
    links = [(a.text, a["href"], "tabindex" not in a.attributes) for a in page.all("a")]
    assert links == [
        ("I refunded order", "#deed", False),
        ("58213", "#c1", True),
        ("", "#deed", True),
    ]


def test_the_graver_verdict_colours_words_that_have_two():
    page = parse(marked_html("$5", [mark("$5", "$5"), mark("$5", "$5", "bad", "c2")]))
    assert page.texts("a.bad") == ["$5"]


def test_unchecked_words_say_so_and_lead_nowhere():
    page = parse(marked_html("Rain is likely.", [Mark(0, 15, "plain", "not checked")]))
    assert page.text == "Rain is likely. not checked"
    assert page.all("a") == []


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "![chart](https://images.example/a.png)",
        "[here](javascript:alert(1))",
        "[note]: https://hidden.example 'title'",
        "<!-- a comment -->",
        "&lt;b&gt;",
    ],
)
def test_html_links_and_images_stay_as_written(text):
    page = parse(marked_html(text))
    assert [element.tag for element in page.walk()] == ["p"]
    assert page.text == text


@pytest.mark.parametrize("text", ["| a |\n|---|\n| 1 | owed $9 |", "> " * 40 + "owed $9"])
def test_text_that_markdown_would_drop_is_shown(text):
    page = parse(marked_html(text, [mark(text, "$9")]))
    assert "owed $9" in page.text
    assert page.texts("a") == ["$9"]


def test_a_list_keeps_its_own_numbers():
    assert [li["value"] for li in parse(marked_html("3. a\n7. b")).all("li")] == ["3", "7"]


def test_characters_that_reorder_text_are_written_out():
    assert parse(marked_html("pay \u202e001\ud800")).text == "pay \\u202e001\\ud800"


PIECES = ["**", "_", "`", "```", "\n", "\n\n", "\r", "- ", "1. ", "> ", "# ", "|", "|---|", "\\"]
PIECES += [" ", "    ", "a", "$5", "<b>", '"', "&", "~~", "===", "\0"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=20).map("".join), st.data())
def test_any_marks_on_any_text_give_sound_html_with_a_link_for_each(text, data):
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = data.draw(st.lists(edges, max_size=3))
    marks = [Mark(start, end, "good", "ok", f"c{n}") for n, (start, end) in enumerate(spans)]
    page = parse(marked_html(text, marks))
    stops = [a["href"] for a in page.all("a") if "tabindex" not in a.attributes]
    assert sorted(stops) == [f"#{mark.anchor}" for mark in marks]
    assert {element.tag for element in page.walk()} <= SAFE_TAGS
    assert page.raw_text.count("a") == text.count("a")
