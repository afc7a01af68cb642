"""What the names of one file refer to, as far as it decides whether an edit compiles."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from gaze.languages.go.operators.change import parts
from gaze.languages.go.source import descendants, text

_FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")
_SCOPES = (
    *_FUNCTIONS,
    *("source_file", "statement_list", "if_statement", "for_statement", "communication_case"),
    *("expression_switch_statement", "type_switch_statement", "function_type", "method_elem"),
)
_DECLARED_FIELD = {
    "short_var_declaration": "left",
    "range_clause": "left",
    "receive_statement": "left",
    "type_switch_statement": "alias",
}
_PARAMETERS = ("parameter_declaration", "variadic_parameter_declaration")


@dataclass
class Binding:
    scope: Node
    visible_from: int
    must_be_used: bool
    type: Node | None = None
    value: Node | None = None
    import_path: str | None = None
    uses: list[int] = field(default_factory=list)


class Names:
    def __init__(self, root: Node) -> None:
        self._bindings: defaultdict[str, list[Binding]] = defaultdict(list)
        self._targets: set[int] = set()
        nodes = list(descendants(root))
        for node in nodes:
            for name, binding in self._declared(node, root):
                # `:=` assigns a name that its scope has already.
                if all(each.scope != binding.scope for each in self._bindings[name]):
                    self._bindings[name].append(binding)
        for node in nodes:
            if used := self._read_by(node):
                used.uses.append(node.start_byte)

    def binding(self, name: Node) -> Binding | None:
        candidates = self._bindings.get(text(name), ())
        visible = [b for b in candidates if b.visible_from <= name.start_byte < b.scope.end_byte]
        return max(visible, key=lambda each: each.visible_from, default=None)

    def are_needed(self, nodes: list[Node]) -> bool:
        """Whether removing these neighbours leaves a variable, import or label unused."""
        has_label = any(each.type == "label_name" for top in nodes for each in descendants(top))
        return has_label or bool(self.last_uses(nodes))

    def last_uses(self, nodes: list[Node]) -> list[Node]:
        """Where these neighbours name a variable or import that nothing else uses."""
        start, end, found = nodes[0].start_byte, nodes[-1].end_byte, []
        for node in (each for top in nodes for each in descendants(top)):
            read = self._read_by(node)
            is_outer = read and read.must_be_used and read.visible_from <= start
            if read and is_outer and start <= read.uses[0] and read.uses[-1] < end:
                found.append(node)
        return found

    def _read_by(self, node: Node) -> Binding | None:
        is_name = node.type in ("identifier", "package_identifier")
        return self.binding(node) if is_name and node.start_byte not in self._targets else None

    def _declared(self, node: Node, root: Node) -> Iterator[tuple[str, Binding]]:
        if node.type == "import_spec":
            path, alias = text(node.child_by_field_name("path"))[1:-1], parts(node)[:-1]
            self._targets.update(each.start_byte for each in alias)
            name = text(alias[0]) if alias else re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2]
            yield name, Binding(root, 0, True, import_path=path)
        elif node.type == "assignment_statement" and any(c.type == "=" for c in node.children):
            targets = parts(node.child_by_field_name("left"))
            self._targets.update(each.start_byte for each in targets if each.type == "identifier")
        elif names := _declared_names(node):
            yield from self._variables(node, names)

    def _variables(self, node: Node, names: list[Node]) -> Iterator[tuple[str, Binding]]:
        scope = node
        while scope.type not in _SCOPES and scope.parent:
            scope = scope.parent
        is_local = scope.type != "source_file"
        must_be_used = is_local and node.type not in (*_PARAMETERS, "const_spec")
        right = node.child_by_field_name("right") or node.child_by_field_name("value")
        visible_from = (right or node).end_byte if is_local else 0
        values = parts(right) if right and right.type == "expression_list" else []
        is_variadic = node.type == "variadic_parameter_declaration"
        declared_type = None if is_variadic else node.child_by_field_name("type")
        for position, name in enumerate(names):
            self._targets.add(name.start_byte)
            value = values[position] if len(values) == len(names) else None
            yield text(name), Binding(scope, visible_from, must_be_used, declared_type, value)


def _declared_names(node: Node) -> list[Node]:
    if node.type in (*_PARAMETERS, "var_spec", "const_spec"):
        return [each for each in node.children_by_field_name("name") if each.is_named]
    if node.type in _DECLARED_FIELD and any(each.type == ":=" for each in node.children):
        return parts(node.child_by_field_name(_DECLARED_FIELD[node.type]))
    return []


def enclosing_function(node: Node) -> Node | None:
    outer = node.parent
    while outer and outer.type not in _FUNCTIONS:
        outer = outer.parent
    return outer
