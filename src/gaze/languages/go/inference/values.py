"""Abstract values: what a value depends on, its type, and which object it is."""

from collections import ChainMap
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from gaze.languages.go.inference.graph import Fact, History
from gaze.languages.go.inference.index import Routine, Type
from gaze.languages.go.inference.looseness import Looseness


class Trace(NamedTuple):
    fact: Fact
    history: History | None = None
    """What had run on the object when a test read it. None stands for the whole test."""
    everything: History | None = None
    unwrapped: bool = False
    looseness: Looseness = Looseness.EXACT
    key: str = ""
    """The literal key, header or foreign field that was last read of it."""


Traces = frozenset[Trace]
NO_TRACES: Traces = frozenset()


class Object:
    """Values of a test that may share memory, with what was done to them."""

    def __init__(self) -> None:
        self._merged_into: Object | None = None
        self.history: History = frozenset()
        self.traces = NO_TRACES

    def find(self) -> "Object":
        found = self
        while found._merged_into:
            found = found._merged_into
        return found

    def absorb(self, other: "Object") -> None:
        kept, other = self.find(), other.find()
        if kept is not other:
            other._merged_into = kept
            kept.history |= other.history
            kept.traces |= other.traces


@dataclass(eq=False)
class Callee:
    routine: Routine
    scope: "Scope | None" = None
    """What a function literal captured."""
    receiver: "Traced | None" = None
    is_one_of_many: bool = False
    """One of several implementations of an interface."""


class Traced(NamedTuple):
    traces: Traces = NO_TRACES
    type: Type | None = None
    success: Traces | None = None
    """For an error: the part of `traces` that decides that it is nil."""
    object: Object | None = None
    callees: tuple[Callee, ...] = ()
    library: str = ""
    """The name, such as `json.Unmarshal`, of something outside the project."""
    place: Fact | None = None
    """The field or global that holds it, or that it is a part of."""

    def if_nil(self) -> Traces:
        return self.traces if self.success is None else self.success


@dataclass(eq=False)
class Variable:
    value: Traced
    depth: int
    """How many branches enclose its declaration."""


Scope = ChainMap[str, Variable]


def traced(*facts: Fact) -> Traces:
    return frozenset(Trace(fact) for fact in facts)


def loosened(traces: Traces, looseness: Looseness) -> Traces:
    if not looseness:
        return traces
    return frozenset(each._replace(looseness=max(looseness, each.looseness)) for each in traces)


def keyed(traces: Traces, key: str) -> Traces:
    return frozenset(trace._replace(key=key) for trace in traces)


def joined(values: Iterable[Traced]) -> Traces:
    return NO_TRACES.union(*(value.traces for value in values))


def either(first: Traced, second: Traced) -> Traced:
    is_error = first.success is not None or second.success is not None
    return Traced(
        first.traces | second.traces,
        second.type or first.type,
        first.if_nil() | second.if_nil() if is_error else None,
        second.object or first.object,
        first.callees + tuple(new for new in second.callees if new not in first.callees),
        second.library,
    )
