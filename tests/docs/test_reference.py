"""The manual says what the code does, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest

from gaze.languages.python.operators.catalogue import CATALOGUE
from gaze.model.taxonomy import EffectType

CHECKOUT = Path(__file__).parents[2]
DOCS = CHECKOUT / "docs"
PAGES = {
    path: path.read_text(encoding="utf-8") for path in [*CHECKOUT.glob("*.md"), *DOCS.glob("*.md")]
}


@pytest.fixture(scope="module")
def sources():
    return "".join(path.read_text(encoding="utf-8") for path in CHECKOUT.glob("src/**/*.py"))


def test_the_generated_parts_are_current():
    script = runpy.run_path(str(CHECKOUT / "scripts/document.py"))
    used = {found[2] for text in PAGES.values() for found in script["PART"].finditer(text)}
    assert used == script["PARTS"].keys()
    stale = [path.name for path, text in PAGES.items() if script["regenerated"](text) != text]
    assert stale == [], "run .venv/bin/python scripts/document.py"


def test_each_effect_has_its_row_and_tier_and_each_operator_its_row():
    page = PAGES[DOCS / "effects.md"]
    rows = re.findall(r"^\| (P\d.*?) \| (.*?) \|", page, re.MULTILINE)
    tiers = {name: tier for tier, names in rows for name in names.split(", ")}
    assert tiers.keys() == {kind.value for kind in EffectType}
    assert [kind for kind in EffectType if f"P{kind.tier}" not in tiers[kind]] == []
    named = " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))
    assert [each.name for each in CATALOGUE if f"`{each.name}`" not in named] == []


def test_every_message_is_explained(sources):
    codes = set(re.findall(r'Diagnostic\(\s*"([a-z-]+)"', sources))
    assert "slow-start" in codes
    assert {
        code for code in codes if f"`{code}`" not in PAGES[DOCS / "troubleshooting.md"]
    } == set()


def anchors(text):
    headings = re.findall(r"^#+ (.*)", re.sub(r"(?s)```.*?```", "", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_leads_somewhere():
    broken = []
    for path, text in PAGES.items():
        for file, anchor in re.findall(r"]\((?!https:)([^#)]*)#?([^)]*)\)", text):
            target = (path.parent / file).resolve() if file else path
            if not target.exists() or (anchor and anchor not in anchors(PAGES[target])):
                broken.append(f"{path.name}: {file}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page_and_the_source_names_no_other(sources):
    pages = {path.name for path in PAGES if path.parent == DOCS}
    assert set(re.findall(r"docs/([\w-]+\.md)", PAGES[CHECKOUT / "README.md"])) == pages
    assert set(re.findall(r"docs/([\w-]+\.md)", sources)) <= pages
