"""The only way by which a part of the interpreter reaches one that is built upon it."""

import ast
from collections.abc import Callable
from typing import Protocol

from gaze.languages.python.inference.values import Arguments, Generator, Keywords, Module, Value


class _Call(Protocol):
    def __call__(
        self, callee: Value, args: Arguments, keywords: Keywords | None = None
    ) -> Value: ...


class Reentry:
    """Reading an attribute may run any code, so the parts form a cycle. It is closed here."""

    member: Callable[[Module, str], Value | None]
    call: _Call
    resume: Callable[[Generator, Callable[[Value], None]], None]
    call_outside: Callable[[Value, Arguments, Keywords], Value]
    evaluate: Callable[[ast.expr], Value]
    block: Callable[[list[ast.stmt]], bool]
