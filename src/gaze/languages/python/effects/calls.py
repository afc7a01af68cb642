"""Calls that act on the world: files, databases, queues, threads, logs, clocks and callbacks."""

import ast
import re
from collections.abc import Iterator

from gaze.languages.findings import RESULT_IS_USED, Finding
from gaze.languages.python.effects.call_tables import CALLS, COPIERS, RULES, method_name
from gaze.languages.python.effects.kinds import Kind
from gaze.languages.python.effects.step import Step, spelled
from gaze.languages.python.effects.values import Provenance, Root, literal_text
from gaze.model.code import Probe
from gaze.model.taxonomy import EffectType as Type

_READING_SQL = re.compile(r"\s*(select|pragma|show|explain|describe)\b", re.IGNORECASE)
_TRANSACTION_SQL = re.compile(r"\s*(begin|commit|rollback|savepoint)\b", re.IGNORECASE)
_NATIVE_MODULES = ("ctypes.windll.", "ctypes.cdll.", "ctypes.pythonapi.")
_NAMED_BY_PATH = (Type.FILE_SYSTEM_WRITE, Type.FILE_SYSTEM_DELETE, Type.FILE_SYSTEM_META)


def known_call(step: Step, call: ast.Call) -> Finding | None:
    """A function that the tables know by its import, or a method by the kind of its object."""
    imported = step.values.of(call.func).imported or ""
    if kind := CALLS.get(imported):
        return _finding(step, call, kind, _target_of_function(kind, imported, call))
    if not isinstance(call.func, ast.Attribute):
        return None
    subject, method = step.values.of(call.func.value), call.func.attr
    if subject.kind is Kind.NATIVE_LIBRARY or imported.startswith(_NATIVE_MODULES):
        return _finding(step, call, Type.CGO_CALL, method)
    kind = _type_of_method(step, subject, method)
    if kind is Type.DATABASE_WRITE and method.startswith("execute"):
        kind = _type_of_sql(step, call)
    if kind is None or (kind is Type.RESOURCE_MANAGEMENT and not _is_held(subject)):
        return None
    is_named = subject.place and subject.place.root is not Root.IMPORT
    target = subject.place.target if subject.place and is_named else spelled(call.func.value)
    return _finding(step, call, kind, target)


def called_back(step: Step, call: ast.Call) -> Finding | None:
    """A call of a function that the caller passed in, here or to an enclosing function."""
    if not isinstance(call.func, ast.Name) or step.bound_default(call.func):
        return None
    place = step.values.of(call.func).place
    if place is None or place.root not in (Root.ARGUMENT, Root.CLOSURE) or place.name == "cls":
        return None
    if place.name not in getattr(step.scope.home_of(place.name), "parameters", ()):
        return None
    return _finding(step, call, Type.CALLBACK_INVOCATION, place.target)


def entered(step: Step, item: ast.withitem) -> Iterator[Finding]:
    manager = item.context_expr
    kind = step.values.of(manager).kind
    if kind is Kind.LOCK:
        yield RULES[Type.MUTEX_OP].finding(Type.MUTEX_OP, spelled(manager), "")
    elif kind is Kind.DATABASE and not isinstance(manager, ast.Call):
        reason = "the with block cannot be kept while its transaction is removed"
        rule = RULES[Type.DATABASE_TRANSACTION]
        yield rule.finding(Type.DATABASE_TRANSACTION, spelled(manager), reason)


def _type_of_method(step: Step, subject: Provenance, method: str) -> Type | None:
    if subject.kind and (kind := CALLS.get(method_name(subject.kind, method))):
        return kind
    kind = CALLS.get(method_name(None, method))
    # A project may have a `write_text` of its own, but its `close` still means what it says.
    is_ambiguous = method in step.values.facts.hierarchy.method_names and subject.kind is None
    return None if is_ambiguous and kind is not Type.RESOURCE_MANAGEMENT else kind


def _is_held(subject: Provenance) -> bool:
    """Closing what the function itself opened is no effect, nor is calling its own `close`."""
    place = subject.place
    if place is None or place.root is Root.IMPORT:
        return False
    return bool(place.path) or place.root is not Root.RECEIVER


def _target_of_function(kind: Type, imported: str, call: ast.Call) -> str:
    if kind in _NAMED_BY_PATH and call.args:
        return spelled(call.args[:2][-1] if imported in COPIERS else call.args[0])
    if kind is Type.ERROR_SIGNAL:
        named = [each.value for each in call.keywords if each.arg == "category"]
        return next(map(spelled, call.args[1:2] or named), "UserWarning")
    return imported.removeprefix("builtins.")


def _type_of_sql(step: Step, call: ast.Call) -> Type | None:
    query = call.args[0] if call.args else None
    while isinstance(query, ast.Call | ast.JoinedStr | ast.BinOp | ast.Attribute):
        if isinstance(query, ast.Call) and getattr(query.func, "id", "") == "select":
            return None
        query = next(_leading_parts(query), None)
    text = literal_text(query)
    if text is None:
        # Unknown SQL whose rows are used is most likely a query.
        return Type.DATABASE_WRITE if step.is_discarded(call) else None
    if _TRANSACTION_SQL.match(text):
        return Type.DATABASE_TRANSACTION
    return None if _READING_SQL.match(text) else Type.DATABASE_WRITE


def _leading_parts(node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return iter(node.args)
    return (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))


def _finding(step: Step, call: ast.Call, kind: Type, target: str) -> Finding:
    rule = RULES[kind]
    is_skippable = step.is_discarded(call) or rule.result_is_unimportant
    has_payload = rule.has_payload and bool(call.args)

    def probes() -> list[Probe]:
        skip = [step.skip(call)] if is_skippable else []
        return skip + (step.alter_argument(call, 0) if has_payload else [])

    return rule.finding(kind, target, probes if is_skippable or has_payload else RESULT_IS_USED)
