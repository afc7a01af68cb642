"""The few figures that a report shows. Its size is bounded, and it is all that a model is sent."""

from collections import Counter
from enum import StrEnum

from msgspec import Struct

from gaze.measure.health import Findings
from gaze.model.mutation_report import MutationReport, MutationSummary
from gaze.model.quality import Quality
from gaze.model.report import CheckReport, FunctionReport, GateResult, Summary
from gaze.model.taxonomy import EffectType, Evidence, Label, Quadrant, Status, Strategy
from gaze.report import words
from gaze.report.outcomes import OUTCOMES
from gaze.score.actions import recommended_actions
from gaze.score.gaps import Gap, ranked_gaps
from gaze.score.gates import why_code_was_left_out

_WORST = 5
_ACTIONS = 10
_GOOD_COVERAGE = 80
_POOR_COVERAGE = 50
_POOR_RISKY_PERCENT = 10


class Rating(StrEnum):
    GOOD = "good"
    FAIR = "fair"
    POOR = "poor"
    UNKNOWN = "unknown"


class RiskRow(Struct, frozen=True, kw_only=True):
    function: str
    file: str
    line: int
    complexity: int
    line_coverage: float | None
    contract_coverage: float | None
    crap: float | None
    gaze_crap: float | None


class Step(Struct, frozen=True, kw_only=True):
    function: str
    file: str
    line: int
    strategy: Strategy
    reason: str
    hint: str | None


class Suite(Struct, frozen=True, kw_only=True):
    """As read from the syntax of the tests."""

    tests: int
    skipped: int
    without_assertions: int
    assertions: int
    mapped_assertions: int


class CheckDigest(Struct, frozen=True, kw_only=True):
    rating: Rating
    rating_reason: str
    evidence: Evidence
    narrowed_by: tuple[str, ...]
    summary: Summary
    worst_crap: tuple[RiskRow, ...]
    suite: Suite | None
    over_specified_assertions: int | None
    commonest_effects: dict[Label, dict[EffectType, int]]
    gaps: int
    actions: tuple[Step, ...]


class MissedMutants(Struct, frozen=True, kw_only=True):
    function: str
    file: str
    missed: int
    """Survived or not covered."""


class MutationDigest(Struct, frozen=True, kw_only=True):
    narrowed_by: tuple[str, ...]
    summary: MutationSummary
    most_missed: tuple[MissedMutants, ...]


class Digest(Struct, frozen=True, kw_only=True):
    check: CheckDigest | None
    mutation: MutationDigest | None
    gates: tuple[GateResult, ...]


class Narrative(Struct, frozen=True, kw_only=True):
    """What a model made of the digest. Nothing else in a report depends on it."""

    provider: str
    model: str | None
    text: str | None = None
    error: str | None = None


def digest_of(findings: Findings) -> Digest:
    check, evidence = findings.check, findings.evidence
    return Digest(
        check=_check(check, evidence, findings.quality) if check and evidence else None,
        mutation=_mutation(findings.mutation) if findings.mutation else None,
        gates=findings.gates,
    )


def _check(report: CheckReport, evidence: Evidence, quality: Quality | None) -> CheckDigest:
    rating, reason = _rating(report)
    scored = [function for function in report.functions if function.crap is not None]
    worst = sorted(scored, key=lambda function: -(function.crap or 0))[:_WORST]
    gaps = ranked_gaps(report)
    return CheckDigest(
        rating=rating,
        rating_reason=reason,
        evidence=evidence,
        narrowed_by=report.scope.narrowed_by,
        summary=report.summary,
        worst_crap=tuple(map(_row, worst)),
        suite=_suite(quality) if quality else None,
        over_specified_assertions=report.over_specification.count,
        commonest_effects={label: _commonest(report, label) for label in Label},
        gaps=len(gaps),
        actions=_steps(report, gaps),
    )


