"""`gazepy docscan`."""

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
    from gaze.cli.measuring import project_of
    from gaze.cli.printing import print_json
    from gaze.compat.gazepy.place import origin_of
    from gaze.compat.gazepy.shapes.docscan import prioritised, render_documents
    from gaze.project.documents import scan_documents
    from gaze.report import terminal
    from gaze.report.diagnostics import render_diagnostics

    project = project_of([path], config)
    found, diagnostics = scan_documents(project)
    documents = prioritised(found, origin_of(project))
    if output_format == "json":
        print_json(documents)
    else:
        terminal.write(render_documents(documents))
    terminal.write(render_diagnostics(diagnostics, everything=True), err=True)
