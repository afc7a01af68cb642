"""The document that `gazepy analyze` and `gazepy crap` share."""

from msgspec import Struct

from gaze.compat.gazepy.shapes.effects import FileTarget, Origin, effects_of, target_of
from gaze.compat.shapes.effects import SideEffect, metadata_since
from gaze.model.code import Analysis
from gaze.model.report import CoverageReason
from gaze.model.settings import Scoring
from gaze.model.taxonomy import Quadrant, Strategy
from gaze.report.health.digest import Narrative


class RunMetadata(Struct, frozen=True):
    gaze_version: str
    warnings: tuple[str, ...]
    duration_ms: int
    timestamp: str


class Result(Struct, frozen=True, kw_only=True):
    target: FileTarget
    side_effects: tuple[SideEffect, ...]
    metadata: RunMetadata
    line_coverage: float | None = None
    """From 0 to 1."""
    crap: float | None = None
    gaze_crap: float | None = None
    contract_coverage: float | None = None
    """From 0 to 100."""
    contract_coverage_reason: CoverageReason | None = None
    fix_strategy: Strategy | None = None
    quadrant: Quadrant | None = None
    effect_confidence_range: tuple[int, int] | None = None


class ResultAction(Struct, frozen=True):
    function: str
    file: str
    strategy: Strategy
    crap: float | None


class ResultSummary(Struct, frozen=True, kw_only=True):
    function_count: int
    crapload: int | None = None
    gaze_crapload: int | None = None
    avg_line_coverage: float | None = None
    """From 0 to 1."""
    avg_contract_coverage: float | None = None
    quadrant_counts: dict[Quadrant, int] | None = None
    fix_strategy_counts: dict[Strategy, int] | None = None
    recommended_actions: tuple[ResultAction, ...] | None = None
    crap_threshold: float
    gaze_crap_threshold: float


class ResultsDocument(Struct, frozen=True):
    """The JSON of `gazepy analyze`, and of `gazepy crap` without a baseline."""

    results: tuple[Result, ...]
    summary: ResultSummary


class NarratedResults(ResultsDocument, frozen=True):
    """The JSON of `gazepy report` with a provider."""

    narrative: Narrative


def run_metadata(started: float) -> RunMetadata:
    run = metadata_since(started)
    return RunMetadata(run.gaze_version, run.warnings, run.duration_ms, run.timestamp)


def unscored_document(
    analysis: Analysis,
    origin: Origin,
    scoring: Scoring,
    started: float,
    *,
    classify: bool,
    verbose: bool,
) -> ResultsDocument:
    metadata = run_metadata(started)
    results = tuple(
        Result(
            target=target_of(function, origin),
            side_effects=effects_of(function, origin, classify=classify, verbose=verbose),
            metadata=metadata,
        )
        for function in analysis.functions
    )
    summary = ResultSummary(
        function_count=len(results),
        crap_threshold=float(scoring.crap_threshold),
        gaze_crap_threshold=float(scoring.gaze_crap_threshold),
    )
    return ResultsDocument(results, summary)
