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


class EffectChange(Struct, frozen=True):
    id: str
    before: float | None
    """Its coverage then. None if it is new, or if nothing is known of that time."""
    now: float

    @property
    def is_opened(self) -> bool:
        return self.now < (100 if self.before is None else self.before)


class ChangeReport(Struct, frozen=True, kw_only=True):
    since: str | None
    """A git ref, or None for the baseline."""
    contract_coverage: float | None
    """The mean over `effects`."""
    total_before: float | None
    total_after: float | None
    effects: tuple[EffectChange, ...]
    """The contractual effects of the new and edited functions, and any other that lost a check."""
    closed: tuple[EffectChange, ...]
    """Those whose coverage rose."""
