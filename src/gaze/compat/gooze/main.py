"""The entry point of `gooze`."""

from typing import NoReturn

import click

from gaze.cli import main as shared
from gaze.compat.gooze.flags import global_options

_COMMANDS = {
    "run": "Mutate Go code, and run each package's tests against its mutants.",
    "report": "View the stored reports, or merge shards.",
    "config": "Write a gooze.yaml.",
    "version": "Print the version.",
}


@click.group("gooze", cls=shared.LazyGroup, package="gaze.compat.gooze", summaries=_COMMANDS)
@global_options
def cli() -> None:
    """Gaze's mutation testing for Go, with the flags and files of Gooze."""


def main() -> NoReturn:
    shared.main(program=cli)
