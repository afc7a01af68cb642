"""`gazepy analyze`."""

import time
from dataclasses import replace

import click

from gaze.cli import options
from gaze.model.plan import ANALYZE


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
    from gaze.cli.measuring import measure_with_progress, project_of
    from gaze.cli.printing import print_json
    from gaze.compat.gazepy.place import ONLY_PYTHON, origin_of
    from gaze.compat.gazepy.shapes.results import unscored_document
    from gaze.report import terminal
    from gaze.report.diagnostics import render_diagnostics
    from gaze.report.text.analyze import render_analysis

    started, settings = time.time(), options.given_settings(ctx)
    classify = classify or verbose or bool(settings)
    project = project_of([path], config, ONLY_PYTHON)
    plan = replace(ANALYZE, functions=functions, public_only=not include_unexported)
    analysis = measure_with_progress(project, plan).analysis
    if output_format == "json":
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
