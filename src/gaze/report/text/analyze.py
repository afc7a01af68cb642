"""The text report of `gaze analyze`."""

from collections import Counter

from gaze.model.code import Analysis
from gaze.report import words
from gaze.report.rows.analysis import analysed_functions
from gaze.report.rows.sheet import Row
from gaze.report.terminal import wrap
from gaze.report.text.parts import bold, heading, join_sections


def render_analysis(analysis: Analysis, *, classify: bool, verbose: bool, width: int) -> str:
    functions = analysed_functions(analysis, classify=classify)
    sections = [
        [heading(each), *(line for row in each.rows for line in _effect(row, verbose, width))]
        for each in functions
        if each.rows
    ]
    inert = [function.name for function in functions if not function.rows]
    counts = Counter(row.label or row.kind for function in functions for row in function.rows)
    total = f"{words.count(len(functions), 'function')}, {words.count(counts.total(), 'effect')}"
    tally = f" ({words.tally(sorted(counts.items()))})" if counts else ""
    sections += [wrap(", ".join(inert), width, "No effects: "), [bold(total) + tally]]
    return join_sections(sections)


def _effect(row: Row, verbose: bool, width: int) -> list[str]:
    labels = [fact.text for fact in row.evidence if fact.label == "label"]
    lines = wrap(
        ": ".join([row.description, *labels]), width, f"  {row.kind} {row.outcome.name:<18} "
    )
    for fact in row.evidence:
        if verbose and fact.label == "signal":
            lines += wrap(fact.text, width, " " * 6)
    return lines
