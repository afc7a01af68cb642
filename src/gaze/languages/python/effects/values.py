"""Whose object an expression refers to: the receiver's, an argument's, a global's or nobody's."""

import ast
from enum import Enum, auto
from types import EllipsisType
from typing import NamedTuple

from gaze.languages.python.effects.kinds import (
    KIND_OF_MAKER,
    Kind,
    kind_of_annotation,
    kind_of_name,
    kind_of_new,
    kinds_assigned,
    qualified,
)
from gaze.languages.python.hierarchy import Hierarchy
from gaze.languages.python.layout import Layout
from gaze.languages.python.lookup import Lookup, method_around
from gaze.languages.python.outline import ClassScope, FunctionScope, Namespace, Outline
from gaze.languages.python.source import SourceCache

ELEMENT = "[]"
UNTOLD = ast.Name("...")
"""The origin of a member that several statements have a hand in."""

_SAME_OBJECT = frozenset(qualified("builtins", "vars type"))
_STREAM_WRAPPERS = frozenset({"csv.writer", "csv.DictWriter", "io.TextIOWrapper"})
_SAME_ELEMENTS = frozenset(
    [*qualified("builtins", "list tuple set dict sorted reversed iter enumerate zip"), "copy.copy"]
)
_GIVES_ELEMENT = frozenset({"get", "setdefault", "__getitem__"})
_GIVES_VIEW = frozenset({"values", "items", "copy"})
_KIND_OF_RESULT = {
    (Kind.PATH, "open"): Kind.FILE,
    (Kind.DATABASE, "cursor"): Kind.DATABASE,
    (Kind.EXECUTOR, "submit"): Kind.TASK,
    (Kind.LOGGER, "getChild"): Kind.LOGGER,
    **{
        (Kind.PATH, method): Kind.PATH
        for method in ("resolve", "absolute", "expanduser", "joinpath", "with_suffix", "with_name")
    },
}


class Root(Enum):
    RECEIVER = auto()
    ARGUMENT = auto()
    GLOBAL = auto()
    CLOSURE = auto()
    IMPORT = auto()


class Place(NamedTuple):
    """An object that outlives the call, and the way to it."""

    root: Root
    name: str
    path: tuple[str, ...] = ()
    """Attribute names, and ELEMENT for each subscript."""

    def then(self, step: str) -> "Place":
        return Place(self.root, self.name, (*self.path, step))

    @property
    def dotted(self) -> str:
        end = self.path.index(ELEMENT) if ELEMENT in self.path else len(self.path)
        return ".".join((self.name, *self.path[:end]))

    @property
    def target(self) -> str:
        """The name under which changes are pooled: `self.items` for `self.items[0].price`."""
        if self.root is Root.IMPORT:
            return self.dotted
        return self._replace(path=self.path[:1]).dotted


Path = tuple[str | tuple[object] | EllipsisType, ...]
"""The way into a value. A step is an attribute, a `(key,)`, or `...` for every element."""


class Member(NamedTuple):
    """A value that the function decides, within one that it hands on."""

    name: str
    node: ast.expr
    path: Path
    """Where it is in the value of `node`."""
    origin: ast.expr
    """What gave it its value, perhaps in an earlier statement."""
    address: Path | None
    """Where it is in the whole, if that can be told."""


class Provenance(NamedTuple):
    place: Place | None = None
    kind: Kind | None = None
    elements: Place | None = None
    """For a new collection, where its elements came from."""
    opened: ast.expr | None = None
    """For an open file, the expression that named it."""
    members: tuple[Member, ...] = ()
    """For a variable, what the function has put into it."""

    @property
    def imported(self) -> str | None:
        """The dotted name, if this is something imported or built in."""
        place = self.place
        is_import = place and place.root is Root.IMPORT and ELEMENT not in place.path
        return place.dotted if place and is_import else None

    def element(self) -> "Provenance":
        home = self.place or self.elements
        return Provenance(home.then(ELEMENT)) if home else UNSHARED


UNSHARED = Provenance()


class ProjectFacts:
    """What detection knows beyond the function in hand."""

    def __init__(self, outlines: list[Outline]) -> None:
        self.hierarchy = Hierarchy(outlines)
        self.lookup = Lookup(outlines, self.hierarchy)
        self.modules = frozenset(each.module for each in outlines)
        self._kinds: dict[Namespace, dict[str, Kind]] = {}

    def kinds_in(self, space: Namespace) -> dict[str, Kind]:
        """The kinds of a namespace's variables; for a class, of its instances' attributes."""
        if space not in self._kinds:
            kinds = self._kinds[space] = {}
            family = self.hierarchy.lineage(space) if isinstance(space, ClassScope) else [space]
            for each in reversed(family):
                kinds.update(kinds_assigned(each))
                for method in each.methods if isinstance(each, ClassScope) else ():
                    kinds.update(kinds_assigned(method, method.receiver or ""))
        return self._kinds[space]


def read_outlines(layout: Layout, sources: SourceCache) -> tuple[list[Outline], ProjectFacts]:
    """Of every source, so that measuring fewer of them changes no effect and no mutant."""
    parsed = filter(None, map(sources.get, sorted({*layout.measured, *layout.sources})))
    outlines = [Outline(source, layout.modules[source.file]) for source in parsed]
    return outlines, ProjectFacts(outlines)


