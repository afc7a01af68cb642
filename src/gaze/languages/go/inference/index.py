"""What each package declares, and as much of Go's typing as it takes to resolve a call."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.go.layout import Layout
from gaze.languages.go.source import Source, SourceCache, text

_WRAPPERS = ("pointer_type", "parenthesized_type", "generic_type", "type_elem")
_LONGEST_TYPE_CHAIN = 8


@dataclass(eq=False)
class File:
    source: Source
    package: str
    """The import path, with `_test` after it for an external test package."""
    is_test: bool
    imports: dict[str, str] = field(default_factory=dict)
    dot_imports: list[str] = field(default_factory=list)


class Type(NamedTuple):
    node: Node
    file: File

    def part(self, name: str) -> "Type | None":
        child = self.node.child_by_field_name(name)
        return Type(child, self.file) if child else None


@dataclass(eq=False)
class Routine:
    """A function, method or function literal; or a file, for its initialisers."""

    node: Node
    file: File

    @property
    def name(self) -> str:
        return text(self.node.child_by_field_name("name"))

    def declared(self, part: str) -> list[tuple[str, Type]]:
        return parameters(Type(self.node, self.file), part)


@dataclass(eq=False)
class Named:
    definition: Type
    methods: dict[str, Routine] = field(default_factory=dict)


@dataclass(eq=False)
class Global:
    spec: Node
    position: int
    file: File


Member = Routine | Named | Global


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def specs(declaration: Node) -> Iterator[Node]:
    for child in children(declaration):
        yield from children(child) if child.type.endswith("_list") else (child,)


def parameters(signature: Type, part: str) -> list[tuple[str, Type]]:
    """The names and types of the `receiver`, the `parameters` or the `result`."""
    listed = signature.part(part)
    if listed is None or listed.node.type != "parameter_list":
        return [("", listed)] if listed else []
    return [
        (name, Type(declared, signature.file))
        for parameter in children(listed.node)
        if (declared := parameter.child_by_field_name("type"))
        for name in [text(name) for name in parameter.children_by_field_name("name")] or [""]
    ]


def bare(of: Type) -> Type:
    """Without pointers, parentheses and type arguments."""
    node = of.node
    while node.type in _WRAPPERS and node.named_children:
        node = node.named_children[0]
    return Type(node, of.file)


def short_name(of: Type | None) -> str:
    return text(bare(of).node).rpartition(".")[2] if of else ""


class Index:
    def __init__(self, layout: Layout, sources: SourceCache) -> None:
        self.files: list[File] = []
        self.routines: list[Routine] = []
        self.members: dict[tuple[str, str], Member] = {}
        self._methods: defaultdict[str, list[tuple[Named, Routine]]] = defaultdict(list)
        self._implementing: dict[tuple[Named | None, str], list[Routine]] = {}
        self._package_names: dict[str, str] = {}
        for package in layout.packages:
            for path in (*package.sources, *package.tests):
                if source := sources.get(path):
                    self._add_file(source, package.import_path, path in package.tests)
        for file in self.files:
            self._add_declarations(file)
        for routine in self.routines:
            for _, receiver in routine.declared("receiver"):
                if owner := self.named(receiver):
                    owner.methods[routine.name] = routine
                    self._methods[routine.name].append((owner, routine))

    def _add_file(self, source: Source, path: str, is_test: bool) -> None:
        clauses = (node for node in children(source.root) if node.type == "package_clause")
        name = text(next(clauses, None)).rpartition(" ")[2]
        path += "_test" if is_test and name.endswith("_test") else ""
        self._package_names[path] = name
        self.files.append(File(source, path, is_test))

    def _add_declarations(self, file: File) -> None:
        for node in children(file.source.root):
            if node.type in ("function_declaration", "method_declaration"):
                self.routines.append(routine := Routine(node, file))
                if node.type == "function_declaration":
                    self.members.setdefault((file.package, routine.name), routine)
            elif node.type == "type_declaration":
                self.add_types(node, file)
            elif node.type == "var_declaration":
                for spec in specs(node):
                    for position, name in enumerate(spec.children_by_field_name("name")):
                        self.members[file.package, text(name)] = Global(spec, position, file)
            elif node.type == "import_declaration":
                for spec in specs(node):
                    self._add_import(spec, file)

    def _add_import(self, spec: Node, file: File) -> None:
        path = text(spec.child_by_field_name("path")).strip('"`')
        name = text(spec.child_by_field_name("name")) or self._package_names.get(path)
        if name == ".":
            file.dot_imports.append(path)
        else:
            file.imports[name or library_name(path)] = path

    def add_types(self, declaration: Node, file: File) -> None:
        for spec in specs(declaration):
            if definition := Type(spec, file).part("type"):
                key = file.package, text(spec.child_by_field_name("name"))
                known = self.members.get(key)
                if known is None or (isinstance(known, Named) and not known.methods):
                    self.members[key] = Named(definition)

    def lookup(self, name: str, file: File) -> Member | None:
        qualifier, _, name = name.rpartition(".")
        places = [file.imports.get(qualifier, "")] if qualifier else [file.package]
        found = (self.members.get((place, name)) for place in places + file.dot_imports)
        return next(filter(None, found), None)

    def named(self, of: Type | None) -> Named | None:
        if of is None or (node := bare(of).node).type.endswith(("struct_type", "interface_type")):
            return None
        found = self.lookup(text(node), of.file)
        return found if isinstance(found, Named) else None

    def underlying(self, of: Type | None) -> Type | None:
        for _ in range(_LONGEST_TYPE_CHAIN):
            if not (named := self.named(of)):
                break
            of = named.definition
        return bare(of) if of else None

    def shape(self, of: Type | None) -> str:
        """Such as `struct_type` or `map_type`; empty if the type is unknown."""
        return found.node.type if (found := self.underlying(of)) else ""

    def element(self, of: Type | None) -> Type | None:
        found = self.underlying(of)
        if found and found.node.type in ("type_identifier", "qualified_type"):
            return of  # A variadic parameter is declared by its element.
        return found and (found.part("element") or found.part("value") or of)

    def fields(self, of: Type | None) -> list[tuple[str, Type]]:
        found = self.underlying(of)
        if not found or found.node.type != "struct_type":
            return []
        return [
            (name, declared)
            for member in children(found.node.named_children[0])
            if (declared := Type(member, found.file).part("type"))
            for name in [text(name) for name in member.children_by_field_name("name")]
            or [short_name(declared)]
        ]

    def struct_of(self, method: Routine) -> Named | None:
        receivers = (of for _, of in method.declared("receiver"))
        return next((self.named(of) for of in receivers if self.shape(of) == "struct_type"), None)

    def _with_embedded(self, of: Type | None) -> Iterator[Type]:
        pending, seen = [of] if of else [], set()
        for current in pending:
            if current not in seen:
                seen.add(current)
                yield current
                pending += [
                    declared
                    for _, declared in self.fields(current)
                    if declared.node.parent and not declared.node.parent.child_by_field_name("name")
                ]

    def field(self, of: Type | None, name: str) -> tuple[Named | None, Type] | None:
        """The type that declares a field, and the field's own type."""
        for owner in self._with_embedded(of):
            if declared := dict(self.fields(owner)).get(name):
                return self.named(owner), declared
        return None

    def methods(self, of: Type | None, name: str) -> list[Routine]:
        """What a call of a method may run: one method, or each implementation of an interface."""
        for owner in self._with_embedded(of):
            named = self.named(owner)
            if named and name in named.methods:
                return [named.methods[name]]
            if self.shape(owner) == "interface_type" and name in self._required(owner):
                if named is None or (named, name) not in self._implementing:
                    self._implementing[named, name] = self._implementations(owner, name)
                return self._implementing[named, name]
        return []

    def _implementations(self, interface: Type, name: str) -> list[Routine]:
        required = self._required(interface)
        return [
            method
            for owner, method in self._methods.get(name, ())
            if required <= self._method_names(owner)
        ]

    def _method_names(self, owner: Named) -> set[str]:
        names = set(owner.methods)
        for embedded in self._with_embedded(owner.definition):
            if named := self.named(embedded):
                names |= named.methods.keys() | self._required(embedded)
        return names

    def _required(self, interface: Type, depth: int = 0) -> set[str]:
        found, names = self.underlying(interface), set()
        if found and found.node.type == "interface_type" and depth < _LONGEST_TYPE_CHAIN:
            for member in children(found.node):
                if member.type == "method_elem":
                    names.add(text(member.child_by_field_name("name")))
                else:
                    names |= self._required(Type(member, found.file), depth + 1)
        return names


def library_name(path: str) -> str:
    """The usual name of an imported package: `yaml` for `gopkg.in/yaml.v3` and `x/yaml/v3`."""
    *rest, last = path.split("/")
    if rest and last[0:1] == "v" and last[1:].isdigit():
        last = rest[-1]
    return last.partition(".")[0].removeprefix("go-")
