"""`gooze config init`."""

import click

from gaze.compat.gooze.settings import FILE, GoozeSettings
from gaze.model.errors import GazeError
from gaze.report import terminal

_TEMPLATE = """\
# A flag overrides a GOOZE_* variable, which overrides this file.
output: {0.output}
no-cache: false
paths:
  exclude: []  # Regular expressions, searched in each path.
run:
  parallel: {0.run.parallel}
  mutation_timeout: {0.run.mutation_timeout}  # Seconds: the most that one mutant may take.
  coverage_profile: ""
  mutagens: []  # With none, all.
threshold:  # 0 turns a gate off.
  total: 0
  file: 0
  max_survivors: 0
log:
  filename: {0.log.filename}
  level: {0.log.level}
"""


@click.group("config")
def command() -> None:
    """Write a gooze.yaml."""


@command.command("init")
def init() -> None:
    """Write gooze.yaml in the working directory, with the defaults."""
    try:
        with FILE.open("x", encoding="utf-8") as file:
            file.write(_TEMPLATE.format(GoozeSettings()))
    except FileExistsError as error:
        raise GazeError(f"{FILE} exists already; edit it, or remove it first") from error
    terminal.write(f"Wrote {FILE}\n")
