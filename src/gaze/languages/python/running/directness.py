"""Tells the tests that call a function themselves from those that only reach it."""

import ast
from collections import defaultdict
from functools import cache

from gaze.languages.python.functions import is_special
from gaze.languages.python.source import SourceCache

_ACCESSORS = ("setter", "getter", "deleter")


class Directness:
    def __init__(self, sources: SourceCache) -> None:
        self._sources = sources
        self._mentions = cache(self._read)

    def names(self, test: str, function: str) -> bool:
        """Whether the test's own code names the function, or for a special method its class."""
        file, _, path = test.partition("[")[0].partition("::")
        steps = function.partition("#")[0].split(".")
        spoken = [each for each in steps if not is_special(each) and each not in _ACCESSORS]
        return bool(spoken) and spoken[-1] in self._mentions(file)[path.rpartition("::")[2]]

    def _read(self, file: str) -> defaultdict[str, set[str]]:
        source = self._sources.get(file) if file.endswith(".py") else None
        mentions: defaultdict[str, set[str]] = defaultdict(set)
        for node in ast.walk(source.tree) if source else ():
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                names = (getattr(each, "id", getattr(each, "attr", "")) for each in ast.walk(node))
                mentions[node.name].update(names)
        return mentions
