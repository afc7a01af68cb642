"""The operators that edit or remove a simple statement."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from gaze.languages.go.operators.change import (
    Change,
    callee,
    part,
    parts,
    quoted,
    raw_text,
    replaced,
    statements_of,
    symbol,
)
from gaze.languages.go.operators.expressions import BITWISE_SWAPS, is_useful_swap
from gaze.languages.go.operators.kinds import operand_kinds
from gaze.languages.go.operators.names import Names, enclosing_function
from gaze.languages.go.source import text

_SWAPS = {"+": "-", "-": "+", "*": "/", "/": "*", "%": "/", **BITWISE_SWAPS}


def increment(node: Node, names: Names) -> Iterator[Change]:
    yield replaced("increment", node.children[-1], "--" if node.type == "inc_statement" else "++")


def assignment(node: Node, names: Names) -> Iterator[Change]:
    if old := symbol(node).removesuffix("="):
        token, value = part(node, "operator"), parts(part(node, "right"))[0]
        if is_useful_swap(old, _SWAPS[old], operand_kinds(node, names), value):
            yield replaced("assignment", token, f"{_SWAPS[old]}=")
        yield replaced("assignment", token, "=")


def deletion(node: Node, names: Names) -> Iterator[Change]:
    if node.parent is None or node.parent.type != "statement_list":
        return
    if text(node.child_by_field_name("left")) == "_":
        if part(node, "right").named_children[0].type == "identifier":
            return
    elif callee(parts(node)[0]) == "panic" and must_terminate(node):
        return
    yield removed("statement", [node], names, f"deletes `{quoted(node)}`")


def removed(operator: str, statements: list[Node], names: Names, description: str) -> Change:
    """Neighbouring statements go and their lines stay. What the compiler would miss is skipped."""
    holder, start, end = statements[0].parent, statements[0].start_byte, statements[-1].end_byte
    assert holder is not None
    old = raw_text(holder)[start - holder.start_byte : end - holder.start_byte]
    is_needed = names.are_needed(statements)
    new = b"if false { " + old + b" }" if is_needed else re.sub(rb"[^\r\n]", b"", old)
    return Change(operator, start, end, new, description)


def must_terminate(node: Node) -> bool:
    """Whether it ends a function that has results, which may not run off its end."""
    function = enclosing_function(node)
    if function is None or function.child_by_field_name("result") is None:
        return False
    while (outer := node.parent) and outer != function:
        is_followed = outer.type == "statement_list" and statements_of(outer.parent)[-1] != node
        if is_followed or outer.type == "for_statement":
            return False
        node = outer
    return True
