"""Follow a function statement by statement, keeping track of what its names refer to."""

import ast
from collections.abc import Callable, Iterator

from gaze.languages.python.effects.kinds import kind_of_annotation, kind_of_name
from gaze.languages.python.effects.records import built, extended, whole
from gaze.languages.python.effects.values import UNSHARED, UNTOLD, Provenance, Values, either
from gaze.languages.python.outline import blocks_of

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LEAVES_FUNCTION = (ast.Return, ast.Raise)


def follow(values: Values, visit: Callable[[ast.stmt], None]) -> None:
    """Call `visit` on each statement while `values` holds what is true just before it."""
    _Flow(values, visit).run(values.scope.node.body)


def leaves(target: ast.expr) -> Iterator[ast.expr]:
    """The single targets in `a, (b, *c)`."""
    if isinstance(target, ast.Tuple | ast.List):
        for each in target.elts:
            yield from leaves(each)
    elif isinstance(target, ast.Starred):
        yield from leaves(target.value)
    else:
        yield target


class _Flow:
    def __init__(self, values: Values, visit: Callable[[ast.stmt], None]) -> None:
        self.values = values
        self.visit = visit

    def run(self, block: list[ast.stmt]) -> None:
        for statement in block:
            self._visit_with_inner_names(statement)
            for name, members in extended(self.values, statement):
                self.values.locals[name] = self.values.locals[name]._replace(members=members)
            self._bind_targets(statement)
            if not isinstance(statement, _DEFINITIONS):
                self._run_blocks(statement)

    def _visit_with_inner_names(self, statement: ast.stmt) -> None:
        nodes = self.values.scope.statements[statement]
        for node in nodes:
            if isinstance(node, ast.NamedExpr):
                self._bind(node.target, self.values.of(node.value))
        loops = [node for node in nodes if isinstance(node, ast.comprehension)]
        outside = dict(self.values.locals) if loops else self.values.locals
        for loop in loops:
            self._bind(loop.target, self.values.of(loop.iter).element())
        self.visit(statement)
        self.values.locals = outside

    def _run_blocks(self, statement: ast.stmt) -> None:
        blocks = blocks_of(statement)
        if not blocks:
            return
        if isinstance(statement, ast.With | ast.AsyncWith):
            self.run(statement.body)
            return
        is_choice = isinstance(statement, ast.If | ast.Match)
        before = self.values.locals
        always_enters = bool(getattr(statement, "orelse" if is_choice else "finalbody", None))
        always_enters = always_enters or hasattr(statement, "handlers")
        outcomes = [] if always_enters else [before]
        for block in blocks:
            self.values.locals = dict(before if is_choice else self.values.locals)
            self.run(block)
            if not isinstance(block[-1], _LEAVES_FUNCTION):
                outcomes.append(self.values.locals)
        merged: dict[str, Provenance] = {}
        for outcome in outcomes or [before]:
            for name, value in outcome.items():
                known = merged.setdefault(name, value)
                if known is not value:
                    merged[name] = either(known, value)
        self.values.locals = merged

    def _bind_targets(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign(targets=targets, value=value):
                self._assign(targets, value)
            case ast.AnnAssign(target=target, annotation=annotation, value=ast.expr() as value):
                self._assign([target], value, annotation)
            case ast.AugAssign(target=ast.Name(id=name)) if name in self.values.locals:
                known = self.values.locals[name]
                named = (each for each in known.members if each.name)
                self.values.locals[name] = known._replace(members=(whole(UNTOLD), *named))
            case ast.For(target=target, iter=items) | ast.AsyncFor(target=target, iter=items):
                self._bind(target, self.values.of(items).element())
            case ast.With(items=managers) | ast.AsyncWith(items=managers):
                for manager in managers:
                    if manager.optional_vars:
                        self._bind(manager.optional_vars, self.values.of(manager.context_expr))
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                self.values.locals.pop(name, None)

    def _assign(
        self, targets: list[ast.expr], source: ast.expr, annotation: ast.expr | None = None
    ) -> None:
        match targets, source:
            case [ast.Tuple(elts=names)], ast.Tuple(elts=parts) if len(names) == len(parts):
                for name, value in zip(names, list(map(self.values.of, parts)), strict=True):
                    self._bind(name, value)
                return
        value = self.values.of(source)._replace(members=built(self.values, source))
        if value.kind is None:
            value = value._replace(kind=kind_of_annotation(annotation, self.values.scope))
        # A new object that is stored somewhere shared is shared from then on.
        stores = (each for each in targets if isinstance(each, ast.Attribute | ast.Subscript))
        home = next(filter(None, (self.values.of(each).place for each in stores)), None)
        if home and value.place is None:
            value = value._replace(place=home)
            if isinstance(source, ast.Name):
                self._bind(source, value)
        for target in targets:
            self._bind(target, value)

    def _bind(self, target: ast.expr, value: Provenance) -> None:
        if isinstance(target, ast.Name):
            if self.values.is_local(target.id):
                kind = value.kind or kind_of_name(target.id)
                self.values.locals[target.id] = value._replace(kind=kind)
        elif isinstance(target, ast.Tuple | ast.List):
            for each in target.elts:
                self._bind(each, value.element())
        elif isinstance(target, ast.Starred):
            self._bind(target.value, UNSHARED)
