"""Near misses of exceptions and warnings."""

from __future__ import annotations

import contextlib
import copy
import sys
from collections.abc import Callable

from .copies import fields_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STATUSES = ("status_code", "code", "exit_code")
_FIRST_HTTP_ERROR, _LAST_HTTP_ERROR = 400, 599


def sibling(original: Any = None) -> Any:
    """Of another class with the same bases. One that sets a status sets another."""
    error: Any = sys.exc_info()[1] if original is None else original
    error = error() if isinstance(error, type) else error
    kind = type(error)
    status = next((name for name in _STATUSES if _is_status(error, name)), None)
    # A framework handles the base of its own exceptions, but not that class's sibling.
    if status and not any(hasattr(base, status) or _is_http(base) for base in kind.__bases__):
        other = _of_class(kind, error)
    else:
        other = _of_class(_sibling_class(kind, error), error)
    if status:
        with contextlib.suppress(AttributeError):
            setattr(other, status, other_status(getattr(error, status)))
    return other


def other_status(status: Any) -> Any:
    """One that every framework knows."""
    if not isinstance(status, int):
        return 400
    if status >= _FIRST_HTTP_ERROR:
        return 410 if status == 409 else 409
    return status + 1


def with_other_category(warn: Callable[..., Any]) -> Callable[..., Any]:
    def call(
        message: Any, category: Any = None, stacklevel: int = 1, *rest: Any, **named: Any
    ) -> Any:
        kind = type(message) if isinstance(message, Warning) else category or UserWarning
        bases = (Warning,) if kind is Warning else kind.__bases__
        return warn(str(message), type("OtherWarning", bases, {}), stacklevel + 1, *rest, **named)

    return call


def _is_http(kind: type) -> bool:
    return any(base.__name__ in ("HTTPException", "APIException") for base in kind.__mro__)


def _is_status(error: Any, name: str) -> bool:
    status = getattr(error, name, None)
    if not isinstance(status, int):
        return False
    if name == "exit_code" or isinstance(error, SystemExit):
        return True
    return _is_http(type(error)) and _FIRST_HTTP_ERROR <= status <= _LAST_HTTP_ERROR


def _sibling_class(kind: type, error: BaseException) -> type:
    members = {
        "__str__": lambda _: str(error),
        "__getattr__": lambda _, name: getattr(error, name),
    }
    try:
        return type("OtherError", kind.__bases__, members)
    except Exception:
        return type("OtherError", (Exception,), members)


def _of_class(kind: Any, error: BaseException) -> Any:
    try:
        other = kind.__new__(kind, *error.args)
    except Exception:
        return copy.copy(error) if kind is type(error) else Exception(*error.args)
    fields = {"args": error.args, **fields_of(error)}
    if isinstance(error, OSError):
        fields.update(errno=error.errno, strerror=error.strerror)
    for name, field in fields.items():
        object.__setattr__(other, name, field)
    return other
