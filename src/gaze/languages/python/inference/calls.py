"""Calling the project's functions and classes, within budgets of depth and steps."""

import ast
from collections import Counter
from collections.abc import Callable
from functools import partial

from gaze.languages.python.inference.containers import Containers
from gaze.languages.python.inference.kinship import real_class
from gaze.languages.python.inference.machine import DeadEnd, Frame, OutOfSteps
from gaze.languages.python.inference.shapes import Shape, shape_of
from gaze.languages.python.inference.sites import Sites
from gaze.languages.python.inference.summaries import captured_by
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
    Native,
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


class Calls(Containers):
    def __init__(self, sites: Sites) -> None:
        super().__init__(sites)
        self._shapes: dict[ast.AST, Shape] = {}
        self._spent: Counter[ast.AST] = Counter()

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
        control, frame = self.control, self.frame
        self.control |= deps
        self.used |= deps
        try:
            if type(ref) is Function:
                return self._invoke(ref, args, keywords).plus(deps)
            return self._dispatch(Value(ref, deps), args, keywords).plus(deps)
        except DeadEnd:
            if self.guards or not frame.in_test or self.doubt:
                raise
            return Value(UNKNOWN, self.used)  # The tests pass, so it is our reading that is wrong.
        finally:
            self.control = control

    def _dispatch(self, callee: Value, args: Arguments, keywords: Keywords) -> Value:
        ref = callee.ref
        kind = type(ref)
        if kind is Class:
            return self._construct(callee, args, keywords)
        if kind is Native:
            return ref.run(args, keywords)  # type: ignore[no-any-return]
        if kind is Either:
            return self.spread(callee, lambda option: self.call(option, args, keywords))
        if kind is Instance and (method := ref.of.find("__call__")) and self._has_room():
            self.stack.append(ast.Pass())
            try:
                return self.call(self.bind(method, callee, ref.of), args, keywords)
            finally:
                self.stack.pop()
        if ref is None:
            raise self.error("TypeError")
        return self.call_outside(callee, args, keywords)

    def _has_room(self) -> bool:
        return len(self.stack) < _DEEPEST_STACK

    def _invoke(self, function: Function, args: Arguments, keywords: Keywords) -> Value:
        module = function.module
        if module.origin is Origin.PRODUCT:
            if ref := self.sites.defined_at.get((module.file, function.node.lineno)):
                self.trace.reached.add(ref)
                if self.frame.in_test:
                    self.trace.targets[ref] = None
            if not self.call_deadline and self.frame.in_test:
                return self._enter_project(function, args, keywords)
            if 0 < self.call_deadline < self.steps:
                raise OutOfSteps
        return self._follow(function, args, keywords)

    def _enter_project(self, function: Function, args: Arguments, keywords: Keywords) -> Value:
        # One decorator's wrapper stands before many functions, each with its own allowance.
        wrapped = function.fields.get("__wrapped__", ANYTHING).ref
        key = wrapped.node if type(wrapped) is Function else function.node
        if self.steps < self.deadline and self._spent[key] <= self.budget.allowance:
            before, state = self.steps, (self.guards, self.expecting, self.doubt)
            self.call_deadline = before + self.budget.longest
            try:
                return self._follow(function, args, keywords)
            except OutOfSteps:
                self.guards, self.expecting, self.doubt = state
            finally:
                self.call_deadline = 0
                if self.steps - before > self.budget.costly:
                    self._spent[key] += self.steps - before
        return self._summarised(function, [*args, *keywords.values()])

    def _follow(self, function: Function, args: Arguments, keywords: Keywords) -> Value:
        is_model = function.module.origin is Origin.MODEL
        is_recursive = not is_model and self.stack.count(function.node) >= _MOST_REENTRIES
        if is_recursive or len(self.stack) >= _DEEPEST_STACK or self.steps > self.deadline + _GRACE:
            return self.guess(deep(join_all([*args, *keywords.values()])))
        shape = self._shapes.get(function.node) or self.shape(function)
        scope = Scope(self._parameters(function, shape, args, keywords), function.closure)
        if shape.is_generator:
            return Value(Generator(function, scope))
        return self._run(function, scope, None)

    def _summarised(self, function: Function, args: Arguments) -> Value:
        self.live.update(dict.fromkeys([function, *captured_by(function)]))
        summary = self.summaries.of(function, self.live)
        self.trace.summaries.append(summary)
        deps = summary.bit | self.control
        for each in args:
            deps |= deep(each, 2)
        # It may have changed its arguments, printed, or called back into the test's own code.
        boxes = [self.channel(name).state for name in ("sys.stdout", "sys.stderr")]
        for each in args:
            if type(each.ref) is Instance:
                for name, value in list(each.ref.fields.items()):
                    self.store(each.ref.fields, name, join(value, Value(UNKNOWN, summary.bit)))
            elif type(each.ref) in (Box, Foreign):
                boxes.append(getattr(each.ref, "state", each.ref))
        for box in boxes:
            self.change(box, summary.bit)
            box.exact = False
        self._call_back(Value(UNKNOWN, deps))
        return self.guess(deps)

    def _call_back(self, given: Value) -> None:
        callbacks = [each for each in self.live if isinstance(each, Function)]
        for callback in callbacks if not self.in_callback else ():
            if callback.module.origin is Origin.TEST and self.shape(callback).observes:
                self.in_callback = True
                self.control |= given.deps
                self.perhaps(partial(self.call, Value(callback), [], {SPREAD: given}))
                self.in_callback = False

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
            names[syntax.vararg.arg] = self.collection(tuple, rest, not spread)
        if syntax.kwarg:
            named = names[syntax.kwarg.arg] = self.dictionary(extra)
            if spread:
                self.fill(named.ref, [], {SPREAD: spread})
        return names

    def resume(self, generator: Generator, on_yield: Callable[[Value], None]) -> None:
        if self._has_room():
            self._run(generator.function, generator.scope, on_yield)

    def _run(
        self, function: Function, scope: Scope, on_yield: Callable[[Value], None] | None
    ) -> Value:
        caller, doubt, control = self.frame, self.doubt, self.control
        node, origin = function.node, function.module.origin
        in_test = caller.in_test if origin is Origin.MODEL else origin is Origin.TEST
        depth = caller.depth + (origin is Origin.TEST)
        frame = Frame(function.module, scope, in_test, depth, function, function.owner)
        frame.on_yield, frame.statement = on_yield, caller.statement
        self.frame = frame
        self.stack.append(node)
        try:
            if isinstance(node, ast.Lambda):
                self.steps += 1
                return self.evaluate(node.body)
            try:  # Not `survives`, which costs two more calls on the hottest path.
                ends = self.block(node.body)
            except DeadEnd:
                ends = False
            if ends:
                return join(frame.result, Value(None, self.control))
            if frame.result is None:
                raise DeadEnd
            return frame.result
        finally:
            self.stack.pop()
            self.frame, self.doubt, self.control = caller, doubt, control

    def blank(self, owner: Class) -> Instance:
        self.live[owner] = None
        instance = Instance(owner, {}, self.doubt)
        for name in owner.externals:
            if name in _BASE_COLLECTIONS:
                instance.base = self.collection(_BASE_COLLECTIONS[name], [])
                break
            if not name.startswith(_STATELESS):
                instance.base = Value(self.foreign(name if real_class(name) else ""))
        return instance

    def _construct(self, callee: Value, args: Arguments, keywords: Keywords) -> Value:
        owner: Class = callee.ref
        if any(name.startswith("enum.") for name in owner.externals):
            return self.guess(deep(join_all(args)))
        maker = owner.find("__new__")
        made = self.call(maker, [callee, *args], keywords) if maker else Value(self.blank(owner))
        if type(made.ref) is not Instance:
            return made
        if initialiser := owner.find("__init__"):
            self.call(self.bind(initialiser, made, owner), args, keywords)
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
        self.special(made, "__post_init__")
