"""Operators that change what a condition asks."""

import ast
from collections.abc import Iterator, Mapping

from gaze.languages.python.operators.definition import Operator
from gaze.languages.python.operators.spot import Spot
from gaze.languages.python.operators.text import Change

_Swaps = Mapping[type[ast.cmpop], tuple[str, str]]

_NEAREST: _Swaps = {
    ast.Eq: ("==", "!="),
    ast.NotEq: ("!=", "=="),
    ast.Lt: ("<", "<="),
    ast.LtE: ("<=", "<"),
    ast.Gt: (">", ">="),
    ast.GtE: (">=", ">"),
}
_OPPOSITE_ORDER: _Swaps = {
    ast.Lt: ("<", ">="),
    ast.LtE: ("<=", ">"),
    ast.Gt: (">", "<="),
    ast.GtE: (">=", "<"),
}
_MEMBERSHIP: _Swaps = {ast.In: ("in", "not in"), ast.NotIn: ("not in", "in")}
_IDENTITY: _Swaps = {ast.Is: ("is", "is not"), ast.IsNot: ("is not", "is")}


def _swapped(spot: Spot, node: ast.Compare, swaps: _Swaps) -> Iterator[Change]:
    for left, relation in zip([node.left, *node.comparators], node.ops, strict=False):
        if swap := swaps.get(type(relation)):
            yield spot.text.swap(left, *swap)


def _comparison(spot: Spot, node: ast.Compare) -> Iterator[Change]:
    yield from _swapped(spot, node, _NEAREST)
    # `branch` forces a whole condition each way, which asks more of the tests than reversing it.
    if not spot.is_condition(node):
        yield from _swapped(spot, node, _OPPOSITE_ORDER)


COMPARISON = Operator(
    "comparison",
    "No test sits exactly on the boundary, or the outcome is not asserted.",
    {ast.Compare: _comparison},
)

MEMBERSHIP = Operator(
    "membership",
    "No assertion tells an element that is present from one that is absent.",
    {ast.Compare: lambda spot, node: _swapped(spot, node, _MEMBERSHIP)},
)

IDENTITY = Operator(
    "identity",
    "No assertion tells `None`, or the sentinel, from a real value.",
    {ast.Compare: lambda spot, node: _swapped(spot, node, _IDENTITY)},
)


def _logical(spot: Spot, node: ast.BoolOp) -> Iterator[Change]:
    """Swaps a whole run of `and` or of `or`. Each is associative, so nothing is regrouped."""
    old, new = ("and", "or") if isinstance(node.op, ast.And) else ("or", "and")
    first, *others = (spot.text.swap(operand, old, new) for operand in node.values[:-1])
    parts, end = [first.text], first.end
    for swap in others:
        parts += spot.text.raw[end : swap.start], swap.text
        end = swap.end
    description = f"replaces each `{old}` with `{new}`" if others else first.description
    yield Change(first.start, end, b"".join(parts), description)


LOGICAL = Operator(
    "logical",
    "No test makes one operand true and another false.",
    {ast.BoolOp: _logical},
)
