"""The rows of a function's effects, their sites and their parts."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from gaze.model.code import Signal
from gaze.model.report import (
    CoverageReason,
    EffectReport,
    FunctionReport,
    PartReport,
    SiteReport,
    Summary,
)
from gaze.model.taxonomy import Label, Verdict
from gaze.report import words
from gaze.report.outcomes import OUTCOMES, UNTESTED, outcome_of
from gaze.report.rows.gaps import explanation, part_name, share_checked, slip
from gaze.report.rows.sheet import Fact, FunctionRows, Row, facts
from gaze.score.gaps import parts_of


def function_rows(
    function: FunctionReport, summary: Summary, gaps: Mapping[str, Row]
) -> FunctionRows:
    """`gaps` are by the id of their effect."""
    contract = words.percent(function.contract_coverage)
    if function.contract_coverage_reason:
        contract += f" ({words.REASONS[function.contract_coverage_reason]})"
    lines = words.percent(function.line_coverage)
    figures = [
        Fact("function", f"complexity {function.complexity}, lines {lines}, contract {contract}"),
        Fact("risk", ", ".join(_risk(function, summary))),
    ]
    rows = [_effect_row(function, effect, gaps.get(effect.id)) for effect in function.effects]
    place = function.language, function.file, function.line, function.name
    return FunctionRows(*place, rows, figures, standing(function))


def standing(function: FunctionReport) -> str | None:
    """The key of its badge: its quadrant, or that it has none because nothing tests it."""
    is_untested = function.contract_coverage_reason is CoverageReason.NO_TEST_COVERAGE
    return function.quadrant or (UNTESTED.key if is_untested else None)


def label_facts(label: Label, confidence: int, signals: Sequence[Signal]) -> list[Fact]:
    reasons = (f"{each.weight:+} {each.source}: {each.reasoning}" for each in signals)
    return [Fact("label", f"{label}, confidence {confidence}"), *facts("signal", *reasons)]


def _risk(function: FunctionReport, summary: Summary) -> list[str]:
    return [
        f"CRAP {words.score(function.crap, summary.crap_threshold)}",
        f"GazeCRAP {words.score(function.gaze_crap, summary.gaze_crap_threshold)}",
        *([OUTCOMES[badge].name] if (badge := standing(function)) else []),
        *([words.STRATEGIES[function.fix_strategy]] if function.fix_strategy else []),
    ]


def _effect_row(function: FunctionReport, effect: EffectReport, gap: Row | None) -> Row:
    sites = [
        _site_row(function, effect, site, f"{effect.id}-{number}", in_gap=bool(gap))
        for number, site in enumerate(effect.sites, 1)
    ]
    is_settled = all(site.verdict in (None, Verdict.CHECKED) for site in effect.sites)
    extend = [effect.test_to_extend] if effect.test_to_extend else []
    outcome = outcome_of(effect.verdict)
    row = gap or Row(
        id=effect.id,
        file=function.file,
        line=sites[0].line if sites else function.line,
        function=function.name,
        outcome=outcome,
        description=effect.description,
        sentence=f"{function.name} {effect.description}: {outcome.meaning}.",
        advice=[*facts("via", effect.via, is_code=True), *facts("extend", *extend, is_code=True)],
        todo="" if is_settled else effect.hint,
    )
    return replace(
        row,
        kind=effect.type,
        label=effect.label,
        caught_by=effect.checked_by,
        reached_by=extend,
        evidence=[
            *label_facts(effect.label, effect.confidence, effect.signals),
            Fact("type", f"{effect.type}, {effect.tier}, {effect.id}"),
        ],
        sites=sites,
    )


def _site_row(
    function: FunctionReport, effect: EffectReport, site: SiteReport, identity: str, *, in_gap: bool
) -> Row:
    parts = parts_of(effect, site)
    rows = [
        Row(
            id=identity,
            file=function.file,
            line=site.line,
            function=function.name,
            outcome=outcome_of(part.verdict),
            description=part_name(effect, part),
            is_gap=in_gap and part.verdict is not Verdict.CHECKED,
            explanation=explanation(part),
            caught_by=part.checked_by,
            reached_by=part.reached_by,
            evidence=proof_facts(effect, part),
        )
        for part in parts
    ]
    if len(rows) == 1:
        return rows[0]
    is_partial = site.verdict is Verdict.PARTIAL
    return replace(
        rows[0],
        outcome=outcome_of(site.verdict),
        description="",
        is_gap=any(row.is_gap for row in rows),
        explanation=share_checked(list(parts)) if is_partial else explanation(site),
        caught_by=site.checked_by,
        reached_by=site.reached_by,
        evidence=(),
        parts=rows,
    )


def proof_facts(effect: EffectReport, part: PartReport) -> list[Fact]:
    is_shallow = part.verdict is Verdict.SHALLOW
    reached_by = () if part.verdict is Verdict.CHECKED else part.reached_by
    return [
        *facts("missed", slip(effect, part)),
        *facts("noticed" if is_shallow else "probe", part.probe),
        *facts("caught by", *part.checked_by, is_code=True),
        *facts("too weak" if is_shallow else "assertion", part.assertion, is_code=True),
        *facts("crashes", part.crashed, is_code=True),
        *facts("reached by", *reached_by, is_code=True),
    ]
