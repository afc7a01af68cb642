"""Which Python files are the product, which are tests, and how they are imported."""

from msgspec import Struct

from gaze.languages.python.import_roots import ImportRoots
from gaze.languages.python.roles import find_roles
from gaze.languages.python.tree import Tree, is_within
from gaze.model.project import Project
from gaze.project.discovery import configured_sources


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
    tests, support = find_roles(tree)
    sources = sorted(_sources(project, tree, tests, support))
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


def _sources(project: Project, tree: Tree, tests: set[str], support: set[str]) -> set[str]:
    # An edit made through a link would land in another file, perhaps outside the project.
    editable = {file for file in tree.files if not (project.root / file).is_symlink()}
    code = editable - tests
    sources = product = code - support
    if project.settings.paths.sources:
        sources = set()
        for path in configured_sources(project):
            sources |= _within(path, product) or _within(path, code) or _within(path, editable)
    for target in project.targets:
        # Naming `scripts` asks for its files. Naming a package does not ask for its migrations.
        if target != "." and not _within(target, sources):
            sources = sources | (_within(target, product) or _within(target, code))
    return sources


def _within(path: str, files: set[str]) -> set[str]:
    return {file for file in files if is_within(file, path)}
