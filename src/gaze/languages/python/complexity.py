"""Cyclomatic complexity by radon's rules."""

import ast
from collections.abc import Callable
from typing import Any

from gaze.languages.python.outline import FunctionScope


def _loop(node: ast.For | ast.AsyncFor | ast.While) -> int:
    return 1 + bool(node.orelse)


def _match(node: ast.Match) -> int:
    catches_all = any(getattr(case.pattern, "pattern", False) is None for case in node.cases)
    return len(node.cases) - catches_all


# radon counts neither `with` nor `except*`.
_DECISIONS: dict[type[ast.AST], Callable[[Any], int]] = {
    ast.If: lambda _: 1,
    ast.IfExp: lambda _: 1,
    ast.For: _loop,
    ast.AsyncFor: _loop,
    ast.While: _loop,
    ast.Match: _match,
    ast.Try: lambda node: len(node.handlers) + bool(node.orelse),
    ast.BoolOp: lambda node: len(node.values) - 1,
    ast.comprehension: lambda node: 1 + len(node.ifs),
}


def complexity(function: FunctionScope) -> int:
    total = 1
    for statement, nodes in function.statements.items():
        if isinstance(statement, ast.Assert):
            total += 1
        elif not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            total += sum(_DECISIONS[type(n)](n) for n in nodes if type(n) in _DECISIONS)
    return total
