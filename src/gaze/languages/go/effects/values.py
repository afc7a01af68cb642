"""What an expression is, and whose memory it reaches, at one point of a function."""

import re
from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.go.declared_types import Type
from gaze.languages.go.outline import Declared, File, Members
from gaze.languages.go.signatures import arguments, items, names, parameters, part, unwrapped
from gaze.languages.go.source import text

HEADERS = "net/http.ResponseWriter.Header"
_DEEPEST = 40
_GETTER = re.compile(r"\{\s*return &?\w+(\.\w+)+\s*\}")
_HELD_BY_VALUE = ("struct", "array")


class Owner(Enum):
    RECEIVER = auto()
    PARAMETER = auto()
    PACKAGE = auto()


class Provenance(NamedTuple):
    type: Type | None = None
    owner: Owner | None = None
    path: str = ""
    """How the owner reaches it: `s.items`."""
    is_shared: bool = False
    """A store here is seen by the owner, rather than made in a copy."""
    maker: str = ""
    """The imported function or variable that it came from: `os.Create`, `os.Stdout`."""
    root: Type | None = None
    """The type of the parameter through which it is reached."""

    @property
    def kind(self) -> str:
        return self.type.kind if self.type else ""

    def element(self) -> "Provenance":
        is_shared = self.is_shared or self.kind not in _HELD_BY_VALUE
        return self._replace(type=self.type.element() if self.type else None, is_shared=is_shared)


class Variable(NamedTuple):
    value: Provenance
    function: Node
    """The function or literal that declares it."""
    is_result: bool = False


