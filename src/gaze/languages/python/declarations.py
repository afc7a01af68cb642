"""What a project's packaging and pytest settings declare about its files."""

import configparser
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from gaze.model.errors import GazeError
from gaze.project.settings_files import read_toml


class Declarations(Struct, frozen=True):
    import_roots: tuple[str, ...]
    """Folders, from the one that holds the settings."""
    test_patterns: tuple[str, ...]
    """pytest's `python_files`, where it is set."""


def read_declarations(folder: Path) -> Declarations:
    tools = _at(_toml(folder / "pyproject.toml"), "tool")
    setup = _ini(folder / "setup.cfg")
    pytest = _pytest_options(folder, tools, setup)
    roots = [*_words(_at(pytest, "pythonpath")), *_packaged_roots(tools, setup)]
    return Declarations(
        import_roots=tuple(posixpath.normpath(root) for root in roots),
        test_patterns=tuple(_words(_at(pytest, "python_files"))),
    )


def pytest_options(folder: Path) -> dict[str, object]:
    tools = _at(_toml(folder / "pyproject.toml"), "tool")
    options = _pytest_options(folder, tools, _ini(folder / "setup.cfg"))
    return dict(options) if isinstance(options, dict) else {}


def _pytest_options(folder: Path, tools: object, setup: object) -> object:
    """pytest reads only the first of these that it finds."""
    return (
        _at(_toml(folder / "pytest.toml"), "pytest")
        or _at(_toml(folder / ".pytest.toml"), "pytest")
        or _at(_ini(folder / "pytest.ini"), "pytest")
        or _at(_ini(folder / ".pytest.ini"), "pytest")
        or _at(tools, "pytest", "ini_options")
        or _at(tools, "pytest")
        or _at(_ini(folder / "tox.ini"), "pytest")
        or _at(setup, "tool:pytest")
    )


def _packaged_roots(tools: object, setup: object) -> Iterator[str]:
    yield from _words(_at(tools, "setuptools", "package-dir", ""))
    yield from _words(_at(tools, "setuptools", "packages", "find", "where"))
    yield from _words(_at(setup, "options.packages.find", "where"))
    yield from _words(_at(tools, "maturin", "python-source"))
    yield from _words(_at(tools, "pdm", "build", "package-dir"))
    yield from _words(_at(tools, "uv", "build-backend", "module-root"))
    for package in _words(_at(tools, "hatch", "build", "targets", "wheel", "packages")):
        yield posixpath.dirname(package.rstrip("/"))
    packages = _at(tools, "poetry", "packages")
    for package in packages if isinstance(packages, list) else ():
        yield from _words(_at(package, "from"))


def _at(table: object, *keys: str) -> object:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _words(value: object) -> list[str]:
    if isinstance(value, list):
        return [word for word in value if isinstance(word, str)]
    return value.split() if isinstance(value, str) else []


# A file that cannot be read declares nothing: it may be a template, and if pytest needs it,
# pytest will say what is wrong.
def _toml(path: Path) -> dict[str, Any]:
    try:
        return read_toml(path)
    except GazeError:
        return {}


def _ini(path: Path) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read(path, encoding="utf-8-sig")
    except (configparser.Error, UnicodeDecodeError):
        return {}
    return {name: dict(parser[name]) for name in parser.sections()}
