"""Finds the interpreter that runs the project's tests."""

import os
import shutil
import sys
from pathlib import Path

from gaze.model.errors import GazeError
from gaze.model.project import Project

_PLACES_IN_ENVIRONMENT = ("bin/python", "bin/python3", "Scripts/python.exe", "python.exe")


def find_interpreter(project: Project) -> Path:
    """An absolute path. Links stay unresolved: a virtual environment's `python` is one."""
    if project.settings.run.python:
        return _named(project.settings.run.python, project.root)
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        if folder := os.environ.get(variable):
            return _inside(Path(folder), f"The active environment {folder} (from {variable})")
    own = project.root / ".venv"
    if own.is_dir():
        return _inside(own, f"The project's environment {own}")
    return Path(sys.executable)


def _named(name: str, root: Path) -> Path:
    expanded = os.path.expanduser(name)  # noqa: PTH111 (Path's raises for an unknown user)
    places = (root / expanded, Path(expanded))
    for place in places:
        if python := _executable(place) or _environment_python(place):
            return python
    if command := shutil.which(name):
        return Path(command).absolute()
    exists = any(os.path.lexists(place) for place in places)
    cause = "is neither an interpreter nor an environment with one" if exists else "was not found"
    raise GazeError(
        f"The Python `{name}` {cause}. Give --python or `run.python` the path of an "
        "interpreter, the folder of a virtual environment, or a command on PATH."
    )


def _inside(environment: Path, description: str) -> Path:
    if python := _environment_python(environment):
        return python
    raise GazeError(
        f"{description} has no working Python. Create it again, or name another with --python."
    )


def _environment_python(folder: Path) -> Path | None:
    return next(filter(None, (_executable(folder / p) for p in _PLACES_IN_ENVIRONMENT)), None)


def _executable(path: Path) -> Path | None:
    return path.absolute() if os.access(path, os.X_OK) and path.is_file() else None
