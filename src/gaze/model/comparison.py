"""How the functions of a run differ from a baseline."""

from enum import StrEnum

from msgspec import Struct


class Change(StrEnum):
    REGRESSION = "regression"
    IMPROVEMENT = "improvement"
    UNCHANGED = "unchanged"
    NEW = "new"
    NEW_VIOLATION = "new_violation"
    REMOVED = "removed"


class Delta(Struct, frozen=True, kw_only=True):
    """One function. A delta is None where the two sides cannot be compared."""

    file: str
    name: str
    status: Change
    baseline_crap: float | None = None
    crap: float | None = None
    crap_delta: float | None = None
    baseline_gaze_crap: float | None = None
    gaze_crap: float | None = None
    gaze_crap_delta: float | None = None
    causes: tuple[str, ...] = ()
    """Why it is a regression or a violation."""
    previously: str | None = None
    """Its `file:name` in the baseline, if it was renamed or moved."""
    gated: bool = True
    """False when `--gate-on-change` finds that the change did not cause this."""

    @property
    def is_worse(self) -> bool:
        return self.status in (Change.REGRESSION, Change.NEW_VIOLATION)


class Comparison(Struct, frozen=True, kw_only=True):
    epsilon: float
    new_function_threshold: float
    functions: tuple[Delta, ...]
    """Those of the report, in its order, and then the removed."""

    def count(self, status: Change) -> int:
        return sum(each.status is status for each in self.functions)
