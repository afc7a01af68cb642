"""Exceptions raised, defined and swallowed."""

import ast
from collections.abc import Iterator

from gaze.languages.findings import Finding
from gaze.languages.python.effects.near_misses import OTHER_TEXT
from gaze.languages.python.effects.step import RUNTIME, Step, spelled
from gaze.model.code import Breaks, Probe
from gaze.model.taxonomy import EffectType

_CAUGHT = "the caught exception"
_CATCH_ALLS = ("builtins.Exception", "builtins.BaseException")
_ABORTS = ("flask.abort", "werkzeug.exceptions.abort", "flask_restful.abort", "bottle.abort")


def raised(step: Step, node: ast.Raise) -> Iterator[Finding]:
    def breaks() -> Breaks:
        parts = [f"({step.source.segment(each)})" for each in (node.exc, node.cause) if each]
        unraised = step.replace(node, ", ".join(parts) or "None", "not raised")
        maker = getattr(node.exc, "func", node.exc)
        if maker and step.scope.resolve(maker) in _CATCH_ALLS:
            return Breaks([unraised])  # It has no class of its own to expect.
        swaps = "with another status" if has_status else "replaced by a sibling class"
        if node.exc:
            swap = step.wrap(node.exc, "sibling", swaps)
        else:
            swap = Probe(step.source.edit(node, f"raise {RUNTIME}.sibling()", node), swaps)
        return Breaks([swap], [unraised], is_pinned_by_crash=True)

    name = _raised_name(step, node)
    has_status = name.endswith(("HTTPException", "SystemExit", "typer.Exit"))
    is_class = name.rpartition(".")[2].lstrip("_")[:1].isupper()
    hint = f"expect it with pytest.raises({name if is_class else '...'}), naming its exact class"
    if has_status:
        hint = "compare the status that it leads to with =="
    yield Finding(EffectType.ERROR_RETURN, name, f"raises {name}", hint, breaks)


def aborted(step: Step, call: ast.Call) -> Finding | None:
    """A web framework's way to raise the exception for a status."""
    if step.scope.resolve(call.func) not in _ABORTS or not call.args:
        return None
    status = call.args[0]
    return Finding(
        EffectType.ERROR_RETURN,
        f"abort({spelled(status)})",
        f"aborts the request with {spelled(status)}",
        "compare the response's status_code with ==",
        lambda: Breaks(
            [step.wrap(status, "other_status", "with another status")], [step.skip(call)]
        ),
    )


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
        lambda: Breaks(
            [step.wrap(call.args[position], "alter", OTHER_TEXT, "text")]
            if not isinstance(call.args[position], ast.Starred)
            else [step.wrap(call.func, "passing", OTHER_TEXT, "text", False)]
        ),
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
