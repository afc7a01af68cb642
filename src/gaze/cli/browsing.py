"""Decides whether to open the terminal viewer, and opens it."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click
from click.core import ParameterSource

from gaze.fix.stored import current_fixes
from gaze.model.code import Analysis
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.mutation_report import Report
from gaze.report import words
from gaze.report.request import sheet_of
from gaze.report.viewer.listing import Listing, list_analysis, list_sheet


def has_terminal() -> bool:
    """Whether someone is there to press keys. Some CI services give a job a terminal too."""
    # Textual draws on stderr.
    attached = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
    return attached and os.environ.get("TERM") != "dumb" and not os.environ.get("CI")


def given_options(ctx: click.Context) -> set[str]:
    """The flags of the options that the command line gave, in each of their spellings."""
    return {
        flag
        for option in ctx.command.params
        if isinstance(option, click.Option)
        and ctx.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        for flag in option.opts
    }


def browse_report(report: Report, changed: Sequence[str], root: Path | None = None) -> None:
    """`changed` are the files that have changed since the report was measured."""
    listing = list_sheet(sheet_of(report, current_fixes(root) if root else None))
    if changed:
        listing.heading.append(f"Stale: {words.count(len(changed), 'file')} changed since this run")
    _browse(listing, report.diagnostics)


def browse_analysis(analysis: Analysis, *, classify: bool) -> None:
    _browse(list_analysis(analysis, classify=classify), analysis.diagnostics)


def _browse(listing: Listing, diagnostics: Sequence[Diagnostic]) -> None:
    if not listing.rows:
        return
    from gaze.report.viewer.app import Viewer

    if warnings := sum(diagnostic.unmeasured for diagnostic in diagnostics):
        listing.heading.append(f"Incomplete: quit to read {words.count(warnings, 'warning')}")
    viewer = Viewer(listing)
    # Without the mouse, the terminal's own selection can copy a test's id.
    viewer.run(mouse=False)
    if viewer.return_code:
        raise GazeError("the viewer failed, as shown above; pipe the command to cat to get text")
