"""One statement as the operators see it: its nodes, and what is known around it."""

import ast
from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property

from gaze.languages.python.effects.flow import leaves
from gaze.languages.python.operators.sequences import sequences_among
from gaze.languages.python.operators.text import Text
from gaze.languages.python.outline import FunctionScope, Namespace

_YIELDS = (ast.Yield, ast.YieldFrom)


@dataclass
class Spot:
    text: Text
    space: Namespace
    statement: ast.stmt
    bound: Set[str]
    """The names that have a value on every path to the statement."""
    is_last: bool
    """Nothing in its function runs after it."""
    loop: ast.stmt | None
    """The innermost loop around it."""
    parents: dict[ast.AST, ast.AST] = field(default_factory=dict)
    exempt: set[ast.AST] = field(default_factory=set)
    """The nodes that are left alone, with all that is in them."""

    @cached_property
    def sequences(self) -> set[ast.AST]:
        """The expressions that are surely strings, bytes or collections."""
        return sequences_among(self.space.statements[self.statement], self.space)

    def is_condition(self, node: ast.expr) -> bool:
        parent = self.parents[node]
        return isinstance(parent, ast.If | ast.IfExp) and parent.test is node

    def can_lose(self, node: ast.AST) -> bool:
        """Whether the code around keeps its names, and stays a generator, without `node`."""
        return not self._essential or self._essential.isdisjoint(ast.walk(node))

    @cached_property
    def _essential(self) -> set[ast.AST]:
        nodes = self.space.statements[self.statement]
        kinds = set(map(type, nodes))
        essential: tuple[type[ast.AST], ...] = (ast.NamedExpr,)
        if not kinds.isdisjoint(_YIELDS) and (ast.Lambda in kinds or not self._yields_elsewhere()):
            essential += _YIELDS
        return {node for node in nodes if type(node) in essential}

    def _yields_elsewhere(self) -> bool:
        return any(
            any(isinstance(node, _YIELDS) for node in nodes)
            and not any(isinstance(node, ast.Lambda) for node in nodes)
            for statement, nodes in self.space.statements.items()
            if statement is not self.statement
        )

    def is_first_binding(self, statement: ast.Assign | ast.AnnAssign) -> bool:
        """Whether a later use of one of its names could only crash without it."""
        return any(
            name not in self.bound and name not in self.space.declared
            for name in names_assigned(statement)
        )

    @property
    def function(self) -> FunctionScope | None:
        return self.space if isinstance(self.space, FunctionScope) else None


def names_assigned(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.Assign(targets=targets):
            pass
        case ast.AnnAssign(target=target, value=ast.expr()) | ast.For(target=target):
            targets = [target]
        case _:
            return []
    return [leaf.id for each in targets for leaf in leaves(each) if isinstance(leaf, ast.Name)]


def is_number(node: ast.AST, value: int) -> bool:
    return (
        isinstance(node, ast.Constant) and type(node.value) in (int, float) and node.value == value
    )


def is_none(node: ast.AST | None) -> bool:
    """Whether a value is absent or spelled `None`."""
    return node is None or (isinstance(node, ast.Constant) and node.value is None)
