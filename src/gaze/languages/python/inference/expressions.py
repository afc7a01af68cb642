"""Evaluates expressions, and assigns to them."""

import ast
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from gaze.languages.python.inference.attributes import Attributes
from gaze.languages.python.inference.calls import Calls
from gaze.languages.python.inference.containers import Containers
from gaze.languages.python.inference.heap import Heap
from gaze.languages.python.inference.library import Library
from gaze.languages.python.inference.protocols import OPERATORS, Protocols
from gaze.languages.python.inference.state import State
from gaze.languages.python.inference.values import (
    ANYTHING,
    CONSTANTS,
    NONE,
    SPREAD,
    UNKNOWN,
    Box,
    Either,
    Function,
    Instance,
    Keywords,
    Origin,
    Scope,
    Value,
    deep,
    join,
    join_all,
)

MOST_ROUNDS = 12


@dataclass(slots=True)
class Expressions:
    state: State
    heap: Heap
    attributes: Attributes
    protocols: Protocols
    containers: Containers
    calls: Calls
    library: Library
    marked: dict[ast.AST, int]

    def evaluate(self, node: ast.expr) -> Value:
        value = self.state.frame.scope.names.get(node.id) if type(node) is ast.Name else None
        value = value or _EVALUATORS.get(type(node), Expressions._unfamiliar)(self, node)
        return value.plus(self.marked[node]) if node in self.marked else value

    def _unfamiliar(self, node: ast.AST) -> Value:
        parts = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        return Value(UNKNOWN, self.protocols.inputs([self.evaluate(each) for each in parts], {}))

    def _constant(self, node: ast.Constant) -> Value:
        return Value(node.value)

    def _name(self, node: ast.Name) -> Value:
        name = node.id
        scope: Scope | None = self.state.frame.scope
        while scope:
            if name in scope.names:
                return scope.names[name]
            scope = scope.parent
        return self.heap.external(f"builtins.{name}")

    def mangled(self, name: str) -> str:
        owner = self.state.frame.owner
        is_private = name[:2] == "__" and name[-2:] != "__"
        return f"_{owner.name.lstrip('_')}{name}" if is_private and owner else name

    def _attribute(self, node: ast.Attribute) -> Value:
        value, name = self.evaluate(node.value), node.attr
        if name[0] == "_" and name[1:2] == "_":
            name = self.mangled(name)
        ref = value.ref
        if type(ref) is Instance and (field := ref.fields.get(name)):  # By far the commonest case.
            self.state.used |= value.deps
            return field.plus(value.deps)
        return self.attributes.attribute(value, name)

    def _subscript(self, node: ast.Subscript) -> Value:
        return self.containers.item(self.evaluate(node.value), self.evaluate(node.slice))

    def _slice(self, node: ast.Slice) -> Value:
        parts = [
            self.evaluate(each) if each else NONE for each in (node.lower, node.upper, node.step)
        ]
        return self.library.call_library("slice", parts, {})

    def _items(self, nodes: list[ast.expr]) -> tuple[list[Value], Value | None]:
        """The values of a display or of arguments, and what else a `*` may add."""
        values, rest = [], None
        for node in nodes:
            if type(node) is not ast.Starred:
                values.append(self.evaluate(node))
            elif (box := self.protocols.elements(self.evaluate(node.value))).exact:
                values += box.items
            else:
                rest = join(rest, join_all(box.items).plus(box.marks))
        return values, rest

    def _call(self, node: ast.Call) -> Value:
        callee = self.evaluate(node.func)
        args, rest = self._items(node.args)
        keywords: Keywords = {SPREAD: rest} if rest else {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value)
            if keyword.arg:
                keywords[keyword.arg] = value
            else:
                self._spread_keywords(value, keywords)
        return self.calls.call(callee, args, keywords)

    def _spread_keywords(self, value: Value, keywords: Keywords) -> None:
        box = self.heap.collection(dict, []).ref
        self.containers.fill(box, [value], {})
        for key, (_, entry) in box.table.items():
            name = key if type(key) is str else SPREAD
            keywords[name] = join(keywords.get(name), entry)

    def _display(self, node: ast.List | ast.Tuple | ast.Set) -> Value:
        values, rest = self._items(node.elts)
        kind = list if type(node) is ast.List else tuple if type(node) is ast.Tuple else set
        if kind is set:
            values = [each.plus(self.containers.hashed(each)) for each in values]
        return self.heap.collection(kind, [*values, rest] if rest else values, not rest)

    def _dict(self, node: ast.Dict) -> Value:
        made = self.heap.collection(dict, [])
        for key, value in zip(node.keys, node.values, strict=True):
            if key:
                self.containers.set_item(made, self.evaluate(key), self.evaluate(value))
            else:
                self.containers.fill(made.ref, [self.evaluate(value)], {})
        return made

    def _binary(self, node: ast.BinOp) -> Value:
        left, right = self.evaluate(node.left), self.evaluate(node.right)
        return self.protocols.operate(OPERATORS.get(type(node.op), "or"), left, right)

    def _unary(self, node: ast.UnaryOp) -> Value:
        value = self.evaluate(node.operand)
        if type(node.op) is ast.Not:
            return self.protocols.boolean(*self.protocols.truth(value), negated=True)
        name = f"__{OPERATORS[type(node.op)]}__"
        if type(value.ref) in CONSTANTS:
            return self.protocols.fold(getattr(operator, name), [value.ref], value.deps)
        return self.attributes.special(value, name) or self.state.guess(deep(value))

    def _boolean(self, node: ast.BoolOp) -> Value:
        stops_at = type(node.op) is ast.Or
        result, deps = None, 0
        for operand in node.values:
            value = (
                self.state.perhaps(partial(self.evaluate, operand))
                if result
                else self.evaluate(operand)
            )
            if value is None:
                break
            answer, more = (
                (stops_at, 0) if operand is node.values[-1] else self.protocols.truth(value)
            )
            deps |= more
            if answer is None or answer == stops_at:
                result = join(result, self.narrowed(value, stops_at) if answer is None else value)
            if answer == stops_at:
                break
        self.state.used |= deps
        return (result or ANYTHING).plus(deps)

    def narrowed(self, value: Value, truth: bool) -> Value:
        """The value, without the constants that do not have this truth."""
        if type(value.ref) is not Either:
            return value
        kept = (o for o in value.ref.options if type(o) not in CONSTANTS or bool(o) == truth)
        return join_all(map(Value, kept)).plus(value.deps)

    def _compare_chain(self, node: ast.Compare) -> Value:
        left, results = self.evaluate(node.left), []
        for relation, operand in zip(node.ops, node.comparators, strict=True):
            right = self.evaluate(operand)
            kind = type(relation)
            if kind is ast.Is or kind is ast.IsNot:
                answer = self.protocols.identical(left.ref, right.ref)
                results.append(
                    self.protocols.boolean(answer, left.deps | right.deps, kind is ast.IsNot)
                )
            elif kind is ast.In or kind is ast.NotIn:
                found = self.protocols.truth(self.containers.contains(right, left))
                results.append(self.protocols.boolean(*found, negated=kind is ast.NotIn))
            else:
                results.append(self.protocols.operate(OPERATORS[kind], left, right))
            left = right
        if len(results) == 1:
            return results[0]
        joined = join_all(results)
        return Value(False, joined.deps) if any(each.ref is False for each in results) else joined

    def _conditional(self, node: ast.IfExp) -> Value:
        answer, deps = self.protocols.truth(self.evaluate(node.test))
        self.state.used |= deps
        if answer is None:
            ways = [partial(self.evaluate, each) for each in (node.body, node.orelse)]
            return self.state.any_of(ways).plus(deps)
        return self.evaluate(node.body if answer else node.orelse).plus(deps)

    def _formatted(self, node: ast.FormattedValue) -> Value:
        value = self.evaluate(node.value)
        text = self.attributes.special(value, "__format__", ANYTHING)
        text = text or self.protocols.text(
            value, "__repr__" if node.conversion == ord("r") else "__str__"
        )
        return (
            Value(UNKNOWN, text.deps | self.evaluate(node.format_spec).deps)
            if node.format_spec
            else text
        )

    def _joined(self, node: ast.JoinedStr) -> Value:
        parts = [self.evaluate(each) for each in node.values]
        deps = self.protocols.inputs(parts, {})
        if all(type(each.ref) is str for each in parts):
            return self.protocols.lifted("".join(each.ref for each in parts)).plus(deps)
        return Value(UNKNOWN, deps)

    def _named(self, node: ast.NamedExpr) -> Value:
        value = self.evaluate(node.value)
        self.assign(node.target, value)
        return value

    def _await(self, node: ast.Await) -> Value:
        return self.evaluate(node.value)

    def _yield(self, node: ast.Yield | ast.YieldFrom) -> Value:
        frame, doubt = self.state.frame, self.state.doubt
        value = self.evaluate(node.value) if node.value else NONE
        box = self.protocols.elements(value) if type(node) is ast.YieldFrom else Box(list, [value])
        self.state.doubt += not box.exact
        self.state.control |= box.marks
        for item in box.items if frame.on_yield else ():
            if frame.on_yield:
                frame.on_yield(item.plus(frame.bits.result | self.state.control))
        self.state.doubt = doubt
        return ANYTHING

    def rounds(self, source: Value) -> tuple[list[Value], Value | None]:
        """The items that a loop certainly visits, and one that stands for any others."""
        box = self.protocols.elements(source)
        self.state.control |= box.marks
        count = MOST_ROUNDS if box.exact and self.state.steps < self.state.deadline else 0
        rest = box.items[count:]
        return box.items[:count], join_all(rest).plus(box.marks) if rest or not box.exact else None

    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
    ) -> Value:
        frame, control = self.state.frame, self.state.control
        made = self.heap.collection(dict if type(node) is ast.DictComp else list, [])
        outer = frame.scope
        frame.scope = Scope({}, outer)
        try:
            self._generate(node, 0, made)
            made.ref.marks |= self.state.control
        finally:
            frame.scope, self.state.control = outer, control
        if type(node) is ast.SetComp:
            return self.heap.collection(set, made.ref.items, made.ref.exact).plus(made.ref.marks)
        return made

    def _generate(self, node: Any, level: int, made: Value) -> Value:
        if level < len(node.generators):
            certain, others = self.rounds(self.evaluate(node.generators[level].iter))
            for item in certain:
                self._filter(node, level, made, item)
            if others:
                self.state.perhaps(partial(self._filter, node, level, made, others))
        elif type(node) is ast.DictComp:
            self.containers.set_item(made, self.evaluate(node.key), self.evaluate(node.value))
        else:
            item = self.evaluate(node.elt)
            self.heap.change(made.ref)
            made.ref.items.append(item)
        return made

    def _filter(self, node: Any, level: int, made: Value, item: Value) -> Value:
        self.state.steps += 1
        self.assign(node.generators[level].target, item)
        answers = []
        for condition in node.generators[level].ifs:
            answers.append(self.protocols.decide(self.evaluate(condition)))
            if answers[-1] is False:
                return made
        inner = partial(self._generate, node, level + 1, made)
        return (self.state.perhaps(inner) or made) if None in answers else inner()

    def assign(self, target: ast.expr, value: Value) -> None:
        if type(target) is ast.Name:
            scope = self.state.frame.scope
            if scope.outer and target.id in scope.outer:
                self.heap.store(scope.outer[target.id].names, target.id, value)
            else:
                scope.names[target.id] = value
        elif type(target) is ast.Attribute:
            self.attributes.set_attribute(
                self.evaluate(target.value), self.mangled(target.attr), value
            )
        elif type(target) is ast.Subscript:
            self.containers.set_item(
                self.evaluate(target.value), self.evaluate(target.slice), value
            )
        elif isinstance(target, ast.Tuple | ast.List):
            self._destructure(target.elts, value)

    def _destructure(self, targets: list[ast.expr], value: Value) -> None:
        if not any(type(each) is ast.Starred for each in targets):
            for target, part in zip(
                targets, self.containers.unpack(value, len(targets)), strict=False
            ):
                self.assign(target, part)
            return
        box = self.protocols.elements(value)
        for target in targets:
            if isinstance(target, ast.Starred):
                self.assign(
                    target.value, self.heap.collection(list, box.items, False).plus(box.marks)
                )
            else:
                self.assign(target, join_all(box.items).plus(box.marks))

    def define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> Value:
        frame, syntax = self.state.frame, node.args
        positional = reversed([*syntax.posonlyargs, *syntax.args])
        pairs = [
            *zip(positional, reversed(syntax.defaults), strict=False),
            *zip(syntax.kwonlyargs, syntax.kw_defaults, strict=True),
        ]
        defaults = {name.arg: self.evaluate(value) for name, value in pairs if value}
        is_method = frame.owner and frame.scope.names is frame.owner.fields
        closure = frame.scope.parent if is_method and frame.scope.parent else frame.scope
        function = Function(
            node, frame.module, closure, defaults, frame.owner, doubt=self.state.doubt
        )
        if frame.function and frame.module.origin is Origin.TEST:
            self.state.live[function] = None
        return Value(function)


_EVALUATORS: dict[type[ast.AST], Callable[[Any, Any], Value]] = {
    ast.Constant: Expressions._constant,
    ast.Name: Expressions._name,
    ast.Attribute: Expressions._attribute,
    ast.Subscript: Expressions._subscript,
    ast.Slice: Expressions._slice,
    ast.Call: Expressions._call,
    ast.Dict: Expressions._dict,
    ast.BinOp: Expressions._binary,
    ast.UnaryOp: Expressions._unary,
    ast.BoolOp: Expressions._boolean,
    ast.Compare: Expressions._compare_chain,
    ast.IfExp: Expressions._conditional,
    ast.FormattedValue: Expressions._formatted,
    ast.JoinedStr: Expressions._joined,
    ast.NamedExpr: Expressions._named,
    ast.Await: Expressions._await,
    ast.Lambda: Expressions.define,
    **dict.fromkeys((ast.List, ast.Tuple, ast.Set), Expressions._display),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), Expressions._yield),
    **dict.fromkeys(
        (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), Expressions._comprehension
    ),
}
