"""Which operands are strings or collections, where other arithmetic could only crash."""

import ast

from gaze.languages.python.effects.kinds import qualified
from gaze.languages.python.outline import FunctionScope, Namespace

_DISPLAYS = (ast.JoinedStr, ast.List, ast.Tuple, ast.ListComp, ast.Dict, ast.DictComp)
_MAKERS = frozenset(qualified("builtins", "str bytes repr chr list tuple sorted format"))
_TEXT_METHODS = frozenset(
    {"format", "join", "encode", "decode", "strip", "lstrip", "rstrip", "lower", "upper"}
)


def sequences_among(nodes: list[ast.AST], space: Namespace) -> set[ast.AST]:
    """`nodes` come outermost first."""
    found: set[ast.AST] = set()
    for node in reversed(nodes):
        if isinstance(node, ast.BinOp):
            # `name % x` may format, but `x % name` tells nothing of the result.
            operands = [node.left] if isinstance(node.op, ast.Mod) else [node.left, node.right]
            if not found.isdisjoint(operands):
                found.add(node)
        elif _is_made(node, space) or (isinstance(node, ast.Name) and _holds_one(node.id, space)):
            found.add(node)
    for node in nodes:
        if node in found and isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            found.update((node.left, node.right))
    return found


def _is_made(node: ast.AST | None, space: Namespace) -> bool:
    match node:
        case ast.Constant(value=str() | bytes()):
            return True
        case ast.Call(func=ast.Attribute(attr=method)):
            return method in _TEXT_METHODS
        case ast.Call(func=function):
            return space.resolve(function) in _MAKERS
    return isinstance(node, _DISPLAYS)


def _holds_one(name: str, space: Namespace) -> bool:
    if not isinstance(space, FunctionScope):
        return False
    if name in space.parameters:
        annotation = space.parameters[name].annotation
        if isinstance(annotation, ast.Subscript):
            annotation = annotation.value
        return annotation is not None and space.resolve(annotation) in _MAKERS
    values = [
        statement.value
        for statement in space.statements
        if isinstance(statement, ast.Assign) and getattr(statement.targets[0], "id", "") == name
    ]
    return bool(values) and all(_is_made(value, space) for value in values)
