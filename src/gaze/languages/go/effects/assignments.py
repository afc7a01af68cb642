"""Where the variables of a function get their values."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.go.signatures import items, part, unwrapped
from gaze.languages.go.source import descendants, text

_STORES = ("short_var_declaration", "assignment_statement", "range_clause", "receive_statement")
_PATHS = ("selector_expression", "index_expression", "unary_expression", "slice_expression")
_EMPTY = re.compile(r"(make|new)\(.*\)|&?[^{]*(\{\})+|(?!\w*id\.)[\w.]*\bNew\w*\(\)", re.DOTALL)


class Assignment(NamedTuple):
    statement: Node
    target: Node
    """The variable, or something within it."""
    value: Node | None
    """None for a zero value."""
    block: Node
    """Or the statement in whose header it stands."""
    declares: bool

    @property
    def is_whole(self) -> bool:
        return self.target.type == "identifier"

    @property
    def is_statement(self) -> bool:
        """Rather than a loop or a `case`, whose variable takes only an element of `value`."""
        return self.statement.type not in ("range_clause", "receive_statement")


class Assignments:
    def __init__(self, function: Node) -> None:
        self._by_name: defaultdict[str, list[Assignment]] = defaultdict(list)
        for node in descendants(function):
            if node.type in _STORES:
                self._add(node, items(node.child_by_field_name("left")), "right")
            elif node.type == "var_spec":
                self._add(node, node.children_by_field_name("name"), "value")
            elif node.type in ("inc_statement", "dec_statement"):
                self._add(node, items(node), "value")

    def _add(self, node: Node, targets: list[Node], field: str) -> None:
        right = node.child_by_field_name(field)
        given = items(right) if right and right.type == "expression_list" else [right]
        statement = node.parent if node.type == "var_spec" and node.parent else node
        block = statement.parent or statement
        while block.parent and block.type in ("for_clause", "var_declaration"):
            block = block.parent
        declares = node.type == "var_spec" or any(each.type == ":=" for each in node.children)
        for position, target in enumerate(each for each in targets if each.is_named):
            value = given[min(position, len(given) - 1)] if given else None
            value = target if node.type in ("inc_statement", "dec_statement") else value
            found = Assignment(node, target, value, block, declares)
            self._by_name[root_name(target)].append(found)

    def of(self, name: str) -> list[Assignment]:
        return self._by_name.get(name, [])

    def reaching(self, name: str, use: Node) -> list[Assignment]:
        """In order, from the last that is sure to have replaced the whole value."""
        found: list[Assignment] = []
        hidden_until = 0
        for each in self.of(name):
            if each.statement.end_byte > use.start_byte or each.target.start_byte < hidden_until:
                continue
            if contains(each.block, use):
                is_fresh = each.is_whole and (each.declares or not _builds_on(each, name))
                found = [each] if is_fresh else [*found, each]
            elif each.declares:
                hidden_until = each.block.end_byte
            elif not returns(each.block):
                found.append(each)
        return found


def _builds_on(assignment: Assignment, name: str) -> bool:
    operator = assignment.statement.child_by_field_name("operator")
    if operator and operator.type != "=":
        return True
    mentions = descendants(assignment.value) if assignment.value else ()
    return any(each.type == "identifier" and text(each) == name for each in mentions)


def root_name(place: Node) -> str:
    while (place := unwrapped(place)).type in _PATHS:
        place = part(place, "operand")
    return text(place)


def contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def conditions(statement: Node) -> Iterator[Node]:
    """Of the `if` statements in whose first branch it stands, innermost first."""
    node = statement
    while (outer := node.parent) and node.type != "func_literal":
        if outer.type == "if_statement" and node == outer.child_by_field_name("consequence"):
            yield part(outer, "condition")
        node = outer


def returns(block: Node) -> bool:
    """Whether its last statement is a `return`."""
    while block.type in ("block", "statement_list") and items(block):
        block = items(block)[-1]
    return block.type == "return_statement"


def is_empty_container(value: Node | None) -> bool:
    """Such as `make(map[K]V)`, `&sync.Mutex{}` or `list.New()`."""
    kinds = ("call_expression", "composite_literal", "unary_expression")
    return value is not None and value.type in kinds and bool(_EMPTY.fullmatch(text(value)))
