"""Source code for a value, in the names that a test has or can import."""

from __future__ import annotations

import builtins
import dataclasses
import enum
import math
import re
import sys
import types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_MEMBERS, _DEEPEST, _LONGEST_PLAIN_FLOAT = 500, 4, 8
_REBUILT_FROM_REPR = ("datetime", "decimal", "fractions", "uuid", "ipaddress", "collections")
_ARGUMENTS = re.compile(r"""(?:[-\w.]+=?|b?'[^'\\]*'|b?"[^"\\]*"|[\s,:\[\]{}])*""")


class _UnspeakableError(Exception):
    pass


class Spelling:
    """`imports` gathers the (module, name) pairs that its texts need."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self.imports: list[tuple[str, str]] = []
        self._members = 0

    def of(self, value: Any) -> str | None:
        try:
            return self._spelled(value, _DEEPEST)
        except Exception:
            return None

    def _spelled(self, value: Any, depth: int) -> str:
        self._members += 1
        if self._members > _MOST_MEMBERS or not depth:
            raise _UnspeakableError
        if value is None or isinstance(value, bool):
            return repr(value)
        if isinstance(value, enum.Enum) and str(value.name).isidentifier():
            return f"{self._class(type(value))}.{value.name}"
        if isinstance(value, float):
            # A long one is the result of arithmetic, which another machine may round otherwise.
            if not math.isfinite(value) or len(repr(float(value))) > _LONGEST_PLAIN_FLOAT:
                raise _UnspeakableError
            return repr(float(value))
        for kind in (int, str, bytes):
            if isinstance(value, kind):
                return kind.__repr__(value)
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, (list, tuple, set, frozenset, dict)):
            return self._collection(value, depth - 1)
        return self._record(value, depth - 1)

    def _collection(self, value: Any, depth: int) -> str:
        if isinstance(value, dict):
            pairs = ([self._spelled(each, depth) for each in pair] for pair in dict.items(value))
            return "{" + ", ".join(map(": ".join, pairs)) + "}"
        items = [self._spelled(each, depth) for each in value]
        if isinstance(value, list):
            return f"[{', '.join(items)}]"
        if isinstance(value, tuple):
            return f"({', '.join(items)}{',' * (len(items) == 1)})"
        return "{" + ", ".join(sorted(items)) + "}" if items else "set()"

    def _record(self, value: Any, depth: int) -> str:
        """A call of its class that makes an equal one."""
        kind = type(value)
        if kind.__eq__ is object.__eq__:  # type: ignore[comparison-overlap]
            raise _UnspeakableError
        if dataclasses.is_dataclass(value):
            given = [(f, getattr(value, f.name)) for f in dataclasses.fields(value) if f.init]
            named = [(f.name, each) for f, each in given if f.default != each]
            if any(name.startswith("_") for name, _ in named):
                raise _UnspeakableError
            arguments = ", ".join(f"{name}={self._spelled(each, depth)}" for name, each in named)
            return f"{self._class(kind)}({arguments})"
        if kind.__module__.startswith("pathlib") and not value.is_absolute():
            return f"{self._class(sys.modules['pathlib'].Path)}({value.as_posix()!r})"
        called = re.fullmatch(rf"(?:\w+\.)?{kind.__name__}\((.*)\)", repr(value))
        if not (called and _ARGUMENTS.fullmatch(called[1])):
            raise _UnspeakableError
        if kind.__module__ not in _REBUILT_FROM_REPR and kind.__hash__ is None:
            raise _UnspeakableError  # It is no plain value, and making one may do anything.
        return f"{self._class(kind)}({called[1]})"

    def _class(self, kind: type) -> str:
        name = kind.__name__
        if name.startswith("_"):
            raise _UnspeakableError
        if self._names.get(name, getattr(builtins, name, None)) is kind:
            return name
        for alias, module in self._names.items():
            is_public = isinstance(module, types.ModuleType) and alias[0].isalpha()
            if is_public and vars(module).get(name) is kind:
                return f"{alias}.{name}"
        path = kind.__module__.split(".")
        homes = [] if name in self._names else [".".join(path[: n + 1]) for n in range(len(path))]
        for home in homes:
            if "._" not in f".{home}" and getattr(sys.modules.get(home), name, None) is kind:
                self.imports += [(home, name)] * ((home, name) not in self.imports)
                return name
        raise _UnspeakableError


def rounded(value: Any) -> str | None:
    """For `approx`: a float, or a flat collection of numbers that has one, in few digits."""
    if isinstance(value, float):
        near = (float(f"{value:.{digits}g}") for digits in range(1, 18))
        limit = min(2e-8, 5e-7 * abs(value))
        return (
            repr(next(n for n in near if abs(n - value) <= limit)) if math.isfinite(value) else None
        )
    if not isinstance(value, (list, tuple, dict)):
        return None
    members = list(value.values() if isinstance(value, dict) else value)
    texts = [repr(each) if type(each) is int else rounded(each) or "" for each in members]
    is_flat = all(type(each) in (int, float) for each in members) and all(texts)
    if not is_flat or float not in map(type, members):
        return None
    if isinstance(value, dict):
        return "{" + ", ".join(f"{k!r}: {text}" for k, text in zip(value, texts, strict=True)) + "}"
    listed = ", ".join(texts)
    return f"[{listed}]" if isinstance(value, list) else f"({listed}{',' * (len(texts) == 1)})"
