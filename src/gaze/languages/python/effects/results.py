"""What a function hands back: returned and yielded values."""

import ast
from collections.abc import Iterator

from gaze.languages.findings import Finding
from gaze.languages.python.effects.kinds import qualified
from gaze.languages.python.effects.step import RUNTIME, Step, altered
from gaze.languages.python.outline import FunctionScope
from gaze.model.code import Probe
from gaze.model.taxonomy import EffectType

_CONTEXT_MANAGERS = frozenset(qualified("contextlib", "contextmanager asynccontextmanager"))
_UNKNOWN_VALUE = f"{RUNTIME}.alter(None, 'nudge')"


def returned(step: Step, node: ast.Return) -> Iterator[Finding]:
    if not _has_value(node) and not _returns_values(step.scope):
        return

    def probes() -> list[Probe]:
        if node.value:
            return step.alter(node.value, "returns")
        edit = step.source.edit(node, f"return {_UNKNOWN_VALUE}", node)
        return [Probe(edit, altered("returns", "foreign"))]

    hint = "assert on the returned value"
    yield Finding(EffectType.RETURN_VALUE, "result", "returns a value", hint, probes)
    if _is_in_finally(node, step.scope):
        yield Finding(
            EffectType.DEFERRED_RETURN_MUTATION,
            "result",
            "replaces its outcome in a finally block",
            "make the try block fail or return, and assert on the returned value",
            probes,
        )


def yielded(step: Step, node: ast.Yield | ast.YieldFrom) -> Iterator[Finding]:
    if node.value is None and step.scope.decorators & _CONTEXT_MANAGERS:
        yield Finding(
            EffectType.RESOURCE_MANAGEMENT,
            "with block",
            "sets up and tears down around a with block",
            "assert on the state inside the with block and after it",
            "it yields no value; its set-up and tear-down are effects of their own",
        )
        return

    def probes() -> list[Probe]:
        if node.value is None:
            return [step.replace(node, f"yield {_UNKNOWN_VALUE}", altered("yields", "foreign"))]
        helper = "alter_items" if isinstance(node, ast.YieldFrom) else "alter"
        return step.alter(node.value, "yields", helper)

    is_async = isinstance(step.scope.node, ast.AsyncFunctionDef)
    kind = EffectType.ASYNC_GENERATOR_YIELD if is_async else EffectType.GENERATOR_YIELD
    yield Finding(kind, "items", "yields values", "assert on the values that it yields", probes)


def _has_value(node: ast.Return) -> bool:
    value = node.value
    return value is not None and not (isinstance(value, ast.Constant) and value.value is None)


def _returns_values(scope: FunctionScope) -> bool:
    return any(isinstance(each, ast.Return) and _has_value(each) for each in scope.statements)


def _is_in_finally(node: ast.Return, scope: FunctionScope) -> bool:
    return any(
        each.finalbody[0].lineno <= node.lineno <= (each.end_lineno or 0)
        for each in scope.statements
        if isinstance(each, ast.Try) and each.finalbody
    )
