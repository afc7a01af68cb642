"""`gaze analyze`."""

import time
from dataclasses import replace

import click

from gaze.cli import go_options, options
from gaze.model.plan import ANALYZE


@click.command("analyze")
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@options.format_option
@options.function_option("-f", "--function")
@options.unexported_option
@click.option(
    "--classify",
    is_flag=True,
    help="Label each effect contractual, incidental or ambiguous. A threshold implies it.",
)
@click.option("-v", "--verbose", is_flag=True, help="Classify, and give each signal's reasoning.")
@click.option("-i", "--interactive", is_flag=True, help="Browse the effects, if on a terminal.")
@options.exclude_option
@options.config_option
@options.python_option
@options.label_options
@go_options.not_offered("--analyzer", "--language")
@click.pass_context
def command(
    ctx: click.Context,
    paths: tuple[str, ...],
    output_format: str,
    functions: tuple[str, ...],
    include_unexported: bool,
    classify: bool,
    verbose: bool,
    interactive: bool,
    config: str | None,
) -> None:
    """List the observable effects of each public function. Runs none of the project.

    Exit status: 0 listed, 2 bad usage or nothing to analyse.
    """
    if interactive and output_format != "text":
        raise click.UsageError(f"--interactive cannot be used with --format={output_format}.")
    # Imported here so that help and usage errors come at once.
    from gaze.cli.browsing import browse_analysis, has_terminal
    from gaze.cli.measuring import measure_with_progress, project_of
    from gaze.cli.printing import print_json
    from gaze.compat.shapes.effects import analyze_document
    from gaze.report import terminal
    from gaze.report.diagnostics import render_diagnostics
    from gaze.report.text.analyze import render_analysis

    started, settings = time.time(), options.given_settings(ctx)
    classify = classify or verbose or any(key.startswith("classification.") for key in settings)
    plan = replace(ANALYZE, functions=functions, public_only=not include_unexported)
    analysis = measure_with_progress(project_of(paths, config), plan).analysis
    if output_format == "json":
        print_json(analyze_document(analysis, started, classify=classify, verbose=verbose))
    elif interactive and has_terminal() and analysis.functions:
        browse_analysis(analysis, classify=classify)
    else:
        width = terminal.report_width()
        terminal.write(render_analysis(analysis, classify=classify, verbose=verbose, width=width))
    terminal.write(render_diagnostics(analysis.diagnostics, everything=verbose), err=True)
