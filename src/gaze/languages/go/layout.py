"""Which Go files are the product, which are tests, and the packages that they form."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path, PurePosixPath

from msgspec import Struct, structs

from gaze.languages.go.constraints import Build, current_build, header, toolchain_release
from gaze.model.errors import Diagnostic
from gaze.model.project import Project
from gaze.project.discovery import configured_sources
from gaze.project.go_modules import module_path
from gaze.project.limits import SOURCE_BYTES, read_text

_GENERATED = re.compile(r"^// Code generated .* DO NOT EDIT\.$", re.MULTILINE)
_IGNORE = re.compile(r"^[ \t]*ignore(?:[ \t]*\(([^)]*)\)|[ \t]+(\S+))", re.MULTILINE)
_MOST_LISTED = 10


class Package(Struct, frozen=True):
    folder: str
    """From the project root; `.` for the root itself."""
    import_path: str
    module: str
    """The folder of its go.mod."""
    sources: tuple[str, ...]
    tests: tuple[str, ...]
    """Both hold only the files that are built."""


class Layout(Struct, frozen=True):
    packages: tuple[Package, ...]
    sources: tuple[str, ...]
    """Every file of the product, whether or not this run measures it."""
    measured: tuple[str, ...]
    """The sources that the user's paths and exclusions select, less generated and unbuilt files."""
    tests: tuple[str, ...]
    diagnostics: tuple[Diagnostic, ...] = ()

    def with_packages(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Each that leaves a file unmeasured names that file's package."""
        paths = {package.folder: package.import_path for package in self.packages}
        return [
            structs.replace(each, package=paths.get(folder_of(each.file)))
            if each.unmeasured and each.file
            else each
            for each in diagnostics
        ]


def find_layout(project: Project) -> Layout:
    release = cache(partial(toolchain_release, project.root))
    build = current_build(project.settings.run.test_args)._replace(release=release)
    files = [file for file in project.files if file.endswith(".go") and _is_seen(file)]
    is_ignored = cache(partial(_is_ignored, project.root))
    files = [file for file in files if not is_ignored(folder_of(file))]
    if wanted := configured_sources(project):
        wanted += [target for target in project.targets if target != "."]
    built: defaultdict[str, list[str]] = defaultdict(list)
    measured: list[str] = []
    unbuilt: list[str] = []
    for file in files:
        content = _read(project.root / file)
        is_built = build.includes(file, content)
        if is_built:
            built[folder_of(file)].append(file)
        if _is_selected(project, file, wanted) and not _GENERATED.search(header(content)):
            (measured if is_built else unbuilt).append(file)
    return Layout(
        packages=tuple(_package(project.root, folder, built[folder]) for folder in sorted(built)),
        sources=tuple(file for file in files if not _is_test(file)),
        measured=tuple(measured),
        tests=tuple(file for file in files if _is_test(file) and file in built[folder_of(file)]),
        diagnostics=(_not_built(unbuilt, build),) if unbuilt else (),
    )


def folder_of(file: str) -> str:
    return file.rpartition("/")[0] or "."


def _is_test(file: str) -> bool:
    return file.endswith("_test.go")


def _is_seen(file: str) -> bool:
    """As `./...` sees it: a package may be named `vendor`, and those below it are vendored."""
    parts = file.split("/")
    return "vendor" not in parts[:-2] and not any(p == "testdata" or p[0] in "._" for p in parts)


def _is_ignored(root: Path, folder: str) -> bool:
    """By a directive in go.mod: `./docs` for that one folder, `docs` for any of that name."""
    module = _package(root, folder, []).module
    within = f"/{Path(os.path.relpath(folder, module)).as_posix()}/"
    text = re.sub(r"//.*", "", _read(root / module / "go.mod"))
    paths = (path.strip('"`') for each in _IGNORE.findall(text) for path in "".join(each).split())
    return any(
        within.startswith(f"{path[1:].rstrip('/')}/")
        if path.startswith("./")
        else f"/{path.strip('/')}/" in within
        for path in paths
    )


def _is_selected(project: Project, file: str, wanted: list[str]) -> bool:
    # An edit made through a link would land in another file, perhaps outside the project.
    if _is_test(file) or not project.is_target(file) or (project.root / file).is_symlink():
        return False
    if project.is_excluded(file):
        return False
    return not wanted or any(PurePosixPath(file).is_relative_to(each) for each in wanted)


def _package(root: Path, folder: str, files: list[str]) -> Package:
    module, import_path = ".", folder
    path = root / folder
    for above in (path, *path.parents):
        if declared := module_path(above):
            module = Path(os.path.relpath(above, root)).as_posix()
            import_path = str(PurePosixPath(declared, path.relative_to(above).as_posix()))
            break
    sources = tuple(file for file in files if not _is_test(file))
    return Package(folder, import_path, module, sources, tuple(filter(_is_test, files)))


def _read(path: Path) -> str:
    try:
        return read_text(path, SOURCE_BYTES)
    except OSError:
        return ""  # Reported when the file is parsed.


def _not_built(files: list[str], build: Build) -> Diagnostic:
    more = f" and {len(files) - _MOST_LISTED} more" if len(files) > _MOST_LISTED else ""
    return Diagnostic(
        "not-built",
        f"Not measured, as build constraints leave them out on {build.system}/"
        f"{build.architecture}: {', '.join(files[:_MOST_LISTED])}{more}. "
        "To measure files behind a tag, add -tags to run.test_args or GOFLAGS.",
    )
