"""One function in full: every effect, why it has its label, and what proved its verdict."""

from collections.abc import Sequence

from click import style

from gaze.model.code import Signal
from gaze.model.report import EffectReport, FunctionReport, SiteReport, Summary
from gaze.model.taxonomy import Evidence, Verdict
from gaze.report.terminal import printable, wrap
from gaze.report.text import words

_FIELD = " " * 6


def function_detail(function: FunctionReport, summary: Summary, width: int) -> list[str]:
    contract = words.percent(function.contract_coverage)
    if function.contract_coverage_reason:
        contract += f" ({words.REASONS[function.contract_coverage_reason]})"
    coverage = [
        f"complexity {function.complexity}",
        f"lines {words.percent(function.line_coverage)}",
        f"contract {contract}",
    ]
    risk = [
        f"CRAP {words.score(function.crap, summary.crap_threshold)}",
        f"GazeCRAP {words.score(function.gaze_crap, summary.gaze_crap_threshold)}",
    ]
    if function.quadrant:
        risk.append(words.QUADRANTS[function.quadrant])
    if function.fix_strategy:
        risk.append(words.STRATEGIES[function.fix_strategy])
    return [
        heading(function.file, function.line, function.name),
        *wrap(", ".join(coverage), width, "  "),
        *wrap(", ".join(risk), width, "  "),
        *(line for effect in function.effects for line in _effect(effect, width)),
    ]


def heading(file: str, line: int, name: str) -> str:
    return f"{style(printable(f'{file}:{line}'), fg='cyan')}  {style(printable(name), bold=True)}"


def signal_lines(signals: Sequence[Signal], width: int) -> list[str]:
    return [
        line
        for each in signals
        for line in wrap(f"{each.source}: {each.reasoning}", width, f"{_FIELD}{each.weight:+3} ")
    ]


def _effect(effect: EffectReport, width: int) -> list[str]:
    lines = [
        f"  - {printable(effect.description)}: {_verdict(effect.verdict)}",
        f"    {effect.label}, confidence {effect.confidence} "
        + style(f"({effect.type}, {effect.tier}, {effect.id})", dim=True),
    ]
    lines += signal_lines(effect.signals, width)
    for site in effect.sites:
        lines += _site(site, width)
    if any(site.verdict not in (None, Verdict.CHECKED) for site in effect.sites):
        lines += wrap(effect.hint, width, "    to check it: ")
    return lines


def _site(site: SiteReport, width: int) -> list[str]:
    heading = f"    line {site.line}: {_verdict(site.verdict)}"
    if site.evidence is Evidence.INFERRED and site.verdict is not Verdict.UNKNOWN:
        heading += " (inferred)"
    if site.by_crash:
        heading += " by a crash inside an assertion"
    lines = [heading]
    lines += wrap(site.reason or "", width, f"{_FIELD}because:    ")
    lines += wrap(site.probe or "", width, f"{_FIELD}probe:      ")
    lines += [f"{_FIELD}caught by:  {printable(test)}" for test in site.checked_by]
    if site.assertion:
        lines.append(f"{_FIELD}assertion:  {printable(site.assertion)}")
    if site.verdict is not Verdict.CHECKED:
        lines += [f"{_FIELD}reached by: {printable(test)}" for test in site.reached_by]
    return lines


def _verdict(verdict: Verdict | None) -> str:
    if verdict is None:
        return "not measured"
    return style(words.verdict_name(verdict), fg=words.VERDICT_COLOURS[verdict])
