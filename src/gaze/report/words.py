"""Plain words for figures, and for what a report covers."""

from collections.abc import Iterable

from gaze.model.report import CoverageReason
from gaze.model.scope import Scope
from gaze.model.taxonomy import Strategy
from gaze.score.figures import rounded, rounded_percent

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


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def tally(counts: Iterable[tuple[str, int]]) -> str:
    """Such as "3 killed, 1 not covered"."""
    return ", ".join(f"{n} {key.replace('_', ' ')}" for key, n in counts if n)


def extent(total: int, limit: int | None) -> str:
    """How many of a list are shown."""
    return f"{limit} of {total}" if limit and limit < total else str(total)


def line_numbers(numbers: Iterable[int]) -> str:
    lines = sorted(set(numbers))
    return f"{'line' if len(lines) == 1 else 'lines'} {', '.join(map(str, lines))}"


def percent(value: float | None, *limits: float) -> str:
    return MISSING if value is None else f"{rounded_percent(value, *limits, digits=1)}%"


def score(value: float | None, threshold: float) -> str:
    return MISSING if value is None else str(rounded(value, threshold, digits=1))


def scope_notes(scope: Scope) -> list[str]:
    notes = [f"Narrowed to: {' '.join(scope.narrowed_by)}"] if scope.narrowed_by else []
    if shard := scope.shard:
        notes.append(f"Shard {shard.index}/{shard.count} only; gaze merge joins the shards.")
    if scope.nothing_changed:
        notes.append("Nothing changed that Gaze measures, so no gate applies.")
    elif scope.static:
        notes.append("Inferred from syntax: no test ran. A plain gaze check proves the verdicts.")
    return notes
