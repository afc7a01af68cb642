"""The public functions of `gaze`. docs/library.md describes them."""

import os
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from gaze import api
from gaze.model.mutation_report import MutationReport
from gaze.model.report import CheckReport

# A run sets and then restores limits of the whole interpreter, which two at once would mix up.
_ONE_AT_A_TIME = threading.Lock()


def check(
    *paths: str | os.PathLike[str],
    static: bool = False,
    functions: Sequence[str] = (),
    diff: str | None = None,
    config: str | os.PathLike[str] | None = None,
    settings: Mapping[str, object] | None = None,
) -> CheckReport:
    """Find which effects the tests check, as `gaze check` does, and print nothing.

    With no path, the project around the working directory is checked. `settings` overrides the
    project's by dotted key, such as `{"run.jobs": 2}`. Raises `GazeError` if it cannot measure;
    a failed gate is part of the report.
    """
    run = api.check_static if static else api.check
    with _ONE_AT_A_TIME:
        return run(
            paths, functions=_names(functions), diff=diff, config=_file(config), settings=settings
        )


def mutate(
    *paths: str | os.PathLike[str],
    functions: Sequence[str] = (),
    diff: str | None = None,
    config: str | os.PathLike[str] | None = None,
    settings: Mapping[str, object] | None = None,
) -> MutationReport:
    """Run the tests against each mutant, as `gaze mutate` does. The arguments are `check`'s."""
    with _ONE_AT_A_TIME:
        return api.mutate(
            paths, functions=_names(functions), diff=diff, config=_file(config), settings=settings
        )


def _names(functions: Sequence[str]) -> Sequence[str]:
    """A lone name would pass for a sequence of letters."""
    return [functions] if isinstance(functions, str) else functions


def _file(config: str | os.PathLike[str] | None) -> Path | None:
    return None if config is None else Path(config).absolute()
