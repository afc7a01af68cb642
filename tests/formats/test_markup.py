"""Markup in every field of a report, also where no parser of ours would let it in."""

import json
import re
from xml.etree import ElementTree

import jsonschema
import pytest
from formats.sample import MARKUP, Page, annotations, read_all, write_options
from hypothesis import given, settings
from hypothesis import strategies as st
from support import TinyProject

from gaze.report.ci.markup import code_span, escape_markdown

NASTY = f"{MARKUP} @octocat #12 :smile: \\| \x1b[2J\x01\ufffe\r\n::error::no\n\n# no\n</failure>"
FREE_TEXT = {"file", "name", "function", "description", "hint", "reason", "message", "code", "id"}
FREE_TEXT |= {"killed_by", "checked_by", "reached_by", "causes", "narrowed_by", "diff"}
LINKED_BY_GITHUB = re.compile(r"@\w|#\d|(?<![:\w]):smile:(?!:)")


def suffixed(value, text, key=None):
    if isinstance(value, dict):
        return {name: suffixed(each, text, name) for name, each in value.items()}
    if isinstance(value, list):
        return [suffixed(each, text, key) for each in value]
    return value + text if isinstance(value, str) and key in FREE_TEXT else value


def with_every_section(report):
    note = {"code": "c", "message": "m", "file": "f", "unmeasured": True}
    report = {**report, "diagnostics": [note], "scope": {"narrowed_by": ["x"]}}
    if functions := report.get("functions"):
        functions[0]["fix_strategy"] = "add_tests"
        delta = {"file": "f", "name": "n", "status": "regression", "causes": ["c"]}
        report["comparison"] = {"epsilon": 1, "new_function_threshold": 30, "functions": [delta]}
    return report


@pytest.fixture(scope="session", params=["check", "mutate"])
def reports(request, runs, tmp_path_factory):
    """The formats of one report: with a harmless suffix on all its text, and with markup."""
    found = []
    for suffix in ("x", NASTY):
        folder = tmp_path_factory.mktemp("markup").resolve()
        report = suffixed(with_every_section(runs[request.param].json()), suffix)
        project = TinyProject(folder, folder)
        project.write({"pyproject.toml": "", "saved.json": json.dumps(report)})
        result = project.gaze("view", "saved.json", "--top=0", *write_options(folder / "out"))
        assert result.status == 0, str(result)
        found.append(read_all(folder / "out"))
    return found


def test_markup_adds_nothing_to_the_markdown(reports):
    tame, nasty = (Page(each["markdown"]) for each in reports)
    assert nasty.tags == tame.tags
    assert MARKUP in nasty.text
    assert not LINKED_BY_GITHUB.search(nasty.prose)


def test_markup_adds_no_annotation_and_no_property(reports):
    tame, nasty = (
        [(each.level, list(each.properties)) for each in annotations(report["github"])]
        for report in reports
    )
    assert nasty == tame


def test_markup_adds_no_element_to_junit(reports):
    tame, nasty = (
        [element.tag for element in ElementTree.fromstring(each["junit"]).iter()]
        for each in reports
    )
    assert nasty == tame


def test_sarif_with_markup_is_valid_and_has_no_links(reports, sarif_schema):
    text = reports[1]["sarif"]
    jsonschema.validate(json.loads(text), sarif_schema)
    assert "](" not in text
    assert all(re.fullmatch(r"[\w%./~-]+", uri) for uri in re.findall('"uri": "(.*)"', text))


def test_stryker_with_markup_is_valid(reports, stryker_schema):
    jsonschema.validate(json.loads(reports[1]["stryker"]), stryker_schema)


def test_no_format_has_a_control_character(reports):
    assert [name for name, text in reports[1].items() if re.search("[\x01\x1b]", text)] == []


PIECES = [*"\\`*_[]()<>|&~$#@:!-+=.1a ", "www.", "http://", "a.b", "amp;", ":smile:", "<b>"]
texts = st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(texts)
def test_any_escaped_text_reads_as_it_was(text):
    escaped, plain = escape_markdown(text), " ".join(text.split())
    paragraph, cell = Page(escaped), Page(f"| {escaped} |\n| --- |")
    assert (paragraph.tags, paragraph.text.strip()) == (["p"], plain)
    assert (cell.tags, cell.text.strip()) == (["table", "thead", "tr", "th"], plain)
    assert not LINKED_BY_GITHUB.search(re.sub(r"#\d+[^\W\d]", "", paragraph.prose))
    assert Page(code_span(text)).text == f"{text}\n"
