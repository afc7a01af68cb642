"""Calls that act on the world: files, databases, queues, threads, logs and clocks."""

import ast
import re
from collections.abc import Iterator
from functools import partial

from gaze.languages.findings import RESULT_IS_USED, Finding, Parts
from gaze.languages.python.effects.call_tables import CALLS, COPIERS, RULES, method_name
from gaze.languages.python.effects.kinds import Kind
from gaze.languages.python.effects.near_misses import (
    is_text,
    parts_of_arguments,
    with_other_arguments,
)
from gaze.languages.python.effects.step import Step, spelled
from gaze.languages.python.effects.values import Provenance, Root, literal_text
from gaze.model.code import Breaks
from gaze.model.taxonomy import EffectType as Type

_READING_SQL = re.compile(r"\s*(select|pragma|show|explain|describe)\b", re.IGNORECASE)
_TRANSACTION_SQL = re.compile(r"\s*(begin|commit|rollback|savepoint)\b", re.IGNORECASE)
_NATIVE_MODULES = ("ctypes.windll.", "ctypes.cdll.", "ctypes.pythonapi.")
_MANAGER_WRITES = frozenset(
    {"create", "update", "delete", "get_or_create", "update_or_create", "bulk_create"}
)
_MESSAGES = ("flask.flash", "django.contrib.messages.")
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


def saved(step: Step, call: ast.Call) -> Finding | None:
    """A write through an object-relational mapper, such as Django's."""
    match call.func:
        case ast.Attribute(value=ast.Name() as row, attr="save" | "delete") if not call.args:
            is_row = step.is_discarded(call) and not step.values.of(row).place
            return _finding(step, call, Type.DATABASE_WRITE, row.id) if is_row else None
        case ast.Attribute(value=query, attr=method) if method in _MANAGER_WRITES:
            while isinstance(query, ast.Call) and isinstance(query.func, ast.Attribute):
                query = query.func.value
            if isinstance(query, ast.Attribute) and query.attr == "objects":
                return _finding(step, call, Type.DATABASE_WRITE, spelled(query.value))
    return None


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
    finding = RULES[kind].finding(kind, target, _probes(step, call, kind, target))
    return finding._replace(is_command=kind is Type.CHANNEL_SEND)


def _probes(step: Step, call: ast.Call, kind: Type, target: str) -> Parts:
    if kind is Type.ERROR_SIGNAL:
        swap = partial(step.wrap, call.func, "with_other_category", "replaced by a sibling class")
        return lambda: Breaks([swap()], [step.skip(call)])
    is_farewell = kind is Type.PROCESS_EXIT and any(map(is_text, call.args))
    if kind is Type.LOG_WRITE or is_farewell or target.startswith(_MESSAGES):
        return partial(with_other_arguments, step, call, "text")
    if (payload := _payload(call, kind)) and (
        parts := parts_of_arguments(step, call, target, payload)
    ):
        return parts
    if step.is_discarded(call) or RULES[kind].result_is_unimportant:
        return lambda: Breaks([step.skip(call)])
    return RESULT_IS_USED


def _payload(call: ast.Call, kind: Type) -> list[ast.expr | ast.keyword]:
    """The arguments that a call delivers, and not those that say where to or how."""
    method = getattr(call.func, "attr", "")
    if kind is Type.DATABASE_WRITE:
        if method.startswith("execute"):
            return [*call.args[1:]]
        return [*call.args, *call.keywords] if method not in ("save", "delete") else []
    if method in ("write_text", "write_bytes"):
        return [*call.args[:1]]
    if method in ("set_cookie", "set_header", "send_header"):
        return [*call.args[1:], *call.keywords]
    return [*call.args, *call.keywords] if RULES[kind].has_payload else []
