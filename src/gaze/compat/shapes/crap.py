"""The JSON of `gaze crap`, in the shape of Gaze for Go."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct

from gaze.compat.shapes.effects import degraded_packages
from gaze.model.comparison import Change, Comparison, Delta
from gaze.model.errors import Diagnostic
from gaze.model.report import CheckReport, CoverageReason, FunctionReport, GateResult, GateStatus
from gaze.model.risk import Risk
from gaze.model.scope import Scope
from gaze.model.taxonomy import Evidence, Quadrant, Strategy
from gaze.score.actions import recommended_actions
from gaze.score.entries import contract_of

_WORST = 5


class Score(Struct, frozen=True, kw_only=True, omit_defaults=True):
    package: str
    function: str
    file: str
    line: int
    complexity: int
    line_coverage: float | None
    crap: float | None
    digest: str
    contract_coverage: float | None = None
    gaze_crap: float | None = None
    quadrant: Quadrant | None = None
    fix_strategy: Strategy | None = None
    contract_coverage_reason: CoverageReason | None = None
    effect_confidence_range: tuple[int, int] | None = None
    checked_effects: tuple[str, ...] = ()
    effect_coverage: dict[str, float] | None = None
    baseline_crap: float | None = None
    crap_delta: float | None = None
    baseline_gaze_crap: float | None = None
    gaze_crap_delta: float | None = None
    status: Change | None = None
    causes: tuple[str, ...] = ()
    previously: str | None = None
    gated: bool = True


class RemovedScore(Struct, frozen=True, kw_only=True):
    function: str
    file: str
    crap: float | None
    gaze_crap: float | None
    status: Change


class Action(Struct, frozen=True, kw_only=True, omit_defaults=True):
    function: str
    package: str
    file: str
    line: int
    fix_strategy: Strategy | None
    crap: float | None
    gaze_crap: float | None = None
    complexity: int
    quadrant: Quadrant | None = None


class CrapSummary(Struct, frozen=True, kw_only=True, omit_defaults=True):
    total_functions: int
    avg_complexity: float | None
    avg_line_coverage: float | None
    avg_crap: float | None
    crapload: int | None
    crap_threshold: float
    worst_crap: tuple[Score, ...]
    gaze_crapload: int | None = None
    gaze_crap_threshold: float
    avg_gaze_crap: float | None = None
    avg_contract_coverage: float | None = None
    quadrant_counts: dict[Quadrant, int]
    fix_strategy_counts: dict[Strategy, int]
    worst_gaze_crap: tuple[Score, ...] = ()
    recommended_actions: tuple[Action, ...] = ()
    ssa_degraded_packages: tuple[str, ...] = ()


class ComparisonSummary(Struct, frozen=True, kw_only=True):
    regressions: int
    improvements: int
    unchanged: int
    new_functions: int
    new_violations: int
    removed_functions: int
    passed: bool
    epsilon: float
    new_function_threshold: float


class CrapDocument(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The JSON of `gaze crap`. Three fields are present only beside a baseline."""

    schema_version: int
    evidence: Evidence
    scores: tuple[Score, ...]
    new_functions: tuple[Score, ...] | None = None
    removed_functions: tuple[RemovedScore, ...] | None = None
    comparison: ComparisonSummary | None = None
    summary: CrapSummary
    gates: tuple[GateResult, ...]
    diagnostics: tuple[Diagnostic, ...]
    scope: Scope


def crap_document(risk: Risk) -> CrapDocument:
    report, comparison = risk.report, risk.report.comparison
    deltas = comparison.functions if comparison else ()
    present = {(d.file, d.name): d for d in deltas if d.status is not Change.REMOVED}
    rows = [
        _score(
            function,
            code.package_name or code.package,
            risk.evidence,
            present.get((function.file, function.name)),
        )
        for function, code in zip(report.functions, risk.functions, strict=True)
    ]
    new = (Change.NEW, Change.NEW_VIOLATION)
    return CrapDocument(
        schema_version=report.schema_version,
        evidence=risk.evidence,
        scores=tuple(row for row in rows if row.status not in new),
        new_functions=tuple(row for row in rows if row.status in new) if comparison else None,
        removed_functions=_removed(deltas) if comparison else None,
        comparison=comparison_summary(comparison, report.gates) if comparison else None,
        summary=_summary(report, rows),
        gates=report.gates,
        diagnostics=report.diagnostics,
        scope=report.scope,
    )


