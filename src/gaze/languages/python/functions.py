"""Describe a `def` in the terms of the model."""

import ast

from gaze.languages.python.complexity import complexity
from gaze.languages.python.outline import Definition, FunctionScope, Outline
from gaze.languages.python.source import Source
from gaze.model.code import Effect, Function
from gaze.project.digests import code_digest


def describe(scope: FunctionScope, outline: Outline, effects: list[Effect]) -> Function:
    node = scope.node
    return Function(
        language="python",
        file=outline.source.file,
        name=scope.name,
        short_name=node.name,
        receiver=scope.owner.node.name if scope.owner else None,
        package=outline.module,
        signature=_signature(node),
        public=is_public(scope),
        line=node.lineno,
        column=node.col_offset + 1,
        end_line=node.end_lineno or node.lineno,
        body_lines=_body_lines(scope),
        complexity=complexity(scope),
        effects=effects,
        digest=_body_digest(node, outline.source),
    )


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_public(scope: FunctionScope) -> bool:
    """Whether callers outside may use it by name. Special methods are public."""
    name = scope.node.name
    return scope.enclosing is None and (is_special(name) or not name.startswith("_"))


def _signature(node: Definition) -> str:
    keyword = "async def" if isinstance(node, ast.AsyncFunctionDef) else "def"
    result = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    return f"{keyword} {node.name}({ast.unparse(node.args)}){result}"


def _body_digest(node: Definition, source: Source) -> str:
    return code_digest(source.raw[source.span(node.body[0])[0] : source.span(node)[1]])


def _body_range(node: Definition) -> tuple[int, int]:
    return node.body[0].lineno, node.body[-1].end_lineno or node.body[-1].lineno


def _body_lines(scope: FunctionScope) -> list[tuple[int, int]]:
    """As coverage.py's regions: the body without the bodies of nested functions."""
    start, end = _body_range(scope.node)
    ranges = []
    for first, last in map(_body_range, scope.nested):
        ranges.append((start, first - 1))
        start = last + 1
    ranges.append((start, end))
    return [(first, last) for first, last in ranges if first <= last]
