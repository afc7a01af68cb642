"""The operator that drops one call from a chain, such as a builder's."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.go.operators.change import Change, part, parts, quoted, raw_text
from gaze.languages.go.operators.names import Names
from gaze.languages.go.source import Source, descendants, text

# How other people's builders name the methods that give back what they are called on.
_BUILDING = re.compile(
    r"(With|Without|Set|Add|Where|Filter|Order|Limit|Offset|Group|Having|Joins?|Preload)([A-Z].*)?"
)
_ONLY_A_COMMENT_FOLLOWS = re.compile(rb"[ \t]*(//|[\r\n])")


class _Method(NamedTuple):
    argument_counts: range
    gives_receiver: bool


class Chains:
    """Only a call that gives its receiver's type can go and leave code that compiles."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._declared: defaultdict[str, list[_Method]] = defaultdict(list)
        for source in sources:
            for owner, method in _methods(source.root):
                result = _type_name(method.child_by_field_name("result"))
                known = _Method(_argument_counts(part(method, "parameters")), result == owner)
                self._declared[text(part(method, "name"))].append(known)

    def drop(self, call: Node, names: Names, raw: bytes) -> Iterator[Change]:
        function = part(call, "function")
        if function.type != "selector_expression":
            return
        receiver, method = part(function, "operand"), part(function, "field")
        following = _next_method(call)
        is_after_call = receiver.type == "call_expression"
        if not (following or is_after_call) or _is_package(receiver, names):
            return
        if not self._gives_receiver(call, text(method), bool(following and is_after_call)):
            return
        link = raw[method.start_byte : call.end_byte]
        if raw_text(receiver).endswith(link) and _next_method(receiver):
            return  # Dropping the call before it gives the same code.
        dropped = [part(call, "arguments")]
        description = f"drops the call `{text(method)}{quoted(dropped[0])}`"
        if cut := _cut(call, method, following, raw):
            change = Change("chain", *cut, description, method.start_byte)
            yield from _keeping_in_use(change, call, names.last_uses(dropped), raw)

    def _gives_receiver(self, call: Node, name: str, is_in_the_middle: bool) -> bool:
        count = len(parts(part(call, "arguments")))
        if fitting := [each for each in self._declared[name] if count in each.argument_counts]:
            return any(each.gives_receiver for each in fitting)
        # In `w.Header().Set(k, v)` the last call is the whole point, and gives nothing.
        is_used = call.parent is not None and call.parent.type != "expression_statement"
        return is_in_the_middle or (is_used and _BUILDING.fullmatch(name) is not None)


def _cut(
    call: Node, method: Node, following: Node | None, raw: bytes
) -> tuple[int, int, bytes] | None:
    """The line ends stay, in a place where Go does not take one for the end of the statement."""
    if following:
        start, end = method.start_byte, following.start_byte
        indent = raw[start:end][len(raw[start:end].rstrip(b" \t")) :]
        return start, end, re.sub(rb"[^\r\n]", b"", raw[start:end]) + indent
    start, end = part(part(call, "function"), "operand").end_byte, call.end_byte
    line_ends, after = re.sub(rb"[^\r\n]", b"", raw[start:end]), raw[end : end + 1]
    if not line_ends or _ONLY_A_COMMENT_FOLLOWS.match(raw, end):
        return start, end, line_ends
    if after == b",":
        return start, end + 1, b"," + line_ends
    is_last_element = call.parent and call.parent.type in ("argument_list", "literal_element")
    return (start, end, b"," + line_ends) if is_last_element and after in b")}" else None


def _keeping_in_use(change: Change, call: Node, needed: list[Node], raw: bytes) -> Iterator[Change]:
    """The statement first mentions each variable and import that would be left unused."""
    if not needed:
        yield change
        return
    statement = call
    while statement.parent and statement.parent.type != "statement_list":
        statement = statement.parent
    if statement.parent:
        mentions = b"".join(dict.fromkeys(map(_mention, needed)))
        new = mentions + raw[statement.start_byte : change.start] + change.text
        yield change._replace(start=statement.start_byte, text=new)


def _mention(name: Node) -> bytes:
    outer = name.parent
    if outer and outer.type == "qualified_type":
        return b"var _ %s; " % raw_text(outer)
    is_selected_from = outer and outer.type == "selector_expression"
    code = b".".join(map(raw_text, parts(outer))) if is_selected_from else raw_text(name)
    return b"if false { _ = %s }; " % code


def _next_method(call: Node) -> Node | None:
    selector = call.parent
    if selector is None or selector.type != "selector_expression" or selector.parent is None:
        return None
    return part(selector, "field") if selector.parent.type == "call_expression" else None


def _is_package(node: Node, names: Names) -> bool:
    binding = names.binding(node) if node.type == "identifier" else None
    return bool(binding and binding.import_path)


def _methods(root: Node) -> Iterator[tuple[str, Node]]:
    """Those of types and of interfaces, each with the name of its owner."""
    for top in root.named_children:
        if top.type == "method_declaration" and not top.has_error:
            yield _type_name(part(top, "receiver")), top
        elif top.type == "type_declaration" and not top.has_error:
            for spec in parts(top):
                methods = (each for each in descendants(spec) if each.type == "method_elem")
                yield from ((text(part(spec, "name")), each) for each in methods)


def _argument_counts(parameters: Node) -> range:
    listed = parts(parameters)
    count = sum(len(each.children_by_field_name("name")) or 1 for each in listed)
    is_variadic = listed and listed[-1].type == "variadic_parameter_declaration"
    return range(count - 1, sys.maxsize) if is_variadic else range(count, count + 1)


def _type_name(node: Node | None) -> str:
    """Without `*` and type arguments. A list has one only if it lists one thing."""
    if node and node.type == "parameter_list":
        listed = parts(node)
        node = listed[0].child_by_field_name("type") if len(listed) == 1 else None
    return text(node).lstrip("*").partition("[")[0]