class Values:
    """What the local names of a function refer to at one point in it."""

    def __init__(self, scope: FunctionScope, facts: ProjectFacts) -> None:
        self.scope = scope
        self.facts = facts
        self.locals = {name: self._parameter(scope, name) for name in scope.parameters}
        self._method = method_around(scope)

    def of(self, node: ast.expr) -> Provenance:
        match node:
            case ast.Name(id=name):
                return self.locals.get(name) or self._outer(name)
            case ast.Attribute(value=base, attr=name):
                return self._attribute(self.of(base), name)
            case ast.Subscript(value=base, slice=ast.Slice()):
                return Provenance(elements=self.of(base).place)
            case ast.Subscript(value=base):
                return self.of(base).element()
            case ast.Call():
                return self._result(node)
            case ast.IfExp(body=first, orelse=second):
                return either(self.of(first), self.of(second))
            case ast.BoolOp(values=options):
                return either(*map(self.of, options))
            case ast.NamedExpr(value=inner) | ast.Await(value=inner):
                return self.of(inner)
            case ast.BinOp(left=left, op=ast.Div()) if self.of(left).kind is Kind.PATH:
                return Provenance(kind=Kind.PATH)
        return Provenance(kind=kind_of_new(node, self.scope))

    def is_local(self, name: str) -> bool:
        return name not in self.scope.declared

    def attributes(self) -> set[str]:
        """Those that the receiver's class stores or declares."""
        owner = self._method.owner if self._method else None
        family = self.facts.hierarchy.lineage(owner) if owner else []
        declared = (
            each for one in family for each in one.statements if type(each) is ast.AnnAssign
        )
        return {getattr(each.target, "id", "") for each in declared} | {
            node.attr
            for method in (method for one in family for method in one.methods)
            for nodes in method.statements.values()
            for node in nodes
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        }

    def _parameter(self, scope: FunctionScope, name: str) -> Provenance:
        if name == scope.receiver and scope.owner:
            bases = self.facts.hierarchy.imported_bases(scope.owner)
            kind = next(filter(None, map(KIND_OF_MAKER.get, bases)), None)
            return Provenance(Place(Root.RECEIVER, name), kind)
        kind = kind_of_annotation(scope.parameters[name].annotation, scope) or kind_of_name(name)
        return Provenance(Place(Root.ARGUMENT, name), kind)

    def _outer(self, name: str) -> Provenance:
        home = self.scope.home_of(name)
        if home is None:
            return Provenance(Place(Root.IMPORT, f"builtins.{name}"))
        if name in home.imports:
            return Provenance(Place(Root.IMPORT, home.imports[name]), kind_of_name(name))
        if home is self.scope:
            return UNSHARED
        kind = self.facts.kinds_in(home).get(name) or kind_of_name(name)
        if not isinstance(home, FunctionScope):
            return Provenance(Place(Root.GLOBAL, name), kind)
        if name == home.receiver:
            return self._parameter(home, name)
        if name in home.parameters:
            kind = self._parameter(home, name).kind
        return Provenance(Place(Root.CLOSURE, name), kind)

    def _attribute(self, base: Provenance, name: str) -> Provenance:
        kind = kind_of_name(name)
        if base.kind is Kind.PATH and name == "parent":
            return Provenance(kind=Kind.PATH)
        if base.place is None:
            return Provenance(kind=kind)
        if name in ("__dict__", "__class__") and base.place.root is not Root.IMPORT:
            return Provenance(base.place)
        owner = self._method.owner if self._method else None
        if owner and base.place.root is Root.RECEIVER and not base.place.path:
            kind = self.facts.kinds_in(owner).get(name, kind)
        return Provenance(base.place.then(name), kind)

    def _result(self, call: ast.Call) -> Provenance:
        function = self.scope.resolve(call.func) or ""
        name = getattr(call.func, "id", None) or getattr(call.func, "attr", "")
        if name.startswith("get_") and kind_of_name(name) is Kind.DATABASE:
            return Provenance(kind=Kind.DATABASE)
        if function:
            return self._result_of_import(function, call)
        if not isinstance(call.func, ast.Attribute):
            return UNSHARED
        base, method = self.of(call.func.value), call.func.attr
        if method in _GIVES_ELEMENT:
            return base.element()
        if method in _GIVES_VIEW:
            return Provenance(elements=base.place or base.elements)
        kind = _KIND_OF_RESULT.get((base.kind, method)) if base.kind else None
        return Provenance(kind=kind, opened=call.func.value if kind is Kind.FILE else None)

    def _result_of_import(self, function: str, call: ast.Call) -> Provenance:
        kind = KIND_OF_MAKER.get(function)
        if function == "builtins.super" and self._method and self._method.receiver:
            return Provenance(Place(Root.RECEIVER, self._method.receiver))
        if function == "builtins.globals":
            return Provenance(Place(Root.GLOBAL, "globals()"))
        if not call.args:
            return Provenance(kind=kind)
        if kind is Kind.FILE:
            return Provenance(kind=kind, opened=call.args[0])
        if function == "typing.cast":
            return self.of(call.args[-1])
        if function in _STREAM_WRAPPERS:
            return self.of(call.args[0])
        if function in _SAME_OBJECT:
            return Provenance(self.of(call.args[0]).place)
        if function in _SAME_ELEMENTS:
            first = self.of(call.args[0])
            return Provenance(kind=kind, elements=first.place or first.elements)
        if function == "builtins.next":
            return self.of(call.args[0]).element()
        if function == "builtins.getattr" and len(call.args) > 1:
            return self._attribute(self.of(call.args[0]), literal_text(call.args[1]) or ELEMENT)
        return Provenance(kind=kind)


def either(*options: Provenance) -> Provenance:
    """One of several possible values: a shared one if any, since changing it may be seen."""
    best = max(options, key=lambda each: (bool(each.place), bool(each.elements), bool(each.kind)))
    members: dict[str, Member] = {}
    for member in (member for each in options for member in each.members):
        is_settled = members.setdefault(member.name, member).origin is member.origin
        members[member.name] = member if is_settled else member._replace(origin=UNTOLD)
    return best._replace(members=tuple(members.values()))


def literal_text(node: ast.expr | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None
