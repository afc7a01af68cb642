"""Show each statement of a function to the detectors, and pool their findings into effects."""

import ast
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import Any

from msgspec import structs

from gaze.languages.findings import Finding, FunctionEffects, Parts, Probes, ValueProbes
from gaze.languages.python.directives import Directives
from gaze.languages.python.effects import calls, commands, errors, results, state, streams
from gaze.languages.python.effects.flow import follow
from gaze.languages.python.effects.step import Step
from gaze.languages.python.effects.values import ProjectFacts, Values
from gaze.languages.python.outline import FunctionScope, Outline
from gaze.languages.python.source import statement_lines
from gaze.model.code import Breaks, Effect, Span

_CALL_DETECTORS = (
    errors.defined,
    streams.written,
    errors.aborted,
    calls.known_call,
    calls.saved,
    state.mutated,
    commands.called_back,
    commands.delegated,
    commands.commanded,
)
_STORING = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Delete, ast.For, ast.AsyncFor)
_LONGEST_CHAIN = 3
"""Of calls through which an effect is carried."""
_IN_FORMATTED_STRING = "it is inside a formatted string, where code cannot be edited safely"


def _called(step: Step, call: ast.Call) -> Iterator[Finding]:
    for detect in _CALL_DETECTORS:
        if finding := detect(step, call):
            yield finding
            return


_DETECTORS: dict[type[ast.AST], Callable[[Step, Any], Iterator[Finding]]] = {
    ast.Return: results.returned,
    ast.Yield: results.yielded,
    ast.YieldFrom: results.yielded,
    ast.Raise: errors.raised,
    ast.ExceptHandler: errors.swallowed,
    ast.Call: _called,
    ast.withitem: calls.entered,
    **dict.fromkeys((*_STORING, ast.With, ast.AsyncWith), state.stored),
}


class Detector:
    def __init__(self, facts: ProjectFacts) -> None:
        self._facts = facts
        self._summary = cache(self._summarise)
        self.directives = cache(self._read_directives)

    def effects(
        self, scope: FunctionScope, with_probes: bool, depth: int = _LONGEST_CHAIN
    ) -> list[Effect]:
        outline = self._facts.lookup.outline_of(scope)
        effects = FunctionEffects(self.directives(outline), with_probes, outline.source.lines)
        values, effects_of = Values(scope, self._facts), partial(self._summary, depth - 1)

        def visit(statement: ast.stmt) -> None:
            for finding in _findings(Step(outline.source, values, statement, effects_of)):
                line, last_line = statement_lines(statement)
                if with_probes and state.is_private(scope, finding):
                    finding = finding._replace(probes=_adapted(finding.probes, _as_private))
                effects.add(finding, line, statement.col_offset + 1, last_line)

        follow(values, visit)
        return effects.in_order()

    def _summarise(self, depth: int, scope: FunctionScope) -> list[Effect]:
        return self.effects(scope, False, depth) if depth >= 0 else []

    def _read_directives(self, outline: Outline) -> Directives:
        return Directives(outline.source)


def _as_private(make: Callable[[], Breaks]) -> Breaks:
    return structs.replace(make(), is_pinned_by_crash=True, is_private=True)


def _adapted(parts: Parts, adapt: Callable[[Callable[[], Breaks]], Breaks]) -> Parts:
    def one(probes: Probes) -> Probes:
        if isinstance(probes, ValueProbes):
            return probes._replace(make=partial(adapt, probes.make))
        return probes if isinstance(probes, str) else partial(adapt, probes)

    return {k: one(v) for k, v in parts.items()} if isinstance(parts, Mapping) else one(parts)


def _findings(step: Step) -> Iterator[Finding]:
    deferred: set[ast.AST] = set()
    formatted: set[ast.AST] = set()
    for node in step.scope.statements[step.statement]:
        if node in deferred:
            continue
        if isinstance(node, ast.Lambda):
            deferred.update(ast.walk(node))
        elif type(node).__name__ in ("FormattedValue", "Interpolation"):
            formatted.update(ast.walk(node))
        elif detect := _DETECTORS.get(type(node)):
            for finding in detect(step, node):
                probes = _IN_FORMATTED_STRING if node in formatted else finding.probes
                yield finding._replace(probes=probes, span=_span(node))


def _span(node: Any) -> Span:
    """Of the value that is handed back, or else of the node without any body."""
    match node:
        case ast.Return() | ast.Yield() | ast.YieldFrom():
            node = node.value or node
        case ast.Raise():
            node = node.exc or node
        case ast.For() | ast.AsyncFor():
            node = node.target
        case ast.With() | ast.AsyncWith():
            node = next(each.optional_vars for each in node.items if each.optional_vars)
        case ast.withitem():
            node = node.context_expr
        case ast.ExceptHandler(type=None):
            return node.lineno, node.col_offset, node.lineno, node.col_offset + len("except")
        case ast.ExceptHandler():
            node = node.type
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
