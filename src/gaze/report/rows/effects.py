"""The rows of a function's effects, their sites and its gaps."""

from collections.abc import Container, Sequence

from gaze.model.code import Signal
from gaze.model.report import EffectReport, FunctionReport, SiteReport, Summary
from gaze.model.taxonomy import Evidence, Label, Verdict
from gaze.report import words
from gaze.report.outcomes import NOT_MEASURED, OUTCOMES, Outcome
from gaze.report.rows.sheet import Fact, FunctionRows, Row, facts
from gaze.score.gaps import Gap

_NAMED_OTHERS = 3


def gap_row(gap: Gap, summary: Summary) -> Row:
    function, effect, site = gap.function, gap.effect, gap.sites[0]
    wrong = _untested(gap.others) if gap.others else _explanation(site)
    return Row(
        id=effect.id,
        file=function.file,
        line=site.line,
        function=function.name,
        outcome=OUTCOMES[site.verdict or Verdict.UNKNOWN],
        description=effect.description,
        aside=f"GazeCRAP {words.score(function.gaze_crap, summary.gaze_crap_threshold)}",
        is_gap=True,
        explanation=wrong,
        sentence=f"{function.name} {effect.description}: {wrong}.",
        advice=[
            *facts("elsewhere", _verdicts_by_line([s for s in effect.sites if s is not site])),
            *facts("extend", *site.reached_by[:1], is_code=True),
        ],
        todo=effect.hint,
    )


def function_rows(
    function: FunctionReport, summary: Summary, missed: Container[int]
) -> FunctionRows:
    """`missed` holds the `id()` of each site that is in a gap."""
    contract = words.percent(function.contract_coverage)
    if function.contract_coverage_reason:
        contract += f" ({words.REASONS[function.contract_coverage_reason]})"
    lines = words.percent(function.line_coverage)
    figures = [
        Fact("function", f"complexity {function.complexity}, lines {lines}, contract {contract}"),
        Fact("risk", ", ".join(_risk(function, summary))),
    ]
    rows = [_effect_row(function, effect, missed) for effect in function.effects]
    place = function.language, function.file, function.line, function.name
    return FunctionRows(*place, rows, figures, function.quadrant)


def label_facts(label: Label, confidence: int, signals: Sequence[Signal]) -> list[Fact]:
    reasons = (f"{each.weight:+} {each.source}: {each.reasoning}" for each in signals)
    return [Fact("label", f"{label}, confidence {confidence}"), *facts("signal", *reasons)]


def _risk(function: FunctionReport, summary: Summary) -> list[str]:
    return [
        f"CRAP {words.score(function.crap, summary.crap_threshold)}",
        f"GazeCRAP {words.score(function.gaze_crap, summary.gaze_crap_threshold)}",
        *([OUTCOMES[function.quadrant].name] if function.quadrant else []),
        *([words.STRATEGIES[function.fix_strategy]] if function.fix_strategy else []),
    ]


def _effect_row(function: FunctionReport, effect: EffectReport, missed: Container[int]) -> Row:
    sites = [
        Row(
            id=f"{effect.id}-{number}",
            file=function.file,
            line=site.line,
            function=function.name,
            outcome=_outcome(site.verdict),
            is_gap=id(site) in missed,
            explanation=_explanation(site),
            caught_by=site.checked_by,
            reached_by=site.reached_by,
            evidence=_proof(site),
        )
        for number, site in enumerate(effect.sites)
    ]
    first = min(sites, key=lambda site: not site.is_gap, default=None)
    is_settled = all(site.verdict in (None, Verdict.CHECKED) for site in effect.sites)
    extend = [effect.test_to_extend] if effect.test_to_extend else []
    return Row(
        id=effect.id,
        file=function.file,
        line=first.line if first else function.line,
        function=function.name,
        outcome=_outcome(effect.verdict),
        kind=effect.type,
        label=effect.label,
        description=effect.description,
        is_gap=any(site.is_gap for site in sites),
        sentence=f"{function.name} {effect.description}: {_outcome(effect.verdict).meaning}.",
        caught_by=effect.checked_by,
        reached_by=extend,
        evidence=[
            *label_facts(effect.label, effect.confidence, effect.signals),
            Fact("type", f"{effect.type}, {effect.tier}, {effect.id}"),
        ],
        advice=facts("extend", *extend, is_code=True),
        todo="" if is_settled else effect.hint,
        sites=sites,
    )


def _outcome(verdict: Verdict | None) -> Outcome:
    return OUTCOMES[verdict] if verdict else NOT_MEASURED


def _explanation(site: SiteReport) -> str:
    meaning = _outcome(site.verdict).meaning
    if site.by_crash:
        meaning = "breaking it crashes a test inside an assertion"
    if site.evidence is not Evidence.INFERRED or site.verdict is Verdict.UNKNOWN:
        return site.reason or meaning
    return f"{meaning} (inferred: {site.reason})" if site.reason else f"{meaning} (inferred)"


def _proof(site: SiteReport) -> list[Fact]:
    reached_by = () if site.verdict is Verdict.CHECKED else site.reached_by
    return [
        *facts("probe", site.probe),
        *facts("caught by", *site.checked_by, is_code=True),
        *facts("assertion", site.assertion, is_code=True),
        *facts("reached by", *reached_by, is_code=True),
    ]


def _untested(others: Sequence[EffectReport]) -> str:
    named = [effect.description for effect in others[:_NAMED_OTHERS]]
    if len(others) > _NAMED_OTHERS:
        named.append(f"has {words.count(len(others) - _NAMED_OTHERS, 'more effect')}")
    return f"no test runs this function, which also {'; '.join(named)}"


def _verdicts_by_line(sites: Sequence[SiteReport]) -> str:
    return "; ".join(
        f"{OUTCOMES[verdict].name} at {words.line_numbers(lines)}"
        for verdict in Verdict
        if (lines := [site.line for site in sites if site.verdict is verdict])
    )
