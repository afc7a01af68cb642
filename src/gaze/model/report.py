"""The result of a check. Encoded as it stands, it is the JSON of `gaze check`.

None means not measured or not applicable. docs/json.md lists every field.
"""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from gaze.model.code import Signal
from gaze.model.comparison import ChangeReport, Comparison
from gaze.model.errors import Diagnostic
from gaze.model.exit_status import ExitStatus
from gaze.model.over_specification import NOT_MEASURED, OverSpecification
from gaze.model.range import Range
from gaze.model.scope import WHOLE, Scope
from gaze.model.taxonomy import EffectType, Evidence, Label, Quadrant, Strategy, Verdict


class CoverageReason(StrEnum):
    """Why contract coverage is None or, for `no_test_coverage`, 0."""

    NOT_MEASURED = "not_measured"
    NO_EFFECTS_DETECTED = "no_effects_detected"
    ALL_EFFECTS_AMBIGUOUS = "all_effects_ambiguous"
    NO_CONTRACTUAL_EFFECTS = "no_contractual_effects"
    NO_TEST_COVERAGE = "no_test_coverage"


class GateStatus(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNMEASURED = "unmeasured"


class PartReport(Struct, frozen=True, kw_only=True):
    name: str
    range: Range | None = None
    verdict: Verdict | None
    evidence: Evidence | None = None
    reason: str | None = None
    probe: str | None = None
    missed: str | None = None
    crashed: str | None = None
    checked_by: tuple[str, ...] = ()
    assertion: str | None = None
    by_crash: bool = False
    reached_by: tuple[str, ...] = ()


class SiteReport(Struct, frozen=True, kw_only=True):
    """From `evidence` to `reached_by` it repeats one part: a gap, if it has one."""

    id: str = ""
    line: int
    verdict: Verdict | None
    evidence: Evidence | None = None
    reason: str | None = None
    probe: str | None = None
    checked_by: tuple[str, ...] = ()
    assertion: str | None = None
    by_crash: bool = False
    reached_by: tuple[str, ...] = ()
    parts: tuple[PartReport, ...] = ()
    """Empty in results of the first format."""


class EffectReport(Struct, frozen=True, kw_only=True):
    id: str
    type: EffectType
    tier: str
    target: str
    description: str
    label: Label
    confidence: int
    signals: tuple[Signal, ...]
    verdict: Verdict | None
    evidence: Evidence | None
    reason: str | None
    sites: tuple[SiteReport, ...]
    checked_by: tuple[str, ...]
    by_crash: bool
    test_to_extend: str | None
    hint: str
    coverage: float | None = None
    via: str | None = None


class FunctionReport(Struct, frozen=True, kw_only=True):
    language: str
    file: str
    name: str
    line: int
    end_line: int
    digest: str = ""
    complexity: int
    statements: int | None
    executed: int | None
    line_coverage: float | None
    contract_coverage: float | None
    contract_coverage_reason: CoverageReason | None
    crap: float | None
    gaze_crap: float | None
    quadrant: Quadrant | None
    fix_strategy: Strategy | None
    effects: tuple[EffectReport, ...]


class Summary(Struct, frozen=True, kw_only=True):
    functions: int
    statements: int | None
    executed: int | None
    line_coverage: float | None
    contract_coverage: float | None
    contract_coverage_reason: CoverageReason | None
    unknown: int | None
    """Contractual effects that could not be decided. They count as not checked."""
    crapload: int | None
    gaze_crapload: int | None
    crap_threshold: float
    gaze_crap_threshold: float
    label_counts: dict[Label, int]
    verdict_counts: dict[Verdict, int]
    """Of the contractual effects."""
    quadrant_counts: dict[Quadrant, int]
    fix_strategy_counts: dict[Strategy, int]


class GateResult(Struct, frozen=True, kw_only=True):
    name: str
    """The key under `gates` in the settings, or `baseline`."""
    limit: float
    actual: float | None
    status: GateStatus
    message: str


class CheckReport(Struct, frozen=True, kw_only=True):
    schema_version: int = 1
    functions: tuple[FunctionReport, ...]
    summary: Summary
    over_specification: OverSpecification = NOT_MEASURED
    comparison: Comparison | None = None
    change: ChangeReport | None = None
    gates: tuple[GateResult, ...]
    diagnostics: tuple[Diagnostic, ...]
    scope: Scope = WHOLE

    @property
    def exit_status(self) -> ExitStatus:
        return exit_status_of(self.gates)


def exit_status_of(gates: Iterable[GateResult]) -> ExitStatus:
    statuses = {gate.status for gate in gates}
    if GateStatus.UNMEASURED in statuses:
        return ExitStatus.NOT_MEASURED
    if GateStatus.FAILED in statuses:
        return ExitStatus.GATE_FAILED
    return ExitStatus.PASSED
