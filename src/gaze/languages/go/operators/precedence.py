"""Swaps a binary operator, with the parentheses that keep its operands as they were."""

from tree_sitter import Node

from gaze.languages.go.operators.change import Change, part, raw_text, replaced, symbol

_LOOSEST_FIRST = ("||", "&&", "== != < <= > >=", "+ - | ^", "* / % << >> & &^")
_LEVELS = {each: level for level, row in enumerate(_LOOSEST_FIRST) for each in row.split()}
_TIGHTEST = len(_LOOSEST_FIRST)


def swapped(operator: str, node: Node, new: str) -> Change:
    left, token, right = (part(node, field) for field in ("left", "operator", "right"))
    change, level = replaced(operator, token, new), _LEVELS[new]
    wrap_left, wrap_right = _level(left) < level, _level(right) <= level
    wrap_whole = _would_regroup(node, level)
    if not (wrap_left or wrap_right or wrap_whole):
        return change
    whole, origin = raw_text(node), node.start_byte
    pieces = (
        _wrapped(raw_text(left), wrap_left),
        whole[left.end_byte - origin : token.start_byte - origin],
        change.text,
        whole[token.end_byte - origin : right.start_byte - origin] or b" " * (not wrap_right),
        _wrapped(raw_text(right), wrap_right),
    )
    text = _wrapped(b"".join(pieces), wrap_whole)
    return change._replace(start=node.start_byte, end=node.end_byte, text=text)


def as_operand(node: Node, of: str) -> bytes:
    """Its text, fit to follow the operator `of`."""
    return _wrapped(raw_text(node), _level(node) < _LEVELS.get(of, _TIGHTEST))


def _level(node: Node) -> int:
    return _LEVELS[symbol(node)] if node.type == "binary_expression" else _TIGHTEST


def _would_regroup(node: Node, level: int) -> bool:
    parent = node.parent
    if parent is None or parent.type != "binary_expression":
        return False
    return _level(parent) > level or (_level(parent) == level and part(parent, "right") == node)


def _wrapped(text: bytes, is_needed: bool) -> bytes:
    return b"(" + text + b")" if is_needed else text
