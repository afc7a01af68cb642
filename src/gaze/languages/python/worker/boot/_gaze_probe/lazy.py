"""Wrappers for what delivers its values later: functions, coroutines, iterators and objects."""

from __future__ import annotations

import functools
import types
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterable, Iterator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Change = Callable[[Any], Any]
    Each = Callable[[int, Any], list[Any]]
    """What takes the place of an item, given its position."""
    Ending = Callable[[list[Any]], list[Any]]
    """What follows the last item, given the first two."""

ROUTINES = (types.FunctionType, types.MethodType, types.BuiltinFunctionType, functools.partial)

_IS_COROUTINE = 0x80
_OPERATORS = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift"
_CHANGED = [
    *("call", "getitem", "iter", "next", "aiter", "anext", "enter", "aenter", "reversed"),
    *("str", "repr", "bytes", "format", "fspath", "neg", "invert", "get"),
    *_OPERATORS.split(),
    *(f"r{name}" for name in _OPERATORS.split()),
]
_FORWARDED = "len bool contains setitem delitem exit aexit lt le gt ge hash set delete set_name"


def is_stream(value: Any) -> bool:
    """An iterator that is nothing else, unlike a file or a cursor."""
    is_plain = type(value).__module__ in ("builtins", "itertools", "collections", "_collections")
    return is_plain and isinstance(value, (Iterator, AsyncIterator))


def is_async(function: Any) -> bool:
    return bool(getattr(getattr(function, "__code__", None), "co_flags", 0) & _IS_COROUTINE)


def with_result(function: Any, change: Change) -> Any:
    return in_place_of(function, lambda *given, **named: change(function(*given, **named)))


def in_place_of(function: Any, act: Callable[..., Any]) -> Any:
    def call(*arguments: Any, **keywords: Any) -> Any:
        return act(*arguments, **keywords)

    async def call_later(*arguments: Any, **keywords: Any) -> Any:
        result = act(*arguments, **keywords)
        return await result if isinstance(result, Awaitable) else result

    wrapper = functools.wraps(function)(call_later if is_async(function) else call)
    # Only a plain function becomes a method when it is put in a class.
    if isinstance(function, types.FunctionType):
        return wrapper
    return functools.wraps(function)(functools.partial(wrapper))


async def awaited(value: Awaitable[Any], change: Change) -> Any:
    return change(await value)


def relayed(items: Any, each: Each, ending: Ending) -> Any:
    relay = _relayed_later if isinstance(items, AsyncIterator) else _relayed
    return relay(items, each, ending)


def _relayed(items: Iterable[Any], each: Each, ending: Ending) -> Generator[Any, Any, Any]:
    """Delegates as `yield from` does."""
    iterator: Any = iter(items)
    resume: Any = next
    first: list[Any] = []
    argument, position = iterator, 0
    while True:
        try:
            item = resume(argument)
        except StopIteration as stop:
            yield from ending(first)
            return stop.value
        first += [item] * (position < 2)
        others, position = each(position, item), position + 1
        try:
            sent = (yield others[0]) if others else None
            resume, argument = (next, iterator) if sent is None else (iterator.send, sent)
        except BaseException as error:
            if not hasattr(iterator, "throw"):
                raise
            resume, argument = iterator.throw, error


async def _relayed_later(items: Any, each: Each, ending: Ending) -> AsyncIterator[Any]:
    position, first = 0, []
    async for item in items:
        first += [item] * (position < 2)
        for other in each(position, item):
            yield other
        position += 1
    for other in ending(first):
        yield other


class StandIn:
    """Passes for an object and shares its state, but whatever is read from it is changed."""

    def __getattribute__(self, name: str) -> Any:
        original, change = _state(self)
        found = getattr(original, name)
        return found if name.startswith("__") else change(found)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(_state(self)[0], name, value)

    def __delattr__(self, name: str) -> None:
        delattr(_state(self)[0], name)


def stand_in(original: Any, change: Change) -> Any:
    if issubclass(type(original), StandIn):
        return original
    made: Any = object.__new__(_class_for(type(original)))  # type: ignore[arg-type]
    object.__setattr__(made, "state", (original, change))
    return made


def _state(standing_in: Any) -> Any:
    return object.__getattribute__(standing_in, "state")


@functools.cache
def _class_for(kind: type) -> type:
    def method(name: str, is_changed: bool) -> Any:
        def forward(self: Any, *arguments: Any, **keywords: Any) -> Any:
            original, change = _state(self)
            result = getattr(kind, name)(original, *arguments, **keywords)
            return change(result) if is_changed and result is not NotImplemented else result

        return forward

    def inherits(name: str) -> bool:
        return any(vars(base).get(f"__{name}__") for base in kind.__mro__)

    names = filter(inherits, (*_CHANGED, *_FORWARDED.split()))
    methods = {f"__{name}__": method(f"__{name}__", name in _CHANGED) for name in names}
    if inherits("await"):
        methods["__await__"] = lambda self: awaited(*_state(self)).__await__()
    return type(kind.__name__, (StandIn,), methods)
