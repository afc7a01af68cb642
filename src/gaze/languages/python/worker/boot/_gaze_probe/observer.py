"""Notes the values that pass through a part, in the format of `gaze.engine.observation`."""

from __future__ import annotations

import enum
import itertools
import os
import re
import sys
import types
from collections import deque
from collections.abc import Callable, Mapping
from zlib import crc32

from . import lazy
from .copies import DEPTH, fields_of, is_a
from .misses import COLLECTIONS, is_comparable, is_number, is_response, is_void
from .text import TEXT, is_page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Sources = tuple[tuple[str, str], ...]
    """Each clock or generator that a value is made from: a module, and a dotted name in it."""

_NOTES = os.environ.get("_GAZE_OBSERVED")
_TEMPORARY = os.environ.get("TMPDIR") or "/tmp"
_open, _write, _close, _entropy = os.open, os.write, os.close, os.urandom

_MOST_NOTES, _MOST_MEMBERS = 30, 100
_OF_THE_RUN = re.compile(rf"0x[0-9a-fA-F]{{6,}}|id='\d+'|{re.escape(_TEMPORARY)}\S*")
_GENUINE = "time datetime random secrets uuid os posix nt tempfile django builtins"
_notes = itertools.count()


class Tripped(BaseException):
    """A value was neither None nor empty."""


def observed(value: Any, sources: Sources = ()) -> Any:
    return _watched(value, lambda each: _note(each, sources))


def tripwire(value: Any) -> Any:
    return _watched(value, _trip)


def _trip(value: Any) -> None:
    if not is_void(value):
        raise Tripped


def _watched(value: Any, look: Callable[[Any], None]) -> Any:
    if isinstance(value, lazy.ROUTINES):
        return lazy.with_result(value, lambda result: _watched(result, look))
    if isinstance(value, types.CoroutineType):
        return lazy.awaited(value, lambda result: _watched(result, look))
    if not lazy.is_stream(value):
        look(value)
        return value

    def each(position: int, item: Any) -> list[Any]:
        if not position:
            look(deque([Tripped]))
        return [item]

    def ending(first: list[Any]) -> list[Any]:
        if not first:
            look(None)
        return []

    return lazy.relayed(value, each, ending)


def _note(value: Any, sources: Sources) -> None:
    if not _NOTES or next(_notes) >= _MOST_NOTES:
        return
    kind, elements = _kind(value), value if isinstance(value, (list, tuple)) else [value]
    # A record may hold a time among fields that a test can pin.
    if kind in ("truth", "void") or not all(map(_is_plain, elements)):
        line = f"{kind} - -"
    elif sources and all(map(_is_genuine, sources)):
        line = f"{kind} {_entropy(4).hex()} -"
    else:
        made, given = _OF_THE_RUN.sub("", _spelled(value, 1)), _spelled(_arguments(), DEPTH + 2)
        line = f"{kind} {crc32(ascii(made).encode())} {crc32(ascii(given).encode())}"
    descriptor = _open(_NOTES, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    _write(descriptor, f"{line}\n".encode())
    _close(descriptor)


def _kind(value: Any) -> str:
    if is_void(value):
        return "void"
    if isinstance(value, (bool, enum.Enum)):
        return "truth" if isinstance(value, bool) else "member"
    if isinstance(value, TEXT):
        return "page" if is_page(value) else "text"
    if is_number(value):
        return "integer" if isinstance(value, int) else "number"
    if is_a(value, "datetime", "date") or is_a(value, "datetime", "timedelta"):
        return "date"
    if isinstance(value, (BaseException, type)):
        return "class"
    if is_response(value):
        return "redirect" if value.headers.get("location") else "response"
    if isinstance(value, (dict, tuple)):
        members = value.values() if isinstance(value, dict) else value
        if hasattr(value, "_fields") or len(set(map(type, members))) > 1:
            return "object"
    if isinstance(value, COLLECTIONS):
        return "sequence"
    return "object" if is_comparable(value) or isinstance(value, Mapping) else "instance"


def _is_plain(value: Any) -> bool:
    is_standard = type(value).__module__.partition(".")[0] in ("datetime", "uuid", "pathlib")
    return is_standard or isinstance(value, TEXT) or is_number(value)


def _is_genuine(source: tuple[str, str]) -> bool:
    """Where a test has frozen the clock or patched the generator, it can pin the value."""
    module, dotted = source
    found: Any = sys.modules.get(module)
    for name in dotted.split("."):
        found = getattr(found, name, None)
    owner = getattr(found, "__self__", None)
    owner = owner if isinstance(owner, type) else type(owner)
    home = getattr(found, "__module__", None) or owner.__module__
    return found is not None and home.partition(".")[0] in _GENUINE.split()


def _arguments() -> list[Any]:
    """Of the observed function: what varies there was the test's choice."""
    frame: Any = sys._getframe()
    while frame.f_globals.get("__package__") == __package__ or frame.f_code.co_name[0] == "<":
        if not frame.f_back:
            return []
        frame = frame.f_back
    code, variables = frame.f_code, frame.f_locals
    starred = bin(code.co_flags & 0b1100).count("1")
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]
    return [variables.get(name) for name in (*names, *code.co_freevars)]


def _spelled(value: Any, depth: int) -> str:
    """Runs none of the project's code, and shows no address."""
    if isinstance(value, int):
        return hex(value)
    if _is_plain(value):
        return repr(value)
    if not depth or isinstance(value, (type, types.ModuleType, *lazy.ROUTINES)):
        return ""
    if isinstance(value, dict):
        members: Any = itertools.chain.from_iterable(dict.items(value))
    elif type(value) in COLLECTIONS or isinstance(value, tuple):
        members = value
    else:
        members = fields_of(value).values()
    spelled = [_spelled(each, depth - 1) for each in itertools.islice(members, _MOST_MEMBERS)]
    return " ".join(sorted(spelled) if isinstance(value, (set, frozenset)) else spelled)
