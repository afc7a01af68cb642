"""The text report of `gaze analyze`."""

from collections import Counter

from click import style

from gaze.model.code import Analysis, Effect, Function
from gaze.report.terminal import wrap
from gaze.report.text import words
from gaze.report.text.check import join_sections
from gaze.report.text.detail import heading, signal_lines


def render_analysis(analysis: Analysis, *, classify: bool, verbose: bool, width: int) -> str:
    functions = analysis.functions
    sections = [
        [
            heading(function.file, function.line, function.name),
            *(
                line
                for each in function.effects
                for line in _effect(each, classify, verbose, width)
            ),
        ]
        for function in functions
        if function.effects
    ]
    inert = [function.name for function in functions if not function.effects]
    sections += [wrap(", ".join(inert), width, "No effects: "), [_totals(functions, classify)]]
    return join_sections(sections)


def _effect(effect: Effect, classify: bool, verbose: bool, width: int) -> list[str]:
    places = words.line_numbers(site.line for site in effect.sites)
    text = f"{effect.description} ({places})"
    labelled = effect.classification if classify else None
    if labelled:
        text += f": {labelled.label}, {labelled.confidence}"
    lines = wrap(text, width, f"  P{effect.type.tier} {effect.type:<18} ")
    return lines + (signal_lines(labelled.signals, width) if labelled and verbose else [])


def _totals(functions: list[Function], classify: bool) -> str:
    effects = [effect for function in functions for effect in function.effects]
    counts = Counter(
        each.classification.label if classify and each.classification else f"P{each.type.tier}"
        for each in effects
    )
    title = f"{words.count(len(functions), 'function')}, {words.count(len(effects), 'effect')}"
    parts = ", ".join(f"{number} {name}" for name, number in sorted(counts.items()))
    return style(title, bold=True) + (f" ({parts})" if parts else "")
