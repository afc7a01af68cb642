"""Show each statement of a file to the operators."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gaze.languages.python.directives import Directives
from gaze.languages.python.operators.catalogue import CATALOGUE
from gaze.languages.python.operators.declarative import (
    asks_for_version,
    dormant_block,
    is_declaration,
)
from gaze.languages.python.operators.definition import Mutator
from gaze.languages.python.operators.incidental import Incidental
from gaze.languages.python.operators.reach import Lines, mutable_nodes
from gaze.languages.python.operators.spot import Spot, names_assigned
from gaze.languages.python.operators.text import Change, Text
from gaze.languages.python.outline import ClassScope, FunctionScope, Namespace, Outline, blocks_of
from gaze.model.mutant import MODULE_LEVEL
from gaze.model.taxonomy import Label

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)


class Proposal(NamedTuple):
    change: Change
    operator: str
    function: str
    lines: Lines


class Walk:
    """Fills `proposals`, and `dormant` with the blocks that tests cannot run."""

    def __init__(self, outline: Outline, directives: Directives, incidental: Incidental) -> None:
        self.text = Text(outline.source)
        self.proposals: list[Proposal] = []
        self.dormant: list[tuple[Lines, str]] = []
        self._directives = directives
        self._incidental = incidental
        scopes: list[FunctionScope | ClassScope] = [*outline.functions, *outline.classes]
        self._scopes: dict[ast.stmt, Namespace] = {scope.node: scope for scope in scopes}
        self._mutators: defaultdict[type[ast.AST], list[tuple[str, Mutator]]] = defaultdict(list)
        for operator in CATALOGUE:
            for kind, mutator in operator.mutators.items():
                self._mutators[kind].append((operator.name, mutator))
        self._block(outline.source.tree.body, outline.top, set(), False, None)

    def _block(
        self,
        block: list[ast.stmt],
        space: Namespace,
        bound: set[str],
        ends_function: bool,
        loop: ast.stmt | None,
    ) -> None:
        for statement in block:
            is_last = ends_function and statement is block[-1]
            spot = Spot(self.text, space, statement, bound, is_last, loop)
            if isinstance(statement, _DEFINITIONS):
                self._definition(spot, statement.body)
            elif not self._is_left_alone(statement, space):
                self._statement(spot)
            if not isinstance(statement, ast.For):
                bound.update(names_assigned(statement))

    def _is_left_alone(self, statement: ast.stmt, space: Namespace) -> bool:
        if is_declaration(statement, space):
            return True
        if not self._incidental.is_statement(statement, space):
            return False
        directive = self._directives.override([(statement.lineno, statement.end_lineno or 0)])
        return directive is None or directive.label is not Label.CONTRACTUAL

    def _definition(self, spot: Spot, body: list[ast.stmt]) -> None:
        # An overload stub has no scope.
        if scope := self._scopes.get(spot.statement):
            self.proposals += self._proposals(spot, scope.name)
            is_function = isinstance(scope, FunctionScope)
            self._block(body, scope, _parameters(scope), is_function, None)

    def _statement(self, spot: Spot) -> None:
        statement, space = spot.statement, spot.space
        dormant = dormant_block(statement, space)
        is_version_check = isinstance(statement, ast.If) and asks_for_version(statement.test, space)
        if not dormant and not is_version_check:
            self.proposals += self._proposals(spot, space.name or MODULE_LEVEL)
        for block in blocks_of(statement):
            if dormant and block is dormant[0]:
                self.dormant.append(((block[0].lineno, block[-1].end_lineno or 0), dormant[1]))
                continue
            repeats = isinstance(statement, _LOOPS) and block is statement.body
            ends_function = spot.is_last and not repeats and not _is_before_else(block, statement)
            bound = {*spot.bound, *names_assigned(statement)}
            self._block(block, space, bound, ends_function, statement if repeats else spot.loop)

    def _proposals(self, spot: Spot, function: str) -> Iterator[Proposal]:
        spot.exempt.update(self._incidental.wording(spot.statement, spot.space))
        for node, lines in mutable_nodes(spot):
            for operator, mutator in self._mutators.get(type(node), ()):
                for change in mutator(spot, node):
                    yield Proposal(change, operator, function, lines)


def _is_before_else(block: list[ast.stmt], statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Try) and block is statement.body and bool(statement.orelse)


def _parameters(scope: Namespace) -> set[str]:
    if not isinstance(scope, FunctionScope):
        return set()
    starred = (scope.node.args.vararg, scope.node.args.kwarg)
    return {*scope.parameters, *(each.arg for each in starred if each)}
