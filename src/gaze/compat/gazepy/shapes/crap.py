"""The JSON of `gazepy crap`, alone and against a baseline."""

from collections.abc import Sequence

from msgspec import Struct, structs

from gaze.compat.gazepy.shapes.effects import (
    FileTarget,
    Origin,
    confidence_range,
    effects_of,
    target_of,
)
from gaze.compat.gazepy.shapes.results import (
    Result,
    ResultAction,
    ResultsDocument,
    ResultSummary,
    RunMetadata,
    run_metadata,
)
from gaze.compat.shapes.crap import ComparisonSummary, comparison_summary
from gaze.model.baseline import Entry
from gaze.model.code import Function
from gaze.model.comparison import Change, Delta
from gaze.model.report import CheckReport, CoverageReason, FunctionReport
from gaze.model.risk import Risk
from gaze.model.taxonomy import Evidence
from gaze.score.actions import recommended_actions
from gaze.score.entries import entry_of


class ScoredResult(Result, frozen=True, kw_only=True):
    baseline_entry: Entry
    """What our baselines keep and gaze-py's rows lack, such as the file's path from the root."""


class ComparedResult(ScoredResult, frozen=True, kw_only=True):
    baseline_crap: float | None
    crap_delta: float | None
    baseline_gaze_crap: float | None
    gaze_crap_delta: float | None
    status: Change


class NewResult(ScoredResult, frozen=True, kw_only=True):
    status: Change


class RemovedResult(Result, frozen=True, kw_only=True):
    status: Change


class ComparedResults(Struct, frozen=True):
    """The JSON of `gazepy crap` against a baseline."""

    results: tuple[ComparedResult, ...]
    new_functions: tuple[NewResult, ...]
    removed_functions: tuple[RemovedResult, ...]
    comparison: ComparisonSummary
    summary: ResultSummary


def crap_document(risk: Risk, origin: Origin, started: float) -> ResultsDocument | ComparedResults:
    report, metadata = risk.report, run_metadata(started)
    rows = [
        _scored(scores, code, risk.evidence, origin, metadata)
        for scores, code in zip(report.functions, risk.functions, strict=True)
    ]
    summary = _summary(report, rows)
    if report.comparison is None:
        return ResultsDocument(tuple(rows), summary)
    deltas, matched, new = report.comparison.functions, [], []
    for row, delta in zip(rows, deltas[: len(rows)], strict=True):
        if delta.status in (Change.NEW, Change.NEW_VIOLATION):
            new.append(NewResult(**structs.asdict(row), status=delta.status))
        else:
            matched.append(_compared(row, delta))
    return ComparedResults(
        tuple(matched),
        tuple(new),
        tuple(_removed(delta, origin, metadata) for delta in deltas[len(rows) :]),
        comparison_summary(report.comparison, report.gates),
        summary,
    )


def _scored(
    scores: FunctionReport,
    code: Function,
    evidence: Evidence,
    origin: Origin,
    metadata: RunMetadata,
) -> ScoredResult:
    undecided = scores.contract_coverage_reason is CoverageReason.ALL_EFFECTS_AMBIGUOUS
    lines = scores.line_coverage
    return ScoredResult(
        target=target_of(code, origin),
        side_effects=effects_of(code, origin),
        metadata=metadata,
        line_coverage=None if lines is None else round(lines / 100, 4),
        crap=scores.crap,
        gaze_crap=scores.gaze_crap,
        contract_coverage=scores.contract_coverage,
        contract_coverage_reason=scores.contract_coverage_reason,
        fix_strategy=scores.fix_strategy,
        quadrant=scores.quadrant,
        effect_confidence_range=confidence_range(code) if undecided else None,
        baseline_entry=entry_of(scores, evidence),
    )


def _compared(row: ScoredResult, delta: Delta) -> ComparedResult:
    return ComparedResult(
        **structs.asdict(row),
        baseline_crap=delta.baseline_crap,
        crap_delta=delta.crap_delta,
        baseline_gaze_crap=delta.baseline_gaze_crap,
        gaze_crap_delta=delta.gaze_crap_delta,
        status=delta.status,
    )


def _removed(delta: Delta, origin: Origin, metadata: RunMetadata) -> RemovedResult:
    """A baseline keeps no signature, line or effects."""
    package = origin.package(delta.file)
    receiver, _, function = delta.name.partition("#")[0].rpartition(".")
    return RemovedResult(
        target=FileTarget(
            package=package,
            function=function,
            receiver=receiver or None,
            signature="",
            location=f"{package}:0",
        ),
        side_effects=(),
        metadata=metadata,
        crap=delta.baseline_crap,
        gaze_crap=delta.baseline_gaze_crap,
        status=delta.status,
    )


def _summary(report: CheckReport, rows: Sequence[ScoredResult]) -> ResultSummary:
    summary = report.summary
    targets = {(row.baseline_entry.file, row.baseline_entry.function): row.target for row in rows}
    actions = []
    for function in recommended_actions(report.functions):
        target = targets[function.file, function.name]
        if strategy := function.fix_strategy:
            actions.append(ResultAction(target.function, target.package, strategy, function.crap))
    lines = [row.line_coverage for row in rows if row.line_coverage is not None]
    return ResultSummary(
        function_count=len(rows),
        crapload=summary.crapload,
        gaze_crapload=summary.gaze_crapload,
        avg_line_coverage=round(sum(lines) / len(lines), 4) if lines else None,
        avg_contract_coverage=summary.contract_coverage,
        quadrant_counts={key: n for key, n in summary.quadrant_counts.items() if n} or None,
        fix_strategy_counts={key: n for key, n in summary.fix_strategy_counts.items() if n} or None,
        recommended_actions=tuple(actions),
        crap_threshold=float(summary.crap_threshold),
        gaze_crap_threshold=float(summary.gaze_crap_threshold),
    )
