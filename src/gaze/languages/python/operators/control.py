"""Operators that change which statements run."""

import ast
from collections.abc import Iterator

from gaze.languages.python.operators.definition import Operator
from gaze.languages.python.operators.spot import Spot, is_none
from gaze.languages.python.operators.text import Change


def _forced(spot: Spot, test: ast.expr, *outcomes: bool) -> Iterator[Change]:
    text = spot.text
    if isinstance(test, ast.Constant):
        return
    if spot.can_lose(test):
        for outcome in outcomes:
            yield text.replace(test, str(outcome), f"forces {text.quote(test)} to `{outcome}`")
    else:
        start, end = text.span(test)
        code = b"not (" + text.raw[start:end] + b")"
        yield text.change(start, end, code, f"negates {text.quote(test)}")


def _if(spot: Spot, node: ast.If) -> Iterator[Change]:
    # Never entering a guard is the same as deleting its `raise`, which `statement` does.
    is_guard = not node.orelse and len(node.body) == 1 and isinstance(node.body[0], ast.Raise)
    return _forced(spot, node.test, True) if is_guard else _forced(spot, node.test, True, False)


def _filters(spot: Spot, node: ast.comprehension) -> Iterator[Change]:
    for test in node.ifs:
        yield from _forced(spot, test, True)


def _guard(spot: Spot, node: ast.match_case) -> Iterator[Change]:
    if node.guard:
        yield from _forced(spot, node.guard, True, False)


BRANCH = Operator(
    "branch",
    "One side of the condition is never taken, or taking it changes nothing that is asserted.",
    {
        ast.If: _if,
        ast.IfExp: lambda spot, node: _forced(spot, node.test, True, False),
        ast.comprehension: _filters,
        ast.match_case: _guard,
    },
)


def _for(spot: Spot, node: ast.For) -> Iterator[Change]:
    if spot.can_lose(node.iter) and getattr(node.iter, "elts", None) != []:
        yield spot.text.replace(
            node.iter, "()", f"skips the loop over {spot.text.quote(node.iter)}"
        )


def _while(spot: Spot, node: ast.While) -> Iterator[Change]:
    return _forced(spot, node.test, False)


def _break(spot: Spot, node: ast.Break) -> Iterator[Change]:
    # Without its `break`, `while True` could only hang.
    if not isinstance(getattr(spot.loop, "test", None), ast.Constant):
        yield spot.text.replace(node, "continue")


def _continue(spot: Spot, node: ast.Continue) -> Iterator[Change]:
    yield spot.text.replace(node, "break")


LOOP = Operator(
    "loop",
    "No test has an element after the one that is skipped or found, or the loop's work is not "
    "asserted.",
    {ast.For: _for, ast.While: _while, ast.Break: _break, ast.Continue: _continue},
)


def _is_deletable(spot: Spot, node: ast.stmt) -> bool:
    match node:
        case ast.Assign() | ast.AnnAssign(value=ast.expr()):
            return not spot.is_first_binding(node)
        case ast.Expr(value=value):
            return isinstance(value, ast.Call | ast.Await | ast.Yield | ast.YieldFrom)
        case ast.Delete(targets=targets):
            return all(isinstance(each, ast.Attribute | ast.Subscript) for each in targets)
        case ast.Return(value=value):
            return is_none(value) and not spot.is_last
    return isinstance(node, ast.Raise)


def _statement(spot: Spot, node: ast.stmt) -> Iterator[Change]:
    if _is_deletable(spot, node) and spot.can_lose(node):
        yield spot.text.replace(node, "pass", f"deletes {spot.text.quote(node)}")


STATEMENT = Operator(
    "statement",
    "What the statement does is not asserted, or it is not needed.",
    dict.fromkeys(
        (ast.Assign, ast.AnnAssign, ast.Expr, ast.Delete, ast.Return, ast.Raise), _statement
    ),
)
