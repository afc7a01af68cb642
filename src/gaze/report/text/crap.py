"""The text report of `gaze crap`."""

from collections.abc import Sequence

from click import style

from gaze.model.report import FunctionReport, Summary
from gaze.model.risk import Risk
from gaze.model.taxonomy import Evidence
from gaze.report.terminal import printable
from gaze.report.text import words
from gaze.report.text.check import gate_lines, join_sections
from gaze.report.text.comparison import comparison_lines
from gaze.report.text.scope import scope_lines
from gaze.report.text.totals import quadrants, totals
from gaze.score.actions import recommended_actions

_WORST = 5
_INFERRED = "Contract coverage and GazeCRAP are inferred from syntax; --prove proves them."


def render_crap(risk: Risk, *, width: int = 80) -> str:
    report, summary = risk.report, risk.report.summary
    if report.scope.nothing_changed:
        return join_sections([scope_lines(report.scope)])
    ranked = sorted(report.functions, key=lambda function: -(function.crap or 0))
    return join_sections(
        [
            _table("CRAP scores", ranked, summary),
            totals(report),
            quadrants(summary),
            # A short table is its own list of the worst.
            _table("Worst functions", ranked[:_WORST], summary) if ranked[2 * _WORST :] else [],
            _actions(report.functions, summary),
            [_INFERRED] if risk.evidence is Evidence.INFERRED else [],
            scope_lines(report.scope),
            comparison_lines(report.comparison, width),
            gate_lines(report.gates, width),
        ]
    )


def _table(title: str, functions: Sequence[FunctionReport], summary: Summary) -> list[str]:
    row = "  {:>6} {:>10} {:>6} {:>8} {:>8}  {}".format
    heading = row("CRAP", "complexity", "lines", "GazeCRAP", "contract", "function")
    return [style(title, bold=True), style(heading, dim=True)] + [
        row(
            words.score(function.crap, summary.crap_threshold),
            function.complexity,
            words.percent(function.line_coverage),
            words.score(function.gaze_crap, summary.gaze_crap_threshold),
            words.percent(function.contract_coverage),
            _place(function),
        )
        for function in functions
    ]


def _actions(functions: Sequence[FunctionReport], summary: Summary) -> list[str]:
    actions = recommended_actions(functions)
    if not actions:
        return []
    counts = summary.fix_strategy_counts
    strategies = ", ".join(f"{n} {words.STRATEGIES[each]}" for each, n in counts.items() if n)
    return [style("Recommended actions", bold=True) + f" ({strategies})"] + [
        f"  {number:>2}. {words.STRATEGIES[function.fix_strategy]:<14}  {_place(function)}"
        for number, function in enumerate(actions, 1)
        if function.fix_strategy
    ]


def _place(function: FunctionReport) -> str:
    return printable(f"{function.file}:{function.line}  {function.name}")
