"""`gazepy self-check`."""

import click

from gaze.cli import options
from gaze.compat.gazepy import crap


@click.command("self-check")
@options.format_option
@options.load_gates("0 turns the gate off.")
@click.pass_context
def command(ctx: click.Context, output_format: str) -> None:
    """Run gazepy crap on the whole project around the working directory."""
    # Imported here so that help and usage errors come at once.
    from gaze.project.discovery import open_project

    root = str(open_project().root)
    ctx.invoke(crap.command, path=root, output_format=output_format, coverprofile=None, tests=None)
