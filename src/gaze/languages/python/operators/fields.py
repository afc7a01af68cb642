"""The expressions between an f-string's braces.

Before Python 3.12 the parser only guesses where they are, so they are looked for in the text.
"""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress

from gaze.languages.python.source import Source

# A comment, or one of the literals that are joined. Until 3.12 none can hold its own quotes.
_LITERAL = re.compile(r"""#[^\n]*|([A-Za-z]*)("{3}|'{3}|["'])((?:\\.|[^\\])*?)\2""", re.DOTALL)
_RAW_BRACE = re.compile(r"\{\{?")
_BRACE = re.compile(r"\\\\|\\N\{[^}]*\}|\{\{?")
_MAY_END_AN_EXPRESSION = re.compile(r"[}!:=]")
_NEWLINE = re.compile(r"\r\n?")


def expressions_in(string: ast.expr, source: Source) -> list[ast.expr]:
    """Those of an f-string or a t-string, with their true positions."""
    fields = list(_fields(string))
    expressions = [field.value for field in fields]
    if not fields or source.segment(fields[0]).startswith("{"):
        return expressions
    text = _NEWLINE.sub("\n", source.segment(string))
    found = list(_find(expressions, text))
    for expression, (start, parsed) in zip(expressions, found, strict=False):
        _move(expression, parsed, string, text[:start])
    return expressions[: len(found)]


def _fields(string: ast.AST | None) -> Iterator[ast.FormattedValue]:
    for part in getattr(string, "values", ()):
        if not isinstance(part, ast.Constant):
            yield part
            yield from _fields(part.format_spec)


def _find(expressions: list[ast.expr], text: str) -> Iterator[tuple[int, ast.expr]]:
    """For each, where its brace is, and its tree when parsed alone."""
    wanted = map(ast.dump, expressions)
    for literal in _LITERAL.finditer(text):
        prefix = (literal[1] or "").lower()
        position, end = literal.span(3)
        braces = _RAW_BRACE if "r" in prefix else _BRACE
        while "f" in prefix and (brace := braces.search(text, position, end)):
            position = brace.end()
            if brace[0] == "{":
                if (read := _read(text[position:end], next(wanted, ""))) is None:
                    return
                yield brace.start(), read[0]
                position += read[1]


def _read(text: str, wanted: str) -> tuple[ast.expr, int] | None:
    """The wanted expression and its length, if the text starts with it."""
    for end in _MAY_END_AN_EXPRESSION.finditer(text):
        with suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
            parsed = ast.parse(f"({text[: end.start()]})", mode="eval").body
            if ast.dump(parsed) == wanted:
                return parsed, end.start()
    return None


def _move(expression: ast.expr, parsed: ast.expr, string: ast.expr, before: str) -> None:
    """`parsed` starts at a parenthesis that stands for the brace, which follows `before`."""
    lines_above = string.lineno - 1 + before.count("\n")
    indent = len(before.rpartition("\n")[2].encode()) + (0 if "\n" in before else string.col_offset)
    for node, twin in zip(ast.walk(expression), ast.walk(parsed), strict=True):
        for line, column in (("lineno", "col_offset"), ("end_lineno", "end_col_offset")):
            if number := getattr(twin, line, None):
                setattr(node, line, lines_above + number)
                setattr(node, column, getattr(twin, column) + (indent if number == 1 else 0))
