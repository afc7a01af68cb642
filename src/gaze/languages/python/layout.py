"""Which Python files are the product, which are tests, and how they are imported."""

from msgspec import Struct

from gaze.languages.python.coverage_settings import omitted
from gaze.languages.python.import_roots import ImportRoots
from gaze.languages.python.roles import find_roles
from gaze.languages.python.tree import Tree, is_within
from gaze.model.errors import Diagnostic
from gaze.model.project import Project
from gaze.project.discovery import configured_sources

_MOST_NAMED = 3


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
    omitted: tuple[str, ...] = ()
    """The sources that would be measured but for coverage.py's `omit`."""

    def notes(self) -> list[Diagnostic]:
        if not self.omitted:
            return []
        more = f" and {len(self.omitted) - _MOST_NAMED} more" * (len(self.omitted) > _MOST_NAMED)
        message = (
            f"Not measured, as coverage.py's `omit` says: {', '.join(self.omitted[:_MOST_NAMED])}"
            f"{more}. To measure one, name it as a path or in paths.sources."
        )
        return [Diagnostic("omitted", message)]


def find_layout(project: Project) -> Layout:
    tree = Tree(project)
    tests, support = find_roles(tree)
    sources = sorted(_sources(project, tree, tests, support))
    tests.difference_update(sources)
    files = sorted({*sources, *tests})
    imports = ImportRoots(tree, files)
    selected = {f for f in sources if project.is_target(f) and not project.is_excluded(f)}
    left_out = _omitted(project, set(sources)) & selected
    return Layout(
        sources=tuple(sources),
        measured=tuple(sorted(selected - left_out)),
        tests=tuple(sorted(tests)),
        import_roots=imports.for_path(sources),
        modules={file: imports.module(file) for file in files},
        omitted=tuple(sorted(left_out)),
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


def _omitted(project: Project, sources: set[str]) -> set[str]:
    """Naming a path that holds nothing else asks for its files all the same."""
    found = omitted(project.root, sources)
    named = (_within(path, sources) for path in (*project.targets, *configured_sources(project)))
    return found.difference(*(files for files in named if files <= found)) if found else found


def _within(path: str, files: set[str]) -> set[str]:
    return {file for file in files if is_within(file, path)}
