"""`gazepy analyze`."""

import time
from pathlib import Path

import click

from gaze.cli import options


@click.command("analyze")
@click.argument("path")
@options.format_option_defaulting_to("json")
@click.option("-c", "--classify", is_flag=True, help="Label each effect. A threshold implies it.")
@click.option("-v", "--verbose", is_flag=True, help="Classify, and give each signal's reasoning.")
@options.config_option
@options.label_options
@options.function_option("-f", "--function")
@options.unexported_option
@click.pass_context
def command(
    ctx: click.Context,
    path: str,
    output_format: str,
    classify: bool,
    verbose: bool,
    config: str | None,
    functions: tuple[str, ...],
    include_unexported: bool,
) -> None:
    """List the observable effects of the public functions in PATH. Every score is null."""
    # Imported here so that help and usage errors come at once.
    from gaze import api
    from gaze.cli.printing import print_json
    from gaze.compat.gazepy.place import ONLY_PYTHON, origin_of
    from gaze.compat.gazepy.shapes.results import unscored_document
    from gaze.project.discovery import open_project
    from gaze.report import terminal
    from gaze.report.diagnostics import render_diagnostics
    from gaze.report.text.analyze import render_analysis

    started, settings = time.time(), options.given_settings(ctx)
    file, classify = Path(config) if config else None, classify or verbose or bool(settings)
    analysis = api.analyze(
        [path],
        config=file,
        functions=functions,
        include_unexported=include_unexported,
        settings=settings | ONLY_PYTHON,
    )
    if output_format == "json":
        project = open_project([path], file)
        origin, scoring = origin_of(project), project.settings.scoring
        print_json(
            unscored_document(
                analysis, origin, scoring, started, classify=classify, verbose=verbose
            )
        )
    else:
        width = terminal.report_width()
        terminal.write(render_analysis(analysis, classify=classify, verbose=verbose, width=width))
    terminal.write(render_diagnostics(analysis.diagnostics, everything=verbose), err=True)
