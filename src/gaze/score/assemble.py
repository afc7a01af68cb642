"""Turn findings into a scored and gated report."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import TypeVar

from gaze.model.errors import Diagnostic
from gaze.model.finding import FunctionFinding
from gaze.model.over_specification import NOT_MEASURED, OverSpecification
from gaze.model.report import CheckReport, EffectReport, FunctionReport, Summary
from gaze.model.scope import WHOLE, Scope
from gaze.model.settings import Scoring, Settings
from gaze.model.taxonomy import Label, Quadrant, Strategy, Verdict
from gaze.score import contract, risk
from gaze.score.figures import Share, rounded, rounded_percent
from gaze.score.gates import apply_gates
from gaze.score.notes import ordered_notes

Member = TypeVar("Member", bound=Enum)


def build_report(
    findings: list[FunctionFinding],
    diagnostics: list[Diagnostic],
    settings: Settings,
    scope: Scope = WHOLE,
    fragile: OverSpecification = NOT_MEASURED,
) -> CheckReport:
    functions = [_report_function(finding, settings.scoring) for finding in findings]
    return report_of_functions(functions, diagnostics, settings, scope, fragile)


def report_of_functions(
    scored: list[FunctionReport],
    diagnostics: list[Diagnostic],
    settings: Settings,
    scope: Scope,
    fragile: OverSpecification,
) -> CheckReport:
    """The order of the report does not depend on the order of the arguments."""
    functions = sorted(scored, key=lambda function: (function.file, function.line, function.name))
    summary = _summarise(functions, settings)
    has_gates = bool(apply_gates(settings.gates, functions, summary, (), fragile))
    notes = ordered_notes(diagnostics, scope, has_gates=has_gates)
    gates = apply_gates(settings.gates, functions, summary, notes, fragile)
    return CheckReport(
        functions=tuple(functions),
        summary=summary,
        over_specification=fragile,
        gates=gates if scope.is_gated else (),
        diagnostics=notes,
        scope=scope,
    )


def _report_function(finding: FunctionFinding, scoring: Scoring) -> FunctionReport:
    function = finding.function
    sites = [None] * len(function.effects) if finding.sites is None else finding.sites
    effects = tuple(
        contract.report_effect(function, effect, found)
        for effect, found in zip(function.effects, sites, strict=True)
    )
    lines, checked = _line_share([finding]), contract.contract_share(effects)
    crap = _score(function.complexity, lines, scoring.crap_threshold)
    gaze_crap = _score(function.complexity, checked, scoring.gaze_crap_threshold)
    tested = _is_tested(lines, effects)
    return FunctionReport(
        language=function.language,
        file=function.file,
        name=function.name,
        line=function.line,
        end_line=function.end_line,
        digest=function.digest,
        complexity=function.complexity,
        statements=finding.statements,
        executed=finding.executed,
        line_coverage=_percent(lines),
        contract_coverage=_percent(checked),
        contract_coverage_reason=contract.coverage_reason(effects, tested=tested),
        crap=crap,
        gaze_crap=gaze_crap,
        quadrant=risk.quadrant(crap, gaze_crap, scoring, tested=tested),
        fix_strategy=risk.fix_strategy(
            function.complexity, crap, gaze_crap, scoring, tested=tested
        ),
        effects=effects,
    )


def _summarise(functions: Sequence[FunctionReport], settings: Settings) -> Summary:
    scoring = settings.scoring
    effects = [effect for function in functions for effect in function.effects]
    verdicts = contract.contractual_verdicts(effects)
    lines, checked = _line_share(functions), contract.contract_share(effects)
    return Summary(
        functions=len(functions),
        statements=lines.whole if lines else None,
        executed=lines.part if lines else None,
        line_coverage=_percent(lines),
        contract_coverage=_percent(checked, settings.gates.min_contract_coverage or 0),
        contract_coverage_reason=contract.coverage_reason(
            effects, tested=_is_tested(lines, effects)
        ),
        unknown=verdicts.count(Verdict.UNKNOWN) if verdicts else None,
        crapload=_load([f.crap for f in functions], scoring.crap_threshold),
        gaze_crapload=_load([f.gaze_crap for f in functions], scoring.gaze_crap_threshold),
        crap_threshold=float(scoring.crap_threshold),
        gaze_crap_threshold=float(scoring.gaze_crap_threshold),
        label_counts=_count(Label, (effect.label for effect in effects)),
        verdict_counts=_count(Verdict, verdicts),
        quadrant_counts=_count(Quadrant, (f.quadrant for f in functions)),
        fix_strategy_counts=_count(Strategy, (f.fix_strategy for f in functions)),
    )


def _line_share(functions: Sequence[FunctionFinding | FunctionReport]) -> Share | None:
    shares = [
        Share(function.executed, function.statements)
        for function in functions
        if function.executed is not None and function.statements is not None
    ]
    if not shares:
        return None
    return Share(sum(share.part for share in shares), sum(share.whole for share in shares))


def _is_tested(lines: Share | None, effects: Sequence[EffectReport]) -> bool:
    if lines and lines.whole and lines.part:
        return True
    verdicts = {effect.verdict for effect in effects}
    # Without line counts, an undecided effect may well have run.
    silent = {None, Verdict.NOT_RUN, Verdict.UNKNOWN} if lines else {None, Verdict.NOT_RUN}
    return bool(verdicts - silent)


def _score(complexity: int, coverage: Share | None, threshold: float) -> float | None:
    return None if coverage is None else rounded(risk.crap(complexity, coverage), threshold)


def _percent(share: Share | None, *limits: float) -> float | None:
    return None if share is None else rounded_percent(share.percent, *limits)


def _load(scores: Sequence[float | None], threshold: float) -> int | None:
    if all(score is None for score in scores):
        return None
    return sum(risk.is_high(score, threshold) for score in scores)


def _count(kind: type[Member], values: Iterable[Member | None]) -> dict[Member, int]:
    counts = Counter(values)
    return {member: counts[member] for member in kind}
