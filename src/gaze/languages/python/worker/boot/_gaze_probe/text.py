"""Wrong text of the same length."""

from __future__ import annotations

import re

from .copies import like

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A hexadecimal digit stays one. No cycle is so short that two changes undo each other.
_CYCLES = ("0123456789", "abcdef", "ghijklmnopqrstuvwxyz", "ABCDEF", "GHIJKLMNOPQRSTUVWXYZ")
_NEXT = {old: new for each in _CYCLES for old, new in zip(each, each[1:] + each[0], strict=True)}
_DIRECTIVE_OR_LETTER = re.compile(
    r"%(?:\(\w+\))?[-#0+.\d]*[a-zA-Z%]|\{[\w!:.]*\}|\x1b\[[\d;]*m|(\w)"
)

TEXT = (str, bytes, bytearray)


def one_changed(value: Any, where: float) -> Any:
    """`where` is 0 for the first letter or digit, and 1 for the last."""
    text = _decoded(value)
    places = [place for place, each in enumerate(text) if each in _NEXT] or range(len(text))
    place = places[round(where * (len(places) - 1))]
    return _encoded(value, text[:place] + _next(text[place]) + text[place + 1 :])


def other_text(value: Any) -> Any:
    """No word of it is left, but it still serves as a format."""
    text = _decoded(value)
    if isinstance(value, (bytes, bytearray)) and not text.isascii():
        return like(value, bytes(ord(_NEXT.get(chr(each), chr(each))) for each in value))
    other = _DIRECTIVE_OR_LETTER.sub(lambda found: _next(found[0]) if found[1] else found[0], text)
    return _encoded(value, other) if other != text or "%" in text else one_changed(value, 1)


def is_page(value: Any) -> bool:
    text = _decoded(value).strip()
    return text[:1] == "<" and text[-1:] == ">" and "\n" in text


def _next(character: str) -> str:
    return _NEXT.get(character, "x")


def _decoded(value: Any) -> str:
    return str.__str__(value) if isinstance(value, str) else bytes(value).decode("latin-1")


def _encoded(model: Any, text: str) -> Any:
    return like(model, text if isinstance(model, str) else text.encode("latin-1"))
