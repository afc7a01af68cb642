"""Tells the tests that call a function themselves from those that only reach it."""

import ast
from collections import defaultdict
from functools import cache

from gaze.languages.python.functions import is_special
from gaze.languages.python.source import SourceCache
from gaze.languages.python.worker.marks import Definition, first_line, outside_functions

_ACCESSORS = ("setter", "getter", "deleter")


class Directness:
    def __init__(self, sources: SourceCache) -> None:
        self._sources = sources
        self._functions = cache(self._read)
        self._mentions = cache(self._find)

    def names(self, test: str, function: str) -> bool:
        """Whether the test's own code names the function, or for a special method its class."""
        file, _, path = test.partition("[")[0].partition("::")
        steps = function.partition("#")[0].split(".")
        spoken = [each for each in steps if not is_special(each) and each not in _ACCESSORS]
        return bool(spoken) and self._mentions(file, path.rpartition("::")[2], spoken[-1])

    def _find(self, file: str, test: str, name: str) -> bool:
        return any(
            name == getattr(each, "id", getattr(each, "attr", ""))
            for node, text in self._functions(file)[test]
            if name in text  # Far quicker than the walk.
            for each in ast.walk(node)
        )

    def _read(self, file: str) -> defaultdict[str, list[tuple[ast.AST, str]]]:
        source = self._sources.get(file) if file.endswith(".py") else None
        found: defaultdict[str, list[tuple[ast.AST, str]]] = defaultdict(list)
        lines = source.text.split("\n") if source else []
        for node, _ in outside_functions(source.tree) if source else ():
            if isinstance(node, Definition):
                text = "\n".join(lines[first_line(node) - 1 : node.end_lineno])
                found[node.name].append((node, text))
        return found
