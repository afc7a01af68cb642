"""Wrong values. A near miss keeps the type and shape; a blunt one does not.

A near miss leaves None and empty values alone. Otherwise a test that pins the empty case would
earn credit for all the others.
"""

from __future__ import annotations

import copy
import enum
import itertools
import sys
import types
from collections import deque
from functools import partial

from . import lazy
from .copies import fields_of, is_a, like, refilled, twin_of
from .errors import sibling
from .text import TEXT, is_page, one_changed, other_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VIEWS: tuple[Any, ...] = (type({}.keys()), type({}.values()), type({}.items()))
COLLECTIONS = (list, tuple, set, frozenset, deque, dict, range, *VIEWS)

_WHERE_IN_TEXT = {"higher": 1, "lower": 0, "middle": 0.5}
_STEP = 16
"""A fraction moves by one part in so many, which an approximate comparison notices too."""
_DEPTH = 5
"""Below it, members are changed only when they are read."""
_MOST_ATTEMPTS = 100
_calls = itertools.count(1)


class Foreign:
    def __repr__(self) -> str:
        return "<value altered by a Gaze probe>"


def is_void(value: Any) -> bool:
    return value is None or (isinstance(value, (*TEXT, *COLLECTIONS)) and not value)


def is_number(value: Any) -> bool:
    return isinstance(value, (int, float, complex)) or is_a(value, "numbers", "Number")


def is_comparable(value: Any) -> bool:
    definer = next(base for base in _bases(value) if "__eq__" in vars(base))
    return definer.__module__ not in ("builtins", "collections.abc", "unittest.mock")


def is_response(value: Any) -> bool:
    is_named = any(base.__name__.endswith(("Response", "ResponseBase")) for base in _bases(value))
    return is_named and isinstance(getattr(value, "status_code", None), int)


def near(value: Any, way: str, depth: int = _DEPTH) -> Any:
    """`way` is `higher`, `lower` or `middle`; or `text`, for what people read."""
    if issubclass(type(value), lazy.StandIn) or is_void(value):
        return value
    again = partial(near, way=way)
    if isinstance(value, lazy.ROUTINES):
        return lazy.with_result(value, again)
    if isinstance(value, types.CoroutineType):
        return lazy.awaited(value, again)
    if lazy.is_stream(value):
        return near_items(value, way)
    try:
        return _near(value, way, depth)
    except Exception:
        return lazy.stand_in(value, again)


def near_items(items: Any, way: str) -> Any:
    """Without looking ahead, which would change when the items are made."""
    if way == "lower":
        return lazy.relayed(
            items, lambda at, item: [item] * (at != 1), lambda first: first * (len(first) == 1)
        )

    def each(position: int, item: Any) -> list[Any]:
        return [item if position and way != "text" else _different(item, way, _DEPTH)]

    return lazy.relayed(items, each, lambda _: [])


def blunt(value: Any) -> Any:
    """Nothing for something, and something for nothing."""
    if isinstance(value, lazy.ROUTINES):
        return lazy.in_place_of(value, lambda *_, **__: None)
    if isinstance(value, types.CoroutineType):
        return lazy.awaited(value, blunt)
    if lazy.is_stream(value):
        return blunt_items(value)
    if not is_void(value):
        return None
    if isinstance(value, TEXT):
        return like(value, "x" if isinstance(value, str) else b"x")
    if isinstance(value, (list, tuple, set, frozenset, deque, dict)):
        return refilled(value, {"x": Foreign()} if isinstance(value, dict) else [Foreign()])
    return Foreign() if value is None else [Foreign()]


def blunt_items(items: Any) -> Any:
    return lazy.relayed(items, lambda *_: [], lambda first: [] if first else [Foreign()])


def foreign(value: Any) -> Any:
    is_lazy = isinstance(value, lazy.ROUTINES) or lazy.is_stream(value)
    return None if is_lazy else Foreign()


def unsteady(value: Any) -> Any:
    """No particular hash is the right one, but equal objects must agree on it."""
    return value + next(_calls)


def _bases(value: Any) -> tuple[type, ...]:
    return type(value).__mro__


