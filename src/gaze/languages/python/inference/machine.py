"""The state of the interpreter, and the operations that its layers need from one another.

Each layer is a subclass of the one before, in a file of its own: heap, attributes, protocols,
containers, calls, foreign, library, assertions, expressions, control, statements, modules.
"""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gaze.languages.python.inference.sites import NO_BITS, Bits, Sites
from gaze.languages.python.inference.summaries import Summaries, Summary
from gaze.languages.python.inference.values import (
    Arguments,
    Box,
    Class,
    Foreign,
    Function,
    Generator,
    Keywords,
    Module,
    Scope,
    Value,
)
from gaze.model.inference import FunctionRef


class DeadEnd(Exception):
    """The path being followed raises for certain. What it raises is in `Machine.thrown`."""


class OutOfSteps(Exception):
    """A call from a test into the project has used up its budget."""


class TooLong(Exception):
    """The test's own code, or a statement of a module, has run far beyond its budget."""


class Budget(NamedTuple):
    """Limits, in statements, on calls from tests into the project."""

    costly: int
    """A call that takes more counts against the allowance of its function."""
    allowance: int
    """When it is spent, calls of that function are summarised."""
    longest: int


THOROUGH, BRISK = Budget(200, 20_000, 4_000), Budget(30, 1_200, 1_000)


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
    deps: int = 0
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


class Machine(ABC):
    frame: Frame
    summaries: Summaries
    budget = THOROUGH

    def __init__(self, sites: Sites) -> None:
        self.sites = sites
        self.bits: dict[ast.stmt, Bits] = {}
        self.patched: dict[str, Value] = {}
        """What has been assigned to names in modules outside the project."""
        self.steps = 0
        self.guesses = 0
        """How many operations had an unknown outcome, and so may have raised."""
        self.trace = Trace()
        self.failures: dict[tuple[str, int], str] = {}
        """The kind of error that stopped us, by the file and line of a test or statement."""
        self.journal: list[tuple[dict[str, Value], str, Value | None]] = []
        self.saved: dict[Box, tuple[Any, ...]] = {}
        self.start(0)

    def start(self, budget: int) -> None:
        """Forget the last run of a test."""
        self.deadline = self.steps + budget
        self.control = 0
        """What the decisions that led here depended on."""
        self.used = 0
        """What has been operated on, and would crash the current assertion if it were broken."""
        self.doubt = 0
        """How many of the enclosing branches may not be taken."""
        self.guards = 0
        self.call_deadline = 0
        self.expecting = 0
        self.thrown: list[Thrown] = []
        self.stack: list[ast.AST] = []
        self.live: dict[Class | Function, None] = {}
        self.world: dict[str, Foreign] = {}
        """Streams, logs, warnings and files, by name."""
        self.read_in_doubt = 0
        self.captured = 0
        """What the output that has been read from a capture depended on."""
        self.in_background = False
        self.in_callback = False

    @contextmanager
    def attempting(self, file: str, line: int) -> Iterator[None]:
        """Code that we cannot follow costs its own credits, and stops nothing else."""
        try:
            yield
        except Exception as error:
            self.failures[file, line] = type(error).__name__
            self.trace.observations.clear()
            self.trace.discarded = 0
            self.start(0)

    @abstractmethod
    def evaluate(self, node: ast.expr) -> Value: ...

    @abstractmethod
    def block(self, body: list[ast.stmt]) -> bool:
        """Run statements, and say whether any path reaches their end."""

    @abstractmethod
    def assign(self, target: ast.expr, value: Value) -> None: ...

    @abstractmethod
    def call(self, callee: Value, args: Arguments, keywords: Keywords | None = None) -> Value: ...

    @abstractmethod
    def call_outside(self, callee: Value, args: Arguments, keywords: Keywords) -> Value:
        """Call something whose code is not the project's."""

    @abstractmethod
    def resume(self, generator: Generator, on_yield: Callable[[Value], None]) -> None: ...

    @abstractmethod
    def external(self, dotted: str) -> Value: ...

    @abstractmethod
    def load(self, dotted: str) -> Value:
        """Import a module."""

    @abstractmethod
    def member(self, module: Module, name: str) -> Value | None: ...

    @abstractmethod
    def define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> Value: ...
