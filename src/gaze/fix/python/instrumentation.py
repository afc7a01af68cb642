"""A test file that stops at each of its points to be looked at."""

import ast
from collections.abc import Iterator, Mapping, Sequence

from gaze.fix.python.points import ERROR, OUTPUT, Point, Routine, expects_warning
from gaze.fix.python.splicing import indentation, line_end
from gaze.languages.python.source import Source

_RUNTIME = "__import__('_gaze_probe.fixing').fixing"

Insertion = tuple[int, float, str]
"""An offset, the order among those at that offset, and the text."""


def instrumented(
    source: Source, routines: Sequence[Routine], numbers: Mapping[Point | Routine, int]
) -> bytes:
    insertions: list[Insertion] = [(len(source.raw), 1e9, f"\n{_RUNTIME}\n")]
    for routine in routines:
        if routine.table:
            rows = routine.table.decorator.args[1]
            insertions += _wrapped(source, rows, f"{_RUNTIME}.rows({numbers[routine]}, ")
        for point in routine.points:
            insertions += _hooks(point, numbers[point])
    pieces, done = list[bytes](), 0
    for offset, _, text in sorted(insertions):
        pieces += source.raw[done:offset], text.encode(source.encoding)
        done = offset
    return b"".join(pieces)


def _wrapped(source: Source, node: ast.expr, call: str) -> Iterator[Insertion]:
    start, end = source.span(node)
    yield start, start - end, f"{call}("
    yield end, -1e9, "))"


def _hooks(point: Point, number: int) -> Iterator[Insertion]:
    source, statement, expectation = point.routine.source, point.statement, point.expectation
    seen, catching = f"{_RUNTIME}.seen({number}, ", f"{_RUNTIME}.Catching({number}, {ERROR!r}"
    for name, node in point.operands.items():
        if not isinstance(node, ast.Name):
            yield from _wrapped(source, node, f"{seen}{name!r}, ")
    if expectation and expects_warning(expectation):
        yield from _wrapped(source, expectation, f"{seen}{ERROR!r}, ")
    elif expectation and isinstance(statement, ast.With):
        last = statement.items[-1]
        yield source.span(last.optional_vars or last.context_expr)[1], 0, f", {catching})"
    elif expectation:
        yield from _wrapped(source, expectation.args[1], f"{catching}, ")
    elif isinstance(statement, ast.Try):
        start = source.span(statement.handlers[0].body[0])[0]
        yield start, 0, f"{seen}{ERROR!r}, __import__('sys').exc_info()[1]); "
    hook = f"{_RUNTIME}.at({number})"
    if point.capture:
        hook = f"{seen}{OUTPUT!r}, {point.capture}.readouterr()); {hook}"
        if point.capture not in point.routine.parameters:
            last_parameter = point.routine.node.args.args[-1:]
            opening = source.raw.index(b"(", source.span(point.routine.node)[0]) + 1
            offset = source.span(last_parameter[0])[1] if last_parameter else opening
            yield offset, 0, ", " * len(last_parameter) + point.capture
    # An inner statement's hook comes before that of the block which ends with it.
    order = 1 / (1 + statement.col_offset)
    yield line_end(source, statement), order, f"\n{indentation(source, statement)}{hook}"
