"""The classes of a project and what they inherit from."""

import ast
import builtins
import collections.abc
from collections import defaultdict
from collections.abc import Iterable

from gaze.languages.python.outline import ClassScope, FunctionScope, Outline

_PROTOCOLS = frozenset({"typing.Protocol", "typing_extensions.Protocol"})
_ABSTRACT_MODULES = ("collections.abc", "typing")


class Hierarchy:
    def __init__(self, outlines: Iterable[Outline]) -> None:
        self._modules: dict[ClassScope, str] = {}
        self._by_name: defaultdict[str, list[ClassScope]] = defaultdict(list)
        self._lineages: dict[ClassScope, list[ClassScope]] = {}
        self.method_names: set[str] = set()
        for outline in outlines:
            for scope in outline.classes:
                self._modules[scope] = outline.module
                self._by_name[scope.node.name].append(scope)
                self.method_names.update(method.node.name for method in scope.methods)

    def lineage(self, scope: ClassScope) -> list[ClassScope]:
        """The class, then its ancestors within the project."""
        if scope not in self._lineages:
            found = self._lineages[scope] = [scope]
            for each in found:
                bases = (self._find(base, each) for base in _bases(each))
                found += [base for base in bases if base and base not in found]
        return self._lineages[scope]

    def imported_bases(self, scope: ClassScope) -> list[str]:
        """The dotted names of the imported and builtin classes that it descends from."""
        return [name for each in self.lineage(scope) for name in _base_names(each)]

    def is_exception(self, scope: ClassScope) -> bool:
        for dotted in self.imported_bases(scope):
            base = getattr(builtins, dotted.removeprefix("builtins."), None)
            if isinstance(base, type) and issubclass(base, BaseException):
                return True
        return False

    def interface_of(self, method: FunctionScope) -> str | None:
        """The abstract class or protocol that declares this method."""
        if method.owner is None:
            return None
        name = method.node.name
        for ancestor in self.lineage(method.owner):
            is_protocol = not _PROTOCOLS.isdisjoint(_base_names(ancestor))
            for each in ancestor.methods:
                is_declared = is_protocol or "abc.abstractmethod" in each.decorators
                if each.node.name == name and is_declared:
                    return ancestor.node.name
        for dotted in self.imported_bases(method.owner):
            module, _, base_name = dotted.rpartition(".")
            base = getattr(collections.abc, base_name, object)
            declares = any(name in vars(each) for each in getattr(base, "__mro__", ())[:-1])
            if module in _ABSTRACT_MODULES and declares:
                return base_name
        return None

    def _find(self, base: ast.expr, heir: ClassScope) -> ClassScope | None:
        dotted = (heir.parent or heir).resolve(base)
        if dotted:
            module, _, name = dotted.rpartition(".")
        else:
            module, name = self._modules[heir], ast.unparse(base).rpartition(".")[2]
        # A package may re-export the class from one of its modules.
        candidates = [
            each
            for each in self._by_name.get(name, ())
            if each is not heir and f"{self._modules[each]}.".startswith(f"{module}.")
        ]
        return min(candidates, key=lambda each: len(self._modules[each]), default=None)


def _bases(scope: ClassScope) -> list[ast.expr]:
    return [base.value if isinstance(base, ast.Subscript) else base for base in scope.node.bases]


def _base_names(scope: ClassScope) -> list[str]:
    return list(filter(None, map((scope.parent or scope).resolve, _bases(scope))))
