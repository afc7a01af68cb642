"""Prints the results of the commands."""

from gaze.model.errors import Diagnostic
from gaze.model.mutation_report import Estimate, MutationReport, Report
from gaze.model.quality import Quality
from gaze.model.risk import Risk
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
        print_json(report)
        terminal.write(_ending(report) + diagnostics, err=True)
    elif isinstance(report, MutationReport):
        # The score is to be the last line on the screen.
        terminal.write(diagnostics, err=True)
        terminal.write(render_mutation(report, top=top, verbose=verbose, width=width))
    else:
        terminal.write(render_check(report, top=top, verbose=verbose, width=width))
        terminal.write(diagnostics, err=True)


def print_staleness(changed: list[str]) -> None:
    """Say that these files changed after the stored results were measured."""
    if changed:
        others = f" and {len(changed) - 1} more" if changed[1:] else ""
        message = f"{changed[0]}{others} changed since these results; run the command again"
        note = Diagnostic("stale-results", message)
        terminal.write(render_diagnostics([note], everything=True), err=True)


def print_quality(
    quality: Quality, output_format: str, started: float, *, top: int, verbose: bool
) -> None:
    if output_format == "json":
        from gaze.output.compat.quality import quality_document

        document = quality_document(quality, started, verbose=verbose)
        print_document(document, quality.report, verbose=verbose)
    else:
        print_quality_text(quality, top=top, verbose=verbose)


def print_quality_text(quality: Quality, *, top: int, verbose: bool) -> None:
    from gaze.output.text.quality import render_quality

    terminal.write(render_quality(quality, top=top, verbose=verbose, width=terminal.report_width()))
    terminal.write(render_diagnostics(quality.report.diagnostics, everything=verbose), err=True)


def print_document(document: object, report: Report, *, verbose: bool) -> None:
    """Print another shape of the report as JSON, and on stderr how the run ended."""
    print_json(document)
    diagnostics = render_diagnostics(report.diagnostics, everything=verbose)
    terminal.write(_ending(report) + diagnostics, err=True)


def print_risk(risk: Risk, output_format: str) -> None:
    if output_format == "json":
        from gaze.output.compat.crap import crap_document

        print_json(crap_document(risk))
        terminal.write(_ending(risk.report), err=True)
    else:
        from gaze.output.text.crap import render_crap

        terminal.write(render_crap(risk, width=terminal.report_width()))
    terminal.write(render_diagnostics(risk.report.diagnostics, everything=True), err=True)


def print_json(document: object) -> None:
    terminal.write(render_json(document))


def _ending(report: Report) -> str:
    """A log of a run whose JSON went to a file should still say how it ended, and why."""
    lines = scope_lines(report.scope) if report.scope.nothing_changed else gate_lines(report.gates)
    return "".join(f"{line}\n" for line in lines)


def print_estimate(estimate: Estimate, output_format: str, *, verbose: bool) -> None:
    terminal.write(render_diagnostics(estimate.diagnostics, everything=verbose), err=True)
    terminal.write(render_json(estimate) if output_format == "json" else render_estimate(estimate))
