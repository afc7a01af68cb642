"""The pages of real runs, in a browser."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect
from support import TinyProject

MARKUP = "</script><img src=x onerror=alert(1)><!--&amp;{{7*7}}"
FILE = "<img src=x>&'\"#?%20é.py"
SHOP = f'''\
def total(price, count):
    """Return the amount. {MARKUP}"""
    return price * count + 10


def label(row):
    """Return a caption."""
    return "<img src=x>\u202e" + row
'''
TESTS = f"""
    import pytest
    import shop

    @pytest.mark.parametrize("case", ["{MARKUP}"])
    def test_total(case):
        assert shop.total(2, 3) == 16
        shop.label(case)
"""
TEST_ID = f"test_shop.py::test_total[{MARKUP}]"
GO = {
    "go.mod": "module shop\n\ngo 1.21\n",
    "shop.go": """
        package shop

        type Cart struct{ Total int }

        // Add updates the total. <img src=x>
        func (c *Cart) Add(price int) {
        \tc.Total += price
        }
    """,
    "shop_test.go": """
        package shop

        import "testing"

        func TestAdd(t *testing.T) {
        \tvar cart Cart
        \tif cart.Add(2); cart.Total != 2 {
        \t\tt.Fatal(cart.Total)
        \t}
        }
    """,
}


def page_of(project, *arguments, status=0):
    result = project.gaze(*arguments, "--format=html")
    assert result.status == status, str(result)
    return result.stdout


def timeless(html):
    return re.sub("<time .*?</time>", "", html)


def line(page, number):
    return page.locator(f'[data-line="{number}"]')


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = TinyProject(*(tmp_path_factory.mktemp(name).resolve() for name in ("shop", "tmp")))
    project.write(
        {
            "pyproject.toml": "",
            "shop.py": SHOP.replace("\n", "\r\n").encode("utf-8-sig"),
            "test_shop.py": TESTS,
            FILE: "def idle():\n    return 1\n",
        }
    )
    return project


@pytest.fixture(scope="module")
def checked(shop):
    saved = f"json={shop.scratch}/check.json"
    return page_of(shop, "check", "-j1", "--min-contract-coverage=90", "--write", saved, status=1)


def test_the_overview_gives_the_gate_and_the_figures_and_leads_to_a_gaps_line(visit, checked):
    page = visit(checked)
    expect(page.locator(".gate")).to_contain_text("Gate FAILED")
    expect(page.locator(".figure")).to_have_text(["33.3%", "66.7%", "0", "0"])
    expect(page.locator("#ranked")).to_contain_text(TEST_ID)
    page.locator("#ranked").get_by_role("link", name="label").click()
    expect(page.locator(".current .line > .number")).to_have_text("8")
    expect(line(page, 8).locator("summary")).to_contain_text("unchecked returns a value")
    expect(line(page, 8).locator("dl")).to_contain_text(TEST_ID)
    assert page.locator("img").count() == 0


def test_source_is_shown_as_written_without_its_bom_and_with_hidden_marks_spelt_out(visit, checked):
    page = visit(checked, "#source?file=shop.py&line=3")
    shown = page.locator(".line > code").all_text_contents()
    assert shown == SHOP.replace("\u202e", r"\u202e").splitlines()
    expect(line(page, 3).locator("summary")).to_contain_text("✓ checked")
    expect(line(page, 3).locator("dd code")).to_have_text([TEST_ID, "test_shop.py:6"])


def test_a_file_named_in_markup_is_text_and_its_links_work(visit, checked):
    page = visit(checked)
    for view, link in (("Overview", "idle"), ("Files", FILE)):
        page.locator("nav a", has_text=view).click()
        page.get_by_role("link", name=link, exact=True).click()
        expect(page.get_by_label("File", exact=True)).to_have_value(FILE)
        expect(line(page, 2)).to_contain_text("not run")
        assert page.locator("img").count() == 0


def test_a_saved_report_gives_the_same_page_and_never_the_wrong_source(
    visit, shop, checked, make_project
):
    saved = shop.scratch / "check.json"
    os.utime(saved, (0, 86_400))
    viewed = page_of(shop, "view", saved)
    assert timeless(viewed) == timeless(checked)
    expect(visit(viewed).locator("h1")).to_contain_text(shop.root.name)
    expect(visit(viewed).locator("h1 time")).to_have_text("1970-01-02 00:00 UTC")
    edited = make_project({"shop.py": SHOP.replace("10", "20")})
    page = visit(page_of(edited, "view", saved))
    expect(page.locator("#stale summary")).to_contain_text("2 files changed or absent")
    page.locator("#ranked").get_by_role("link", name="label").click()
    expect(page.locator("#changed")).to_be_visible()
    expect(line(page, 8).locator("summary")).to_contain_text("unchecked")
    assert set(page.locator(".line > code").all_text_contents()) == {""}


def test_the_health_report_is_a_page_with_no_script(visit, shop, checked):
    arguments = "report", "--stored", shop.scratch / "check.json", "--min-contract-coverage=90"
    page = visit(page_of(shop, *arguments, status=1))
    expect(page.locator(".gate")).to_contain_text("Gate FAILED")
    expect(page.locator("h2")).to_contain_text(
        ["Overall health", "Ranked actions", "Documentation"]
    )
    expect(page.locator("td", has_text=f"{FILE}:1 idle")).to_be_visible()
    assert page.locator("img, script").count() == 0


def test_stored_mutants_stand_on_their_lines_with_diff_and_killer(visit, shop):
    html = page_of(shop, "mutate", "-j1", "shop.py")
    assert timeless(page_of(shop, "view")) == timeless(html)
    page = visit(html)
    page.locator(".legend a", has_text="survived").click()
    page.locator("#view-mutants tbody a").first.click()
    expect(line(page, 8).locator("del").first).to_have_text(r'- return "<img src=x>\u202e" + row')
    page.get_by_role("button", name="Line 3:").click()
    note = line(page, 3).locator("details", has_text="replaces 10 with 11")
    note.locator("summary").click()
    expect(note.locator("ins")).to_have_text("+ return price * count + 11")
    expect(note.locator("mark")).to_have_text(["10", "11"])
    expect(note.get_by_text(TEST_ID)).to_be_visible()
    assert page.locator("img").count() == 0


def test_a_static_check_says_so_and_shows_what_fell_from_the_baseline(visit, make_project):
    project = make_project({"shop.py": SHOP, "test_shop.py": TESTS})
    project.check("-j1", "--update-baseline")
    project.write({"test_shop.py": TESTS.replace("assert ", "")})
    page = visit(page_of(project, "check", "--static", status=1))
    expect(page.get_by_text("Inferred from syntax")).to_be_visible()
    expect(page.locator("#risk")).to_contain_text("nothing to plot")
    page.locator("#changes a", has_text="regression").click()
    row = page.locator("#view-baseline tbody tr")
    expect(row.get_by_role("link")).to_have_text("total")
    expect(row).to_contain_text("contract coverage fell from 100% to 0%")


@pytest.mark.skipif(not shutil.which("go"), reason="needs the Go toolchain")
@pytest.mark.thorough
def test_go_effects_and_mutants_stand_on_their_lines(visit, make_project):
    project, address = make_project(GO, bare=True), "#source?file=shop.go&line=7"
    page = visit(page_of(project, "check", "-j1"), address)
    expect(line(page, 5).locator(".comment")).to_have_text("// Add updates the total. <img src=x>")
    expect(line(page, 6).locator(".heading .name")).to_have_text("(*Cart).Add")
    expect(line(page, 7).locator("summary")).to_contain_text("✓ checked changes")
    expect(line(page, 7).locator("dl")).to_contain_text("shop_test.go::TestAdd")
    page = visit(page_of(project, "mutate", "-j1"), address)
    survivor = line(page, 7).locator("details[open]")
    expect(survivor.locator("summary")).to_contain_text("✗ survived")
    expect(survivor.locator("del, ins")).to_have_text(["- c.Total += price", "+ c.Total = price"])
    expect(survivor.locator("mark")).to_have_text(["+=", "="])
