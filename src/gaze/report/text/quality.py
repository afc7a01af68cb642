"""The text report of `gaze quality`."""

from collections import Counter

from click import style

from gaze.model.inference import Assertion
from gaze.model.quality import Quality
from gaze.model.report import CoverageReason
from gaze.report.terminal import printable, wrap
from gaze.report.text import words
from gaze.report.text.check import gate_lines, join_sections
from gaze.report.text.detail import function_detail
from gaze.report.text.fragile import fragile_assertions
from gaze.report.text.gaps import gap_list
from gaze.report.text.scope import scope_lines
from gaze.report.text.totals import contract_row, table
from gaze.score.gaps import ranked_gaps
from gaze.score.inferred import place_of

_UNSCORED = {
    CoverageReason.NO_TEST_COVERAGE: "that no test runs",
    CoverageReason.NO_EFFECTS_DETECTED: "with no effects",
    CoverageReason.ALL_EFFECTS_AMBIGUOUS: "with only ambiguous effects",
    CoverageReason.NO_CONTRACTUAL_EFFECTS: "with nothing contractual",
}


def render_quality(quality: Quality, *, top: int, verbose: bool, width: int) -> str:
    report = quality.report
    summary, few = report.summary, None if verbose else (top + 1) // 2 or None
    sections = [function_detail(f, summary, width) for f in report.functions] if verbose else []
    sections += [
        _totals(quality, width),
        gap_list(ranked_gaps(report), summary, top or None, width),
        fragile_assertions(report.over_specification, few, width),
        _unmapped(quality, few, width),
        scope_lines(report.scope),
        gate_lines(report.gates, width),
    ]
    return join_sections(sections)


def _totals(quality: Quality, width: int) -> list[str]:
    report, fragile = quality.report, quality.report.over_specification
    title = f"{words.count(len(quality.tests), 'test')}, "
    title += words.count(report.summary.functions, "function")
    skipped = f" ({words.count(len(quality.skipped), 'more test')} skipped)"
    count = words.MISSING if fragile.count is None else str(fragile.count)
    reasons = Counter(function.contract_coverage_reason for function in report.functions)
    kinds = [f"{reasons[reason]} {text}" for reason, text in _UNSCORED.items() if reasons[reason]]
    rows = [
        contract_row(report),
        ("Over-specified", count, "assertions that check only incidental effects"),
    ]
    return [
        style(title, bold=True) + (skipped if quality.skipped else ""),
        *table(rows),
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
    title = style("Assertions traced to no effect", bold=True)
    lines = [f"{title} ({len(unmapped)} of {len(places)}{extent})"]
    for assertion in shown:
        place, reason = printable(place_of(assertion)), printable(assertion.unmapped_reason or "")
        lead = f"  {style(place, fg='cyan')}"
        fits = len(f"  {place}  {reason}") <= width
        lines += [f"{lead}  {reason}"] if fits else [lead, *wrap(reason, width, "     ")]
    return lines
