"""The public functions of `gaze`. docs/library.md describes them."""

import os
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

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
        return run(paths, diff=diff, **_options(functions, config, settings))


def mutate(
    *paths: str | os.PathLike[str],
    functions: Sequence[str] = (),
    diff: str | None = None,
    config: str | os.PathLike[str] | None = None,
    settings: Mapping[str, object] | None = None,
) -> MutationReport:
    """Run the tests against each mutant, as `gaze mutate` does. The arguments are `check`'s."""
    with _ONE_AT_A_TIME:
        return api.mutate(paths, diff=diff, **_options(functions, config, settings))


def _options(
    functions: Sequence[str],
    config: str | os.PathLike[str] | None,
    settings: Mapping[str, object] | None,
) -> dict[str, Any]:
    return {
        # A lone name would pass for a sequence of letters.
        "functions": [functions] if isinstance(functions, str) else functions,
        "config": None if config is None else Path(config).absolute(),
        "settings": msgspec.to_builtins(dict(settings or {}), enc_hook=os.fspath),
    }
