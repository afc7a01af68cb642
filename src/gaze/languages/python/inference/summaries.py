"""A coarse account of a call that is too costly to follow each time.

It is rapid type analysis: the call may run the functions that its code refers to, and those
methods that it mentions of the classes that the test or that code has made.
"""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from gaze.languages.python.inference.shapes import statements_in
from gaze.languages.python.inference.sites import Site, Sites
from gaze.languages.python.inference.subclassing import catches
from gaze.languages.python.inference.values import (
    Class,
    External,
    Function,
    Instance,
    Module,
    Origin,
    Value,
    options_of,
)
from gaze.model.inference import FunctionRef
from gaze.model.taxonomy import EffectType as Type

_WARNINGS_AND_LOGS = (Type.ERROR_SIGNAL, Type.LOG_WRITE)


@dataclass(eq=False, slots=True)
class Summary:
    bit: int
    reached: frozenset[FunctionRef]
    errors: list[tuple[Any, Site]]
    """The class that each `raise` names."""


@dataclass(slots=True)
class _Mentions:
    things: dict[Function | Class, None] = field(default_factory=dict)
    attributes: dict[str, None] = field(default_factory=dict)
    functions: list[FunctionRef] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    errors: list[tuple[Any, Site]] = field(default_factory=list)
    handled: list[Class] = field(default_factory=list)


@dataclass(slots=True)
class _Reach:
    found: dict[Any, None] = field(default_factory=dict)
    attributes: set[str] = field(default_factory=set)
    waiting: dict[str, list[Function]] = field(default_factory=dict)
    """Methods of classes in use whose names nothing has mentioned yet."""


