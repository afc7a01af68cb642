"""Evaluates Go expressions over abstract values. Subclasses say what a call and a store mean."""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Hashable, Sequence
from functools import reduce

from tree_sitter import Node

from gaze.languages.go.inference import libraries
from gaze.languages.go.inference.graph import Fact, Graph
from gaze.languages.go.inference.index import (
    File,
    Global,
    Index,
    Member,
    Named,
    Routine,
    Type,
    children,
    library_name,
    short_name,
)
from gaze.languages.go.inference.looseness import of_library_call
from gaze.languages.go.inference.values import (
    NO_TRACES,
    Callee,
    Scope,
    Traced,
    Traces,
    either,
    joined,
    keyed,
    loosened,
    traced,
)
from gaze.languages.go.source import text

_BUILT_IN = frozenset({"len", "cap", "copy", "delete", "clear", "close", "recover", "panic"})
_FIELD_DEPTH = 3


class Expressions(ABC):
    def __init__(self, index: Index, graph: Graph, file: File) -> None:
        self.index, self.graph, self.file = index, graph, file
        self.scope: Scope = ChainMap()

    @abstractmethod
    def read(self, place: Fact, holder: Traced) -> Traces: ...

    @abstractmethod
    def read_variable(self, value: Traced) -> Traced: ...

    @abstractmethod
    def read_global(self, variable: Global) -> Traced: ...

    @abstractmethod
    def function_value(self, callee: Callee) -> Traced: ...

    @abstractmethod
    def construct(self, node: Node, of: Type | None, parts: list[tuple[str, Traced]]) -> Traced: ...

    @abstractmethod
    def invoke(self, node: Node, callee: Callee, arguments: list[Traced]) -> list[Traced]: ...

    @abstractmethod
    def call_unknown(
        self, node: Node, function: Traced, arguments: list[Traced]
    ) -> list[Traced]: ...

    @abstractmethod
    def change(self, target: Node, traces: Traces) -> None:
        """Add to what an expression refers to, without replacing it."""

    def value(self, node: Node | None) -> Traced:
        if node is None:
            return Traced()
        field = node.child_by_field_name
        match node.type:
            case "identifier":
                return self._name(text(node))
            case "selector_expression":
                return self._select(node)
            case "call_expression":
                return next(iter(self.call(node)), Traced())
            case "composite_literal":
                return self._literal(field("body"), Type(node, self.file).part("type"))
            case "func_literal":
                return self.function_value(Callee(Routine(node, self.file), self.scope))
            case "unary_expression" if text(field("operator")) in "&*":
                return self.value(field("operand"))
            case "unary_expression" if text(field("operator")) == "<-":
                return self.element(self.value(field("operand")))
            case "index_expression":
                found = self.element(self.value(field("operand")))
                traces = self.narrowed(found.traces, _literal_key(field("index")))
                return found._replace(traces=traces | self.value(field("index")).traces)
            case "slice_expression":
                found, *bounds = map(self.value, children(node))
                return found._replace(traces=found.traces | joined(bounds))
            case "type_conversion_expression" if generic := self._generic_function(node):
                return self.invoke(node, Callee(generic), [self.value(field("operand"))])[0]
            case "type_conversion_expression" if table := self._function_table(node):
                function, arguments = self.element(table), [self.value(field("operand"))]
                return next(iter(self._call_value(node, function, arguments)), Traced())
            case "type_assertion_expression" | "type_conversion_expression":
                declared = Type(node, self.file).part("type")
                return self.value(field("operand"))._replace(type=declared)
            case "parenthesized_expression" | "variadic_argument" | "literal_element":
                return self.value(children(node)[0])
            case "binary_expression" | "unary_expression" | "expression_list":
                return Traced(joined(map(self.value, _operands(node))))
        return Traced()

    def values(self, nodes: Sequence[Node], wanted: int) -> list[Traced]:
        """Spreads the results of a call, and the `v, ok` forms."""
        if len(nodes) == 1 and nodes[0].type == "call_expression":
            found = self.call(nodes[0])
        else:
            found = [self.value(node) for node in nodes]
        return found + [Traced(joined(found))] * (wanted - len(found))

    def narrowed(self, traces: Traces, key: str) -> Traces:
        """Only a test's own code is followed so closely."""
        return keyed(traces, key) if key and self.file.is_test else traces

    def argument(self, callee: Hashable, position: int) -> Traces:
        self.graph.depends["argument", callee, position].add(self.graph.loosely(("entry", callee)))
        return traced(("argument", callee, position))

    def element(self, collection: Traced) -> Traced:
        traces = collection.traces
        if self.index.shape(collection.type) == "channel_type":
            traces |= self.read(("medium", "channel"), collection)
        elif owner := self.index.named(collection.type):
            traces |= self.read(("field", owner, "[]"), collection)
        return collection._replace(traces=traces, type=self.index.element(collection.type))

    def whole(self, value: Traced) -> Traces:
        """With every field, as a comparison or an encoder sees it."""
        traces, level, seen = value.traces, [value.type], set()
        for _ in range(_FIELD_DEPTH):
            types, level = level, []
            for of in types:
                if (owner := self.index.named(of)) in seen:
                    continue
                seen |= {owner} if owner else set()
                if self.index.shape(of) in ("slice_type", "array_type", "map_type"):
                    level.append(self.index.element(of))
                for name, declared in self.index.fields(of) if owner else ():
                    traces |= self.read(("field", owner, name), value)
                    level.append(declared)
        return traces

    def _name(self, name: str) -> Traced:
        if variable := self.scope.get(name):
            return self.read_variable(variable.value)
        if member := self.index.lookup(name, self.file):
            return self._member(member)
        if path := self.file.imports.get(name):
            return Traced(library=library_name(path))
        return Traced(library=name if name in _BUILT_IN else "")

    def _member(self, member: Member) -> Traced:
        if isinstance(member, Routine):
            return self.function_value(Callee(member))
        return self.read_global(member) if isinstance(member, Global) else Traced()

    def declared(self, node: Node | None) -> Member | None:
        """What a plain or qualified name means at package level, unless a local hides it."""
        if node is None or node.type not in ("identifier", "selector_expression"):
            return None
        name = text(node)
        qualifier, dot, _ = name.partition(".")
        if qualifier in self.scope or (dot and qualifier not in self.file.imports):
            return None
        return self.index.lookup(name, self.file)

    def _generic_function(self, node: Node) -> Routine | None:
        """The grammar reads `F[T](x)` as a conversion."""
        name = text(node.child_by_field_name("type")).partition("[")[0]
        found = self.index.lookup(name, self.file)
        return found if isinstance(found, Routine) and found.declared("result") else None

    def _function_table(self, node: Node) -> Traced | None:
        """The grammar reads `table[key](x)` as a conversion too."""
        name, bracket, _ = text(node.child_by_field_name("type")).partition("[")
        is_variable = name in self.scope or isinstance(self.index.lookup(name, self.file), Global)
        return self._name(name) if bracket and is_variable else None

    def _select(self, node: Node) -> Traced:
        if member := self.declared(node):
            return self._member(member)
        holder = self.value(node.child_by_field_name("operand"))
        name = text(node.child_by_field_name("field"))
        if methods := self.index.methods(holder.type, name):
            callees = tuple(Callee(method, None, holder, len(methods) > 1) for method in methods)
            return Traced(holder.traces, callees=callees)
        if found := self.index.field(holder.type, name):
            owner, declared = found
            place = ("field", owner, name) if owner else holder.place
            traces = holder.traces | (self.read(place, holder) if place else NO_TRACES)
            callees = holder.callees if self.index.shape(declared) == "function_type" else ()
            return self.read_variable(
                Traced(traces, declared, None, holder.object, callees, "", place)
            )
        library = f"{holder.library or short_name(holder.type)}.{name}"
        is_called = node.parent is not None and node.parent.type == "call_expression"
        traces = holder.traces if is_called else self.narrowed(holder.traces, name)
        library = f"Body.{name}" if holder.library.endswith(".Body") else library
        return Traced(traces, object=holder.object, library=library, place=holder.place)

    def _literal(self, body: Node | None, of: Type | None) -> Traced:
        fields, parts = self.index.fields(of), []
        for position, element in enumerate(children(body)):
            *key, content = children(element) if element.type == "keyed_element" else [element]
            name = text(key[0]) if key else fields[position][0] if position < len(fields) else ""
            inner = next(iter(children(content)), content)
            if inner.type == "literal_value":
                part = self._literal(inner, dict(fields).get(name) or self.index.element(of))
            else:
                part = self.value(inner)
            parts.append((name if fields else "", part))
        return self.construct(body, of, parts) if body else Traced(type=of)

    def call(self, node: Node) -> list[Traced]:
        callee = node.child_by_field_name("function")
        given = children(node.child_by_field_name("arguments"))
        if callee and callee.type == "index_expression":
            generic = callee.child_by_field_name("operand")
            callee = generic if isinstance(self.declared(generic), Routine) else callee
        member = self.declared(callee)
        if callee and isinstance(member, Named):
            return [self.values(given, 1)[0]._replace(type=Type(callee, self.file))]
        if given and not member and text(callee) in ("new", "make"):
            return [self.construct(node, Type(given[0], self.file), [])]
        if isinstance(member, Routine):
            return self.invoke(node, Callee(member), self.values(given, 0))
        function, arguments = self.value(callee), self.values(given, 0)
        if node.child_by_field_name("type_arguments") and not function.library:
            function = self.element(function)  # The grammar reads `table[key](x, y)` as generic.
        if arguments and text(callee) == "append":
            parts = [("", argument) for argument in arguments]
            return [self.construct(node, arguments[0].type, parts)]
        return self._call_value(node, function, arguments)

    def _call_value(self, node: Node, function: Traced, arguments: list[Traced]) -> list[Traced]:
        if function.callees:
            return self.invoke_any(node, function.callees, arguments)
        return self.call_unknown(node, function, arguments)

    def invoke_any(
        self, node: Node, callees: Sequence[Callee], given: list[Traced]
    ) -> list[Traced]:
        outcomes = [self.invoke(node, callee, given) for callee in callees]
        return [reduce(either, column) for column in zip(*filter(None, outcomes), strict=False)]

    def call_library(self, node: Node, function: Traced, arguments: list[Traced]) -> Traced:
        """The result as an error. Its `success` is what other results and filled values hold."""
        failures = NO_TRACES
        name, traces = function.library, function.traces | joined(arguments)
        for argument in arguments if name not in _BUILT_IN else ():
            callees = [
                Callee(method, receiver=argument)
                for wanted in libraries.methods_called_by(name)
                for method in self.index.methods(argument.type, wanted)
            ]
            for callee in callees:
                for result in self.invoke(node, callee, arguments):
                    traces, failures = traces | result.if_nil(), failures | result.traces
                traces |= self.element(argument).traces
            if not callees and not libraries.decodes(name):
                traces |= self.whole(argument)
        if medium := libraries.medium_read_by(name):
            traces |= self.read(("medium", medium), Traced())
        if libraries.decodes(name):
            traces = frozenset(trace._replace(unwrapped=True) for trace in traces)
        given = children(node.child_by_field_name("arguments"))
        if name.endswith((".Get", ".Values")) and len(given) == 1 and "Header" in text(node):
            traces = self.narrowed(traces, _literal_key(given[0]) or text(given[0]).split(".")[-1])
        traces = loosened(traces, of_library_call(name))
        for position, target in enumerate(given):
            if (
                (position == 0 and libraries.changes_first_argument(name))
                or (position == len(given) - 1 and libraries.decodes(name))
                or (text(target).startswith("&") and libraries.fills_pointers(name))
            ):
                self.change(target, traces)
        return Traced(traces | failures, success=traces)


def _operands(node: Node) -> list[Node]:
    """Flattened, since a long chain of `+` would overflow the stack."""
    found, pending = [], children(node)
    while pending:
        if (operand := pending.pop(0)).type == "binary_expression":
            pending[:0] = children(operand)
        else:
            found.append(operand)
    return found


def _literal_key(node: Node | None) -> str:
    return text(node)[1:-1] if node and node.type == "interpreted_string_literal" else ""
