"""Runs simple statements and definitions."""

import ast
from collections.abc import Callable
from typing import Any

from gaze.languages.python.inference.assertions import TAUTOLOGY, kind_of
from gaze.languages.python.inference.control import Control
from gaze.languages.python.inference.kinship import linearised
from gaze.languages.python.inference.machine import Frame, TooLong
from gaze.languages.python.inference.protocols import OPERATORS
from gaze.languages.python.inference.shapes import is_stub
from gaze.languages.python.inference.values import (
    ANYTHING,
    NONE,
    UNKNOWN,
    Box,
    Class,
    External,
    Foreign,
    Function,
    Instance,
    Method,
    Origin,
    Scope,
    Value,
    join,
    join_all,
    options_of,
)

_MOST_OVERTIME = 50_000
_RECORD_MAKERS = ("dataclasses.dataclass", "attr.", "attrs.")
_RECORD_BASES = ("typing.NamedTuple", "pydantic.BaseModel", "msgspec.Struct")


class Statements(Control):
    def block(self, body: list[ast.stmt]) -> bool:
        frame = self.frame
        origin = frame.module.origin
        if self.steps > self.deadline + _MOST_OVERTIME:
            raise TooLong
        for node in body:
            self.steps += 1
            run = _RUNNERS.get(type(node), Statements._unfamiliar_statement)
            action = 0
            if origin is Origin.PRODUCT:
                bits = self.bits.get(node)
                if bits is None:
                    bits = self.bits[node] = self.sites.allot(frame.module.file, node)
                frame.bits, frame.statement, action = bits, node, bits.action
                self.control |= action
            elif origin is Origin.TEST:
                frame.statement = node
                if frame.depth <= 1 and not self.expecting:
                    self.used = 0
            goes_on = run(self, node)
            if action:
                self.control &= ~action
            if goes_on is False:
                return False
        return True

    def _unfamiliar_statement(self, node: ast.stmt) -> bool:
        return self.block(getattr(node, "body", []))

    def _expression(self, node: ast.Expr) -> None:
        if type(node.value) is ast.Constant:
            return
        if self.frame.in_test and self.frame.depth > 1 and not self.expecting:
            self.used = 0
        value = self.evaluate(node.value)
        if self.frame.depth == 1 and self.frame.module.origin is Origin.TEST:
            self.trace.discarded |= 0 if self.expecting else value.deps

    def _assert(self, node: ast.Assert) -> bool:
        if not self.frame.in_test:
            return self.decide(self.evaluate(node.test)) is not False or not self.guards
        if self._is_tautology(node.test):
            self.observe(kind_of(node.test), 0, TAUTOLOGY)
            return True
        used, self.used = self.used, 0
        _, deps = self.truth(self.evaluate(node.test))
        self.observe(kind_of(node.test), deps | self.used | self.control)
        self.used |= used
        return True

    def _is_tautology(self, test: ast.expr) -> bool:
        if not isinstance(test, ast.Compare) or len(test.ops) > 1:
            return False
        left, right = test.left, test.comparators[0]
        if type(left) is not type(right) or not isinstance(
            left, ast.Name | ast.Attribute | ast.Subscript
        ):
            return False
        if isinstance(left, ast.Name):
            value = self.evaluate(left)
            has_own_equality = type(value.ref) is Instance and value.ref.of.find("__eq__")
            return value is self.evaluate(right) and not has_own_equality
        return ast.dump(left) == ast.dump(right) and "Call(" not in ast.dump(left)

    def _return(self, node: ast.Return) -> bool:
        frame = self.frame
        bits = frame.bits.result
        value = self.evaluate(node.value) if node.value else NONE
        frame.result = join(frame.result, value.plus(bits | self.control))
        frame.exits += 1
        return False

    def _leave_round(self, node: ast.Break | ast.Continue) -> bool:
        frame = self.frame
        (frame.breaks if type(node) is ast.Break else frame.continues).append(
            dict(frame.scope.names)
        )
        frame.exits += 1
        return False

    def _assign(self, node: ast.Assign) -> None:
        value = self.evaluate(node.value)
        for target in node.targets:
            self.assign(target, value)

    def _annotated(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.evaluate(node.value))

    def _augmented(self, node: ast.AugAssign) -> None:
        old, operand = self.evaluate(node.target), self.evaluate(node.value)
        name = OPERATORS.get(type(node.op), "or")
        if type(old.ref) is Box and old.ref.kind in (list, set, dict) and name in ("add", "or"):
            self.fill(old.ref, [operand], {})
            return
        new = self.special(old, f"__i{name}__", operand) or self.operate(name, old, operand)
        # One doubtful round of a loop stands for any number of them.
        is_counting = self.doubt and type(new.ref) in (int, float, str)
        self.assign(node.target, Value(UNKNOWN, new.deps) if is_counting else new)

    def assign(self, target: ast.expr, value: Value) -> None:
        if type(target) is ast.Name:
            scope = self.frame.scope
            if scope.outer and target.id in scope.outer:
                self.store(scope.outer[target.id].names, target.id, value)
            else:
                scope.names[target.id] = value
        elif type(target) is ast.Attribute:
            self.set_attribute(self.evaluate(target.value), self.mangled(target.attr), value)
        elif type(target) is ast.Subscript:
            self.set_item(self.evaluate(target.value), self.evaluate(target.slice), value)
        elif isinstance(target, ast.Tuple | ast.List):
            self._destructure(target.elts, value)

    def _destructure(self, targets: list[ast.expr], value: Value) -> None:
        if not any(type(each) is ast.Starred for each in targets):
            for target, part in zip(targets, self.unpack(value, len(targets)), strict=False):
                self.assign(target, part)
            return
        box = self.elements(value)
        for target in targets:
            if isinstance(target, ast.Starred):
                self.assign(target.value, self.collection(list, box.items, False).plus(box.marks))
            else:
                self.assign(target, join_all(box.items).plus(box.marks))

    def _delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Subscript):
                self.set_item(self.evaluate(target.value), self.evaluate(target.slice), None)
            elif isinstance(target, ast.Attribute):
                owner, name = self.evaluate(target.value), self.mangled(target.attr)
                found = owner.ref.of.find(name) if type(owner.ref) is Instance else None
                if not (found and self.special(found, "__delete__", owner)):
                    self.set_attribute(owner, name, ANYTHING, raw=True)

    def _declare(self, node: ast.Global | ast.Nonlocal) -> None:
        scope = self.frame.scope
        for name in node.names:
            home = self.frame.module.scope if type(node) is ast.Global else scope.parent or scope
            while name not in home.names and home.parent:
                home = home.parent
            scope.outer = {**(scope.outer or {}), name: home}

    def define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> Value:
        frame, syntax = self.frame, node.args
        positional = reversed([*syntax.posonlyargs, *syntax.args])
        pairs = [
            *zip(positional, reversed(syntax.defaults), strict=False),
            *zip(syntax.kwonlyargs, syntax.kw_defaults, strict=True),
        ]
        defaults = {name.arg: self.evaluate(value) for name, value in pairs if value}
        is_method = frame.owner and frame.scope.names is frame.owner.fields
        closure = frame.scope.parent if is_method and frame.scope.parent else frame.scope
        function = Function(node, frame.module, closure, defaults, frame.owner, doubt=self.doubt)
        if frame.function and frame.module.origin is Origin.TEST:
            self.live[function] = None
        return Value(function)

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self._decorate(node, self.define(node))

    def _decorate(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, value: Value
    ) -> None:
        for decorator in reversed([self.evaluate(each) for each in node.decorator_list]):
            is_patch = type(decorator.ref) is Instance and decorator.ref.of.name == "Patch"
            if not is_patch and type(decorator.ref) not in (
                External,
                Foreign,
                Method,
                type(UNKNOWN),
            ):
                value = self.call(decorator, [value])
            elif type(value.ref) in (Function, Class):
                value.ref.marks.append(decorator.ref)
        self.frame.scope.names[node.name] = value

    def _class(self, node: ast.ClassDef) -> None:
        outer = self.frame
        bases = [options_of(self.evaluate(each).ref)[0] for each in node.bases]
        parents = [each for each in bases if type(each) is Class]
        made = Class(
            node.name, {}, doubt=self.doubt, is_product=outer.module.origin is Origin.PRODUCT
        )
        made.lineage = [made, *linearised(parents)]
        for base in bases:
            made.externals += base.externals if base in parents else [getattr(base, "name", "?")]
        made.externals = list(dict.fromkeys(made.externals))
        scope = Scope(made.fields, outer.scope)
        self.frame = Frame(outer.module, scope, outer.in_test, outer.depth, outer.function, made)
        try:
            # A mixin's protocol declares methods that a base outside the project supplies.
            is_protocol = any(getattr(base, "name", "").endswith(".Protocol") for base in bases)
            self.block([each for each in node.body if not (is_protocol and is_stub(each))])
            made.fields.update({self.mangled(name): each for name, each in made.fields.items()})
        finally:
            self.frame = outer
        for name, value in list(made.fields.items()):
            self.special(value, "__set_name__", Value(made), Value(name))
        if hook := made.find("__init_subclass__", made):
            self.call(
                hook, [Value(made)], {k.arg: self.evaluate(k.value) for k in node.keywords if k.arg}
            )
        self._decorate(node, Value(made))
        made.record = _record_fields(node, made)


