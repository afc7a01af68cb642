"""What probes call at run time, inside the project's tests.

Nothing here changes a value in place: a probe must break one effect, not whoever else holds
the object. `how` is one of, from gentle to blunt:

    nudge     a different value of the same type
    opposite  an empty, false or smaller value of the same type
    none      None
    foreign   an object that is equal to nothing else
"""

from __future__ import annotations

import copy
import enum
import functools
import io
import os
import sys
import types
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterable, Iterator

TYPE_CHECKING = False  # Importing typing would cost more than the rest of this module.
if TYPE_CHECKING:
    from typing import Any

_DEPTH = 3
_COLLECTIONS = (list, tuple, set, frozenset, deque, dict)
_ROUTINES = (types.FunctionType, types.MethodType, types.BuiltinFunctionType, functools.partial)


class ProbeError(Exception):
    """An exception that no code under test knows."""


class Foreign:
    def __repr__(self) -> str:
        return "<value altered by a Gaze probe>"


class StandIn:
    """Acts like an object that cannot be copied, without being it or equal to it."""

    def __init__(self, original: Any) -> None:
        vars(self)["_original"] = original

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_original"), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._original, name, value)

    def __enter__(self) -> Any:
        return self._original.__enter__()

    def __exit__(self, *failure: Any) -> Any:
        return self._original.__exit__(*failure)

    def __iter__(self) -> Any:
        return iter(self._original)


def alter(value: Any, how: str) -> Any:
    """Something other than `value`."""
    if how == "foreign" or value is None:
        return Foreign()
    if how == "none":
        return None
    try:
        return _nudge(value, _DEPTH) if how == "nudge" else _opposite(value)
    except Exception:
        return StandIn(value)


def alter_items(items: Iterable[Any], how: str) -> Generator[Any, Any, Any]:
    """Delegate as `yield from` does, but alter each item."""
    iterator: Any = iter(items)
    resume: Any = next
    argument = iterator
    while True:
        try:
            item = resume(argument)
        except StopIteration as stop:
            return stop.value
        try:
            sent = yield alter(item, how)
            resume, argument = (next, iterator) if sent is None else (iterator.send, sent)
        except BaseException as error:
            if not hasattr(iterator, "throw"):
                raise
            resume, argument = iterator.throw, error


def emptied(operand: Any) -> Any:
    """What `+=`, `|=` and `-=` can take without changing anything."""
    return set() if isinstance(operand, (set, frozenset)) else ()


def other_error(original: Any = None) -> ProbeError:
    """An exception of another class with the same message."""
    error = sys.exc_info()[1] if original is None else original
    return ProbeError(*error.args) if isinstance(error, BaseException) else ProbeError()


def storing(owner: Any, how: str) -> Any:
    """Stands for `owner` on the left of an assignment or `del`."""
    return _Sink() if how == "skip" else _AlteringStore(owner, how)


def skipped(_function: Any, is_awaited: bool) -> Callable[..., Any]:
    return lambda *_, **__: _ready(None) if is_awaited else None


def unwritten(function: Any, is_awaited: bool) -> Callable[..., Any]:
    """Writes nothing, but claims to have written everything."""

    def write(*arguments: Any, **keywords: Any) -> Any:
        is_plain = len(arguments) == 1 and getattr(function, "__name__", "") == "write"
        count = len(arguments[0]) if is_plain and hasattr(arguments[0], "__len__") else None
        return _ready(count) if is_awaited else count

    return write


def diverted(opener: Any, is_method: bool) -> Callable[..., Any]:
    """Opens the null device in place of a file."""

    def open_null(*arguments: Any, **keywords: Any) -> Any:
        mode, *rest = arguments[not is_method :] or [keywords.pop("mode")]
        function = open if is_method or opener is os.fdopen else opener
        return function(os.devnull, mode.replace("x", "w"), *rest, **keywords)

    return open_null


def with_altered(function: Any, position: int, how: str = "nudge") -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        changed = list(arguments)
        if -len(changed) <= position < len(changed):
            changed[position] = alter(changed[position], how)
        return function(*changed, **keywords)

    return call


