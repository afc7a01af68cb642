"""The entry point of `gazepy`."""

from typing import NoReturn

import click

from gaze import __version__
from gaze.cli import main as shared

_COMMANDS = {
    "analyze": "List each function's effects, and run nothing.",
    "crap": "Score each function's risk, and compare it with the baseline.",
    "quality": "Trace assertions to effects, and run nothing.",
    "report": "Have a model write up the results of crap.",
    "init": "Write the files that teach OpenCode to use gazepy.",
    "docscan": "Print the Markdown that classification reads.",
    "schema": "Print the JSON Schema of analyze and crap.",
    "self-check": "Run crap on the project around the working directory.",
}


@click.group("gazepy", cls=shared.LazyGroup, package="gaze.compat.gazepy", summaries=_COMMANDS)
@click.version_option(__version__, "-V", "--version", message="gazepy, version %(version)s")
def cli() -> None:
    """Gaze, with the flags and the JSON of gaze-py 0.9.3."""


def main() -> NoReturn:
    shared.main(program=cli)
