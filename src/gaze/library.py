"""The public functions of `gaze`. docs/json.md describes them."""

import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from gaze.measure import measure
from gaze.measure.measurement import Measurement
from gaze.model.mutation_report import MutationReport
from gaze.model.plan import CHECK, MUTATE, Plan, evidence_for
from gaze.model.report import CheckReport
from gaze.project.discovery import open_project
from gaze.project.flags import with_flags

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
    plan = replace(CHECK, evidence=evidence_for(prove=not static), diff=diff)
    return _measure(plan, paths, functions, config, settings).check


def mutate(
    *paths: str | os.PathLike[str],
    functions: Sequence[str] = (),
    diff: str | None = None,
    config: str | os.PathLike[str] | None = None,
    settings: Mapping[str, object] | None = None,
) -> MutationReport:
    """Run the tests against each mutant, as `gaze mutate` does. The arguments are `check`'s."""
    return _measure(replace(MUTATE, diff=diff), paths, functions, config, settings).mutation


def _measure(
    plan: Plan,
    paths: Sequence[str | os.PathLike[str]],
    functions: Sequence[str],
    config: str | os.PathLike[str] | None,
    settings: Mapping[str, object] | None,
) -> Measurement:
    # A lone name would pass for a sequence of letters.
    names = (functions,) if isinstance(functions, str) else tuple(functions)
    file = None if config is None else Path(config).absolute()
    flags = msgspec.to_builtins(dict(settings or {}), enc_hook=os.fspath)
    with _ONE_AT_A_TIME:
        project = with_flags(open_project([os.fspath(path) for path in paths], file), flags)
        return measure(project, replace(plan, functions=names))
