"""The nodes of a statement that may be mutated, each with the lines that run when it does."""

import ast
from collections.abc import Iterable, Iterator

from gaze.languages.python.operators.declarative import is_type, typing_name
from gaze.languages.python.operators.spot import Spot
from gaze.languages.python.source import statement_lines

Lines = tuple[int, int]

_UNMUTATED_FIELDS = frozenset(
    # Annotations and base classes are types.
    {"annotation", "returns", "type_params", "bases", "ctx", "op", "ops"}
)
# Before Python 3.12, positions inside a formatted string are unreliable.
_LEAVES = frozenset({"Name", "Constant", "JoinedStr", "TemplateStr"})
_CODEC_KEYWORDS = ("encoding", "errors")


def mutable_nodes(spot: Spot) -> Iterator[tuple[ast.AST, Lines]]:
    """Outermost first. Fills `spot.parents` and `spot.exempt` on the way."""
    pending: list[tuple[ast.AST, Lines]] = [(spot.statement, statement_lines(spot.statement))]
    for node, lines in pending:
        if node in spot.exempt or is_type(node, spot.space):
            continue
        lines = _clause_lines(node) or lines
        spot.exempt.update(_fixed_parts(node, spot))
        yield node, lines
        if type(node).__name__ not in _LEAVES:
            for child in _children(node):
                spot.parents[child] = node
                pending.append((child, lines))


def _children(node: ast.AST) -> Iterator[ast.AST]:
    for name in node._fields:
        if name not in _UNMUTATED_FIELDS:
            value = getattr(node, name, None)
            for child in value if isinstance(value, list) else (value,):
                if isinstance(child, ast.AST) and not isinstance(child, ast.stmt):
                    yield child


def _clause_lines(node: ast.AST) -> Lines | None:
    """`except` and `case` run apart from the header of their statement."""
    if isinstance(node, ast.ExceptHandler) and node.type:
        return node.lineno, node.type.end_lineno or node.lineno
    if isinstance(node, ast.match_case):
        first = node.pattern.lineno
        return first, (node.guard or node.pattern).end_lineno or first
    return None


def _fixed_parts(node: ast.AST, spot: Spot) -> Iterable[ast.AST]:
    """Children that are types, or that would only crash or fail to compile if changed."""
    match node:
        case ast.Call(func=function, args=arguments):
            name = getattr(function, "attr", None) or getattr(function, "id", None)
            if typing_name(function, spot.space) == "cast":
                return arguments[:1]
            if name in ("isinstance", "issubclass"):
                return arguments[1:]
            if name in ("encode", "decode", "open"):
                names = arguments[1:] if isinstance(function, ast.Name) else arguments
                return [each for each in names if isinstance(each, ast.Constant)]
        case ast.keyword(arg=name, value=ast.Constant() as value) if name in _CODEC_KEYWORDS:
            return [value]
        case ast.MatchMapping(keys=keys):
            return keys  # Two equal keys do not compile.
        case ast.MatchValue(value=ast.BinOp() as complex_number):
            return [complex_number]
    return ()
