"""A symbol, a name and a colour for each outcome, so that none rests on colour alone."""

from typing import Literal, NamedTuple

from gaze.model.comparison import Change
from gaze.model.report import GateStatus
from gaze.model.taxonomy import Quadrant, Status, Verdict
from gaze.report.text.words import QUADRANTS

UNMEASURED_EFFECT = "not_measured"
NO_QUADRANT = "no_quadrant"


class Badge(NamedTuple):
    symbol: str
    label: str
    tone: Literal["good", "bad", "warn", "cold", "info", "plain"]


# Worst first within each family, which is how a column of them sorts.
BADGES: dict[str, Badge] = {
    Verdict.UNCHECKED: Badge("✗", "unchecked", "bad"),
    Verdict.CRASH_ONLY: Badge("!", "crash only", "warn"),
    Verdict.NOT_RUN: Badge("○", "not run", "cold"),
    Verdict.UNKNOWN: Badge("?", "unknown", "info"),
    UNMEASURED_EFFECT: Badge("·", "not measured", "plain"),
    Verdict.CHECKED: Badge("✓", "checked", "good"),
    Status.SURVIVED: Badge("✗", "survived", "bad"),
    Status.NOT_COVERED: Badge("○", "not covered", "cold"),
    Status.TIMEOUT: Badge("∞", "timeout", "warn"),
    Status.ERROR: Badge("?", "error", "info"),
    Status.KILLED: Badge("✓", "killed", "good"),
    Quadrant.DANGEROUS: Badge("▲", QUADRANTS[Quadrant.DANGEROUS], "bad"),
    Quadrant.SIMPLE_BUT_UNDERSPECIFIED: Badge(
        "◆", QUADRANTS[Quadrant.SIMPLE_BUT_UNDERSPECIFIED], "warn"
    ),
    Quadrant.COMPLEX_BUT_TESTED: Badge("■", QUADRANTS[Quadrant.COMPLEX_BUT_TESTED], "info"),
    Quadrant.SAFE: Badge("●", QUADRANTS[Quadrant.SAFE], "good"),
    NO_QUADRANT: Badge("·", "no quadrant", "plain"),
    Change.REGRESSION: Badge("↑", "regression", "bad"),
    Change.NEW_VIOLATION: Badge("!", "new violation", "bad"),
    Change.IMPROVEMENT: Badge("↓", "improvement", "good"),
    Change.NEW: Badge("+", "new", "info"),
    Change.REMOVED: Badge("-", "removed", "plain"),
    Change.UNCHANGED: Badge("=", "unchanged", "plain"),
    GateStatus.FAILED: Badge("✗", "gate failed", "bad"),
    GateStatus.UNMEASURED: Badge("?", "gate unmeasured", "bad"),
    GateStatus.PASSED: Badge("✓", "gate passed", "good"),
}
ORDER = {key: position for position, key in enumerate(BADGES)}
