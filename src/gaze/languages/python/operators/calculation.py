"""Operators that change a calculation or what is stored."""

import ast
from collections.abc import Iterator

from gaze.languages.python.operators.definition import Operator
from gaze.languages.python.operators.precedence import SYMBOLS, swap_binary
from gaze.languages.python.operators.spot import Spot, is_number
from gaze.languages.python.operators.text import Change

_ARITHMETIC = {"+": "-", "-": "+", "*": "/", "/": "*", "//": "/", "%": "//", "**": "*"}
_BITWISE = {"&": "|", "|": "&", "^": "&", "<<": ">>", ">>": "<<"}
_NEUTRAL_OPERAND = {"+": 0, "-": 0, "<<": 0, ">>": 0, "**": 1}
"""With these on its right, the operator and its replacement both do nothing."""
_NEEDS_AN_OBJECT: dict[type[ast.AST], tuple[str, ...]] = {
    ast.Attribute: ("value",),
    ast.Subscript: ("value",),
    ast.Starred: ("value",),
    ast.Call: ("func",),
    ast.For: ("iter",),
    ast.comprehension: ("iter",),
    ast.withitem: ("context_expr",),
    ast.BinOp: ("left", "right"),
    ast.AugAssign: ("target",),
}
_SIGNS = {ast.Not: "not", ast.USub: "-", ast.UAdd: "+", ast.Invert: "~"}


def _is_worth_swapping(spot: Spot, symbol: str, left: ast.expr, right: ast.expr) -> bool:
    if symbol in _NEUTRAL_OPERAND and is_number(right, _NEUTRAL_OPERAND[symbol]):
        return False
    if symbol == "**" and is_number(left, 2) and is_number(right, 2):
        return False
    return left not in spot.sequences and right not in spot.sequences


def _swapped(spot: Spot, node: ast.BinOp, replacements: dict[str, str]) -> Iterator[Change]:
    symbol = SYMBOLS[type(node.op)]
    if symbol in replacements and _is_worth_swapping(spot, symbol, node.left, node.right):
        yield swap_binary(spot, node, replacements[symbol])


ARITHMETIC = Operator(
    "arithmetic",
    "The result is not asserted, or only for inputs such as 0 and 1 where both operators agree.",
    {ast.BinOp: lambda spot, node: _swapped(spot, node, _ARITHMETIC)},
)

BITWISE = Operator(
    "bitwise",
    "No test combines flags, masks or sets that differ.",
    {ast.BinOp: lambda spot, node: _swapped(spot, node, _BITWISE)},
)


def _unary(spot: Spot, node: ast.UnaryOp) -> Iterator[Change]:
    text, sign = spot.text, _SIGNS[type(node.op)]
    if sign in "+-" and is_number(node.operand, 0):
        return
    start = text.span(node)[0]
    end = start + len(sign)
    if sign == "+":
        yield text.change(start, end, b"-", "replaces the sign `+` with `-`")
    # Dropping either half of `not not x` gives the same code.
    elif type(getattr(spot.parents[node], "op", None)) is not type(node.op):
        while text.raw[end] in b" \t":
            end += 1
        yield text.change(start, end, b"", f"drops `{sign}` from {text.quote(node)}")


UNARY = Operator(
    "unary",
    "Nothing asserted depends on the sign or the truth of this value.",
    {ast.UnaryOp: _unary},
)


def _is_step(node: ast.AugAssign) -> bool:
    return isinstance(node.op, ast.Add | ast.Sub) and is_number(node.value, 1)


def _increment(spot: Spot, node: ast.AugAssign) -> Iterator[Change]:
    if _is_step(node):
        symbol = SYMBOLS[type(node.op)]
        yield spot.text.swap(node.target, f"{symbol}=", f"{_ARITHMETIC[symbol]}=")


INCREMENT = Operator(
    "increment",
    "The counter is never asserted after it has moved.",
    {ast.AugAssign: _increment},
)


def _augmented(spot: Spot, node: ast.AugAssign) -> Iterator[Change]:
    symbol = SYMBOLS[type(node.op)]
    other = _ARITHMETIC.get(symbol) or _BITWISE.get(symbol)
    if other and not _is_step(node) and _is_worth_swapping(spot, symbol, node.target, node.value):
        yield spot.text.swap(node.target, f"{symbol}=", f"{other}=")
    yield spot.text.swap(node.target, f"{symbol}=", "=")


def _first_value(spot: Spot, node: ast.Assign | ast.AnnAssign) -> Iterator[Change]:
    """A local's first assignment cannot be deleted, so it loses its value instead."""
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    value, name = node.value, getattr(targets[0], "id", None)
    if value is None or isinstance(value, ast.Constant) or name is None or len(targets) > 1:
        return
    is_read_local = spot.function and spot.space.mentions[name]
    is_first = is_read_local and spot.is_first_binding(node)
    if is_first and spot.can_lose(value) and not _is_dereferenced(name, spot):
        yield spot.text.replace(value, "None", f"assigns `None` to `{name}`")


def _is_dereferenced(name: str, spot: Spot) -> bool:
    """Then `None` could only crash."""
    return any(
        getattr(getattr(node, part), "id", None) == name
        for nodes in spot.space.statements.values()
        for node in nodes
        for part in _NEEDS_AN_OBJECT.get(type(node), ())
    )


ASSIGNMENT = Operator(
    "assignment",
    "The value is never checked, or no test accumulates more than once.",
    {ast.AugAssign: _augmented, ast.Assign: _first_value, ast.AnnAssign: _first_value},
)
