"""Adds to the graph what each result and store of one function depends on."""

from collections.abc import Callable, Hashable

from tree_sitter import Node

from gaze.languages.go.effects.assignments import is_empty_container
from gaze.languages.go.inference.graph import Dispatch, Fact, Graph
from gaze.languages.go.inference.index import (
    Global,
    Index,
    Routine,
    Type,
    children,
    parameters,
    short_name,
    specs,
)
from gaze.languages.go.inference.looseness import Looseness
from gaze.languages.go.inference.statements import Statements
from gaze.languages.go.inference.values import (
    NO_TRACES,
    Callee,
    Traced,
    Traces,
    Variable,
    joined,
    loosened,
    traced,
)
from gaze.languages.go.source import first_line, text

_NEW_ERRORS = ("errors.New(", "fmt.Errorf(", "&")


def results_of(key: Hashable, signature: Type) -> list[Traced]:
    return [
        Traced(
            traced(("result", key, position)),
            declared,
            traced(("success", key, position)) if text(declared.node) == "error" else None,
        )
        for position, (_, declared) in enumerate(parameters(signature, "result"))
    ]


def type_of_global(index: Index, variable: Global) -> Type | None:
    spec = Type(variable.spec, variable.file)
    given = children(variable.spec.child_by_field_name("value"))
    if (declared := spec.part("type")) or variable.position >= len(given):
        return declared
    node = given[variable.position]
    node = node.child_by_field_name("operand") or node
    maker = index.lookup(text(node.child_by_field_name("function")), variable.file)
    if isinstance(maker, Routine):
        return next((declared for _, declared in maker.declared("result")), None)
    if text(node).startswith(("make(", "new(")):
        return Type(children(node.child_by_field_name("arguments"))[0], variable.file)
    return Type(node, variable.file).part("type")


def _signature_key(signature: Type) -> Hashable:
    """A call through a variable may run any function value with the same key."""
    return tuple(
        tuple(short_name(declared) for _, declared in parameters(signature, part))
        for part in ("parameters", "result")
    )


