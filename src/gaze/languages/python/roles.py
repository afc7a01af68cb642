"""Tells a project's tests, and the code that only supports it, from its product."""

import re
from fnmatch import fnmatchcase

from gaze.languages.python.tree import Tree, folders_above, name, parent

_TEST_PATTERNS = ("test_*.py", "*_test.py", "*_tests.py", "test.py")
_ALWAYS_TESTS = {"conftest.py", "tests.py"}
_TEST_FOLDER = re.compile(r"tests?([_-].+)?|.+[_-]tests?|testing|testsuite|unittests|specs?|e2e")
_HOLDS_TESTS = re.compile(
    rb"^[ \t]*(?:(?:async )?def test|class Test|class \w+\(.*Test|(?:import|from) pytest\b)",
    re.MULTILINE,
)
_SUPPORT_FOLDERS = {
    *("doc", "docs", "example", "examples", "samples", "demo", "demos", "notebooks"),
    *("worker", "workers", "benchmark", "benchmarks", "script", "scripts", "ci", "testdata"),
}
_SUPPORT_FILES = {
    *("setup.py", "manage.py", "noxfile.py", "toxfile.py", "fabfile.py", "dodo.py"),
    *("versioneer.py", "hatch_build.py", "pdm_build.py"),
}


def find_tests(tree: Tree) -> set[str]:
    """Test modules and conftests, with everything else in their folders."""
    modules = {file for file in tree.files if _is_test_module(tree, file)}
    folders = {folder for file in tree.files for folder in folders_above(file)}
    test_folders = {folder for folder in folders if _is_test_folder(tree, folder, modules)}
    return modules | {file for file in tree.files if test_folders.intersection(folders_above(file))}


def find_support(tree: Tree) -> set[str]:
    """Docs, examples, scripts, build files and database migrations."""
    migrations = {
        parent(file)
        for file in tree.files
        if re.search(r"(^|/)(migrations/\d[^/]*|(migrations|alembic)/env\.py)$", file)
    }
    return {
        file
        for file in tree.files
        if (name(file) in _SUPPORT_FILES and parent(file) in tree.projects)
        or any(f in migrations or _is_support_folder(tree, f) for f in folders_above(file))
    }


def _is_test_module(tree: Tree, file: str) -> bool:
    declared = tree.projects[tree.project_of(file)].test_patterns
    if name(file) in _ALWAYS_TESTS:
        return True
    if not any(fnmatchcase("/" + file, "*/" + pattern) for pattern in declared) and not any(
        fnmatchcase(name(file), pattern) for pattern in _TEST_PATTERNS
    ):
        return False
    # `ab_test.py` may well be product, and `python_files = *.py` matches all of it.
    return _HOLDS_TESTS.search(tree.read(file).removeprefix(b"\xef\xbb\xbf")) is not None


def _is_test_folder(tree: Tree, folder: str, test_modules: set[str]) -> bool:
    if not _TEST_FOLDER.fullmatch(name(folder)) or folder in tree.projects:
        return False
    if name(folder) == "tests" or (name(folder) == "test" and not _is_in_package(tree, folder)):
        return True
    inside = [file.removeprefix(folder) for file in test_modules if file.startswith(folder + "/")]
    # A library's `testing` package is product, and may have tests of its own in `testing/tests`.
    return any(not file.startswith("/tests/") for file in inside)


def _is_support_folder(tree: Tree, folder: str) -> bool:
    if _is_in_package(tree, folder):
        return False  # `pkg/scripts` and `pkg/docs` ship with the package.
    if name(folder) == "tools":
        # As often a package of the application, unless that has a folder of its own.
        return folder not in tree.packages and (tree.root / parent(folder) / "src").is_dir()
    return name(folder) in _SUPPORT_FOLDERS


def _is_in_package(tree: Tree, folder: str) -> bool:
    return any(
        above not in tree.projects and (above in tree.packages or name(above) == "src")
        for above in folders_above(folder)
    )
