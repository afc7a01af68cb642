"""Calling the project's functions and classes, within budgets of depth and steps."""

import ast
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from gaze.languages.python.inference.attributes import Attributes
from gaze.languages.python.inference.containers import Containers
from gaze.languages.python.inference.heap import Heap
from gaze.languages.python.inference.reentry import Reentry
from gaze.languages.python.inference.shapes import Shape, shape_of
from gaze.languages.python.inference.sites import Sites
from gaze.languages.python.inference.state import DeadEnd, Frame, OutOfSteps, State
from gaze.languages.python.inference.subclassing import real_class
from gaze.languages.python.inference.summaries import Summaries, captured_by
from gaze.languages.python.inference.values import (
    ANYTHING,
    SPREAD,
    UNKNOWN,
    Arguments,
    Bound,
    Box,
    Class,
    Either,
    Foreign,
    Function,
    Generator,
    Instance,
    Keywords,
    Method,
    Origin,
    Scope,
    Value,
    deep,
    join,
    join_all,
)

_DEEPEST_STACK = 60
_MOST_REENTRIES = 3
_GRACE = 5_000
"""The statements for which helpers are still followed after a test's budget is spent."""
_BASE_COLLECTIONS = {
    **dict.fromkeys(("collections.OrderedDict", "collections.defaultdict", "typing.Dict"), dict),
    **dict.fromkeys(("collections.deque", "typing.List"), list),
    **{"typing.NamedTuple": tuple, "typing.Tuple": tuple, "typing.TypedDict": dict},
    **{f"builtins.{kind.__name__}": kind for kind in (dict, list, tuple, set, frozenset)},
}
_STATELESS = ("builtins.object", "abc.", "collections.abc.", "typing.", "typing_extensions.")


class Budget(NamedTuple):
    """Limits, in statements, on calls from tests into the project."""

    costly: int
    """A call that takes more counts against the allowance of its function."""
    allowance: int
    """When it is spent, calls of that function are summarised."""
    longest: int


THOROUGH, BRISK = Budget(200, 20_000, 4_000), Budget(30, 1_200, 1_000)


