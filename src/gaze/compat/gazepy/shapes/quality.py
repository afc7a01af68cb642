"""The JSON of `gazepy quality`."""

from heapq import nsmallest

from msgspec import Struct, structs

from gaze.compat.gazepy.shapes.effects import (
    FileTarget,
    Origin,
    confidence_range,
    effects_of,
    target_of,
)
from gaze.compat.shapes.effects import SideEffect, WeightedSignal
from gaze.compat.shapes.quality import (
    WORST_SHOWN,
    AssertionMapping,
    IncidentalAssertions,
    contract_coverage,
    incidental_assertions,
    unmapped_assertions,
)
from gaze.model.inference import Assertion, FunctionRef
from gaze.model.quality import Quality, Subject, TestQuality
from gaze.model.report import CoverageReason
from gaze.model.taxonomy import EffectType, Label
from gaze.score.quality import mapped_percent

_KINDS = {
    "equality": "stdlib_equality",
    "membership": "stdlib_equality",
    "nil_check": "stdlib_none_check",
    "error_check": "stdlib_raises",
}
_OTHER_KIND = "stdlib_truth"
_NO_TARGET = "this test calls no measured function itself"


class ScoredLabelling(Struct, frozen=True):
    label: Label
    score: int
    signals: tuple[WeightedSignal, ...]


class ScoredEffect(Struct, frozen=True):
    """An effect as `quality` spells it, with `score` for `confidence`."""

    id: str
    type: EffectType
    tier: str
    location: str
    description: str
    target: str
    classification: ScoredLabelling | None


class TargetCoverage(Struct, frozen=True, kw_only=True):
    """Pooled over all the tests, apart from the two counts of assertions."""

    percentage: float | None
    covered_count: int
    covered_effects: int
    total_contractual: int
    over_specification_count: int = 0
    unmapped_assertions: int = 0
    reason: CoverageReason | None
    min_confidence: int | None
    max_confidence: int | None
    gaps: tuple[ScoredEffect, ...]
    gap_hints: tuple[str, ...]
    discarded_returns: tuple[ScoredEffect, ...]
    discarded_return_hints: tuple[str, ...]


class AssertionSite(Struct, frozen=True):
    location: str
    kind: str
    depth: int
    referenced_names: tuple[str, ...]


class ReportOnTest(Struct, frozen=True, kw_only=True):
    """One test and its likeliest subject."""

    test_function: str
    test_location: str
    target_function: FileTarget | None
    contract_coverage: TargetCoverage | None
    over_specification: IncidentalAssertions
    ambiguous_effects: tuple[ScoredEffect, ...]
    unmapped_assertions: tuple[AssertionMapping, ...]
    assertion_count: int
    assertion_detection_confidence: int
    assertions: tuple[AssertionSite, ...]
    warnings: tuple[str, ...]
    complexity: int | None


class SummaryOfTests(Struct, frozen=True, kw_only=True):
    total_tests: int
    average_contract_coverage: float | None
    total_over_specifications: int | None
    worst_coverage_tests: tuple[str, ...]
    assertion_detection_confidence: int


class ReportsOnTests(Struct, frozen=True):
    """The JSON of `gazepy quality`."""

    quality_reports: tuple[ReportOnTest, ...]
    quality_summary: SummaryOfTests


def quality_document(quality: Quality, origin: Origin, *, verbose: bool) -> ReportsOnTests:
    shapes = _Shapes(quality, origin, verbose)
    reports = tuple(map(shapes.report, quality.tests))
    scored = [
        (each.contract_coverage.percentage, each.test_function)
        for each in reports
        if each.contract_coverage and each.contract_coverage.percentage is not None
    ]
    summary = SummaryOfTests(
        total_tests=len(reports),
        average_contract_coverage=quality.report.summary.contract_coverage,
        total_over_specifications=quality.report.over_specification.count,
        worst_coverage_tests=tuple(name for _, name in nsmallest(WORST_SHOWN, scored)),
        assertion_detection_confidence=_mapped_percent(*quality.tests),
    )
    return ReportsOnTests(reports, summary)


