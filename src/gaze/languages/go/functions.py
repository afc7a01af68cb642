"""The functions that a Go file declares, and their names."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.go.source import Source, descendants, text


class Declaration(NamedTuple):
    name: str
    """Unique within the file: `Parse`, `(*Store).Save`, `Command.Run`, `init#2`."""
    node: Node
    """A function_declaration, method_declaration or func_literal that has a body."""

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2].partition("#")[0]

    @property
    def receiver(self) -> str | None:
        return self.name[1:].partition(")")[0] if self.name.startswith("(") else None


def declarations(source: Source) -> list[Declaration]:
    """In the order of the text."""
    seen: Counter[str] = Counter()
    found = []
    for name, node in _named(source.root):
        if node.child_by_field_name("body"):
            seen[name] += 1
            found.append(Declaration(name if seen[name] == 1 else f"{name}#{seen[name]}", node))
    return found


def _named(parent: Node) -> Iterator[tuple[str, Node]]:
    for node in parent.named_children:
        name = text(node.child_by_field_name("name"))
        if node.type == "function_declaration":
            yield name, node
        elif node.type == "method_declaration":
            yield f"({_receiver_type(node)}).{name}", node
        elif node.type in ("var_declaration", "var_spec_list", "ERROR"):
            yield from _named(node)
        elif node.type == "var_spec" and (values := node.child_by_field_name("value")):
            names = [each for each in node.children_by_field_name("name") if each.is_named]
            given = [each for each in values.named_children if each.type != "comment"]
            for variable, value in zip(names, given, strict=False):
                yield from _literals(text(variable), value)


def _literals(variable: str, value: Node) -> Iterator[tuple[str, Node]]:
    """Those in a package variable's value, each named after it and the nearest field."""
    pending = [(variable, value)]
    while pending:
        name, node = pending.pop()
        if node.type == "func_literal":
            yield name, node
            continue
        key = text(node.named_child(0)).strip('"') if node.type == "keyed_element" else ""
        name = f"{variable}.{key}" if key.isidentifier() else name
        pending += [(name, each) for each in reversed(node.named_children)]


def _receiver_type(method: Node) -> str:
    star = ""
    for node in descendants(method.child_by_field_name("receiver") or method):
        if node.type == "pointer_type":
            star = "*"
        elif node.type == "type_identifier":
            return star + text(node)
    return "?"
