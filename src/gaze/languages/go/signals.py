"""Gather, across a project, the facts from which effects are classified."""

from collections import defaultdict

from tree_sitter import Node

from gaze.languages.go.declared_types import Type
from gaze.languages.go.functions import Declaration
from gaze.languages.go.outline import File, Members, doc_comment
from gaze.languages.go.signatures import is_exported, items, parameters, part
from gaze.languages.go.source import descendants, text
from gaze.model.code import Effect
from gaze.project.documents import Mentions
from gaze.score.classify import FunctionFacts, Text

_Shape = tuple[str, int, int]
"""A method's name, and how many parameters and results it has."""
_Name = tuple[str, str]
"""An import path and a name in it. A method's name starts with a dot."""

_STANDARD_INTERFACES: dict[str, set[_Shape]] = {
    "error": {("Error", 0, 1)},
    "fmt.Stringer": {("String", 0, 1)},
    "io.Reader": {("Read", 1, 2)},
    "io.Writer": {("Write", 1, 2)},
    "io.Closer": {("Close", 0, 1)},
    "sort.Interface": {("Len", 0, 1), ("Less", 2, 1), ("Swap", 2, 0)},
    "http.Handler": {("ServeHTTP", 2, 0)},
    "json.Marshaler": {("MarshalJSON", 0, 2)},
    "json.Unmarshaler": {("UnmarshalJSON", 1, 1)},
    "encoding.TextMarshaler": {("MarshalText", 0, 2)},
    "encoding.TextUnmarshaler": {("UnmarshalText", 1, 1)},
    "sql.Scanner": {("Scan", 1, 1)},
    "driver.Valuer": {("Value", 0, 2)},
}


class Signals:
    """Methods are matched by name and shape, as syntax offers nothing firmer."""

    def __init__(self, files: list[File], mentions: Mentions) -> None:
        self._mentions = mentions
        self._interfaces = {**_declared_interfaces(files), **_STANDARD_INTERFACES}
        self._users: defaultdict[_Name, set[str]] = defaultdict(set)
        self._uses: defaultdict[_Name, set[tuple[_Name, bool]]] = defaultdict(set)
        """What each function mentions in its own package, and whether it keeps the result."""
        self._reached: set[_Name] = set()
        self._result_used: set[_Name] = set()
        for file in files:
            self._index(file)
        self._spread_from_public_code()

    def facts(self, function: Declaration, file: File, effects: list[Effect]) -> FunctionFacts:
        package, name = file.package, function.short_name
        owner = (function.receiver or "").lstrip("*")
        key = package.import_path, f".{name}" if owner else name
        qualified = ".".join(filter(None, (package.name, owner, name)))
        texts = [Text(each.path, each.text) for each in self._mentions.of(qualified)]
        if comment := " ".join(doc_comment(function.node)):
            # GoDoc opens with the function's name, whose words are the naming signal's.
            texts.insert(0, Text("its doc comment", comment.replace(name, "", 1)))
        results = [Type(each.type, file).name for each in parameters(function.node, "result")]
        is_public = is_exported(name)
        # What a package variable holds, such as a command's handler, is there for others to call.
        is_published = function.node.type == "func_literal"
        return FunctionFacts(
            name=name,
            public=is_public,
            public_result_type=any(is_exported(each.rpartition(".")[2]) for each in results),
            public_receiver=is_exported(owner),
            interface=self._interface_of(function, package, owner),
            calling_modules=len(self._users[key]) if is_public else 0,
            reaches_public=not is_public and (is_published or key in self._reached),
            result_reaches_public=not is_public and (is_published or key in self._result_used),
            documentation=tuple(texts),
            effect_types=frozenset(effect.type for effect in effects),
            commands=frozenset(effect.target for effect in effects if effect.is_command),
        )

    def _interface_of(self, function: Declaration, package: Members, owner: str) -> str | None:
        if owner not in package.types:
            return None
        methods = {_shape(each.node) for each in package.methods[owner].values()}
        for embedded, _ in Type(*package.types[owner]).with_embedded()[1:]:
            promoted = package.methods.get(embedded.name, {})
            methods |= {_shape(each.node) for each in promoted.values()}
        shape = _shape(function.node)
        declaring = (
            name for name, wanted in self._interfaces.items() if shape in wanted <= methods
        )
        return next(declaring, None)

    def _index(self, file: File) -> None:
        home = file.package.import_path
        imported = [path for path in file.imports.values() if path in file.packages]
        for top in file.source.root.named_children:
            own_name = top.child_by_field_name("name")
            user = home, "." * (top.type == "method_declaration") + text(own_name)
            for node in descendants(top):
                if node.type == "identifier" and node != own_name:
                    if text(node) in file.package.functions:
                        self._uses[user].add(((home, text(node)), _is_kept(node)))
                elif node.type == "selector_expression":
                    name = text(part(node, "field"))
                    if path := file.imports.get(text(part(node, "operand"))):
                        self._users[path, name].add(home)
                        continue
                    self._uses[user].add(((home, f".{name}"), _is_kept(node)))
                    for path in imported:
                        self._users[path, f".{name}"].add(home)

    def _spread_from_public_code(self) -> None:
        # Package-level variables count as public: they publish functions in tables.
        pending = [
            user
            for user in self._uses
            if is_exported(user[1].lstrip(".")) or user[1] in ("", "main", "init")
        ]
        for user in pending:
            for used, is_kept in self._uses.get(user, ()):
                if is_kept:
                    self._result_used.add(used)
                if used not in self._reached:
                    self._reached.add(used)
                    pending.append(used)


def _shape(method: Node) -> _Shape:
    return text(part(method, "name")), len(parameters(method)), len(parameters(method, "result"))


def _declared_interfaces(files: list[File]) -> dict[str, set[_Shape]]:
    return {
        f"{package.name}.{name}": {
            _shape(each) for each in items(node) if each.type == "method_elem"
        }
        for package in dict.fromkeys(file.package for file in files)
        for name, (node, _) in package.types.items()
        if node.type == "interface_type"
    }


def _is_kept(mention: Node) -> bool:
    call = mention.parent
    if call is None or call.type != "call_expression" or call.parent is None:
        return True
    return call.parent.type not in ("expression_statement", "defer_statement", "go_statement")
