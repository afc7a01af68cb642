"""Puts the wall clock forward, which shows up a value that is made from the time."""

import ctypes
import datetime
import gc
import time
from collections.abc import Callable
from typing import Any


def put_forward(seconds: float) -> None:
    real, real_ns = time.time, time.time_ns
    localtime, strftime = time.localtime, time.strftime

    def now() -> float:
        return real() + seconds

    def by_default_now(convert: Callable[[float], Any]) -> Callable[..., Any]:
        return lambda moment=None: convert(now() if moment is None else moment)

    clocks = {name: by_default_now(vars(time)[name]) for name in ("localtime", "gmtime", "ctime")}
    clocks["time"], clocks["time_ns"] = now, lambda: real_ns() + int(seconds * 1e9)
    clocks["strftime"] = lambda form, moment=None: strftime(form, moment or localtime(now()))
    for name, clock in clocks.items():
        # Like the built-in that it replaces, this does not become a method when a class holds it.
        setattr(time, name, _Unbound(clock, name))
    _replace(datetime.date, today=lambda cls: cls.fromtimestamp(now()))
    _replace(
        datetime.datetime,
        now=lambda cls, tz=None: cls.fromtimestamp(now(), tz),
        utcnow=lambda cls: cls(*time.gmtime()[:6]),
    )


class _Unbound:
    __module__ = "time"

    def __init__(self, function: Callable[..., Any], name: str) -> None:
        self._function, self.__name__ = function, name

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)


def _replace(kind: type, **methods: Callable[..., Any]) -> None:
    """In the built-in class itself: a subclass in its place would change what `type` says."""
    [members] = gc.get_referents(vars(kind))
    members.update({name: classmethod(method) for name, method in methods.items()})
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
