"""The text report of `gaze check`."""

from collections.abc import Sequence

from click import style

from gaze.model.report import CheckReport, GateResult, GateStatus
from gaze.report.terminal import wrap
from gaze.report.text.comparison import comparison_lines
from gaze.report.text.detail import function_detail
from gaze.report.text.fragile import fragile_assertions
from gaze.report.text.gaps import gap_list
from gaze.report.text.scope import scope_lines
from gaze.report.text.totals import quadrants, risky_functions, totals
from gaze.score.gaps import ranked_gaps

_GATE_LABELS = {
    GateStatus.PASSED: ("Gate passed: ", "green"),
    GateStatus.FAILED: ("Gate FAILED: ", "red"),
    GateStatus.UNMEASURED: ("Gate UNMEASURED: ", "red"),
}


def render_check(report: CheckReport, *, top: int, verbose: bool = False, width: int = 80) -> str:
    """The report with its `top` gaps, or all for 0. It is styled; `terminal.write` undoes that."""
    if report.scope.nothing_changed:
        return join_sections([scope_lines(report.scope)])
    summary = report.summary
    # The details come first, so that the totals are what stays on the screen.
    sections = [function_detail(f, summary, width) for f in report.functions] if verbose else []
    sections += [
        totals(report),
        quadrants(summary),
        risky_functions(report, (top + 1) // 2 or None),
        gap_list(ranked_gaps(report), summary, top or None, width),
        fragile_assertions(report.over_specification, (top + 1) // 2 or None, width),
        scope_lines(report.scope),
        comparison_lines(report.comparison, width),
        gate_lines(report.gates, width),
    ]
    return join_sections(sections)


def join_sections(sections: Sequence[list[str]]) -> str:
    return "\n\n".join("\n".join(section) for section in sections if section) + "\n"


def gate_lines(gates: Sequence[GateResult], width: int = 80) -> list[str]:
    lines = []
    for gate in gates:
        label, colour = _GATE_LABELS[gate.status]
        first, *rest = wrap(gate.message, width, label)
        lines += [style(label, fg=colour, bold=True) + first.removeprefix(label), *rest]
    return lines
