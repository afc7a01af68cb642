"""Exceptions raised, defined and swallowed."""

import ast
from collections.abc import Iterator

from gaze.languages.findings import Finding
from gaze.languages.python.effects.step import RUNTIME, Step, spelled
from gaze.model.code import Probe
from gaze.model.taxonomy import EffectType

_CAUGHT = "the caught exception"
_CATCH_ALLS = ("builtins.Exception", "builtins.BaseException")


def raised(step: Step, node: ast.Raise) -> Iterator[Finding]:
    def probes() -> list[Probe]:
        swaps = "raises an unrelated exception"
        if node.exc:
            swap = step.wrap(node.exc, "other_error", swaps)
        else:
            swap = Probe(step.source.edit(node, f"raise {RUNTIME}.other_error()", node), swaps)
        parts = [f"({step.source.segment(each)})" for each in (node.exc, node.cause) if each]
        return [swap, step.replace(node, ", ".join(parts) or "None", "does not raise")]

    name = _raised_name(step, node)
    expected = name if name.rpartition(".")[2].lstrip("_")[:1].isupper() else "..."
    hint = f"expect it with pytest.raises({expected})"
    yield Finding(EffectType.ERROR_RETURN, name, f"raises {name}", hint, probes)


def defined(step: Step, call: ast.Call) -> Finding | None:
    """The constructor of one of the project's exceptions hands its message to the base class."""
    owner = step.scope.owner
    if not (owner and step.scope.node.name == "__init__" == getattr(call.func, "attr", None)):
        return None
    names_receiver = bool(call.args) and getattr(call.args[0], "id", "") == step.scope.receiver
    position = int(names_receiver)
    if len(call.args) <= position or not step.values.facts.hierarchy.is_exception(owner):
        return None
    name = owner.node.name
    return Finding(
        EffectType.SENTINEL_ERROR,
        name,
        f"gives {name} its message",
        f"assert on the message, as with pytest.raises({name}, match=...)",
        lambda: [
            *step.alter_argument(call, position),
            step.wrap(call.func, "with_altered", "passes an empty message", position, "opposite"),
        ],
    )


def swallowed(step: Step, handler: ast.ExceptHandler) -> Iterator[Finding]:
    """Only catch-alls count: handling one expected exception is ordinary control flow."""
    caught = handler.type
    if caught and step.scope.resolve(caught) not in _CATCH_ALLS:
        return
    if any(isinstance(node, ast.Raise) for node in ast.walk(handler)):
        return
    yield Finding(
        EffectType.RECOVER_BEHAVIOR,
        spelled(caught) if caught else "BaseException",
        "recovers from any exception",
        "make the guarded code fail, and assert on the outcome",
        "without the handler a test can only crash, which proves no assertion",
    )


def _raised_name(step: Step, node: ast.Raise) -> str:
    raised = node.exc
    if isinstance(raised, ast.Call) and getattr(raised.func, "attr", "") == "with_traceback":
        raised = getattr(raised.func, "value", raised)
    if isinstance(raised, ast.Call):
        return spelled(raised.func)
    handler = _handler_around(step, node)
    if raised is None or (handler and handler.name == getattr(raised, "id", "")):
        is_single = handler and isinstance(handler.type, ast.Name | ast.Attribute)
        return spelled(handler.type) if handler and handler.type and is_single else _CAUGHT
    return spelled(raised)


def _handler_around(step: Step, node: ast.Raise) -> ast.ExceptHandler | None:
    around = [
        handler
        for statement in step.scope.statements
        for handler in getattr(statement, "handlers", ())
        if handler.lineno <= node.lineno <= handler.end_lineno
    ]
    return max(around, key=lambda handler: handler.lineno, default=None)
