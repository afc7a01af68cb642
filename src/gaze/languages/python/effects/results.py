"""What a function hands back: returned and yielded values."""

import ast
from collections.abc import Iterator
from functools import partial

from gaze.languages.findings import Finding, Parts
from gaze.languages.python.effects.kinds import REDIRECTS, qualified
from gaze.languages.python.effects.near_misses import is_page, parts_of, probes_of
from gaze.languages.python.effects.step import RUNTIME, Step
from gaze.languages.python.outline import FunctionScope
from gaze.model.code import Breaks, Probe
from gaze.model.taxonomy import EffectType

_CONTEXT_MANAGERS = frozenset(qualified("contextlib", "contextmanager asynccontextmanager"))
_UNKNOWN_VALUE = f"{RUNTIME}.alter(None, 'blunt')"
_WAYS_OF_METHODS = {"__hash__": "unsteady", "__repr__": "text"}


def returned(step: Step, node: ast.Return) -> Iterator[Finding]:
    if not _has_value(node) and not _returns_values(step.scope):
        return

    def not_none() -> Breaks:
        edit = step.source.edit(node, f"return {_UNKNOWN_VALUE}", node)
        return Breaks([Probe(edit, "not None")])

    hint = _hint(step, node.value)
    probes: Parts = not_none
    if node.value:
        probes = parts_of(step, node.value, "result", way=_only_way(step, node.value))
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

    def not_none() -> Breaks:
        return Breaks([step.replace(node, f"yield {_UNKNOWN_VALUE}", "not None")])

    probes: Parts = not_none
    if isinstance(node, ast.YieldFrom):
        probes = probes_of(step, node, partial(step.wrap, node.value, "alter_items"))
    elif node.value:
        probes = parts_of(step, node.value, "items")
    is_async = isinstance(step.scope.node, ast.AsyncFunctionDef)
    kind = EffectType.ASYNC_GENERATOR_YIELD if is_async else EffectType.GENERATOR_YIELD
    hint = "collect what it yields in a list, and compare that with =="
    if step.scope.decorators & _CONTEXT_MANAGERS:
        hint = "bind the value with `as`, and compare it with =="
    yield Finding(kind, "items", "yields values", hint, probes)


def _only_way(step: Step, value: ast.expr) -> str | None:
    function = step.scope.node
    is_truth = getattr(function.returns, "id", "") == "bool" and not isinstance(value, ast.Constant)
    return (
        "higher" if is_truth or _is_redirect(step, value) else _WAYS_OF_METHODS.get(function.name)
    )


def _is_redirect(step: Step, value: ast.expr) -> bool:
    return isinstance(value, ast.Call) and step.scope.resolve(value.func) in REDIRECTS


def _hint(step: Step, value: ast.expr | None) -> str:
    if value is None or getattr(value, "value", 0) is None:
        return "assert that the result is None"
    if _is_redirect(step, value):
        return "compare the response's Location header with =="
    if is_page(step, value) or step.scope.node.name == "__repr__":
        return "assert that a telling piece of the text is in the result"
    if step.scope.node.name == "__hash__":
        return "assert that two equal objects have the same hash"
    if getattr(value, "id", "") == step.scope.receiver:
        return "assert that the result is the object itself, or compare what it then gives with =="
    named = step.values.facts.lookup.named(value, step.scope)
    is_nested = isinstance(named, FunctionScope) and named.enclosing
    if is_nested or isinstance(value, ast.Lambda):
        return "call the returned function, and compare what it gives or does with =="
    return "compare the result, or the part that was missed, with == to its exact value"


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
