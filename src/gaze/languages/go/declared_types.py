"""Types, as far as the project's own declarations tell them."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.go.outline import Declared, File, Members
from gaze.languages.go.signatures import items, names, part, unwrapped
from gaze.languages.go.source import text

_LONGEST_CHAIN = 12
_FOREIGN_KINDS = {
    "net/http.Header": "map",
    "net/url.Values": "map",
    "net/http.HandlerFunc": "function",
    "context.CancelFunc": "function",
    "context.CancelCauseFunc": "function",
}
_KINDS = {"implicit_length_array_type": "array", "func_literal": "function"}


class Type(NamedTuple):
    node: Node
    file: File
    wrapper: str = ""
    """The kind of a type that is not written anywhere: a pointer to `node`, or a slice of it."""

    @property
    def kind(self) -> str:
        """Such as pointer, slice, map, channel, function or struct. Empty if it is not known."""
        underlying = self._underlying()
        syntax = underlying.node.type
        if underlying.wrapper or syntax in _KINDS:
            return underlying.wrapper or _KINDS[syntax]
        if syntax in ("qualified_type", "type_identifier"):
            return _FOREIGN_KINDS.get(underlying.name, "")
        return syntax.removesuffix("_type")

    @property
    def name(self) -> str:
        """Of the type or what it points to, with its import path if it is written with one."""
        node = self._named()
        if node.type == "qualified_type":
            package = self.file.imports.get(text(part(node, "package")))
            return f"{package}.{text(part(node, 'name'))}"
        return text(node) if node.type == "type_identifier" else ""

    @property
    def basis(self) -> str:
        """What it is declared to be in the end, as written: `int`, `[]byte`, `time.Duration`."""
        node, _, wrapper = self._underlying()
        return "" if wrapper else text(node)

    def pointee(self) -> "Type":
        """What it points to, or else itself."""
        return (self.element() if self.kind == "pointer" else None) or self

    def field_names(self) -> list[str]:
        return [name for name, _, _ in self._members()]

    def required_method(self, name: str) -> Declared | None:
        """As an interface of the project declares it."""
        node, file, wrapper = self._underlying()
        for each in items(node) if node.type == "interface_type" and not wrapper else ():
            if each.type == "method_elem" and text(part(each, "name")) == name:
                return Declared(each, file)
        return None

    def element(self) -> "Type | None":
        """What it points to or holds."""
        node, file, wrapper = self._underlying()
        if wrapper:
            return Type(node, file)
        inner = node.child_by_field_name("element") or node.child_by_field_name("value")
        if node.type == "pointer_type" and items(node):
            inner = items(node)[0]
        return Type(inner, file) if inner else None

    def field(self, name: str) -> "tuple[Type | None, bool]":
        """Its type, and whether the way to it is through an embedded pointer."""
        for owner, is_indirect in self.with_embedded():
            for field_name, found, _ in owner._members():
                if field_name == name:
                    return found, is_indirect
        return None, False

    def method(self, name: str) -> Declared | None:
        for owner, _ in self.with_embedded():
            package, type_name = owner._home()
            if package and (found := package.methods.get(type_name, {}).get(name)):
                return found
        return None

    def signature(self) -> Declared | None:
        node, file, _ = self._underlying()
        return Declared(node, file) if self.kind == "function" else None

    def with_embedded(self) -> "list[tuple[Type, bool]]":
        """Itself and the types that it embeds, nearest first, each with whether by pointer."""
        found = [(self, False)]
        for owner, is_indirect in found:
            for _, inner, is_embedded in owner._members():
                if is_embedded and all(inner.name != seen.name for seen, _ in found):
                    found.append((inner, is_indirect or inner.kind == "pointer"))
        return found

    def _members(self) -> "Iterator[tuple[str, Type, bool]]":
        node, file, _ = self.pointee()._underlying()
        if node.type != "struct_type":
            return
        for field in (each for listed in items(node) for each in items(listed)):
            declared = Type(part(field, "type"), file)
            for name in names(field):
                yield name, declared, False
            if not names(field):
                inner = declared._replace(wrapper="pointer" if text(field)[:1] == "*" else "")
                yield declared.name.rpartition(".")[2], inner, True

    def _named(self) -> Node:
        node = unwrapped(self.node)
        if node.type == "pointer_type" and items(node):
            node = items(node)[0]
        return part(node, "type") if node.type == "generic_type" else node

    def _home(self) -> tuple[Members | None, str]:
        path, _, name = self.name.rpartition(".")
        return (self.file.packages.get(path) if path else self.file.package), name

    def _underlying(self) -> "Type":
        current = self._replace(node=unwrapped(self.node))
        for _ in range(_LONGEST_CHAIN):
            if current.wrapper or current.node.type == "pointer_type":
                break
            package, name = current._home()
            if not package or name not in package.types:
                break
            current = Type(*package.types[name])
        return current
