"""Keeps a report for later, and tells whether the project has moved on since."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from msgspec import structs

from gaze.languages.detection import source_files
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.mutation_report import Report
from gaze.model.project import Project
from gaze.project.digests import file_digest
from gaze.project.discovery import open_project
from gaze.project.results import StoredResult, read_result, store_result, stored_files

AnyReport = TypeVar("AnyReport", bound=Report)


def source_digests(root: Path, files: Iterable[str]) -> dict[str, str]:
    """Of the sources and tests among the files."""
    digests = {file: file_digest(str(root / file)) for file in source_files(files)}
    return {file: digest for file, digest in digests.items() if digest}


def is_inside(root: Path, file: str) -> bool:
    """Whether it is a plain file of the project, wherever `..` and links lead."""
    try:
        path = Path(os.path.realpath(root / file))
        return path.is_relative_to(root) and path.is_file()
    except (OSError, ValueError):
        return False


def keep(root: Path, report: AnyReport, sources: Mapping[str, str] | None) -> AnyReport:
    """Store the report. Where that cannot be done, the report says so and is none the worse."""
    try:
        store_result(root, report, sources)
    except (GazeError, OSError):
        note = Diagnostic("not-stored", "the results were not stored, as .gaze cannot be written")
        return structs.replace(report, diagnostics=(*report.diagnostics, note))
    return report


def open_result(file: Path | None) -> tuple[Project, StoredResult]:
    """A stored or saved report, by default the latest, and the project that it is of."""
    is_stored = file is not None and file.parent.parts[-2:] == (".gaze", "results")
    project = open_project([str(file.parents[2])] if file and is_stored else [])
    for path in [file] if file else stored_files(project.root):
        return project, read_result(path)
    raise GazeError(
        f"no results are stored in {project.root}; run gaze check or gaze mutate, or name a file"
    )


def changed_since(project: Project, result: StoredResult) -> list[str]:
    """The sources and tests that were edited, added or removed after the result was measured."""
    then = result.sources
    if then is None:
        return []
    # A stored result can name any path.
    named = (file for file in then.keys() - set(project.files) if is_inside(project.root, file))
    now = source_digests(project.root, {*project.files, *named})
    return sorted(file for file in {*now, *then} if now.get(file) != then.get(file))
