"""Finds the project that the user means from the paths that they name."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from gaze.model.errors import GazeError
from gaze.model.project import Project
from gaze.project.files import PROJECT_MARKERS, own_files
from gaze.project.go_modules import folder_of_import
from gaze.project.links import linked_sources
from gaze.project.settings import load_settings
from gaze.project.stray_settings import settings_of_other_roots

_INNER_FOLDERS = ("src", "tests", "test")
_SIGNS_OF_TESTS = ("tests", "test", "test_*.py", "*_test.py", "conftest.py")


def open_project(paths: Sequence[str] = (), config: Path | None = None) -> Project:
    """The project that holds `paths`, or the one around the working directory."""
    here = Path.cwd().resolve()
    named = [_existing(path) for path in paths]
    root = _shared_root([root_of(path, here) for path in named or [here]])
    targets = tuple(dict.fromkeys(path.relative_to(root).as_posix() for path in named))
    settings, listing = load_settings(root, config), own_files(root, targets)
    project = Project(root, settings, listing.files, targets)
    notes = list(linked_sources(project, listing.links))
    if not config:
        notes += settings_of_other_roots(root, list(filter(project.is_target, listing.files)))
    return structs.replace(project, diagnostics=tuple(notes))


def configured_sources(project: Project) -> list[str]:
    """`paths.sources`, from the root. A misspelt one would leave its code out."""
    paths = []
    for entry in project.settings.paths.sources:
        path = Path(os.path.realpath(project.root / entry.removesuffix("...")))
        if not (path.is_relative_to(project.root) and path.exists()):
            raise GazeError(
                f"`paths.sources` names {entry}, which is not in {project.root}. "
                "Give files or folders, from the project root."
            )
        paths.append(path.relative_to(project.root).as_posix())
    return paths


def project_root() -> Path:
    """Of the project around the working directory, without reading its settings or files."""
    here = Path.cwd().resolve()
    return root_of(here, here)


def repository_top(root: Path) -> Path:
    """The project's own root, if it is in no repository."""
    return next((each for each in (root, *root.parents) if os.path.lexists(each / ".git")), root)


def _existing(argument: str) -> Path:
    path = Path(argument)
    if path.name == "...":
        path = path.parent
    if not os.path.lexists(path):
        path = folder_of_import(project_root(), path.as_posix()) or path
    try:
        return Path(os.path.realpath(path, strict=True))
    except (OSError, ValueError) as error:
        raise GazeError(
            f"{argument} does not exist or cannot be reached. Name a file, folder or Go package "
            "of the project, or nothing for the whole project around the working directory."
        ) from error


def _shared_root(roots: list[Path]) -> Path:
    outermost = min(roots, key=lambda root: len(root.parts))
    for root in roots:
        if not root.is_relative_to(outermost):
            raise GazeError(
                f"The paths lie in two projects, {outermost} and {root}. Run Gaze once for each."
            )
    return outermost


def root_of(path: Path, here: Path) -> Path:
    start = path if path.is_dir() else path.parent
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (Path's can raise)
    for folder in (start, *start.parents):
        if folder == home != start:
            break  # A repository of dotfiles does not make the home folder a project.
        if _is_marked(folder):
            return folder
    return _unmarked_root(start, here)


def _is_marked(folder: Path) -> bool:
    markers = {name for name in PROJECT_MARKERS if os.path.lexists(folder / name)}
    if _is_package(folder):
        markers -= {"setup.py", "manage.py"}  # Ordinary names for a module.
    if folder.name in _INNER_FOLDERS:
        markers -= {"pytest.ini", ".pytest.ini"}  # Kept beside the tests, away from the code.
    return bool(markers)


def _unmarked_root(start: Path, here: Path) -> Path:
    folder = start
    while folder != folder.parent and (_is_package(folder) or folder.name in _INNER_FOLDERS):
        folder = folder.parent
    if folder.is_relative_to(here):
        while folder != here and not _holds_tests(folder):
            folder = folder.parent
    return folder


def _is_package(folder: Path) -> bool:
    return os.path.lexists(folder / "__init__.py")


def _holds_tests(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in _SIGNS_OF_TESTS)
