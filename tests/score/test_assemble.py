import re
from itertools import product

import pytest
from findings import BEST_FIRST, CHECKED, NOT_RUN, UNCHECKED, UNKNOWN, effect, function, report
from msgspec.structs import replace

from gaze.model.errors import Diagnostic
from gaze.model.taxonomy import Label, Quadrant, Verdict


def only_effect(finding):
    return report(finding).functions[0].effects[0]


@pytest.mark.parametrize("sites", list(product(BEST_FIRST, repeat=2)))
def test_an_effect_is_partial_or_takes_the_best_verdict_of_its_parts(sites):
    is_partial = CHECKED in sites and sites != (CHECKED, CHECKED)
    expected = Verdict.PARTIAL if is_partial else min(sites, key=BEST_FIRST.index).verdict
    result = only_effect(function(effect(*sites)))
    assert (result.verdict, result.coverage) == (expected, 50 * sites.count(CHECKED))
    assert [site.verdict for site in result.sites] == [site.verdict for site in sites]
    (site,) = only_effect(function(effect(dict(zip("ab", sites, strict=True))))).sites
    assert site.verdict is expected


def test_each_effect_earns_the_share_of_its_parts_and_weighs_the_same():
    record = effect({"number": CHECKED, "total": UNCHECKED, "tax": UNCHECKED}, NOT_RUN)
    result = report(function(record, effect(CHECKED, target="self.total")))
    assert result.summary.contract_coverage == (25 + 100) / 2


@pytest.mark.parametrize(
    ("complexity", "lines", "expected"),
    [(1, (0, 1), None), (3, (0, 4), None), (4, (0, 4), Quadrant.DANGEROUS), (1, (1, 4), "Q1_Safe")],
)
def test_a_function_that_no_test_runs_is_not_safe(complexity, lines, expected):
    result = report(function(effect(NOT_RUN), complexity=complexity, lines=lines))
    assert result.functions[0].quadrant == expected


def test_the_test_to_extend_reaches_a_site_that_is_not_checked():
    checked = replace(CHECKED, reached_by=("elsewhere",))
    assert only_effect(function(effect(checked))).test_to_extend is None
    result = only_effect(function(effect(checked, NOT_RUN, UNCHECKED)))
    assert result.test_to_extend == "tests/test_shop.py::test_add"


def test_an_id_survives_a_move_and_tells_effects_apart():
    original = only_effect(function(effect(CHECKED))).id
    assert re.fullmatch("se-[0-9a-f]{8}", original)
    assert only_effect(function(effect(UNCHECKED, line=90), line=80)).id == original
    assert only_effect(function(effect(CHECKED, target="self.total"))).id != original
    assert only_effect(function(effect(CHECKED), name="Bag.add")).id != original
    assert only_effect(function(effect(CHECKED), file="other.py")).id != original


def test_only_checked_contractual_effects_count_and_unknown_stands_beside():
    result = report(function(*map(effect, BEST_FIRST), effect(CHECKED, label=Label.INCIDENTAL)))
    row = result.functions[0]
    assert (row.line_coverage, row.contract_coverage) == (70, 16.67)
    assert (row.crap, row.gaze_crap, row.quadrant) == (4.43, 13.26, Quadrant.SAFE)
    assert result.summary.unknown == 1
    assert result.summary.verdict_counts == dict.fromkeys(Verdict, 1) | {Verdict.PARTIAL: 0}
    assert result.summary.label_counts == {"contractual": 6, "incidental": 1, "ambiguous": 0}


@pytest.mark.parametrize(
    ("finding", "coverage", "reason"),
    [
        (function(), None, "no_effects_detected"),
        (function(effect(CHECKED, label=Label.AMBIGUOUS)), None, "all_effects_ambiguous"),
        (function(effect(CHECKED, label=Label.INCIDENTAL)), None, "no_contractual_effects"),
        (function(effect(CHECKED), probed=False), None, "not_measured"),
        (function(effect(NOT_RUN), lines=(0, 3)), 0, "no_test_coverage"),
        (function(effect(NOT_RUN), lines=None), 0, "no_test_coverage"),
        (function(effect(NOT_RUN), lines=(1, 3)), 0, None),
        (function(effect(UNKNOWN), lines=None), 0, None),
    ],
)
def test_missing_contract_coverage_has_a_reason(finding, coverage, reason):
    result = report(finding)
    for figures in (result.functions[0], result.summary):
        assert (figures.contract_coverage, figures.contract_coverage_reason) == (coverage, reason)


def test_a_function_with_no_statements_is_fully_covered():
    row = report(function(lines=(0, 0))).functions[0]
    assert (row.line_coverage, row.crap) == (100, 4)


def test_what_was_not_measured_is_null():
    result = report(function(effect(CHECKED), lines=None, probed=False))
    row, summary = result.functions[0], result.summary
    assert {row.line_coverage, row.crap, row.gaze_crap, row.effects[0].verdict} == {None}
    assert {summary.line_coverage, summary.crapload, summary.gaze_crapload} == {None}


def test_the_project_pools_statements_and_effects():
    summary = report(
        function(effect(CHECKED), name="small", lines=(1, 1)),
        function(*[effect(NOT_RUN)] * 3, name="large", lines=(0, 9)),
    ).summary
    assert (summary.line_coverage, summary.contract_coverage) == (10, 25)
    assert (summary.crapload, summary.gaze_crapload) == (1, 1)


def test_a_score_just_under_the_threshold_is_neither_shown_nor_counted_as_high():
    # 14.9998 before rounding.
    result = report(function(complexity=14, lines=(8279, 10000)))
    assert (result.functions[0].crap, result.summary.crapload) == (14.99, 0)


def test_the_order_of_the_findings_does_not_matter():
    findings = [function(file="b.py"), function(file="a.py", line=9), function(file="a.py")]
    notes = (Diagnostic("b", "second"), Diagnostic("a", "first"), Diagnostic("a", "first"))
    result = report(*findings, diagnostics=notes)
    assert result == report(*findings[::-1], diagnostics=notes[::-1])
    assert [(f.file, f.line) for f in result.functions] == [("a.py", 7), ("a.py", 9), ("b.py", 7)]
    assert [note.code for note in result.diagnostics] == ["a", "b"]
