"""One walk over a file: its functions and classes, and the names that each one binds and uses."""

import ast
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from gaze.languages.python.source import Source

Definition = ast.FunctionDef | ast.AsyncFunctionDef

_BLOCK_FIELDS = ("body", "handlers", "cases", "orelse", "finalbody")
_LEAF_FIELDS = frozenset({"ctx", "op", "ops", "id", "attr", "kind", "type_comment"})
_ACCESSORS = ("setter", "deleter", "getter")


@dataclass(eq=False, kw_only=True)
class Namespace:
    """The body of a module, class or function."""

    name: str = ""
    parent: "Namespace | None" = None
    bound: set[str] = field(default_factory=set)
    imports: dict[str, str] = field(default_factory=dict)
    """The dotted name that each imported name stands for."""
    declared: dict[str, type[ast.stmt]] = field(default_factory=dict)
    """The names in `global` and `nonlocal` statements."""
    statements: dict[ast.stmt, list[ast.AST]] = field(default_factory=dict)
    """Each statement with the nodes of its own expressions, outermost first."""
    mentions: Counter[str] = field(default_factory=Counter)
    """How often each name is read. Attributes have a leading dot."""

    @cached_property
    def stores(self) -> dict[str, list[tuple[ast.stmt, ast.AST]]]:
        """Where each name is stored to, once the file is read. Attributes have a leading dot."""
        found: dict[str, list[tuple[ast.stmt, ast.AST]]] = {}
        for statement, nodes in self.statements.items():
            for node in nodes:
                if isinstance(node, ast.Name | ast.Attribute) and type(node.ctx) is ast.Store:
                    name = node.id if isinstance(node, ast.Name) else f".{node.attr}"
                    found.setdefault(name, []).append((statement, node))
        return found

    def resolve(self, node: ast.expr) -> str | None:
        """The dotted name of an import or builtin; None for anything that shadows one."""
        if isinstance(node, ast.Attribute):
            base = self.resolve(node.value)
            return base and f"{base}.{node.attr}"
        if not isinstance(node, ast.Name):
            return None
        home = self.home_of(node.id)
        return home.imports.get(node.id) if home else f"builtins.{node.id}"

    def home_of(self, name: str) -> "Namespace | None":
        """The namespace that `name` belongs to, seen from here. None for a builtin."""
        space: Namespace | None = self
        is_global = False
        while space:
            is_global = is_global or space.declared.get(name) is ast.Global
            if space.parent is None:
                return space if is_global or name in space.bound else None
            visible = not is_global and (space is self or not isinstance(space, ClassScope))
            if visible and name in space.bound and name not in space.declared:
                return space
            space = space.parent
        return None


@dataclass(eq=False, kw_only=True)
class ClassScope(Namespace):
    node: ast.ClassDef
    methods: list["FunctionScope"] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class FunctionScope(Namespace):
    node: Definition
    decorators: frozenset[str]
    parameters: dict[str, ast.arg]
    """All but `*args` and `**kwargs`, which are new objects on every call."""
    receiver: str | None
    """The name of `self` or `cls`."""
    nested: list[Definition] = field(default_factory=list)

    @property
    def owner(self) -> ClassScope | None:
        return self.parent if isinstance(self.parent, ClassScope) else None

    @property
    def enclosing(self) -> "FunctionScope | None":
        return _nearest_function(self.parent)


