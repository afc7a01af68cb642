"""`gazepy crap`."""

import time
from dataclasses import replace
from pathlib import Path

import click

from gaze.cli import options
from gaze.model.plan import CRAP


@click.command("crap")
@click.argument("path")
@options.format_option
@click.option(
    "--coverprofile",
    metavar="FILE",
    type=options.absolute_path,
    help="Read line coverage from this file, such as coverage.py's JSON, and run nothing.",
)
@options.score_threshold_options
@options.load_gates("0 turns the gate off.")
@options.baseline_file_option
@click.option("--tests", metavar="PATH", help="Use only the tests in this file or folder.")
@click.pass_context
def command(
    ctx: click.Context, path: str, output_format: str, coverprofile: str | None, tests: str | None
) -> None:
    """Score the risk of each function in PATH, and compare it with the baseline if there is one.

    Exit status: 0 passed, 1 a gate failed, 2 bad usage or could not measure, 130 interrupted.
    """
    # Imported here so that help and usage errors come at once.
    from gaze.cli.measuring import measure_with_progress, zero_turns_off
    from gaze.cli.printing import print_document, print_risk
    from gaze.compat.gazepy.place import ONLY_PYTHON, baseline_setting, origin_of, tests_setting
    from gaze.compat.gazepy.shapes.crap import crap_document
    from gaze.project.discovery import open_project
    from gaze.project.flags import with_flags

    started, project = time.time(), open_project([path])
    settings = ONLY_PYTHON | baseline_setting(project) | tests_setting(project, tests)
    project = zero_turns_off(with_flags(project, settings | options.given_settings(ctx)))
    plan = replace(CRAP, coverage_file=Path(coverprofile) if coverprofile else None)
    risk = measure_with_progress(project, plan).risk
    if output_format == "json":
        print_document(crap_document(risk, origin_of(project), started), risk.report, verbose=True)
    else:
        print_risk(risk, output_format)
    ctx.exit(risk.report.exit_status)
