"""The JSON of `gaze quality`, in the shape of Gaze for Go."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import nsmallest

from msgspec import Struct

from gaze.compat.shapes.effects import (
    Metadata,
    SideEffect,
    Target,
    degraded_packages,
    metadata_since,
    side_effects,
    target_of,
)
from gaze.model.errors import Diagnostic
from gaze.model.inference import Assertion, FunctionRef
from gaze.model.over_specification import OverSpecification
from gaze.model.quality import Quality, Subject, TestQuality
from gaze.model.report import CoverageReason, GateResult
from gaze.model.taxonomy import Evidence, Label, Verdict
from gaze.score.inferred import place_of
from gaze.score.quality import mapped_percent

WORST_SHOWN = 5


class ContractCoverage(Struct, frozen=True, kw_only=True):
    """Of one function, pooled over all the tests."""

    percentage: float | None
    reason: CoverageReason | None
    covered_count: int
    total_contractual: int
    gaps: tuple[SideEffect, ...]
    gap_hints: tuple[str, ...]
    discarded_returns: tuple[SideEffect, ...]
    discarded_return_hints: tuple[str, ...]


class AssertionMapping(Struct, frozen=True, kw_only=True, omit_defaults=True):
    assertion_location: str
    assertion_type: str
    side_effect_id: str
    confidence: int
    unmapped_reason: str | None = None


class IncidentalAssertions(Struct, frozen=True, kw_only=True):
    count: int | None
    ratio: float | None
    incidental_assertions: tuple[AssertionMapping, ...]
    suggestions: tuple[str, ...]


class PairReport(Struct, frozen=True, kw_only=True):
    """One test and one of its targets."""

    test_function: str
    test_id: str
    test_location: str
    target_function: Target
    contract_coverage: ContractCoverage
    over_specification: IncidentalAssertions
    ambiguous_effects: tuple[SideEffect, ...]
    unmapped_assertions: tuple[AssertionMapping, ...]
    assertion_count: int
    assertion_detection_confidence: int | None
    metadata: Metadata


class UnpairedTest(Struct, frozen=True, kw_only=True):
    """A test whose own code calls no measured function."""

    test_function: str
    test_id: str
    test_location: str
    unmapped_assertions: tuple[AssertionMapping, ...]
    assertion_count: int


class FunctionCoverage(Struct, frozen=True):
    target_function: Target
    contract_coverage: ContractCoverage


class QualitySummary(Struct, frozen=True, kw_only=True):
    total_tests: int
    average_contract_coverage: float | None
    """The project's figure: pooled over effects, with untested functions counted."""
    contract_coverage_reason: CoverageReason | None
    evidence: Evidence
    total_over_specifications: int | None
    worst_coverage_tests: tuple[PairReport, ...]
    assertion_detection_confidence: int | None
    ssa_degraded: bool
    ssa_degraded_packages: tuple[str, ...]
    skipped_tests: int
    skipped_test_names: tuple[str, ...]


class QualityDocument(Struct, frozen=True, kw_only=True):
    """The JSON of `gaze quality`."""

    quality_reports: tuple[PairReport, ...]
    quality_summary: QualitySummary
    functions: tuple[FunctionCoverage, ...]
    unpaired_tests: tuple[UnpairedTest, ...]
    over_specification: OverSpecification
    gates: tuple[GateResult, ...]
    diagnostics: tuple[Diagnostic, ...]


def quality_document(quality: Quality, started: float, *, verbose: bool) -> QualityDocument:
    report, shapes = quality.report, _Shapes(quality, metadata_since(started), verbose)
    pairs = tuple(pair for test in quality.tests for pair in shapes.pairs(test))
    scored = (pair for pair in pairs if pair.contract_coverage.percentage is not None)
    worst = nsmallest(WORST_SHOWN, scored, key=lambda pair: pair.contract_coverage.percentage or 0)
    return QualityDocument(
        quality_reports=pairs,
        quality_summary=QualitySummary(
            total_tests=len(quality.tests),
            average_contract_coverage=report.summary.contract_coverage,
            contract_coverage_reason=report.summary.contract_coverage_reason,
            evidence=Evidence.INFERRED if report.scope.static else Evidence.PROVED,
            total_over_specifications=report.over_specification.count,
            worst_coverage_tests=tuple(worst),
            assertion_detection_confidence=mapped_percent(quality.tests),
            ssa_degraded=bool(degraded_packages(report.diagnostics)),
            ssa_degraded_packages=degraded_packages(report.diagnostics),
            skipped_tests=len(quality.skipped),
            skipped_test_names=tuple(test.name for test in quality.skipped),
        ),
        functions=tuple(shapes.functions.values()),
        unpaired_tests=tuple(_unpaired(test) for test in quality.tests if not test.targets),
        over_specification=report.over_specification,
        gates=report.gates,
        diagnostics=report.diagnostics,
    )


