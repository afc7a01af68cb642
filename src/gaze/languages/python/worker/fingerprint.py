"""Describes everything that a running loop could read, running none of the project's code."""

import collections
import datetime
import re
import threading
import types
from typing import Any

_MOST_OBJECTS = 20_000
_IMMUTABLE_TYPE_FLAG = 1 << 8
_HEAP_TYPE_FLAG = 1 << 9

_VALUES: frozenset[type] = frozenset(
    {type(None), bool, int, float, complex, str, bytes, range, re.Pattern, datetime.timedelta}
    | {type(NotImplemented), type(...), types.CodeType}
)
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
_SEQUENCES = (list, tuple, set, frozenset, collections.deque, bytearray)
_MAPPINGS = (collections.OrderedDict, collections.defaultdict, dict)
_PLAIN = (object, type, types.ModuleType, types.SimpleNamespace, super, slice)
_WRAPPERS: dict[type, tuple[str, ...]] = {
    types.MethodType: ("__func__", "__self__"),
    property: ("fget", "fset", "fdel"),
    classmethod: ("__func__",),
    staticmethod: ("__func__",),
    types.FunctionType: ("__defaults__", "__kwdefaults__", "__closure__"),
}
_KNOWN = _VALUES.union(_LOCKS, _SEQUENCES, _MAPPINGS, _PLAIN, _WRAPPERS)
_DESCRIPTORS = (
    types.MethodDescriptorType,
    types.WrapperDescriptorType,
    types.ClassMethodDescriptorType,
    types.GetSetDescriptorType,
    types.MemberDescriptorType,
)
_PURE_MODULES = ("builtins", "math", "_operator", "_heapq", "_bisect")
_IMPURE_BUILTINS = ("print", "input", "open", "eval", "exec", "globals", "vars")


class Opaque(Exception):
    """The loop can reach state that we cannot see, such as a clock, a file or an iterator."""


def fingerprint(frame: types.FrameType, scopes: list[dict[str, Any]], names: set[str]) -> object:
    """Equal fingerprints mean equal state.

    `names` are those that the loop's code mentions: only they are followed in `scopes`, modules,
    classes and instances.
    """
    ordered = sorted(names)
    pending: list[Any] = list(frame.f_locals.values())
    for scope in (*scopes, frame.f_builtins):
        pending += [scope[name] for name in ordered if name in scope]
    seen: dict[int, tuple[int, Any]] = {}
    state: list[object] = [*frame.f_locals]
    while pending:
        thing = pending.pop()
        kind = type(thing)
        if kind in _VALUES:
            state.append((kind, thing))
        elif id(thing) in seen:
            state.append(seen[id(thing)][0])
        else:
            seen[id(thing)] = len(seen), thing
            parts = _parts(thing, names)
            state.append((id(kind), len(parts)))
            pending += parts
        if len(state) + len(pending) > _MOST_OBJECTS:
            raise Opaque
    return tuple(state)


def _is_native(kind: type) -> bool:
    return bool(kind.__flags__ & _IMMUTABLE_TYPE_FLAG or not kind.__flags__ & _HEAP_TYPE_FLAG)


def _check_type(kind: type) -> None:
    is_builtin = kind.__module__ == "builtins"
    if _is_native(kind) and kind not in _KNOWN and not is_builtin:
        raise Opaque


def _named(namespace: Any, names: set[str]) -> list[Any]:
    return [part for item in list(namespace.items()) if item[0] in names for part in item]


def _parts(thing: Any, names: set[str]) -> list[Any]:
    kind = type(thing)
    if issubclass(kind, type):
        _check_type(thing)
        namespace = {} if _is_native(thing) else type.__getattribute__(thing, "__dict__")
        return [id(thing), *thing.__bases__, *_named(namespace, names)]
    if kind in _DESCRIPTORS:
        return [id(thing), thing.__objclass__]
    if kind is types.BuiltinFunctionType:
        return _builtin_parts(thing)
    if kind is types.CellType:
        return [thing.cell_contents] if thing != types.CellType() else []
    if kind in _LOCKS:
        return [repr(thing)]
    return [*_native_parts(thing), *_attributes(thing, names)]


def _builtin_parts(function: Any) -> list[Any]:
    owner = function.__self__
    if not isinstance(owner, types.ModuleType):
        return [function.__name__, owner]
    if owner.__name__ not in _PURE_MODULES or function.__name__ in _IMPURE_BUILTINS:
        raise Opaque
    return [id(function)]


def _native_parts(thing: Any) -> list[Any]:
    base: Any = next(kind for kind in type(thing).__mro__ if _is_native(kind))
    if base in _MAPPINGS:
        return [part for item in base.items(thing) for part in item]
    if base in _SEQUENCES:
        return list(base.__iter__(thing))
    if base in _WRAPPERS:
        code = [id(thing.__code__)] if base is types.FunctionType else []
        return [*code, *(object.__getattribute__(thing, name) for name in _WRAPPERS[base])]
    if base in _VALUES:
        return [base.__repr__(thing)]
    if base in (object, types.ModuleType, types.SimpleNamespace):
        return []
    if issubclass(base, BaseException):
        return list(thing.args)
    raise Opaque


def _attributes(thing: Any, names: set[str]) -> list[Any]:
    kind = type(thing)
    parts: list[Any] = [] if _is_native(kind) else [kind]
    if kind.__dictoffset__:
        namespace = object.__getattribute__(thing, "__dict__")
        is_dynamic = not names.isdisjoint(("__dict__", "getattr", "setattr", "hasattr"))
        parts += _named(namespace, set(namespace) if is_dynamic else names)
    for owner in kind.__mro__:
        if "__slots__" in vars(owner):
            for slot in vars(owner).values():
                if type(slot) is types.MemberDescriptorType:
                    try:
                        parts.append(slot.__get__(thing))
                    except AttributeError:
                        parts.append(...)
    return parts
