"""Sorting, filtering, keys and themes, on reports made to order."""

import pytest
from findings import BEST_FIRST, CHECKED, NOT_RUN, UNCHECKED, effect, function, report
from msgspec import convert, to_builtins
from playwright.sync_api import expect

from gaze.model.errors import Diagnostic
from gaze.report.html import page as html_page
from gaze.report.request import sheet_of

SOURCES = {"src/shop.py": "pass\n" * 2100, "src/till.py": "pass\n" * 40}
FUNCTIONS = [
    function(effect(CHECKED), name="safe_one", complexity=2, lines=(10, 10)),
    function(effect(UNCHECKED, line=31), name="loose", line=30, complexity=9, lines=(10, 10)),
    function(effect(NOT_RUN, line=2061), name="risky", line=2060, complexity=30, lines=(0, 10)),
    function(effect(CHECKED), name="knotty", file="src/till.py", complexity=10, lines=(1, 10)),
    function(name="idle", line=90, complexity=1),
]
CONTRAST = """(selector) => Math.min(...[...document.querySelectorAll(selector)].map((each) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminance = (...layers) => {
        for (canvas.fillStyle of layers) canvas.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(
            (value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const layers = [];
    for (let at = each; at; at = at.parentElement)
        layers.unshift(getComputedStyle(at).backgroundColor);
    const ratio = luminance(...layers) / luminance(getComputedStyle(each).color);
    return Math.max(ratio, 1 / ratio);
}))"""


def render_html(result, sources):
    return html_page.render_html(sheet_of(result), sources)


@pytest.fixture(scope="module")
def html():
    return render_html(report(*FUNCTIONS), SOURCES)


def names(page):
    return page.locator("#view-functions tbody .name")


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def test_columns_sort_both_ways_as_numbers_with_the_unmeasured_last(visit, html):
    page = visit(html, "#functions")
    for column, order in (
        ("Complexity", "risky knotty loose safe_one idle"),
        ("GazeCRAP", "risky loose knotty safe_one idle"),
        ("GazeCRAP", "safe_one knotty loose risky idle"),
        ("Function", "idle knotty loose risky safe_one"),
    ):
        page.get_by_role("button", name=column, exact=True).click()
        expect(names(page)).to_have_text(order.split())
    expect(page.locator("th[aria-sort=ascending]")).to_have_text("Function")


def test_the_filter_needs_every_word_and_is_kept_in_the_address(visit, html):
    page = visit(html, "#functions")
    for query, found in (
        ("TILL", "knotty"),
        ("dangerous", "risky"),
        ("(.*", ""),
        ("shop se", "loose"),
    ):
        page.get_by_role("searchbox").fill(query)
        expect(names(page)).to_have_text(found.split())
    page.reload()
    expect(page.get_by_role("status")).to_have_text("1 of 5")
    page.get_by_role("searchbox").clear()
    page.get_by_role("button", name="complex but tested").click()
    expect(names(page)).to_have_text(["knotty"])


def test_rows_not_yet_drawn_can_be_found_and_a_shared_mark_lists_its_functions(visit):
    alike = [function(effect(CHECKED), name=f"f{n:03}") for n in range(150)]
    page = visit(render_html(report(*alike, FUNCTIONS[2]), SOURCES))
    page.locator("#plot a", has_text="and 149 more functions").click()
    expect(page.get_by_role("status")).to_have_text("150 of 151, first 40 shown")
    page.get_by_role("searchbox").fill("f149")
    expect(names(page)).to_have_text(["f149"])
    page.get_by_role("searchbox").clear()
    page.get_by_role("button", name="Show more").click()
    expect(names(page)).to_have_count(150)


