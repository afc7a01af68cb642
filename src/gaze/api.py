"""Gaze as a library. The commands do their work through these functions."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import structs

from gaze.model.progress import Progress, SilentProgress
from gaze.model.project import Project
from gaze.model.report import CheckReport
from gaze.project.discovery import open_project
from gaze.project.settings import override

PathArguments = Sequence[str | os.PathLike[str]]


def check(
    paths: PathArguments = (),
    *,
    config: Path | None = None,
    functions: Sequence[str] = (),
    settings: Mapping[str, object] | None = None,
    progress: Progress | None = None,
) -> CheckReport:
    """Prove which effects the tests check, and score and gate the result.

    `settings` overrides the project's by dotted key, such as `{"run.jobs": 2}`. Raises
    `GazeError` when it cannot measure; a failed gate is part of the report.
    """
    from gaze.pipeline.check import check_project

    return check_project(_open(paths, config, settings), functions, progress or SilentProgress())


def _open(paths: PathArguments, config: Path | None, flags: Mapping[str, object] | None) -> Project:
    project = open_project([os.fspath(path) for path in paths], config)
    return structs.replace(project, settings=override(project.settings, flags or {}))