def comparison_summary(comparison: Comparison, gates: Sequence[GateResult]) -> ComparisonSummary:
    return ComparisonSummary(
        regressions=comparison.count(Change.REGRESSION),
        improvements=comparison.count(Change.IMPROVEMENT),
        unchanged=comparison.count(Change.UNCHANGED),
        new_functions=comparison.count(Change.NEW),
        new_violations=comparison.count(Change.NEW_VIOLATION),
        removed_functions=comparison.count(Change.REMOVED),
        passed=all(gate.status is GateStatus.PASSED for gate in gates if gate.name == "baseline"),
        epsilon=comparison.epsilon,
        new_function_threshold=comparison.new_function_threshold,
    )


def _score(
    function: FunctionReport, package: str, evidence: Evidence, delta: Delta | None
) -> Score:
    confidences = [effect.confidence for effect in function.effects]
    is_ambiguous = function.contract_coverage_reason is CoverageReason.ALL_EFFECTS_AMBIGUOUS
    contract = contract_of(function, evidence)
    shares = contract.effects if contract else None
    checked = [key for key, share in (shares or {}).items() if share == 100]
    compared: dict[str, Any] = {}
    if delta:
        shared = set(Delta.__struct_fields__) - {"file", "name", "crap", "gaze_crap"}
        compared = {name: getattr(delta, name) for name in shared}
    return Score(
        package=package,
        function=function.name,
        file=function.file,
        line=function.line,
        complexity=function.complexity,
        line_coverage=function.line_coverage,
        crap=function.crap,
        digest=function.digest,
        contract_coverage=function.contract_coverage,
        gaze_crap=function.gaze_crap,
        quadrant=function.quadrant,
        fix_strategy=function.fix_strategy,
        contract_coverage_reason=function.contract_coverage_reason,
        effect_confidence_range=(min(confidences), max(confidences)) if is_ambiguous else None,
        checked_effects=tuple(checked) if evidence is Evidence.PROVED else (),
        effect_coverage=shares,
        **compared,
    )


def _removed(deltas: Sequence[Delta]) -> tuple[RemovedScore, ...]:
    return tuple(
        RemovedScore(
            function=each.name,
            file=each.file,
            crap=each.baseline_crap,
            gaze_crap=each.baseline_gaze_crap,
            status=each.status,
        )
        for each in deltas
        if each.status is Change.REMOVED
    )


def _summary(report: CheckReport, rows: Sequence[Score]) -> CrapSummary:
    summary = report.summary
    by_name = {(row.file, row.function): row for row in rows}
    actions = (by_name[each.file, each.name] for each in recommended_actions(report.functions))
    return CrapSummary(
        total_functions=summary.functions,
        avg_complexity=_mean(row.complexity for row in rows),
        avg_line_coverage=_mean(row.line_coverage for row in rows),
        avg_crap=_mean(row.crap for row in rows),
        crapload=summary.crapload,
        crap_threshold=summary.crap_threshold,
        worst_crap=_worst(rows, "crap"),
        gaze_crapload=summary.gaze_crapload,
        gaze_crap_threshold=summary.gaze_crap_threshold,
        avg_gaze_crap=_mean(row.gaze_crap for row in rows),
        avg_contract_coverage=_mean(row.contract_coverage for row in rows),
        quadrant_counts=summary.quadrant_counts,
        fix_strategy_counts=summary.fix_strategy_counts,
        worst_gaze_crap=_worst(rows, "gaze_crap"),
        recommended_actions=tuple(
            Action(**{name: getattr(row, name) for name in Action.__struct_fields__})
            for row in actions
        ),
        ssa_degraded_packages=degraded_packages(report.diagnostics),
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(sum(known) / len(known), 2) if known else None


def _worst(rows: Sequence[Score], score: str) -> tuple[Score, ...]:
    known = [row for row in rows if getattr(row, score) is not None]
    return tuple(sorted(known, key=lambda row: -getattr(row, score))[:_WORST])
