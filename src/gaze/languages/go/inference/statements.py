"""Walks Go statements, keeping scopes and the conditions under which each statement runs."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.go.inference.assertions import CASES
from gaze.languages.go.inference.expressions import Expressions
from gaze.languages.go.inference.graph import Graph
from gaze.languages.go.inference.index import File, Index, Type, children, specs
from gaze.languages.go.inference.values import NO_TRACES, Traced, Traces, Variable, joined
from gaze.languages.go.source import text

_EXITS = ("return_statement", "continue_statement", "break_statement", "goto_statement")


class Guard(NamedTuple):
    """A condition that holds in a branch."""

    traces: Traces
    node: Node | None = None
    is_loop: bool = False


class Statements(Expressions):
    def __init__(self, index: Index, graph: Graph, file: File) -> None:
        super().__init__(index, graph, file)
        self.guards: list[Guard] = []
        self.passed = NO_TRACES
        """The conditions of earlier branches that leave the function or the loop."""

    @abstractmethod
    def declare(self, name: str, value: Traced, at: Node | None) -> None: ...

    @abstractmethod
    def assign(self, target: Node, value: Traced) -> None: ...

    @abstractmethod
    def leave(self, node: Node) -> None: ...

    @abstractmethod
    def condition(self, node: Node, branch: Node | None) -> tuple[Traces, Traces]:
        """What decides that it is true, and what decides that it is false."""

    def perform(self, node: Node) -> None:
        """An expression whose value is dropped, or a `go`, `defer` or send statement."""
        if node.type == "send_statement":
            channel, sent = children(node)
            self.change(channel, self.value(sent).traces)
        else:
            self.value(children(node)[0])

    def control(self) -> Traces:
        return self.passed.union(*(guard.traces for guard in self.guards))

    def root_variable(self, node: Node | None) -> Variable | None:
        while node and node.type != "identifier":
            inner = node.child_by_field_name("operand") or node.child_by_field_name("arguments")
            node = inner or next(iter(children(node)), None)
        return self.scope.get(text(node))

    @contextmanager
    def nested(self, guard: Guard | None = None) -> Iterator[None]:
        scope, guards = self.scope, self.guards
        self.scope, self.guards = scope.new_child(), [*guards, guard] if guard else guards
        try:
            yield
        finally:
            self.scope, self.guards = scope, guards

    def run(self, node: Node | None) -> None:
        if node is None:
            return
        match node.type:
            case "block":
                with self.nested():
                    self._run_all(children(node))
            case "statement_list" | "labeled_statement":
                self._run_all(children(node))
            case "expression_statement" | "go_statement" | "defer_statement" | "send_statement":
                self.perform(node)
            case "short_var_declaration" | "assignment_statement" | "receive_statement":
                self._assignment(node)
            case "inc_statement" | "dec_statement":
                self.assign(children(node)[0], self.value(children(node)[0]))
            case "var_declaration" | "const_declaration":
                for spec in specs(node):
                    for name, value in self.initial_values(spec):
                        self.declare(text(name), value, name)
            case "type_declaration":
                self.index.add_types(node, self.file)
            case "return_statement":
                self.leave(node)
            case "if_statement":
                self._if(node)
            case "for_statement":
                self.loop(node)
            case "expression_switch_statement" | "type_switch_statement" | "select_statement":
                self._switch(node)

    def _run_all(self, nodes: list[Node]) -> None:
        for node in nodes:
            self.run(node)

    def initial_values(self, spec: Node) -> list[tuple[Node, Traced]]:
        names = [name for name in spec.children_by_field_name("name") if name.is_named]
        declared = Type(spec, self.file).part("type")
        if given := children(spec.child_by_field_name("value")):
            found = self.values(given, len(names))
        else:
            found = [self.construct(spec, declared, []) for _ in names]
        typed = [value._replace(type=value.type or declared) for value in found]
        return list(zip(names, typed, strict=False))

    def _assignment(self, node: Node) -> None:
        targets = children(node.child_by_field_name("left"))
        right = node.child_by_field_name("right")
        given = children(right) if right and right.type == "expression_list" else [right or node]
        self._bind(node, targets, self.values(given, len(targets)))

    def _bind(self, node: Node, targets: list[Node], values: list[Traced]) -> None:
        operators = {child.type for child in node.children}
        for target, value in zip(targets, values, strict=False):
            if text(target) == "_":
                continue
            if ":=" in operators and text(target) not in self.scope.maps[0]:
                self.declare(text(target), value, target)
            elif operators & {"=", ":="}:
                self.assign(target, value)
            else:
                self.assign(target, Traced(value.traces | self.value(target).traces))

    def _if(self, node: Node) -> None:
        field = node.child_by_field_name
        with self.nested():
            self.run(field("initializer"))
            holds, fails = self.condition(field("condition") or node, field("consequence"))
            for branch, traces in ((field("consequence"), holds), (field("alternative"), fails)):
                with self.nested(Guard(traces, field("condition"))):
                    self.run(branch)
            if _exits(field("consequence")) or _exits(field("alternative")):
                self.passed |= fails

    def loop(self, node: Node) -> None:
        header, update, traces = children(node)[0], None, NO_TRACES
        field = header.child_by_field_name
        with self.nested():
            if header.type == "range_clause":
                ranged = self.value(field("right"))
                traces, item = ranged.traces, self.element(ranged)
                first = item if self.index.shape(ranged.type) == "channel_type" else Traced(traces)
                self._bind(header, children(field("left")), [first, item])
            elif header.type == "for_clause":
                self.run(field("initializer"))
                traces, update = self.value(field("condition")).traces, field("update")
            else:
                traces = self.value(header).traces
            with self.nested(Guard(traces, is_loop=True)):
                self.run(node.child_by_field_name("body"))
                self.run(update)

    def _switch(self, node: Node) -> None:
        field = node.child_by_field_name
        with self.nested():
            self.run(field("initializer"))
            subject = self.value(field("value"))
            earlier = subject.traces
            for case in (child for child in children(node) if child.type in CASES):
                label, holds = case.child_by_field_name("value"), earlier
                for option in children(label):
                    matches, differs = self.condition(option, case)
                    holds, earlier = holds | matches, earlier | differs
                with self.nested():
                    if communication := case.child_by_field_name("communication"):
                        self.run(communication)
                        holds |= joined([self.value(communication.child_by_field_name("right"))])
                        earlier |= holds
                    for alias in children(field("alias")):
                        narrowed = Type(case, self.file).part("type") or subject.type
                        self.declare(text(alias), subject._replace(type=narrowed), None)
                    with self.nested(Guard(holds, label or field("value"))):
                        self._run_all([part for part in children(case) if part != communication])
                if _exits(case):
                    self.passed |= holds


def _exits(node: Node | None) -> bool:
    while node and (node.type in ("block", "statement_list") or node.type in CASES):
        node = next(reversed(children(node)), None)
    return node is not None and node.type in _EXITS
