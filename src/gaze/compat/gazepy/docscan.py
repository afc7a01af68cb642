"""`gazepy docscan`."""

from pathlib import Path

import click

from gaze.cli import options


@click.command("docscan")
@click.argument("path", default=".")
@options.format_option_defaulting_to("json")
@options.config_option
@options.setting(
    "classification.doc_scan.exclude",
    "--exclude",
    metavar="GLOB",
    multiple=True,
    help="Leave these files out, in place of the configured ones. Repeatable.",
)
@options.setting(
    "classification.doc_scan.include",
    "--include",
    metavar="GLOB",
    multiple=True,
    help="Read only these files, in place of the configured ones. Repeatable.",
)
@options.setting(
    "classification.doc_scan.timeout",
    "--timeout",
    metavar="SECONDS",
    type=options.Number(min=0, min_open=True),
    help="Stop reading after this long. Default: 30.",
)
@click.pass_context
def command(ctx: click.Context, path: str, output_format: str, config: str | None) -> None:
    """Print the project's Markdown. Priority 1 is beside PATH, 2 at the root and 3 elsewhere."""
    # Imported here so that help and usage errors come at once.
    from gaze import api
    from gaze.cli.printing import print_json
    from gaze.compat.gazepy.place import origin_of
    from gaze.compat.gazepy.shapes.docscan import prioritised, render_documents
    from gaze.project.discovery import open_project
    from gaze.report import terminal
    from gaze.report.diagnostics import render_diagnostics

    file = Path(config) if config else None
    found, diagnostics = api.docscan([path], config=file, settings=options.given_settings(ctx))
    documents = prioritised(found, origin_of(open_project([path], file)))
    if output_format == "json":
        print_json(documents)
    else:
        terminal.write(render_documents(documents))
    terminal.write(render_diagnostics(diagnostics, everything=True), err=True)
