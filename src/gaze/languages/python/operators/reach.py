"""The nodes of a statement that may be mutated, each with the lines that run when it does."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache

from gaze.languages.python.operators.declarative import is_type, typing_name
from gaze.languages.python.operators.fields import expressions_in
from gaze.languages.python.operators.spot import Spot
from gaze.languages.python.source import statement_lines

Lines = tuple[int, int]

_UNMUTATED_FIELDS = frozenset(
    # Annotations and base classes are types.
    {"annotation", "returns", "type_params", "bases", "ctx", "op", "ops"}
)
_FORMATTED_STRINGS = ("JoinedStr", "TemplateStr")
_BLOCKS = ("body", "orelse", "finalbody")
_CLAUSES = frozenset({ast.ExceptHandler, ast.match_case})
_MAY_BE_TYPES = frozenset({ast.Subscript, ast.Call, ast.BinOp})
_MAY_HAVE_FIXED_PARTS = frozenset({ast.Call, ast.keyword, ast.MatchMapping, ast.MatchValue})
_CODEC_KEYWORDS = ("encoding", "errors")


def mutable_nodes(spot: Spot) -> Iterator[tuple[ast.AST, Lines]]:
    """Outermost first. Fills `spot.parents` and `spot.exempt` on the way."""
    pending: list[tuple[ast.AST, Lines]] = [(spot.statement, statement_lines(spot.statement))]
    for node, lines in pending:
        kind = type(node)
        if node in spot.exempt or (kind in _MAY_BE_TYPES and is_type(node, spot.space)):
            continue
        if kind in _CLAUSES:
            lines = _clause_lines(node) or lines
        elif kind in _MAY_HAVE_FIXED_PARTS:
            spot.exempt.update(_fixed_parts(node, spot))
        yield node, lines
        for child in _children(node, spot):
            if isinstance(child, ast.AST) and type(child) is not ast.Name:
                spot.parents[child] = node
                pending.append((child, lines))


def _children(node: ast.AST, spot: Spot) -> Iterator[object]:
    kind = type(node)
    if kind.__name__ in _FORMATTED_STRINGS and isinstance(node, ast.expr):
        yield from expressions_in(node, spot.text.source)
        return
    for name in _mutable_fields(kind.__name__, kind._fields):
        value = getattr(node, name, None)
        yield from value if type(value) is list else (value,)


@cache
def _mutable_fields(kind: str, fields: tuple[str, ...]) -> tuple[str, ...]:
    blocks = () if kind in ("Lambda", "IfExp") else _BLOCKS
    return tuple(name for name in fields if name not in (*_UNMUTATED_FIELDS, *blocks))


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
