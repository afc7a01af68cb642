"""`gaze docscan`."""

import click

from gaze.cli import go_options, options


@click.command("docscan")
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@options.config_option
@go_options.not_offered("--analyzer", "--language")
def command(paths: tuple[str, ...], config: str | None) -> None:
    """Print, as JSON, the project's Markdown that classification reads.

    Priority 1 is beside a PATH, 2 at the project root and 3 elsewhere. The settings under
    classification.doc_scan choose the files.
    """
    # Imported here so that help and usage errors come at once.
    from gaze.cli.measuring import project_of
    from gaze.cli.printing import print_json
    from gaze.compat.shapes.docscan import DocscanDocument
    from gaze.project.documents import scan_documents
    from gaze.report import terminal
    from gaze.report.diagnostics import render_diagnostics

    documents, diagnostics = scan_documents(project_of(paths, config))
    print_json(DocscanDocument(tuple(documents), api_coverage=None))
    terminal.write(render_diagnostics(diagnostics, everything=True), err=True)