def _record_fields(node: ast.ClassDef, made: Class) -> list[str]:
    names = [name for parent in reversed(made.lineage[1:]) for name in parent.record]
    is_marked = any(getattr(each, "name", "").startswith(_RECORD_MAKERS) for each in made.marks)
    if is_marked or any(each in _RECORD_BASES for each in made.externals):
        annotated = (each.target for each in node.body if isinstance(each, ast.AnnAssign))
        names += [each.id for each in annotated if isinstance(each, ast.Name)]
    return list(dict.fromkeys(names))


# A runner that gives None goes on.
_RUNNERS: dict[type[ast.AST], Callable[[Any, Any], bool | None]] = {
    ast.Expr: Statements._expression,
    ast.Assert: Statements._assert,
    ast.Return: Statements._return,
    ast.Assign: Statements._assign,
    ast.AnnAssign: Statements._annotated,
    ast.AugAssign: Statements._augmented,
    ast.Delete: Statements._delete,
    ast.ClassDef: Statements._class,
    ast.If: Statements.run_if,
    ast.Match: Statements.run_match,
    ast.Raise: Statements.run_raise,
    **dict.fromkeys((ast.Try, ast.TryStar), Statements.run_try),
    **dict.fromkeys((ast.With, ast.AsyncWith), Statements.run_with),
    **dict.fromkeys((ast.For, ast.AsyncFor, ast.While), Statements.run_loop),
    **dict.fromkeys((ast.Break, ast.Continue), Statements._leave_round),
    **dict.fromkeys((ast.Global, ast.Nonlocal), Statements._declare),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), Statements._function),
    **dict.fromkeys((ast.Import, ast.ImportFrom), lambda machine, node: machine.run_import(node)),
}
