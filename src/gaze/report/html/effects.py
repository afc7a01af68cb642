"""The effects of a file, as notes on its lines."""

from collections.abc import Sequence

from gaze.model.report import EffectReport, FunctionReport, SiteReport, Summary
from gaze.model.taxonomy import Evidence, Label, Verdict
from gaze.report.html.badges import UNMEASURED_EFFECT
from gaze.report.html.content import Annotations, Heading, Note, Weight, fields
from gaze.report.text import words


def annotate(functions: Sequence[FunctionReport], summary: Summary) -> Annotations:
    return Annotations(
        functions[0].language,
        [_heading(function, summary) for function in functions],
        [_note(e, site) for function in functions for e in function.effects for site in e.sites],
    )


def _heading(function: FunctionReport, summary: Summary) -> Heading:
    contract = words.percent(function.contract_coverage)
    if function.contract_coverage_reason:
        contract += f" ({words.REASONS[function.contract_coverage_reason]})"
    figures = [
        f"contract {contract}",
        f"lines {words.percent(function.line_coverage)}",
        f"complexity {function.complexity}",
        f"GazeCRAP {words.score(function.gaze_crap, summary.gaze_crap_threshold)}",
        f"CRAP {words.score(function.crap, summary.crap_threshold)}",
    ]
    if function.fix_strategy:
        figures.append(f"to do: {words.STRATEGIES[function.fix_strategy]}")
    return Heading(function.line, function.name, " · ".join(figures), function.quadrant)


def _note(effect: EffectReport, site: SiteReport) -> Note:
    promised = effect.label is Label.CONTRACTUAL
    uncaught = site.verdict not in (None, Verdict.CHECKED)
    tags = [] if promised else [effect.label.value]
    if site.evidence is Evidence.INFERRED:
        tags.append("inferred")
    checked_at = [each.line for each in effect.sites if each.verdict is Verdict.CHECKED]
    elsewhere = f"checked at {words.line_numbers(checked_at)}" if uncaught and checked_at else None
    signals = "; ".join(f"{signal.reasoning} ({signal.weight:+})" for signal in effect.signals)
    label = f"{effect.label}, confidence {effect.confidence}"
    details = fields(
        ("Verdict", _meaning(site)),
        ("Because", site.reason),
        ("Elsewhere", elsewhere),
        ("Probe", site.probe),
        *(("Caught by", test) for test in site.checked_by),
        ("Assertion", site.assertion),
        *(("Reached by", test) for test in site.reached_by if uncaught),
        ("To check it", effect.hint if uncaught else None),
        ("Label", f"{label}: {signals}" if signals else label),
        ("Effect", f"{effect.type}, {effect.tier}, {effect.id}"),
    )
    badge = site.verdict or UNMEASURED_EFFECT
    weight = (Weight.MISSED if uncaught else Weight.ORDINARY) if promised else Weight.ASIDE
    return Note(site.line, badge, effect.description, ", ".join(tags), weight, details)


def _meaning(site: SiteReport) -> str | None:
    if site.by_crash:
        return "breaking it crashes a test inside an assertion"
    return words.VERDICTS[site.verdict] if site.verdict else None
