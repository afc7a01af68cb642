"""What instrumented tests call while `gaze fix` looks at them.

At each point of a test there are conditions, each of which could become an assertion. A point
that has none yet finds those that are true now. Every visit notes the ones that do not hold.
`gaze.fix.python.observer` writes the points and reads the notes.
"""

from __future__ import annotations

import marshal
import os
import sys
import warnings
from contextlib import suppress

from . import conditions
from .purity import Purity
from .views import Views

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Kept here, because a test may patch them.
_POINTS, _NOTES = os.environ.get("_GAZE_POINTS"), os.environ.get("_GAZE_NOTES", "")
_open, _read, _write, _close, _status = os.open, os.read, os.write, os.close, os.fstat

_MOST_VISITS = 200
_operands: dict[int, dict[str, Any]] = {}
_points: dict[int, dict[str, Any]] = {}
_tables: dict[int, list[Any]] = {}
_known: dict[int, dict[str, Any]] = {}
"""By test function: the conditions that were found at its last point."""
_busy: list[int] = []


def seen(point: int, name: str, value: Any) -> Any:
    _operands.setdefault(point, {})[name] = value
    return value


def rows(function: int, table: list[Any]) -> list[Any]:
    _tables[function] = table
    return table


class Catching:
    """Sees the exception that leaves a block, or a function that it is given."""

    def __init__(self, point: int, name: str, function: Any = None) -> None:
        self._place, self._function = (point, name), function

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        seen(*self._place, error)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        with self:
            return self._function(*arguments, **keywords)


def at(number: int) -> None:
    operands = _operands.pop(number, {})
    if _busy or not _POINTS:
        return
    frame = sys._getframe(1)
    _busy.append(number)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            _visit(number, dict(frame.f_locals), {**frame.f_globals, **frame.f_locals, **operands})
    finally:
        _busy.clear()


def _visit(number: int, variables: dict[str, Any], names: dict[str, Any]) -> None:
    if number not in _points:
        _points[number] = _load(number) | {"visits": 0}
    point = _points[number]
    point["visits"] += 1
    if point["visits"] > _MOST_VISITS:
        return
    names["_gaze_fix"], names["_gaze_row"] = conditions, _row(point, variables)
    if "open" not in point and "sources" in point:
        point["open"] = {key: conditions.compiled(*each) for key, each in point["sources"].items()}
        _note("visited", number)
    elif "open" not in point:
        _discover(number, point, variables, names)
    if names["_gaze_row"] is not None and "subjects" in point:
        _note("cells", number, names["_gaze_row"], conditions.cells(point["subjects"], names))
    outcomes = {key: conditions.holds(code, names) for key, code in point["open"].items()}
    if failed := {key: holds is None for key, holds in outcomes.items() if not holds}:
        point["open"] = {key: code for key, code in point["open"].items() if key not in failed}
        _note("failed", number, failed)


def _discover(
    number: int, point: dict[str, Any], variables: dict[str, Any], names: dict[str, Any]
) -> None:
    shared = _load("shared")
    purity = Purity(shared["impure"])
    found = Views(point, shared, variables, names, purity).conditions()
    earlier, _known[point["function"]] = _known.get(point["function"], {}), found
    # What was true before this statement is better said there, unless the statement is about it.
    kept = [each for key, each in found.items() if key not in earlier or each.is_focus]
    point["open"] = {key: conditions.compiled(each.source) for key, each in enumerate(kept)}
    point["subjects"] = [each.subject for each in kept if each.is_cell]
    codes = map(marshal.dumps, point["open"].values())
    described = [(*each, code) for each, code in zip(kept, codes, strict=True)]
    is_case = any(kind.__name__ == "TestCase" for kind in type(variables.get("self")).__mro__)
    _note("found", number, described, sorted(purity.learnt), is_case)


def _row(point: dict[str, Any], variables: dict[str, Any]) -> int | None:
    """Which row of its parameter table the test was given."""
    given = [variables.get(name) for name in point["columns"]]
    for position, row in enumerate(_tables.get(point["function"], ()) if given else ()):
        values = row.values if hasattr(row, "marks") else row if given[1:] else [row]
        with suppress(Exception):
            if all(a is b for a, b in zip(given, values, strict=True)):
                return position
    return None


def _load(name: object) -> dict[str, Any]:
    descriptor = _open(f"{_POINTS}/{name}", os.O_RDONLY)
    loaded: dict[str, Any] = marshal.loads(_read(descriptor, _status(descriptor).st_size))
    _close(descriptor)
    return loaded


def _note(*note: Any) -> None:
    descriptor = _open(_NOTES, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    _write(descriptor, marshal.dumps(note, 2))
    _close(descriptor)