class _Shapes:
    """Shapes each function once, however many tests aim at it."""

    def __init__(self, quality: Quality, metadata: Metadata, verbose: bool) -> None:
        self._metadata = metadata
        self._fragility_is_known = quality.report.over_specification.count is not None
        self._ambiguous: dict[FunctionRef, tuple[SideEffect, ...]] = {}
        self._effect_ids: dict[str, str] = {}
        self.functions: dict[FunctionRef, FunctionCoverage] = {}
        for key, subject in quality.subjects.items():
            effects = side_effects(subject.code, classify=True, verbose=verbose)
            both = list(zip(subject.scores.effects, effects, strict=True))
            self._effect_ids.update((ours.id, theirs.id) for ours, theirs in both)
            self._ambiguous[key] = tuple(e for ours, e in both if ours.label is Label.AMBIGUOUS)
            self.functions[key] = FunctionCoverage(
                target_of(subject.code), contract_coverage(subject, effects)
            )

    def pairs(self, quality: TestQuality) -> Iterator[PairReport]:
        """What concerns only the test is listed once, with its first target."""
        test, confidence = quality.test, mapped_percent([quality])
        unmapped, incidental = unmapped_assertions(quality), self._incidental(quality)
        for target in quality.targets:
            function = self.functions[target]
            yield PairReport(
                test_function=test.name,
                test_id=test.id,
                test_location=f"{test.file}:{test.line}",
                target_function=function.target_function,
                contract_coverage=function.contract_coverage,
                over_specification=incidental,
                ambiguous_effects=self._ambiguous[target],
                unmapped_assertions=unmapped,
                assertion_count=len(test.assertions),
                assertion_detection_confidence=confidence,
                metadata=self._metadata,
            )
            unmapped, incidental = (), self._incidental(TestQuality(test, (), ()))

    def _incidental(self, quality: TestQuality) -> IncidentalAssertions:
        return incidental_assertions(quality, self._effect_ids, self._fragility_is_known)


def incidental_assertions(
    quality: TestQuality, effect_ids: Mapping[str, str], is_known: bool
) -> IncidentalAssertions:
    """`effect_ids` turns the ids of our report into those of the document."""
    read = {place_of(each): each for each in quality.test.assertions} if quality.fragile else {}
    mappings = []
    for fragile in quality.fragile:
        assertion = read.get(fragile.assertion)
        known = (effect_ids[each] for each in fragile.effects if each in effect_ids)
        mappings.append(
            AssertionMapping(
                assertion_location=fragile.assertion,
                assertion_type=assertion.kind if assertion else "generic",
                side_effect_id=next(known, ""),
                confidence=_confidence(fragile.evidence, assertion),
            )
        )
    count = len(mappings)
    ratio = round(count / max(count, quality.mapped_count), 4) if count else 0.0
    return IncidentalAssertions(
        count=count if is_known else None,
        ratio=ratio if is_known else None,
        incidental_assertions=tuple(mappings),
        suggestions=tuple(f"{f.why_fragile}; instead, {f.suggestion}" for f in quality.fragile),
    )


def _confidence(evidence: Evidence, assertion: Assertion | None) -> int:
    if evidence is Evidence.PROVED:
        return 100
    return max((each.confidence for each in assertion.credits), default=0) if assertion else 0


def contract_coverage(subject: Subject, effects: Sequence[SideEffect]) -> ContractCoverage:
    scores = subject.scores
    promises = [n for n, each in enumerate(scores.effects) if each.label is Label.CONTRACTUAL]
    gaps = [n for n in promises if scores.effects[n].verdict is not Verdict.CHECKED]
    untested = scores.contract_coverage_reason is CoverageReason.NO_TEST_COVERAGE
    lead = f"write a test that calls {scores.name}, then " if untested else ""
    return ContractCoverage(
        percentage=scores.contract_coverage,
        reason=scores.contract_coverage_reason,
        covered_count=len(promises) - len(gaps),
        total_contractual=len(promises),
        gaps=tuple(effects[n] for n in gaps),
        gap_hints=tuple(lead + scores.effects[n].hint for n in gaps),
        discarded_returns=tuple(effects[n] for n in subject.discarded),
        discarded_return_hints=tuple(scores.effects[n].hint for n in subject.discarded),
    )


def unmapped_assertions(quality: TestQuality) -> tuple[AssertionMapping, ...]:
    return tuple(
        AssertionMapping(
            assertion_location=place_of(assertion),
            assertion_type=assertion.kind,
            side_effect_id="",
            confidence=0,
            unmapped_reason=assertion.unmapped_reason,
        )
        for assertion in quality.unmapped
    )


def _unpaired(quality: TestQuality) -> UnpairedTest:
    test = quality.test
    return UnpairedTest(
        test_function=test.name,
        test_id=test.id,
        test_location=f"{test.file}:{test.line}",
        unmapped_assertions=unmapped_assertions(quality),
        assertion_count=len(test.assertions),
    )
