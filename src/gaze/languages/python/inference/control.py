"""Branches, loops, exceptions and `with`. Each method says whether any path goes on."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from gaze.languages.python import assertion_forms
from gaze.languages.python.inference.assertions import Assertions
from gaze.languages.python.inference.attributes import Attributes
from gaze.languages.python.inference.calls import Calls
from gaze.languages.python.inference.expressions import MOST_ROUNDS, Expressions
from gaze.languages.python.inference.heap import CONSOLES, Heap
from gaze.languages.python.inference.protocols import Protocols
from gaze.languages.python.inference.reentry import Reentry
from gaze.languages.python.inference.shapes import statements_in
from gaze.languages.python.inference.state import DeadEnd, State, Thrown
from gaze.languages.python.inference.subclassing import catches
from gaze.languages.python.inference.values import (
    ANYTHING,
    NONE,
    UNKNOWN,
    Class,
    Either,
    External,
    Generator,
    Manager,
    Origin,
    Value,
    deep,
    join_all,
    options_of,
)


@dataclass(slots=True)
class Control:
    state: State
    heap: Heap
    attributes: Attributes
    protocols: Protocols
    calls: Calls
    assertions: Assertions
    expressions: Expressions
    reentry: Reentry

    def run_if(self, node: ast.If) -> bool:
        control = self.state.control
        answer = self.protocols.decide(self.expressions.evaluate(node.test))
        if self.state.frame.in_test:
            self.state.frame.guard = assertion_forms.of_test(node.test, holds=not _fails(node.body))
        if (
            self.state.frame.in_test
            and answer is not None
            and _fails(node.orelse if answer else node.body)
        ):
            answer = None  # The branch that is not taken is the assertion.
        if answer is None:
            goes_on = self.state.fork([partial(self._branch, node, each) for each in (True, False)])
        else:
            goes_on = self.reentry.block(node.body if answer else node.orelse)
        if self.state.frame.in_test:
            self.state.control = control
        return goes_on

    def _branch(self, node: ast.If, truth: bool) -> bool:
        self._narrow(node.test, truth)
        return self.reentry.block(node.body if truth else node.orelse)

    def _narrow(self, test: ast.expr, truth: bool) -> None:
        names = self.state.frame.scope.names
        match test:
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                self._narrow(operand, not truth)
            case ast.Name(id=name) if name in names:
                names[name] = self.expressions.narrowed(names[name], truth)
            case ast.Compare(
                ast.Name(id=name), [ast.Is() | ast.IsNot() as op], [ast.Constant(None)]
            ):
                if name in names and type(names[name].ref) is Either:
                    is_none = truth == isinstance(op, ast.Is)
                    kept = (each for each in names[name].ref.options if (each is None) == is_none)
                    names[name] = join_all(map(Value, kept)).plus(names[name].deps)

    def run_match(self, node: ast.Match) -> bool:
        subject = self.expressions.evaluate(node.subject)
        self.state.control |= deep(subject, 2)
        cases = [partial(self._case, subject, case) for case in node.cases]
        return self.state.fork([*cases, lambda: True])

    def _case(self, subject: Value, case: ast.match_case) -> bool:
        literal = isinstance(case.pattern, ast.MatchValue) and self.expressions.evaluate(
            case.pattern.value
        )
        if literal and self.protocols.operate("eq", subject, literal).ref is False:
            return False
        for pattern in ast.walk(case.pattern):
            if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                part = subject if pattern is case.pattern else Value(UNKNOWN, deep(subject))
                self.state.frame.scope.names[name] = part
        is_ruled_out = (
            case.guard and self.protocols.decide(self.expressions.evaluate(case.guard)) is False
        )
        return not is_ruled_out and self.reentry.block(case.body)

    def run_loop(self, node: ast.For | ast.AsyncFor | ast.While) -> bool:
        frame, doubt, control = self.state.frame, self.state.doubt, self.state.control
        outer, result = (frame.breaks, frame.continues), frame.result
        frame.breaks, frame.continues = [], []
        try:
            rounds = (
                partial(self._while, node)
                if isinstance(node, ast.While)
                else partial(self._for, node)
            )
            ends = self.state.survives(rounds)
            breaks = frame.breaks
        finally:
            frame.breaks, frame.continues = outer
        ends = ends and self.state.survives(partial(self.reentry.block, node.orelse))
        self.state.merge([frame.scope.names, *breaks] if ends else breaks)
        self.state.doubt = doubt + (frame.result is not result)
        if frame.in_test:
            self.state.control = control
        return ends or bool(breaks)

    def _for(self, node: ast.For | ast.AsyncFor) -> bool:
        certain, others = self.expressions.rounds(self.expressions.evaluate(node.iter))
        for item in certain:
            if not self._round(node, item):
                return False
        return others is None or self.state.fork([partial(self._round, node, others), lambda: True])

    def _while(self, node: ast.While) -> bool:
        doubt = self.state.doubt
        for count in range(MOST_ROUNDS):
            answer = self.protocols.decide(self.expressions.evaluate(node.test))
            if answer is False:
                return True
            if (
                answer is None
                or self.state.steps > self.state.deadline
                or (count and self.state.doubt > doubt)
            ):
                break
            if not self._round(node, None):
                return False
        goes_on = self.state.fork([partial(self._round, node, None), lambda: True])
        return goes_on and not (isinstance(node.test, ast.Constant) and self.state.frame.exits)

    def _round(self, node: ast.For | ast.AsyncFor | ast.While, item: Value | None) -> bool:
        frame = self.state.frame
        if item and not isinstance(node, ast.While):
            self.expressions.assign(node.target, item)
        ends = self.state.survives(partial(self.reentry.block, node.body))
        continues, frame.continues = frame.continues, []
        self.state.merge([frame.scope.names, *continues] if ends else continues)
        return ends or bool(continues)

    def run_raise(self, node: ast.Raise) -> bool:
        sites = self.state.frame.bits.error
        if node.exc is None:
            handling = self.state.frame.handling or [Thrown(ANYTHING, 0, 0)]
            self.state.thrown += [
                Thrown(e.error, e.sites | sites, e.cause | self.state.control, self.state.doubt)
                for e in handling
            ]
            return False
        error = self.expressions.evaluate(node.exc)
        if type(error.ref) is Class:
            error = self.calls.call(error, [])
        if self.state.frame.in_test and getattr(error.ref, "name", "") == "builtins.AssertionError":
            self.assertions.observe("generic", self.state.control, self.state.frame.guard)
        for option in options_of(error.ref):
            self.state.thrown.append(
                Thrown(Value(option, error.deps), sites, self.state.control, self.state.doubt)
            )
        return False

    def run_try(self, node: ast.Try) -> bool:
        goes_on = self.state.survives(partial(self._guarded, node))
        return self.reentry.block(node.finalbody) and goes_on

    def _guarded(self, node: ast.Try) -> bool:
        if not node.handlers:
            return self.reentry.block(node.body)
        frame, start, guesses = self.state.frame, len(self.state.thrown), self.state.guesses
        recovery, exits, used = frame.bits.recovery, frame.exits, self.state.used
        self.state.guards += 1
        self.state.used = 0
        ends = self.state.survives(partial(self.reentry.block, node.body))
        self.state.guards -= 1
        inputs, self.state.used = self.state.used, self.state.used | used
        escaping, self.state.thrown[start:] = self.state.thrown[start:], []
        paths: list[Callable[[], bool]] = [partial(self.reentry.block, node.orelse)] if ends else []
        may_raise = self.state.guesses > guesses
        for handler in node.handlers:
            wanted = (
                self.expressions.evaluate(handler.type).ref
                if handler.type
                else External("builtins.BaseException")
            )
            answers = [(each, catches(each.error.ref, wanted)) for each in escaping]
            caught = [each for each, answer in answers if answer is not False]
            escaping = [each for each, answer in answers if not answer]
            if may_raise and type(wanted) is not Class:
                error = Value(wanted if type(wanted) is External else UNKNOWN)
                caught.append(Thrown(error, 0, inputs))
            if caught:
                paths.append(partial(self._handle, handler, caught, recovery))
        self.state.thrown += escaping
        if len(paths) == 1 and (ends or frame.exits == exits):
            return paths[0]()
        return self.state.fork(paths)

    def _handle(self, handler: ast.ExceptHandler, caught: list[Thrown], recovery: int) -> bool:
        frame = self.state.frame
        for each in caught:
            self.state.control |= each.sites | each.cause | recovery
        self.state.used |= self.state.control
        if handler.name:
            errors = (Value(UNKNOWN) if type(e.error.ref) is External else e.error for e in caught)
            frame.scope.names[handler.name] = join_all(errors).plus(self.state.control)
        outer, frame.handling = frame.handling, caught
        try:
            return self.reentry.block(handler.body)
        finally:
            frame.handling = outer

    def run_with(self, node: ast.With | ast.AsyncWith, position: int = 0) -> bool:
        if position == len(node.items):
            return self.reentry.block(node.body)
        item = node.items[position]

        def body(value: Value) -> bool:
            if item.optional_vars:
                self.expressions.assign(item.optional_vars, value)
            return self.run_with(node, position + 1)

        goes_on = self.enter(self.expressions.evaluate(item.context_expr), body)
        if self.state.frame.function and self.state.frame.module.origin is Origin.TEST:
            # The manager may have redirected the output, so a later read shows nothing for certain.
            for console in CONSOLES:
                self.heap.channel(console).state.marks = 0
        return goes_on

    def enter(self, manager: Value, body: Callable[[Value], bool]) -> bool:
        ref = manager.ref
        if type(ref) is Manager:
            return bool(ref.around(body))
        if type(ref) is Generator:
            return self.around_yield(ref, lambda value: body(value.plus(manager.deps)))
        entered = self.attributes.special(manager, "__enter__") or self.attributes.special(
            manager, "__aenter__"
        )
        if entered is None:
            return self._enter_foreign(manager, body)
        start = len(self.state.thrown)
        self.state.guards += 1
        goes_on = self.state.survives(partial(body, entered))
        self.state.guards -= 1
        errors = [each.error for each in self.state.thrown[start:]]
        details = [ANYTHING, join_all(errors), ANYTHING] if errors and not goes_on else [NONE] * 3
        left = self.attributes.special(manager, "__exit__", *details) or self.attributes.special(
            manager, "__aexit__", *details
        )
        return goes_on or (bool(errors) and self.protocols.truth(left or NONE)[0] is not False)

    def _enter_foreign(self, manager: Value, body: Callable[[Value], bool]) -> bool:
        is_recording = getattr(manager.ref, "name", "") == "warnings.catch_warnings"
        return body(Value(self.heap.channel("warnings")) if is_recording else manager)

    def around_yield(self, generator: Generator, body: Callable[[Value], bool]) -> bool:
        """Run `body` where a context manager or a fixture yields."""
        frame, doubt = self.state.frame, self.state.doubt
        outcomes: list[bool] = []

        def at_yield(value: Value) -> None:
            if outcomes:
                return
            inner, start, control = self.state.frame, len(self.state.thrown), self.state.control
            self.state.frame, self.state.doubt = frame, doubt
            self.state.control = 0 if frame.in_test else control
            exits = frame.exits
            outcomes.append(self.state.survives(partial(body, value)))
            self.state.frame, self.state.control = inner, control
            if not outcomes[0] and len(self.state.thrown) > start and frame.exits == exits:
                outcomes[0] = True  # Unless the generator handles the error, it ends with it.
                raise DeadEnd

        self.calls.resume(generator, at_yield)
        return outcomes[0] if outcomes else body(ANYTHING)


def _fails(body: list[ast.stmt]) -> bool:
    for each in statements_in(body, nested=False):
        called = getattr(getattr(each, "value", None) or getattr(each, "exc", None), "func", None)
        if getattr(called, "attr", getattr(called, "id", "")) in ("fail", "AssertionError"):
            return True
    return False
