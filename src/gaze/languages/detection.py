"""Which languages a project holds."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from gaze.model.errors import GazeError
from gaze.model.project import Project

if TYPE_CHECKING:
    from gaze.languages.language import Language

_SOURCE_SUFFIXES = (".py", ".go")


def source_files(files: Iterable[str]) -> list[str]:
    """The code and tests of any language among the files."""
    return sorted(file for file in files if file.endswith(_SOURCE_SUFFIXES))


def languages_of(project: Project, keeps_facts: bool = False) -> "list[Language]":
    """Those that have something to measure. A language is imported only if its files are there."""
    languages: list[Language] = []
    wanted = project.settings.paths.languages
    if "python" in wanted and any(file.endswith(".py") for file in project.files):
        from gaze.languages.python.language import Python

        python = Python(project, keeps_facts)
        if python.layout.measured:
            languages.append(python)
    if "go" in wanted and any(file.endswith(".go") for file in project.files):
        from gaze.languages.go.language import Go

        go = Go(project, keeps_facts)
        if go.layout.measured:
            languages.append(go)
    if not languages:
        where = ", ".join(project.targets) or str(project.root)
        raise GazeError(
            f"found no source files to measure in {where}; run Gaze inside a project, or name "
            "its sources on the command line or in the setting paths.sources"
        )
    return languages
