"""A condition: what an assertion would say, and an expression that is true when it would pass."""

from __future__ import annotations

import marshal
import sys
from collections import namedtuple
from contextlib import suppress
from zlib import crc32

from .literals import Spelling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST_CELL = 50
_SOURCES = {
    "==": "{0} == {1}",
    "is": "{0} is {1}",
    "in": "{1} in {0}",
    "true": "{0}",
    "false": "not {0}",
    "approx": "_gaze_fix.is_near({0}, {1})",
    "isinstance": "isinstance({0}, {1})",
    "raises": "isinstance({0}, {1})",
    "warns": "_gaze_fix.has_warned({0}, {1})",
    "called": "{0}.{1} is None",
    "long": "_gaze_fix.digest({0}) == {1}",
}
_FIELDS = "subject relation expected imports cost name is_focus is_cell source"
Condition = namedtuple("Condition", _FIELDS)  # type: ignore[misc]
"""See `gaze.fix.python.conditions`."""


def source_of(subject: str, relation: str, expected: str, imports: Any) -> str:
    source = _SOURCES[relation].format(subject, expected)
    given = (f"{name}=_gaze_fix.imported({module!r}, {name!r})" for module, name in imports)
    return f"(lambda {', '.join(given)}: {source})()" if imports else source


def compiled(source: str, code: bytes | None = None) -> Any:
    if code:
        return marshal.loads(code)
    try:
        return compile(source, "<gaze fix>", "eval")
    except (SyntaxError, ValueError):
        return compiled("False")


def holds(code: Any, names: dict[str, Any]) -> bool | None:
    """None if it crashes."""
    try:
        return bool(eval(code, names))
    except AssertionError:
        return False
    except Exception:
        return None


def cells(subjects: list[str], names: dict[str, Any]) -> dict[str, str]:
    """The literal for each subject's value, where it has a short one."""
    found = {}
    for subject in subjects:
        with suppress(Exception):
            spelling = Spelling(names)
            text = spelling.of(eval(subject, names))
            if text and len(text) <= _LONGEST_CELL and not spelling.imports:
                found[subject] = text
    return found


def imported(module: str, name: str) -> Any:
    return getattr(sys.modules[module], name)


def is_near(value: Any, expected: Any) -> bool:
    """By the rules of both `pytest.approx` and `assertAlmostEqual`."""
    if isinstance(expected, dict):
        return value.keys() == expected.keys() and all(
            is_near(value[k], expected[k]) for k in value
        )
    if isinstance(expected, (list, tuple)):
        return len(value) == len(expected) and all(map(is_near, value, expected))
    return bool(abs(value - expected) <= min(4e-8, max(1e-6 * abs(expected), 1e-12)))


def warnings_of(recorder: Any) -> list[Any]:
    return list(getattr(recorder, "warnings", recorder))


def has_warned(recorder: Any, category: type) -> bool:
    return any(issubclass(each.category, category) for each in warnings_of(recorder))


def digest(value: Any) -> int:
    return crc32(ascii(Spelling({}).of(value)).encode())
