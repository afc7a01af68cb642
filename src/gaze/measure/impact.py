"""Follows a change by name: from a constant to the code that uses it, and from a fixture, a
helper or a data file to the tests that use it. Runs nothing, and errs towards too much."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import PurePosixPath

from gaze.model.definition import Definition
from gaze.model.project import Project
from gaze.project.changes import Changes
from gaze.project.limits import SOURCE_BYTES, read_limited

_DELETED_TEST = re.compile(
    r"(^|/)(tests?|testing|specs?|e2e)/.*\.py$|(^|/)(conftest|tests|test_[^/]*)\.py$"
    r"|_tests?\.(py|go)$"
)
_DATA_FOLDER = re.compile(r"_*(test_?data|fixtures|snapshots|cassettes|golden|features)_*")
_WORD = re.compile(r"[A-Za-z0-9]+")
_PYTEST_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_SHARED_FILES = ("pyproject.toml", "tox.ini", "setup.cfg")
_PYTEST_SECTION = re.compile(rb"^\[(?:tool[.:])?pytest\b.*?(?=^\[[a-z]|\Z)", re.M | re.DOTALL)


class Impact:
    def __init__(self, project: Project, changes: Changes) -> None:
        self._project, self._changes = project, changes
        self._sources, self._tests = _roles(project)
        self._now = cache(lambda file: self._parse(file, self._content(file)))
        self._content = cache(self._read)
        code = {file for file in changes.paths if self._is_code(file)}
        self._before = {file: self._parse(file, changes.earlier(file)) for file in code}
        data = sorted(changes.paths - code)
        edited = self._edited()
        self.changes_code = bool(edited)
        """Whether the tests could end otherwise than they did."""

        values = [each for each in edited if self._is_changed_value(each)]
        values += [each for each in self._naming(data, self._sources) if not self._is_test(each)]
        self.users = self._spread(values, self._sources, lambda each: not each.is_function)
        """The product's definitions that use a changed constant or data file."""

        seeds = [each for each in edited if self._is_test(each) or each.tests]
        seeds += self._naming(data, self._test_side)
        self._changed_tests = self._spread(seeds, self._test_side, lambda _: True)
        wide = {pattern for file in data for pattern in self._decided_by(file)}
        patterns = wide | {each.tests for each in self._changed_tests if each.tests is not None}
        self.tests = re.compile("|".join(sorted(patterns))) if patterns else None
        """Searches the id of a test that was added, changed or deleted."""
        self.only_adds_tests = not wide and all(map(self._is_addition, self._changed_tests))
        self.deletes_tests = any(
            each.tests and each not in self._now(each.file) and self._is_gone(each)
            for each in self._changed_tests
        )

    def constants_behind(self, is_reached: Callable[[Definition], bool]) -> list[Definition]:
        """The product's constants that the changed tests use, or the code that they reach."""
        every = [each for file in (*self._sources, *self._tests) for each in self._now(file)]
        values = {each for each in every if not each.is_function}
        news = {*self._changed_tests, *(e for e in every if e.is_function and is_reached(e))}
        found: set[Definition] = set()
        while news:
            used = frozenset[str]().union(*(each.uses for each in news))
            news = {each for each in values - found if not used.isdisjoint(each.names)}
            found |= news
        return [each for each in found if each.file in self._sources]

    def _edited(self) -> list[Definition]:
        """In both versions. The product's code may move between files unchanged."""

        def identity(each: Definition) -> tuple[str, str]:
            return each.file if self._is_test(each) else "", each.digest

        before = [each for found in self._before.values() for each in found]
        now = [each for file in self._before for each in self._now(file)]
        old, new = Counter(map(identity, before)), Counter(map(identity, now))
        return [each for each in (*before, *now) if old[identity(each)] != new[identity(each)]]

    def _is_changed_value(self, found: Definition) -> bool:
        """Only changed code can use a new name, unless it overrides that of a base class."""
        if found.is_function or self._is_test(found):
            return False
        return bool(found.owners) or not found.names.isdisjoint(self._old_names(found.file))

    def _is_addition(self, found: Definition) -> bool:
        names = {name for name in found.names if name.startswith(f"{found.file}:")} or found.names
        is_new = found.file in self._before and self._old_names(found.file).isdisjoint(names)
        return found.tests is None or (is_new and not found.is_setup)

    def _is_gone(self, found: Definition) -> bool:
        return all(each.tests != found.tests for each in self._now(found.file))

    def _old_names(self, file: str) -> set[str]:
        return {name for each in self._before[file] for name in each.names}

    def _spread(
        self,
        seeds: Iterable[Definition],
        files: Iterable[str],
        passes_on: Callable[[Definition], bool],
    ) -> set[Definition]:
        """The seeds, what uses them, and so on."""
        found = set(seeds)
        pending = list(filter(passes_on, found))
        users: dict[str, list[Definition]] = {}
        for each in (each for file in (files if pending else ()) for each in self._now(file)):
            for name in each.uses:
                users.setdefault(name, []).append(each)
        while pending:
            used = pending.pop()
            for user in (user for name in used.names for user in users.get(name, ())):
                if user not in found and self._can_see(user.file, used):
                    found.add(user)
                    pending += [user] * passes_on(user)
        return found

    def _can_see(self, file: str, found: Definition) -> bool:
        words = (word.encode() for word in found.owners)
        return (
            file == found.file or not found.owners or any(w in self._content(file) for w in words)
        )

    def _naming(self, data: Sequence[str], files: Iterable[str]) -> list[Definition]:
        paths = list(map(PurePosixPath, data))
        names = {path.name for path in paths}
        # Tests also put a name together from a folder or a suffix, or look for a pattern.
        pieces = {piece for path in paths for piece in (*path.parts, path.suffix) if piece}

        @cache
        def names_one(text: str, is_loose: bool) -> bool:
            *folders, last = text.rstrip("/").split("/")
            if last in names or (is_loose and last in pieces):
                return True
            pattern = re.sub(r"%[sdv]|\{\w*\}", "*", last)
            is_telling = "." in pattern or not pieces.isdisjoint(folders[-1:])
            is_pattern = is_loose and is_telling and "*" in pattern and " " not in pattern
            return is_pattern and any(fnmatchcase(name, pattern) for name in names)

        # The product must spell a name out, so most of its files need no parsing.
        words = {max(_WORD.findall(name), key=len, default="").encode() for name in names}

        def may_name_one(file: str) -> bool:
            return self._is_test_file(file) or any(word in self._content(file) for word in words)

        readers = filter(may_name_one, files if data else ())
        every = (each for file in readers for each in self._now(file))
        return [
            each
            for each in every
            if any(names_one(text, self._is_test(each)) for text in each.strings)
        ]

    def _decided_by(self, file: str) -> list[str]:
        """Patterns for the tests that use a file without naming it."""
        path = PurePosixPath(file)
        if path.name in _PYTEST_FILES:
            return [r"\.py::"]
        if path.name in _SHARED_FILES:
            versions = self._changes.earlier(file), self._content(file)
            old, new = (b"".join(_PYTEST_SECTION.findall(each)).split() for each in versions)
            return [r"\.py::"] * (old != new)
        if path.suffix in (".md", ".rst", ".txt") and b">>>" in self._changes.earlier(file):
            return [rf"(^|/){re.escape(path.name)}::"]
        is_data = any(map(_DATA_FOLDER.fullmatch, path.parts[:-1]))
        for folder in path.parents:
            prefix = f"{folder}/".removeprefix("./")
            if tests := [test for test in sorted(self._tests) if test.startswith(prefix)]:
                is_for_tests = not any(each.startswith(prefix) for each in self._sources)
                # pytest may name a test from the folder that holds its settings.
                outer = "" if tests[0].endswith(".go") else prefix
                if is_data or (is_for_tests and path.suffix != ".md"):
                    return [rf"(^|/){re.escape(test.removeprefix(outer))}::" for test in tests]
                break
        return []

    def _is_code(self, file: str) -> bool:
        is_deleted = file.endswith((".py", ".go")) and not (self._project.root / file).exists()
        return file in self._sources or file in self._tests or is_deleted

    @cached_property
    def _test_side(self) -> set[str]:
        """Go keeps the helpers that several packages' tests share in ordinary files."""
        sources = [file for file in self._sources if file.endswith(".go")]
        if not sources:
            return self._tests
        from gaze.languages.go.definitions import holds_test_helpers

        return self._tests | {file for file in sources if holds_test_helpers(self._content(file))}

    def _is_test(self, found: Definition) -> bool:
        return self._is_test_file(found.file)

    def _is_test_file(self, file: str) -> bool:
        is_deleted_test = file not in self._sources and _DELETED_TEST.search(file)
        return file in self._test_side or bool(is_deleted_test)

    def _read(self, file: str) -> bytes:
        try:
            return read_limited(self._project.root / file, SOURCE_BYTES)
        except OSError:
            return b""

    def _parse(self, file: str, content: bytes) -> list[Definition]:
        if file.endswith(".go"):
            from gaze.languages.go.definitions import definitions
        else:
            from gaze.languages.python.definitions import definitions
        return definitions(file, content, self._is_test_file(file)) if content else []


def _roles(project: Project) -> tuple[set[str], set[str]]:
    """The product's files and the tests', whatever this run is narrowed to."""
    sources: set[str] = set()
    tests: set[str] = set()
    if any(file.endswith(".py") for file in project.files):
        from gaze.languages.python.layout import find_layout

        layout = find_layout(project)
        sources, tests = set(layout.sources), set(layout.tests)
    for file in project.files:
        if file.endswith(".go") and "testdata" not in file.split("/"):
            (tests if file.endswith("_test.go") else sources).add(file)
    return sources, tests
