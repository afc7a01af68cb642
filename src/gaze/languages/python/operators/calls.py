"""Operators that change what goes into a call and what comes out."""

import ast
import builtins
import re
from collections.abc import Iterator

from gaze.languages.python.operators.definition import Operator
from gaze.languages.python.operators.spot import Spot, is_none
from gaze.languages.python.operators.text import Change, Text

_BUILTINS = frozenset(f"builtins.{name}" for name in dir(builtins))
_COMMA = re.compile(rb"(?:[\s\\]|#[^\r\n]*[\r\n])*,[ \t]*")
_LINE_END = re.compile(rb"\r\n?|\n")


def _keyword(spot: Spot, node: ast.keyword) -> Iterator[Change]:
    # A literal has mutants of its own, and is often just the default spelled out.
    is_passed_on = not isinstance(node.value, ast.Constant)
    if is_passed_on and isinstance(spot.parents[node], ast.Call) and spot.can_lose(node):
        description = f"drops the argument {spot.text.quote(node)}"
        yield Change(*_with_separator(spot.text, node), b"", description)


def _with_separator(text: Text, node: ast.keyword) -> tuple[int, int]:
    """The argument with one comma, and with its line if it has that to itself."""
    raw, (start, end) = text.raw, text.span(node)
    before = start
    while raw[before - 1] in b" \t":
        before -= 1
    if comma := _COMMA.match(raw, end):
        end = comma.end()
    elif raw[before - 1 : before] == b",":
        return before - 1, end
    if line_end := _LINE_END.match(raw, end):
        return before, line_end.end() if raw[before - 1] in b"\r\n" else end
    return start, end


def _positional(spot: Spot, node: ast.Call) -> Iterator[Change]:
    # `len(None)` and its like could only crash.
    if spot.space.resolve(node.func) in _BUILTINS:
        return
    receiver = spot.function.receiver if spot.function else None
    for argument in node.args:
        is_variable = isinstance(argument, ast.Name | ast.Attribute | ast.Subscript)
        is_fixed = argument in spot.exempt or getattr(argument, "id", "") == receiver
        if is_variable and not is_fixed and spot.can_lose(argument):
            description = f"passes `None` for {spot.text.quote(argument)}"
            yield spot.text.replace(argument, "None", description)


ARGUMENTS = Operator(
    "arguments",
    "No test shows that the argument arrives: it is left at its default, or the callee is mocked.",
    {ast.keyword: _keyword, ast.Call: _positional},
)


def _result(spot: Spot, value: ast.expr | None, verb: str) -> Iterator[Change]:
    if value and not isinstance(value, ast.Constant) and spot.can_lose(value):
        yield spot.text.replace(value, "None", f"{verb} `None` for {spot.text.quote(value)}")


def _return(spot: Spot, node: ast.Return) -> Iterator[Change]:
    promised = spot.function.node.returns if spot.function else None
    if promised is None or not is_none(promised):
        yield from _result(spot, node.value, "returns")


RETURNS = Operator(
    "returns",
    "The result is not asserted, or only for being false.",
    {
        ast.Return: _return,
        ast.Lambda: lambda spot, node: _result(spot, node.body, "returns"),
        ast.Yield: lambda spot, node: _result(spot, node.value, "yields"),
    },
)
