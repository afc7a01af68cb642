"""Runs simple statements and definitions."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from gaze.languages.python import assertion_forms
from gaze.languages.python.inference.assertions import TAUTOLOGY, Assertions, kind_of
from gaze.languages.python.inference.attributes import Attributes
from gaze.languages.python.inference.calls import Calls
from gaze.languages.python.inference.containers import Containers
from gaze.languages.python.inference.control import Control
from gaze.languages.python.inference.expressions import Expressions
from gaze.languages.python.inference.modules import Modules
from gaze.languages.python.inference.protocols import OPERATORS, Protocols
from gaze.languages.python.inference.shapes import is_stub
from gaze.languages.python.inference.sites import Bits, Sites
from gaze.languages.python.inference.state import CannotFollow, Frame, State
from gaze.languages.python.inference.subclassing import linearised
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
    options_of,
)

_MOST_OVERTIME = 50_000
_RECORD_MAKERS = ("dataclasses.dataclass", "attr.", "attrs.")
_RECORD_BASES = ("typing.NamedTuple", "pydantic.BaseModel", "msgspec.Struct")


@dataclass(slots=True)
class Statements:
    state: State
    attributes: Attributes
    modules: Modules
    protocols: Protocols
    containers: Containers
    calls: Calls
    assertions: Assertions
    expressions: Expressions
    control: Control
    sites: Sites
    _bits: dict[ast.stmt, Bits] = field(default_factory=dict)

    def block(self, body: list[ast.stmt]) -> bool:
        """Run statements, and say whether any path reaches their end."""
        frame = self.state.frame
        origin = frame.module.origin
        if self.state.steps > self.state.deadline + _MOST_OVERTIME:
            raise CannotFollow("it runs for too long")
        for node in body:
            self.state.steps += 1
            run = _RUNNERS.get(type(node), Statements._unfamiliar_statement)
            action = 0
            if origin is Origin.PRODUCT:
                bits = self._bits.get(node)
                if bits is None:
                    bits = self._bits[node] = self.sites.allot(frame.module.file, node)
                frame.bits, frame.statement, action = bits, node, bits.action
                self.state.control |= action
            elif origin is Origin.TEST:
                frame.statement = node
                if frame.depth <= 1 and not self.state.expecting:
                    self.state.used = 0
            goes_on = run(self, node)
            if action:
                self.state.control &= ~action
            if goes_on is False:
                return False
        return True

    def _unfamiliar_statement(self, node: ast.stmt) -> bool:
        return self.block(getattr(node, "body", []))

    def _expression(self, node: ast.Expr) -> None:
        if type(node.value) is ast.Constant:
            return
        if self.state.frame.in_test and self.state.frame.depth > 1 and not self.state.expecting:
            self.state.used = 0
        value = self.expressions.evaluate(node.value)
        if self.state.frame.depth == 1 and self.state.frame.module.origin is Origin.TEST:
            self.state.trace.discarded |= 0 if self.state.expecting else value.deps

    def _assert(self, node: ast.Assert) -> bool:
        if not self.state.frame.in_test:
            return (
                self.protocols.decide(self.expressions.evaluate(node.test)) is not False
                or not self.state.guards
            )
        if self._is_tautology(node.test):
            self.assertions.observe(kind_of(node.test), 0, reason=TAUTOLOGY)
            return True
        used, self.state.used = self.state.used, 0
        test, deps, pinned = node.test, 0, []
        is_conjunction = isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And)
        for each in getattr(test, "values", ()) if is_conjunction else [test]:
            value = self.expressions.evaluate(each)
            own = self.protocols.truth(value)[1]
            deps |= own
            pinned.append((own, assertion_forms.of_test(each, type(value.ref) is bool)))
        self.assertions.judge(kind_of(test), deps, pinned)
        self.state.used |= used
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
            value = self.expressions.evaluate(left)
            has_own_equality = type(value.ref) is Instance and value.ref.of.find("__eq__")
            return value is self.expressions.evaluate(right) and not has_own_equality
        return ast.dump(left) == ast.dump(right) and "Call(" not in ast.dump(left)

    def _return(self, node: ast.Return) -> bool:
        frame = self.state.frame
        bits = frame.bits.result
        value = self.expressions.evaluate(node.value) if node.value else NONE
        frame.result = join(frame.result, value.plus(bits | self.state.control))
        frame.exits += 1
        return False

    def _leave_round(self, node: ast.Break | ast.Continue) -> bool:
        frame = self.state.frame
        (frame.breaks if type(node) is ast.Break else frame.continues).append(
            dict(frame.scope.names)
        )
        frame.exits += 1
        return False

    def _assign(self, node: ast.Assign) -> None:
        value = self.expressions.evaluate(node.value)
        for target in node.targets:
            self.expressions.assign(target, value)

    def _annotated(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.expressions.assign(node.target, self.expressions.evaluate(node.value))

    def _augmented(self, node: ast.AugAssign) -> None:
        old, operand = self.expressions.evaluate(node.target), self.expressions.evaluate(node.value)
        name = OPERATORS.get(type(node.op), "or")
        if type(old.ref) is Box and old.ref.kind in (list, set, dict) and name in ("add", "or"):
            self.containers.fill(old.ref, [operand], {})
            return
        new = self.attributes.special(old, f"__i{name}__", operand) or self.protocols.operate(
            name, old, operand
        )
        # One doubtful round of a loop stands for any number of them.
        is_counting = self.state.doubt and type(new.ref) in (int, float, str)
        self.expressions.assign(node.target, Value(UNKNOWN, new.deps) if is_counting else new)

    def _delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Subscript):
                self.containers.set_item(
                    self.expressions.evaluate(target.value),
                    self.expressions.evaluate(target.slice),
                    None,
                )
            elif isinstance(target, ast.Attribute):
                owner, name = (
                    self.expressions.evaluate(target.value),
                    self.expressions.mangled(target.attr),
                )
                found = owner.ref.of.find(name) if type(owner.ref) is Instance else None
                if not (found and self.attributes.special(found, "__delete__", owner)):
                    self.attributes.set_attribute(owner, name, ANYTHING, raw=True)

    def _declare(self, node: ast.Global | ast.Nonlocal) -> None:
        scope = self.state.frame.scope
        for name in node.names:
            home = (
                self.state.frame.module.scope if type(node) is ast.Global else scope.parent or scope
            )
            while name not in home.names and home.parent:
                home = home.parent
            scope.outer = {**(scope.outer or {}), name: home}

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self._decorate(node, self.expressions.define(node))

    def _decorate(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, value: Value
    ) -> None:
        for decorator in reversed(
            [self.expressions.evaluate(each) for each in node.decorator_list]
        ):
            is_patch = type(decorator.ref) is Instance and decorator.ref.of.name == "Patch"
            if not is_patch and type(decorator.ref) not in (
                External,
                Foreign,
                Method,
                type(UNKNOWN),
            ):
                value = self.calls.call(decorator, [value])
            elif type(value.ref) in (Function, Class):
                value.ref.marks.append(decorator.ref)
        self.state.frame.scope.names[node.name] = value

    def _class(self, node: ast.ClassDef) -> None:
        outer = self.state.frame
        bases = [options_of(self.expressions.evaluate(each).ref)[0] for each in node.bases]
        parents = [each for each in bases if type(each) is Class]
        made = Class(
            node.name, {}, doubt=self.state.doubt, is_product=outer.module.origin is Origin.PRODUCT
        )
        made.lineage = [made, *linearised(parents)]
        for base in bases:
            made.externals += base.externals if base in parents else [getattr(base, "name", "?")]
        made.externals = list(dict.fromkeys(made.externals))
        scope = Scope(made.fields, outer.scope)
        self.state.frame = Frame(
            outer.module, scope, outer.in_test, outer.depth, outer.function, made
        )
        try:
            # A mixin's protocol declares methods that a base outside the project supplies.
            is_protocol = any(getattr(base, "name", "").endswith(".Protocol") for base in bases)
            self.block([each for each in node.body if not (is_protocol and is_stub(each))])
            made.fields.update(
                {self.expressions.mangled(name): each for name, each in made.fields.items()}
            )
        finally:
            self.state.frame = outer
        for name, value in list(made.fields.items()):
            self.attributes.special(value, "__set_name__", Value(made), Value(name))
        if hook := made.find("__init_subclass__", made):
            self.calls.call(
                hook,
                [Value(made)],
                {k.arg: self.expressions.evaluate(k.value) for k in node.keywords if k.arg},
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
    ast.If: lambda self, node: self.control.run_if(node),
    ast.Match: lambda self, node: self.control.run_match(node),
    ast.Raise: lambda self, node: self.control.run_raise(node),
    **dict.fromkeys((ast.Try, ast.TryStar), lambda self, node: self.control.run_try(node)),
    **dict.fromkeys((ast.With, ast.AsyncWith), lambda self, node: self.control.run_with(node)),
    **dict.fromkeys(
        (ast.For, ast.AsyncFor, ast.While), lambda self, node: self.control.run_loop(node)
    ),
    **dict.fromkeys((ast.Break, ast.Continue), Statements._leave_round),
    **dict.fromkeys((ast.Global, ast.Nonlocal), Statements._declare),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), Statements._function),
    **dict.fromkeys((ast.Import, ast.ImportFrom), lambda self, node: self.modules.run_import(node)),
}
