"""`gooze version`."""

import click

from gaze import __version__


@click.command("version")
def command() -> None:
    """Print the version."""
    click.echo(f"gooze, from Gaze {__version__}")
