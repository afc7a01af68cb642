"""Follows values through a test's own code, in order, and into the helpers that it calls."""

from collections import ChainMap
from collections.abc import Hashable
from functools import reduce

from tree_sitter import Node

from gaze.languages.go.inference import libraries
from gaze.languages.go.inference.graph import Fact, Graph, History
from gaze.languages.go.inference.index import Global, Index, Routine, Type, children, short_name
from gaze.languages.go.inference.looseness import Looseness, of_bound, of_not_nil
from gaze.languages.go.inference.statements import Guard, Statements
from gaze.languages.go.inference.summaries import results_of, type_of_global
from gaze.languages.go.inference.values import (
    NO_TRACES,
    Callee,
    Object,
    Trace,
    Traced,
    Traces,
    Variable,
    either,
    joined,
    loosened,
    traced,
)
from gaze.languages.go.source import text

_DEEPEST_HELPER = 6
_MOST_HELPER_CALLS = 2000
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_SHARED_SHAPES = ("slice_type", "map_type", "qualified_type", "channel_type", "array_type")


def is_tester(of: Type | None) -> bool:
    spelled = text(of.node) if of else ""
    return spelled.endswith(("testing.T", "testing.TB", "testing.B", "testing.F", "TestingT"))


class Flow(Statements):
    def __init__(self, index: Index, graph: Graph, test: Routine) -> None:
        super().__init__(index, graph, test.file)
        self.ran: History = graph.reach(test.file.package)
        self.called: list[Routine] = []
        self.stack: list[Routine] = []
        self._ambient = self.ran
        """What has run on no object in particular, and so may have changed any."""
        self._returned: list[list[Traced]] = []
        self._deferred: list[Node] = []
        self.globals: dict[Global, Traced] = {}
        self._helper_calls = 0
        self._repeating = False

    def inline(self, callee: Callee, arguments: list[Traced]) -> list[Traced]:
        routine = callee.routine
        self._helper_calls += 1
        too_much = len(self.stack) > _DEEPEST_HELPER or self._helper_calls > _MOST_HELPER_CALLS
        if routine in self.stack or too_much:
            return [Traced(joined(arguments))]
        outer = self.file, self.scope, self.passed, self._returned, self._deferred
        self.file, self.passed, self._returned, self._deferred = routine.file, NO_TRACES, [], []
        self.scope = ChainMap() if callee.scope is None else callee.scope.new_child()
        self.stack.append(routine)
        self._bind_parameters(callee, arguments)
        for statement in children(routine.node.child_by_field_name("body")):
            self.run(statement)
        for call in reversed(self._deferred):
            self.value(call)
        results = [reduce(either, column) for column in zip(*self._returned, strict=False)]
        self.stack.pop()
        self.file, self.scope, self.passed, self._returned, self._deferred = outer
        return [
            result._replace(type=result.type or declared)
            for result, (_, declared) in zip(results, routine.declared("result"), strict=False)
        ]

    def _bind_parameters(self, callee: Callee, arguments: list[Traced]) -> None:
        for part, given in (
            ("receiver", [callee.receiver] if callee.receiver else []),
            ("parameters", arguments),
            ("result", []),
        ):
            declared = callee.routine.declared(part)
            for position, (name, of) in enumerate(declared):
                rest = given[position:] if position == len(declared) - 1 else given[position:][:1]
                value = reduce(either, rest) if rest else Traced(object=Object())
                self.declare(name, value._replace(type=of if is_tester(of) else value.type or of))

    def read(self, place: Fact, holder: Traced) -> Traces:
        history = holder.object.find().history | self._ambient if holder.object else self.ran
        return frozenset({Trace(place, history, self.ran)})

    def read_variable(self, value: Traced) -> Traced:
        if value.object is None or is_tester(value.type):
            return value
        found, traces = value.object.find(), value.traces
        if not self.index.fields(value.type):
            traces |= found.traces
        if found.history and (not value.type or self.index.shape(value.type) in _SHARED_SHAPES):
            traces |= self.read(("medium", "argument"), value)
        return value._replace(traces=traces)

    def read_global(self, variable: Global) -> Traced:
        place = ("global", variable)
        if variable not in self.globals:
            self.globals[variable] = Traced(type=type_of_global(self.index, variable))
            if variable.file.is_test:
                outer, self.file, self.scope = (self.file, self.scope), variable.file, ChainMap()
                self.globals[variable] = self.initial_values(variable.spec)[variable.position][1]
                self.file, self.scope = outer
        value = self.read_variable(self.globals[variable])
        return value._replace(traces=value.traces | self.read(place, Traced()))

    def value(self, node: Node | None) -> Traced:
        operator = text(node.child_by_field_name("operator")) if node else ""
        if node is None or operator not in _COMPARISONS:
            return super().value(node)
        # Which way it is wanted is not known here.
        holds, fails = self.condition(node, None)
        return Traced(holds | fails)

    def function_value(self, callee: Callee) -> Traced:
        return Traced(callees=(callee,))

    def construct(self, node: Node, of: Type | None, parts: list[tuple[str, Traced]]) -> Traced:
        values, owner = [part for _, part in parts], self.index.named(of)
        callees = tuple(callee for value in values for callee in value.callees)
        if owner and owner not in self.ran:
            self.ran |= {owner}
        if owner and not owner.definition.file.is_test:
            self._hand_over(values)
            callees = ()
        shared = self._share(values) if parts or not self._is_plain(of) else None
        return Traced(joined(values), of, object=shared, callees=callees)

    def _is_plain(self, of: Type | None) -> bool:
        """A number, string or error, which no later call can change."""
        return self.index.shape(of) == "type_identifier"

    def _share(self, values: list[Traced]) -> Object:
        shared = Object()
        for value in values:
            if value.object and not is_tester(value.type) and not self._is_plain(value.type):
                value.object.absorb(shared)
        return shared.find()

    def _hand_over(self, values: list[Traced]) -> None:
        """Runs the callbacks among values that go to the project, which may call them later."""
        for callee in (callee for value in values for callee in value.callees):
            arity = len(callee.routine.declared("parameters"))
            if callee.routine.file.is_test:
                called = loosened(traced(("entry", arity)), Looseness.SHAPE)
                given = [Traced(self.argument(arity, position)) for position in range(arity)]
                self.run_callback(callee, called, given)
            else:
                self._note_run(callee.routine, self._share([]), ambient=True)

    def run_callback(self, callee: Callee, called: Traces, arguments: list[Traced]) -> None:
        with self.nested(Guard(called, is_loop=True)):
            self.inline(callee, arguments)

    def _note_run(self, routine: Hashable, on: Object, ambient: bool) -> None:
        reach = self.graph.reach_given(routine, self.ran)
        if not reach <= on.history:
            on.history |= reach
        if not reach <= self.ran:
            self.ran |= reach
        if ambient:
            self._ambient |= reach

    def invoke(self, node: Node, callee: Callee, arguments: list[Traced]) -> list[Traced]:
        routine = callee.routine
        owner = self.index.struct_of(routine) if callee.is_one_of_many else None
        if owner and owner not in self.ran:
            return []
        takes_tester = any(is_tester(of) for _, of in routine.declared("parameters"))
        if routine.file.is_test or callee.scope is not None or takes_tester:
            return self.inline(callee, arguments)
        given = [*arguments, callee.receiver] if callee.receiver else arguments
        results = results_of(routine, Type(routine.node, routine.file))
        shared, inputs = self._share(given), joined(given)
        self.called.append(routine)
        self._note_run(routine, shared, ambient=not results and not callee.receiver)
        self._hand_over(arguments)
        shared = shared.find()
        inputs |= shared.traces
        if not results or callee.receiver:
            shared.traces |= joined(arguments)
        holder = Traced(object=shared)

        def now(traces: Traces) -> Traces:
            return inputs.union(*(self.read(trace.fact, holder) for trace in traces))

        return [
            Traced(
                now(result.traces),
                result.type,
                None if result.success is None else now(result.success),
                None if self._is_plain(result.type) else shared,
            )
            for result in results
        ]

    def call_unknown(self, node: Node, function: Traced, arguments: list[Traced]) -> list[Traced]:
        error = self.call_library(node, function, arguments)
        if libraries.decodes(function.library):
            return [error]
        traces = error.if_nil()
        for callee in (callee for argument in arguments for callee in argument.callees):
            traces |= joined(self.invoke(node, callee, []))
        if function.object and short_name(function.type):
            # A function value that the project returned: any literal of its maker may run.
            traces |= self.read(("medium", "argument"), function)
        wraps = function.library.rpartition(".")[2].startswith("New") or function.object
        if not wraps:
            return [Traced(traces), error]
        shared = self._share([function, *arguments])
        shared.traces |= joined(arguments)
        return [Traced(traces, object=shared if not function.object else None), error]

    def declare(self, name: str, value: Traced, at: Node | None = None) -> None:
        self.scope[name] = Variable(value, len(self.guards))

    def assign(self, target: Node, value: Traced) -> None:
        if variable := self.scope.get(text(target)):
            if guards := self.guards[variable.depth :]:
                chosen = NO_TRACES.union(*(guard.traces for guard in guards))
                # An error variable is reused: what it held has been dealt with.
                if value.success is None:
                    value = either(variable.value, value._replace(traces=value.traces | chosen))
            variable.value = value._replace(type=value.type or variable.value.type)
            return
        self._hand_over([value])
        if isinstance(member := self.declared(target), Global):
            self.globals[member] = value
        holder = self.value(target)
        self._share([holder, value])
        self.change(target, value.traces)

    def change(self, target: Node, traces: Traces) -> None:
        if variable := self.root_variable(target):
            held = variable.value
            traces = traces.union(*(guard.traces for guard in self.guards[variable.depth :]))
            variable.value = held._replace(traces=held.traces | traces, success=None)
            if held.object:
                held.object.find().traces |= traces

    def perform(self, node: Node) -> None:
        call = children(node)[0]
        if node.type == "defer_statement" and not self.guards:
            self._deferred.append(call)
        else:
            super().perform(node)

    def loop(self, node: Node) -> None:
        """Twice if outermost, since one round may read what the round before it wrote."""
        outermost, self._repeating = not self._repeating, True
        passed = self.passed
        for _ in range(2 if outermost else 1):
            super().loop(node)
            self.passed = passed
        self._repeating = not outermost

    def leave(self, node: Node) -> None:
        declared = self.stack[-1].declared("result")
        given = children(next(iter(children(node)), None))
        found = self.values(given, len(declared)) or [
            self.scope[name].value for name, _ in declared
        ]
        chosen = self.passed.union(*(guard.traces for guard in self.guards[-1:]))
        self._returned.append([value._replace(traces=value.traces | chosen) for value in found])

    def condition(self, node: Node, branch: Node | None) -> tuple[Traces, Traces]:
        """A branch taken on `err != nil` notices a nil error going wrong, not a real one."""
        operator, operands = text(node.child_by_field_name("operator")), children(node)
        if node.type == "parenthesized_expression":
            return self.condition(operands[0], branch)
        if operator == "!":
            holds, fails = self.condition(operands[0], branch)
            return fails, holds
        if operator in ("&&", "||"):
            left, right = (self.condition(operand, branch) for operand in operands)
            return left[0] | right[0], left[1] | right[1]
        if operator not in _COMPARISONS:
            traces = self.value(node).traces
            return traces, traces
        values = [self.value(operand) for operand in operands]
        if operator not in ("==", "!="):
            traces = loosened(joined(values), of_bound(node))
            return traces, traces
        if "nil" in map(text, operands):
            subject = next((each for each in operands if text(each) != "nil"), None)
            is_error = any(value.success is not None for value in values)
            # What a function value returns is not known, and is likeliest an error.
            is_error |= text(subject).endswith(")") and not any(value.type for value in values)
            differs = loosened(values[0].if_nil() | values[1].if_nil(), Looseness.SHAPE)
            same = loosened(joined(values), of_not_nil(subject, is_error))
        else:
            differs = NO_TRACES if compares_itself(operands) else self.compared(values)
            # To fail only on one value lets every other through.
            same = loosened(differs, Looseness.SHAPE)
        return (differs, same) if operator == "!=" else (same, differs)

    def compared(self, values: list[Traced]) -> Traces:
        return NO_TRACES.union(*map(self.whole, values))


def compares_itself(operands: list[Node]) -> bool:
    return (
        len(operands) == 2
        and text(operands[0]) == text(operands[1])
        and "(" not in text(operands[0])
    )
