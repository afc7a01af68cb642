"""What a test can read from a value through public names."""

from __future__ import annotations

import enum
import inspect
import io
import os
import re
import types
from collections.abc import Callable, Iterator, Mapping, Sized
from functools import cached_property, partial
from operator import attrgetter, itemgetter, methodcaller

from ..copies import fields_of, is_a
from ..misses import is_response
from .purity import is_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Member = tuple[str, Callable[[Any], Any], float]
    """An expression with `@` for the value, a function that reads it, and how far-fetched it is."""

_TEMPORARY = os.environ.get("TMPDIR", "/tmp") + "/"
_MOST_KEYS, _MOST_INDEXED, _MOST_ITEMS, _MOST_FILES = 20, 3, 40, 4
_QUERY = re.compile(r"(to|as|is|has|get)_(?!or_)\w+|get|all|count|json|\w*(info|stats|parameters)")
_SCALARS = (type(None), int, float, str, bytes, enum.Enum, type, types.ModuleType)


class Members:
    def __init__(self, queries: set[str], keys: dict[str, Any]) -> None:
        """`queries` are methods that only answer, and `keys` the statement's own arguments."""
        self._queries, self._keys = queries, keys

    def of(self, value: Any, is_result: bool) -> Iterator[Member]:
        """Of a library's objects, only a result is looked into."""
        if isinstance(value, str) and value.startswith(_TEMPORARY) and os.path.isfile(value):
            yield "Path(@).read_text()", _text_of_file, 1.2
        elif isinstance(value, _SCALARS) or is_a(value, "unittest.mock", "NonCallableMock"):
            return
        elif isinstance(value, os.PathLike):
            yield from _of_path(value)
        elif isinstance(value, (io.StringIO, io.BytesIO)):
            yield "@.getvalue()", methodcaller("getvalue"), 0.3
        elif is_response(value):
            yield from _of_response(value)
        elif type(value).__module__.startswith(("_pytest", "unittest")):
            yield from _of_fixture(value)
        else:
            yield from self._contents(value)
            if is_own(type(value)) or is_result or isinstance(value, types.FunctionType):
                yield from _attributes(value)
                yield from self._answers(value)

    def _contents(self, value: Any) -> Iterator[Member]:
        kind = value.__class__
        if isinstance(value, BaseException) or (_defines(kind, "__str__") and is_own(kind)):
            yield "str(@)", str, 0.6
        if isinstance(value, BaseException):
            yield "@.args", attrgetter("args"), 1.5
        if is_a(value, "numpy", "ndarray"):
            yield "@.tolist()", methodcaller("tolist"), 0.2
        elif isinstance(value, Sized) and not isinstance(value, Iterator):
            yield "len(@)", len, 1.5
            if isinstance(value, (dict, list, tuple)):
                yield from _items(value)
            elif is_a(value, "sqlite3", "Row"):
                yield from _items(dict(value))  # type: ignore[call-overload]
            elif isinstance(value, Mapping):
                yield "dict(@)", _bounded(dict), 0.5
                yield "set(@)", _bounded(set), 1.2
                yield from ((f"@[{k}]", itemgetter(key), 1) for k, key in self._keys.items())
            elif not isinstance(value, (set, frozenset)):
                yield "list(@)", _bounded(list), 0.6

    def _answers(self, value: Any) -> Iterator[Member]:
        for name, method in _declared(value).items():
            is_query = getattr(method, "__qualname__", "") in self._queries
            if not isinstance(method, types.FunctionType) or inspect.iscoroutinefunction(method):
                continue
            if not (is_query or _QUERY.fullmatch(name)):
                continue
            is_bound = not isinstance(value, types.FunctionType)
            needed = method.__code__.co_argcount - len(method.__defaults__ or ()) - is_bound
            cost = 1.2 if _QUERY.fullmatch(name) else 1.8
            if not needed:
                yield f"@.{name}()", methodcaller(name), cost
            for text, key in self._keys.items() if needed == 1 else ():
                yield f"@.{name}({text})", methodcaller(name, key), cost + 0.5


def _defines(kind: type, name: str) -> bool:
    return getattr(kind, name) is not getattr(object, name)


