"""Show each statement of a function to the detectors, and pool their findings into effects."""

import ast
from collections.abc import Callable, Iterator
from typing import Any

from gaze.languages.findings import Finding, FunctionEffects
from gaze.languages.python.directives import Directives
from gaze.languages.python.effects import calls, errors, results, state, streams
from gaze.languages.python.effects.flow import follow
from gaze.languages.python.effects.step import Step
from gaze.languages.python.effects.values import ProjectFacts, Values
from gaze.languages.python.outline import FunctionScope
from gaze.languages.python.source import Source, statement_lines
from gaze.model.code import Effect

_CALL_DETECTORS = (
    errors.defined,
    streams.written,
    calls.known_call,
    state.mutated,
    calls.called_back,
)
_STORING = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Delete, ast.For, ast.AsyncFor)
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


def detect_effects(
    scope: FunctionScope,
    source: Source,
    facts: ProjectFacts,
    directives: Directives,
    *,
    with_probes: bool,
) -> list[Effect]:
    effects = FunctionEffects(directives, with_probes)
    values = Values(scope, facts)

    def visit(statement: ast.stmt) -> None:
        for finding in _findings(Step(source, values, statement)):
            line, last_line = statement_lines(statement)
            effects.add(finding, line, statement.col_offset + 1, last_line)

    follow(values, visit)
    return effects.in_order()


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
                is_editable = node not in formatted
                yield finding if is_editable else finding._replace(probes=_IN_FORMATTED_STRING)
