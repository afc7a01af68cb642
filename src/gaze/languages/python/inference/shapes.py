"""Facts about a function's syntax, worked out once."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


class Shape(NamedTuple):
    positional: list[str]
    named: list[str]
    is_generator: bool
    observes: bool
    """Whether it asserts, or records something for a test to assert on."""


def statements_in(body: list[ast.stmt], *, nested: bool) -> Iterator[ast.stmt]:
    """The statements at any depth; those of inner functions and classes only if `nested`."""
    pending: list[ast.AST] = list(reversed(body))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.stmt):
            yield node
        if nested or not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            for block in _BLOCKS:
                pending += reversed(getattr(node, block, ()))


def shape_of(node: Definition) -> Shape:
    positional = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
    body = [] if isinstance(node, ast.Lambda) else node.body
    statements = list(statements_in(body, nested=False))
    values = [getattr(each, "value", None) for each in statements]
    yields = any(isinstance(value, ast.Yield | ast.YieldFrom) for value in values)
    observes = any(isinstance(each, ast.Assert | ast.Nonlocal) for each in statements) or any(
        getattr(value.func, "attr", "") == "append" for value in values if type(value) is ast.Call
    )
    named = positional + [each.arg for each in node.args.kwonlyargs]
    return Shape(positional, named, yields, observes)


def is_stub(node: ast.stmt) -> bool:
    return (
        isinstance(node, ast.FunctionDef)
        and all(
            isinstance(each, ast.Pass) or isinstance(getattr(each, "value", None), ast.Constant)
            for each in node.body
        )
        and not isinstance(node.body[-1], ast.Return)
    )
