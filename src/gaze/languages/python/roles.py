"""Tells a project's tests, and the code that only supports it, from its product."""

import re
from collections.abc import Iterator

from gaze.languages.python.tree import Tree, folders_above, is_within, matches, name, parent

_TEST_PATTERNS = ("test_*.py", "*_test.py", "*_tests.py", "test.py")
_ALWAYS_TESTS = {"conftest.py", "tests.py"}
_TEST_FOLDER = re.compile(r"tests?([_-].+)?|.+[_-]tests?|testing|testsuite|unittests|specs?|e2e")
_HOLDS_TESTS = re.compile(
    rb"^(?:async )?def test|^[ \t]*(?:class Test|class \w+\(.*Test|(?:import|from) pytest\b)",
    re.MULTILINE,
)
_HOLDS_TEST_METHOD = re.compile(rb"^[ \t]+(?:async )?def test", re.MULTILINE)
_IMPORT = re.compile(r"\n[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^()]*|[^\n#;]*)")
_SUPPORT_FOLDERS = {
    *("doc", "docs", "example", "examples", "samples", "demo", "demos", "notebooks"),
    *("bench", "benches", "benchmark", "benchmarks", "script", "scripts", "ci", "testdata"),
}
_SUPPORT_FILES = {
    *("setup.py", "manage.py", "runtests.py", "noxfile.py", "toxfile.py", "fabfile.py", "dodo.py"),
    *("versioneer.py", "hatch_build.py", "pdm_build.py"),
}


def find_roles(tree: Tree) -> tuple[set[str], set[str]]:
    """The tests with their helpers; and docs, examples, scripts, build files and migrations."""
    modules = {file for file in tree.files if _is_test_module(tree, file)}
    folders = {folder for file in tree.files for folder in folders_above(file)}
    test_folders = {folder for folder in folders if _is_test_folder(tree, folder, modules)}
    support_folders = {folder for folder in folders if _is_support_folder(tree, folder)}
    tests, built = modules | _inside(tree, test_folders), _build_files(tree)
    # A name is only a guess. A laboratory's `samples` and a shop's `ab_test` are product, as is
    # any folder that the product imports, and any package that has tests.
    guessed = {folder for folder in test_folders | support_folders if name(folder) != "tests"}
    while used := _imported(
        tree, guessed, set(tree.files) - tests - built - _inside(tree, support_folders)
    ):
        guessed, test_folders, support_folders = (
            guessed - used,
            test_folders - used,
            support_folders - used,
        )
        tests = modules | _inside(tree, test_folders)
    packages = support_folders & tree.packages
    support_folders -= _imported(tree, packages, tests - _inside(tree, packages))
    support_folders -= {folder for folder in packages if f"{folder}/apps.py" in tree.files}
    return tests, built | _inside(tree, support_folders)


def _inside(tree: Tree, folders: set[str]) -> set[str]:
    prefixes = tuple(f"{folder}/" for folder in folders)
    return {file for file in tree.files if file.startswith(prefixes)}


def _imported(tree: Tree, folders: set[str], importers: set[str]) -> set[str]:
    found = set()
    for file in importers if folders else ():
        code = "\n" + tree.read(file).decode(errors="replace")
        named = [folder for folder in folders if name(folder) in code]
        for path in _imported_paths(tree, file, code) if named else ():
            found |= {folder for folder in named if is_within(path, folder)}
    return found


def _imported_paths(tree: Tree, file: str, code: str) -> Iterator[str]:
    """Each place that an import of the file may lead to, without `.py`."""
    for package, listed in _IMPORT.findall(code):
        dots = len(package) - len(package.lstrip("."))
        roots = folders_above(file)[-dots:][:1] if dots else {*tree.projects, *tree.declared_roots}
        for imported in re.findall(r"(?:^\(?|,)\s*([\w.]+)", listed):
            path = f"{package}.{imported}".lstrip(".").replace(".", "/")
            yield from (f"{root}/{path}".removeprefix("./") for root in roots)


def _build_files(tree: Tree) -> set[str]:
    """With database migrations."""
    migrations = {
        parent(file)
        for file in tree.files
        if re.search(r"(^|/)(migrations/\d[^/]*|(migrations|alembic)/env\.py)$", file)
    }
    scripts = {f for f in tree.files if name(f) in _SUPPORT_FILES and parent(f) in tree.projects}
    return scripts | _inside(tree, migrations)


def _is_test_module(tree: Tree, file: str) -> bool:
    if name(file) in _ALWAYS_TESTS:
        return True
    declared = tree.projects[tree.project_of(file)].test_patterns
    patterns = [each for each in (*declared, *_TEST_PATTERNS) if matches(file, each)]
    if not patterns:
        return False
    # `ab_test.py` may well be product, and `python_files = *.py` matches all of it, even a
    # class with a method `test_connection`.
    code = tree.read(file).removeprefix(b"\xef\xbb\xbf")
    is_telling = patterns != ["*.py"]
    return bool(_HOLDS_TESTS.search(code) or (is_telling and _HOLDS_TEST_METHOD.search(code)))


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
