"""Truth, comparison, arithmetic, text and iteration, for constants and objects alike."""

import ast
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from gaze.languages.python.inference.attributes import Attributes
from gaze.languages.python.inference.heap import Heap
from gaze.languages.python.inference.reentry import Reentry
from gaze.languages.python.inference.state import State
from gaze.languages.python.inference.subclassing import agreed
from gaze.languages.python.inference.values import (
    CONSTANTS,
    UNKNOWN,
    Arguments,
    Bound,
    Box,
    Class,
    Either,
    External,
    Foreign,
    Function,
    Generator,
    Instance,
    Keywords,
    Method,
    Module,
    Value,
    deep,
    is_same,
    join_all,
    key_of,
    options_of,
)

_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
OPERATORS: dict[type[ast.AST], str] = {
    **{ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"},
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Mod: "mod"},
    **{ast.FloorDiv: "floordiv", ast.Pow: "pow", ast.MatMult: "matmul", ast.BitAnd: "and"},
    **{ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "lshift", ast.RShift: "rshift"},
    **{ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"},
}
_UNSURE = (type(UNKNOWN), External, Foreign, Method)
_LARGEST = 10_000
NOT_IMPLEMENTED = External("builtins.NotImplemented")


@dataclass(slots=True)
class Protocols:
    state: State
    heap: Heap
    attributes: Attributes
    reentry: Reentry

    def fold(self, function: Callable[..., Any], operands: list[Any], deps: int) -> Value:
        """Apply one of our own interpreter's pure operations to constants."""
        self.state.used |= deps
        try:
            return self.lifted(function(*operands)).plus(deps)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise self.state.error(type(error).__name__, deps) from None

    def lifted(self, constant: Any) -> Value:
        if type(constant) in (list, tuple):
            return self.heap.collection(type(constant), map(self.lifted, constant))
        size = (
            abs(constant).bit_length() if type(constant) is int else operator.length_hint(constant)
        )
        return Value(constant if type(constant) in CONSTANTS and size < _LARGEST else UNKNOWN)

    def truth(self, value: Value) -> tuple[bool | None, int]:
        ref, deps = value.ref, value.deps
        kind = type(ref)
        if kind in CONSTANTS:
            return bool(ref), deps
        if kind is Box:
            is_filled = bool(ref.items or ref.table)
            return (is_filled if ref.exact else None), deps | ref.marks
        if kind is Instance:
            inner = self.attributes.special(value, "__bool__") or self.attributes.special(
                value, "__len__"
            )
            if inner is None and ref.base and type(ref.base.ref) is Box:
                inner = ref.base
            is_plain = inner is None or type(inner.ref) is Instance
            return (True, deps) if is_plain or not inner else self.truth(inner.plus(deps))
        if kind is Either:
            answers = [self.truth(Value(each)) for each in ref.options]
            for _, more in answers:
                deps |= more
            return agreed([answer for answer, _ in answers]), deps
        if kind in (Function, Class, Bound, Module, Generator):
            return True, deps
        return None, deep(value)

    def decide(self, value: Value) -> bool | None:
        answer, deps = self.truth(value)
        self.state.control |= deps
        self.state.used |= deps
        return answer

    def boolean(self, answer: bool | None, deps: int, negated: bool = False) -> Value:
        return Value(UNKNOWN if answer is None else answer != negated, deps)

    def identical(self, left: Any, right: Any) -> bool | None:
        if type(left) is Either or type(right) is Either:
            pairs = [(a, b) for a in options_of(left) for b in options_of(right)]
            return agreed([self.identical(*pair) for pair in pairs])
        if type(left) is External and type(right) is External:
            return is_same(left, right)
        for one, other in ((left, right), (right, left)):
            if type(one) in _UNSURE:
                is_class = type(one) is External and one.name.startswith("builtins.")
                is_made = type(one) is Foreign and not one.member and _names_class(one.name)
                is_ours = type(other) in (Instance, Class, Function) and one is not UNKNOWN
                is_apart = (is_class or is_made) and type(other) not in _UNSURE
                return False if is_apart or (is_ours and type(one) is not Method) else None
        return None if type(left) is Bound is type(right) else is_same(left, right)

    def operate(self, name: str, left: Value, right: Value) -> Value:
        first, second = left.ref, right.ref
        deps = left.deps | right.deps
        self.state.used |= deps
        if type(first) in CONSTANTS and type(second) in CONSTANTS:
            if _may_be_huge(name, first, second):
                return Value(UNKNOWN, deps)
            return self.fold(getattr(operator, f"__{name}__"), [first, second], deps)
        if type(first) is Either:
            return self.state.spread(left, lambda option: self.operate(name, option, right))
        if type(second) is Either:
            return self.state.spread(right, partial(self.operate, name, left))
        if type(first) is Instance or type(second) is Instance:
            return self._overloaded(name, left, right).plus(deps)
        if type(first) is Foreign and name == "truediv" and type(second) is str:
            return self.heap.child(first, second).plus(deps)
        if name == "mod" and type(second) is Box:
            deps |= self.text(right).deps
        if type(first) is Box and type(second) is Box:
            return self._on_collections(name, left, right)
        if name in ("eq", "ne") and type(first) not in _UNSURE and type(second) not in _UNSURE:
            return self.boolean(
                self.identical(first, second), deep(left) | deep(right), name == "ne"
            )
        return self.state.guess(deps | self.contents(left) | self.contents(right))

    def _overloaded(self, name: str, left: Value, right: Value) -> Value:
        results: list[Value] = []
        for one, method, other in (
            (left, name, right),
            (right, _MIRRORED.get(name, f"r{name}"), left),
        ):
            result = self.attributes.special(one, f"__{method}__", other)
            if (
                result is None
                and name == "ne"
                and (equal := self.attributes.special(one, "__eq__", other))
            ):
                is_open = equal.ref is NOT_IMPLEMENTED
                result = equal if is_open else self.boolean(*self.truth(equal), negated=True)
            if result is None and name in _MIRRORED and name not in ("eq", "ne"):
                result = self._derived_order(one, other)
            if result and result.ref is not NOT_IMPLEMENTED:
                return result.plus(join_all(results).deps)
            results += [result] if result else []
        deps = join_all(results).deps
        sides = [each.ref for each in (left, right) if type(each.ref) is Instance]
        if any(each.base or each.of.record for each in sides):
            return self.state.guess(deps | self.contents(left) | self.contents(right))
        if name == "mod":
            return self.state.guess(deps | self.text(right).deps)
        if name in ("eq", "ne"):
            return self.boolean(self.identical(left.ref, right.ref), deps, name == "ne")
        self.state.error("TypeError", deps)
        return self.state.guess(deps)

    def _derived_order(self, one: Value, other: Value) -> Value | None:
        """As `functools.total_ordering` would give it."""
        marks = one.ref.of.marks if type(one.ref) is Instance else ()
        if not any(getattr(each, "name", "") == "functools.total_ordering" for each in marks):
            return None
        parts = (
            self.attributes.special(one, f"__{name}__", other)
            for name in ("lt", "gt", "le", "ge", "eq")
        )
        return Value(UNKNOWN, join_all(filter(None, parts)).deps)

    def _on_collections(self, name: str, left: Value, right: Value) -> Value:
        first, second = left.ref, right.ref
        deps = left.deps | right.deps | first.marks | second.marks
        if name not in _MIRRORED:
            is_exact = name == "add" and first.exact and second.exact
            result = self.heap.collection(first.kind, first.items + second.items, is_exact)
            result.ref.table = first.table | second.table
            return result.plus(deps)
        deps |= deep(left) | deep(right)
        keys = [key_of(left), key_of(right)]
        if UNKNOWN not in keys and name in ("eq", "ne"):
            return self.boolean(keys[0] == keys[1], deps, name == "ne")
        for one, other in zip(first.items[:4], second.items, strict=False):
            if Instance in (type(one.ref), type(other.ref)):
                deps |= (self.state.perhaps(partial(self.operate, name, one, other)) or one).deps
        return Value(UNKNOWN, deps)

    def contents(self, value: Value) -> int:
        """What code that we cannot see would find in a value."""
        if type(value.ref) is Generator:
            return deep(Value(self.elements(value)))
        return deep(value)

    def inputs(self, args: Arguments, keywords: Keywords) -> int:
        deps = 0
        for each in (*args, *keywords.values()):
            deps |= self.contents(each)
        self.state.used |= deps
        return deps

    def text(self, value: Value, method: str = "__str__", depth: int = 2) -> Value:
        ref = value.ref
        if type(ref) in CONSTANTS:
            return self.fold(str if method == "__str__" else repr, [ref], value.deps)
        if type(ref) is Either:
            return self.state.spread(value, lambda option: self.text(option, method, depth))
        if type(ref) is Foreign and method == "__str__" and ref.name == "path":
            return value
        is_error = type(ref) is Instance and ref.base and type(ref.base.ref) is Foreign
        result = self.attributes.special(value, method)
        if result is None and is_error:
            return Value(UNKNOWN, value.deps | deep(ref.base))
        if result := result or self.attributes.special(value, "__repr__"):
            return result.plus(value.deps)
        if type(ref) is Instance and not (ref.base or ref.of.record):
            return Value(UNKNOWN, value.deps)
        deps = deep(value)
        for item in ref.items[:4] if type(ref) is Box and depth else ():
            deps |= self.text(item, method, depth - 1).deps
        return Value(UNKNOWN, deps)

    def elements(self, value: Value, depth: int = 4) -> Box:
        """What iterating over `value` gives. The marks are what their number depends on."""
        ref, deps = value.ref, value.deps
        kind = type(ref)
        self.state.used |= deps
        if kind is Generator:
            ref, kind = self._generated(ref), Box
        if kind is Box:
            items = [key for key, _ in ref.table.values()] if ref.kind is dict else ref.items
            deps |= ref.marks
            return Box(list, [each.plus(deps) for each in items], {}, ref.exact, deps)
        if kind is str and len(ref) < 12:
            return Box(list, [Value(each, deps) for each in ref], {}, True, deps)
        if kind is Either:
            boxes = [
                self.elements(Value(each, deps), depth) for each in ref.options if each is not None
            ]
            items = [item for box in boxes for item in box.items]
            return Box(list, items, {}, False, join_all(Value(None, b.marks) for b in boxes).deps)
        if kind is Instance and depth:
            inner = self.attributes.special(value, "__iter__") or ref.base
            if inner and inner.ref is not ref:
                return self.elements(inner.plus(deps), depth - 1)
            item = self.state.perhaps(partial(self._next_item, value)) or Value(UNKNOWN, deps)
            return Box(list, [item], {}, False, item.deps)
        unknown = self.state.guess(deep(value))
        return Box(list, [value if kind is Foreign else unknown], {}, False, unknown.deps)

    def _next_item(self, value: Value) -> Value:
        item = self.attributes.special(value, "__next__") or self.attributes.special(
            value, "__getitem__", Value(UNKNOWN)
        )
        return item or self.state.guess(deep(value))

    def _generated(self, generator: Generator) -> Box:
        if generator.items is None:
            box = generator.items = Box(list, doubt=self.state.doubt)

            def collect(item: Value) -> None:
                self.heap.change(box)
                box.items.append(item)

            self.reentry.resume(generator, collect)
        return generator.items


def _names_class(dotted: str) -> bool:
    return dotted in ("mock", "path") or dotted.rpartition(".")[2][:1].isupper()


def _may_be_huge(name: str, first: Any, second: Any) -> bool:
    if name == "mod":
        return isinstance(first, str | bytes)
    sizes = [abs(each) for each in (first, second) if isinstance(each, int)]
    return name in ("mul", "pow", "lshift") and max(sizes, default=0) > 256
