"""A project's Python files, with the facts about their folders that the layout rests on."""

import posixpath
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from gaze.languages.python.declarations import read_declarations
from gaze.model.project import Project
from gaze.project.limits import SOURCE_BYTES, read_limited

_PROJECT_FILES = {"pyproject.toml", "setup.py", "setup.cfg", "manage.py"}


class Tree:
    """Paths start at the project root, which is `.`."""

    def __init__(self, project: Project) -> None:
        self.root = project.root
        self.files = [file for file in project.files if file.endswith(".py")]
        self.packages = {parent(file) for file in self.files if name(file) == "__init__.py"}
        nested = {parent(file) for file in project.files if name(file) in _PROJECT_FILES}
        self.projects = {
            folder: read_declarations(self.root / folder)
            for folder in sorted({"."} | (nested - self.packages))
        }
        self.declared_roots = {
            posixpath.normpath(f"{folder}/{root}")
            for folder, declared in self.projects.items()
            for root in (*declared.import_roots, "src")
        }
        """The folders that settings or convention put on the import path."""

    def project_of(self, file: str) -> str:
        return next(folder for folder in reversed(folders_above(file)) if folder in self.projects)

    def read(self, file: str) -> bytes:
        try:
            return read_limited(self.root / file, SOURCE_BYTES)
        except OSError:
            return b""  # Parsing reports it.


def name(path: str) -> str:
    return posixpath.basename(path)


def parent(path: str) -> str:
    return posixpath.dirname(path) or "."


def folders_above(path: str) -> list[str]:
    """From the root down to the folder that holds the path."""
    return [str(folder) for folder in reversed(PurePosixPath(path).parents)]


def matches(file: str, pattern: str) -> bool:
    """As in pytest, a pattern without a slash is for the file's own name."""
    if "/" in pattern:
        return fnmatchcase(f"/{file}", f"*/{pattern}")
    return fnmatchcase(name(file), pattern)


def is_within(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(folder + "/")