class Summaries:
    def __init__(
        self, sites: Sites, imported: Callable[[Module, ast.ImportFrom], dict[str, Value]]
    ) -> None:
        self._imported = imported
        self._sites = sites
        self._mentions: dict[ast.AST, _Mentions] = {}
        self._methods: dict[Class, dict[str, list[Function]]] = {}
        self._by_roots: dict[frozenset[object], Summary] = {}
        self._by_code: dict[frozenset[ast.AST], Summary] = {}
        self._own: dict[ast.AST, _Reach] = {}

    def of(self, function: Function, live: Iterable[Function | Class]) -> Summary:
        """`live` is what the test has made so far, which the call may be handed."""
        if function.node not in self._own:
            self._own[function.node] = self._closure([function], _Reach())
        own = self._own[function.node]
        extra = [
            each
            for root in live
            for each in self._product_in(root)
            if _identity(each) not in own.found
        ]
        key = frozenset([function.node, *map(_identity, extra)])
        if key not in self._by_roots:
            found = self._closure(extra, own).found
            code = [each for each in found if isinstance(each, ast.AST)]
            if frozenset(code) not in self._by_code:
                self._by_code[frozenset(code)] = self._summary(code)
            self._by_roots[key] = self._by_code[frozenset(code)]
        return self._by_roots[key]

    def _product_in(self, root: Function | Class) -> list[Function | Class]:
        """Test code makes new functions and classes each time; what counts is what they use."""
        if isinstance(root, Class):
            return [each for each in root.lineage if each.is_product]
        if root.module.origin is Origin.PRODUCT:
            return [root]
        things = self._mentioned(root).things
        return [
            t
            for t in things
            if (t.is_product if isinstance(t, Class) else t.module.origin is Origin.PRODUCT)
        ]

    def _closure(self, roots: list[Function | Class], known: _Reach) -> _Reach:
        found, attributes, waiting = dict(known.found), set(known.attributes), dict(known.waiting)
        pending = roots[:]
        for thing in pending:
            if (identity := _identity(thing)) in found:
                continue
            found[identity] = None
            if isinstance(thing, Class):
                pending += thing.lineage[1:]
                for name, methods in self._methods_of(thing).items():
                    if name in attributes or _runs_unmentioned(name):
                        pending += methods
                    else:
                        waiting[name] = [*waiting.get(name, ()), *methods]
                continue
            mentions = self._mentioned(thing)
            pending += mentions.things
            for name in mentions.attributes:
                if name not in attributes:
                    attributes.add(name)
                    pending += waiting.pop(name, ())
        return _Reach(found, attributes, waiting)

    def _methods_of(self, owner: Class) -> dict[str, list[Function]]:
        if owner not in self._methods:
            self._methods[owner] = {
                name.removeprefix(f"_{owner.name.lstrip('_')}"): methods
                for name, value in owner.fields.items()
                if (methods := _functions_in(value))
            }
        return self._methods[owner]

    def _summary(self, code: list[ast.AST]) -> Summary:
        parts = [self._mentions[node] for node in code]
        errors = [error for part in parts for error in part.errors]
        handled = dict.fromkeys(each for part in parts for each in part.handled)
        sites = [site for part in parts for site in part.sites]
        sites += [site for error, site in errors if any(catches(error, each) for each in handled)]
        reached = frozenset(each for part in parts for each in part.functions)
        return Summary(self._sites.allot_group(sites), reached, errors)

    def _mentioned(self, function: Function) -> _Mentions:
        if function.node in self._mentions:
            return self._mentions[function.node]
        found = self._mentions[function.node] = _Mentions()
        node, file = function.node, function.module.file
        body = (
            [ast.Expr(node.body, lineno=0, col_offset=0)]
            if isinstance(node, ast.Lambda)
            else node.body
        )
        imported: dict[str, Any] = {}
        for each in (inner for statement in body for inner in ast.walk(statement)):
            if isinstance(each, ast.Attribute):
                found.attributes[each.attr] = None
            elif isinstance(each, ast.ImportFrom):
                names = self._imported(function.module, each)
                imported.update({name: value.ref for name, value in names.items()})
            if isinstance(each, ast.Name | ast.Attribute):
                ref = imported.get(getattr(each, "id", "")) or _resolved(function, each)
                ref = ref.of if type(ref) is Instance else ref
                if type(ref) in (Function, Class):
                    found.things[ref] = None
            elif isinstance(each, ast.ExceptHandler) and each.type:
                classes = (
                    _resolved(function, name) for name in getattr(each.type, "elts", [each.type])
                )
                found.handled += [ref for ref in classes if type(ref) is Class]
        for statement in statements_in([node] if isinstance(node, ast.stmt) else [], nested=True):
            if ref := self._sites.defined_at.get((file, statement.lineno)):
                found.functions.append(ref)
            for site in self._sites.of(file, statement):
                if isinstance(statement, ast.Raise) and site.type is Type.ERROR_RETURN:
                    raised = getattr(statement.exc, "func", statement.exc)
                    found.errors.append((_resolved(function, raised), site))
                elif site.type not in _WARNINGS_AND_LOGS:
                    found.sites.append(site)
        return found


def captured_by(function: Function) -> list[Function | Class]:
    """What a closure holds, such as the function inside a decorator's wrapper."""
    held = function.closure.names.values() if function.closure.parent else ()
    return [each.ref for each in held if type(each.ref) in (Function, Class)]


def _runs_unmentioned(method: str) -> bool:
    """Syntax calls special methods, but a `repr` is nearly always only for debugging."""
    return method.endswith("__") and method != "__repr__"


def _identity(thing: Function | Class) -> object:
    return thing.node if isinstance(thing, Function) else thing


def _functions_in(value: Value) -> list[Function]:
    """A method, or the functions that a property or another descriptor wraps."""
    held = value.ref.fields.values() if type(value.ref) is Instance else [value]
    return [ref for each in held for ref in options_of(each.ref) if type(ref) is Function]


def _resolved(function: Function, node: ast.AST | None) -> Any:
    if isinstance(node, ast.Attribute):
        base = _resolved(function, node.value)
        found = base.scope.names.get(node.attr) if type(base) is Module else None
        return found and found.ref
    name = getattr(node, "id", "")
    scope = function.closure
    while name not in scope.names and scope.parent:
        scope = scope.parent
    if name in scope.names:
        return options_of(scope.names[name].ref)[0]
    return External(f"builtins.{name}") if name else None
