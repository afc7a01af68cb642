"""`gaze check`."""

from pathlib import Path

import click

from gaze.cli import options


@click.command("check", cls=options.TestRunningCommand)
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"]),
    default="text",
    help="The form of the report. Default: text.",
)
@click.option(
    "-v",
    "--verbose",
    is_flag=True,
    help="Show every function and effect, why it has its label and what proved it.",
)
@click.option(
    "--top",
    metavar="N",
    type=click.IntRange(min=0),
    default=5,
    help="Show this many gaps in the text report; 0 shows all. Default: 5.",
)
@options.selection_options
@options.run_options
@options.gate_options
@options.threshold_options
@click.pass_context
def command(
    ctx: click.Context,
    paths: tuple[str, ...],
    output_format: str,
    verbose: bool,
    top: int,
    functions: tuple[str, ...],
    config: str | None,
) -> None:
    """Break each effect of each function, and see whether a test's assertion notices.

    With no PATH, the project around the working directory is checked. Its files are never
    written. Arguments after -- go to pytest.

    Exit status: 0 passed, 1 a gate failed, 2 bad usage or could not measure, 130 interrupted.
    """
    # Imported here so that help and usage errors come at once.
    from gaze import api
    from gaze.output import terminal
    from gaze.output.diagnostics import render_diagnostics
    from gaze.output.json import render_json
    from gaze.output.progress import terminal_progress
    from gaze.output.text.check import gate_lines, render_check

    with terminal_progress() as progress:
        report = api.check(
            paths,
            config=Path(config) if config else None,
            functions=functions,
            settings=options.given_settings(ctx),
            progress=progress,
        )
    if output_format == "json":
        terminal.write(render_json(report))
        # A log of a run whose JSON went to a file should still say why it failed.
        terminal.write("".join(f"{line}\n" for line in gate_lines(report.gates)), err=True)
    else:
        width = terminal.report_width()
        terminal.write(render_check(report, top=top, verbose=verbose, width=width))
    terminal.write(render_diagnostics(report.diagnostics, everything=verbose), err=True)
    ctx.exit(report.exit_status)
