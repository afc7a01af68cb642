"""The parts of a function's signature, and the lists that Go's syntax is made of."""

from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.go.source import text


class Parameter(NamedTuple):
    name: str
    """Empty if it has none."""
    type: Node
    is_variadic: bool = False


def items(node: Node | None) -> list[Node]:
    return [each for each in node.named_children if each.type != "comment"] if node else []


def part(node: Node, field: str) -> Node:
    """A field that the grammar requires. Broken code may lack it, and gets a leaf instead."""
    found = node.child_by_field_name(field)
    if found is None:
        found = node
        while found.children:
            found = found.children[0]
    return found


def names(node: Node) -> list[str]:
    return [text(each) for each in node.children_by_field_name("name") if each.is_named]


def unwrapped(node: Node) -> Node:
    while node.type in ("parenthesized_expression", "parenthesized_type") and items(node):
        node = items(node)[0]
    return node


def arguments(call: Node) -> list[Node]:
    return items(call.child_by_field_name("arguments"))


def parameters(function: Node, field: str = "parameters") -> list[Parameter]:
    """`field` may also be "receiver" or "result"."""
    listed = function.child_by_field_name(field)
    if listed and listed.type != "parameter_list":
        return [Parameter("", listed)]
    return [
        Parameter(name, part(each, "type"), each.type.startswith("variadic"))
        for each in items(listed)
        for name in names(each) or [""]
    ]


def is_exported(name: str) -> bool:
    return name[:1].isupper()
