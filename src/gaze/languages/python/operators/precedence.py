"""Swap a binary operator without regrouping the expression around it."""

import ast
import re

from gaze.languages.python.operators.spot import Spot
from gaze.languages.python.operators.text import Change

SYMBOLS: dict[type[ast.operator], str] = {
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.BitAnd: "&",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.MatMult: "@",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
}
_LOOSEST_FIRST = ("|", "^", "&", "<< >>", "+ -", "* @ / // %", "sign", "**")
_LEVELS = {symbol: level for level, row in enumerate(_LOOSEST_FIRST) for symbol in row.split()}
_CLOSING = re.compile(rb"[ \t]*\)")


def swap_binary(spot: Spot, node: ast.BinOp, new: str) -> Change:
    text, old = spot.text, SYMBOLS[type(node.op)]
    swap, level = text.swap(node.left, old, new), _LEVELS[new]
    if level == _LEVELS[old]:
        return swap
    start, end = text.span(node)
    left_start, left_end = text.span(node.left)
    right_start, right_end = text.span(node.right)
    # An operand that stops short of the whole is in parentheses already.
    wraps_left = left_start == start and _level(node.left) < level
    wraps_right = right_end == end and _level(node.right) <= level
    wraps_whole = _would_be_split(spot, node, level) and not _is_parenthesized(text.raw, start, end)
    if not (wraps_left or wraps_right or wraps_whole):
        return swap
    code = (
        _wrapped(text.raw[start:left_end], wraps_left)
        + text.raw[left_end : swap.start]
        + swap.text
        + text.raw[swap.end : right_start]
        + _wrapped(text.raw[right_start:end], wraps_right)
    )
    return Change(start, end, _wrapped(code, wraps_whole), swap.description)


def _level(node: ast.AST) -> int:
    if isinstance(node, ast.BinOp):
        return _LEVELS[SYMBOLS[type(node.op)]]
    is_sign = isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.Not)
    return _LEVELS["sign"] if is_sign else len(_LOOSEST_FIRST)


def _would_be_split(spot: Spot, node: ast.BinOp, level: int) -> bool:
    parent = spot.parents[node]
    if _level(parent) == len(_LOOSEST_FIRST):
        return False
    return _level(parent) + (getattr(parent, "right", None) is node) > level


def _is_parenthesized(raw: bytes, start: int, end: int) -> bool:
    return raw[start - 1 : start] == b"(" and _CLOSING.match(raw, end) is not None


def _wrapped(code: bytes, is_needed: bool) -> bytes:
    return b"(" + code + b")" if is_needed else code