def _declared(value: Any) -> dict[str, Any]:
    if isinstance(value, types.FunctionType):
        members = vars(value)
    else:
        bases = [base for base in value.__class__.__mro__ if base.__module__ != "builtins"]
        # What a framework's base class offers is seldom what a test is about.
        bases = [base for base in bases if is_own(base)] or bases
        members = {name: each for base in reversed(bases) for name, each in vars(base).items()}
    return {name: each for name, each in members.items() if not name.startswith("_")}


def _attributes(value: Any) -> Iterator[Member]:
    declared = _declared(value).items()
    computed = [name for name, each in declared if isinstance(each, (property, cached_property))]
    stored = [*fields_of(value), *getattr(type(value), "_fields", ())]
    for name in dict.fromkeys([*stored, *computed, *["code"] * isinstance(value, SystemExit)]):
        if name.isidentifier() and not name.startswith("_"):
            yield f"@.{name}", attrgetter(name), 0.6


def _items(value: Any) -> Iterator[Member]:
    if isinstance(value, dict):
        keys = [key for key in value if type(key) in (str, int)][:_MOST_KEYS]
        yield from ((f"@[{key!r}]", itemgetter(key), 0.8) for key in keys)
        yield "set(@)", set, 1.4
        return
    if len(value) <= _MOST_INDEXED:
        yield from ((f"@[{n}]", itemgetter(n), 0.9) for n in range(len(value)))
    if value and all(type(each) in (str, int) for each in value):
        yield "sorted(@)", sorted, 0.8
    elif value and len(value) <= _MOST_ITEMS and not isinstance(value[0], _SCALARS):
        first = value[0]
        name = "item" if isinstance(first, (dict, list, tuple)) else type(first).__name__
        name = re.findall(r"[A-Z]?[a-z]+|.+", name)[-1].lower()
        name = name if name.isidentifier() and len(name) > 3 else "item"  # No keyword is longer.
        columns = _items(first) if isinstance(first, dict) else _attributes(first)
        for text, read, _ in columns:
            if text.startswith("@"):
                yield f"[{name}{text[1:]} for {name} in @]", partial(_each, read), 1


def _each(read: Callable[[Any], Any], items: Any) -> list[Any]:
    return list(map(read, items))


def _bounded(kind: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: kind(value) if len(value) <= _MOST_ITEMS else 1 / 0


def _text_of_file(path: Any) -> str:
    with open(path, encoding="ascii") as file:  # Other text would need its encoding named.
        return file.read()


def _of_path(path: Any) -> Iterator[Member]:
    is_modern = is_a(path, "pathlib", "Path")
    read = "read_text()" if is_modern else "read()"
    if is_modern:
        yield "@.name", attrgetter("name"), 0.8
    if not os.fspath(path).startswith(_TEMPORARY) or not hasattr(path, "exists"):
        return
    yield "@.exists()", methodcaller("exists"), 1
    if os.path.isfile(path):
        yield f"@.{read}", _text_of_file, 0.5
    elif os.path.isdir(path):
        for name in sorted(os.listdir(path))[:_MOST_FILES]:
            yield f"(@ / {name!r}).{read}", lambda p, name=name: _text_of_file(p / name), 1  # type: ignore[misc]


def _of_response(response: Any) -> Iterator[Member]:
    yield "@.status_code", attrgetter("status_code"), 0.3
    yield "@.headers['Location']", lambda each: each.headers["Location"], 0.3
    if "json" in response.headers.get("Content-Type", ""):
        is_method = callable(response.json)
        read = methodcaller("json") if is_method else attrgetter("json")
        yield "@.json()" if is_method else "@.json", read, 0.3
    elif not getattr(response, "streaming", False):
        name = "content" if hasattr(response, "content") else "data"
        yield f"@.{name}", attrgetter(name), 0.5


def _of_fixture(value: Any) -> Iterator[Member]:
    readable = {
        "ExceptionInfo": ("value",),
        "_AssertRaisesContext": ("exception",),
        "CaptureResult": ("out", "err"),
        "LogCaptureFixture": ("messages", "text"),
    }
    for name in readable.get(type(value).__name__, ()):
        yield f"@.{name}", attrgetter(name), 0
