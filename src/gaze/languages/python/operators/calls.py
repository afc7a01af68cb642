"""Operators that change what goes into a call and what comes out."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator

from gaze.languages.findings import shortened
from gaze.languages.mutants import Call
from gaze.languages.python.operators.definition import Operator
from gaze.languages.python.operators.fields import expressions_in
from gaze.languages.python.operators.spot import Spot, is_none
from gaze.languages.python.operators.text import Change, Text

_BUILTINS = frozenset(f"builtins.{name}" for name in dir(builtins))
_STANDARD_MODULES = sys.stdlib_module_names - {"builtins"}
# The methods of text, collections, paths and dates that give something of another kind.
_CONVERSIONS = re.compile(
    r"r?split(lines)?|r?partition|r?find|r?index|count|(starts|ends)with|(en|de)code|join|items"
    r"|keys|values|get(value)?|setdefault|pop|group(s|dict)?|read(lines?|_text|_bytes)?|open"
    r"|exists|is_?[a-z_]+|(hex)?digest|strftime|timestamp|total_seconds"
)
_COMMA = re.compile(rb"(?:[\s\\]|#[^\r\n]*[\r\n])*,[ \t]*")
_LINE_END = re.compile(rb"\r\n?|\n")
_OPENING = re.compile(rb"\s*\(")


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


def _link(spot: Spot, node: ast.Call) -> Iterator[Change]:
    text, method, parent = spot.text, node.func, spot.parents[node]
    if not isinstance(method, ast.Attribute) or not _OPENING.match(text.raw, text.span(method)[1]):
        return
    if _CONVERSIONS.fullmatch(method.attr):
        return
    receiver = method.value
    called = getattr(spot.parents.get(parent), "func", None)
    is_followed = isinstance(parent, ast.Attribute) and called is parent
    # Deleting the statement asks the same, and what is left could not be awaited.
    is_last = isinstance(receiver, ast.Call) and not isinstance(parent, ast.Expr | ast.Await)
    if not (is_followed or is_last) or _is_no_value(receiver, spot):
        return
    start, end = text.operator_after(receiver), text.span(node)[1]
    # Dropping the call before it would give the same code.
    is_repeat = text.raw[slice(*text.span(receiver))].endswith(text.raw[start:end])
    if not is_repeat and all(map(spot.can_lose, (*node.args, *node.keywords))):
        call = shortened(" ".join(text.source.between(start, end).split()))
        yield text.change(start, end, b"", f"drops the call `{call}`")


def _is_no_value(receiver: ast.expr, spot: Spot) -> bool:
    """A module, a class, a literal or `self` could not stand in for what its method gives."""
    match receiver:
        case ast.Call(func=function):
            return spot.space.resolve(function) == "builtins.super"
        case ast.Name(id=name) if spot.function and name == spot.function.receiver:
            return True
        case ast.Name(id=name):
            return name[0].isupper() or spot.space.resolve(receiver) is not None
        case ast.Attribute():
            return (spot.space.resolve(receiver) or "").partition(".")[0] in _STANDARD_MODULES
    return isinstance(receiver, ast.Constant)


CHAIN = Operator(
    "chain",
    "Nothing asserted depends on this step, such as a filter, a header or a clean-up of text.",
    {ast.Call: _link},
)


def calls_in(tree: ast.Module, text: Text) -> Iterator[Call]:
    statements: dict[ast.AST, int] = {}
    pending: list[ast.AST] = [tree]
    for node in pending:
        if isinstance(node, ast.Expr):
            value = node.value.value if isinstance(node.value, ast.Await) else node.value
            statements[value] = text.span(node)[0]
        elif isinstance(node, ast.Call):
            before = node.func.value if isinstance(node.func, ast.Attribute) else node.func
            own_text = range(text.span(before)[1], text.span(node)[1])
            yield Call(_spelling(node.func), own_text, statements.get(node))
        if isinstance(node, ast.JoinedStr):
            pending += expressions_in(node, text.source)
        else:
            pending += ast.iter_child_nodes(node)


def _spelling(node: ast.expr) -> str:
    match node:
        case ast.Attribute(value=value, attr=name):
            return f"{_spelling(value)}.{name}"
        case ast.Call(func=function):
            return f"{_spelling(function)}()"
        case ast.Subscript(value=value):
            return f"{_spelling(value)}[]"
    return getattr(node, "id", "")
