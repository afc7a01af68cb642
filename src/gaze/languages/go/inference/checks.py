"""Finds the assertions that a test runs, and the values that each of them judges."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.go.inference.assertions import FAILURES, library_check
from gaze.languages.go.inference.flow import Flow, compares_itself, is_tester
from gaze.languages.go.inference.graph import Graph
from gaze.languages.go.inference.index import Index, Routine, children
from gaze.languages.go.inference.looseness import Looseness, of_not_nil, of_testify
from gaze.languages.go.inference.values import (
    NO_TRACES,
    Callee,
    Traced,
    Traces,
    joined,
    loosened,
    traced,
)
from gaze.languages.go.source import descendants, first_line, text

_OUTPUT_COMMENT = re.compile(r"//\s*(unordered )?output:", re.IGNORECASE)
_CHECKERS = ("assert", "require", "Assertions", "assert.New", "require.New")
_KINDS = (
    ("error_check", re.compile(r"\berr\w* [!=]= nil|errors\.(Is|As)\(")),
    ("nil_check", re.compile(r"[!=]= nil")),
    ("equality", re.compile(r"[!=]=|Equal\(|Diff\(")),
    ("membership", re.compile(r"Contains\w*\(")),
    ("comparison", re.compile(r"[<>]")),
)


class Place(NamedTuple):
    file: str
    line: int
    column: int


class Check(NamedTuple):
    kind: str
    depth: int
    names: tuple[str, ...]
    traces: Traces
    is_circular: bool


def output_comment(example: Routine) -> Node | None:
    comments = (node for node in descendants(example.node) if node.type == "comment")
    return next((node for node in comments if _OUTPUT_COMMENT.match(text(node))), None)


class Checks(Flow):
    def __init__(self, index: Index, graph: Graph, test: Routine) -> None:
        super().__init__(index, graph, test)
        self.found: dict[Place, Check] = {}
        self.dropped = NO_TRACES
        """Results of the project that are assigned to `_` or to nothing."""
        self.skipped = False
        self._printed = NO_TRACES
        self._test = test

    def follow(self, set_up: list[Routine]) -> None:
        receiver = next((of for _, of in self._test.declared("receiver")), None)
        suite = self.construct(self._test.node, receiver, []) if receiver else None
        for routine in (*set_up, self._test):
            self.inline(Callee(routine, receiver=suite), [])
        if self._test.name.startswith("Example") and (comment := output_comment(self._test)):
            printed = self._printed | self.read(("medium", "stdout"), Traced())
            self._record(comment, "output", [], printed)

    def run(self, node: Node | None) -> None:
        if not self.skipped:
            super().run(node)

    def values(self, nodes: Sequence[Node], wanted: int) -> list[Traced]:
        found = super().values(nodes, wanted)
        statement = nodes[0].parent.parent if nodes and nodes[0].parent else None
        targets = children(statement.child_by_field_name("left")) if statement and wanted else []
        for target, value in zip(targets, found, strict=False):
            if text(target) == "_":
                self.dropped |= value.traces - joined(v for v in found if v is not value)
        return found

    def call(self, node: Node) -> list[Traced]:
        results = super().call(node)
        if node.parent and node.parent.type == "expression_statement":
            self.dropped |= joined(results)
        return results

    def call_unknown(self, node: Node, function: Traced, arguments: list[Traced]) -> list[Traced]:
        owner, _, name = function.library.rpartition(".")
        callee = node.child_by_field_name("function")
        operand = callee.child_by_field_name("operand") if callee else None
        holder = self.value(operand) if operand and "(" not in text(operand) else Traced()
        in_suite = self._is_suite(holder)
        if is_tester(holder.type) or text(operand).endswith(".T()"):
            self._use_tester(node, name, arguments)
        elif name == "Run" and in_suite:
            self._run_subtest(arguments)
        elif (name in ("Require", "Assert") and in_suite) or function.library in _CHECKERS:
            return [Traced(library="Assertions")]
        elif (in_suite or owner in _CHECKERS) and library_check(name):
            self._use_library(node, name, arguments, takes_tester=owner in _CHECKERS[:2])
        elif function.library.startswith("fmt.Print"):
            self._printed |= self.call_library(node, function, arguments).traces | self.control()
        elif compares_itself(children(node.child_by_field_name("arguments"))):
            return [Traced()]
        else:
            if "os.Stdout" in (argument.library for argument in arguments):
                self._printed |= joined(arguments)
            return super().call_unknown(node, function, arguments)
        return []

    def invoke(self, node: Node, callee: Callee, arguments: list[Traced]) -> list[Traced]:
        results = super().invoke(node, callee, arguments)
        if "os.Stdout" in (argument.library for argument in arguments):
            self._printed |= traced(("medium", "argument"))
        return results

    def _is_suite(self, holder: Traced) -> bool:
        return self.index.field(holder.type, "Suite") is not None

    def _use_tester(self, node: Node, name: str, arguments: list[Traced]) -> None:
        if name in FAILURES:
            guards = [guard for guard in self.guards if not guard.is_loop]
            # Outer conditions choose whether to check; an `else if` chain is one decision.
            traces = NO_TRACES.union(*(guard.traces for guard in guards)) or self.passed
            judged = guards[-1].node if guards else None
            kind = next((kind for kind, shape in _KINDS if shape.search(text(judged))), "generic")
            self._record(node, kind, children(judged) or ([judged] if judged else []), traces)
        elif name.startswith("Skip") and name != "Skipped":
            self.skipped = all(guard.is_loop for guard in self.guards)
        elif name in ("Run", "Cleanup", "Fuzz"):
            self._run_subtest(arguments)

    def _run_subtest(self, arguments: list[Traced]) -> None:
        for callee in arguments[-1].callees if arguments else ():
            self.inline(callee, [])
            self.skipped = False

    def _use_library(self, node: Node, name: str, given: list[Traced], takes_tester: bool) -> None:
        plain, kind, judged = library_check(name) or (name, "generic", 0)
        values = given[takes_tester:][:judged]
        nodes = children(node.child_by_field_name("arguments"))[takes_tester:][:judged]
        traces = NO_TRACES.union(
            *(joined(self.invoke_any(node, value.callees, [])) for value in values)
        )
        if plain in ("NoError", "Nil"):
            traces = loosened(NO_TRACES.union(*(v.if_nil() for v in values)), Looseness.SHAPE)
        elif kind == "panic_check":
            traces = NO_TRACES if plain == "NotPanics" else self.read(("medium", "panic"), Traced())
        elif plain.endswith("Exists"):
            traces = self.read(("medium", "files"), Traced())
        elif not judged:
            traces = self.control()
        elif plain == "NotNil" and values and nodes:
            traces = loosened(joined(values), of_not_nil(nodes[0], values[0].success is not None))
        elif plain in ("True", "False") and nodes:
            traces = self.condition(nodes[0], None)[plain == "True"]
        elif plain in ("Len", "Error"):
            traces = joined(values)
        elif not compares_itself(nodes):
            traces |= self.compared(values)
        if plain in ("EqualError", "ErrorContains") and values:
            methods = self.index.methods(values[0].type, "Error")
            traces |= joined(self.invoke_any(node, [Callee(method) for method in methods], []))
        self._record(node, kind, nodes, loosened(traces, of_testify(plain)))

    def _record(self, node: Node, kind: str, judged: list[Node], traces: Traces) -> None:
        place = Place(self.file.source.file, first_line(node), node.start_point[1] + 1)
        if known := self.found.get(place):
            self.found[place] = known._replace(traces=known.traces | traces)
            return
        mentioned = (text(part) for operand in judged for part in descendants(operand))
        names = tuple(dict.fromkeys(name for name in mentioned if name in self.scope))
        depth = sum(routine.node.type != "func_literal" for routine in self.stack[1:])
        self.found[place] = Check(kind, depth, names, traces, compares_itself(judged))