class _Shapes:
    """Shapes each function once, however many tests aim at it."""

    def __init__(self, quality: Quality, origin: Origin, verbose: bool) -> None:
        self._quality, self._origin = quality, origin
        self._effect_ids: dict[str, str] = {}
        self._coverage: dict[FunctionRef, TargetCoverage] = {}
        self._ambiguous: dict[FunctionRef, tuple[ScoredEffect, ...]] = {}
        for key, subject in quality.subjects.items():
            effects = effects_of(subject.code, origin, verbose=verbose)
            both = list(zip(subject.scores.effects, effects, strict=True))
            self._effect_ids.update((ours.id, theirs.id) for ours, theirs in both)
            self._coverage[key] = _coverage(subject, effects)
            self._ambiguous[key] = tuple(
                _scored(theirs) for ours, theirs in both if ours.label is Label.AMBIGUOUS
            )

    def report(self, quality: TestQuality) -> ReportOnTest:
        test, key = quality.test, next(iter(quality.targets), None)
        is_known = self._quality.report.over_specification.count is not None
        unmapped = unmapped_assertions(quality)
        code = coverage = None
        if key:
            code = self._quality.subjects[key].code
            coverage = structs.replace(
                self._coverage[key],
                over_specification_count=len(quality.fragile),
                unmapped_assertions=len(unmapped),
            )
        return ReportOnTest(
            test_function=test.name,
            test_location=self._origin.absolute(f"{test.file}:{test.line}"),
            target_function=target_of(code, self._origin) if code else None,
            contract_coverage=coverage,
            over_specification=incidental_assertions(quality, self._effect_ids, is_known),
            ambiguous_effects=self._ambiguous[key] if key else (),
            unmapped_assertions=unmapped,
            assertion_count=len(test.assertions),
            assertion_detection_confidence=_mapped_percent(quality),
            assertions=tuple(map(self._site, test.assertions)),
            warnings=() if key else (_NO_TARGET,),
            complexity=code.complexity if code else None,
        )

    def _site(self, assertion: Assertion) -> AssertionSite:
        return AssertionSite(
            self._origin.absolute(f"{assertion.file}:{assertion.line}:{assertion.column - 1}"),
            _KINDS.get(assertion.kind, _OTHER_KIND),
            assertion.depth,
            tuple(sorted(assertion.names)),
        )


def _mapped_percent(*tests: TestQuality) -> int:
    """gaze-py never gives null here: with no assertion, none was missed."""
    percent = mapped_percent(tests)
    return 100 if percent is None else percent


def _coverage(subject: Subject, effects: tuple[SideEffect, ...]) -> TargetCoverage:
    pooled = contract_coverage(subject, effects)
    undecided = pooled.reason is CoverageReason.ALL_EFFECTS_AMBIGUOUS
    extremes = confidence_range(subject.code) if undecided else None
    return TargetCoverage(
        percentage=pooled.percentage,
        covered_count=pooled.covered_count,
        covered_effects=pooled.covered_count,
        total_contractual=pooled.total_contractual,
        reason=pooled.reason,
        min_confidence=extremes[0] if extremes else None,
        max_confidence=extremes[1] if extremes else None,
        gaps=tuple(map(_scored, pooled.gaps)),
        gap_hints=pooled.gap_hints,
        discarded_returns=tuple(map(_scored, pooled.discarded_returns)),
        discarded_return_hints=pooled.discarded_return_hints,
    )


def _scored(effect: SideEffect) -> ScoredEffect:
    fields, labelled = structs.asdict(effect), effect.classification
    if labelled:
        fields["classification"] = ScoredLabelling(*structs.astuple(labelled))
    return ScoredEffect(**fields)
