"""Prints the results of the commands."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import click

from gaze.cli.destinations import destinations, obstacle_to
from gaze.fix.stored import current_fixes
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.mutation_report import Estimate, Report
from gaze.model.quality import Quality
from gaze.model.risk import Risk
from gaze.project.discovery import open_project
from gaze.project.state import write_atomically
from gaze.report import terminal
from gaze.report.ci.summary import append_step_summary, wants_step_summary
from gaze.report.diagnostics import render_diagnostics
from gaze.report.json import render_json
from gaze.report.request import Request, sheet_of
from gaze.report.text.mutation import render_estimate
from gaze.report.text.parts import gate_lines, scope_lines

_LONGEST_SUMMARY_LIST = 100


def print_report(
    report: Report,
    output_format: str,
    *,
    top: int,
    verbose: bool,
    root: Path | None = None,
    changed: Collection[str] = (),
    stored_in: Path | None = None,
) -> None:
    """Print the report, write the files of `--write`, and add to the job's summary.

    `root` is the project's, by default that of the working directory. `changed` names the files
    that differ from what was measured, and `stored_in` the file of a report that is not fresh.
    """
    sheet = sheet_of(report, current_fixes(root) if root else None)
    request = Request(sheet, lambda: root or open_project().root, changed, top, verbose)
    if stored_in:
        request.measured_at = stored_in.stat().st_mtime
    failures = _write_files(request)
    request.width = terminal.report_width()
    printed = request.render(output_format)
    notes = [*_add_to_summary(request), *request.notes, *report.diagnostics]
    diagnostics = render_diagnostics(notes, everything=verbose)
    if output_format != "text":
        terminal.write(printed)
        terminal.write(_ending(report) + diagnostics, err=True)
    elif request.sheet.command == "mutate":
        # The score is to be the last line on the screen.
        terminal.write(diagnostics, err=True)
        terminal.write(printed)
    else:
        terminal.write(printed)
        terminal.write(diagnostics, err=True)
    if failures:
        raise GazeError("\n".join(failures))


def _write_files(request: Request) -> list[str]:
    """What went wrong. One failure must not cost the other reports of a long run."""
    failures = []
    for destination in destinations():
        content = request.render(destination.format)
        if destination.format == "text":
            content = f"Report of gaze {request.sheet.command}\n\n{click.unstyle(content)}"
        # The run may have been long.
        if obstacle := obstacle_to(destination):
            failures.append(f"cannot write {destination.path}: {obstacle}")
            continue
        try:
            write_atomically(destination.path, content.encode(errors="backslashreplace"))
        except GazeError as error:
            failures.append(str(error))
    return failures


def _add_to_summary(request: Request) -> list[Diagnostic]:
    if not wants_step_summary():
        return []
    bounded = replace(request, top=request.top or _LONGEST_SUMMARY_LIST)
    return append_step_summary(bounded.render("markdown"))


def require_plain(output_format: str, what: str) -> None:
    """For what is not the report of a check or of mutation testing."""
    if output_format not in ("text", "json") or destinations():
        raise GazeError(f"{what} prints only text or json; remove --write or change --format")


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
    require_plain(output_format, "gaze quality")
    if output_format == "json":
        from gaze.compat.shapes.quality import quality_document

        document = quality_document(quality, started, verbose=verbose)
        print_document(document, quality.report, verbose=verbose)
    else:
        print_quality_text(quality, top=top, verbose=verbose)


def print_quality_text(quality: Quality, *, top: int, verbose: bool) -> None:
    from gaze.report.text.quality import render_quality

    terminal.write(render_quality(quality, top=top, verbose=verbose, width=terminal.report_width()))
    terminal.write(render_diagnostics(quality.report.diagnostics, everything=verbose), err=True)


def print_document(document: object, report: Report, *, verbose: bool) -> None:
    """Print another shape of the report as JSON, and on stderr how the run ended."""
    print_json(document)
    diagnostics = render_diagnostics(report.diagnostics, everything=verbose)
    terminal.write(_ending(report) + diagnostics, err=True)


def print_risk(risk: Risk, output_format: str) -> None:
    if output_format == "json":
        from gaze.compat.shapes.crap import crap_document

        print_json(crap_document(risk))
        terminal.write(_ending(risk.report), err=True)
    else:
        from gaze.report.text.crap import render_crap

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
