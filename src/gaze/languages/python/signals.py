"""Gather, across a project, the facts from which effects are classified."""

import ast
from collections import Counter, defaultdict

from gaze.languages.python.functions import is_public, is_special
from gaze.languages.python.hierarchy import Hierarchy
from gaze.languages.python.outline import FunctionScope, Namespace, Outline
from gaze.model.code import Effect
from gaze.project.documents import Mentions
from gaze.score.classify import FunctionFacts, Text

# Python throws away whatever these return.
_PROCEDURES = frozenset(
    {
        "__init__",
        "__setitem__",
        "__delitem__",
        "__setattr__",
        "__delattr__",
        "__set__",
        "__delete__",
    }
)


class Signals:
    """Uses are matched by name, as Python offers nothing firmer without running the code."""

    def __init__(self, outlines: list[Outline], hierarchy: Hierarchy, mentions: Mentions) -> None:
        self._hierarchy = hierarchy
        self._mentions = mentions
        self._files_using: defaultdict[str, set[str]] = defaultdict(set)
        self._private: defaultdict[tuple[str, str], list[FunctionScope]] = defaultdict(list)
        self._reached: set[Namespace] = set()
        self._result_used: set[Namespace] = set()
        self._files: dict[Namespace, str] = {}
        for outline in outlines:
            self._index(outline)
        self._spread_from_public_code()

    def facts(self, scope: FunctionScope, outline: Outline, effects: list[Effect]) -> FunctionFacts:
        node = scope.node
        result_type = ast.unparse(node.returns).strip("'") if node.returns else None
        texts = [
            Text(passage.path, passage.text)
            for passage in self._mentions.of(f"{outline.module}.{scope.name.partition('#')[0]}")
        ]
        if docstring := ast.get_docstring(node, clean=False):
            texts.insert(0, Text("its docstring", docstring))
        return FunctionFacts(
            name=node.name,
            public=is_public(scope),
            public_result_type=bool(
                result_type and result_type != "None" and result_type[0] != "_"
            ),
            public_receiver=bool(scope.owner and not scope.owner.node.name.startswith("_")),
            interface=self._hierarchy.interface_of(scope),
            calling_modules=len(self._users(scope) - {outline.source.file}),
            reaches_public=scope in self._reached,
            result_reaches_public=scope in self._result_used,
            promises_no_result=result_type == "None" or node.name in _PROCEDURES,
            is_program=_is_command(scope),
            documentation=tuple(texts),
            effect_types=frozenset(effect.type for effect in effects),
            commands=frozenset(effect.target for effect in effects if effect.is_command),
        )

    def _users(self, scope: FunctionScope) -> set[str]:
        """A method's name alone is too common: the file must know its class too."""
        name = scope.node.name
        if scope.enclosing:
            return set()
        if scope.owner is None:
            return self._files_using[name]
        knowing_class = self._files_using[scope.owner.node.name]
        return knowing_class if is_special(name) else knowing_class & self._files_using["." + name]

    def _index(self, outline: Outline) -> None:
        file = outline.source.file
        for space in (outline.top, *outline.classes, *outline.functions):
            self._files[space] = file
            for dotted in space.imports.values():
                self._files_using[dotted.rpartition(".")[2]].add(file)
            for name in space.mentions:
                if name.startswith("."):
                    self._files_using[name].add(file)
            for nodes in space.statements.values():
                self._index_module_attributes(nodes, space, file)
        for scope in outline.functions:
            if not is_public(scope):
                self._private[file, scope.node.name].append(scope)
                if scope.enclosing is None:
                    self._private["", scope.node.name].append(scope)

    def _index_module_attributes(self, nodes: list[ast.AST], space: Namespace, file: str) -> None:
        for node in nodes:
            if type(node) is ast.Attribute and type(node.value) is ast.Name:
                home = space.home_of(node.value.id)
                if home and node.value.id in home.imports:
                    self._files_using[node.attr].add(file)

    def _spread_from_public_code(self) -> None:
        # Module and class bodies count as public: they publish functions in tables and aliases.
        pending = [
            space
            for space in self._files
            if not isinstance(space, FunctionScope) or is_public(space)
        ]
        # A decorator can hand a function to a framework, as a route or a handler.
        registered = [each for each in self._files if _is_registered(each)]
        self._reached.update(registered)
        self._result_used.update(registered)
        pending += registered
        for space in pending:
            discarded = _discarded_calls(space)
            for mention, count in space.mentions.items():
                for callee in self._private_named(mention, space):
                    if count > discarded[mention]:
                        self._result_used.add(callee)
                    if callee not in self._reached:
                        self._reached.add(callee)
                        pending.append(callee)

    def _private_named(self, mention: str, space: Namespace) -> list[FunctionScope]:
        if mention.startswith("."):
            return self._private.get(("", mention[1:]), [])
        home = space.home_of(mention)
        if home and mention in home.imports:
            return self._private.get(("", home.imports[mention].rpartition(".")[2]), [])
        in_file = self._private.get((self._files[space], mention), [])
        return [each for each in in_file if each.parent is home]


def _is_command(scope: FunctionScope) -> bool:
    """As click and Typer declare one."""
    makers = (getattr(each, "func", each) for each in scope.node.decorator_list)
    return any(getattr(each, "attr", "") in ("command", "group") for each in makers)


def _is_registered(space: Namespace) -> bool:
    if not isinstance(space, FunctionScope) or is_public(space):
        return False
    makers = (getattr(each, "func", each) for each in space.node.decorator_list)
    return any(
        isinstance(each, ast.Attribute) and not space.resolve(each) and not space.owner
        for each in makers
    )


def _discarded_calls(space: Namespace) -> Counter[str]:
    counts: Counter[str] = Counter()
    for statement in space.statements:
        match statement:
            case ast.Expr(value=ast.Call(func=ast.Name(id=name))):
                counts[name] += 1
            case ast.Expr(value=ast.Call(func=ast.Attribute(attr=name))):
                counts["." + name] += 1
    return counts
