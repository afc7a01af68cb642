"""What the files and packages of a project declare at their top level."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.go.functions import declarations
from gaze.languages.go.layout import Layout
from gaze.languages.go.signatures import items, names, part
from gaze.languages.go.source import Source, SourceCache, first_line, last_line, text

_GROUPS = ("_declaration", "_spec_list")
_MAJOR_VERSION = re.compile(r"[/.]v\d+$")


class Declared(NamedTuple):
    node: Node
    file: "File"


class Members:
    """Of one package."""

    def __init__(self, import_path: str) -> None:
        self.import_path = import_path
        self.name = ""
        self.types: dict[str, Declared] = {}
        self.variables: dict[str, Declared] = {}
        self.functions: dict[str, Declared] = {}
        self.methods: dict[str, dict[str, Declared]] = {}
        """By the name of the receiver's type."""


class File:
    def __init__(self, source: Source, package: Members, packages: dict[str, Members]) -> None:
        self.source = source
        self.package = package
        self.packages = packages
        """All of the project's, by import path."""
        self.declarations = declarations(source)
        self.imports: dict[str, str] = {}
        self._declare()

    def _declare(self) -> None:
        package = self.package
        for spec in _specs(self.source.root):
            if spec.type == "package_clause":
                package.name = "".join(map(text, items(spec)))
            elif spec.type in ("type_spec", "type_alias"):
                package.types[text(part(spec, "name"))] = Declared(part(spec, "type"), self)
            elif spec.type == "var_spec":
                package.variables.update(dict.fromkeys(names(spec), Declared(spec, self)))
        for each in self.declarations:
            owner = (each.receiver or "").lstrip("*")
            home = package.methods.setdefault(owner, {}) if owner else package.functions
            # A literal within a variable's value cannot be called by the variable's name.
            holder = each.node.parent and each.node.parent.parent
            if each.node.type != "func_literal" or (holder and holder.type == "var_spec"):
                home[each.short_name] = Declared(each.node, self)

    def resolve_imports(self) -> None:
        """Once every package knows its own name."""
        for spec in _specs(self.source.root):
            if spec.type == "import_spec":
                path = text(part(spec, "path")).strip('"`')
                usual = _MAJOR_VERSION.sub("", path).rpartition("/")[2].removeprefix("go-")
                known = self.packages[path].name if path in self.packages else usual
                self.imports[text(spec.child_by_field_name("name")) or known] = path


def outline(layout: Layout, sources: SourceCache) -> list[File]:
    packages = {each.import_path: Members(each.import_path) for each in layout.packages}
    files = [
        File(source, packages[package.import_path], packages)
        for package in layout.packages
        for source in filter(None, map(sources.get, package.sources))
    ]
    for file in files:
        file.resolve_imports()
    return sorted(files, key=lambda file: file.source.file)


def doc_comment(function: Node) -> list[str]:
    """The comments directly above the top-level declaration that holds `function`."""
    node = function
    while node.parent and node.parent.type not in ("source_file", "var_spec_list", "ERROR"):
        node = node.parent
    comments = []
    while (above := node.prev_named_sibling) and above.type == "comment":
        if last_line(above) < first_line(node) - 1:
            break
        comments.append(text(above))
        node = above
    return comments[::-1]


def _specs(parent: Node) -> Iterator[Node]:
    for node in parent.named_children:
        if node.type.endswith(_GROUPS) and not node.child_by_field_name("body"):
            yield from _specs(node)
        else:
            yield node