def test_keys_alone_lead_from_a_table_to_the_source_and_back(visit, html):
    page = visit(html)
    press(page, "3")
    expect(names(page)).to_have_count(5)
    press(page, "/ l o o Enter Enter")
    current = page.locator(".current .line > .number")
    expect(current).to_have_text("30")
    for key, number in (("n", "31"), ("p", "2061")):
        press(page, key)
        expect(current).to_have_text(number)
    expect(page.locator(".current dl")).to_be_in_viewport()
    press(page, "Enter")
    expect(page.locator(".current dl")).to_have_count(0)
    page.go_back()
    expect(names(page)).to_have_text(["loose"])


def test_stepping_works_straight_after_choosing_a_file(visit):
    html = render_html(report(*FUNCTIONS[1::2]), dict.fromkeys(SOURCES, "pass\n" * 60))
    page = visit(html, "#source?file=src/till.py")
    page.locator("select").focus()
    press(page, "ArrowUp n")
    expect(page.locator(".current .line > .number")).to_have_text("31")


def test_each_mark_lies_in_its_quadrant_with_its_own_shape_and_arrows_reach_it(visit, html):
    page = visit(html)
    shapes = set()
    for tone, name in {"good": "safe", "warn": "loose", "bad": "risky", "info": "knotty"}.items():
        mark = page.locator("#plot a", has_text=name).locator("path")
        at, region = mark.bounding_box(), page.locator(f".regions rect.{tone}").bounding_box()
        assert 0 < at["x"] - region["x"] < region["width"]
        assert 0 < at["y"] - region["y"] < region["height"]
        shapes.add(mark.get_attribute("d"))
    assert len(shapes) == 4
    page.locator("#plot a[tabindex='0']").focus()
    press(page, "ArrowRight")
    expect(page.locator("#readout")).to_have_text("loose: CRAP 9.0, GazeCRAP 90.0")
    press(page, "Enter")
    expect(page.locator(".current .heading")).to_contain_text("loose")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_theme_follows_the_system_until_switched_and_text_stands_out(visit, scheme):
    every_verdict = function(*(effect(site, target=site.verdict) for site in BEST_FIRST))
    page = visit(render_html(report(every_verdict, *FUNCTIONS), SOURCES))
    page.emulate_media(color_scheme=scheme)

    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").partition(",")[0]) < 128

    assert is_dark() == (scheme == "dark")
    assert 4.5 <= page.evaluate(CONTRAST, "span.badge, .muted, .name, .figure, nav a") <= 21
    page.get_by_role("button", name="Dark", pressed=scheme == "dark").click()
    assert is_dark() == (scheme == "light")


def test_markup_in_any_text_of_a_saved_report_stays_text(visit):
    markup = "\"'></script></title><img src=x>"
    texts = {"file", "name", "description", "hint", "id", "reason", "probe", "assertion"}
    texts |= {"reasoning", "message", "code", "checked_by", "reached_by"}

    def marked(value, key=None):
        if isinstance(value, dict):
            return {name: marked(each, name) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return [marked(each, key) for each in value]
        return markup if key in texts else value

    plain = report(FUNCTIONS[1], diagnostics=(Diagnostic("note", "text"),), max_gaze_crapload=0)
    page = visit(render_html(convert(marked(to_builtins(plain)), type(plain)), {}))
    for key, view in enumerate(("overview", "gaps", "functions", "files", "source"), start=1):
        press(page, str(key))
        expect(page.locator(f"#view-{view}:visible")).to_contain_text(markup, use_inner_text=True)
    for label in ("Because", "Probe", "Assertion", "Reached by", "To check it", "Signal", "Type"):
        expect(page.locator(f".notes dt:text-is('{label}') + dd")).to_contain_text(markup)
    assert page.locator("img").count() == 0


def test_a_report_with_nothing_in_it_says_so_at_any_address(visit):
    page = visit(render_html(report(), {}), "#source?file=gone.py&line=x")
    expect(page.get_by_text("No contractual effect was measured.")).to_be_visible()
    press(page, "3")
    expect(page.get_by_role("status")).to_have_text("0 of 0")
