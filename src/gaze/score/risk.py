"""CRAP, quadrants and fix strategies."""

from gaze.model.settings import Scoring
from gaze.model.taxonomy import Quadrant, Strategy
from gaze.score.figures import Share


def crap(complexity: int, coverage: Share) -> float:
    """c²(1 - coverage)³ + c: CRAP from line coverage, GazeCRAP from contract coverage."""
    if not coverage.whole:
        return float(complexity)
    # One division of integers, so a score that is exactly the threshold compares equal to it.
    missing, scale = coverage.whole - coverage.part, coverage.whole**3
    return (complexity**2 * missing**3 + complexity * scale) / scale


def is_high(score: float | None, threshold: float) -> bool:
    return score is not None and score >= threshold


def quadrant(
    crap: float | None, gaze_crap: float | None, scoring: Scoring, *, tested: bool
) -> Quadrant | None:
    """A function that no test runs is neither safe nor tested, however low its scores."""
    if crap is None or gaze_crap is None:
        return None
    is_complex = is_high(crap, scoring.crap_threshold)
    if is_high(gaze_crap, scoring.gaze_crap_threshold):
        return Quadrant.DANGEROUS if is_complex else Quadrant.SIMPLE_BUT_UNDERSPECIFIED
    if not tested:
        return None
    return Quadrant.COMPLEX_BUT_TESTED if is_complex else Quadrant.SAFE


def fix_strategy(
    complexity: int,
    crap: float | None,
    gaze_crap: float | None,
    scoring: Scoring,
    *,
    tested: bool,
) -> Strategy | None:
    """What brings both scores under their thresholds; None if they are there already."""
    scores = ((crap, scoring.crap_threshold), (gaze_crap, scoring.gaze_crap_threshold))
    reached = [threshold for score, threshold in scores if is_high(score, threshold)]
    if not reached:
        return None
    # A score is never below the complexity, so no test can help such a function.
    if complexity >= min(reached):
        return Strategy.DECOMPOSE if tested else Strategy.DECOMPOSE_AND_TEST
    if tested and not is_high(crap, scoring.crap_threshold):
        return Strategy.ADD_ASSERTIONS
    return Strategy.ADD_TESTS
