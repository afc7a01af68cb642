"""Abstract values: what an expression may be, and the effect sites that it depends on."""

import ast
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import chain
from typing import Any

# The low bits of a mask say how a value travelled. Every other bit stands for a site.
UNWRAPPED, CAPTURED, UNTRACED, MOCKED = 1, 2, 4, 8
FLAG_COUNT = 4
FLAGS = (1 << FLAG_COUNT) - 1

CONSTANTS = frozenset({type(None), bool, int, float, complex, str, bytes, type(...), slice})
_MOST_OPTIONS = 5


class Unknown:
    """Anything at all."""


UNKNOWN = Unknown()


class Value:
    """`ref` is a constant, UNKNOWN, or one of the objects below. Values are never changed."""

    __slots__ = ("deps", "ref")

    def __init__(self, ref: Any, deps: int = 0) -> None:
        self.ref = ref
        self.deps = deps

    def plus(self, deps: int) -> "Value":
        return Value(self.ref, self.deps | deps) if deps else self


ANYTHING, NONE = Value(UNKNOWN), Value(None)
Arguments = Sequence[Value]
Keywords = dict[str, Value]
SPREAD = "*"
"""The keyword under which a call passes the arguments that could not be counted or named."""


class Origin(Enum):
    PRODUCT = auto()
    TEST = auto()
    MODEL = auto()


@dataclass(eq=False, slots=True)
class Either:
    options: tuple[Any, ...]


@dataclass(eq=False, slots=True)
class Box:
    """A built-in collection, or the hidden state of a foreign object."""

    kind: type
    items: list[Value] = field(default_factory=list)
    table: dict[Any, tuple[Value, Value]] = field(default_factory=dict)
    """A dictionary's keys and values."""
    exact: bool = True
    """Otherwise it holds some of the elements, in any order and number."""
    marks: int = 0
    """The sites that changed it."""
    doubt: int = 0
    factory: Value | None = None


@dataclass(eq=False, slots=True)
class Scope:
    names: dict[str, Value]
    parent: "Scope | None" = None
    outer: dict[str, "Scope"] | None = None
    """Where the names declared `global` or `nonlocal` live."""


@dataclass(eq=False, slots=True)
class Module:
    name: str
    file: str
    origin: Origin
    scope: Scope


@dataclass(eq=False, slots=True)
class External:
    """Something imported from outside the project, or built in."""

    name: str


@dataclass(eq=False, slots=True)
class Foreign:
    """An object made outside the project. What is put into it can come out of it."""

    name: str
    state: Box
    arguments: Arguments = ()
    keywords: Keywords = field(default_factory=dict)
    member: str = ""
    """The attribute by which it was reached."""


@dataclass(eq=False, slots=True)
class Function:
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    module: Module
    closure: Scope
    defaults: Keywords
    owner: "Class | None"
    fields: dict[str, Value] = field(default_factory=dict)
    marks: list[Any] = field(default_factory=list)
    """The decorators from outside the project."""
    doubt: int = 0


@dataclass(eq=False, slots=True)
class Class:
    name: str
    fields: dict[str, Value]
    lineage: list["Class"] = field(default_factory=list)
    externals: list[str] = field(default_factory=list)
    """Its ancestors outside the project."""
    record: list[str] = field(default_factory=list)
    """The fields of a dataclass or named tuple."""
    marks: list[Any] = field(default_factory=list)
    doubt: int = 0
    is_product: bool = False

    def find(self, name: str, after: "Class | None" = None) -> Value | None:
        lineage = self.lineage
        if after and after in lineage:
            lineage = lineage[lineage.index(after) + 1 :]
        for each in lineage:
            if name in each.fields:
                return each.fields[name]
        return None


@dataclass(eq=False, slots=True)
class Instance:
    of: Class
    fields: dict[str, Value]
    doubt: int
    base: Value | None = None
    """The part of it that a class outside the project looks after."""


