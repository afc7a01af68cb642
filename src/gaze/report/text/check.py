"""The text report of `gaze check`, and the parts that `crap` and `quality` share with it."""

from itertools import count, groupby
from operator import attrgetter

from click import style

from gaze.model.over_specification import NOT_MEASURED
from gaze.model.taxonomy import Quadrant
from gaze.report import words
from gaze.report.outcomes import OUTCOMES, UNTESTED
from gaze.report.rows.check import CheckSheet
from gaze.report.rows.effects import standing
from gaze.report.rows.sheet import Fact, Row
from gaze.report.terminal import printable, wrap
from gaze.report.text.comparison import comparison_lines
from gaze.report.text.parts import (
    bold,
    fact_lines,
    figure_lines,
    function_detail,
    gate_lines,
    join_sections,
    outcome_name,
    place,
    scope_lines,
    table_lines,
)


def render_check(sheet: CheckSheet, *, top: int, verbose: bool = False, width: int = 80) -> str:
    """The report with its `top` gaps, or all for 0."""
    report, few = sheet.report, (top + 1) // 2 or None
    if report.scope.nothing_changed:
        return join_sections([scope_lines(report.scope)])
    # The details come first, so that the totals are what stays on the screen.
    sections = [function_detail(function, width) for function in sheet.functions] if verbose else []
    sections += [
        totals(sheet),
        quadrants(sheet),
        _risky_functions(sheet, few),
        gap_list(sheet, top or None, width),
        fragile_assertions(sheet, few, width),
        [style(printable(note), fg="yellow") for note in sheet.scope_notes],
        comparison_lines(sheet, width),
        gate_lines(report.gates, width),
    ]
    return join_sections(sections)


def totals(sheet: CheckSheet) -> list[str]:
    labels = sheet.summary.label_counts
    effects = words.count(sum(labels.values()), "effect")
    title = bold(f"{words.count(sheet.summary.functions, 'function')}, {effects}")
    tally = words.tally(labels.items())
    return [f"{title} ({tally})" if tally else title, *figure_lines(sheet.figures)]


def quadrants(sheet: CheckSheet) -> list[str]:
    summary = sheet.summary
    if not any(summary.quadrant_counts.values()):
        return []
    digits = len(str(max(summary.quadrant_counts.values())))
    column = digits + len(OUTCOMES[Quadrant.COMPLEX_BUT_TESTED].name) + 3

    def cell(quadrant: Quadrant, width: int = 0) -> str:
        number = summary.quadrant_counts[quadrant]
        text = f"{number:>{digits}} {OUTCOMES[quadrant].name}".ljust(width)
        return style(text, fg=OUTCOMES[quadrant].colour) if number else text

    crap, gaze_crap = f"{summary.crap_threshold:g}", f"{summary.gaze_crap_threshold:g}"
    low, high = f"  CRAP <  {crap}  ", f"  CRAP >= {crap}  "
    untested = sum(standing(function) == UNTESTED.key for function in sheet.report.functions)
    heading = bold("Quadrants".ljust(len(low)))
    return [
        heading + f"GazeCRAP < {gaze_crap}".ljust(column) + f"GazeCRAP >= {gaze_crap}",
        low + cell(Quadrant.SAFE, column) + cell(Quadrant.SIMPLE_BUT_UNDERSPECIFIED),
        high + cell(Quadrant.COMPLEX_BUT_TESTED, column) + cell(Quadrant.DANGEROUS),
        *(
            [f"  In none: {words.count(untested, 'function')} that no test runs"]
            if untested
            else []
        ),
    ]


def _risky_functions(sheet: CheckSheet, limit: int | None) -> list[str]:
    """The functions that count towards a load. Some have no gap, and appear nowhere else."""
    risky = [function for function in sheet.riskiest if function.fix_strategy]
    if not risky:
        return []
    return [
        f"{bold(sheet.sections['risky'].title)} ({words.extent(len(risky), limit)})",
        *table_lines(sheet.function_table(risky[:limit]), "CRAP", "GazeCRAP", "To do"),
    ]


def gap_list(sheet: CheckSheet, limit: int | None, width: int) -> list[str]:
    title, gaps = sheet.sections["gaps"]
    if not gaps:
        return [] if sheet.score.percent is None else [style(sheet.no_gaps, fg="green")]
    shown = sheet.leading_gaps(limit)
    lines = [f"{bold(title)} ({words.extent(len(gaps), limit)})"]
    ranks = count(1)
    for (_, function, aside), held in groupby(shown, attrgetter("file", "function", "aside")):
        lines.append(f"  {bold(function)}  {style(f'({aside})', dim=True)}")
        for gap in held:
            lines += _gap(gap, f"    {next(ranks):>{len(str(len(shown)))}}. ", width)
    if len(shown) < len(gaps):
        more = words.count(len(gaps) - len(shown), "more gap")
        lines.append(f"{more}: --top N shows N, --top 0 all, and -v every effect.")
    return lines


def _gap(gap: Row, lead: str, width: int) -> list[str]:
    outcome, lines = gap.outcome, [f"{lead}{place(gap.place)}"]
    if len(printable(f"{lead}{gap.place}  {gap.description}")) <= width:
        lines[0] += f"  {printable(gap.description)}"
    else:
        lines += wrap(gap.description, width, " " * len(lead))
    facts = [Fact(outcome.name, gap.explanation), *gap.advice, Fact(outcome.todo_label, gap.todo)]
    first, *rest = fact_lines(facts, len(lead), width)
    return [*lines, first.replace(outcome.name, outcome_name(outcome), 1), *rest]


def fragile_assertions(sheet: CheckSheet, limit: int | None, width: int) -> list[str]:
    found, (title, rows) = sheet.report.over_specification, sheet.sections["fragile"]
    if found.count == 0 or found == NOT_MEASURED:
        return []
    if found.count is None:
        return wrap(f"Over-specification is not measured: {found.reason}.", width)
    shown = rows[:limit]
    mapped = words.count(found.mapped_assertions or found.count, "mapped assertion")
    extent = f", {len(shown)} shown" if len(shown) < found.count else ""
    lines = [f"{bold(title)} ({found.count} of {mapped}{extent})"]
    for row in shown:
        lines += [f"  {place(row.place)}  ({row.aside})", *fact_lines(row.advice, 5, width)]
    return lines