def on_copy(function: Any, changes_argument: bool) -> Any:
    """`function`, made to change a copy of its object or of its first argument."""
    if changes_argument:
        return lambda first, *rest, **keywords: function(_detach(first, _DEPTH), *rest, **keywords)
    owner = getattr(function, "__self__", None)
    if owner is None or isinstance(owner, (type, types.ModuleType)):
        return function
    twin = _detach(owner, _DEPTH)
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
    def __init__(self, owner: Any, how: str) -> None:
        object.__setattr__(self, "state", (owner, how))

    def __getattribute__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "state")[0], name)

    def __getitem__(self, key: Any) -> Any:
        return object.__getattribute__(self, "state")[0][key]

    def __setattr__(self, name: str, value: Any) -> None:
        owner, how = object.__getattribute__(self, "state")
        setattr(owner, name, alter(value, how))

    def __setitem__(self, key: Any, value: Any) -> None:
        owner, how = object.__getattribute__(self, "state")
        owner[key] = alter(value, how)


async def _ready(value: Any) -> Any:
    return value


async def _awaited(value: Awaitable[Any], how: str) -> Any:
    return alter(await value, how)


async def _altered_stream(items: AsyncIterator[Any], how: str) -> AsyncIterator[Any]:
    async for item in items:
        yield alter(item, how)


def _is(value: Any, module: str, name: str) -> bool:
    """A test of type that imports nothing: without its module there can be no such value."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _deferred(value: Any, how: str) -> Any:
    """For what delivers its values later, a wrapper that alters those. Otherwise None."""
    if isinstance(value, _ROUTINES):

        @functools.wraps(value)
        def call(*arguments: Any, **keywords: Any) -> Any:
            return alter(value(*arguments, **keywords), how)

        # Only a plain function becomes a method when it is put in a class.
        return call if isinstance(value, types.FunctionType) else functools.partial(call)
    if isinstance(value, Awaitable):
        return _awaited(value, how)
    if isinstance(value, AsyncIterator):
        return _altered_stream(value, how)
    if isinstance(value, Iterator) and not hasattr(value, "read"):
        return alter_items(value, how) if how == "nudge" else iter(())
    return None


def _nudge_scalar(value: Any, step: int) -> Any:
    """A neighbour of a number, text, time or path. None for anything else."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, enum.Enum):
        members = list(type(value))
        index = members.index(value) if value in members else 0
        other = members[(index + step) % len(members)]
        return Foreign() if other is value else other
    if isinstance(value, (str, bytes, bytearray)):
        return _like(value, value + ("X" if isinstance(value, str) else b"X"))  # type: ignore[operator]
    if isinstance(value, (int, float, complex)) or _is(value, "numbers", "Number"):
        # Far enough that an approximate comparison of a large number notices too.
        moved = value + step * (1 if isinstance(value, int) else 1 + abs(value) / 8)
        return _like(value, moved if moved == moved and moved != value else 0)
    if _is(value, "datetime", "date") or _is(value, "datetime", "timedelta"):
        return value + sys.modules["datetime"].timedelta(days=step)
    if _is(value, "datetime", "time"):
        return value.replace(hour=(value.hour + step) % 24)
    if _is(value, "pathlib", "PurePath"):
        return value.parent / f"{value.name}X"
    return None


def _like(model: Any, value: Any) -> Any:
    try:
        return value if type(value) is type(model) else type(model)(value)
    except Exception:
        return value


def _nudge(value: Any, depth: int) -> Any:
    if value is None:
        return Foreign()
    for other in (_nudge_scalar(value, 1), _deferred(value, "nudge")):
        if other is not None:
            return other
    if isinstance(value, type):
        return type(value)(value.__name__, (value,), {"__module__": value.__module__})
    if isinstance(value, _COLLECTIONS):
        return _nudge_collection(value, depth)
    if isinstance(value, range):
        return range(value.start + 1, value.start + 2 + len(value))
    if isinstance(value, (type({}.keys()), type({}.values()), type({}.items()))):
        return _nudge_collection(list(value), depth)
    twin = _twin(value)
    fields = _fields(twin)
    for name, field in zip(fields, _nudge_parts(list(fields.values()), depth), strict=False):
        object.__setattr__(twin, name, field)
    return twin if fields else StandIn(value)