def _rating(report: CheckReport) -> tuple[Rating, str]:
    summary, coverage = report.summary, report.summary.contract_coverage
    if obstacle := why_code_was_left_out(report.diagnostics):
        return Rating.UNKNOWN, obstacle
    if coverage is None:
        why = summary.contract_coverage_reason
        return Rating.UNKNOWN, f"no contract coverage: {words.REASONS[why] if why else 'none'}"
    risky = sum(summary.fix_strategy_counts.values())
    dangerous = summary.quadrant_counts[Quadrant.DANGEROUS]
    reason = (
        f"{words.percent(coverage, _POOR_COVERAGE, _GOOD_COVERAGE)} of promises checked; "
        f"{risky} of {words.count(summary.functions, 'function')} at or above a threshold"
        + (f", {dangerous} dangerous" if dangerous else "")
    )
    if coverage < _POOR_COVERAGE or 100 * risky > _POOR_RISKY_PERCENT * summary.functions:
        return Rating.POOR, reason
    return Rating.GOOD if coverage >= _GOOD_COVERAGE and not dangerous else Rating.FAIR, reason


def _row(function: FunctionReport) -> RiskRow:
    shared = {name: getattr(function, name) for name in RiskRow.__struct_fields__[1:]}
    return RiskRow(function=function.name, **shared)


def _suite(quality: Quality) -> Suite:
    return Suite(
        tests=len(quality.tests),
        skipped=len(quality.skipped),
        without_assertions=sum(not each.test.assertions for each in quality.tests),
        assertions=sum(len(each.test.assertions) for each in quality.tests),
        mapped_assertions=sum(each.mapped_count for each in quality.tests),
    )


def _commonest(report: CheckReport, label: Label) -> dict[EffectType, int]:
    types = (e.type for function in report.functions for e in function.effects if e.label is label)
    return dict(Counter(types).most_common(3))


def _steps(report: CheckReport, gaps: list[Gap]) -> tuple[Step, ...]:
    """One to a function: those that count towards a load, then those with the riskiest gaps."""
    first: dict[tuple[str, str], Gap] = {}
    for gap in gaps:
        if not gap.is_undecided:
            first.setdefault((gap.function.file, gap.function.name), gap)
    steps = []
    for function in recommended_actions(report.functions):
        if function.fix_strategy:
            found = first.pop((function.file, function.name), None)
            steps.append(_risk_step(function, function.fix_strategy, found, report.summary))
    return (*steps, *map(_gap_step, first.values()))[:_ACTIONS]


def _risk_step(
    function: FunctionReport, strategy: Strategy, gap: Gap | None, summary: Summary
) -> Step:
    reason = (
        f"CRAP {words.score(function.crap, summary.crap_threshold)}, "
        f"GazeCRAP {words.score(function.gaze_crap, summary.gaze_crap_threshold)}, "
        f"complexity {function.complexity}"
    )
    return Step(
        function=function.name,
        file=function.file,
        line=function.line,
        strategy=strategy,
        reason=f"{reason}; {_missed(gap)}" if gap else reason,
        hint=gap.effect.hint if gap and strategy is not Strategy.DECOMPOSE else None,
    )


def _gap_step(gap: Gap) -> Step:
    return Step(
        function=gap.function.name,
        file=gap.function.file,
        line=gap.function.line,
        strategy=Strategy.ADD_ASSERTIONS if gap.is_run else Strategy.ADD_TESTS,
        reason=_missed(gap),
        hint=gap.effect.hint,
    )


def _missed(gap: Gap) -> str:
    """Without the parts: their names can be literals of the source, which no model is sent."""
    return f"{OUTCOMES[gap.verdict].name} at line {gap.sites[0].line}: {gap.effect.description}"


def _mutation(report: MutationReport) -> MutationDigest:
    missed = Counter(
        (mutant.file, mutant.function)
        for mutant in report.mutants
        if mutant.status in (Status.SURVIVED, Status.NOT_COVERED)
    )
    return MutationDigest(
        narrowed_by=report.scope.narrowed_by,
        summary=report.summary,
        most_missed=tuple(
            MissedMutants(function=function, file=file, missed=number)
            for (file, function), number in missed.most_common(_WORST)
        ),
    )
