"""Where the interpreter is, what led it there, and the paths that may or may not be taken."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, NamedTuple

from gaze.languages.python.inference.sites import NO_BITS, Bits
from gaze.languages.python.inference.summaries import Summary
from gaze.languages.python.inference.values import (
    UNKNOWN,
    Box,
    Class,
    External,
    Foreign,
    Function,
    Module,
    Scope,
    Value,
    join,
)
from gaze.model.code import Strictness
from gaze.model.inference import FunctionRef


class DeadEnd(Exception):
    """The path being followed raises for certain. What it raises is in `State.thrown`."""


class OutOfSteps(Exception):
    """A call from a test into the project has used up its budget."""


class Skipped(Exception):
    """The test skips the rest of itself."""


class CannotFollow(Exception):
    """Gives up on a test, or on a statement of a module. The message says why."""


class Thrown(NamedTuple):
    error: Value
    sites: int
    """The `raise` statements that it came through."""
    cause: int
    """What the decision to raise depended on."""
    doubt: int = 0


@dataclass(eq=False, slots=True)
class Frame:
    module: Module
    scope: Scope
    in_test: bool
    """Models of the standard library count as the code that called them."""
    depth: int = 0
    function: Function | None = None
    owner: Class | None = None
    result: Value | None = None
    on_yield: Callable[[Value], None] | None = None
    statement: ast.stmt | None = None
    bits: Bits = NO_BITS
    guard: Strictness = Strictness.VALUE
    """Of the last `if` in a test, should it lead to a failure."""
    exits: int = 0
    """How many paths have left early, by `return`, `break` or `continue`."""
    breaks: list[dict[str, Value]] = field(default_factory=list)
    continues: list[dict[str, Value]] = field(default_factory=list)
    handling: list[Thrown] = field(default_factory=list)


@dataclass(slots=True)
class Observation:
    """One assertion, pooled over the times that a test runs it."""

    file: str
    node: ast.stmt
    kind: str
    depth: int
    shown: list[int] = field(default_factory=lambda: [0] * len(Strictness))
    """For each `Strictness`, what it pins at least so far."""
    reason: str | None = None


@dataclass(slots=True)
class Trace:
    """What one test did, over all its parameters."""

    observations: dict[ast.stmt, Observation] = field(default_factory=dict)
    targets: dict[FunctionRef, None] = field(default_factory=dict)
    reached: set[FunctionRef] = field(default_factory=set)
    summaries: list[Summary] = field(default_factory=list)
    discarded: int = 0
    skipped: bool = False

    def all_reached(self) -> frozenset[FunctionRef]:
        return frozenset(self.reached).union(*{each.reached for each in self.summaries})


@dataclass(eq=False, slots=True)
class State:
    """Shared by all the parts of the interpreter."""

    frame: Frame
    steps: int = 0
    guesses: int = 0
    """How many operations had an unknown outcome, and so may have raised."""
    trace: Trace = field(default_factory=Trace)
    unfollowed: dict[tuple[str, int], str] = field(default_factory=dict)
    """Why we gave up, by the file and line of a test or statement."""
    old_fields: list[tuple[dict[str, Value], str, Value | None]] = field(default_factory=list)
    old_boxes: dict[Box, tuple[Any, ...]] = field(default_factory=dict)
    """With `old_fields`, what `Heap.undo` puts back."""

    # The rest holds for one run of a test.
    deadline: int = 0
    call_deadline: int = 0
    control: int = 0
    """What the decisions that led here depended on."""
    used: int = 0
    """What has been operated on, and would crash the current assertion if it were broken."""
    doubt: int = 0
    """How many of the enclosing branches may not be taken."""
    guards: int = 0
    """How many of the enclosing blocks may catch an exception."""
    expecting: int = 0
    thrown: list[Thrown] = field(default_factory=list)
    stack: list[ast.AST] = field(default_factory=list)
    live: dict[Class | Function, None] = field(default_factory=dict)
    """What the test has made or instantiated, which a summarised call may be handed."""
    channels: dict[str, Foreign] = field(default_factory=dict)
    """Streams, logs, warnings and files, by name."""
    read_in_doubt: int = 0
    captured: int = 0
    """What the output that has been read from a capture depended on."""
    in_background: bool = False
    in_callback: bool = False

    def start(self, budget: int) -> None:
        """Forget the last run of a test."""
        self.deadline = self.steps + budget
        self.call_deadline = self.control = self.used = self.doubt = self.guards = 0
        self.expecting = self.read_in_doubt = self.captured = 0
        self.thrown, self.stack, self.live, self.channels = [], [], {}, {}
        self.in_background = self.in_callback = False

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Run something apart from the current test: it is neither charged for nor undone."""
        before = copy(self)
        self.start(0)
        self.trace, self.old_fields, self.old_boxes = Trace(), [], {}
        try:
            yield
        finally:
            before.guesses = self.guesses
            for each in fields(self):
                setattr(self, each.name, getattr(before, each.name))

    @contextmanager
    def attempting(self, file: str, line: int) -> Iterator[None]:
        """Code that we cannot follow costs its own credits, and stops nothing else."""
        try:
            yield
        except (CannotFollow, RecursionError) as error:
            is_deep = isinstance(error, RecursionError)
            self.unfollowed[file, line] = "it is nested too deeply" if is_deep else str(error)
            self.trace.observations.clear()
            self.trace.discarded = 0
            self.start(0)

    def guess(self, deps: int) -> Value:
        self.guesses += 1
        self.used |= deps
        return Value(UNKNOWN, deps)

    def error(self, name: str, deps: int = 0) -> DeadEnd:
        """A built-in exception, to be raised by the caller."""
        error = Value(External(f"builtins.{name}"))
        self.thrown.append(Thrown(error, 0, deps | self.control, self.doubt + 1))
        return DeadEnd()

    def fork(self, paths: Sequence[Callable[[], bool]]) -> bool:
        """Follow each of several paths, and merge the variables of those that go on."""
        frame = self.frame
        scope, exits, doubt = frame.scope, frame.exits, self.doubt
        before, survivors = scope.names, []
        try:
            for path in paths:
                scope.names = dict(before)
                self.doubt = doubt + 1
                if self.survives(path):
                    survivors.append(scope.names)
        finally:
            scope.names = before
        self.merge(survivors)
        # After `if unknown: return`, the rest of the function is in doubt too.
        self.doubt = doubt + (frame.exits > exits)
        return bool(survivors)

    def merge(self, states: Sequence[dict[str, Value]]) -> None:
        if states:
            merged = dict(states[0])
            for state in states[1:]:
                for name, value in state.items():
                    if merged.get(name) is not value:
                        merged[name] = join(merged.get(name), value)
            self.frame.scope.names.update(merged)

    def survives(self, path: Callable[[], bool]) -> bool:
        try:
            return path()
        except DeadEnd:
            return False

    def any_of(self, ways: Iterable[Callable[[], Value]]) -> Value:
        """The value of an expression that is computed in one of several ways."""
        result = None
        for way in ways:
            if value := self.perhaps(way):
                result = join(result, value)
        if result is None:
            raise DeadEnd
        return result

    def perhaps(self, way: Callable[[], Value]) -> Value | None:
        doubt = self.doubt
        self.doubt += 1
        try:
            return way()
        except DeadEnd:
            return None
        finally:
            self.doubt = doubt

    def spread(self, value: Value, operation: Callable[[Value], Value]) -> Value:
        """Apply an operation to each thing that `value` may be."""
        options = value.ref.options
        return self.any_of(partial(operation, Value(each, value.deps)) for each in options)
