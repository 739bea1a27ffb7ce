"""The click-through and a review, in Chromium."""

import pytest

import tieout
from tests.ledger.runs import invoice_run, record
from tests.server.browsing import chromium, serving
from tieout import Policy, Run, ToolCall
from tieout.server.app import create_app
from tieout.views.html import html_report

pytestmark = pytest.mark.heavy

PRICES = ToolCall(name="get_prices", output=[{"ticker": "META", "open": 350, "close": 500}])
GAIN = Run(steps=(PRICES,), answer="META gained 42.9%.")


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(audit, browser):
    with serving(create_app(Policy(), audit)) as url, browser.new_context(base_url=url) as context:
        opened = context.new_page()
        errors = []
        opened.on("pageerror", errors.append)
        opened.on("console", lambda message: message.type == "error" and errors.append(message))
        yield opened
        assert errors == []


def assert_shows_the_gain(page):
    panel = page.locator(".panel.open")
    assert panel.is_visible() and "(500 - 350) / 350 × 100" in panel.inner_text()
    assert sorted(set(panel.locator("mark").all_inner_texts())) == ["350", "500"]


def test_one_click_on_a_figure_shows_its_cells_and_formula(audit, page):
    page.goto(f"/runs/{record(audit, GAIN)}")
    assert not page.locator(".panel").first.is_visible()
    page.get_by_role("link", name="42.9%").first.click()
    assert_shows_the_gain(page)


def test_the_keyboard_opens_and_closes_a_source(audit, page):
    page.goto(f"/runs/{record(audit, GAIN)}")
    for _ in range(20):
        page.keyboard.press("Tab")
        if "42.9%" in page.locator(":focus").inner_text():
            break
    page.keyboard.press("Enter")
    assert_shows_the_gain(page)
    page.keyboard.press("Escape")
    assert page.locator(".panel.open").count() == 0
    assert "42.9%" in page.locator(":focus").inner_text()


def test_a_trace_leads_to_the_open_source(audit, page):
    record(audit, GAIN)
    page.goto("/")
    page.get_by_label("Trace a figure").fill("42.9 percent")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Open the run").click()
    page.wait_for_selector(".panel.open")
    assert_shows_the_gain(page)


def test_a_review_from_the_queue(audit, page):
    run_id = record(audit, invoice_run(said="$7.00"))
    page.goto("/queue")
    page.get_by_role("link", name="What do I owe").click()
    form = page.get_by_role("form", name="Review")
    form.get_by_label("No, it is a hallucination").check()
    form.get_by_label("Reason").fill("The invoice says 91.80.")
    form.get_by_label("Your name").fill("Desk 4")
    form.get_by_role("button").click()
    assert "Nothing else waits" in page.get_by_role("status").inner_text()
    (note,) = audit.get(run_id).notes
    assert (note.grounded, note.by, note.reason) == (False, "Desk 4", "The invoice says 91.80.")


def test_an_answer_runs_no_script_and_loads_no_image(audit, page):
    answer = "<script>document.title = 'ran'</script> ![chart](http://127.0.0.1:9/chart.png)"
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"/runs/{record(audit, Run(steps=(PRICES,), answer=answer))}")
    assert page.title() != "ran" and "<script>" in page.locator("main").inner_text()
    assert asked == [page.url]


def test_dark_follows_the_system_and_a_phone_needs_no_sideways_scrolling(audit, page):
    run_id = record(audit, GAIN)
    page.set_viewport_size({"width": 390, "height": 800})
    for path in ("/", "/runs", "/queue", "/trace?q=42.9%25", f"/runs/{run_id}"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_the_html_report_works_as_a_file(browser, tmp_path):
    file = tmp_path / "run.html"
    file.write_text(html_report([(GAIN, tieout.check(GAIN))], Policy()), encoding="utf-8")
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(file.as_uri())
        page.get_by_role("link", name="42.9%").first.click()
        assert_shows_the_gain(page)
