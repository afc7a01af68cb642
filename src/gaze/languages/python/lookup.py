"""Finds the function or class of the project that an expression names."""

import ast
from collections.abc import Iterable

from gaze.languages.python.hierarchy import Hierarchy
from gaze.languages.python.outline import ClassScope, FunctionScope, Namespace, Outline

Defined = FunctionScope | ClassScope

_MOST_REEXPORTS = 5


class Lookup:
    def __init__(self, outlines: Iterable[Outline], hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy
        self._modules: dict[str, Namespace] = {}
        self._outlines: dict[Namespace, Outline] = {}
        self._within: dict[tuple[Namespace | None, str], Defined] = {}
        for outline in outlines:
            self._modules[outline.module] = outline.top
            defined: list[Defined] = [*outline.classes, *outline.functions]
            for each in defined:
                self._outlines[each] = outline
                self._within[each.parent, each.node.name] = each

    def outline_of(self, scope: Defined) -> Outline:
        return self._outlines[scope]

    def named(self, node: ast.expr, scope: FunctionScope) -> Defined | None:
        if dotted := scope.resolve(node):
            return self._imported(dotted, _MOST_REEXPORTS)
        method = method_around(scope)
        owner, receiver = (method.owner, method.receiver) if method else (None, None)
        match node:
            case ast.Name(id=name) if name == receiver:
                return owner if method and "builtins.classmethod" in method.decorators else None
            case ast.Name(id=name):
                return self._within.get((scope.home_of(name), name))
            case (
                ast.Attribute(value=ast.Name(id=name), attr="__class__")
                | ast.Call(func=ast.Name(id="type"), args=[ast.Name(id=name)])
            ):
                return owner if name == receiver else None
            case ast.Attribute(value=ast.Name(id=name), attr=member) if owner and name == receiver:
                return self.member(owner, member)
            case ast.Attribute(value=ast.Call(func=ast.Name(id="super")), attr=member) if owner:
                return self.member(owner, member, start=1)
            case ast.Attribute(value=base, attr=member):
                found = self.named(base, scope)
                return self.member(found, member) if isinstance(found, ClassScope) else None
        return None

    def member(self, owner: ClassScope, name: str, start: int = 0) -> Defined | None:
        found = (self._within.get((each, name)) for each in self._hierarchy.lineage(owner)[start:])
        return next(filter(None, found), None)

    def _imported(self, dotted: str, hops: int) -> Defined | None:
        head, _, name = dotted.rpartition(".")
        if not head or not hops:
            return None
        if (top := self._modules.get(head)) is None:
            owner = self._imported(head, hops)
            return self.member(owner, name) if isinstance(owner, ClassScope) else None
        if name in top.imports:
            return self._imported(top.imports[name], hops - 1)
        return self._within.get((top, name))


def method_around(scope: FunctionScope) -> FunctionScope | None:
    """The function itself, or the one around it, that has a receiver."""
    method: FunctionScope | None = scope
    while method and not method.receiver:
        method = method.enclosing
    return method
