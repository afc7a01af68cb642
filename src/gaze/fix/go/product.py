"""What the project declares that an assertion may use: getters, sentinels, constants, names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from tree_sitter import Node

from gaze.fix.go.syntax import assigned, callee, calls, field, imports, items, of_type
from gaze.languages.go.layout import Package, folder_of
from gaze.languages.go.source import Source, text

_FUNCTIONS = ("function_declaration", "method_declaration")
_HARMLESS = re.compile(
    r"len|cap|make|new|append|copy|min|max|string|u?int\d*|float\d+|byte|rune|bool|\[\]byte"
    r"|(strings|strconv|math|errors|unicode|utf8|path|bytes)\.\w+|fmt\.(Sprint\w*|Errorf)"
    r"|(slices|maps)\.(Clone|Keys|Values|Contains|Index|Sorted|Collect)"
    r"|.*\.(R?Lock|R?Unlock|Len|Front|Back|Prev|String|Error|Bytes|Load\w*)"
)
_KNOWN_ERRORS = {
    "io": ("EOF", "ErrUnexpectedEOF"),
    "os": ("ErrNotExist", "ErrExist", "ErrPermission"),
    "context": ("Canceled", "DeadlineExceeded"),
    "database/sql": ("ErrNoRows",),
}


class Product:
    """Functions are known by their short names, so all of one name stand or fall together."""

    def __init__(self, packages: Mapping[str, Package], source: Callable[[str], Source]) -> None:
        self.packages = packages
        self._source = source
        self.functions: dict[str, list[Node]] = defaultdict(list)
        for package in packages.values():
            for node in self._declarations(package.sources):
                if node.type in _FUNCTIONS:
                    self.functions[field(node, "name")].append(node)
        self.functions = dict(self.functions)

    def _declarations(self, files: tuple[str, ...]) -> Iterator[Node]:
        return (node for file in files for node in items(self._source(file).root))

    def results(self, name: str) -> list[list[str]]:
        """For each function of this name, what its results are called. Most have no name."""
        found = []
        for function in self.functions.get(name, ()):
            result = function.child_by_field_name("result")
            if result and result.type == "parameter_list":
                groups = (map(text, each.children_by_field_name("name")) for each in items(result))
                found.append([name for group in groups for name in [*group] or [""]])
            else:
                found.append([""] if result else [])
        return found

    def getters(self) -> list[str]:
        """The exported methods that can be called without changing what a test finds next."""
        readers = set(self.functions)
        while writers := {
            name
            for name in readers
            if not all(self._only_reads(each, readers) for each in self.functions[name])
        }:
            readers -= writers
        return sorted(name for name in readers if name[0].isupper())

    def _only_reads(self, function: Node, readers: set[str]) -> bool:
        body = function.child_by_field_name("body")
        if not body or of_type(body, "go_statement", "send_statement", "func_literal"):
            return False
        if any(field(each, "operator") == "<-" for each in of_type(body, "unary_expression")):
            return False
        own, fresh = {"_", *map(text, _result_names(function))}, set()
        for node in of_type(body, "short_var_declaration", "var_declaration", "range_clause"):
            names = list(map(text, assigned(node)))
            own.update(names)
            is_empty = node.type == "var_declaration" and "=" not in text(node)
            if is_empty or field(node, "right").startswith("make("):
                fresh.update(names)
        for node in of_type(body, "assignment_statement", "inc_statement", "dec_statement"):
            for target in map(text, assigned(node) or items(node)):
                if target not in own and re.split(r"[.\[]", target)[0] not in fresh:
                    return False
        for call in calls(body):
            name, first = field(call, "function"), items(call.child_by_field_name("arguments"))[:1]
            is_on_fresh = name.partition(".")[0] in fresh or (
                name.startswith(("fmt.Fprint", "sort.", "slices.Sort"))
                and any(text(each).lstrip("&") in fresh for each in first)
            )
            if not (is_on_fresh or callee(call) in readers or _HARMLESS.fullmatch(name)):
                return False
        return True

    def test_types(self, folder: str) -> list[str]:
        """Those of fakes, whose unexported fields a test may read."""
        roots = (self._source(file).root for file in self.packages[folder].tests)
        return [field(spec, "name") for root in roots for spec in of_type(root, "type_spec")]

    def top_level_names(self, folder: str) -> set[str]:
        package = self.packages[folder]
        nodes = list(self._declarations((*package.sources, *package.tests)))
        specs = (s for node in nodes if node.type not in _FUNCTIONS for s in _specs(node))
        functions = (node for node in nodes if node.type == "function_declaration")
        return {
            text(n) for each in (*specs, *functions) for n in each.children_by_field_name("name")
        }

    def named_values(self, test: Source) -> Iterator[str]:
        """Sentinels and typed constants, as this test file would spell them."""
        for prefix, node in self._visible(test):
            specs = _specs(node)
            is_enumeration = node.type == "const_declaration" and any(
                field(s, "type") for s in specs
            )
            for name in (text(n) for spec in specs for n in spec.children_by_field_name("name")):
                is_sentinel = node.type == "var_declaration" and name.startswith("Err")
                if is_sentinel or (is_enumeration and name[0].isupper()):
                    yield prefix + name
        for name, path in imports(test.root).items():
            if name not in ("_", "."):
                yield from (f"{name}.{each}" for each in _KNOWN_ERRORS.get(path, ()))

    def _visible(self, test: Source) -> Iterator[tuple[str, Node]]:
        own = self.packages[folder_of(test.file)]
        if not package_name(test).endswith("_test"):
            yield from (("", node) for node in self._declarations(own.sources))
        prefixes = {path: f"{name}.".lstrip(".") for name, path in imports(test.root).items()}
        for package in self.packages.values():
            if (prefix := prefixes.get(package.import_path, "_.")) != "_.":
                yield from ((prefix, node) for node in self._declarations(package.sources))


def package_name(source: Source) -> str:
    clause = next((each for each in items(source.root) if each.type == "package_clause"), None)
    return text(clause).rpartition(" ")[2]


def _specs(declaration: Node) -> list[Node]:
    within = items(declaration)
    within = items(within[0]) if within and within[0].type == "var_spec_list" else within
    return [each for each in within if each.type in ("var_spec", "const_spec", "type_spec")]


def _result_names(function: Node) -> Iterator[Node]:
    for result in items(function.child_by_field_name("result")):
        yield from result.children_by_field_name("name")
