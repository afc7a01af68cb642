"""How much a check lets through, by its form, and how much each part can bear."""

import re
from collections.abc import Mapping
from enum import IntEnum

from tree_sitter import Node

from gaze.languages.go.source import text
from gaze.model.code import Effect, Part
from gaze.model.taxonomy import EffectType


class Looseness(IntEnum):
    EXACT = 0
    SUBSTRING = 1
    ANY_ERROR = 2
    SHAPE = 3
    """A length, a bound, a type, or that it is not some other value."""


_SUBSTRING = re.compile(
    r"(strings|bytes)\.(Contains|HasPrefix|HasSuffix|Index|Count)\w*|.*\.Match(String)?"
)
_SHAPE = re.compile(
    r"len|cap|reflect\.TypeOf|slices\.(Contains|IsSorted)\w*|sort\.\w*Sorted|utf8\.\w+|json\.Valid"
    r"|(Buffer|Builder|Body|Time)?\.(Len|IsZero|Before|After)"
)
_TOLERANCE = re.compile(r"\b[Aa]bs\(|\b(eps|tol|delta)|\de-\d|\b0\.0\d")
_OF_TESTIFY = {
    **dict.fromkeys(("Contains", "Regexp", "ErrorContains"), Looseness.SUBSTRING),
    **dict.fromkeys(("Error", "Panics"), Looseness.ANY_ERROR),
    **dict.fromkeys(
        (
            *("NotEqual", "NotEqualValues", "NotSame", "NotContains", "NotSubset", "NotRegexp"),
            *("Len", "Subset", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "NotErrorIs"),
            *("NotEmpty", "NotZero", "Positive", "Negative", "IsType", "Implements", "NoError"),
        ),
        Looseness.SHAPE,
    ),
}
_TEXT = ("WriterOutput", "StdoutWrite", "StderrWrite", "LogWrite")
_HAS_NO_VALUE = (
    *("ChannelClose", "GoroutineSpawn", "ContextCancellation", "FileSystemDelete"),
    *("RecoverBehavior", "DatabaseTransaction"),
)
_LAST_STEP = re.compile(r'(?:\["([^"]+)"\]|(\w+))(?: #\d+)?$')


def of_library_call(name: str) -> Looseness:
    if _SUBSTRING.fullmatch(name):
        return Looseness.SUBSTRING
    return Looseness.SHAPE if _SHAPE.fullmatch(name) else Looseness.EXACT


def of_testify(name: str) -> Looseness:
    return _OF_TESTIFY.get(name, Looseness.EXACT)


def of_bound(comparison: Node) -> Looseness:
    """`math.Abs(got-want) > 1e-9` is how floats are compared."""
    return Looseness.EXACT if _TOLERANCE.search(text(comparison)) else Looseness.SHAPE


def of_not_nil(operand: Node | None, is_error: bool) -> Looseness:
    is_failure = is_error or re.search(r"[Ee]rr|recover|^[re]$", text(operand))
    return Looseness.ANY_ERROR if is_failure else Looseness.SHAPE


def tolerance(effect: Effect, part: Part, is_via: bool) -> Looseness:
    """The loosest check that still notices the near misses of a part."""
    is_whole = part.name == effect.target
    match effect.type:
        case EffectType.ERROR_RETURN | EffectType.PANIC if is_whole:
            return Looseness.ANY_ERROR
        case EffectType.CALLBACK_INVOCATION if is_whole:
            return Looseness.SHAPE
        case EffectType.HTTP_RESPONSE_WRITE if is_whole and not is_via:
            return Looseness.SUBSTRING
    if effect.type in _HAS_NO_VALUE or (is_via and is_whole):
        return Looseness.SHAPE
    return Looseness.SUBSTRING if effect.type in _TEXT else Looseness.EXACT


def last_step(part: Part) -> str:
    """The field or key that a part's name ends in."""
    found = _LAST_STEP.search(part.name)
    return found[1] or found[2] if found else ""


def tightest(found: dict[str, Looseness], more: Mapping[str, Looseness]) -> None:
    for name, looseness in more.items():
        found[name] = min(looseness, found.get(name, looseness))