@dataclass(slots=True)
class Calls:
    state: State
    heap: Heap
    attributes: Attributes
    containers: Containers
    sites: Sites
    summaries: Summaries
    reentry: Reentry
    budget: Budget
    _shapes: dict[ast.AST, Shape] = field(default_factory=dict)
    _spent: Counter[ast.AST] = field(default_factory=Counter)

    def shape(self, function: Function) -> Shape:
        if function.node not in self._shapes:
            self._shapes[function.node] = shape_of(function.node)
        return self._shapes[function.node]

    def call(self, callee: Value, args: Arguments, keywords: Keywords | None = None) -> Value:
        keywords = keywords or {}
        ref, deps = callee.ref, callee.deps
        while type(ref) is Bound:
            args = [ref.receiver, *args]
            ref, deps = ref.function.ref, deps | ref.function.deps
        control, frame = self.state.control, self.state.frame
        self.state.control |= deps
        self.state.used |= deps
        try:
            if type(ref) is Function:
                return self._invoke(ref, args, keywords).plus(deps)
            return self._dispatch(Value(ref, deps), args, keywords).plus(deps)
        except DeadEnd:
            if self.state.guards or not frame.in_test or self.state.doubt:
                raise
            return Value(
                UNKNOWN, self.state.used
            )  # The tests pass, so it is our reading that is wrong.
        finally:
            self.state.control = control

    def _dispatch(self, callee: Value, args: Arguments, keywords: Keywords) -> Value:
        ref = callee.ref
        kind = type(ref)
        if kind is Class:
            return self._construct(callee, args, keywords)
        if kind is Either:
            return self.state.spread(callee, lambda option: self.call(option, args, keywords))
        if kind is Instance and (method := ref.of.find("__call__")) and self._can_go_deeper():
            self.state.stack.append(ast.Pass())
            try:
                return self.call(self.attributes.bind(method, callee, ref.of), args, keywords)
            finally:
                self.state.stack.pop()
        if ref is None:
            raise self.state.error("TypeError")
        return self.reentry.call_outside(callee, args, keywords)

    def _can_go_deeper(self) -> bool:
        return len(self.state.stack) < _DEEPEST_STACK

    def _invoke(self, function: Function, args: Arguments, keywords: Keywords) -> Value:
        module = function.module
        if module.origin is Origin.PRODUCT:
            if ref := self.sites.defined_at.get((module.file, function.node.lineno)):
                self.state.trace.reached.add(ref)
                if self.state.frame.in_test:
                    self.state.trace.targets[ref] = None
            if not self.state.call_deadline and self.state.frame.in_test:
                return self._enter_project(function, args, keywords)
            if 0 < self.state.call_deadline < self.state.steps:
                raise OutOfSteps
        return self._follow(function, args, keywords)

    def _enter_project(self, function: Function, args: Arguments, keywords: Keywords) -> Value:
        # One decorator's wrapper stands before many functions, each with its own allowance.
        wrapped = function.fields.get("__wrapped__", ANYTHING).ref
        key = wrapped.node if type(wrapped) is Function else function.node
        if self.state.steps < self.state.deadline and self._spent[key] <= self.budget.allowance:
            before, state = (
                self.state.steps,
                (self.state.guards, self.state.expecting, self.state.doubt),
            )
            self.state.call_deadline = before + self.budget.longest
            try:
                return self._follow(function, args, keywords)
            except OutOfSteps:
                self.state.guards, self.state.expecting, self.state.doubt = state
            finally:
                self.state.call_deadline = 0
                if self.state.steps - before > self.budget.costly:
                    self._spent[key] += self.state.steps - before
        return self._summarised(function, [*args, *keywords.values()])

    def _follow(self, function: Function, args: Arguments, keywords: Keywords) -> Value:
        is_model = function.module.origin is Origin.MODEL
        is_recursive = not is_model and self.state.stack.count(function.node) >= _MOST_REENTRIES
        if (
            is_recursive
            or len(self.state.stack) >= _DEEPEST_STACK
            or self.state.steps > self.state.deadline + _GRACE
        ):
            return self.state.guess(deep(join_all([*args, *keywords.values()])))
        shape = self._shapes.get(function.node) or self.shape(function)
        scope = Scope(self._parameters(function, shape, args, keywords), function.closure)
        if shape.is_generator:
            return Value(Generator(function, scope))
        return self._run(function, scope, None)

    def _summarised(self, function: Function, args: Arguments) -> Value:
        self.state.live.update(dict.fromkeys([function, *captured_by(function)]))
        summary = self.summaries.of(function, list(self.state.live))
        self.state.trace.summaries.append(summary)
        deps = summary.bit | self.state.control
        for each in args:
            deps |= deep(each, 2)
        # It may have changed its arguments, printed, or called back into the test's own code.
        boxes = [self.heap.channel(name).state for name in ("sys.stdout", "sys.stderr")]
        for each in args:
            if type(each.ref) is Instance:
                for name, value in list(each.ref.fields.items()):
                    self.heap.store(each.ref.fields, name, join(value, Value(UNKNOWN, summary.bit)))
            elif type(each.ref) in (Box, Foreign):
                boxes.append(getattr(each.ref, "state", each.ref))
        for box in boxes:
            self.heap.change(box, summary.bit)
            box.exact = False
        self._call_back(Value(UNKNOWN, deps))
        return self.state.guess(deps)

    def _call_back(self, given: Value) -> None:
        callbacks = [each for each in self.state.live if isinstance(each, Function)]
        for callback in callbacks if not self.state.in_callback else ():
            if callback.module.origin is Origin.TEST and self.shape(callback).observes:
                self.state.in_callback = True
                self.state.control |= given.deps
                self.state.perhaps(partial(self.call, Value(callback), [], {SPREAD: given}))
                self.state.in_callback = False

    def _parameters(
        self, function: Function, shape: Shape, args: Arguments, keywords: Keywords
    ) -> dict[str, Value]:
        names = dict(zip(shape.positional, args, strict=False))
        spread, extra = keywords.get(SPREAD), {}
        for name, value in keywords.items():
            if name in shape.named:
                names[name] = value
            elif name != SPREAD:
                extra[name] = value
        if len(names) < len(shape.named):
            for name in shape.named:
                if name not in names:
                    default = function.defaults.get(name)
                    names[name] = join(default, spread) if spread else default or ANYTHING
        syntax = function.node.args
        if syntax.vararg:
            rest = [*args[len(shape.positional) :], *([spread] if spread else [])]
            names[syntax.vararg.arg] = self.heap.collection(tuple, rest, not spread)
        if syntax.kwarg:
            named = names[syntax.kwarg.arg] = self.heap.dictionary(extra)
            if spread:
                self.containers.fill(named.ref, [], {SPREAD: spread})
        return names

    def resume(self, generator: Generator, on_yield: Callable[[Value], None]) -> None:
        if self._can_go_deeper():
            self._run(generator.function, generator.scope, on_yield)

    def _run(
        self, function: Function, scope: Scope, on_yield: Callable[[Value], None] | None
    ) -> Value:
        caller, doubt, control = self.state.frame, self.state.doubt, self.state.control
        node, origin = function.node, function.module.origin
        in_test = caller.in_test if origin is Origin.MODEL else origin is Origin.TEST
        depth = caller.depth + (origin is Origin.TEST)
        frame = Frame(function.module, scope, in_test, depth, function, function.owner)
        frame.on_yield, frame.statement = on_yield, caller.statement
        self.state.frame = frame
        self.state.stack.append(node)
        try:
            if isinstance(node, ast.Lambda):
                self.state.steps += 1
                return self.reentry.evaluate(node.body)
            try:  # Not `survives`, which costs two more calls on the hottest path.
                ends = self.reentry.block(node.body)
            except DeadEnd:
                ends = False
            if ends:
                return join(frame.result, Value(None, self.state.control))
            if frame.result is None:
                raise DeadEnd
            return frame.result
        finally:
            self.state.stack.pop()
            self.state.frame, self.state.doubt, self.state.control = caller, doubt, control

    def blank(self, owner: Class) -> Instance:
        self.state.live[owner] = None
        instance = Instance(owner, {}, self.state.doubt)
        for name in owner.externals:
            if name in _BASE_COLLECTIONS:
                instance.base = self.heap.collection(_BASE_COLLECTIONS[name], [])
                break
            if not name.startswith(_STATELESS):
                instance.base = Value(self.heap.foreign(name if real_class(name) else ""))
        return instance

    def _construct(self, callee: Value, args: Arguments, keywords: Keywords) -> Value:
        owner: Class = callee.ref
        if any(name.startswith("enum.") for name in owner.externals):
            return self.state.guess(deep(join_all(args)))
        maker = owner.find("__new__")
        made = self.call(maker, [callee, *args], keywords) if maker else Value(self.blank(owner))
        if type(made.ref) is not Instance:
            return made
        if initialiser := owner.find("__init__"):
            self.call(self.attributes.bind(initialiser, made, owner), args, keywords)
        elif owner.record:
            self._fill_record(made, args, keywords)
        elif made.ref.base and not maker:
            self.call(Value(Method(made, "__init__")), args, keywords)
        return made

    def _fill_record(self, made: Value, args: Arguments, keywords: Keywords) -> None:
        instance: Instance = made.ref
        given = dict(zip(instance.of.record, args, strict=False)) | keywords
        for name in instance.of.record:
            value = given.get(name) or given.get(SPREAD) or instance.of.find(name) or ANYTHING
            if type(value.ref) is Foreign and value.ref.name.endswith(".field"):
                options = value.ref.keywords
                factory = options.get("default_factory") or options.get("factory")
                value = self.call(factory, []) if factory else options.get("default", ANYTHING)
            instance.fields[name] = value
        if instance.base and type(instance.base.ref) is Box:
            instance.base.ref.items = list(instance.fields.values())
        self.attributes.special(made, "__post_init__")
