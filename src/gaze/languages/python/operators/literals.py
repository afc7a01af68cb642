"""Operators that change a literal."""

import ast
import re
from collections.abc import Iterator

from gaze.languages.python.operators.definition import Operator
from gaze.languages.python.operators.spot import Spot
from gaze.languages.python.operators.text import Change

_OPENING_QUOTE = re.compile(rb"""[A-Za-z]*(?:\"{3}|'{3}|["'])""")
_NOTATIONS = {"0x": hex, "0o": oct, "0b": bin}
_HOLDERS = (ast.Assign, ast.AnnAssign, ast.arguments, ast.Return)


def _boolean(spot: Spot, node: ast.Constant | ast.MatchSingleton) -> Iterator[Change]:
    if isinstance(node.value, bool):
        old, new = node.value, not node.value
        start = spot.text.source.offset(node.lineno, node.col_offset)
        end = start + len(str(old))
        yield spot.text.change(start, end, str(new).encode(), f"replaces `{old}` with `{new}`")


BOOLEAN = Operator(
    "boolean",
    "The flag's effect is not asserted, or every test overrides this default.",
    {ast.Constant: _boolean, ast.MatchSingleton: _boolean},
)


def _number(spot: Spot, node: ast.Constant) -> Iterator[Change]:
    value = node.value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return
    # `-0` is no index from the end, and `+= 0` mostly makes a loop endless.
    may_vanish = not isinstance(spot.parents[node], ast.UnaryOp | ast.AugAssign)
    is_too_large_to_move = value + 1 == value
    new = type(value)(0) if is_too_large_to_move or (value == 1 and may_vanish) else value + 1
    notation = _NOTATIONS.get(spot.text.source.segment(node)[:2].lower())
    yield spot.text.replace(node, notation(int(new)) if notation else repr(new))


NUMBERS = Operator(
    "numbers",
    "No test would notice this number being off by one.",
    {ast.Constant: _number},
)


def _string(spot: Spot, node: ast.Constant | ast.JoinedStr) -> Iterator[Change]:
    if isinstance(node, ast.Constant) and not isinstance(node.value, str | bytes):
        return
    text = spot.text
    start, end = text.span(node)
    if quote := _OPENING_QUOTE.match(text.raw, start):
        code = quote[0] + b"XX" + text.raw[quote.end() : end]
        yield Change(start, end, code, f"puts `XX` at the start of {text.quote(node)}")


STRINGS = Operator(
    "strings",
    "The text is not asserted, or only a part of it is.",
    {ast.Constant: _string, ast.JoinedStr: _string},
)


def _none(spot: Spot, node: ast.Constant) -> Iterator[Change]:
    parent = spot.parents[node]
    if node.value is not None or not isinstance(parent, _HOLDERS) or spot.space.home_of("object"):
        return
    if not isinstance(parent, ast.Return) or _returns_a_value(spot):
        # A false stand-in would pass every `if value:` just as None does.
        yield spot.text.replace(node, "object()")


def _returns_a_value(spot: Spot) -> bool:
    return any(
        isinstance(each, ast.Return) and each.value and getattr(each.value, "value", 0) is not None
        for each in spot.space.statements
    )


NONE = Operator(
    "none",
    "No test relies on the value being absent, or it is always overwritten first.",
    {ast.Constant: _none},
)
