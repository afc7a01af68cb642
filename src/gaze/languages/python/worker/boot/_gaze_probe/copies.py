"""Copies that can be changed while the original stays as it is."""

from __future__ import annotations

import copy
import io
import sys
import types
from collections.abc import Callable, Mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEPTH = 3


def is_a(value: Any, module: str, name: str) -> bool:
    """A test of type that imports nothing: without its module there can be no such value."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def like(model: Any, value: Any) -> Any:
    try:
        return value if type(value) is type(model) else type(model)(value)
    except Exception:
        return value


def fields_of(value: Any) -> dict[str, Any]:
    fields = dict(getattr(value, "__dict__", {}))
    for base in type(value).__mro__:
        if "__slots__" in vars(base):
            for name, member in vars(base).items():
                if isinstance(member, types.MemberDescriptorType) and hasattr(value, name):
                    fields[name] = getattr(value, name)
    return fields


def twin_of(value: Any) -> Any:
    """A new object with the same fields. Raises for one that must not be duplicated."""
    if isinstance(value, (io.IOBase, type, types.ModuleType)) or hasattr(type(value), "__del__"):
        raise TypeError("a second object would share or release the first one's resources")
    try:
        twin = object.__new__(type(value))
    except TypeError:
        twin = copy.copy(value)
    if twin is value:
        raise TypeError("it is its own copy")
    for name, field in fields_of(value).items():
        object.__setattr__(twin, name, field)
    return twin


def refilled(model: Any, content: Any) -> Any:
    """A collection of the same class as `model`, and with its attributes, holding `content`."""
    if isinstance(model, tuple) and hasattr(model, "_make"):
        return model._make(content)
    if type(model) in (list, tuple, set, frozenset, dict) or isinstance(model, (tuple, frozenset)):
        return like(model, content)
    try:
        twin = detached(model, 1)
        twin.clear()
        (twin.update if isinstance(twin, (dict, set)) else twin.extend)(content)
    except Exception:
        return like(model, content)
    return twin


def changed_at(value: Any, path: tuple[Any, ...], change: Callable[[Any], Any]) -> Any:
    """With one member changed. A step is an attribute, a `(key,)`, or `...` for every element."""
    if not path:
        return change(value)
    step, rest = path[0], path[1:]
    try:
        if step is ...:
            members = list(value)
        else:
            is_absent = isinstance(value, Mapping) and isinstance(step, tuple)
            if is_absent and step[0] not in value:
                return value
            members = [getattr(value, step) if isinstance(step, str) else value[step[0]]]
    except Exception:
        return value  # This call did not set it.
    others = [changed_at(member, rest, change) for member in members]
    if all(other is member for other, member in zip(others, members, strict=True)):
        return value
    if step is ...:
        return refilled(value, others)
    if isinstance(value, tuple):
        items = list(value)
        items[value._fields.index(step) if isinstance(step, str) else step[0]] = others[0]  # type: ignore[attr-defined]
        return refilled(value, items)
    twin = detached(value, DEPTH)
    if isinstance(step, str):
        object.__setattr__(twin, step, others[0])
    else:
        twin[step[0]] = others[0]
    return twin


def detached(value: Any, depth: int) -> Any:
    """A copy whose own collections can change without the original's changing."""
    base: Any = next((each for each in type(value).__mro__ if _is_native_collection(each)), None)
    if base is type(value):
        return copy.copy(value)
    if base is None:
        twin = twin_of(value)
    else:
        # The subclass's own methods may count or record what is put in.
        twin = base.__new__(type(value))
        if hasattr(value, "default_factory"):
            twin.default_factory = value.default_factory
        if isinstance(value, dict):
            for key, item in base.items(value):
                base.__setitem__(twin, key, item)
        else:
            base.__init__(twin, base.__iter__(value))
    for name, field in fields_of(value).items():
        is_collection = hasattr(type(field), "__delitem__") or isinstance(field, set)
        own = detached(field, depth - 1) if depth and is_collection else field
        object.__setattr__(twin, name, own)
    return twin


def _is_native_collection(kind: type) -> bool:
    names = ("list", "dict", "set", "bytearray", "deque", "OrderedDict", "defaultdict")
    return kind.__name__ in names and kind.__module__ in ("builtins", "collections")
