"""Splits a value into parts: the fields and literal keys that the function itself fills in."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.findings import ValueProbes
from gaze.languages.go.declared_types import Type
from gaze.languages.go.effects.assignments import Assignment, contains, is_empty_container
from gaze.languages.go.effects.near_misses import Alter, Skip, Value, value_breaks
from gaze.languages.go.effects.step import Step
from gaze.languages.go.signatures import arguments, is_exported, items, part, unwrapped
from gaze.languages.go.source import span, text

_LAST = "-1"
"""In a path, the last element of a slice."""
_DEEPEST_FIELD = 3
# A longer literal map is a table of like things.
_MOST_KEYS = 16
_SERVICE = re.compile(r"\.(DB|Client|Logger|Pool|Conn|Server)$|^sync\.")
_PLAIN_KEY = re.compile(r'"[^"\\]+"')

BreaksByPart = dict[str, ValueProbes]


class _Piece(NamedTuple):
    name: str
    """Empty for the whole value."""
    value: Value
    store: Assignment | None = None
    """Where to break it, if only some calls set it."""

    def within(self, name: str, *path: str) -> "_Piece":
        dot = "." if self.name[:1] not in ("", "[") else ""
        value = self.value if self.store else self.value._replace(path=(*path, *self.value.path))
        return self._replace(name=name + dot + self.name, value=value)


def parts(
    step: Step, name: str, value: Value, alter: Alter, prefix: str = "", skip: Skip | None = None
) -> BreaksByPart:
    """`name` is for the value as a whole, and `prefix` goes before the names of its fields."""
    found: BreaksByPart = {}
    for piece in _pieces(step, value, 0):
        base = piece.within(prefix).name.lstrip(".") if piece.name else name
        repeats = sum(each.partition(" #")[0] == base for each in found)
        edit = alter
        if piece.store:
            edit = partial(step.at(piece.store.statement).altered_store, piece.store.target)
        unique = f"{base} #{repeats + 1}" if repeats else base
        make = partial(value_breaks, step, piece.value, edit, None if piece.name else skip)
        node = piece.value.node
        is_in_body = node and contains(part(step.outermost, "body"), node)
        found[unique] = ValueProbes(make, origin=span(node) if node and is_in_body else None)
    return found


def _pieces(step: Step, value: Value, depth: int) -> list[_Piece]:
    whole = [_Piece("", value)]
    if value.node is None or depth > _DEEPEST_FIELD:
        return whole
    node = _bare(value.node)
    if node.type == "composite_literal":
        written = Type(part(node, "type"), step.values.file)
        return list(_of_literal(step, part(node, "body"), written, depth)) or whole
    if node.type == "literal_value":
        return list(_of_literal(step, node, value.type, depth)) or whole
    if node.type == "identifier":
        return _of_variable(step, node, value, depth)
    return whole + _appended(step, node, depth)


def _bare(node: Node) -> Node:
    node = unwrapped(node)
    if node.type == "unary_expression" and part(node, "operator").type in ("&", "*"):
        return unwrapped(part(node, "operand"))
    return node


def _appended(step: Step, call: Node, depth: int) -> list[_Piece]:
    if call.type != "call_expression" or text(part(call, "function")) != "append":
        return []
    pieces = (_pieces(step, Value(each, None), depth + 1) for each in arguments(call)[1:][-1:])
    return [each.within("[]", _LAST) for found in pieces for each in found if each.name]


def _of_literal(step: Step, body: Node, written: Type | None, depth: int) -> Iterator[_Piece]:
    declared = written.field_names() if written else []
    elements = [items(each) if each.type == "keyed_element" else [each] for each in items(body)]
    keys = [
        text(each[0]) if len(each) > 1 else "".join(declared[position : position + 1])
        for position, each in enumerate(elements)
    ]
    steps = [_step_by(key, written) for key in keys]
    if not all(steps) or (len(keys) > _MOST_KEYS and not keys[0].isidentifier()):
        return
    for found, (*_, element) in zip(steps, elements, strict=True):
        node = next(iter(items(element)), None)
        if found and not _is_plumbing(found[0], Value(node, found[2])):
            name, key, of = found
            pieces = _pieces(step, Value(node, of), depth + 1)
            yield from (each.within(name, key) for each in pieces)


def _step_by(key: str, holder: Type | None) -> tuple[str, str, Type | None] | None:
    """The name, the step of the path, and the type of a field or a literal key."""
    if _PLAIN_KEY.fullmatch(key):
        return f"[{key}]", key[1:-1], holder.element() if holder else None
    if holder is None or not key.isidentifier():
        return None
    found, _ = holder.field(key)
    is_foreign_field = not holder.pointee().kind and is_exported(key)
    return (key, key, found) if found or is_foreign_field else None


def _is_plumbing(name: str, value: Value) -> bool:
    """A private lock, empty container or component can be missing, but not slightly wrong."""
    if not name.isidentifier() or is_exported(name):
        return False
    written = value.type.pointee() if value.type else None
    is_abstract = written and written.kind == "interface" and "(" in written.basis
    is_service = value.type and value.type.kind == "pointer" and _SERVICE.search(value.type.name)
    return (
        bool(is_abstract or is_service)
        or is_empty_container(value.node)
        or text(value.node) == "nil"
    )


def _of_variable(step: Step, use: Node, value: Value, depth: int) -> list[_Piece]:
    whole, variable = [_Piece("", value)], step.values.variable(text(use))
    if not variable:
        return whole
    # A bare `return` uses a result that is named in the signature.
    at = step.statement if use.end_byte < part(step.function, "body").start_byte else use
    holder, is_built = variable.value.type or value.type, variable.is_result
    pieces: dict[object, _Piece] = {}
    for position, store in enumerate(step.assignments.reaching(text(use), at)):
        is_sure = contains(store.block, at)
        found = _of_store(step, store, holder, is_sure, depth + 1)
        is_named = bool(found) and all(each.name for each in found)
        is_blank = store.is_whole and (store.value is None or is_empty_container(store.value))
        is_first = store.is_whole and is_sure and not position
        is_built = (is_built or is_first) and (is_named or is_blank)
        # What is set twice on the way is broken once, as it leaves.
        pieces |= {(each.name, each.store): each for each in found if each.name}
    if variable.value.owner and variable.value.kind != "struct" and not is_built:
        return whole
    return ([] if is_built and pieces else whole) + list(pieces.values())


def _of_store(
    step: Step, store: Assignment, holder: Type | None, is_sure: bool, depth: int
) -> list[_Piece]:
    way, target = [], store.target
    while target.type in ("selector_expression", "index_expression"):
        way.append(text(target.child_by_field_name("field") or part(target, "index")))
        if target.type == "index_expression" and way[-1].isidentifier():
            return []
        target = part(target, "operand")
    steps = []
    for key in reversed(way):
        is_untyped = holder is None and key.isidentifier()
        steps.append((key, key, None) if is_untyped else _step_by(key, holder))
        holder = steps[-1][2] if steps[-1] else None
    if target.type != "identifier" or not all(steps) or not store.is_statement:
        return []
    if way and _is_plumbing(way[0], Value(store.value, holder)):
        return []
    pieces = _pieces(step, Value(store.value, holder), depth)
    if not is_sure:
        pieces = [each._replace(store=each.store or store) for each in pieces]
    for name, key, _ in filter(None, reversed(steps)):
        pieces = [each.within(name, key) for each in pieces]
    return pieces
