"""The text report of `gaze crap`."""

from gaze.model.risk import Risk
from gaze.model.taxonomy import Evidence
from gaze.report import words
from gaze.report.rows.check import CheckSheet
from gaze.report.terminal import printable
from gaze.report.text.check import quadrants, totals
from gaze.report.text.comparison import comparison_lines
from gaze.report.text.parts import bold, gate_lines, join_sections, scope_lines, table_lines
from gaze.score.actions import recommended_actions

_WORST = 5
_COLUMNS = "CRAP", "Complexity", "Lines", "GazeCRAP", "Contract"
_INFERRED = "Contract coverage and GazeCRAP are inferred from syntax; --prove proves them."


def render_crap(risk: Risk, *, width: int = 80) -> str:
    report, sheet = risk.report, CheckSheet(risk.report)
    if report.scope.nothing_changed:
        return join_sections([scope_lines(report.scope)])
    ranked = sorted(report.functions, key=lambda function: -(function.crap or 0))
    worst = table_lines(sheet.function_table(ranked[:_WORST]), *_COLUMNS)
    return join_sections(
        [
            [bold("CRAP scores"), *table_lines(sheet.function_table(ranked), *_COLUMNS)],
            totals(sheet),
            quadrants(sheet),
            # A short table is its own list of the worst.
            [bold("Worst functions"), *worst] if ranked[2 * _WORST :] else [],
            _actions(sheet),
            [_INFERRED] if risk.evidence is Evidence.INFERRED else [],
            scope_lines(report.scope),
            comparison_lines(sheet, width),
            gate_lines(report.gates, width),
        ]
    )


def _actions(sheet: CheckSheet) -> list[str]:
    lines = [
        f"  {number:>2}. {words.STRATEGIES[function.fix_strategy]:<14}  "
        + printable(f"{function.file}:{function.line}  {function.name}")
        for number, function in enumerate(recommended_actions(sheet.report.functions), 1)
        if function.fix_strategy
    ]
    counts = sheet.summary.fix_strategy_counts
    strategies = words.tally((words.STRATEGIES[each], n) for each, n in counts.items())
    return [f"{bold('Recommended actions')} ({strategies})", *lines] if lines else []
