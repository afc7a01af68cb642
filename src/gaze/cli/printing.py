"""Prints a report of either kind."""

from gaze.model.mutation_report import Estimate, MutationReport, Report
from gaze.output import terminal
from gaze.output.diagnostics import render_diagnostics
from gaze.output.json import render_json
from gaze.output.text.check import gate_lines, render_check
from gaze.output.text.mutation import render_estimate, render_mutation
from gaze.output.text.scope import scope_lines


def print_report(report: Report, output_format: str, *, top: int, verbose: bool) -> None:
    diagnostics = render_diagnostics(report.diagnostics, everything=verbose)
    width = terminal.report_width()
    if output_format == "json":
        terminal.write(render_json(report))
        # A log of a run whose JSON went to a file should still say how it ended, and why.
        lines = gate_lines(report.gates)
        if report.scope.nothing_changed:
            lines = scope_lines(report.scope)
        terminal.write("".join(f"{line}\n" for line in lines) + diagnostics, err=True)
    elif isinstance(report, MutationReport):
        # The score is to be the last line on the screen.
        terminal.write(diagnostics, err=True)
        terminal.write(render_mutation(report, top=top, verbose=verbose, width=width))
    else:
        terminal.write(render_check(report, top=top, verbose=verbose, width=width))
        terminal.write(diagnostics, err=True)


def print_estimate(estimate: Estimate, output_format: str, *, verbose: bool) -> None:
    terminal.write(render_diagnostics(estimate.diagnostics, everything=verbose), err=True)
    terminal.write(render_json(estimate) if output_format == "json" else render_estimate(estimate))
