"""Lists a project's own files: none that is ignored, installed, built or vendored."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gaze.project.ignored import ignored_paths
from gaze.project.stray_settings import SETTINGS_FILES

PROJECT_MARKERS = frozenset(
    {*SETTINGS_FILES, "pyproject.toml", "setup.py", "setup.cfg", "manage.py", "tox.ini"}
    | {"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"}
    | {"go.work", "go.mod", ".git", ".hg"}
)

_INSTALLED = {"__pycache__", "__pypackages__", "node_modules", "site-packages"}
_BUILT = {"build", "_build", "dist", "htmlcov"}
_ENVIRONMENT_MARKERS = {"pyvenv.cfg", "conda-meta"}
_OF_A_COPY = re.compile(r"(?i)(.*licen[cs]e|copying)(?!.*\.(py|go)$).*|vendor\.txt|.*\.\w+-info")


class Listing(NamedTuple):
    """Sorted paths from the root."""

    files: tuple[str, ...]
    links: tuple[str, ...]
    """Those of the files that are links, and the links to folders, which are not followed."""


def own_files(root: Path, named: Sequence[str] = ()) -> Listing:
    """What the user `named` is listed even where it would not be."""
    links: set[str] = set()
    files = set(_walk(root, root, links))
    for target in named:
        if (root / target).is_file():
            files.add(target)
        elif target != "." and not any(file.startswith(target + "/") for file in files):
            files.update(_walk(root, root / target, links))
    return Listing(tuple(sorted(files)), tuple(sorted(links)))


def _walk(root: Path, start: Path, links: set[str]) -> Iterator[str]:
    root_length = len(_prefix(root))
    in_repository = any(os.path.lexists(folder / ".git") for folder in root.parents)
    pending = [(start, ignored_paths(start) if in_repository else None, True)]
    while pending:
        folder, ignored, beside_project = pending.pop()
        entries = _entries(folder)
        if folder != start and _is_foreign(folder, entries, beside_project):
            continue
        if ".git" in entries or (ignored is None and ".gitignore" in entries):
            ignored = ignored_paths(folder)
        is_project = folder == root or not PROJECT_MARKERS.isdisjoint(entries)
        prefix = _prefix(folder)
        for name, entry in entries.items():
            if name == ".git" or (ignored and folder / name in ignored):
                continue
            # Links to folders are not followed: they lead in a circle, out, or to a duplicate.
            if entry.is_dir(follow_symlinks=False):
                if not _is_never_code(name):
                    pending.append((folder / name, ignored, is_project))
                continue
            if entry.is_symlink() and not _is_never_code(name):
                links.add(prefix[root_length:] + name)
            if _is_file(entry):
                yield prefix[root_length:] + name


def _prefix(folder: Path) -> str:
    return folder.as_posix().rstrip("/") + "/"


def _entries(folder: Path) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries}
    except OSError:
        return {}  # Such as a database's volume, which the tests cannot read either.


def _is_file(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_file()
    except OSError:
        return False  # A link to itself.


def _is_never_code(name: str) -> bool:
    return name.startswith(".") or name in _INSTALLED or name.endswith((".egg-info", ".dist-info"))


def _is_foreign(folder: Path, names: Collection[str], beside_project: bool) -> bool:
    """A name such as `vendor` or `build` is not enough: a project may have such a package."""
    if folder.name == "_vendor" or not _ENVIRONMENT_MARKERS.isdisjoint(names):
        return True
    if folder.name != "vendor" and not (folder.name in _BUILT and beside_project):
        return False
    has_code = any(name.endswith((".py", ".go")) for name in names)
    if folder.name == "vendor":
        inner = (each for name in names for each in _entries(folder / name))
        is_copy = any(map(_OF_A_COPY.fullmatch, [*names, *inner]))
        return (is_copy and "apps.py" not in names) or (beside_project and not has_code)
    return not (has_code or any(folder.glob("*/__init__.py")) or any(folder.rglob("*.go")))
