"""What probes call at run time, inside the project's tests.

Nothing here changes a value in place: a probe must break one effect, not whoever else holds
the object. `how` is a way of `misses.near`, or one of `_CHANGES`.
"""

from __future__ import annotations

import os
import types
from collections.abc import Callable, Iterable
from functools import partial

from . import lazy, misses, observer
from .copies import DEPTH, changed_at, detached
from .errors import other_status, sibling, with_other_category

TYPE_CHECKING = False  # Importing typing would cost more than the rest of this package.
if TYPE_CHECKING:
    from typing import Any

__all__ = ["other_status", "sibling", "with_other_category"]

_MESSAGES = ("message", "msg", "text")
_CHANGES: dict[str, Callable[..., Any]] = {
    "blunt": misses.blunt,
    "foreign": misses.foreign,
    "unsteady": misses.unsteady,
    "tripwire": observer.tripwire,
}


def alter(value: Any, how: str, path: tuple[Any, ...] = (), sources: Any = ()) -> Any:
    """`value`, or the member of it at `path`, made wrong."""
    if how == "observe":
        return changed_at(value, path, partial(observer.observed, sources=sources))
    return changed_at(value, path, _CHANGES.get(how) or partial(misses.near, way=how))


def alter_items(items: Iterable[Any], how: str, *_: Any) -> Any:
    """For `yield from`."""
    relay = lazy.relayed(iter(items), lambda _, item: [item], lambda _: [])
    return alter(relay, how)


def emptied(operand: Any) -> Any:
    """What `+=`, `|=` and `-=` can take without changing anything."""
    return set() if isinstance(operand, (set, frozenset)) else ()


def storing(owner: Any, how: str, *options: Any) -> Any:
    """Stands for `owner` on the left of an assignment or `del`."""
    if how == "skip":
        return _Sink()
    return _AlteringStore(owner, lambda value: alter(value, how, *options))


def passing(function: Any, how: str, is_awaited: bool, kept: int = 0) -> Callable[..., Any]:
    """Alters the arguments after the first `kept`. If that changes none, the call is not made."""

    def changed(argument: Any) -> Any:
        # Nobody may look at what a function gives.
        return argument if isinstance(argument, (type, *lazy.ROUTINES)) else alter(argument, how)

    def call(*arguments: Any, **keywords: Any) -> Any:
        others = [*arguments[:kept], *map(changed, arguments[kept:])]
        named = {
            name: each if how == "text" and name not in _MESSAGES else changed(each)
            for name, each in keywords.items()
        }
        pairs = zip((*arguments, *keywords.values()), (*others, *named.values()), strict=True)
        if all(old is new for old, new in pairs):
            return _ready(None) if is_awaited else None
        return function(*others, **named)

    return call


def skipped(_function: Any, is_awaited: bool) -> Callable[..., Any]:
    return lambda *_, **__: _ready(None) if is_awaited else None


def unwritten(function: Any, is_awaited: bool) -> Callable[..., Any]:
    """Writes nothing, but claims to have written everything."""

    def write(*arguments: Any, **keywords: Any) -> Any:
        is_plain = len(arguments) == 1 and getattr(function, "__name__", "") == "write"
        count = len(arguments[0]) if is_plain and hasattr(arguments[0], "__len__") else None
        return _ready(count) if is_awaited else count

    return write


def diverted(opener: Any, is_method: bool, is_created: bool) -> Callable[..., Any]:
    """Opens the null device in place of a file."""

    def open_null(*arguments: Any, **keywords: Any) -> Any:
        if is_created:
            opener(*arguments, **keywords).close()
        mode, *rest = arguments[not is_method :] or [keywords.pop("mode")]
        function = open if is_method or opener is os.fdopen else opener
        return function(os.devnull, mode.replace("x", "w"), *rest, **keywords)

    return open_null


def on_copy(function: Any, changes_argument: bool) -> Any:
    """`function`, made to change a copy of its object or of its first argument."""
    if changes_argument:
        return lambda first, *rest, **keywords: function(detached(first, DEPTH), *rest, **keywords)
    owner = getattr(function, "__self__", None)
    if owner is None or isinstance(owner, (type, types.ModuleType)):
        return function
    twin = detached(owner, DEPTH)
    if isinstance(function, types.MethodType):
        return types.MethodType(function.__func__, twin)
    # Looking the name up on the copy could find an override that `super()` had passed over.
    for base in type(owner).__mro__:
        method = vars(base).get(function.__name__)
        if method is not None and method.__get__(owner) == function:
            return method.__get__(twin)
    return getattr(twin, function.__name__)


class _Sink:
    """Ignores stores and deletions, and absorbs the operator of an augmented assignment."""

    def _ignore(self, *_: Any) -> Any:
        return self

    __getattribute__ = __setattr__ = __delattr__ = _ignore
    __getitem__ = __setitem__ = __delitem__ = _ignore
    __iadd__ = __isub__ = __imul__ = __imatmul__ = __itruediv__ = __ifloordiv__ = _ignore
    __imod__ = __ipow__ = __ilshift__ = __irshift__ = __iand__ = __ior__ = __ixor__ = _ignore


class _AlteringStore:
    def __init__(self, owner: Any, change: Callable[[Any], Any]) -> None:
        object.__setattr__(self, "state", (owner, change))

    def __getattribute__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "state")[0], name)

    def __getitem__(self, key: Any) -> Any:
        return object.__getattribute__(self, "state")[0][key]

    def __setattr__(self, name: str, value: Any) -> None:
        owner, change = object.__getattribute__(self, "state")
        setattr(owner, name, change(value))

    def __setitem__(self, key: Any, value: Any) -> None:
        owner, change = object.__getattribute__(self, "state")
        owner[key] = change(value)


async def _ready(value: Any) -> Any:
    return value
