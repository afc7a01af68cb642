"""Plain words and colours for what a report holds."""

from collections.abc import Iterable

from gaze.model.report import CoverageReason
from gaze.model.taxonomy import Quadrant, Strategy, Verdict
from gaze.score.figures import rounded, rounded_percent

VERDICTS = {
    Verdict.CHECKED: "an assertion fails when it is broken",
    Verdict.UNKNOWN: "could not be decided",
    Verdict.CRASH_ONLY: "breaking it crashes a test, but fails no assertion",
    Verdict.UNCHECKED: "it runs, but no test notices when it is broken",
    Verdict.NOT_RUN: "no test reaches it",
}
VERDICT_COLOURS = {
    Verdict.CHECKED: "green",
    Verdict.UNKNOWN: "cyan",
    Verdict.CRASH_ONLY: "yellow",
    Verdict.UNCHECKED: "red",
    Verdict.NOT_RUN: "magenta",
}
QUADRANTS = {
    Quadrant.SAFE: "safe (Q1)",
    Quadrant.COMPLEX_BUT_TESTED: "complex but tested (Q2)",
    Quadrant.SIMPLE_BUT_UNDERSPECIFIED: "simple but underspecified (Q3)",
    Quadrant.DANGEROUS: "dangerous (Q4)",
}
QUADRANT_COLOURS = {
    Quadrant.SAFE: "green",
    Quadrant.COMPLEX_BUT_TESTED: "yellow",
    Quadrant.SIMPLE_BUT_UNDERSPECIFIED: "yellow",
    Quadrant.DANGEROUS: "red",
}
STRATEGIES = {
    Strategy.ADD_TESTS: "add tests",
    Strategy.ADD_ASSERTIONS: "add assertions",
    Strategy.DECOMPOSE_AND_TEST: "split and test",
    Strategy.DECOMPOSE: "split it up",
}
REASONS = {
    CoverageReason.NOT_MEASURED: "not measured",
    CoverageReason.NO_EFFECTS_DETECTED: "no effects were found",
    CoverageReason.ALL_EFFECTS_AMBIGUOUS: "every effect is ambiguous",
    CoverageReason.NO_CONTRACTUAL_EFFECTS: "no effect is contractual",
    CoverageReason.NO_TEST_COVERAGE: "no test runs it",
}
MISSING = "n/a"


def verdict_name(verdict: Verdict) -> str:
    return verdict.replace("_", " ")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def line_numbers(numbers: Iterable[int]) -> str:
    lines = sorted(set(numbers))
    return f"{'line' if len(lines) == 1 else 'lines'} {', '.join(map(str, lines))}"


def percent(value: float | None, *limits: float) -> str:
    return MISSING if value is None else f"{rounded_percent(value, *limits, digits=1)}%"


def score(value: float | None, threshold: float) -> str:
    return MISSING if value is None else str(rounded(value, threshold, digits=1))