def _nudge_part(part: Any, depth: int) -> Any:
    """Parts that are None or out of reach stay, so that the whole remains usable."""
    if part is None or depth == 0 or isinstance(part, (type, Iterator, Awaitable)):
        return part
    try:
        other = _nudge(part, depth - 1)
    except Exception:
        return part
    return part if isinstance(other, StandIn) else other


def _nudge_parts(parts: list[Any], depth: int) -> list[Any]:
    """At least one part differs: if none can be nudged, the first is replaced or added."""
    nudged = [_nudge_part(each, depth) for each in parts]
    if all(old is new for old, new in zip(parts, nudged, strict=True)):
        nudged[:1] = [Foreign()]
    return nudged


def _nudge_collection(value: Any, depth: int) -> Any:
    is_mapping = isinstance(value, dict)
    after = _nudge_parts(list(value.values() if is_mapping else value), depth)
    if isinstance(value, (set, frozenset)) and set(after) == value:
        after[:1] = [Foreign()]
    if is_mapping:
        return _refilled(value, dict(zip(list(value) or ["X"], after, strict=True)))
    return _refilled(value, after)


def _refilled(model: Any, content: Any) -> Any:
    """A collection of the same class as `model`, and with its attributes, holding `content`."""
    if isinstance(model, tuple) and hasattr(model, "_make"):
        return model._make(content) if content else ()
    if type(model) in (list, tuple, set, frozenset, dict) or isinstance(model, (tuple, frozenset)):
        return _like(model, content)
    try:
        twin = _detach(model, 1)
        twin.clear()
        (twin.update if isinstance(twin, (dict, set)) else twin.extend)(content)
    except Exception:
        return _like(model, content)
    return twin


def _opposite(value: Any) -> Any:
    if isinstance(value, (str, bytes, bytearray)) and not isinstance(value, enum.Enum):
        return _like(value, value[:0]) if value else None
    if type(value) in (int, float):
        return type(value)(0 if value > 0 else -1 if value == 0 else -value)
    if isinstance(value, _COLLECTIONS):
        return _refilled(value, {} if isinstance(value, dict) else []) if value else None
    for other in (_nudge_scalar(value, -1), _deferred(value, "opposite")):
        if other is not None:
            return other
    twin = _twin(value)
    plain = (type(None), int, float, str, bytes, *_COLLECTIONS)
    fields = {name: field for name, field in _fields(twin).items() if isinstance(field, plain)}
    for name, field in fields.items():
        object.__setattr__(twin, name, alter(field, "opposite"))
    return twin if fields else None


def _fields(value: Any) -> dict[str, Any]:
    fields = dict(getattr(value, "__dict__", {}))
    for base in type(value).__mro__:
        if "__slots__" in vars(base):
            for name, member in vars(base).items():
                if isinstance(member, types.MemberDescriptorType) and hasattr(value, name):
                    fields[name] = getattr(value, name)
    return {name: field for name, field in fields.items() if not name.startswith("__")}


def _twin(value: Any) -> Any:
    """A new object with the same fields. Raises for one that must not be duplicated."""
    if isinstance(value, (io.IOBase, type, types.ModuleType)) or hasattr(type(value), "__del__"):
        raise TypeError("a second object would share or release the first one's resources")
    try:
        twin = object.__new__(type(value))
    except TypeError:
        twin = copy.copy(value)
    if twin is value:
        raise TypeError("it is its own copy")
    for name, field in _fields(value).items():
        object.__setattr__(twin, name, field)
    return twin


def _detach(value: Any, depth: int) -> Any:
    """A copy whose own collections can change without the original's changing."""
    base: Any = next((each for each in type(value).__mro__ if _is_native_collection(each)), None)
    if base is type(value):
        return copy.copy(value)
    if base is None:
        twin = _twin(value)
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
    for name, field in _fields(value).items():
        is_collection = hasattr(type(field), "__delitem__") or isinstance(field, set)
        own = _detach(field, depth - 1) if depth and is_collection else field
        object.__setattr__(twin, name, own)
    return twin


def _is_native_collection(kind: type) -> bool:
    names = ("list", "dict", "set", "bytearray", "deque", "OrderedDict", "defaultdict")
    return kind.__name__ in names and kind.__module__ in ("builtins", "collections")