class Summary(Statements):
    """Locals are facts too, so the order of statements is ignored and one pass covers loops."""

    def __init__(
        self, index: Index, graph: Graph, routine: Routine, varies: Callable[[Node, Routine], bool]
    ) -> None:
        super().__init__(index, graph, routine.file)
        self._varies = varies
        self._returning = routine
        starts = routine.node.type == "source_file" or routine.name == "init"
        self._actor: Hashable = routine.file.package if starts else routine
        self._line = first_line(routine.node)
        graph.calls[routine].add(routine.file.package)

    def summarise(self) -> None:
        if self._returning.node.type != "source_file":
            self._run_routine(self._returning)
            return
        for node in children(self._returning.node):
            for spec in specs(node) if node.type == "var_declaration" else ():
                self._line = first_line(spec)
                for name, value in self.initial_values(spec):
                    place = ("global", self.index.lookup(text(name), self.file))
                    self._depend(place, self._computed(value.traces))

    def _run_routine(self, routine: Routine) -> None:
        outer = self._returning, self.passed, self._line
        self._returning = routine
        with self.nested():
            for part in ("receiver", "parameters", "result"):
                for position, (name, declared) in enumerate(routine.declared(part)):
                    given = NO_TRACES
                    if routine.file.is_test and part == "parameters":
                        given = self.argument(routine, position)
                    self.declare(name, Traced(given, declared), None)
            self.run(routine.node.child_by_field_name("body"))
        self._returning, self.passed, self._line = outer

    def run(self, node: Node | None) -> None:
        outer, self._line = self._line, first_line(node) if node else self._line
        super().run(node)
        self._line = outer

    def _depend(self, fact: Fact, traces: Traces) -> None:
        self.graph.depends[fact].update(
            self.graph.loosely(trace.fact) if trace.looseness else trace.fact for trace in traces
        )

    def _computed(self, traces: Traces) -> Traces:
        return traces | traced(("value", self.file.source.file, self._line))

    def _act(self, traces: Traces, *places: Fact, line: int = 0) -> None:
        """The current statement changes `places`, if its function is called."""
        act = ("act", self.file.source.file, line or self._line)
        self.graph.actor[act] = self._actor
        # Of a test's stand-in, that it was called says nothing of the arguments.
        looseness = Looseness.SHAPE if self.file.is_test else Looseness.EXACT
        entry = loosened(traced(("entry", self._actor)), looseness)
        self._depend(act, traces | self.control() | entry)
        for place in (*places, *(("medium", name) for name in self.graph.media.get(act, ()))):
            self.graph.depends[place].add(act)

    def read(self, place: Fact, holder: Traced) -> Traces:
        return traced(place)

    def read_variable(self, value: Traced) -> Traced:
        return value

    def read_global(self, variable: Global) -> Traced:
        place = ("global", variable)
        return Traced(traced(place), type_of_global(self.index, variable), place=place)

    def function_value(self, callee: Callee) -> Traced:
        routine = callee.routine
        signature = Type(routine.node, routine.file)
        key = _signature_key(signature)
        if callee.scope is not None:
            self._run_routine(routine)
        else:
            self.graph.calls[key].add(routine)
            self.graph.depends["entry", routine].add(("entry", key))
        results = results_of(routine, signature)
        for position in range(len(results)):
            for kind in ("result", "success"):
                self.graph.depends[kind, key, position].add((kind, routine, position))
        return Traced(joined(results) if callee.scope is not None else NO_TRACES, signature)

    def construct(self, node: Node, of: Type | None, parts: list[tuple[str, Traced]]) -> Traced:
        owner = self.index.named(of)
        self.graph.calls[self._actor].add(owner)
        if not (owner and self.index.fields(of)):
            return Traced(joined(part for _, part in parts), of)
        for name, part in parts:
            # Not the line's own act: filling in a new value is no mutation.
            act = ("act", self.file.source.file, node.start_byte, name)
            self.graph.actor[act] = self._actor
            self._depend(act, part.traces | traced(("entry", self._actor)))
            self.graph.depends["field", owner, name].add(act)
        self.graph.field_names.update(name for name, _ in self.index.fields(of))
        return Traced(type=of)

    def invoke(self, node: Node, callee: Callee, arguments: list[Traced]) -> list[Traced]:
        given = [*arguments, callee.receiver] if callee.receiver else arguments
        routine = callee.routine
        if callee.is_one_of_many and (owner := self.index.struct_of(routine)):
            self.graph.dispatches.add(call := Dispatch(owner, routine))
            self.graph.dispatched.add(routine)
            self.graph.calls[self._actor].add(call)
        else:
            self.graph.calls[self._actor].add(routine)
        return self._enter(node, routine, Type(routine.node, routine.file), given)

    def _enter(
        self, node: Node, key: Hashable, signature: Type, given: list[Traced]
    ) -> list[Traced]:
        if not isinstance(key, Routine):
            self.graph.calls[self._actor].add(key)
        inputs = joined(given)
        spelled = [text(each) for each in children(node.child_by_field_name("arguments"))]
        self.graph.arguments[self.file.source.file, self._line] = spelled
        for line in {self._line, first_line(node)}:
            self._act(inputs, ("entry", key), line=line)
        for argument in given:
            if self.index.shape(argument.type) in ("slice_type", "map_type", "qualified_type"):
                for trace in argument.traces:
                    if trace.fact[0] == "local":
                        self.graph.depends[trace.fact].add(("medium", "argument"))
        return [
            result._replace(
                traces=result.traces | inputs,
                success=None if result.success is None else result.success | inputs,
            )
            for result in results_of(key, signature)
        ]

    def call_unknown(self, node: Node, function: Traced, arguments: list[Traced]) -> list[Traced]:
        signature = self.index.underlying(function.type)
        if signature and signature.part("parameters"):
            self._act(joined(arguments), ("entry", len(arguments)))
            given = [*arguments, Traced(self._computed(function.traces))]
            return self._enter(node, _signature_key(signature), signature, given)
        traces = self.call_library(node, function, arguments).traces
        for argument in arguments:
            if argument.type and argument.type.node.type == "function_declaration":
                key = _signature_key(argument.type)
                traces |= joined(self._enter(node, key, argument.type, arguments))
        act = ("act", self.file.source.file, self._line)
        dropped = node.parent is not None and node.parent.type == "expression_statement"
        callee = node.child_by_field_name("function")
        receiver = callee.child_by_field_name("operand") if callee else None
        if receiver and (dropped or act in self.graph.mutations):
            self.change(receiver, traces)
        if act in self.graph.media:
            self._act(traces)
        return [Traced(self._computed(traces))]

    def declare(self, name: str, value: Traced, at: Node | None) -> None:
        identity = object()
        full, success = ("local", identity), ("local", identity, "success")
        self._depend(full, value.traces)
        self._depend(success, value.if_nil())
        held = Traced(traced(full), value.type, traced(success), place=value.place)
        self.scope[name] = Variable(held, len(self.guards))

    def assign(self, target: Node, value: Traced) -> None:
        variable = self.scope.get(text(target))
        if variable is None:
            statement = target.parent.parent if target.parent else None
            self._note_store(target, statement.child_by_field_name("right") if statement else None)
            self.change(target, value.traces)
            return
        held, control = variable.value, self._computed(self.control())
        for facts, traces in ((held.traces, value.traces), (held.if_nil(), value.if_nil())):
            for trace in facts:
                self._depend(trace.fact, traces | control)
        variable.value = held._replace(type=held.type or value.type)

    def change(self, target: Node, traces: Traces) -> None:
        changed = self.value(target)
        is_pointer = changed.type is not None and changed.type.node.type == "pointer_type"
        if changed.place and is_pointer and self._returning.name == "init":
            # Without this store the pointer is nil, which crashes before any assertion.
            self._depend(changed.place, traces)
            return
        places = [changed.place] if changed.place else []
        if text(target).startswith("*") and (owner := self.index.named(changed.type)):
            places += [("field", owner, name) for name, _ in self.index.fields(changed.type)]
        if target.type == "index_expression":
            traces |= self.value(target.child_by_field_name("index")).traces
            if owner := self.index.named(self.value(target.child_by_field_name("operand")).type):
                places.append(("field", owner, "[]"))
        is_field = target.type == "selector_expression" and changed.place is not None
        if not is_field and (variable := self.root_variable(target)) and not changed.place:
            places += [trace.fact for trace in variable.value.traces]
        self._act(traces, *places)

    def perform(self, node: Node) -> None:
        super().perform(node)
        if node.type == "go_statement":
            for line in range(self._line + 1, node.end_point[0] + 2):
                act = ("act", self.file.source.file, line)
                self._depend(act, self._computed(NO_TRACES))

    def condition(self, node: Node, branch: Node | None) -> tuple[Traces, Traces]:
        subject, _, rest = text(node).partition(" ")
        passes_it_on = rest == "!= nil" and subject in text(branch) and subject in self.scope
        traces = self.scope[subject].value.if_nil() if passes_it_on else self.value(node).traces
        return traces, traces

    def leave(self, node: Node) -> None:
        routine, declared = self._returning, self._returning.declared("result")
        given = children(next(iter(children(node)), None))
        named = [self.scope[name].value for name, _ in declared]
        found = self.values(given, len(declared)) if given else named
        spelled = [text(part) for part in given] if len(given) == len(declared) else []
        fails = bool(spelled) and text(declared[-1][1].node) == "error" and self._fails(given[-1])
        for position, ((name, of), value) in enumerate(zip(declared, found, strict=False)):
            is_error = text(of.node) == "error"
            site = ("return", self.file.source.file, self._line, "error" if is_error else position)
            self._note_result(position, of, given[position] if spelled else None)
            # A deferred function may change a named result after the return.
            later = named[position] if name else Traced()
            if is_error or not fails:
                traces = traced(site) | value.traces | later.traces | self.control()
                self._depend(("result", routine, position), traces)
            if is_error:
                traces = NO_TRACES if fails else value.if_nil()
                self._depend(("success", routine, position), traces | self.control())

    def _note_result(self, position: int, of: Type, value: Node | None) -> None:
        place = self.file.source.file, self._line, str(position)
        is_two_valued = text(of.node) == "bool" or text(value) == "nil"
        if is_two_valued or (value and self._varies(value, self._returning)):
            self.graph.tolerances[place] = Looseness.SHAPE
        elif self._returning.name == "Error":
            self.graph.tolerances[place] = Looseness.SUBSTRING

    def _note_store(self, target: Node, value: Node | None) -> None:
        value = next(iter(children(value)), None)
        if text(value) in ("true", "false", "nil") or is_empty_container(value):
            step = text(target).rpartition(".")[2]
            self.graph.tolerances[self.file.source.file, self._line, step] = Looseness.SHAPE

    def _fails(self, error: Node) -> bool:
        """Whether a returned error is certainly not nil."""
        spelled = text(error)
        return (
            spelled.startswith(_NEW_ERRORS)
            or error.type == "composite_literal"
            or isinstance(self.declared(error), Global)
            or any(text(guard.node) == f"{spelled} != nil" for guard in self.guards)
        )
