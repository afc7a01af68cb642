"""How a test file is written, so that a new line can be written the same way."""

import ast
import re
from collections import Counter
from functools import cached_property
from pathlib import Path

from gaze.fix.python.operands import is_check, is_literal
from gaze.languages.python.assertion_spans import called_name
from gaze.languages.python.source import Source

_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_SETTINGS = ("pyproject.toml", "ruff.toml", ".ruff.toml", "setup.cfg", "tox.ini", ".flake8")
_LINE_LENGTH = re.compile(r"(?m)^(?:max[-_])?line[-_]length\s*=\s*(\d+)")
_USUAL_WIDTH = 88


def line_length(root: Path) -> int:
    files = (root / name for name in _SETTINGS if (root / name).is_file())
    found = (_LINE_LENGTH.search(file.read_text("utf-8", "replace")) for file in files)
    return next((int(each[1]) for each in found if each), _USUAL_WIDTH)


class Style:
    def __init__(self, source: Source, width: int) -> None:
        self._source = source
        self.width = width

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        return list(ast.walk(self._source.tree))

    @cached_property
    def names(self) -> set[str]:
        """All that the file uses for variables, at any level."""
        fields = ("id", "name", "asname", "arg")
        return {getattr(node, field, "") for node in self._nodes for field in fields}

    @cached_property
    def _quote(self) -> str:
        idle = {node.value for node in self._nodes if isinstance(node, ast.Expr)}
        strings = (
            self._source.segment(node)[-1]
            for node in self._nodes
            if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
            if node not in idle
        )
        quotes = Counter(strings)
        return "'" if quotes["'"] > quotes['"'] else '"'

    @cached_property
    def puts_expected_first(self) -> bool:
        calls = (n for n in self._nodes if isinstance(n, ast.Call) and len(n.args) > 1)
        pairs = (call.args for call in calls if called_name(call) == "assertEqual")
        return sum(is_literal(given[0]) - is_literal(given[1]) for given in pairs) > 0

    def uses_methods(self, function: ast.AST) -> bool:
        """Whether unittest's methods are preferred to `assert`: there, or else in the file."""
        for nodes in (ast.walk(function), self._nodes):
            checks = [node for node in nodes if isinstance(node, ast.stmt) and is_check(node)]
            bare = sum(isinstance(node, ast.Assert) for node in checks)
            if checks:
                return 2 * bare <= len(checks)
        return True

    def quoted(self, code: str) -> str:
        """With the file's kind of quotes, wherever that needs no escapes."""

        def requoted(string: re.Match[str]) -> str:
            inner = string[0][1:-1]
            return string[0] if self._quote in inner else f"{self._quote}{inner}{self._quote}"

        return _STRING.sub(requoted, code)
