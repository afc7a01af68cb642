"""The text report of `gaze quality`."""

from collections import Counter

from gaze.model.inference import Assertion
from gaze.model.quality import Quality
from gaze.model.report import CoverageReason
from gaze.report import words
from gaze.report.rows.check import CheckSheet
from gaze.report.rows.sheet import Figure
from gaze.report.terminal import printable, wrap
from gaze.report.text.check import fragile_assertions, gap_list
from gaze.report.text.parts import (
    bold,
    figure_lines,
    function_detail,
    gate_lines,
    join_sections,
    place,
    scope_lines,
)
from gaze.score.inferred import place_of

_UNSCORED = {
    CoverageReason.NO_TEST_COVERAGE: "that no test runs",
    CoverageReason.NO_EFFECTS_DETECTED: "with no effects",
    CoverageReason.ALL_EFFECTS_AMBIGUOUS: "with only ambiguous effects",
    CoverageReason.NO_CONTRACTUAL_EFFECTS: "with nothing contractual",
}


def render_quality(quality: Quality, *, top: int, verbose: bool, width: int) -> str:
    report, sheet = quality.report, CheckSheet(quality.report)
    few = None if verbose else (top + 1) // 2 or None
    sections = [function_detail(function, width) for function in sheet.functions] if verbose else []
    sections += [
        _totals(quality, sheet.score, width),
        gap_list(sheet, top or None, width),
        fragile_assertions(sheet, few, width),
        _unmapped(quality, few, width),
        scope_lines(report.scope),
        gate_lines(report.gates, width),
    ]
    return join_sections(sections)


def _totals(quality: Quality, score: Figure, width: int) -> list[str]:
    report, fragile = quality.report, quality.report.over_specification
    title = f"{words.count(len(quality.tests), 'test')}, "
    title += words.count(report.summary.functions, "function")
    skipped = f" ({words.count(len(quality.skipped), 'more test')} skipped)"
    count = words.MISSING if fragile.count is None else str(fragile.count)
    reasons = Counter(function.contract_coverage_reason for function in report.functions)
    kinds = [f"{reasons[reason]} {text}" for reason, text in _UNSCORED.items() if reasons[reason]]
    over = Figure("Over-specified", count, "assertions that check only incidental effects")
    return [
        bold(title) + (skipped if quality.skipped else ""),
        *figure_lines([score, over]),
        *wrap(", ".join(kinds), width, "  Functions: "),
    ]


def _unmapped(quality: Quality, limit: int | None, width: int) -> list[str]:
    """An assertion in a helper is listed once, and only if no test maps it."""
    places: dict[str, Assertion] = {}
    for assertion in (each for test in quality.tests for each in test.test.assertions):
        if assertion.credits or place_of(assertion) not in places:
            places[place_of(assertion)] = assertion
    unmapped = [assertion for assertion in places.values() if not assertion.credits]
    if not unmapped:
        return []
    shown = unmapped[:limit]
    extent = f"; -v shows all, here {len(shown)}" if len(shown) < len(unmapped) else ""
    title = bold("Assertions traced to no effect")
    lines = [f"{title} ({len(unmapped)} of {len(places)}{extent})"]
    for assertion in shown:
        where, reason = place_of(assertion), printable(assertion.unmapped_reason or "")
        lead, fits = f"  {place(where)}", len(f"  {printable(where)}  {reason}") <= width
        lines += [f"{lead}  {reason}"] if fits else [lead, *wrap(reason, width, "     ")]
    return lines