@dataclass(eq=False, slots=True)
class Bound:
    function: Value
    receiver: Value


@dataclass(eq=False, slots=True)
class Method:
    """A method of a constant, a collection or an unknown object."""

    receiver: Value
    name: str


@dataclass(eq=False, slots=True)
class Super:
    after: Class
    receiver: Value


@dataclass(eq=False, slots=True)
class Generator:
    """A call whose body runs when its items are first wanted."""

    function: Function
    scope: Scope
    items: Box | None = None


@dataclass(eq=False, slots=True)
class Manager:
    """A context manager, as a function that is handed the body of the `with`."""

    around: Callable[[Callable[[Value], bool]], bool]


def options_of(ref: Any) -> tuple[Any, ...]:
    return ref.options if type(ref) is Either else (ref,)


def items_of(value: Value) -> list[Value]:
    """Those of a built-in collection; anything else is its own only item."""
    return value.ref.items if type(value.ref) is Box else [value]


def is_same(first: Any, second: Any) -> bool:
    if first is second:
        return True
    kind = type(first)
    if kind is not type(second):
        return False
    return bool(first.name == second.name if kind is External else first == second)


def join(first: Value | None, second: Value) -> Value:
    if first is None or first is second:
        return second
    deps = first.deps | second.deps
    if is_same(first.ref, second.ref):
        return Value(first.ref, deps)
    options = list(options_of(first.ref))
    for option in options_of(second.ref):
        for each in options:
            if each is option or (type(each) is type(option) and is_same(option, each)):
                break
        else:
            options.append(option)
    if len(options) > _MOST_OPTIONS:
        objects = [each for each in options if type(each) not in CONSTANTS and each is not UNKNOWN]
        for dropped in objects[_MOST_OPTIONS - 1 :]:
            deps |= deep(Value(dropped), 2)
        options = [*objects[: _MOST_OPTIONS - 1], UNKNOWN]
    return Value(Either(tuple(options)) if len(options) > 1 else options[0], deps)


def join_all(values: Iterable[Value]) -> Value:
    joined = None
    for value in values:
        joined = join(joined, value)
    return joined or ANYTHING


_HOLDERS = frozenset({Box, Foreign, Instance, Either, Method, Bound})


def deep(value: Value, depth: int = 4) -> int:
    """What a value and everything inside it depend on."""
    ref = value.ref
    return value.deps | _within(ref, depth, set()) if type(ref) in _HOLDERS else value.deps


def _within(ref: Any, depth: int, seen: set[object]) -> int:
    if type(ref) is Foreign:
        ref = ref.state
    kind = type(ref)
    deps: int = ref.marks if kind is Box else 0
    if depth <= 0 or ref in seen:
        return deps
    seen.add(ref)
    if kind is Either:
        for option in ref.options:
            if type(option) in _HOLDERS:
                deps |= _within(option, depth - 1, seen)
        return deps
    if kind is Box:
        inside = [*ref.items, *chain.from_iterable(ref.table.values())] if ref.table else ref.items
    elif kind is Instance:
        inside = [*ref.fields.values(), ref.base] if ref.base else ref.fields.values()
    else:
        inside = [ref.receiver]
    for each in inside:
        deps |= each.deps
        if type(each.ref) in _HOLDERS:
            deps |= _within(each.ref, depth - 1, seen)
    return deps


def key_of(value: Value) -> Any:
    """What stands for a value as a dictionary key. UNKNOWN if it may equal any other."""
    ref = value.ref
    kind = type(ref)
    if (kind in CONSTANTS and kind is not slice) or kind is Class or kind is Function:
        return ref
    if kind is Box and ref.kind is tuple and ref.exact:
        keys = tuple(map(key_of, ref.items))
        return UNKNOWN if UNKNOWN in keys else keys
    if kind is Instance and ref.base is None and not ref.of.find("__eq__") and not ref.of.record:
        return ref
    return UNKNOWN
