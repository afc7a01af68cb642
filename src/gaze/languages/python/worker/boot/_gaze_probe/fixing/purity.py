"""Finds out which ways of looking at an object change it. An assertion must not."""

from __future__ import annotations

import os
import sys
import types
from collections import deque
from collections.abc import Callable

from ..copies import fields_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_COPY = os.environ.get("_GAZE_COPY", "") + "/"
_MOST_OBJECTS = 150
_ATOMS = (type(None), bool, int, float, str, bytes)


class ImpureError(Exception):
    pass


def is_own(kind: type) -> bool:
    """Whether the project or its tests define the class."""
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    return file.startswith(_COPY) and "site-packages" not in file


class Purity:
    def __init__(self, impure: set[str]) -> None:
        self._impure = impure
        self.learnt: set[str] = set()

    def look(self, owner: Any, way: str, read: Callable[[], Any]) -> Any:
        """Raises `ImpureError` if reading this way changes the owner, or has changed its like."""
        key = f"{type(owner).__module__}.{type(owner).__qualname__} {way}"
        if key in self._impure or key in self.learnt:
            raise ImpureError
        if not (is_own(type(owner)) or isinstance(owner, types.FunctionType)):
            return read()
        before = _state(owner)
        try:
            return read()
        finally:
            if any(_has_changed(holder, then) for holder, then in before):
                self.learnt.add(key)
                raise ImpureError


def _state(root: Any) -> list[tuple[Any, Any]]:
    state, met, pending = list[tuple["Any", "Any"]](), {id(root)}, deque([root])
    while pending and len(state) < _MOST_OBJECTS:
        holder = pending.popleft()
        contents, fields = members = _members(holder)
        state.append((holder, members))
        for each in (*contents, *fields.values()):
            if type(each) not in _ATOMS and id(each) not in met:
                met.add(id(each))
                pending.append(each)
    return state


def _members(holder: Any) -> tuple[list[Any], dict[str, Any]]:
    """Runs none of the project's code."""
    kind = type(holder)
    if kind is types.FunctionType:
        return [*(holder.__closure__ or ())], dict(vars(holder))
    if kind is types.CellType:
        return [holder.cell_contents] if holder != types.CellType() else [], {}
    base = next((b for b in kind.__mro__ if b.__module__ in ("builtins", "collections")), object)
    contents: list[Any] = []
    if issubclass(base, dict):
        contents = [each for pair in base.items(holder) for each in pair]
    elif issubclass(base, (list, set, deque)):
        contents = list(base.__iter__(holder))
    return contents, fields_of(holder) if is_own(kind) else {}


def _has_changed(holder: Any, then: tuple[list[Any], dict[str, Any]]) -> bool:
    """A field that was missing or None may be filled: that is only a cache."""
    contents, fields = _members(holder)
    pairs = [*zip(then[0], contents, strict=False)]
    pairs += [(old, fields.get(name)) for name, old in then[1].items() if old is not None]
    return len(contents) != len(then[0]) or not all(_is_same(*pair) for pair in pairs)


def _is_same(old: Any, new: Any) -> bool:
    return old is new or (type(old) in _ATOMS and type(old) is type(new) and old == new)
