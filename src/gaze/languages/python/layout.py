"""Which Python files are the product, which are tests, and how they are imported."""

import os
from pathlib import Path

from msgspec import Struct

from gaze.languages.python.import_roots import ImportRoots
from gaze.languages.python.roles import find_support, find_tests
from gaze.languages.python.tree import Tree, is_within
from gaze.model.errors import GazeError
from gaze.model.project import Project


class Layout(Struct, frozen=True):
    sources: tuple[str, ...]
    """Every file of the product, whether or not this run measures it."""
    measured: tuple[str, ...]
    """The sources that the user's paths and exclusions select."""
    tests: tuple[str, ...]
    """Test modules, conftests and their helpers."""
    import_roots: tuple[str, ...]
    """The folders from which the sources are imported, such as `src` or `.`."""
    modules: dict[str, str]
    """The dotted module name of each source and test file."""


def find_layout(project: Project) -> Layout:
    tree = Tree(project)
    tests = find_tests(tree)
    sources = sorted(_sources(project, tree, tests))
    tests.difference_update(sources)
    files = sorted({*sources, *tests})
    imports = ImportRoots(tree, files)
    return Layout(
        sources=tuple(sources),
        measured=tuple(
            file for file in sources if project.is_target(file) and not project.is_excluded(file)
        ),
        tests=tuple(sorted(tests)),
        import_roots=imports.for_path(sources),
        modules={file: imports.module(file) for file in files},
    )


def _sources(project: Project, tree: Tree, tests: set[str]) -> set[str]:
    # An edit made through a link would land in another file, perhaps outside the project.
    editable = {file for file in tree.files if not (project.root / file).is_symlink()}
    code = editable - tests
    sources = product = code - find_support(tree)
    if project.settings.paths.sources:
        sources = set()
        for entry in project.settings.paths.sources:
            path = _configured_path(project, entry)
            sources |= _within(path, product) or _within(path, code) or _within(path, editable)
    for target in project.targets:
        # Naming `scripts` asks for its files. Naming a package does not ask for its migrations.
        if target != "." and not _within(target, sources):
            sources = sources | (_within(target, product) or _within(target, code))
    return sources


def _configured_path(project: Project, entry: str) -> str:
    path = Path(os.path.realpath(project.root / entry.removesuffix("...")))
    if not (path.is_relative_to(project.root) and path.exists()):
        raise GazeError(
            f"`paths.sources` names {entry}, which is not in {project.root}. "
            "Give files or folders, from the project root."
        )
    return path.relative_to(project.root).as_posix()


def _within(path: str, files: set[str]) -> set[str]:
    return {file for file in files if is_within(file, path)}