class Outline:
    """The namespaces of one file. `@overload` stubs are left out."""

    def __init__(self, source: Source, module: str) -> None:
        self.source = source
        self.module = module
        self.top = Namespace()
        self.functions: list[FunctionScope] = []
        self.classes: list[ClassScope] = []
        self._name_counts: Counter[str] = Counter()
        for statement in source.tree.body:
            self._visit(statement, self.top)

    def _visit(self, statement: ast.stmt, space: Namespace) -> None:
        space.statements[statement] = nodes = _own_nodes(statement)
        _record_names(nodes, space)
        if isinstance(statement, Definition):
            self._enter_function(statement, space)
        elif isinstance(statement, ast.ClassDef):
            self._enter_class(statement, space)
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            self._record_import(statement, space)
        elif isinstance(statement, ast.Global | ast.Nonlocal):
            space.declared.update(dict.fromkeys(statement.names, type(statement)))
        else:
            for block in blocks_of(statement):
                for child in block:
                    self._visit(child, space)

    def _enter_class(self, node: ast.ClassDef, space: Namespace) -> None:
        space.bound.add(node.name)
        scope = ClassScope(name=_qualified(space, node.name), parent=space, node=node)
        self.classes.append(scope)
        for child in node.body:
            self._visit(child, scope)

    def _enter_function(self, node: Definition, space: Namespace) -> None:
        decorators = frozenset(space.resolve(each) or "" for each in node.decorator_list)
        space.bound.add(node.name)
        if enclosing := _nearest_function(space):
            enclosing.nested.append(node)
        if decorators & {"typing.overload", "typing_extensions.overload"}:
            return
        positional = [*node.args.posonlyargs, *node.args.args]
        is_method = isinstance(space, ClassScope) and "builtins.staticmethod" not in decorators
        scope = FunctionScope(
            name=self._unique_name(node, space),
            parent=space,
            node=node,
            decorators=decorators,
            parameters={each.arg: each for each in (*positional, *node.args.kwonlyargs)},
            receiver=positional[0].arg if is_method and positional else None,
        )
        scope.bound.update(scope.parameters)
        scope.bound.update(each.arg for each in (node.args.vararg, node.args.kwarg) if each)
        self.functions.append(scope)
        if isinstance(space, ClassScope):
            space.methods.append(scope)
        for child in node.body:
            self._visit(child, scope)

    def _unique_name(self, node: Definition, space: Namespace) -> str:
        name = _qualified(space, node.name)
        for decorator in node.decorator_list:
            if isinstance(decorator, ast.Attribute) and decorator.attr in _ACCESSORS:
                name += f".{decorator.attr}"
        self._name_counts[name] += 1
        count = self._name_counts[name]
        return name if count == 1 else f"{name}#{count}"

    def _record_import(self, node: ast.Import | ast.ImportFrom, space: Namespace) -> None:
        for alias in node.names:
            if isinstance(node, ast.ImportFrom):
                name, dotted = alias.asname or alias.name, f"{self._origin(node)}.{alias.name}"
            elif alias.asname:
                name, dotted = alias.asname, alias.name
            else:
                name = dotted = alias.name.partition(".")[0]
            space.bound.add(name)
            space.imports.setdefault(name, dotted)

    def _origin(self, node: ast.ImportFrom) -> str:
        if not node.level:
            return node.module or ""
        parts = self.module.split(".")
        levels_up = node.level - self.source.file.endswith("__init__.py")
        return ".".join(filter(None, [*parts[: len(parts) - levels_up], node.module]))


def blocks_of(statement: ast.stmt) -> list[list[ast.stmt]]:
    """The lists of statements directly inside a compound statement, in source order."""
    blocks: list[list[ast.stmt]] = []
    if hasattr(statement, "body") or isinstance(statement, ast.Match):
        for name in _BLOCK_FIELDS:
            children = getattr(statement, name, [])
            if name in ("handlers", "cases"):
                blocks.extend(clause.body for clause in children)
            elif children:
                blocks.append(children)
    return blocks


def _own_nodes(statement: ast.stmt) -> list[ast.AST]:
    nodes: list[ast.AST] = [statement]
    for node in nodes:
        if isinstance(node, ast.Name | ast.Constant):
            continue
        for name in node._fields:
            if name in _LEAF_FIELDS:
                continue
            child = getattr(node, name, None)
            if isinstance(child, ast.AST):
                nodes.append(child)
            elif isinstance(child, list) and child and not isinstance(child[0], ast.stmt):
                nodes += [item for item in child if isinstance(item, ast.AST)]
    return nodes


def _record_names(nodes: list[ast.AST], space: Namespace) -> None:
    private_to_comprehension: set[ast.AST] = set()
    for node in nodes:
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Load):
                space.mentions[node.id] += 1
            elif node not in private_to_comprehension:
                space.bound.add(node.id)
        elif isinstance(node, ast.Attribute):
            space.mentions["." + node.attr] += 1
        elif isinstance(node, ast.comprehension):
            private_to_comprehension.update(ast.walk(node.target))
        elif isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
            space.bound.add(node.name)


def _qualified(space: Namespace, name: str) -> str:
    return f"{space.name}.{name}" if space.name else name


def _nearest_function(space: Namespace | None) -> FunctionScope | None:
    if space is None or isinstance(space, FunctionScope):
        return space
    return _nearest_function(space.parent)
