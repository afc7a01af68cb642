"""Tells of the code that is behind a symbolic link, and so is not measured."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from gaze.model.errors import Diagnostic
from gaze.model.project import Project

_SUFFIXES = (".py", ".go")


def linked_sources(project: Project, links: Sequence[str]) -> Iterator[Diagnostic]:
    """Silent where a link leads to the project's own files, which are measured as themselves."""
    for link in filter(project.is_target, links):
        if project.is_excluded(link):
            continue
        target = Path(os.path.realpath(project.root / link))
        if _is_code(link, target) and not _is_own(project, target):
            message = (
                f"Not measured, as it is a link to {target}, which is not among the project's own "
                "files. Run Gaze on that path, or add the link to paths.exclude."
            )
            yield Diagnostic("linked-source", message, link)


def _is_code(link: str, target: Path) -> bool:
    """Only the top of a folder is read: it may be as large as a disk."""
    try:
        if target.is_dir():
            return any(path.suffix in _SUFFIXES for path in target.iterdir())
        return link.endswith(_SUFFIXES) and target.is_file()
    except OSError:
        return False


def _is_own(project: Project, target: Path) -> bool:
    if not target.is_relative_to(project.root):
        return False
    path = target.relative_to(project.root).as_posix()
    return path == "." or any(f"{file}/".startswith(f"{path}/") for file in project.files)
