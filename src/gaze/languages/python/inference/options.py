"""What pytest's settings and arguments say about which tests run."""

import shlex
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from gaze.languages.python.declarations import pytest_options
from gaze.languages.python.tree import is_within, matches


class Options:
    def __init__(self, root: Path, arguments: Sequence[str]) -> None:
        self._settings = pytest_options(root)
        for override in _values(arguments, "-o") + _values(arguments, "--override-ini"):
            key, _, value = override.partition("=")
            self._settings[key] = value
        self._arguments = [*self._words("addopts"), *arguments]
        self.classes = self._words("python_classes") or ["Test"]
        self.functions = self._words("python_functions") or ["test"]
        self._files = self._words("python_files") or ["test*.py", "*_test.py", "*_tests.py"]
        self._ignored = [each.rstrip("/") for each in _values(self._arguments, "--ignore")]
        named = [each.partition("::")[0].rstrip("/") for each in arguments]
        paths = [each for each in named if each and each[0] != "-" and _exists(root / each)]
        paths = [each for each in paths if each not in self._ignored]
        self._paths = paths or [each for each in self._words("testpaths") if _exists(root / each)]

    def holds_tests(self, file: str) -> bool:
        is_named = any(matches(file, each) for each in self._files)
        return (is_named or file in self._paths) and self._is_collected(file)

    def holds_doctests(self, file: str) -> bool:
        if file.endswith(".py"):
            return "--doctest-modules" in self._arguments and self._is_collected(file)
        patterns = _values(self._arguments, "--doctest-glob") or ["test*.txt"]
        return any(matches(file, each) for each in patterns) and self._is_collected(file)

    def _is_collected(self, file: str) -> bool:
        if any(is_within(file, each) for each in self._ignored):
            return False
        return not self._paths or any(
            is_within(file, Path(each).as_posix()) for each in self._paths
        )

    def _words(self, key: str) -> list[str]:
        value = self._settings.get(key, "")
        if isinstance(value, list):
            return list(map(str, value))
        try:
            return shlex.split(str(value))
        except ValueError:
            return str(value).split()


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False  # An option's value may be too long for a path.


def _values(arguments: Sequence[str], flag: str) -> list[str]:
    joined = flag if len(flag) == 2 else f"{flag}="
    found = [each[len(joined) :] for each in arguments if each.startswith(joined) and each != flag]
    return found + [value for each, value in pairwise(arguments) if each == flag]
