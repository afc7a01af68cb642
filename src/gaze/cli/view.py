"""`gaze view`."""

from pathlib import Path

import click

from gaze.cli import options


@click.command("view")
@click.argument("file", required=False, type=options.absolute_path)
@options.report_options(
    verbose="Show every mutant, or every function and effect.",
    top="Show this many gaps, or functions with survivors; 0 shows all.",
    verbose_flags=("--all",),
)
@click.pass_context
def command(
    ctx: click.Context, file: str | None, output_format: str, verbose: bool, top: int
) -> None:
    """Browse the results of an earlier gaze check or gaze mutate, and run nothing.

    FILE is one from .gaze/results, or a report saved from --format=json. The default is the
    latest stored one. Off a terminal, or with any option, the report is printed instead.

    Exit status: 0 shown, whatever its gates said; 2 there is nothing that can be read.
    """
    # Imported here so that help and usage errors come at once.
    from gaze.cli.browsing import browse_report, given_options, has_terminal
    from gaze.cli.printing import print_report, print_staleness
    from gaze.measure.stored import changed_since, open_result

    project, result = open_result(Path(file) if file else None)
    report, changed, root = result.report, changed_since(project, result), project.root
    if has_terminal() and not given_options(ctx):
        browse_report(report, changed, root)
    top = 0 if verbose else top
    print_report(
        report,
        output_format,
        top=top,
        verbose=verbose,
        root=root,
        changed=changed,
        stored_in=result.path,
    )
    print_staleness(changed)
