"""Sorting, filtering, keys and themes, on reports made to order."""

import pytest
from findings import (
    BEST_FIRST,
    CHECKED,
    CRASH_ONLY,
    FIX,
    NOT_RUN,
    SHALLOW,
    UNCHECKED,
    effect,
    function,
    report,
)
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


def render_html(result, sources, fixes=None, project="shop"):
    return html_page.render_html(sheet_of(result, fixes), sources, project, 86_400 + 90)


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
    page.reload()
    expect(page.get_by_role("button", name="Dark", pressed=scheme == "light")).to_be_visible()
    assert is_dark() == (scheme == "light")


def test_markup_in_any_text_of_a_saved_report_stays_text(visit):
    markup = "\"'></script></title><img src=x>"
    texts = {"file", "name", "description", "hint", "id", "reason", "probe", "assertion"}
    texts |= {"missed", "crashed", "via"}
    texts |= {"reasoning", "message", "code", "checked_by", "reached_by"}

    def marked(value, key=None):
        if isinstance(value, dict):
            return {name: marked(each, name) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return [marked(each, key) for each in value]
        return markup if key in texts else value

    plain = report(FUNCTIONS[1], diagnostics=(Diagnostic("note", "text"),), max_gaze_crapload=0)
    page = visit(render_html(convert(marked(to_builtins(plain)), type(plain)), {}, project=markup))
    for key, view in enumerate(("overview", "gaps", "functions", "files", "source"), start=1):
        press(page, str(key))
        expect(page.locator(f"#view-{view}:visible")).to_contain_text(markup, use_inner_text=True)
    for label in (
        "Because",
        "Missed",
        "Crashes",
        "Via",
        "Probe",
        "Assertion",
        "Reached by",
        "To check it",
        "Signal",
        "Type",
    ):
        expect(page.locator(f".notes dt:text-is('{label}') + dd")).to_contain_text(markup)
    assert page.locator("img").count() == 0


def test_a_report_with_nothing_in_it_says_so_at_any_address(visit):
    page = visit(render_html(report(), {}), "#source?file=gone.py&line=x")
    expect(page.get_by_text("No contractual effect was measured.")).to_be_visible()
    press(page, "3")
    expect(page.get_by_role("status")).to_have_text("0 of 0")


def test_a_site_shows_each_part_with_what_slipped_through_and_its_proved_fix(visit):
    record = effect({"number": CHECKED, "tax": SHALLOW, "total": CRASH_ONLY})
    result = report(function(record))
    page = visit(render_html(result, SOURCES, {result.functions[0].effects[0].id: FIX}))
    added = "+    assert cart.tag == '<img src=x>'"
    expect(page.locator("#ranked li")).to_contain_text("Missed: tax one lower")
    expect(page.locator("#ranked .fix ins")).to_have_text(added)
    page.locator("#ranked a.name").click()
    note = page.locator(".current details")
    expect(note.locator("summary")).to_contain_text("partial changes self.items")
    expect(note.locator(".parts li")).to_have_text(
        [
            "✓ checked number Assertion tests/test_shop.py:9",
            "~ shallow tax Missed tax one lower Too weak tests/test_shop.py:4",
            "! crash only total Missed total one higher Crashes tests/test_shop.py::test_pay",
        ],
        use_inner_text=True,
    )
    expect(note.locator(".fix pre > *")).to_have_text(
        ["tests/test_shop.py:4", "     assert cart.items", added]
    )


def test_the_address_follows_the_gap_that_is_chosen(visit, html):
    page = visit(html, "#source?file=src/shop.py&line=13")
    page.get_by_role("button", name="Line 31:").click()
    assert page.url.endswith("#source?file=src%2Fshop.py&line=31")
    page.reload()
    expect(page.locator(".current .line > .number")).to_have_text("31")


def test_back_returns_to_the_same_row_of_a_long_table_and_to_the_last_file(visit):
    many = [function(effect(UNCHECKED), name=f"f{n:03}") for n in range(150)]
    page = visit(render_html(report(*many, FUNCTIONS[3]), SOURCES), "#gaps")
    page.get_by_role("button", name="Show more").click()
    link = page.get_by_role("link", name="f120")
    link.scroll_into_view_if_needed()
    place = link.bounding_box()
    link.click()
    page.get_by_label("File", exact=True).select_option("src/till.py")
    page.go_back()
    expect(page.get_by_label("File", exact=True)).to_have_value("src/shop.py")
    page.go_back()
    expect(link).to_be_focused()
    assert link.bounding_box() == place


def test_a_small_mark_beside_a_large_one_can_be_chosen_and_no_choice_sticks(visit):
    crowd = [
        function(effect(CHECKED), name=f"f{n}", complexity=14, lines=(9, 9)) for n in range(60)
    ]
    lone = function(effect(CHECKED), name="lone", complexity=14, lines=(8, 10))
    page = visit(render_html(report(lone, *crowd), SOURCES))
    page.locator("#plot a", has_text="lone").hover(timeout=3000)
    expect(page.locator("#readout")).to_contain_text("lone: CRAP")
    page.mouse.move(0, 0)
    expect(page.locator("#readout")).to_contain_text("Point at a mark")
    page.locator("#plot a", has_text="59 more").click(position={"x": 4, "y": 12})
    expect(page.get_by_role("status")).to_contain_text("60 of 61")
    page.locator("nav a", has_text="Overview").click()
    expect(page.locator("#readout")).to_contain_text("Point at a mark")
    page.locator("nav a", has_text="Functions").click()
    expect(page.get_by_role("status")).to_contain_text("61 of 61")


def test_an_untested_function_is_not_shown_as_safe_even_where_a_safe_one_lies(visit):
    untested = function(effect(NOT_RUN), name="untested", complexity=1, lines=(0, 2))
    page = visit(render_html(report(untested, FUNCTIONS[0]), SOURCES))
    expect(page.locator("#plot a")).to_have_class(["cold"])
    page.locator("#risk .legend a", has_text="untested").click()
    expect(names(page)).to_have_text(["untested"])


def test_the_overview_the_list_the_files_and_the_source_count_the_same_gaps(visit):
    wide = function(*(effect(SHALLOW, NOT_RUN, target=f"a{n}") for n in range(5)), name="wide")
    untested = function(effect(NOT_RUN), effect(NOT_RUN, target="b"), name="cold", lines=(0, 2))
    page = visit(render_html(report(wide, untested, function(effect(CHECKED, SHALLOW))), SOURCES))
    expect(page.locator("#ranked h2 small")).to_have_text("6 of 8")
    expect(page.locator("nav a", has_text="Gaps")).to_have_text("Gaps 8")
    counts = ["◐ partial 1", "~ shallow 5", "○ not run 2"]
    expect(page.locator("#verdicts a")).to_have_text(counts)
    page.locator("#verdicts a", has_text="shallow").click()
    expect(page.get_by_role("status")).to_have_text("5 of 8")
    assert set(page.locator("#view-gaps .facets .badge").all_inner_texts()) == set(counts)
    press(page, "4")
    expect(page.locator("#view-files td[data-title=Gaps]")).to_have_text("8")
    press(page, "5")
    expect(page.get_by_role("status")).to_have_text("8 gaps on 2 lines")


def test_an_unknown_file_in_the_address_is_named_and_no_other_is_opened(visit, html):
    page = visit(html, "#source?file=gone.py&line=13")
    expect(page.locator("#unknown")).to_contain_text("no file gone.py", use_inner_text=True)
    expect(page.locator(".line:visible")).to_have_count(0)
    page.get_by_label("File", exact=True).select_option("src/shop.py")
    expect(page.locator("#unknown")).to_be_hidden()
    expect(page.get_by_role("button", name="Line 13:")).to_be_visible()


def test_the_header_names_the_project_and_the_time_and_the_terms_are_explained(visit, html):
    page = visit(html)
    expect(page.locator("h1")).to_have_text(
        "shop contract coverage · 1970-01-02 00:01 UTC", use_inner_text=True
    )
    used = page.locator(".tiles dt, #verdicts .badge, #risk .badge").all_inner_texts()
    page.get_by_role("link", name="GazeCRAPload").click()
    expect(page.locator("#view-terms")).to_be_visible()
    explained = page.locator("#view-terms dt:has(+ dd:not(:empty))").all_inner_texts()
    assert set(used) - set(explained) == set()
    press(page, "3")
    heading = page.get_by_role("button", name="Contract", exact=True)
    assert "share of its parts" in heading.get_attribute("title")


def test_nothing_is_wider_than_a_phone(visit):
    long = function(effect({"a" * 70: SHALLOW, "b": CHECKED}), name="N" * 70, line=9)
    page = visit(render_html(report(long, *FUNCTIONS), SOURCES, project="p" * 70))
    page.set_viewport_size({"width": 360, "height": 700})
    for key, view in enumerate(("overview", "gaps", "functions", "files", "source", "terms"), 1):
        press(page, str(key))
        expect(page.locator(f"#view-{view}")).to_be_visible()
        edges = "all => Math.max(...all.map((each) => each.getBoundingClientRect().right))"
        assert page.locator("header *, main *").evaluate_all(edges) <= 360, view
