"""Which functions to work on first."""

from collections.abc import Sequence

from gaze.model.report import FunctionReport
from gaze.model.taxonomy import Strategy

_MOST_ACTIONS = 20
_CHEAPEST_FIRST = (
    Strategy.ADD_TESTS,
    Strategy.ADD_ASSERTIONS,
    Strategy.DECOMPOSE_AND_TEST,
    Strategy.DECOMPOSE,
)


def recommended_actions(functions: Sequence[FunctionReport]) -> list[FunctionReport]:
    """By fix strategy, and within one by CRAP."""
    by_crap = sorted(functions, key=lambda function: -(function.crap or 0))
    ranked = [f for strategy in _CHEAPEST_FIRST for f in by_crap if f.fix_strategy is strategy]
    return ranked[:_MOST_ACTIONS]
