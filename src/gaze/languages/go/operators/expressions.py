"""The operators that edit an expression."""

from collections.abc import Iterator

from tree_sitter import Node

from gaze.languages.go.operators.change import (
    Change,
    bare,
    callee,
    number,
    part,
    parts,
    replaced,
    symbol,
)
from gaze.languages.go.operators.kinds import Kind, operand_kinds
from gaze.languages.go.operators.names import Names
from gaze.languages.go.operators.precedence import swapped
from gaze.languages.go.source import text

BITWISE_SWAPS = {"&": "|", "|": "&", "^": "&", "&^": "&", "<<": ">>", ">>": "<<"}
_ARITHMETIC = ("+", "-", "*", "/", "%")
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LOGICAL_SWAPS = {"&&": "||", "||": "&&"}
_SAME_WITH_RIGHT_OPERAND: dict[float | None, tuple[set[str], ...]] = {
    0: ({"+", "-"}, {"<<", ">>"}),
    1: ({"*", "/"},),
}
_SAME_FOR_THE_LEAST_VALUE = ({"==", "<="}, {"!=", ">"})


def binary(node: Node, names: Names) -> Iterator[Change]:
    old = symbol(node)
    if old in _LOGICAL_SWAPS:
        yield swapped("logical", node, _LOGICAL_SWAPS[old])
    elif old in _COMPARISONS:
        is_ordered = Kind.UNORDERED not in operand_kinds(node, names)
        for new in _COMPARISONS if is_ordered else ("==", "!="):
            if new != old and not _compares_alike(node, {old, new}):
                yield swapped("comparison", node, new)
    else:
        operator = "arithmetic" if old in _ARITHMETIC else "bitwise"
        candidates = _ARITHMETIC if old in _ARITHMETIC else (BITWISE_SWAPS[old],)
        kinds, right = operand_kinds(node, names), part(node, "right")
        for new in candidates:
            if is_useful_swap(old, new, kinds, right):
                yield swapped(operator, node, new)


def is_useful_swap(old: str, new: str, kinds: set[Kind | None], right: Node) -> bool:
    value = number(right)
    return not (
        new == old
        or Kind.STRING in kinds
        or (new == "%" and Kind.FLOAT in kinds)
        or (new in ("/", "%") and value == 0)
        or {old, new} in _SAME_WITH_RIGHT_OPERAND.get(value, ())
    )


def _compares_alike(node: Node, symbols: set[str]) -> bool:
    """No length is below 0, and no string below the empty one."""
    left, right = bare(part(node, "left")), part(node, "right")
    is_least = text(right) == '""' or (callee(left) in ("len", "cap") and number(right) == 0)
    return is_least and symbols in _SAME_FOR_THE_LEAST_VALUE


def unary(node: Node, names: Names) -> Iterator[Change]:
    token, old = part(node, "operator"), symbol(node)
    if old in ("+", "-") and number(part(node, "operand")) == 0:
        return
    if old == "+":
        yield replaced("unary", token, "-")
    elif old in ("-", "!", "^"):
        yield Change("unary", token.start_byte, token.end_byte, b"", f"drops `{old}`")


def boolean(node: Node, names: Names) -> Iterator[Change]:
    new = "false" if node.type == "true" else "true"
    if new not in map(text, _rival_labels(node)):
        yield replaced("boolean", node, new)


def numbers(node: Node, names: Names) -> Iterator[Change]:
    taken = {number(node), *map(number, _rival_labels(node))}
    if _is_divisor(node):
        taken.add(0)
    for new in (0, 1):
        if new not in taken:
            # `x := 2.5` must stay a float.
            yield replaced(
                "numbers", node, f"{new}.0" if node.type == "float_literal" else f"{new}"
            )


def _is_divisor(node: Node) -> bool:
    outer = node.parent
    if outer and outer.type == "expression_list":
        node, outer = outer, outer.parent
    return (
        outer is not None
        and symbol(outer) in ("/", "%", "/=", "%=")
        and (part(outer, "right") == node)
    )


def _rival_labels(node: Node) -> list[Node]:
    """Where it is a case of a switch or a key of a literal, all of them: none may come twice."""
    holder = node.parent
    entry = holder.parent if holder else None
    if entry is None or parts(entry)[0] != holder:
        return []
    if entry.type not in ("expression_case", "keyed_element"):
        return []
    entries = (each for each in parts(entry.parent) if each.type == entry.type)
    return [label for each in entries for label in parts(parts(each)[0])]