def _near(value: Any, way: str, depth: int) -> Any:
    step = -1 if way == "lower" else 1
    if isinstance(value, bool):
        return not value
    if isinstance(value, enum.Enum):
        members = list(type(value))
        other = members[((members.index(value) if value in members else 0) + step) % len(members)]
        return Foreign() if other is value else other
    if isinstance(value, TEXT):
        is_for_people = way == "text" or is_page(value)
        return other_text(value) if is_for_people else one_changed(value, _WHERE_IN_TEXT[way])
    if is_number(value):
        return _near_number(value, step)
    if is_a(value, "datetime", "date") or is_a(value, "datetime", "timedelta"):
        return value + sys.modules["datetime"].timedelta(days=step)
    if is_a(value, "datetime", "time"):
        return value.replace(hour=(value.hour + step) % 24)
    if is_a(value, "pathlib", "PurePath"):
        return value.with_name(_near(value.name, way, depth))
    if isinstance(value, type):
        return type(value)(value.__name__, (value,), {"__module__": value.__module__})
    if depth <= 0:
        return lazy.stand_in(value, partial(near, way=way))
    if isinstance(value, COLLECTIONS):
        return _near_collection(value, way, depth)
    if type(value) is object or value is NotImplemented or value is ...:
        return Foreign()
    if is_a(value, "numpy", "ndarray") or is_a(value, "numpy", "generic"):
        return ~value if value.dtype == bool else value + step
    if isinstance(value, BaseException):
        return sibling(value)
    if is_response(value):
        return _near_response(value, way)
    return _near_object(value, way, depth)


def _near_number(value: Any, step: int) -> Any:
    if isinstance(value, int) or is_a(value, "numbers", "Integral"):
        return like(value, value + step)
    is_finite = value == value and abs(value) != float("inf")
    moved = value + step * (abs(value) or like(value, 1)) / _STEP if is_finite else value
    return like(value, moved if moved == moved and moved != value else 0)


def _different(element: Any, way: str, depth: int) -> Any:
    return blunt(element) if is_void(element) else near(element, way, depth)


def _near_members(members: list[Any], way: str, depth: int) -> list[Any]:
    """A record that is only passed on is one part, so any of its members may show the change."""
    others = [near(each, way, depth - 1) for each in members]
    if all(map(is_void, members)):
        others[:1] = map(blunt, members[:1])
    return others


def _near_collection(value: Any, way: str, depth: int) -> Any:
    if isinstance(value, range):
        return value[1:] if way == "lower" else range(value.start + 1, value.stop + 1, value.step)
    keys = list(value) if isinstance(value, dict) else []
    items = list(value.values() if isinstance(value, dict) else value)
    is_unlike = isinstance(value, (dict, tuple)) and len(set(map(type, items))) > 1
    if is_unlike or hasattr(value, "_fields") or way == "text":
        items = _near_members(items, way, depth)
    elif way == "lower":
        keys, items = keys[1:], items[1:]
    else:
        place = len(items) // 2
        other = _different(items[place], way, depth - 1)
        for _ in range(_MOST_ATTEMPTS if isinstance(value, (set, frozenset)) else 0):
            other = near(other, way, depth - 1) if other in value else other
        items[place] = other
    if isinstance(value, VIEWS):
        return items if type(value) is VIEWS[1] else dict.fromkeys(items).keys()
    return refilled(
        value, dict(zip(keys, items, strict=True)) if isinstance(value, dict) else items
    )


def _near_object(value: Any, way: str, depth: int) -> Any:
    """One that is compared by its fields gets other fields; any other gets a stand-in."""
    if is_comparable(value):
        twin = twin_of(value)
        fields = {name: each for name, each in fields_of(twin).items() if name[:2] != "__"}
        others = _near_members(list(fields.values()), way, depth)
        for name, other in zip(fields, others, strict=True):
            object.__setattr__(twin, name, other)
        if fields:
            return twin
    return lazy.stand_in(value, partial(near, way=way))


def _near_response(response: Any, way: str) -> Any:
    """A redirect leads elsewhere, a page says something else, and the rest has another status."""
    twin = copy.copy(response)
    headers = {name: each for name, each in vars(twin).items() if "headers" in name}
    vars(twin).update(copy.deepcopy(headers))
    if location := twin.headers.get("location"):
        twin.headers["location"] = one_changed(location, 1)
        return twin
    if way != "text":
        twin.status_code += 1
    is_streamed = getattr(twin, "is_streamed", False) or getattr(twin, "streaming", False)
    for name in () if is_streamed else ("content", "body", "data"):
        if getattr(twin, "is_rendered", True) and isinstance(getattr(twin, name, None), bytes):
            body = getattr(twin, name)
            is_read_only = getattr(getattr(type(twin), name, None), "fset", True) is None
            setattr(twin, f"_{name}" if is_read_only else name, _other_body(body))
            break
    return twin


def _other_body(body: bytes) -> bytes:
    import json

    try:
        return json.dumps(near(json.loads(body), "text"), separators=(",", ":")).encode()
    except ValueError:
        return other_text(body) if body else body
