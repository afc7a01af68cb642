"""Works out which program runs a project's tests, and whether Gaze can drive it."""

import re
import shlex
from pathlib import Path

from gaze.languages.python.layout import Layout

_SHELL = re.compile(r"[|&;<>$`*?~(){}\n]|^\s*\w+=")
_PYTHON = re.compile(r"python(3(\.\d+)?)?")
_SETTINGS = ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini")
_FOR_PYTEST = re.compile(rb"^\s*(import pytest|from pytest|\[(tool[.:])?pytest)", re.MULTILINE)
_SCRIPTS = {"runtests.py": (), "tests/runtests.py": (), "manage.py": ("test",)}

PYTEST = ("-m", "pytest")


def arguments_of_python(command: str) -> tuple[str, ...] | None:
    """What follows `python` in a command that needs no shell, and None for any other."""
    try:
        first, *rest = shlex.split(command)
    except ValueError:
        return None
    if _SHELL.search(command):
        return None
    if first.endswith(".py"):
        return _unattended((first, *rest))
    if module := {"pytest": "pytest", "django-admin": "django"}.get(first):
        return _unattended(("-m", module, *rest))
    is_program = rest and (rest[0].endswith(".py") or (rest[0] == "-m" and rest[1:]))
    return _unattended(tuple(rest)) if _PYTHON.fullmatch(first) and is_program else None


def _unattended(program: tuple[str, ...]) -> tuple[str, ...]:
    """Django asks before it replaces the test database that a stopped run has left."""
    is_django = program[0].endswith("manage.py") or program[:2] == ("-m", "django")
    return (*program, "--noinput") if is_django and "test" in program else program


def own_script(root: Path, layout: Layout) -> str | None:
    """The command of a project that has a script for its tests, and no sign of pytest."""
    script = next((name for name in _SCRIPTS if (root / name).is_file()), None)
    if not script or any(file.endswith("conftest.py") for file in layout.tests):
        return None
    files = (root / name for name in (*_SETTINGS, script, *layout.tests))
    if any(file.is_file() and _FOR_PYTEST.search(file.read_bytes()) for file in files):
        return None
    return shlex.join(("python", script, *_SCRIPTS[script]))


def unittest_command(root: Path) -> str:
    """unittest looks only in packages, unless it is told where to start."""
    loose = (name for name in ("tests", "test") if not (root / name / "__init__.py").exists())
    start = next((name for name in loose if (root / name).is_dir()), None)
    return f"python -m unittest discover -s {start}" if start else "python -m unittest"