class Values:
    def __init__(self, file: File) -> None:
        self.file = file
        self.scopes: list[dict[str, Variable]] = []
        self._depth = 0
        self._known: dict[tuple[Node, int], Provenance] = {}
        """Within one expression, where each link of a chain of calls is asked about repeatedly."""

    def scope_of(self, name: str) -> dict[str, Variable] | None:
        return next((scope for scope in reversed(self.scopes) if name in scope), None)

    def variable(self, name: str) -> Variable | None:
        scope = self.scope_of(name)
        return scope[name] if scope else None

    def imported(self, node: Node) -> str:
        """`os.Remove`, under whatever name `os` is imported; a builtin's name; or nothing."""
        if node.type == "identifier":
            name, package = text(node), self.file.package
            is_own = self.variable(name) or name in package.functions or name in package.variables
            return "" if is_own else name
        if node.type == "selector_expression":
            qualifier = text(part(node, "operand"))
            if qualifier in self.file.imports and not self.variable(qualifier):
                return f"{self.file.imports[qualifier]}.{text(part(node, 'field'))}"
        return ""

    def member(self, node: Node) -> tuple[Members | None, str]:
        """The project's package in which a name, or a qualified name, would be declared."""
        if node.type == "identifier" and not self.variable(text(node)):
            return self.file.package, text(node)
        path, _, name = self.imported(node).rpartition(".")
        return self.file.packages.get(path), name

    def callee(self, function: Node) -> Declared | None:
        if function.type == "index_expression":
            function = part(function, "operand")
        package, name = self.member(function)
        if package:
            return package.functions.get(name)
        if function.type == "selector_expression":
            receiver = self.of(part(function, "operand")).type
            return receiver.method(text(part(function, "field"))) if receiver else None
        return None

    def required(self, function: Node) -> Declared | None:
        """The signature of a method that is called through an interface of the project."""
        is_method = function.type == "selector_expression"
        holder = self.of(part(function, "operand")).type if is_method else None
        return holder.required_method(text(part(function, "field"))) if holder else None

    def of(self, node: Node, position: int = 0) -> Provenance:
        """`position` chooses among the results of a call."""
        if self._depth > _DEEPEST:
            return Provenance()
        if not self._depth:
            self._known.clear()
        if (node, position) not in self._known:
            self._depth += 1
            self._known[node, position] = self._evaluate(unwrapped(node), position)
            self._depth -= 1
        return self._known[node, position]

    def _evaluate(self, node: Node, position: int) -> Provenance:
        if node.type == "call_expression":
            return self._result(node, position)
        match node.type if position == 0 else "":
            case "identifier":
                variable = self.variable(text(node))
                return variable.value if variable else self._global(node)
            case "selector_expression":
                return self._global(node) if self.imported(node) else self._field(node)
            case "index_expression":
                return self.of(part(node, "operand")).element()
            case "slice_expression":
                whole = self.of(part(node, "operand"))
                return Provenance() if whole.kind == "array" and not whole.is_shared else whole
            case "unary_expression":
                return self._unary(part(node, "operator").type, self.of(part(node, "operand")))
            case "type_assertion_expression" | "type_conversion_expression":
                asserted = Type(part(node, "type"), self.file)
                if asserted.name == "" and text(asserted.node) in ("[]byte", "[]rune"):
                    return Provenance(asserted)
                return self.of(part(node, "operand"))._replace(type=asserted)
            case "composite_literal":
                return Provenance(Type(part(node, "type"), self.file))
            case "func_literal":
                return Provenance(Type(node, self.file))
        return Provenance()

    def _global(self, node: Node) -> Provenance:
        package, name = self.member(node)
        if package is None:
            return Provenance(None, Owner.PACKAGE, text(node), True, self.imported(node))
        if name not in package.variables or name == "_":
            return Provenance()
        spec, file = package.variables[name]
        at_top = Values(file)
        at_top._depth = self._depth
        value = at_top.declared(spec)[names(spec).index(name)]
        return Provenance(value.type, Owner.PACKAGE, text(node), True, value.maker)

    def declared(self, spec: Node) -> list[Provenance]:
        """The value of each name of a `var` or `const`."""
        given = self.assigned(len(names(spec)), spec.child_by_field_name("value"))
        written = spec.child_by_field_name("type")
        return [each._replace(type=Type(written, self.file)) if written else each for each in given]

    def assigned(self, count: int, right: Node | None) -> list[Provenance]:
        given = items(right) if right and right.type == "expression_list" else [right]
        if len(given) == count:
            return [self.of(each) if each else Provenance() for each in given]
        first = given[0] if given else None
        return [self.of(first, position) if first else Provenance() for position in range(count)]

    def _field(self, node: Node) -> Provenance:
        base, name = self.of(part(node, "operand")), text(part(node, "field"))
        found, is_indirect = base.type.field(name) if base.type else (None, False)
        is_shared = base.is_shared or is_indirect or base.kind == "pointer"
        # Whatever an untyped alias of a field or an element is, it is likelier a pointer.
        is_shared = is_shared or base.type is None
        return Provenance(found, base.owner, f"{base.path}.{name}", is_shared, root=base.root)

    def _unary(self, operator: str, operand: Provenance) -> Provenance:
        if operator == "*":
            return operand.element()
        if operator != "&":
            return Provenance()
        pointer = operand.type._replace(wrapper="pointer") if operand.type else None
        if operand.type and operand.type.wrapper:
            pointer = None
        return operand._replace(type=pointer) if operand.is_shared else Provenance(pointer)

    def _result(self, call: Node, position: int) -> Provenance:
        function, given = unwrapped(part(call, "function")), arguments(call)
        if text(function).endswith(".Header") and not given:
            declared = self.callee(function)
            if not declared or text(part(declared.node, "result")) == "http.Header":
                return Provenance(maker=HEADERS)
        declared = self.callee(function) or self.required(function)
        results = parameters(declared.node, "result")[position:] if declared else []
        written = Type(results[0].type, declared.file) if declared and results else None
        if function.type == "selector_expression" and not given and _is_getter(function, declared):
            holder = self.of(part(function, "operand"))
            path = f"{holder.path}.{text(part(function, 'field'))}()"
            if holder.owner and not holder.maker:
                return Provenance(written, holder.owner, path, root=holder.root)
        if declared:
            return Provenance(written)
        name = self.imported(function)
        if name in ("make", "new") and given:
            return Provenance(Type(given[0], self.file, "pointer" if name == "new" else ""))
        if name == "append" and given:
            return self.of(given[0])
        if given and name in _VIEWS:
            return self.of(given[0])._replace(type=None, maker=name)
        if given and function.type == "unary_expression":
            # A conversion to a pointer type reads as a call.
            return self.of(given[0])._replace(type=None)
        if function.type == "selector_expression" and not name:
            receiver, method = self.of(part(function, "operand")), text(part(function, "field"))
            made_by = receiver.maker or (receiver.type.name if receiver.type else "")
            if made_by.startswith("reflect."):
                return receiver._replace(type=None, maker=made_by)
            return Provenance(maker=f"{made_by}.{method}" if made_by else "")
        return Provenance(maker=name if position == 0 or name.startswith("context.") else "")


def _is_getter(method: Node, declared: Declared | None) -> bool:
    """Whether it gives out a part of its receiver, as a web framework's context does."""
    body = text(declared.node.child_by_field_name("body")) if declared else ""
    return text(part(method, "field")) in ("Request", "Response") or bool(_GETTER.fullmatch(body))


# What these return writes through to their first argument.
_VIEWS = {
    *("bufio.NewWriter", "bufio.NewWriterSize", "compress/gzip.NewWriter", "unsafe.Pointer"),
    *("encoding/json.NewEncoder", "encoding/xml.NewEncoder", "encoding/gob.NewEncoder"),
    *("encoding/csv.NewWriter", "text/tabwriter.NewWriter", "reflect.ValueOf", "reflect.Indirect"),
}
