"""Finds the part of a package-level variable's value that can be swapped for an edited copy.

It is the smallest expression around the edit whose type is written out, such as one entry of a
table. With that type fixed, the edit cannot change whether anything outside the part compiles.
"""

from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.go.operators.change import number, part, parts, symbol
from gaze.languages.go.source import Source, descendants, text
from gaze.model.code import Edit

# Every edit copies its part, so with no limit the code could grow with the square of a table.
_LONGEST_BYTES = 1000
_DEFAULT_TYPES = {"int_literal": "int", "float_literal": "float64", "true": "bool", "false": "bool"}


class Value(NamedTuple):
    node: Node
    type: str
    variables: frozenset[str]
    """Those that it helps to initialise."""
    keys: frozenset[float | None]
    """If it is a key of a map, all of them."""

    def admits(self, edit: Edit) -> bool:
        """The compiler refuses a repeated key only while that is a constant."""
        return not self.keys or (edit.text.isdigit() and int(edit.text) not in self.keys)


def value_around(edit: Edit, source: Source) -> Value | None:
    node = source.root.descendant_for_byte_range(edit.start, edit.end)
    outward = []
    while node and node != source.root:
        outward.append(node)
        node = node.parent
    if not outward or outward[-1].type != "var_declaration" or outward[-1].has_error:
        return None
    spec = next((each for each in outward if each.type == "var_spec"), None)
    if spec is None:
        return None
    for node in outward:
        if node.end_byte - node.start_byte > _LONGEST_BYTES or node.type == "array_type":
            break
        if written := _type_of(node, source.root):
            # A copy of a function would not count its calls.
            if any(each.type == "func_literal" for each in descendants(node)):
                break
            names = frozenset(map(text, spec.children_by_field_name("name")))
            keys = _keys(_holder(node)) if _is_key(node) else frozenset()
            return Value(node, written, names, keys)
    return None


def _type_of(node: Node, root: Node) -> str:
    outer = node.parent
    assert outer
    if node.type == "literal_element":
        return text(_element_type(node, root))
    if node.type == "composite_literal":
        needs_address = symbol(outer) == "&" or outer.type == "parenthesized_expression"
        return "" if needs_address else _literal_type(node)
    if node.type == "unary_expression" and symbol(node) == "&":
        pointed = _literal_type(part(node, "operand"))
        return pointed and f"*{pointed}"
    spec = outer.parent
    if outer.type == "expression_list" and spec and spec.type == "var_spec":
        is_single = len(spec.children_by_field_name("name")) == 1
        declared = text(spec.child_by_field_name("type"))
        return (declared or _DEFAULT_TYPES.get(node.type, "")) if is_single else ""
    return ""


def _literal_type(node: Node) -> str:
    written = part(node, "type") if node.type == "composite_literal" else None
    return text(written) if written and written.type != "implicit_length_array_type" else ""


def _holder(element: Node) -> Node:
    """The braces that hold it."""
    outer = element.parent
    outer = outer.parent if outer and outer.type == "keyed_element" else outer
    assert outer
    return outer


def _is_key(element: Node) -> bool:
    entry = element.parent
    return entry is not None and entry.type == "keyed_element" and parts(entry)[0] == element


@lru_cache(maxsize=16)
def _keys(holder: Node) -> frozenset[float | None]:
    """None stands for any that is not a plain integer."""
    keys = (parts(parts(entry)[0])[0] for entry in parts(holder))
    return frozenset(number(key) if key.type == "int_literal" else None for key in keys)


def _element_type(element: Node, root: Node) -> Node | None:
    holder = _holder(element)
    literal = holder.parent
    assert literal
    if literal.type == "composite_literal":
        written = literal.child_by_field_name("type")
    else:
        written = _element_type(literal, root)
    if written and written.type == "pointer_type":
        written = parts(written)[0]
    if written and written.type == "type_identifier":
        written = _declared_types(root).get(text(written))
    if written is None:
        return None
    is_map = written.type == "map_type"
    if _is_key(element):
        return part(written, "key") if is_map and None not in _keys(holder) else None
    return written.child_by_field_name("value" if is_map else "element")


@lru_cache(maxsize=16)
def _declared_types(root: Node) -> dict[str, Node | None]:
    """Of this file only, as another has other imports."""
    specs = (s for each in parts(root) if each.type == "type_declaration" for s in parts(each))
    return {text(s.child_by_field_name("name")): s.child_by_field_name("type") for s in specs}
