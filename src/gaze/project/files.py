"""Lists a project's own files: none that is ignored, installed, built or vendored."""

import os
import re
import warnings
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gaze.project.limits import SOURCE_BYTES, read_text
from gaze.project.settings import SETTINGS_FILES
from gaze.project.tracked import Tracked

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

PROJECT_MARKERS = frozenset(
    {*SETTINGS_FILES, "pyproject.toml", "setup.py", "setup.cfg", "manage.py", "tox.ini"}
    | {"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"}
    | {"go.work", "go.mod", ".git", ".hg"}
)

_INSTALLED = {"__pycache__", "__pypackages__", "node_modules", "site-packages"}
_VENDORED = {"vendor", "_vendor"}
_BUILT = {"build", "_build", "dist", "htmlcov"}
_ENVIRONMENT_MARKERS = {"pyvenv.cfg", "conda-meta"}


class _IgnoreFile(NamedTuple):
    folder: str
    """Where its patterns start: absolute, with a closing `/`."""
    patterns: "GitIgnoreSpec"


class _Rules(NamedTuple):
    """What git makes of the entries of one folder."""

    ignores: tuple[_IgnoreFile, ...]
    tracked: Tracked
    in_ignored_folder: bool = False

    def within(self, folder: Path, names: Container[str]) -> "_Rules":
        own = _read_ignores(folder, folder / ".gitignore") if ".gitignore" in names else ()
        tracked = Tracked(folder) if ".git" in names else self.tracked
        return _Rules(self.ignores + own, tracked, self.in_ignored_folder)

    def admit(self, path: str) -> "_Rules | None":
        """The rules below an entry, or None if it is left out."""
        if not (self.in_ignored_folder or _is_ignored(path, self.ignores)):
            return self
        return self._replace(in_ignored_folder=True) if self.tracked.holds(path) else None


class Listing(NamedTuple):
    """Sorted paths from the root."""

    files: tuple[str, ...]
    links: tuple[str, ...]
    """Those of the files that are links, and the links to folders, which are not followed."""


def own_files(root: Path, named: Sequence[str] = ()) -> Listing:
    """What the user `named` is listed even where it would not be."""
    links: set[str] = set()
    files = set(_walk(root, root, _inherited_ignores(root), links))
    for target in named:
        if (root / target).is_file():
            files.add(target)
        elif target != "." and not any(file.startswith(target + "/") for file in files):
            files.update(_walk(root, root / target, (), links))
    return Listing(tuple(sorted(files)), tuple(sorted(links)))


def _walk(
    root: Path, start: Path, inherited: tuple[_IgnoreFile, ...], links: set[str]
) -> Iterator[str]:
    root_length = len(_prefix(root))
    pending = [(start, _Rules(inherited, Tracked(start)), True)]
    while pending:
        folder, rules, beside_project = pending.pop()
        entries = _entries(folder)
        if folder != start and _is_foreign(folder.name, set(entries), beside_project):
            continue
        rules = rules.within(folder, entries)
        is_project = folder == root or not PROJECT_MARKERS.isdisjoint(entries)
        prefix = _prefix(folder)
        for name, entry in entries.items():
            # Links to folders are not followed: they lead in a circle, out, or to a duplicate.
            if entry.is_dir(follow_symlinks=False):
                if not _is_never_code(name) and (inner := rules.admit(f"{prefix}{name}/")):
                    pending.append((folder / name, inner, is_project))
            elif name != ".git" and rules.admit(prefix + name):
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


def _is_foreign(name: str, contents: set[str], beside_project: bool) -> bool:
    if contents & _ENVIRONMENT_MARKERS:
        return True
    if name in _VENDORED:
        return "apps.py" not in contents  # A Django app about vendors.
    if name in _BUILT and beside_project:
        return "__init__.py" not in contents and not any(file.endswith(".go") for file in contents)
    return False


def _inherited_ignores(root: Path) -> tuple[_IgnoreFile, ...]:
    """The rules that the enclosing repository lays on the project, outermost first."""
    folders = [root, *root.parents]
    top = next((folder for folder in folders if os.path.lexists(folder / ".git")), None)
    if top is None:
        return ()
    ignores = _read_ignores(top, top / ".git/info/exclude")
    for folder in reversed(folders[1 : folders.index(top) + 1]):
        ignores += _read_ignores(folder, folder / ".gitignore")
    # A project unpacked in an ignored folder is no part of that repository.
    return () if top != root and _is_ignored(_prefix(root), ignores) else ignores


def _read_ignores(folder: Path, file: Path) -> tuple[_IgnoreFile, ...]:
    try:
        lines = read_text(file, SOURCE_BYTES, "surrogateescape").splitlines()
    except OSError:
        return ()
    from pathspec import GitIgnoreSpec  # Imported only for projects that ignore something.

    patterns: list[Any] = []
    for line in lines:
        # Git, too, passes over a malformed pattern. `re` warns of sets such as `[[:alpha:]]`.
        with suppress(ValueError, re.error), warnings.catch_warnings(action="ignore"):
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return (_IgnoreFile(_prefix(folder), GitIgnoreSpec(patterns)),)


def _is_ignored(path: str, ignores: tuple[_IgnoreFile, ...]) -> bool:
    for folder, patterns in reversed(ignores):
        verdict = patterns.check_file(path.removeprefix(folder)).include
        if verdict is not None:
            return verdict
    return False
