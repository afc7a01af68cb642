"""The effects of a check, with their verdicts, as rows."""

import sys
from collections.abc import Sequence
from functools import partial

from msgspec import structs

from gaze.model.code import Signal
from gaze.model.report import CheckReport, EffectReport, FunctionReport, SiteReport, Summary
from gaze.model.taxonomy import Evidence, Verdict
from gaze.report.text import words
from gaze.report.text.detail import function_detail
from gaze.report.text.totals import contract_row
from gaze.report.viewer.listing import Field, Listing, Row
from gaze.score.gaps import ranked_gaps

NO_EFFECTS = "no effects"
_NAMES = {each: words.verdict_name(each) if each else "not measured" for each in (*Verdict, None)}


def list_effects(report: CheckReport) -> Listing:
    """The gaps in their ranking, then everything else in the order of the source."""
    summary = report.summary
    rows = {
        id(effect): _row(gap.function, effect, sites[0].line, summary)
        for gap in ranked_gaps(report)
        for effect, sites in [(gap.effect, gap.sites), *((e, e.sites) for e in gap.others)]
    }
    for function in report.functions:
        if not function.effects:
            rows[id(function)] = _row_without_effects(function, summary)
        for effect in function.effects:
            if id(effect) not in rows:
                line = effect.sites[0].line if effect.sites else function.line
                rows[id(effect)] = _row(function, effect, line, summary)
    return Listing(_heading(report), list(rows.values()), [*_NAMES.values(), NO_EFFECTS])


def signal_fields(signals: Sequence[Signal]) -> list[Field]:
    return [Field(f"{each.weight:+5}", f"{each.source}: {each.reasoning}") for each in signals]


def _heading(report: CheckReport) -> list[str]:
    summary = report.summary
    name, figure, note = contract_row(report)
    loads = {"CRAPload": summary.crapload, "GazeCRAPload": summary.gaze_crapload}
    figures = [
        words.count(summary.functions, "function"),
        f"line coverage {words.percent(summary.line_coverage)}",
        *(f"{load} {words.MISSING if n is None else n}" for load, n in loads.items()),
    ]
    return [", ".join(figures), f"{name} {figure}: {note}"]


def _row(function: FunctionReport, effect: EffectReport, line: int, summary: Summary) -> Row:
    checked = sum(site.verdict is Verdict.CHECKED for site in effect.sites)
    return Row(
        status=_NAMES[effect.verdict],
        colour=_colour(effect.verdict),
        tally=f"{checked}/{len(effect.sites)}" if 0 < checked < len(effect.sites) else "",
        kind=effect.label,
        function=function.name,
        description=effect.description,
        file=function.file,
        line=line,
        keywords=" ".join(
            [effect.type, effect.id, effect.test_to_extend or "", *effect.checked_by]
        ),
        details=partial(_details, function, effect, summary),
    )


def _row_without_effects(function: FunctionReport, summary: Summary) -> Row:
    return Row(
        status=NO_EFFECTS,
        function=function.name,
        file=function.file,
        line=function.line,
        details=partial(_function_fields, function, summary),
    )


def _details(function: FunctionReport, effect: EffectReport, summary: Summary) -> list[Field]:
    """What to do comes first, since a small terminal shows only the first few lines."""
    unchecked = [site for site in effect.sites if site.verdict is not Verdict.CHECKED]
    checked = [site for site in effect.sites if site.verdict is Verdict.CHECKED]
    return [
        Field("effect", effect.description),
        Field("hint", effect.hint if unchecked else None),
        Field("extend", effect.test_to_extend),
        *(field for site in unchecked + checked for field in _site_fields(site)),
        Field(),
        Field("label", f"{effect.label}, confidence {effect.confidence}"),
        *signal_fields(effect.signals),
        Field("type", f"{effect.type}, {effect.tier}, {effect.id}"),
        Field(),
        *_function_fields(function, summary),
    ]


def _site_fields(site: SiteReport) -> list[Field]:
    verdict = _NAMES[site.verdict]
    if site.by_crash:
        verdict += " by a crash inside an assertion"
    elif site.evidence is Evidence.INFERRED and site.verdict is not Verdict.UNKNOWN:
        verdict += " (inferred)"
    elif site.verdict:
        verdict += f": {words.VERDICTS[site.verdict]}"
    reached_by = () if site.verdict is Verdict.CHECKED else site.reached_by
    return [
        Field(f"line {site.line}", verdict, _colour(site.verdict)),
        Field("  because", site.reason),
        Field("  probe", site.probe),
        *(Field("  caught by", test) for test in site.checked_by),
        Field("  assertion", site.assertion),
        *(Field("  reached by", test) for test in reached_by),
    ]


def _function_fields(function: FunctionReport, summary: Summary) -> list[Field]:
    _, coverage, risk = function_detail(structs.replace(function, effects=()), summary, sys.maxsize)
    return [Field("function", coverage.strip()), Field("risk", risk.strip())]


def _colour(verdict: Verdict | None) -> str:
    return words.VERDICT_COLOURS[verdict] if verdict else ""
