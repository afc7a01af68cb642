"""Between positions in a parsed test file and edits of its lines."""

import ast
from collections.abc import Iterable

from gaze.fix.edits import LineEdit, decoded
from gaze.languages.python.source import Source

Splice = tuple[int, int, str]
"""The text to put between two offsets."""


def line_start(source: Source, offset: int) -> int:
    return source.raw.rfind(b"\n", 0, offset) + 1


def line_end(source: Source, node: ast.stmt) -> int:
    return _end_of_line(source, source.span(node)[1])


def _end_of_line(source: Source, offset: int) -> int:
    """Before the line's ending."""
    end = source.raw.find(b"\n", offset)
    return len(source.raw) if end < 0 else end - (source.raw[end - 1 : end] == b"\r")


def indentation(source: Source, statement: ast.stmt) -> str:
    start = source.span(statement)[0]
    return source.between(line_start(source, start), start)


def spliced(source: Source, start: int, end: int, splices: Iterable[Splice]) -> str:
    """The text between two offsets, with `\\n` for its line endings. The outermost splice wins."""
    pieces: list[str] = []
    for first, last, text in sorted(splices, key=lambda each: (each[0], -each[1])):
        if start <= first and last <= end:
            pieces += source.between(start, first), text
            start = last
    return "".join([*pieces, source.between(start, end)]).replace("\r\n", "\n")


def replacement(source: Source, *splices: Splice) -> LineEdit:
    """Of the whole lines that the splices touch."""
    start = line_start(source, min(first for first, _, _ in splices))
    end = _end_of_line(source, max(last for _, last, _ in splices))
    line, removed = source.raw.count(b"\n", 0, start) + 1, source.raw.count(b"\n", start, end) + 1
    return lines_edit(source, line, removed, spliced(source, start, end, splices) + "\n")


def lines_edit(source: Source, line: int, removed: int, text: str) -> LineEdit:
    """With the file's encoding, and the line ending that it has there."""
    nearby = source.raw.split(b"\n", line)[:-1][-2:][0]
    text = text.replace("\n", "\r\n") if nearby.endswith(b"\r") else text
    return LineEdit(line, removed, decoded(text.encode(source.encoding, "backslashreplace")))
