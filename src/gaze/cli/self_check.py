"""`gaze self-check`."""

import click

from gaze.cli import crap

command = type(crap.command)(
    "self-check",
    callback=lambda **given: click.get_current_context().invoke(crap.command, paths=(), **given),
    params=[param for param in crap.command.params if param.name != "paths"],
    help="Run gaze crap on the whole project around the working directory.",
)
